// One output of a result: its heat maps, the picked element, and the elements that were listed.

import { errorScale, valueScale } from "./colours.js";
import { button, chips, facts, fill, h, note, notice } from "./dom.js";
import { compareIndices, Elements, errorOf } from "./elements.js";
import { legend, rampLegend, UNKNOWN, valueCell } from "./grid.js";
import { table } from "./paging.js";
import { Slicer } from "./slicer.js";
import { boxText, numberOf, product, valueAt } from "./tensor.js";
import { count, counted, listText, rounded, typeText, valueText } from "./text.js";
import { windowView } from "./window_view.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {ReturnType<Elements["known"]>} Known */

/**
 * @param {Row} row
 * @param {Output} output
 */
export function outputSummary(row, output) {
  if (output.message) return "another shape or type";
  const parts = [
    output.wrong && `${count(output.wrong)} ${row.status === "mismatch" ? "wrong" : "different"}`,
    output.undecided && `${count(output.undecided)} undecided`,
    output.undefined && `${count(output.undefined)} undefined`,
  ].filter(Boolean);
  return `${parts.join(", ") || "none wrong"} of ${count(product(output.shape))}`;
}

/**
 * For a wrong type or shape, where no element has a counterpart.
 * @param {string} title
 * @param {KeptTensor | undefined} tensor
 */
function loneMap(title, tensor) {
  if (!tensor) return null;
  const { dtype, shape } = tensor;
  const heading = `${title}: ${typeText(tensor)}`;
  if (product(shape) === 0) return note(`${heading}, which has no elements.`);
  const scale = valueScale(tensor.values, [], dtype);
  const picked = h("p", { role: "status" });
  /** @param {number[]} index */
  const cellAt = (index) => valueCell(valueAt(tensor, index), dtype, scale.colour);
  const layer = { title: heading, cellAt, legends: [rampLegend(scale, dtype)] };
  const slicer = new Slicer(shape, [layer], (index) => {
    const value = valueAt(tensor, index);
    fill(
      picked,
      `${listText(index)}: ${value === undefined ? "not kept" : valueText(value, dtype)}`,
    );
  });
  slicer.pick(tensor.start);
  const box = boxText(tensor);
  return h("div", {}, slicer.element, picked, box && notice(`Only ${box} was kept.`));
}

/**
 * @param {Elements} elements
 * @param {Known} known
 * @returns {import("./slicer.js").Layer[]}
 */
function layersOf(elements, known) {
  const { dtype } = elements;
  const values = valueScale(
    known.map((element) => element.expected),
    known.map((element) => element.actual),
    dtype,
  );
  const wrong = known.filter((element) => element.mark === "wrong");
  const errors = errorScale(wrong.map((element) => errorOf(element, dtype)));
  /** @type {(title: string, side: "expected" | "actual") => import("./slicer.js").Layer} */
  const valueLayer = (title, side) => {
    const hasNonFinite =
      dtype !== "string" && known.some((e) => !Number.isFinite(numberOf(e[side], dtype)));
    return {
      title,
      cellAt: (index) => valueCell(elements.at(index)?.[side], dtype, values.colour),
      legends: [rampLegend(values, dtype), hasNonFinite && legend([["non-finite", "not finite"]])],
    };
  };
  /** @param {number[]} index */
  function errorCell(index) {
    const element = elements.at(index);
    if (!element) return UNKNOWN;
    const kind = element.mark;
    if (kind === "undefined") return { kind, label: "undef" };
    const error = errorOf(element, dtype);
    const colour = kind === "wrong" ? errors.colour(error) : undefined;
    if (dtype !== "string" && dtype !== "bool") return { kind, colour, value: rounded(error) };
    return { kind, colour, label: error > 0 || kind === "wrong" ? "≠" : "=" };
  }
  const marks = [...new Set(known.map((element) => element.mark))].sort().reverse();
  const legends = [rampLegend(errors, dtype), legend(marks.map((mark) => [mark, mark]))];
  return [
    valueLayer("Expected", "expected"),
    valueLayer("Actual", "actual"),
    { title: "Error", cellAt: errorCell, legends },
  ];
}

/**
 * @param {Elements} elements
 * @param {number[]} index
 */
function elementFacts(elements, index) {
  const { dtype } = elements;
  const element = elements.at(index);
  const title = h("h3", {}, `Element ${listText(index)}`);
  if (!element) return [title, note("Unknown: this page does not hold it.")];
  const listed = elements.listedAt(index);
  const error = listed?.abs_error ?? errorOf(element, dtype);
  const reference = listed?.reference !== element.expected && listed?.reference;
  return [
    title,
    facts([
      ["Verdict", element.verdict],
      ["Expected", valueText(element.expected, dtype)],
      ["Actual", valueText(element.actual, dtype)],
      ["Reference", reference && valueText(reference, dtype)],
      ["Error", dtype !== "string" && rounded(error)],
      ["Allowed", listed?.allowed_error && rounded(listed.allowed_error)],
      ["ULPs", listed?.ulps],
      ["Flags", listed?.flags && chips(listed.flags)],
    ]),
  ];
}

/**
 * @param {Output} output
 * @param {Slicer} slicer
 */
function listedTable({ elements = [], dtype = "" }, slicer) {
  const header = ["Index", "Expected", "Actual", "Error", "Allowed", "Flags"];
  const list = table(header, elements, (listed) => [
    button(listText(listed.index), () => {
      slicer.pick(listed.index);
      slicer.element.scrollIntoView({ block: "nearest" });
    }),
    valueText(listed.expected, dtype),
    valueText(listed.actual, dtype),
    listed.abs_error && rounded(listed.abs_error),
    listed.allowed_error && rounded(listed.allowed_error),
    chips(listed.flags ?? []),
  ]);
  const summary = h("summary", {}, `${counted(elements.length, "element")} that the report lists`);
  return elements.length > 0 && h("details", {}, summary, list);
}

/**
 * Adds buttons that step through the wrong elements, and picks the first.
 * @param {Slicer} slicer
 * @param {Known} known
 */
function addTour(slicer, known) {
  const mark = known.some((element) => element.mark === "wrong") ? "wrong" : "undecided";
  const stops = known.filter((element) => element.mark === mark).map((element) => element.index);
  const previous = () => stops.findLast((index) => compareIndices(index, slicer.index) < 0);
  const next = () => stops.find((index) => compareIndices(index, slicer.index) > 0);
  if (stops.length > 0) {
    slicer.controls.append(
      button(`Previous ${mark}`, () => slicer.pick(previous() ?? stops[stops.length - 1])),
      button(`Next ${mark}`, () => slicer.pick(next() ?? stops[0])),
    );
  }
  slicer.pick(stops[0] ?? known[0].index);
}

/**
 * @param {Output} output
 * @param {KeptOutput | string} kept
 */
function omissions(output, kept) {
  const unknown = "Hatched elements are unknown, and may be right or wrong.";
  const box = typeof kept !== "string" && kept.expected && boxText(kept.expected);
  const cut = output.left_out;
  return [
    typeof kept === "string" &&
      notice(`Only the elements that the report lists are shown: ${kept}. ${unknown}`),
    box &&
      notice(`Of this large output, only ${box} and the listed elements were kept. ${unknown}`),
    cut && notice(`To bound its size, this page leaves out ${counted(cut, "listed element")}.`),
  ].map((item) => item || null);
}

/**
 * @param {Row} row
 * @param {Output} output
 * @param {KeptOutput | string} kept or why it was not
 */
export function outputView(row, output, kept) {
  if (output.message) {
    const sides =
      typeof kept === "string"
        ? [notice(`Its values are not shown: ${kept}.`)]
        : [loneMap("Expected", kept.expected), loneMap("Actual", kept.actual)];
    const message = h("p", { class: "message" }, output.message);
    return h("div", {}, message, h("div", { class: "sides" }, ...sides));
  }
  if (product(output.shape) === 0) return note("It has no elements.");
  const elements = new Elements(row.status, output, typeof kept === "string" ? {} : kept);
  const known = elements.known();
  if (known.length === 0) return h("div", {}, ...omissions(output, kept));

  const picked = h("div", { class: "element", role: "status" });
  const window = h("div", { class: "window" });
  const slicer = new Slicer(output.shape, layersOf(elements, known), (index) => {
    fill(picked, ...elementFacts(elements, index));
    fill(window, ...windowView(elements, index));
  });
  addTour(slicer, known);
  return h(
    "div",
    {},
    ...omissions(output, kept),
    output.dtype?.startsWith("complex") && note("The last axis is the real and imaginary part."),
    slicer.element,
    h("div", { class: "picked-element" }, picked, window),
    listedTable(output, slicer),
  );
}
