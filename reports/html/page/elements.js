// All that the page knows of one output's elements. Every verdict is the run's own.

import { indexAt, numberOf, positionOf } from "./tensor.js";

/** @typedef {"wrong" | "undecided" | "right" | "undefined"} Mark */
/**
 * @typedef {object} Compared
 * @property {string} expected
 * @property {string} actual
 * @property {Mark} mark
 * @property {string} verdict in words
 */

/** @type {Record<string, [Mark, string]>} */
const VERDICTS = {
  ".": ["right", "right"],
  r: ["right", "right: beyond ONNX's tolerance, but within rounding"],
  u: ["undefined", "the spec gives it no value"],
  t: ["undecided", "undecided: rounding near a tie allows both"],
  w: ["undecided", "undecided: the rounding bound is too wide"],
  n: ["undecided", "undecided: there is no rounding bound"],
  x: ["wrong", "wrong"],
};

/**
 * @param {number[]} a
 * @param {number[]} b
 */
export function compareIndices(a, b) {
  const axis = a.findIndex((value, i) => value !== b[i]);
  return axis < 0 ? 0 : a[axis] - b[axis];
}

/**
 * The absolute error, which is exact for integers.
 * @param {{expected: string, actual: string}} element
 * @param {string} dtype
 */
export function errorOf({ expected, actual }, dtype) {
  if (expected === actual) return 0;
  if (dtype === "string") return 1;
  if (dtype.includes("int")) return Math.abs(Number(BigInt(expected) - BigInt(actual)));
  const error = Math.abs(numberOf(expected, dtype) - numberOf(actual, dtype));
  return Number.isNaN(error) ? Number.POSITIVE_INFINITY : error;
}

export class Elements {
  /**
   * @param {string} status
   * @param {Output} output
   * @param {KeptOutput} kept
   */
  constructor(status, output, kept) {
    this.kept = kept;
    this.dtype = output.dtype ?? "";
    this.listed = new Map((output.elements ?? []).map((listed) => [`${listed.index}`, listed]));
    /** @type {[Mark, string]} */
    this.listedVerdict = ["undecided", "undecided"];
    if (output.wrong) {
      this.listedVerdict =
        status === "mismatch" ? VERDICTS.x : ["undecided", `differs, but the result is ${status}`];
    }
  }

  /**
   * @param {number[]} index
   * @returns {Compared | undefined}
   */
  at(index) {
    const { expected, actual, verdicts } = this.kept;
    const position = expected ? positionOf(expected, index) : -1;
    if (expected && actual && verdicts && position >= 0) {
      const [mark, verdict] = VERDICTS[verdicts[position]];
      return {
        expected: expected.values[position],
        actual: actual.values[position],
        mark,
        verdict,
      };
    }
    const listed = this.listedAt(index);
    const [mark, verdict] = this.listedVerdict;
    return listed && { expected: listed.expected, actual: listed.actual, mark, verdict };
  }

  /** @param {number[]} index */
  listedAt(index) {
    return this.listed.get(`${index}`);
  }

  /** Every element that is known, in index order. */
  known() {
    const box = this.kept.expected;
    const inBox = box ? box.values.map((_, position) => indexAt(box, position)) : [];
    const outside = [...this.listed.values()]
      .map((listed) => listed.index)
      .filter((index) => !box || positionOf(box, index) < 0);
    return inBox
      .concat(outside)
      .sort(compareIndices)
      .map((index) => ({ index, .../** @type {Compared} */ (this.at(index)) }));
  }
}
