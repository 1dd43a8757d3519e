// All that is known of the chosen bundle.

import { data, entriesOf, linesAt } from "./data.js";
import { byId, html, paragraph } from "./dom.js";
import { findingElements } from "./findings.js";
import { hopsFrom, spansHold } from "./grid.js";
import { link } from "./place.js";

/** @import {Channel, Exit, Verdict} from "./data.js" */
/** @import {Child} from "./dom.js" */
/** @import {Now} from "./place.js" */

/**
 * A heading and a list. Without items it has the text for none, or is left out.
 * @param {string} title
 * @param {Child[] | undefined} items
 * @param {string} [none]
 */
function section(title, items, none) {
  const heading = html("h3", {}, [title]);
  if (items?.length) return [heading, html("ul", {}, items.map((item) => html("li", {}, [item])))];
  return none ? [heading, paragraph({ text: none, class: "faint" })] : [];
}

/**
 * The edges from the chosen bundle into other channels.
 * @param {Now} now
 */
export function exitsOf({ state, chosen }) {
  if (!state || !chosen) return [];
  const exits = state.exits.filter(({ ranks }) => spansHold([ranks], chosen.entry.rank)).map(({ exit }) => data.exits[exit]);
  return exits.filter((exit) => exit.channel !== chosen.channel.name);
}

/**
 * Links to where a change of channel arrives, in the same kind of picture, if the page has that.
 * @param {Now} now
 * @param {Exit} exit
 * @param {string} text
 */
function exitLink(now, exit, text) {
  const channel = now.state?.channels.find((c) => c.name === exit.channel);
  if (!channel || !entriesOf(channel).some((entry) => entry.name === exit.bundle)) return text;
  const where = now.channel ? { channel: exit.channel } : { in: exit.channel };
  return html("a", { href: link({ ...where, bundle: exit.bundle }) }, [text]);
}

/**
 * @param {Now} now
 * @param {Verdict} verdict
 */
function routeSection(now, verdict) {
  const changes = (verdict.changes ?? []).map((id) => data.exits[id]);
  return html("div", { id: "furthest" }, [
    html("h3", {}, ["Route"]),
    paragraph(data.lines[verdict.route]),
    html("ol", {}, changes.map((change) => html("li", {}, [exitLink(now, change, data.lines[change.line].text)]))),
    ...linesAt(verdict.cautions).map(paragraph),
  ]);
}

/**
 * @param {Channel} channel
 * @param {number} index
 */
function pathSection(channel, index) {
  const view = data.views[channel.view];
  const steps = [index, ...hopsFrom(view.picture, index).map((hop) => hop.to)].map((row) => {
    const { end, stock } = data.verdicts[view.verdicts[row]];
    return { version: data.entries[view.entries[row]].version, end: data.lines[end], stock: data.lines[stock] };
  });
  const differs = steps.find((step) => step.stock.text);
  return html("div", { id: "staying" }, [
    html("h3", {}, [`If it stays in ${channel.name}`]),
    html("p", { id: "path" }, [steps.map((step) => step.version).join(" → ")]),
    paragraph(steps.find((step) => step.end.text)?.end ?? { text: "From there it goes round in a loop.", class: "faint" }),
    differs ? paragraph({ ...differs.stock, text: `At ${differs.version}: ${differs.stock.text}` }) : "",
  ]);
}

/** @param {Now} now */
export function renderDetails(now) {
  const panel = byId("details");
  panel.replaceChildren();
  if (!now.chosen) return;
  const { channel, index, entry } = now.chosen;
  const view = data.views[channel.view];
  const verdict = data.verdicts[view.verdicts[index]];
  const exits = exitsOf(now).map((exit) => html("span", { class: "exit" }, [exitLink(now, exit, exit.channel), ` ${data.lines[exit.line].text}`]));
  const noExit = channel.gone ? undefined : "No other channel has an edge out of this very version.";
  const toChannel = html("a", { href: link({ channel: channel.name, in: "" }) }, [`Show all of ${channel.name}`]);
  panel.append(
    html("button", { id: "close", type: "button" }, ["Close"]),
    html("h2", {}, [entry.name]),
    now.channel ? "" : html("p", {}, [toChannel]),
    ...linesAt(verdict.facts).map(paragraph),
    ...section("Excluded because it", linesAt(verdict.reasons).map((line) => line.text)),
    routeSection(now, verdict),
    pathSection(channel, index),
    ...section("Edges into other channels", exits, noExit),
    ...findingElements(view.findings.filter(({ rows }) => spansHold(rows, index)).map(({ finding }) => finding)),
    ...section("Requires", entry.requires, "It declares nothing."),
    ...section("Its entry", entry.declares),
  );
  panel.scrollTop = 0;
}
