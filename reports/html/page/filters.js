// The search box and the filters, which hold for the findings, the matrix and the results.

import { index, isFailure, rows } from "./data.js";
import { button, h, menu } from "./dom.js";
import { addressWith, currentRoute } from "./route.js";

/** @typedef {import("./data.js").Row} Row */

const NO_OPERATOR = "(none)";
const ANY_FAILURE = "any failure";

/** @param {Row} row */
export function operatorsOf(row) {
  if (row.isWholeModel) return [row.name];
  return row.operators.length > 0 ? row.operators : [NO_OPERATOR];
}

/** @type {Record<string, (row: Row) => string[]>} */
const FACETS = {
  backend: (row) => [row.backend],
  status: (row) => (isFailure(row.status) ? [ANY_FAILURE, row.status] : [row.status]),
  operator: operatorsOf,
  suite: (row) => [row.suite],
};

export function searchWords() {
  return (currentRoute().get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
}

/** @type {string[] | undefined} */
let lowerTexts;

export function matchingRows() {
  const route = currentRoute();
  let found = route.has("unexpected") ? rows.filter((row) => row.unexpected) : rows;
  if (route.has("finding")) {
    const finding = Number(route.get("finding"));
    found = found.filter((row) => row.finding === finding);
  }
  for (const [key, valuesOf] of Object.entries(FACETS)) {
    const wanted = route.get(key);
    if (wanted) found = found.filter((row) => valuesOf(row).includes(wanted));
  }
  for (const word of searchWords()) {
    lowerTexts ??= index.texts.map((text) => text.toLowerCase());
    const holdsWord = lowerTexts.map((text) => text.includes(word));
    found = found.filter((row) => row.searched.some((position) => holdsWord[position]));
  }
  return found;
}

/**
 * @param {string} key
 * @param {(changes: Texts) => void} change
 */
function facetMenu(key, change) {
  const values = new Set();
  for (const row of rows) for (const value of FACETS[key](row)) if (value) values.add(value);
  /** @type {[string, string][]} */
  const options = [...values].sort().map((value) => [value, value]);
  return menu(key, [["", `Every ${key}`], ...options], (value) => change({ [key]: value }));
}

/** @param {() => void} onChange */
export function filterBar(onChange) {
  /** @param {Texts} changes */
  function change(changes) {
    history.replaceState(null, "", addressWith(changes));
    onChange();
  }
  const placeholder = "Search cases, operators, causes, messages  ( / )";
  const search = h("input", { type: "search", "aria-label": "search", placeholder });
  search.addEventListener("input", () => change({ search: search.value }));
  const unexpected = h("input", { type: "checkbox" });
  unexpected.addEventListener("change", () =>
    change({ unexpected: unexpected.checked ? "1" : "" }),
  );
  const menus = Object.keys(FACETS).map((key) => ({ key, select: facetMenu(key, change) }));
  const finding = button("One finding ✕", () => change({ finding: "" }));
  const keys = [...Object.keys(FACETS), "search", "unexpected", "finding"];
  const facets = h(
    "span",
    { class: "facets" },
    ...menus.map(({ select }) => select),
    h("label", {}, unexpected, "Unexpected only"),
    finding,
    button("Clear", () => change(Object.fromEntries(keys.map((key) => [key, ""])))),
  );
  const element = h("div", { class: "filters", role: "search" }, search, facets);

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement || element.hidden) return;
    event.preventDefault();
    search.focus();
  });

  /** @param {"all" | "search" | "none"} controls */
  function update(controls) {
    const route = currentRoute();
    element.hidden = controls === "none";
    facets.hidden = controls !== "all";
    search.value = route.get("search") ?? "";
    unexpected.checked = route.has("unexpected");
    finding.hidden = !route.has("finding");
    for (const { key, select } of menus) select.value = route.get(key) ?? "";
  }
  return { element, update };
}
