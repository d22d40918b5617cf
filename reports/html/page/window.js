// One element's window. The reference worked out where each tap falls; this only looks them up.

import { indexAt, numberOf, product, valueAt } from "./tensor.js";

/** @typedef {"input" | "padding" | "overhang"} Region */

const REGIONS = /** @type {const} */ (["input", "padding", "overhang"]);
const MOST_SUMMED = 100_000;

export class TapWindow {
  /**
   * @param {Windows} windows
   * @param {number[]} index of an output element
   */
  constructor(windows, index) {
    this.windows = windows;
    this.index = index;
    /** For each spatial axis, the input position of each tap. */
    this.taps = windows.axes.map(({ taps, first }, axis) => taps[index[axis + 2] - first]);
    this.isKept = this.taps.every(Boolean);
  }

  /** @param {number} axis */
  length(axis) {
    return this.windows.input.shape[axis + 2];
  }

  /** @param {number} axis */
  positions(axis) {
    return this.taps[axis].filter((position) => position !== null);
  }

  /**
   * @param {number} axis
   * @param {number} position
   * @returns {Region}
   */
  regionAlong(axis, position) {
    if (position >= 0 && position < this.length(axis)) return "input";
    const overhangs = position >= this.length(axis) + this.windows.axes[axis].pad_end;
    // A convolution has no ceil_mode.
    return overhangs && !this.windows.weights ? "overhang" : "padding";
  }

  /** @param {number[]} place a position on each spatial axis */
  regionAt(place) {
    const regions = place.map((position, axis) => this.regionAlong(axis, position));
    return REGIONS.findLast((region) => regions.includes(region)) ?? "input";
  }

  /** @returns {WindowCounts} */
  counts() {
    /** @param {readonly Region[]} regions */
    const within = (regions) =>
      product(
        this.taps.map(
          (_, axis) =>
            this.positions(axis).filter((at) => regions.includes(this.regionAlong(axis, at)))
              .length,
        ),
      );
    const inputs = within(["input"]);
    const declared = within(["input", "padding"]);
    const counts = { inputs, padding: declared - inputs, overhang: within(REGIONS) - declared };
    if (!this.windows.averages) return counts;
    return { ...counts, divisor: this.windows.count_include_pad ? declared : inputs };
  }

  /** Of a pool's inputs; undefined unless all of them were kept. */
  sum() {
    const { input } = this.windows;
    const inside = this.taps.map((_, axis) =>
      this.positions(axis).filter((at) => this.regionAlong(axis, at) === "input"),
    );
    const box = { start: inside.map(() => 0), extent: inside.map(({ length }) => length) };
    if (product(box.extent) > MOST_SUMMED) return undefined;
    let sum = 0;
    for (let i = 0; i < product(box.extent); ++i) {
      const place = indexAt(box, i).map((tap, axis) => inside[axis][tap]);
      const value = valueAt(input, [this.index[0], this.index[1], ...place]);
      if (value === undefined) return undefined;
      sum += numberOf(value, input.dtype);
    }
    return sum;
  }

  /** The input channels that the element reads, and the index of each one's kernel. */
  channels() {
    const { input, weights, groups, transposed } = this.windows;
    const map = this.index[1];
    if (!weights) return { first: map, count: 1, kernelOf: () => [] };
    const count = input.shape[1] / groups;
    const mapsPerGroup = transposed ? weights.shape[1] : weights.shape[0] / groups;
    const first = Math.floor(map / mapsPerGroup) * count;
    /** @param {number} channel */
    const kernelOf = (channel) =>
      transposed ? [channel, map % mapsPerGroup] : [map, channel - first];
    return { first, count, kernelOf };
  }
}
