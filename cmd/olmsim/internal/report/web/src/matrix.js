// The table of heads: what a fresh subscription to each channel gets on each cluster.

import { data, stateOn } from "./data.js";
import { byId, html, legendKey, levelLegend, levelMark, levels, paragraph } from "./dom.js";
import { setTabStop } from "./keys.js";
import { link, opening } from "./place.js";
import { searchHits } from "./search.js";

/** @import {Package, Row} from "./data.js" */
/** @import {Now} from "./place.js" */

/**
 * The level of a row's channel on a cluster. A package without a graph has only its own, and a channel
 * without one has that of the findings about it.
 * @param {Package} pkg
 * @param {Row} row
 * @param {number} column
 */
function cellLevel(pkg, row, column) {
  const state = stateOn(pkg, column);
  if (!state?.channels.length) return state?.level;
  const channel = state.channels.find((c) => c.name === row.channel);
  if (channel) return channel.level;
  const about = state.findings.map((id) => data.findings[id]).filter((finding) => finding.channels.includes(row.channel));
  return levels.find((level) => about.some((finding) => finding.level === level));
}

/**
 * @param {Package} pkg
 * @param {Row} row
 */
function tableRow(pkg, row) {
  const name = html("div", {}, [html("strong", {}, [pkg.name]), " / ", html("span", { class: "channel" }, [row.label])]);
  const cells = row.cells.map((cell, column) => {
    const place = opening(pkg.name, { channel: row.channel, cluster: data.clusters[column].minor });
    const head = html("a", { href: link(place) }, [cell.text]);
    return html("td", { class: cell.differs ? "differs" : undefined }, [head, " ", levelMark(cellLevel(pkg, row, column))]);
  });
  return html("tr", {}, [html("th", { scope: "row" }, [name]), ...cells]);
}

/** @param {Now} now */
function tableRows(now) {
  const { problems, differing } = now.at;
  return [...Map.groupBy(searchHits(now), (hit) => hit.pkg)].flatMap(([pkg, hits]) => pkg.rows
    .filter((row) => hits.some((hit) => !hit.channel || hit.channel.name === row.channel))
    .filter((row) => !differing || row.cells.some((cell) => cell.differs))
    .filter((row) => !problems || row.cells.some((_, column) => cellLevel(pkg, row, column)))
    .map((row) => tableRow(pkg, row)));
}

function tableLegend() {
  const differs = html("span", { class: "differs" }, ["Bold and shaded"]);
  const marks = [legendKey(differs, ": not as on the version before"), ...levelLegend()];
  return [html("p", {}, marks), html("p", {}, data.legend.map((text) => legendKey(text)))];
}

/** The filters that the table was last made with. It is kept, and so is its place, while they stay the same. */
let tableFilters = "";

/**
 * @param {Now} now
 * @returns {string} The title.
 */
export function renderMatrix(now) {
  const filters = JSON.stringify([now.at.search, now.at.problems, now.at.differing]);
  if (filters !== tableFilters) {
    tableFilters = filters;
    const titles = ["Package / channel", ...data.clusters.map((c) => c.minor || c.name)];
    const header = html("tr", {}, titles.map((title) => html("th", { scope: "col" }, [title])));
    const rows = tableRows(now);
    const remarks = rows.length ? [...new Set(data.clusters.map((c) => c.unchecked))] : ["Nothing matches."];
    const table = html("table", {}, [html("thead", {}, [header]), html("tbody", {}, rows)]);
    byId("matrix").replaceChildren(table, ...remarks.map((text) => paragraph({ text, class: "faint" })));
    byId("matrix-legend").replaceChildren(...tableLegend());
    setTabStop([...table.querySelectorAll("a")], undefined);
  }
  const last = data.clusters.length > 1 ? ` to ${data.clusters.at(-1)?.minor}` : "";
  return `Heads on ${data.clusters[0].name}${last}`;
}
