// The list, the picture and the table each have one tab stop. Within them, the arrow keys move.

/**
 * @param {Element[]} items
 * @param {Element | undefined} stop The first item, if it is not given.
 */
export function setTabStop(items, stop) {
  for (const item of items) item.setAttribute("tabindex", item === (stop ?? items[0]) ? "0" : "-1");
}

/**
 * The item that a key leads to, among items that are laid out in columns.
 * @param {string} key
 * @param {Element[][]} columns
 * @param {Element} item
 * @returns {Element | undefined}
 */
function itemForKey(key, columns, item) {
  const column = columns.findIndex((items) => items.includes(item));
  if (column < 0) return undefined;
  const items = columns[column];
  const row = items.indexOf(item);
  /** @param {Element[] | undefined} other */
  const beside = (other) => other?.[Math.min(row, other.length - 1)];
  /** @type {Record<string, Element | undefined>} */
  const targets = {
    ArrowUp: items[row - 1] ?? item,
    ArrowDown: items[row + 1] ?? item,
    ArrowLeft: beside(columns[column - 1]),
    ArrowRight: beside(columns[column + 1]),
    Home: items[0],
    End: items.at(-1),
  };
  return targets[key];
}

/**
 * Lets the arrow keys move the focus among the items of a container.
 * @param {HTMLElement} container
 * @param {string} selector Matches the items.
 * @param {(item: Element) => string | number | undefined} columnOf
 * @param {(item: Element, event: KeyboardEvent) => void} [onMove]
 */
export function moveWithArrows(container, selector, columnOf, onMove) {
  const items = () => [...container.querySelectorAll(selector)];
  container.addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches(selector)) setTabStop(items(), target);
  });
  container.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // Such keys are the browser's.
    const columns = [...Map.groupBy(items(), columnOf).values()];
    const next = itemForKey(event.key, columns, /** @type {Element} */ (event.target));
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
    onMove?.(next, event);
  });
}
