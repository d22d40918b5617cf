// Long lists are shown a page at a time, so that the document stays small.

import { button, fill, h } from "./dom.js";
import { count } from "./text.js";

/**
 * Where each list was left, for the way back from a case.
 * @type {Map<string, number>}
 */
const places = new Map();

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} size
 * @param {(page: Item[]) => Node} show
 */
export function paged(items, size, show) {
  if (items.length <= size) return show(items);
  const body = h("div");
  const place = h("span", { role: "status" });
  const previous = button("Previous", () => turn(-size));
  const next = button("Next", () => turn(size));
  const key = `${items.length}${location.hash}`;
  let first = places.get(key) ?? 0;
  /** @param {number} step */
  function turn(step) {
    if (first + step < 0 || first + step >= items.length) return;
    first += step;
    places.set(key, first);
    const end = Math.min(first + size, items.length);
    fill(body, show(items.slice(first, end)));
    fill(place, `${count(first + 1)} to ${count(end)} of ${count(items.length)}`);
    // A disabled button would lose the focus.
    previous.ariaDisabled = `${first === 0}`;
    next.ariaDisabled = `${end === items.length}`;
  }
  turn(0);
  return h("div", {}, h("div", { class: "pager" }, previous, next, place), body);
}

/**
 * @template Item
 * @param {import("./dom.js").Child[]} header
 * @param {Item[]} items
 * @param {(item: Item) => import("./dom.js").Child[]} cellsOf
 * @param {number} size
 */
export function table(header, items, cellsOf, size = 100) {
  /** @param {Item} item */
  const row = (item) => h("tr", {}, ...cellsOf(item).map((cell) => h("td", {}, cell)));
  return paged(items, size, (page) => {
    const head = h("tr", {}, ...header.map((title) => h("th", { scope: "col" }, title)));
    const body = h("tbody", {}, ...page.map(row));
    return h("div", { class: "list" }, h("table", {}, h("thead", {}, head), body));
  });
}
