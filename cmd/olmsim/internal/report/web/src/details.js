// All that is known of the chosen bundle.

import { boxesFrom, bundlesOf, data } from "./data.js";
import { byId, html, paragraph } from "./dom.js";
import { findingElements } from "./findings.js";
import { link } from "./place.js";

/** @import {Bundle, Channel, Exit} from "./data.js" */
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
 * Links to where a change of channel arrives, in the same kind of picture, if the page has that.
 * @param {Now} now
 * @param {Exit} exit
 * @param {string} text
 */
function exitLink(now, exit, text) {
  const channel = now.state?.channels.find((c) => c.name === exit.channel);
  if (!channel || !bundlesOf(channel).some((b) => b.name === exit.bundle)) return text;
  const where = now.channel ? { channel: exit.channel } : { in: exit.channel };
  return html("a", { href: link({ ...where, bundle: exit.bundle }) }, [text]);
}

/**
 * @param {Now} now
 * @param {Bundle} bundle
 */
function routeSection(now, bundle) {
  const changes = (bundle.changes ?? []).map((change) => html("li", {}, [exitLink(now, change, change.text)]));
  return html("div", { id: "furthest" }, [
    html("h3", {}, ["Route"]),
    paragraph({ text: bundle.route }),
    html("ol", {}, changes),
    ...(bundle.cautions ?? []).map((text) => paragraph({ text, class: "warn" })),
  ]);
}

/**
 * @param {Channel} channel
 * @param {number} index
 */
function pathSection(channel, index) {
  const bundles = bundlesOf(channel);
  const steps = boxesFrom(data.views[channel.view].picture, index).map((i) => bundles[i]);
  const differs = steps.find((b) => b.stock);
  return html("div", { id: "staying" }, [
    html("h3", {}, [`If it stays in ${channel.name}`]),
    html("p", { id: "path" }, [steps.map((b) => b.version).join(" → ")]),
    paragraph({ text: steps.at(-1)?.end ?? "From there it goes round in a loop.", class: "faint" }),
    differs ? paragraph({ text: `At ${differs.version}: ${differs.stock}`, class: "warn" }) : "",
  ]);
}

/** @param {Now} now */
export function renderDetails(now) {
  const panel = byId("details");
  panel.replaceChildren();
  if (!now.chosen) return;
  const { channel, index, bundle } = now.chosen;
  const exits = (bundle.exits ?? []).map((exit) => html("span", { class: "exit" }, [exitLink(now, exit, exit.channel), ` ${exit.text}`]));
  const toChannel = html("a", { href: link({ channel: channel.name, in: "" }) }, [`Show all of ${channel.name}`]);
  panel.append(
    html("button", { id: "close", type: "button" }, ["Close"]),
    html("h2", {}, [bundle.name]),
    now.channel ? "" : html("p", {}, [toChannel]),
    ...(bundle.facts ?? []).map((text) => paragraph({ text })),
    ...section("Excluded because it", bundle.reasons),
    routeSection(now, bundle),
    pathSection(channel, index),
    ...section("Channels that it can switch to", exits, "No other channel has an edge out of this very version."),
    ...findingElements(bundle.findings ?? []),
    ...section("Requires", bundle.requires, "It declares nothing."),
    ...section("Its entry", bundle.declares),
  );
  panel.scrollTop = 0;
}
