// What olmsim has worked out. A number in a list of findings, views or bundles is an index into a table of Data.

/**
 * @typedef {object} Data
 * @property {string} start The view that the page opens with: graph or matrix.
 * @property {string} setting
 * @property {string} empty Says why there are no packages, if there are none.
 * @property {string[]} legend That of the table of heads.
 * @property {Cluster[]} clusters
 * @property {Package[]} packages
 * @property {State[]} states
 * @property {View[]} views
 * @property {Bundle[]} bundles
 * @property {Finding[]} findings
 */

/**
 * @typedef {object} Cluster
 * @property {string} minor
 * @property {string} name
 * @property {string} absent Completes a sentence about a package or channel that has no graph here.
 * @property {string} unchecked
 * @property {number[]} findings Those that belong to no package on the page.
 */

/**
 * @typedef {object} Package
 * @property {string} name
 * @property {number[]} on Its state on each cluster, or -1.
 * @property {Row[]} rows Its part of the table of heads.
 */

/** @typedef {{channel: string, label: string, cells: {text: string, differs?: boolean}[]}} Row */
/** @typedef {"error" | "warning" | "note"} Level */

/**
 * A package on one cluster.
 * @typedef {object} State
 * @property {Level} [level]
 * @property {Line[]} troubles What is wrong, in a few words each.
 * @property {Line[]} lead Comes before any of its pictures.
 * @property {Line[]} changes What differs from the base, for each channel.
 * @property {Line[]} notes
 * @property {number[]} findings
 * @property {Picture} [picture] Its channels side by side, if it has several.
 * @property {Channel[]} channels
 */

/** @typedef {{name: string, default?: boolean, level?: Level, view: number}} Channel */

/**
 * A channel on one cluster. Its bundles are in the order of the picture's boxes.
 * @typedef {{picture: Picture, bundles: number[], notes: Line[], findings: number[]}} View
 */

/**
 * @typedef {object} Bundle
 * @property {string} name
 * @property {string} version
 * @property {string[]} [facts]
 * @property {string[]} [requires]
 * @property {string[]} [reasons] Why it is excluded.
 * @property {string[]} [declares] The edges of its entry.
 * @property {number[]} [findings]
 * @property {string} [end] Why a path ends here.
 * @property {string} [stock] What stock OLM does instead.
 * @property {string} route
 * @property {Exit[]} [changes] The changes of channel on its route.
 * @property {string[]} [cautions]
 * @property {Exit[]} [exits] The other channels that have an edge out of it.
 */

/** @typedef {{channel: string, bundle: string, text: string}} Exit */
/** @typedef {{title: string, class: string, message: string, position: string, channel?: string, bundle?: string}} Finding */
/** @typedef {{text: string, class?: string}} Line */
/** @typedef {{class?: string, line: string, tip: string, bar?: string}} Wire */
/** @typedef {{name: string, label: string, captions: Line[], x: number, y: number}} Heading */
/** @typedef {{width: number, height: number, notesX: number, boxes: Box[], wires: Wire[], headings: Heading[]}} Picture */

/**
 * @typedef {object} Box
 * @property {string} label
 * @property {string} [class]
 * @property {string} [title]
 * @property {string[]} bundles
 * @property {number} [column] The index of its heading.
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {Line[]} [notes]
 * @property {{wire: Wire, to: number, final?: boolean}} [hop] The move to another box. A path ends with a final one.
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * @param {Package | undefined} pkg
 * @param {number} column The index of a cluster.
 * @returns {State | undefined}
 */
export function stateOn(pkg, column) {
  return pkg && data.states[pkg.on[column]];
}

/** @param {Channel} channel */
export function bundlesOf(channel) {
  return data.views[channel.view].bundles.map((i) => data.bundles[i]);
}

/**
 * The indexes of the boxes that hops lead through, from one on. A loop ends where it closes.
 * @param {Picture} picture
 * @param {number} first
 */
export function boxesFrom(picture, first) {
  /** @type {Set<number>} */
  const path = new Set();
  for (let i = first; i >= 0 && !path.has(i); i = picture.boxes[i].hop?.to ?? -1) {
    path.add(i);
    const { hop } = picture.boxes[i];
    if (hop?.final) return [...path, hop.to];
  }
  return [...path];
}
