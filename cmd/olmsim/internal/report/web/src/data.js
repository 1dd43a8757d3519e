// What olmsim has worked out. Most of it is in the tables of Data, and is named by its index there:
// LineId is one into lines, and so on.

/** @import {Box, Key, Picture, Span, Wire} from "./grid.js" */
/** @typedef {number} LineId */
/** @typedef {number} FindingId */
/** @typedef {number} ExitId */

/**
 * @typedef {object} Data
 * @property {string} start The view that the page opens with: graph or matrix.
 * @property {string} setting
 * @property {string} empty Says why there are no packages, if there are none.
 * @property {Line[]} unread Names the parts of the input that the page does not rest on.
 * @property {string[]} legend That of the table of heads.
 * @property {Key[]} channelKeys
 * @property {Key[]} packageKeys
 * @property {Cluster[]} clusters
 * @property {Package[]} packages
 * @property {State[]} states
 * @property {View[]} views
 * @property {Entry[]} entries
 * @property {Verdict[]} verdicts
 * @property {Exit[]} exits
 * @property {Finding[]} findings
 * @property {Box[]} boxes
 * @property {Wire[]} wires
 * @property {Line[]} lines
 */

/**
 * @typedef {object} Cluster
 * @property {string} minor
 * @property {string} name
 * @property {string} absent Completes a sentence about a package or channel that has no graph here.
 * @property {string} unchecked
 * @property {FindingId[]} findings Those that belong to no package on the page.
 * @property {string} unlisted Counts the findings that the page does not list.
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
 * @property {boolean} [absent] It has findings, but no graph.
 * @property {Level} [level]
 * @property {LineId[]} troubles What is wrong, in a few words each.
 * @property {LineId[]} lead Comes before any of its pictures.
 * @property {LineId[]} changes What differs from the base, for each channel.
 * @property {LineId[]} notes
 * @property {FindingId[]} findings
 * @property {string} [unlisted] Counts its findings that the page does not list.
 * @property {Picture} [picture] Its channels side by side, if it has several.
 * @property {Channel[]} channels
 * @property {{exit: ExitId, ranks: Span}[]} exits Each edge into a channel, with the releases that it leads from.
 */

/** @typedef {{name: string, default?: boolean, gone?: boolean, level?: Level, view: number}} Channel */

/**
 * A channel on one cluster. It has an entry and a verdict for each row of its picture.
 * @typedef {object} View
 * @property {Picture} picture
 * @property {number[]} entries
 * @property {number[]} verdicts
 * @property {LineId[]} notes
 * @property {{finding: FindingId, rows: Span[]}[]} findings
 */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} version
 * @property {number} rank Its place among the package's releases, oldest first, or -1.
 * @property {string[]} [requires]
 * @property {string[]} [declares] Its edges.
 */

/**
 * @typedef {object} Verdict
 * @property {LineId[]} [facts]
 * @property {LineId[]} [reasons] Why it is excluded.
 * @property {LineId} route
 * @property {ExitId[]} [changes] The changes of channel on its route.
 * @property {LineId[]} [cautions]
 * @property {LineId} end Why a path ends here or after the next move, or empty.
 * @property {LineId} stock What stock OLM does instead, or empty.
 */

/** @typedef {{channel: string, bundle: string, line: LineId}} Exit */
/** @typedef {{level: Level, rule: string, message: string, position: string, channels: string[]}} Finding */
/** @typedef {{text: string, class?: string}} Line */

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
export function entriesOf(channel) {
  return data.views[channel.view].entries.map((i) => data.entries[i]);
}

/** @param {LineId[] | undefined} ids */
export function linesAt(ids) {
  return (ids ?? []).map((id) => data.lines[id]);
}
