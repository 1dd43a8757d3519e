// @ts-check
// Shows what olmsim has worked out. All state is in the URL's fragment, and all text is set as text.
"use strict";

/**
 * @typedef {{text: string, class?: string}} Line
 * @typedef {{class?: string, line: string, tip: string, bar?: string}} Wire
 * @typedef {{label: string, class?: string, y: number, notes?: Line[], hop?: Wire}} Box
 * @typedef {{width: number, height: number, boxX: number, boxWidth: number, notesX: number, boxes: Box[], wires: Wire[]}} Picture
 * @typedef {{name: string, version: string, next: number, requires?: string[], reasons?: string[], end?: string,
 *   stock?: string, switches?: {channel: string, outcome: string}[]}} Bundle
 * @typedef {{picture: Picture, bundles: Bundle[], notes: Line[]}} View
 * @typedef {{name: string, default: boolean, on: number[], views: View[], heads: string[]}} Channel
 * @typedef {{name: string, channels: Channel[]}} Package
 * @typedef {{minor: string, name: string, unchecked: string}} Cluster
 * @typedef {{start: string, setting: string, legend: string[], clusters: Cluster[], packages: Package[]}} Data
 * @typedef {{view?: string, search?: string, package?: string, channel?: string, cluster?: string, bundle?: string}} Place
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const slider = /** @type {HTMLInputElement} */ (byId("cluster"));
const channels = /** @type {HTMLSelectElement} */ (byId("channel"));
/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @param {string} namespace */
const maker = (namespace) =>
  /** @type {(tag: string, attributes: Record<string, string | number | undefined>, ...children: (Node | string)[]) => Element} */
  ((tag, attributes, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined) element.setAttribute(name, String(value));
    }
    element.append(...children);
    return element;
  });
const html = maker("http://www.w3.org/1999/xhtml");
const svg = maker("http://www.w3.org/2000/svg");

/** @returns {Place} */
const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Place} change */
const link = (change) => "#" + new URLSearchParams(Object.entries({ ...place(), ...change }).filter(([, value]) => value));

/** @param {Place} change */
function go(change) {
  location.replace(link(change));
  render();
}

/** What the fragment names. Where it names nothing that exists, the page says so. */
function current() {
  const at = place();
  const pkg = data.packages.find((p) => p.name === at.package) ?? data.packages[0];
  const channel = pkg.channels.find((c) => c.name === at.channel) ?? pkg.channels.find((c) => c.default) ?? pkg.channels[0];
  const named = data.clusters.findIndex((c) => c.minor === at.cluster);
  const column = named < 0 ? data.clusters.length - 1 : named;
  const unknown = [[at.package, pkg.name], [at.channel, channel.name], [at.cluster, data.clusters[column].minor]]
    .filter(([asked, shown]) => asked && asked !== shown).map(([asked]) => asked);
  const found = data.packages.filter((p) => p.name.toLowerCase().includes((at.search ?? "").trim().toLowerCase()));
  return { at, pkg, channel, column, unknown, found, view: /** @type {View | undefined} */ (channel.views[channel.on[column]]) };
}

/** @param {Wire} wire */
const drawWire = (wire) => svg("g", { class: "wire " + (wire.class ?? "route") },
  .../** @type {const} */ (["line", "tip", "bar"]).filter((part) => wire[part]).map((part) => svg("path", { class: part, d: wire[part] })));

/** @param {View} view */
function drawPicture({ picture, bundles }) {
  const wires = svg("g", {});
  const boxes = svg("g", {});
  for (const wire of picture.wires) wires.append(drawWire(wire));
  picture.boxes.forEach((box, i) => boxes.append(svg("g", { class: "bundle " + (box.class ?? ""), role: "button", "data-name": bundles[i].name },
    svg("rect", { class: "box", x: picture.boxX, y: box.y - 11, width: picture.boxWidth, height: 22, rx: 6 }),
    svg("text", { class: "label", x: picture.boxX + 10, y: box.y + 4 }, box.label),
    ...(box.notes ?? []).map((line, n) => svg("text", { class: line.class, x: picture.notesX, y: box.y + 4 + 16 * n }, line.text)))));
  return svg("svg", { class: "olmsim", width: picture.width, height: picture.height, role: "group", "aria-label": "Bundles, newest first" },
    wires, svg("g", { id: "route" }), boxes);
}

/**
 * The bundles that an installation passes through. A loop ends where it closes.
 * @param {View} view @param {number} start
 */
function pathFrom(view, start) {
  /** @type {Set<number>} */
  const path = new Set();
  for (let i = start; i >= 0 && !path.has(i); i = view.bundles[i].next) path.add(i);
  return [...path];
}

/** @param {string} title @param {(Node | string)[][]} items @param {string} none */
const section = (title, items, none) => [html("h3", {}, title),
  items.length ? html("ul", {}, ...items.map((item) => html("li", {}, ...item))) : html("p", { class: "faint" }, none)];

/** @param {View} view @param {number[]} path @param {Package} pkg */
function details(view, path, pkg) {
  const bundle = view.bundles[path[0]];
  const steps = path.map((i) => view.bundles[i]);
  const switches = (bundle.switches ?? []).map(({ channel, outcome }) =>
    [pkg.channels.some((c) => c.name === channel) ? html("a", { href: link({ channel }) }, channel) : channel, " " + outcome]);
  return [
    html("h2", {}, bundle.name),
    ...section("Excluded because it", (bundle.reasons ?? []).map((text) => [text]), "").slice(0, bundle.reasons ? 2 : 0),
    ...section("Requires", (bundle.requires ?? []).map((text) => [text]), "It declares nothing."),
    html("h3", {}, "Path"),
    html("p", { id: "path" }, steps.map((b) => b.version).join(" → ")),
    html("p", { class: "faint" }, steps[steps.length - 1].end ?? "From there it goes round in a loop."),
    ...steps.filter((b) => b.stock).slice(0, 1).map((b) => html("p", { class: "warn" }, `At ${b.version}: ${b.stock}`)),
    ...section("Channels that it can switch to", switches, "No other channel has an edge out of it."),
  ];
}

/** @type {View | undefined} */
let drawn;

/** @param {ReturnType<typeof current>} now */
function renderGraph({ at, pkg, channel, column, unknown, found, view }) {
  const cluster = data.clusters[column];
  byId("packages").replaceChildren(...found.map((p) =>
    html("a", { href: link({ package: p.name, channel: "", bundle: "" }), "aria-current": p === pkg ? "page" : undefined }, p.name)));
  if (!found.length) byId("packages").append("No package matches.");
  channels.replaceChildren(...pkg.channels.map((c) => new Option(c.name + (c.default ? " (default)" : ""), c.name, false, c === channel)));
  slider.value = String(column);
  slider.ariaValueText = byId("cluster-name").textContent = cluster.name;
  document.title = byId("title").textContent = `${pkg.name} / ${channel.name} on ${cluster.name}`;
  byId("unchecked").textContent = cluster.unchecked;
  /** @type {Line[]} */
  const notes = [
    ...unknown.map((name) => ({ text: `The link names ${name}, which is not on this page.`, class: "bad" })),
    ...(view?.notes ?? [{ text: `The catalog for ${cluster.name} does not have this channel.`, class: "bad" }]),
  ];
  byId("notes").replaceChildren(...notes.map((line) => html("p", { class: line.class }, line.text)));
  if (view !== drawn) byId("picture").replaceChildren(...(view ? [drawPicture(view)] : []));
  drawn = view;

  const chosen = view?.bundles.findIndex((b) => b.name === at.bundle) ?? -1;
  const path = view ? pathFrom(view, chosen) : [];
  document.querySelectorAll(".bundle").forEach((box, i) => {
    box.setAttribute("aria-pressed", String(i === chosen));
    box.setAttribute("tabindex", i === Math.max(chosen, 0) ? "0" : "-1");
  });
  document.getElementById("route")?.replaceChildren(...path.flatMap((i) => view?.picture.boxes[i].hop ?? []).map(drawWire));
  byId("details").replaceChildren(...(view && path.length ? details(view, path, pkg) :
    [html("p", { class: "faint" }, at.bundle ? `This channel does not list ${at.bundle}.` : "Choose a bundle, by a click or with the arrow keys, to see where it goes.")]));
}

/** @param {Package[]} found */
function renderMatrix(found) {
  const body = html("tbody", {});
  for (const pkg of found) {
    body.append(...pkg.channels.map((c, row) => html("tr", {},
      html("th", { scope: "row" }, row ? "" : pkg.name), html("th", { scope: "row" }, c.name + (c.default ? "*" : "")),
      ...c.heads.map((head, i) => html("td", { class: i && head !== c.heads[i - 1] ? "differs" : undefined },
        html("a", { href: link({ view: "graph", package: pkg.name, channel: c.name, cluster: data.clusters[i].minor, bundle: "" }) }, head))))));
  }
  const titles = ["Package", "Channel", ...data.clusters.map((c) => c.minor)].map((title) => html("th", { scope: "col" }, title));
  const remarks = [...data.legend, ...new Set(data.clusters.map((c) => c.unchecked))];
  byId("matrix").replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, ...titles)), body), ...remarks.map((text) => html("p", { class: "faint" }, text)));
  document.title = `Heads on ${data.clusters[0].name} to ${data.clusters[data.clusters.length - 1].minor}`;
}

/** @type {string | undefined} */
let rendered;

function render() {
  if (rendered === location.hash) return;
  rendered = location.hash;
  const now = current();
  const inList = byId("packages").contains(document.activeElement);
  document.body.className = (now.at.view ?? data.start) === "matrix" ? "matrix" : "graph";
  for (const view of ["graph", "matrix"]) {
    byId("to-" + view).setAttribute("href", link({ view }));
    byId("to-" + view).ariaCurrent = view === document.body.className ? "page" : null;
  }
  search.value = now.at.search ?? "";
  if (document.body.className === "matrix") renderMatrix(now.found);
  else renderGraph(now);
  if (inList) /** @type {HTMLElement | null} */ (document.querySelector("nav [aria-current]"))?.focus();
}

/** @param {Element | null | undefined} box */
function choose(box) {
  if (!(box instanceof SVGElement)) return;
  go({ package: current().pkg.name, bundle: box.dataset.name });
  box.focus();
}

slider.max = String(data.clusters.length - 1);
slider.disabled = data.clusters.length === 1;
byId("setting").textContent = data.setting;
slider.addEventListener("input", () => go({ cluster: data.clusters[slider.valueAsNumber].minor }));
channels.addEventListener("change", () => go({ package: current().pkg.name, channel: channels.value }));
search.addEventListener("input", () => go({ search: search.value }));
search.addEventListener("keydown", (event) => {
  const [first] = current().found;
  if (event.key === "Enter" && first) go({ package: first.name, channel: "", bundle: "" });
});
byId("picture").addEventListener("click", (event) => choose(/** @type {Element} */ (event.target).closest(".bundle")));
byId("picture").addEventListener("keydown", (event) => {
  const box = /** @type {Element} */ (event.target);
  /** @type {Record<string, Element | null | undefined>} */
  const targets = { Enter: box, " ": box, ArrowUp: box.previousElementSibling, ArrowDown: box.nextElementSibling,
    Home: box.parentElement?.firstElementChild, End: box.parentElement?.lastElementChild };
  if (!(event.key in targets)) return;
  event.preventDefault();
  choose(targets[event.key]);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
addEventListener("hashchange", render);
render();
document.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "center" });
