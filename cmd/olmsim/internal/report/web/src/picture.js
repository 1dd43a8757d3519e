// Draws the picture that is opened, and marks the chosen box in it.

import { data, entriesOf, linesAt } from "./data.js";
import { byId, html, legendKey } from "./dom.js";
import { cellsOf, headingLine, hopsFrom, rowLines } from "./grid.js";
import { setTabStop } from "./keys.js";
import { link } from "./place.js";
import { drawWire } from "./wires.js";

/** @import {Channel, Line} from "./data.js" */
/** @import {Cell, Column, Key, Picture} from "./grid.js" */
/** @import {Now} from "./place.js" */

/** @param {Line[]} lines */
function drawLines(lines) {
  return lines.filter((line) => line.text).map((line) => html("div", { class: line.class }, [line.text]));
}

/**
 * @param {Column} column
 * @param {Picture} picture
 */
function drawHeading({ name, label = "", captions = [], left }, picture) {
  const toChannel = html("a", { class: "title", "data-channel": name, "aria-label": name, tabindex: -1 }, [label]);
  return html("div", { class: "heading", style: `grid-area: ${headingLine(picture)} / ${left}` }, [toChannel, ...drawLines(captions)]);
}

/**
 * @param {Cell} cell
 * @param {string} name That of its bundle.
 * @param {string | undefined} channel Is set in the picture of a package, which has no notes.
 */
function drawBox({ box, left, top }, name, channel) {
  const attributes = {
    class: `bundle ${box.class ?? ""}`,
    style: `grid-area: ${top} / ${left} / span ${rowLines.next} / ${channel === undefined ? -1 : "auto"}`,
    role: "button",
    "data-name": name,
    "data-in": channel,
  };
  const notes = box.notes ? html("div", { class: "notes" }, drawLines(linesAt(box.notes))) : "";
  return html("div", attributes, [html("div", { class: "box label", title: box.title }, [box.label]), notes]);
}

/**
 * @param {Picture} picture
 * @param {Cell[]} cells
 * @param {Channel[]} channels One for each column.
 */
function drawPicture(picture, cells, channels) {
  const headed = picture.columns.filter((column) => column.name);
  const columns = picture.gaps.map((gap) => (gap ? `${gap}px` : "max-content")).join(" ");
  const overhead = "var(--lane) ".repeat(picture.overhead ?? 0);
  const style = `grid-template: ${overhead} auto / ${columns} ${headed.length ? "" : "var(--notes)"}`;
  const entries = channels.map(entriesOf);
  return html("div", { class: "olmsim grid", style, role: "group", "aria-label": "Bundles, newest first" }, [
    ...picture.wires.map((id) => drawWire(data.wires[id], picture, cells)),
    html("div", { id: "route" }),
    ...headed.map((column) => drawHeading(column, picture)),
    ...cells.map((cell) => drawBox(cell, entries[cell.column][cell.entry].name, picture.columns[cell.column].name)),
  ]);
}

/** @param {Key} key */
function drawKey(key) {
  if (!key.wire) return legendKey(html("span", { class: key.class }, [html("span", { class: "box label" }, [key.text])]));
  const pieces = [key.bar ? html("span", { class: "bar" }) : "", html("span", { class: "piece arrival top" })];
  return legendKey(html("span", { class: `wire ${key.class}` }, pieces), key.text);
}

/**
 * It stays in the document while only the choice changes, and so does the focus in it.
 * @type {Picture | undefined}
 */
let drawnPicture;

/** @param {Now} now */
export function renderPicture({ picture, channel, shown, chosen }) {
  const frame = byId("picture");
  const keys = channel ? data.channelKeys : data.packageKeys;
  byId("legend").replaceChildren(...(picture ? keys.map(drawKey) : []));
  const cells = picture ? cellsOf(picture) : [];
  if (picture !== drawnPicture) frame.replaceChildren(picture ? drawPicture(picture, cells, shown) : "");
  drawnPicture = picture;
  if (!picture) return;

  const chosenBox = chosen ? cells.findLastIndex((cell) => shown[cell.column] === chosen.channel && cell.entry <= chosen.index) : -1;
  const boxes = [...frame.querySelectorAll(".bundle")];
  boxes.forEach((box, i) => {
    box.setAttribute("aria-pressed", String(i === chosenBox));
    box.classList.toggle("chosen", i === chosenBox);
  });
  setTabStop(boxes, boxes[chosenBox]);
  for (const a of frame.querySelectorAll("a")) {
    a.setAttribute("href", link({ channel: a.dataset.channel, in: "", bundle: "" }));
  }
  byId("route").replaceChildren(...hopsFrom(picture, chosenBox).map((hop) => drawWire(hop, picture, cells)));
}
