// Operators against backends.

import { isFailure, run } from "./data.js";
import { h, note } from "./dom.js";
import { matchingRows, operatorsOf } from "./filters.js";
import { legend } from "./grid.js";
import { alarm, toneOf } from "./labels.js";
import { table } from "./paging.js";
import { link } from "./route.js";
import { count, counted } from "./text.js";

const TONES = ["bad", "doubt", "plain", "good"];
const OPERATORS_PER_PAGE = 250;

/** @typedef {import("./data.js").Row} Row */

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string[]} keysOf
 */
function grouped(items, keysOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(item);
    }
  }
  return groups;
}

/**
 * @param {Row[] | undefined} results
 * @param {Texts} filters
 */
function cell(results, filters) {
  if (!results) return h("span", { class: "note" }, "no results");
  const byTone = grouped(results, (row) => [toneOf(row.status)]);
  /** @param {string} tone */
  const countOf = (tone) => byTone.get(tone)?.length ?? 0;
  const bar = h("span", { class: "bar" });
  for (const tone of TONES.filter(countOf)) {
    bar.appendChild(h("span", { class: tone })).style.flexGrow = `${countOf(tone)}`;
  }
  const unexpected = results.filter((row) => row.unexpected).length;
  const known = byTone.get("bad")?.filter((row) => !row.unexpected).length ?? 0;
  const element = link(
    { view: "results", ...filters },
    bar,
    h("span", { class: "passes" }, `${count(countOf("good"))} of ${count(results.length)} pass`),
    unexpected > 0 && alarm(`${count(unexpected)} unexpected`),
    known > 0 && h("span", { class: "badge bad" }, counted(known, "known failure")),
  );
  element.title = [...grouped(results, (row) => [row.status])]
    .map(([status, { length }]) => `${count(length)} ${status}`)
    .join("\n");
  return element;
}

/** @param {string} backend */
function heading(backend) {
  const version = run?.backends.find(({ name }) => name === backend)?.version;
  return h("span", {}, backend, version && h("span", { class: "note" }, ` ${version}`));
}

export function matrixView() {
  const found = matchingRows();
  if (found.length === 0) return note("No result matches.");
  const backends = [...new Set(found.map((row) => row.backend))].sort(
    (a, b) => Number(a === "reference") - Number(b === "reference") || a.localeCompare(b),
  );
  const lines = [...grouped(found, operatorsOf)]
    .map(([operator, results]) => {
      const failures = results.filter((row) => row.unexpected || isFailure(row.status)).length;
      return { operator, results, failures };
    })
    .sort((a, b) => b.failures - a.failures || a.operator.localeCompare(b.operator));
  const matrix = table(
    ["Operator", ...backends.map(heading)],
    [{ operator: "", results: found }, ...lines],
    ({ operator, results }) => {
      const byBackend = grouped(results, (row) => [row.backend]);
      /** @type {Texts} */
      const filters = operator ? { operator } : {};
      const cells = backends.map((backend) =>
        cell(byBackend.get(backend), { ...filters, backend }),
      );
      return [operator || h("strong", {}, "All"), ...cells];
    },
    OPERATORS_PER_PAGE,
  );
  const hint =
    "The most failures first. A case with a few operators counts under each, a model by its name.";
  const colours = legend([
    ["bad", "a failure"],
    ["doubt", "inconclusive"],
    ["plain", "unsupported, only compiled or skipped"],
    ["good", "pass"],
  ]);
  return h("section", { class: "matrix" }, note(hint), colours, matrix);
}
