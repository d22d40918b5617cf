// The view and the filters live in the address, so that links and the back button work.

import { h } from "./dom.js";

export function currentRoute() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * The current address with these changes. An empty value removes its key.
 * @param {Texts} changes
 */
export function addressWith(changes) {
  const route = currentRoute();
  for (const [key, value] of Object.entries(changes)) {
    if (value) route.set(key, value);
    else route.delete(key);
  }
  return `#${route}`;
}

/**
 * @param {Texts} changes
 * @param {import("./dom.js").Child[]} children
 */
export function link(changes, ...children) {
  return h("a", { href: addressWith({ id: "", ...changes }) }, ...children);
}
