// Makes elements. All text is set as text, so nothing from a catalog is ever markup.

/** @import {Level, Line} from "./data.js" */
/** @typedef {Record<string, string | number | undefined>} Attributes */
/** @typedef {Node | string} Child */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, children = []) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) element.append(child);
  return element;
}

/** @param {Line} line */
export function paragraph(line) {
  return html("p", { class: line.class }, [line.text]);
}

/** @type {Level[]} */
export const levels = ["error", "warning", "note"];
export const levelSigns = { error: "✖", warning: "▲", note: "•" };
export const levelClasses = { error: "bad", warning: "warn", note: "faint" };

/** @param {Level | undefined} level */
export function levelMark(level) {
  if (!level) return html("span", { class: "mark" });
  return html("span", { class: `mark ${level}`, role: "img", "aria-label": level, title: level }, [levelSigns[level]]);
}

/**
 * An entry of a legend. A line breaks between entries, and so not after a mark.
 * @param {Child[]} parts
 */
export function legendKey(...parts) {
  return html("span", { class: "key" }, parts);
}

/** Says what each mark means. */
export function levelLegend() {
  return levels.map((level) => legendKey(levelMark(level), ` ${level}`));
}
