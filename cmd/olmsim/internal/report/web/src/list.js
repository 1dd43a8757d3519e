// The list of packages, and the overview of their problems and changes.

import { data, linesAt, stateOn } from "./data.js";
import { byId, html, levelLegend, levelMark, levels, paragraph } from "./dom.js";
import { findingElements } from "./findings.js";
import { setTabStop } from "./keys.js";
import { link, opening } from "./place.js";
import { listedMatches } from "./search.js";

/** @import {Line} from "./data.js" */
/** @import {Now} from "./place.js" */

const mostSearchResults = 100;

/** @param {Now} now */
export function renderList(now) {
  const matches = listedMatches(now);
  const shown = now.at.search ? matches.slice(0, mostSearchResults) : matches;
  const links = shown.map((match) => {
    const { channel, bundle } = match.place;
    const samePart = bundle ? bundle === now.at.bundle : !channel || channel === now.at.channel;
    const isCurrent = now.view === "graph" && match.pkg === now.pkg && samePart && !match.elsewhere;
    const elsewhere = match.elsewhere ? html("span", { class: "faint" }, [` on ${match.elsewhere}`]) : "";
    const name = html("span", { class: "name" }, [match.label, elsewhere]);
    return html("a", { href: link(match.place), "aria-current": isCurrent ? "page" : undefined }, [levelMark(match.level), name]);
  });
  const list = byId("packages");
  list.replaceChildren(html("div", {}, links));
  setTabStop(links, links.find((a) => a.ariaCurrent));
  if (matches.length === 0) list.append(paragraph({ text: "Nothing matches.", class: "faint" }));
  if (matches.length > shown.length) list.append(paragraph({ text: `${matches.length - shown.length} more match.`, class: "faint" }));
}

/**
 * The packages that have a problem on a cluster, those with an error first.
 * @param {number} column
 */
export function packagesWithProblems(column) {
  return levels.flatMap((level) => data.packages.filter((pkg) => stateOn(pkg, column)?.level === level));
}

/** @param {Line[]} troubles */
function troubleWords(troubles) {
  return troubles.flatMap((trouble, i) => [i ? ", " : ": ", html("span", { class: trouble.class }, [trouble.text])]);
}

/**
 * What differs from the base in each package, if there is a base.
 * @param {number} column
 */
function changeSection(column) {
  const items = data.packages.flatMap((pkg) => {
    const changes = linesAt(stateOn(pkg, column)?.changes);
    const name = html("a", { href: link(opening(pkg.name)) }, [pkg.name]);
    return changes.length ? [html("li", {}, [name, ...changes.map(paragraph)])] : [];
  });
  return items.length ? [html("h2", {}, ["What differs from the base"]), html("ul", { id: "changes" }, items)] : [];
}

/**
 * @param {Now} now
 * @returns {string} The title.
 */
export function renderProblems({ column, cluster }) {
  const troubled = packagesWithProblems(column);
  const items = troubled.map((pkg) => {
    const state = stateOn(pkg, column);
    const name = html("a", { href: link(opening(pkg.name)) }, [pkg.name]);
    return html("li", {}, [levelMark(state?.level), " ", name, ...troubleWords(linesAt(state?.troubles))]);
  });
  byId("problems").replaceChildren(html("ul", {}, items), ...findingElements(cluster.findings));
  if (cluster.unlisted) byId("problems").append(paragraph({ text: cluster.unlisted, class: "faint unlisted" }));
  if (data.empty) return data.empty;
  byId("problems").append(html("p", { class: "legend faint" }, levelLegend()), ...changeSection(column));
  const present = data.packages.filter((pkg) => stateOn(pkg, column));
  return `Problems on ${cluster.name}: ${troubled.length} of ${present.length} packages`;
}
