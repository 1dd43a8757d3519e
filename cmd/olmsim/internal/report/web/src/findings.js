// The findings of olmsim check.

import { data, entriesOf } from "./data.js";
import { byId, html, levelClasses, paragraph } from "./dom.js";
import { link } from "./place.js";

/** @import {FindingId} from "./data.js" */
/** @import {Now} from "./place.js" */

/**
 * @param {FindingId} id
 * @param {boolean} open
 */
function findingElement(id, open) {
  const { level, rule, message, position } = data.findings[id];
  return html("details", { class: "finding", "data-id": id, open: open ? "" : undefined }, [
    html("summary", {}, [html("strong", { class: levelClasses[level] }, [`${level}: ${rule}`])]),
    paragraph({ text: message }),
    paragraph({ text: position, class: "faint" }),
  ]);
}

/** @param {FindingId[]} ids */
export function findingElements(ids) {
  return ids.map((id) => findingElement(id, true));
}

/**
 * Links to the newest bundle that a finding is about, in the picture that is being read. In that of a
 * package, the channel of the chosen bundle comes first.
 * @param {Now} now
 * @param {FindingId} id
 */
function linkToBundle({ shown, chosen, channel: drawn }, id) {
  const flagged = shown.flatMap((channel) => {
    const [newest] = data.views[channel.view].findings.find((flag) => flag.finding === id)?.rows ?? [];
    return newest ? [{ channel, entry: entriesOf(channel)[newest[0]] }] : [];
  });
  flagged.sort((a, b) => b.entry.rank - a.entry.rank);
  const best = flagged.find(({ channel }) => channel === chosen?.channel) ?? flagged.at(0);
  if (!best) return "";
  const href = link({ in: drawn ? "" : best.channel.name, bundle: best.entry.name });
  return html("a", { href }, [`Show ${best.entry.name}`]);
}

/**
 * Shows findings above a package's picture, and counts those that it leaves out. To leave room for the
 * picture only errors are unfolded, but each stays as the reader has left it.
 * @param {Now} now
 */
export function renderFindings(now) {
  const { state, channel } = now;
  const all = state?.findings ?? [];
  const ids = channel && state?.picture ? data.views[channel.view].findings.map((flag) => flag.finding) : all;
  const panel = byId("findings");
  const wasOpen = new Map([...panel.querySelectorAll("details")].map((element) => [Number(element.dataset.id), element.open]));
  panel.replaceChildren(...ids.map((id) => {
    const element = findingElement(id, wasOpen.get(id) ?? data.findings[id].level === "error");
    element.append(linkToBundle(now, id));
    return element;
  }));
  const others = all.length - ids.length;
  if (others > 0) {
    const text = `${others === 1 ? "1 finding is" : `${others} findings are`} about the rest of the package`;
    panel.append(html("p", { id: "other-findings" }, [html("a", { href: link({ channel: "", in: channel?.name }) }, [text])]));
  }
  if (state?.unlisted) panel.append(paragraph({ text: state.unlisted, class: "faint unlisted" }));
}
