// The findings of olmsim check.

import { data } from "./data.js";
import { html, paragraph } from "./dom.js";
import { link, opening } from "./place.js";

/** @import {Package} from "./data.js" */

/**
 * @param {number[]} indexes
 * @param {Package | undefined} pkg If it is given, each finding links to its bundle there.
 */
export function findingElements(indexes, pkg) {
  return indexes.map((index) => {
    const { title, class: look, message, position, channel, bundle } = data.findings[index];
    const heading = html("p", {}, [html("strong", { class: look }, [title])]);
    if (pkg && bundle) heading.append(" ", html("a", { href: link(opening(pkg.name, { channel, bundle })) }, [bundle]));
    return html("div", { class: "finding" }, [heading, paragraph({ text: message }), paragraph({ text: position, class: "faint" })]);
  });
}
