// Draws a picture that olmsim has laid out, and marks the chosen box in it.

import { boxesFrom } from "./data.js";
import { byId, svg } from "./dom.js";
import { setTabStop } from "./keys.js";
import { link } from "./place.js";

/** @import {Box, Heading, Line, Picture, Wire} from "./data.js" */
/** @import {Now} from "./place.js" */

// These are the sizes of the Go package picture.
const sizes = { boxHeight: 22, boxPadding: 10, lineHeight: 16, baseline: 4 };

/** @param {Wire} wire */
function drawWire(wire) {
  const parts = Object.entries({ line: wire.line, tip: wire.tip, bar: wire.bar }).filter(([, d]) => d);
  return svg("g", { class: `wire ${wire.class ?? "route"}` }, parts.map(([part, d]) => svg("path", { class: part, d })));
}

/**
 * @param {Line[]} lines
 * @param {number} x
 * @param {number} y The middle of the first line.
 */
function drawLines(lines, x, y) {
  return lines.map((line, i) => svg("text", { class: line.class, x, y: y + sizes.baseline + i * sizes.lineHeight }, [line.text]));
}

/** @param {Heading} heading */
function drawHeading({ name, label, captions, x, y }) {
  const title = drawLines([{ text: label, class: "title" }], x, y);
  const toChannel = svg("a", { "data-channel": name, "aria-label": name, tabindex: -1 }, title);
  return svg("g", { class: "heading" }, [toChannel, ...drawLines(captions, x, y + sizes.lineHeight)]);
}

/**
 * @param {Box} box
 * @param {Picture} picture
 */
function drawBox(box, picture) {
  const attributes = {
    class: `bundle ${box.class ?? ""}`,
    role: "button",
    "data-name": box.bundles[0],
    "data-in": picture.headings[box.column ?? 0]?.name,
  };
  return svg("g", attributes, [
    ...(box.title ? [svg("title", {}, [box.title])] : []),
    svg("rect", { class: "box", x: box.x, y: box.y - sizes.boxHeight / 2, width: box.width, height: sizes.boxHeight, rx: 6 }),
    ...drawLines([{ text: box.label, class: "label" }], box.x + sizes.boxPadding, box.y),
    ...drawLines(box.notes ?? [], picture.notesX, box.y),
  ]);
}

/** @param {Picture} picture */
function drawPicture(picture) {
  const { width, height } = picture;
  return svg("svg", { class: "olmsim", width, height, role: "group", "aria-label": "Bundles, newest first" }, [
    svg("g", {}, picture.wires.map(drawWire)),
    svg("g", { id: "route" }),
    svg("g", {}, picture.headings.map(drawHeading)),
    svg("g", {}, picture.boxes.map((box) => drawBox(box, picture))),
  ]);
}

/**
 * The index of the chosen bundle's box, or -1.
 * @param {Now} now
 */
function chosenBox({ picture, channel, chosen }) {
  if (!picture || !chosen) return -1;
  if (channel) return chosen.index;
  const column = picture.headings.findIndex((heading) => heading.name === chosen.channel.name);
  return picture.boxes.findIndex((box) => (box.column ?? 0) === column && box.bundles.includes(chosen.bundle.name));
}

/** @type {Picture | undefined} */
let drawnPicture;

/** @param {Now} now */
export function renderPicture(now) {
  const { picture } = now;
  const frame = byId("picture");
  if (picture !== drawnPicture) frame.replaceChildren(picture ? drawPicture(picture) : "");
  drawnPicture = picture;
  byId("channel-legend").hidden = !now.channel;
  byId("package-legend").hidden = !picture || Boolean(now.channel);
  if (!picture) return;

  const chosen = chosenBox(now);
  const boxes = [...frame.querySelectorAll(".bundle")];
  boxes.forEach((box, i) => {
    box.setAttribute("aria-pressed", String(i === chosen));
    box.classList.toggle("chosen", i === chosen);
  });
  setTabStop(boxes, boxes[chosen]);
  for (const a of frame.querySelectorAll("a")) {
    a.setAttribute("href", link({ channel: a.dataset.channel, in: "", bundle: "" }));
  }
  const hops = boxesFrom(picture, chosen).slice(0, -1).flatMap((i) => picture.boxes[i].hop?.wire ?? []);
  byId("route").replaceChildren(svg("g", {}, hops.map(drawWire)));
}
