// Turns what the reader does into changes of place.

import { data } from "./data.js";
import { byId, inputById, paragraph } from "./dom.js";
import { switchingTo } from "./graph.js";
import { moveWithArrows } from "./keys.js";
import { current, go } from "./place.js";
import { focusContent, render, showChosen } from "./render.js";
import { listedMatches } from "./search.js";

function listenToHeader() {
  const [search, slider, channel] = ["search", "cluster", "channel"].map(inputById);
  slider.max = String(data.clusters.length - 1);
  slider.disabled = data.clusters.length === 1;
  slider.addEventListener("input", () => go({ cluster: data.clusters[slider.valueAsNumber].minor }, "replace"));
  channel.addEventListener("change", () => go(switchingTo(current(), channel.value), "push"));
  for (const filter of ["problems", "differing"]) {
    const box = inputById(`only-${filter}`);
    box.addEventListener("change", () => go({ [filter]: box.checked ? "only" : "" }, "replace"));
  }
  search.addEventListener("input", () => {
    go({ search: search.value }, "replace");
    byId("packages").scrollTo(0, 0); // The best match is the first.
  });
  search.addEventListener("keydown", (event) => {
    const best = event.key === "Enter" ? listedMatches(current())[0] : undefined;
    if (!best) return;
    go(best.place, "push");
    focusContent();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.select();
  });
}

/**
 * @param {Element} box
 * @param {"push" | "replace"} entry
 */
function chooseBox(box, entry) {
  go({ in: box.getAttribute("data-in") ?? "", bundle: box.getAttribute("data-name") ?? "" }, entry);
}

/**
 * Chooses a bundle, or opens a box that stands for several in its channel.
 * @param {EventTarget | null} target
 */
function activateBox(target) {
  const box = target instanceof Element ? target.closest(".bundle") : null;
  if (!box) return;
  if (box.matches(".fold")) {
    go({ channel: box.getAttribute("data-in") ?? "", in: "", bundle: box.getAttribute("data-name") ?? "" }, "push");
  } else {
    chooseBox(box, "push");
  }
  focusContent();
}

/** Closes the details, and reports whether they were open. The focus moves only if it would be lost. */
function closeDetails() {
  const { view, chosen } = current();
  if (view !== "graph" || !chosen) return false;
  if (!document.activeElement?.closest("header")) focusContent();
  go({ in: "", bundle: "" }, "push");
  return true;
}

function listenToPicture() {
  const picture = byId("picture");
  picture.addEventListener("click", (event) => activateBox(event.target));
  picture.addEventListener("keydown", (event) => {
    const onBox = event.target instanceof Element && event.target.matches(".bundle");
    if (!onBox || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    activateBox(event.target);
  });
  // A key that is held down leaves one entry in the history.
  moveWithArrows(picture, ".bundle", (box) => box.getAttribute("data-in") ?? "", (box, event) => {
    chooseBox(box, event.repeat ? "replace" : "push");
  });
  byId("details").addEventListener("click", (event) => {
    if (event.target === byId("close")) closeDetails();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && closeDetails()) event.preventDefault(); // The search box would be emptied too.
  });
}

export function start() {
  byId("setting").textContent = data.setting;
  byId("unread").append(...data.unread.map(paragraph));
  listenToHeader();
  listenToPicture();
  moveWithArrows(byId("packages"), "a", () => 0);
  moveWithArrows(byId("matrix"), "a", (a) => a.closest("td")?.cellIndex);
  history.scrollRestoration = "manual";
  addEventListener("placechange", render);
  addEventListener("resize", showChosen);
  addEventListener("hashchange", () => { // A link was followed, or the browser went back or forward.
    render();
    focusContent();
  });
  render();
}
