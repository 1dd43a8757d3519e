// Shows the place that the fragment names, and keeps the scroll position and the focus in step with it.

import { data } from "./data.js";
import { byId, inputById, paragraph } from "./dom.js";
import { renderGraph } from "./graph.js";
import { packagesWithProblems, renderList, renderProblems } from "./list.js";
import { renderMatrix } from "./matrix.js";
import { current, link, opening } from "./place.js";

/** @import {Now} from "./place.js" */

/** @param {Now} now */
function renderHeader(now) {
  const { at, column, cluster } = now;
  const pkg = now.pkg ?? packagesWithProblems(column)[0] ?? data.packages[0];
  const toGraph = now.pkg || !pkg ? { view: "graph" } : opening(pkg.name);
  const places = { problems: { view: "problems" }, graph: toGraph, matrix: { view: "matrix" } };
  for (const [view, place] of Object.entries(places)) {
    byId(`to-${view}`).setAttribute("href", link(place));
    byId(`to-${view}`).ariaCurrent = view === now.view ? "page" : null;
  }
  inputById("search").value = at.search ?? "";
  inputById("only-problems").checked = Boolean(at.problems);
  inputById("only-differing").checked = Boolean(at.differing);
  const count = now.view === "matrix" ? "" : ` (${packagesWithProblems(column).length})`;
  byId("problem-count").textContent = `Only problems${count}`;
  inputById("cluster").value = String(column);
  byId("cluster").ariaValueText = cluster.name;
  byId("cluster-name").textContent = cluster.name;
}

/** @returns {HTMLElement | null} */
function chosenElement() {
  return document.querySelector(".graph #picture .chosen");
}

/** Scrolls no further than it takes to show the chosen box. */
export function showChosen() {
  const box = chosenElement();
  box?.scrollIntoView({ block: "nearest", inline: "nearest" });
  box?.querySelector(".box")?.scrollIntoView({ block: "nearest", inline: "nearest" }); // Its notes may not fit too.
}

/** Puts the focus on what a link has led to. */
export function focusContent() {
  /** @type {HTMLElement | null} */
  const cell = document.querySelector('.matrix #matrix a[tabindex="0"]');
  const box = chosenElement();
  if (box) box.focus({ preventScroll: true }); // It has been shown.
  else (cell ?? byId("title")).focus();
}

/** Names the picture or list that was last shown. */
let shownSubject = "";

export function render() {
  const now = current();
  document.body.className = now.view;
  const unknown = now.unknown.map((name) => ({ text: `The link names ${name}, which is not on this page.`, class: "bad" }));
  byId("notes").replaceChildren(...unknown.map(paragraph));
  byId("unchecked").textContent = now.cluster.unchecked;
  renderHeader(now);
  renderList(now);
  const renderView = { problems: renderProblems, graph: renderGraph, matrix: renderMatrix }[now.view];
  document.title = renderView?.(now) ?? "";
  byId("title").textContent = document.title;

  const subject = JSON.stringify([now.view, now.pkg?.name, now.at.channel]);
  if (subject !== shownSubject) {
    // A package that is wider than the window opens at its newest channels, which are on the right.
    const main = byId("main");
    main.scrollTo(now.channel ? 0 : main.scrollWidth, 0);
    byId("packages").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
  shownSubject = subject;
  showChosen();
}
