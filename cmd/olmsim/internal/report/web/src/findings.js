// The findings of olmsim check.

import { data } from "./data.js";
import { byId, html, paragraph } from "./dom.js";
import { link, opening } from "./place.js";

/** @import {Finding} from "./data.js" */

/**
 * @param {Finding} finding
 * @param {boolean} open
 */
function findingElement({ title, class: look, message, position }, open) {
  return html("details", { class: "finding", open: open ? "" : undefined }, [
    html("summary", {}, [html("strong", { class: look }, [title])]),
    paragraph({ text: message }),
    paragraph({ text: position, class: "faint" }),
  ]);
}

/** @param {number[]} indexes */
export function findingElements(indexes) {
  return indexes.map((index) => findingElement(data.findings[index], true));
}

/** Names the findings that stand above the picture. They are left as the reader has folded them while it stays the same. */
let shownFindings = "";

/**
 * Shows findings above a package's picture. Only errors are unfolded, to leave room for it.
 * @param {number[]} indexes
 * @param {string} pkg
 */
export function renderFindings(indexes, pkg) {
  const subject = JSON.stringify([indexes, link(opening(pkg))]);
  if (subject === shownFindings) return;
  shownFindings = subject;
  byId("findings").replaceChildren(...indexes.map((index) => {
    const finding = data.findings[index];
    const { channel, bundle } = finding;
    const element = findingElement(finding, finding.class === "bad");
    if (bundle) element.append(html("a", { href: link(opening(pkg, { channel, bundle })) }, [`Show ${bundle}`]));
    return element;
  }));
}
