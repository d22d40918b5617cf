// The list of results, the most alarming first.

import { isFailure, rows } from "./data.js";
import { h, note } from "./dom.js";
import { matchingRows } from "./filters.js";
import { caseLink, verdictOf } from "./labels.js";
import { table } from "./paging.js";
import { count, counted } from "./text.js";

/** @param {import("./data.js").Row} row */
function calmness(row) {
  if (row.unexpected) return 0;
  return isFailure(row.status) ? 1 : 2;
}

export function resultsView() {
  const found = matchingRows().toSorted((a, b) => calmness(a) - calmness(b));
  const header = ["Status", "Case", "Backend", "Operators", "Suite", "Cause"];
  const list = table(header, found, (row) => [
    verdictOf(row),
    caseLink(row),
    row.backend,
    row.isWholeModel ? "whole model" : row.operators.join(", "),
    row.suite,
    h("span", { class: "clipped", title: row.cause }, row.cause),
  ]);
  const total = note(`${count(found.length)} of ${counted(rows.length, "result")} match.`);
  return h("section", { class: "results" }, total, found.length > 0 && list);
}
