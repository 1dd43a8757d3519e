// A picture as the Go package picture has arranged it, which describes these types. The browser gives it its sizes.

import { data } from "./data.js";

/** @import {Line, LineId} from "./data.js" */
/** @typedef {[first: number, last: number]} Span */
/** @typedef {{label: string, class?: string, title?: string, notes?: LineId[], folded?: number}} Box */
/** @typedef {{class: string, from: Span[], to: number, lane?: number, over?: number, bar?: boolean}} Wire */
/** @typedef {{name?: string, label?: string, captions?: Line[], left: number, rows: number}} Column */
/** @typedef {Line & {wire?: boolean, bar?: boolean}} Key */

/**
 * @typedef {object} Picture
 * @property {number[]} gaps
 * @property {number} [overhead]
 * @property {Column[]} columns
 * @property {number[]} boxes Indexes into the table of boxes.
 * @property {number[]} wires Indexes into the table of wires.
 * @property {number[]} hops
 * @property {number[]} [final]
 * @property {Record<number, number>} [departures]
 */

/**
 * A box in its place.
 * @typedef {object} Cell
 * @property {Box} box
 * @property {number} column The index of its column.
 * @property {number} left The grid line at its left edge.
 * @property {number} top The grid line at its top.
 * @property {number} entry The index, in its channel, of the first entry that it stands for.
 */

/** How far below a box's top line are those at which wires leave it and arrive, and the next box's. */
export const rowLines = { departure: 1, arrival: 3, next: 4 };

/**
 * The grid line at the top of the headings.
 * @param {Picture} picture
 */
export function headingLine(picture) {
  return (picture.overhead ?? 0) + 1;
}

/**
 * @param {Picture} picture
 * @returns {Cell[]}
 */
export function cellsOf(picture) {
  const cells = [];
  for (const [column, { left, rows }] of picture.columns.entries()) {
    for (let row = 0, entry = 0; row < rows; row++) {
      /** @type {Box} */
      const box = data.boxes[picture.boxes[cells.length]];
      cells.push({ box, column, left, top: headingLine(picture) + 1 + row * rowLines.next, entry });
      entry += box.folded ?? 1;
    }
  }
  return cells;
}

/**
 * @param {Span[]} spans
 * @param {number} number
 */
export function spansHold(spans, number) {
  return spans.some(([first, last]) => first <= number && number <= last);
}

/**
 * The hops that lead on from a box, each as a wire of its own. A loop ends where it closes.
 * @param {Picture} picture
 * @param {number} first
 */
export function hopsFrom(picture, first) {
  /** @type {Map<number, Wire>} */
  const hops = new Map();
  for (let box = first; picture.hops[box] >= 0 && !hops.has(box);) {
    const wire = data.wires[picture.wires[picture.hops[box]]];
    hops.set(box, { ...wire, class: "route", from: [[box, box]] });
    if (picture.final?.includes(box)) break;
    box = wire.to;
  }
  return [...hops.values()];
}
