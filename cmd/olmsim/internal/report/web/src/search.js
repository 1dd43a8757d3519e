// Finds packages, channels and bundles by the words that are typed. Each word may be about another of the three.

import { data, entriesOf, stateOn } from "./data.js";
import { opening } from "./place.js";

/** @import {Channel, Entry, Level, Package} from "./data.js" */
/** @import {Now, Place} from "./place.js" */

/**
 * A package, a channel of it or a bundle in that, on the cluster that column names.
 * @typedef {{pkg: Package, column: number, channel?: Channel, entry?: Entry, rank: number}} Hit
 */

/** How well something matches, best first. */
const ranks = { packageName: 0, bundleName: 1, channelName: 2, packageStart: 3, inPackageName: 4, inChannelName: 5, bundleStart: 6, inBundleName: 7 };

/**
 * @param {string} name
 * @param {string[]} words Each is in the name.
 */
function packageRank(name, words) {
  const text = words.join("-");
  if (name === text || name.endsWith(`:${text}`)) return ranks.packageName;
  return name.startsWith(text) ? ranks.packageStart : ranks.inPackageName;
}

/**
 * @param {Package} pkg
 * @param {Entry} entry
 * @param {string[]} words Those that the package's name lacks. One of them must be about the bundle.
 * @param {string[]} needed Those that the channel's name lacks too. All of them must be.
 */
function bundleRank(pkg, { name, version }, words, needed) {
  const names = [name, version, `v${version}`, `${pkg.name}.v${version}`].map((text) => text.toLowerCase());
  /** @param {string} word */
  const has = (word) => names.some((text) => text.includes(word));
  if (!needed.every(has) || !words.some(has)) return undefined;
  if (words.some((word) => names.includes(word))) return ranks.bundleName;
  return words.some((word) => names.some((text) => text.startsWith(word))) ? ranks.bundleStart : ranks.inBundleName;
}

/**
 * The channels and bundles of a package that match on one cluster: those of the default channel, then the newest.
 * @param {Package} pkg
 * @param {number} column
 * @param {string[]} words Those that the package's name lacks.
 * @returns {Hit[]}
 */
function hitsOn(pkg, column, words) {
  const channels = (stateOn(pkg, column)?.channels ?? []).toReversed();
  channels.sort((a, b) => Number(b.default ?? false) - Number(a.default ?? false));
  return channels.flatMap((channel) => {
    const name = channel.name.toLowerCase();
    const needed = words.filter((word) => !name.includes(word));
    /** @type {Hit[]} */
    const hits = needed.length ? [] : [{ pkg, column, channel, rank: words.includes(name) ? ranks.channelName : ranks.inChannelName }];
    for (const entry of entriesOf(channel)) {
      const rank = bundleRank(pkg, entry, words, needed);
      if (rank !== undefined) hits.push({ pkg, column, channel, entry, rank });
    }
    return hits;
  });
}

/**
 * What the search box lets through on any cluster, best first. Of equal ones, those on the chosen cluster
 * come first, and then those on the newest. Empty, the box lets every package through.
 * @param {Now} now
 * @returns {Hit[]}
 */
export function searchHits({ at, column }) {
  const words = (at.search ?? "").toLowerCase().split(/[\s/,@]+/).filter((word) => word);
  const columns = [column, ...[...data.clusters.keys()].reverse()];
  const hits = data.packages.flatMap((pkg) => {
    const name = pkg.name.toLowerCase();
    const rest = words.filter((word) => !name.includes(word));
    if (rest.length === 0) return [{ pkg, column, rank: packageRank(name, words) }];
    const distinct = [...Map.groupBy(columns, (i) => pkg.on[i]).values()].map(([first]) => first);
    return distinct.flatMap((i) => hitsOn(pkg, i, rest));
  });
  return hits.sort((a, b) => a.rank - b.rank || Number(b.column === column) - Number(a.column === column));
}

/**
 * The hits for the list: each package, channel and bundle once, if it passes the filter for problems.
 * @param {Now} now
 * @returns {{pkg: Package, label: string, level?: Level, place: Place, elsewhere?: string}[]}
 */
export function listedMatches(now) {
  const hits = searchHits(now).filter((hit) => !now.at.problems || stateOn(hit.pkg, hit.column)?.level);
  const alike = Map.groupBy(hits, ({ pkg, channel, entry }) => JSON.stringify([pkg.name, entry?.name, entry ? "" : channel?.name]));
  return [...alike.values()].map(([{ pkg, column, channel, entry }]) => {
    if (!channel) return { pkg, label: pkg.name, level: stateOn(pkg, column)?.level, place: opening(pkg.name) };
    const elsewhere = column === now.column ? undefined : data.clusters[column].minor;
    const place = opening(pkg.name, { channel: channel.name, bundle: entry?.name ?? "", cluster: elsewhere ?? now.at.cluster });
    if (entry) return { pkg, label: entry.name, place, elsewhere };
    return { pkg, label: `${pkg.name} / ${channel.name}`, level: channel.level, place, elsewhere };
  });
}
