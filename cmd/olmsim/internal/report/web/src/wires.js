// Draws a wire as the borders of some areas of a picture's grid.

import { html } from "./dom.js";
import { headingLine, rowLines } from "./grid.js";

/** @import {Cell, Picture, Wire} from "./grid.js" */

/**
 * @param {string} shape Its classes, which name the sides that have a border.
 * @param {number[]} area Its grid lines: a row, a column, and then the opposite ones.
 */
function piece(shape, area) {
  return html("span", { class: shape, style: `grid-area: ${area.join(" / ")}` });
}

/**
 * A line from the side of a box to a lane, and on along that.
 * @param {Cell} cell
 * @param {"departure" | "arrival"} port
 * @param {number} lane
 * @param {number} end The grid line at which it ends in the lane.
 */
function bend(cell, port, lane, end) {
  const start = cell.top + rowLines[port];
  const onLeft = lane < cell.left;
  const sides = `${start < end ? "top" : "bottom"} ${onLeft ? "left" : "right"}`;
  return piece(`piece ${port} ${sides}`, [start, onLeft ? cell.left : cell.left + 1, end, lane]);
}

/** @param {Wire} wire */
function sourcesOf(wire) {
  return wire.from.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i));
}

/**
 * @param {Wire} wire
 * @param {number} lane
 * @param {Cell[]} cells
 */
function piecesBeside(wire, lane, cells) {
  const to = cells[wire.to];
  /** @param {Cell} from */
  const joinsLaneAt = (from) => from.top + rowLines.departure + (from.top <= to.top ? 1 : -1);
  const [highest, lowest] = [cells[wire.from[0][0]], cells[wire.from[wire.from.length - 1][1]]];
  const furthest = [highest.top <= to.top ? highest : [], lowest.top > to.top ? lowest : []].flat();
  const starts = wire.bar
    ? wire.from.map(([first, last]) => piece("bar", [cells[first].top, lane, cells[last].top + rowLines.arrival, lane]))
    : sourcesOf(wire).map((box) => bend(cells[box], "departure", lane, joinsLaneAt(cells[box])));
  return [...starts, ...furthest.map((from) => bend(to, "arrival", lane, joinsLaneAt(from)))];
}

/**
 * @param {Wire} wire
 * @param {Picture} picture
 * @param {Cell[]} cells
 */
function piecesOf(wire, picture, cells) {
  const { lane, over } = wire;
  const to = cells[wire.to];
  if (!lane) return [piece("straight", [to.top + rowLines.arrival, to.left, to.top + rowLines.next, to.left])];
  if (!over) return piecesBeside(wire, lane, cells);
  const headings = headingLine(picture);
  const arches = sourcesOf(wire).flatMap((box) => {
    const out = picture.departures?.[box] ?? 0;
    return [bend(cells[box], "departure", out, headings), piece("piece top left right", [over, out, headings, lane])];
  });
  return [...arches, bend(to, "arrival", lane, headings)];
}

/**
 * @param {Wire} wire
 * @param {Picture} picture
 * @param {Cell[]} cells
 */
export function drawWire(wire, picture, cells) {
  return html("div", { class: `wire ${wire.class}` }, piecesOf(wire, picture, cells));
}
