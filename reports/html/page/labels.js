// How statuses and cases are named in every view.

import { isFailure } from "./data.js";
import { h } from "./dom.js";
import { link } from "./route.js";
import { caseLabel } from "./text.js";

/** @param {string} status */
export function toneOf(status) {
  if (isFailure(status)) return "bad";
  if (status === "inconclusive") return "doubt";
  return status === "pass" ? "good" : "plain";
}

/** @param {string} status */
export function statusBadge(status, text = status) {
  return h("span", { class: `badge ${toneOf(status)}` }, text);
}

/** @param {string} text */
export function alarm(text) {
  return h("span", { class: "badge alarm" }, text);
}

/** @param {import("./data.js").Row} row */
export function verdictOf(row) {
  return h(
    "span",
    { class: "verdict" },
    statusBadge(row.status),
    row.unexpected && alarm("unexpected"),
  );
}

/** @param {import("./data.js").Row} row */
export function caseLink(row, text = caseLabel(row.name, row.variant)) {
  return link({ view: "case", id: `${row.id}` }, h("span", { class: "name" }, text));
}
