// The page's whole state is in the URL's fragment, so that links and the browser's history work.

import { data, entriesOf, stateOn } from "./data.js";

/** @import {Channel, State} from "./data.js" */

/**
 * @typedef {object} Place
 * @property {string} [view] One of problems, graph and matrix.
 * @property {string} [search]
 * @property {string} [problems] Set to list only what has a problem.
 * @property {string} [differing] Set to list only the rows of the table that differ.
 * @property {string} [package]
 * @property {string} [channel] Not set for the picture of the whole package.
 * @property {string} [in] The channel of the chosen bundle in that picture.
 * @property {string} [bundle]
 * @property {string} [cluster]
 */

/** @returns {Place} */
function place() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Place} change */
export function link(change) {
  const parts = Object.entries({ ...place(), ...change }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`;
}

/**
 * The change that opens a package, or a channel or a bundle of it.
 * @param {string} name
 * @param {Place} within
 * @returns {Place}
 */
export function opening(name, within = {}) {
  return { view: data.start === "matrix" ? "graph" : "", package: name, channel: "", in: "", bundle: "", ...within };
}

/**
 * @param {Place} at
 * @param {boolean} hasPackage
 */
function viewAt(at, hasPackage) {
  const view = at.view ?? data.start;
  if (view === "matrix" || view === "problems") return view;
  return hasPackage ? "graph" : "problems";
}

/**
 * The channel that is drawn by itself. A package with only one has no other picture.
 * @param {Place} at
 * @param {State | undefined} state
 */
function channelAt(at, state) {
  if (at.channel) return state?.channels.find((c) => c.name === at.channel);
  return state?.picture ? undefined : state?.channels[0];
}

/**
 * The chosen bundle, in the first of some channels that has it.
 * @param {Place} at
 * @param {Channel[]} channels
 */
function choiceAt(at, channels) {
  const named = channels.filter((c) => c.name === at.in);
  for (const channel of [...named, ...channels.filter((c) => c.default), ...channels]) {
    const entries = entriesOf(channel);
    const index = entries.findIndex((entry) => entry.name === at.bundle);
    if (index >= 0) return { channel, index, entry: entries[index] };
  }
  return undefined;
}

/** What the fragment names. */
export function current() {
  const at = place();
  const namedColumn = data.clusters.findIndex((c) => c.minor === at.cluster);
  const column = namedColumn < 0 ? data.clusters.length - 1 : namedColumn;
  const namedPackage = data.packages.find((p) => p.name === at.package);
  const pkg = namedPackage ?? (data.packages.length === 1 ? data.packages[0] : undefined);
  const state = stateOn(pkg, column);
  const channel = channelAt(at, state);
  const whole = at.channel ? undefined : state?.picture;
  const shown = whole && state ? state.channels : [channel ?? []].flat();
  return {
    at,
    view: viewAt(at, pkg !== undefined),
    column,
    cluster: data.clusters[column],
    pkg,
    state,
    channel,
    picture: channel ? data.views[channel.view].picture : whole,
    /** The channels that the picture has. */
    shown,
    chosen: choiceAt(at, shown),
    /** What the fragment names that is nowhere on the page. */
    unknown: [namedPackage ? "" : at.package, namedColumn < 0 ? at.cluster : ""].filter((name) => name),
  };
}

/** @typedef {ReturnType<typeof current>} Now */

/**
 * Goes to another place, as a link does.
 * @param {Place} change
 * @param {"push" | "replace"} entry Whether the history gets a new entry.
 */
export function go(change, entry) {
  const url = link(change);
  if (url === location.hash) return;
  if (entry === "push") history.pushState(null, "", url);
  else history.replaceState(null, "", url);
  dispatchEvent(new Event("placechange"));
}
