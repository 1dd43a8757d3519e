// The view of one package: as a whole, or one channel of it.

import { data, entriesOf, linesAt } from "./data.js";
import { exitsOf, renderDetails } from "./details.js";
import { byId, levelSigns, paragraph } from "./dom.js";
import { renderFindings } from "./findings.js";
import { renderPicture } from "./picture.js";

/** @import {Channel} from "./data.js" */
/** @import {Now, Place} from "./place.js" */

/** @param {Channel} channel */
function channelLabel({ name, default: isDefault, level }) {
  return [name, isDefault && "(default)", level && `${levelSigns[level]} ${level}`].filter((part) => part).join(" ");
}

/** @param {Now} now */
function renderChannelChoice({ at, state, channel }) {
  const options = (state?.channels ?? []).map((c) => new Option(channelLabel(c), c.name, false, c === channel));
  if (at.channel && !channel) options.unshift(new Option(at.channel, at.channel, false, true));
  if (state?.picture) options.unshift(new Option("All channels", "", false, !at.channel));
  byId("channel").replaceChildren(...options);
  byId("channel-choice").hidden = options.length === 0;
}

/**
 * The change that shows another channel, or all of them. The chosen bundle stays chosen if it is
 * there. If not, that to which it would move is.
 * @param {Now} now
 * @param {string} name
 * @returns {Place}
 */
export function switchingTo(now, name) {
  const { state, chosen } = now;
  const channel = state?.channels.find((c) => c.name === name);
  if (!channel) return { channel: "", in: chosen?.channel.name ?? "" };
  const exit = exitsOf(now).find((e) => e.channel === name);
  const listed = new Set(entriesOf(channel).map((entry) => entry.name));
  const bundle = [chosen?.entry.name, exit?.bundle].find((candidate) => candidate && listed.has(candidate));
  return { channel: name, in: "", bundle: bundle ?? "" };
}

/**
 * Says what the fragment names that this cluster's graph lacks.
 * @param {Now} now
 */
function missing({ at, cluster, state, channel, chosen }) {
  if (!state || state.absent) return `This package ${cluster.absent}.`;
  if (state.channels.length === 0) return ""; // It is broken, and its lead says so.
  if (at.channel && !channel) return `The channel ${at.channel} ${cluster.absent}.`;
  return at.bundle && !chosen ? `This graph does not have ${at.bundle}.` : "";
}

/**
 * Shows what stands above the picture and below it.
 * @param {Now} now
 */
function renderNotes(now) {
  const { state, channel } = now;
  const absence = missing(now);
  if (absence) byId("notes").append(paragraph({ text: absence, class: "bad" }));
  const view = channel && data.views[channel.view];
  const whole = now.picture && !channel ? state : undefined;
  const above = [state?.lead, whole?.changes, view?.notes].flatMap(linesAt);
  byId("notes").append(...above.map(paragraph));
  renderFindings(now);
  byId("more-notes").replaceChildren(...linesAt(whole?.notes).map(paragraph));
}

/**
 * @param {Now} now
 * @returns {string} The title.
 */
export function renderGraph(now) {
  const { at, pkg, channel, cluster } = now;
  renderNotes(now);
  renderChannelChoice(now);
  renderPicture(now);
  renderDetails(now);
  const names = [pkg?.name, channel?.name ?? at.channel].filter((name) => name);
  return `${names.join(" / ")} on ${cluster.name}`;
}
