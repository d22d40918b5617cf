// Draws an element's window over the input, and writes out its divisor.

import { facts, fill, h, note, stepper } from "./dom.js";
import { cellTable, legend, range, valueCell } from "./grid.js";
import { indexAt, numberOf, product, valueAt } from "./tensor.js";
import { count, counted, listText, rounded } from "./text.js";
import { TapWindow } from "./window.js";

const MOST_CELLS_PER_AXIS = 16;
const MOST_DRAWN_WHOLE = 10;
const MARGIN = 2;
const MOST_PLANES = 6;
const LABELS = { padding: "pad", overhang: "over" };

/**
 * The positions to draw along an axis: the window, and some of what is around it.
 * @param {TapWindow} window
 * @param {number} axis
 */
function spanOf(window, axis) {
  const { pad_begin, pad_end, taps } = window.windows.axes[axis];
  const positions = window.positions(axis).sort((a, b) => a - b);
  let first = Math.min(-pad_begin, 0);
  let end = Math.max(window.length(axis) + Math.max(pad_end, 0), (taps.at(-1)?.at(-1) ?? 0) + 1);
  if (end - first > MOST_DRAWN_WHOLE) {
    first = Math.max(first, (positions[0] ?? 0) - MARGIN);
    end = Math.min(end, (positions.at(-1) ?? 0) + 1 + MARGIN);
  }
  if (end - first <= MOST_CELLS_PER_AXIS) return range(first, end);
  // The taps alone, and of too many those at both ends, where the padding is.
  const half = MOST_CELLS_PER_AXIS / 2;
  return positions.filter((_, i) => i < half || i >= positions.length - half);
}

/**
 * One plane of the input, and for a convolution its weights.
 * @param {TapWindow} window
 * @param {number} channel
 * @param {number[]} outerTaps on the spatial axes before the last two
 */
function plane(window, channel, outerTaps) {
  const { input, weights, axes } = window.windows;
  const last = axes.length - 1;
  const outer = outerTaps.map((tap, axis) => window.taps[axis][tap] ?? 0);
  /** @type {(before: number[], row: number, column: number) => number[]} */
  const joined = (before, row, column) => (last > 0 ? [...before, row, column] : [column]);
  /** @type {(title: string, index: number[], cells: Node) => Node} */
  const figure = (title, index, cells) => {
    const caption = `${title} [${[...index, ...(last > 0 ? [":", ":"] : [":"])].join(", ")}]`;
    return h("figure", { class: title.toLowerCase() }, h("figcaption", {}, caption), cells);
  };

  const rows = last > 0 ? spanOf(window, last - 1) : [0];
  const cells = cellTable(rows, spanOf(window, last), (row, column) => {
    const place = joined(outer, row, column);
    const region = window.regionAt(place);
    const state = place.every((at, axis) => window.taps[axis].includes(at)) ? "tap" : "idle";
    if (region !== "input") return { kind: `${region} ${state}`, label: LABELS[region] };
    const cell = valueCell(valueAt(input, [window.index[0], channel, ...place]), input.dtype);
    return { ...cell, kind: `${cell.value === undefined ? "unknown" : "inside"} ${state}` };
  });
  const figures = [figure("Input", [window.index[0], channel, ...outer], cells)];
  if (!weights) return figures;

  const kernel = window.channels().kernelOf(channel);
  /** @param {number} axis */
  const taps = (axis) => range(0, Math.min(window.taps[axis]?.length ?? 1, MOST_CELLS_PER_AXIS));
  const weightCells = cellTable(taps(last - 1), taps(last), (row, column) => {
    const tap = joined(outerTaps, row, column);
    const cell = valueCell(valueAt(weights, [...kernel, ...tap]), weights.dtype);
    const isUsed = tap.every((at, axis) => window.taps[axis][at] !== null);
    return isUsed ? cell : { ...cell, kind: `${cell.kind} idle` };
  });
  return [...figures, figure("Weights", [...kernel, ...outerTaps], weightCells)];
}

/** @param {TapWindow} window */
function drawing(window) {
  const outerAxes = window.taps
    .slice(0, -2)
    .map((taps) => range(0, taps.length).filter((tap) => taps[tap] !== null));
  const box = { start: outerAxes.map(() => 0), extent: outerAxes.map(({ length }) => length) };
  const planeCount = product(box.extent);
  const shown = range(0, Math.min(planeCount, MOST_PLANES)).map((position) =>
    indexAt(box, position).map((i, axis) => outerAxes[axis][i]),
  );
  const planes = h("div", { class: "planes" });
  /** @param {number} channel */
  const show = (channel) => fill(planes, ...shown.flatMap((taps) => plane(window, channel, taps)));
  const { first, count: channelCount } = window.channels();
  show(first);
  const channel = stepper("input channel", first, first + channelCount - 1, show);
  channel.value = `${first}`;
  const isCut = window.taps.slice(-2).some(({ length }) => length > MOST_CELLS_PER_AXIS);
  /** @type {[string, string][]} */
  const regions = [
    ["inside tap", "input"],
    ["padding tap", "padding"],
    ["overhang tap", "ceil_mode overhang"],
  ];
  return h(
    "div",
    {},
    channelCount > 1 && h("label", {}, "Input channel", channel, `one of ${count(channelCount)}`),
    planes,
    legend(window.windows.weights ? regions.slice(0, 2) : regions),
    planeCount > MOST_PLANES && note(`Only ${MOST_PLANES} of its ${planeCount} planes are drawn.`),
    isCut && note(`Only ${MOST_CELLS_PER_AXIS} taps an axis are drawn.`),
  );
}

/**
 * @param {WindowCounts} counts
 * @returns {[string, string | false][]}
 */
function countFacts({ inputs, padding, overhang, divisor }) {
  const cells = `${counted(inputs, "input")} + ${padding} padding + ${overhang} overhang`;
  const countsPadding = divisor !== inputs;
  const terms = counted(inputs, "input") + (countsPadding ? ` + ${padding} padding` : "");
  const reasons = [
    padding > 0 && `count_include_pad is ${countsPadding ? 1 : 0}`,
    overhang > 0 && "overhang never counts",
  ].filter(Boolean);
  const why = reasons.length > 0 ? ` (${reasons.join("; ")})` : "";
  return [
    ["Cells", `${count(inputs + padding + overhang)} = ${cells}`],
    ["Divisor", divisor !== undefined && `${count(divisor)} = ${terms}${why}`],
  ];
}

/**
 * @param {TapWindow} window
 * @param {number} divisor
 * @param {import("./elements.js").Compared | undefined} element
 * @returns {[string, string | false][]}
 */
function averageFacts(window, divisor, element) {
  const sum = window.sum();
  if (sum === undefined || divisor === 0) return [];
  /** @param {number} by */
  const quotient = (by) => `${rounded(sum)} / ${by} = ${rounded(sum / by)}`;
  const implied = sum / numberOf(element?.actual ?? "NaN", window.windows.input.dtype);
  const whole = Math.round(implied);
  const fits = whole > 0 && whole !== divisor && Math.abs(implied - whole) <= 2e-3 * whole;
  return [
    ["Average", quotient(divisor)],
    [
      "Actual fits",
      element?.mark === "wrong" && fits && `${quotient(whole)}, a divisor of ${whole}`,
    ],
  ];
}

/**
 * @param {import("./elements.js").Elements} elements
 * @param {number[]} index
 */
export function windowView(elements, index) {
  const { windows } = elements.kept;
  const window = windows && new TapWindow(windows, index);
  const title = h("h3", {}, windows ? `Its ${windows.operator} window` : "Its window");
  if (!window?.isKept) {
    const listed = elements.listedAt(index)?.window;
    if (!listed && windows === undefined) return [];
    const implied = listed?.implied_divisor;
    const fit = implied && `a divisor of ${rounded(implied)}`;
    const about = listed && facts([...countFacts(listed), ["Actual fits", fit]]);
    return [title, about, note("It is not drawn, since this page does not hold it.")];
  }
  const counts = window.counts();
  const { axes } = window.windows;
  const about = facts([
    ...countFacts(counts),
    ...averageFacts(window, counts.divisor ?? 0, elements.at(index)),
    ["Kernel", listText(window.taps.map(({ length }) => length))],
    ["Strides", listText(axes.map((axis) => axis.stride))],
    ["Dilations", axes.some((axis) => axis.dilation > 1) && listText(axes.map((a) => a.dilation))],
  ]);
  return [title, h("div", { class: "beside" }, drawing(window), about)];
}
