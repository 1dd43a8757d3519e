// Finds packages and bundles by what is typed.

import { bundlesOf, data, stateOn } from "./data.js";
import { opening } from "./place.js";

/** @import {Level, Package} from "./data.js" */
/** @import {Now, Place} from "./place.js" */
/** @typedef {{pkg: Package, label: string, level?: Level, place: Place, rank: number}} Match */

/** How well something matches, best first. */
const ranks = { packageName: 0, bundleName: 1, packageStart: 2, inPackageName: 3, inBundleName: 4 };

/**
 * @param {Package} pkg
 * @param {string} text
 */
function packageRank(pkg, text) {
  const name = pkg.name.toLowerCase();
  if (name === text || name.endsWith(`:${text}`)) return ranks.packageName;
  if (name.startsWith(text)) return ranks.packageStart;
  return name.includes(text) ? ranks.inPackageName : undefined;
}

/**
 * The matching bundles of a package, each once, newest channel first.
 * @param {Package} pkg
 * @param {number} column
 * @param {string} text
 */
function bundleMatches(pkg, column, text) {
  /** @type {Map<string, Match>} */
  const matches = new Map();
  for (const channel of [...(stateOn(pkg, column)?.channels ?? [])].reverse()) {
    for (const bundle of bundlesOf(channel)) {
      const names = [bundle.name, bundle.version, `v${bundle.version}`].map((name) => name.toLowerCase());
      if (!names.some((name) => name.includes(text))) continue;
      if (matches.has(bundle.name) && !channel.default) continue;
      const place = opening(pkg.name, { channel: channel.name, bundle: bundle.name });
      const rank = names.includes(text) ? ranks.bundleName : ranks.inBundleName;
      matches.set(bundle.name, { pkg, label: bundle.name, place, rank });
    }
  }
  return [...matches.values()];
}

/**
 * What the search box lets through, best first. Empty, it lets every package through.
 * @param {Now} now
 * @returns {Match[]}
 */
export function searchMatches({ at, column }) {
  const text = (at.search ?? "").trim().toLowerCase();
  const matches = data.packages.flatMap((pkg) => {
    const rank = packageRank(pkg, text);
    const bundles = text ? bundleMatches(pkg, column, text) : [];
    if (rank === undefined) return bundles;
    const own = { pkg, label: pkg.name, level: stateOn(pkg, column)?.level, place: opening(pkg.name), rank };
    return [own, ...bundles.filter((match) => match.rank === ranks.bundleName)];
  });
  return matches.sort((a, b) => a.rank - b.rank);
}

/**
 * The matches that also pass the filter for problems on the chosen cluster.
 * @param {Now} now
 */
export function listedMatches(now) {
  return searchMatches(now).filter((match) => !now.at.problems || stateOn(match.pkg, now.column)?.level);
}
