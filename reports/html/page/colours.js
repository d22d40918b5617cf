// The colours of heat maps. Each ramp has one hue and varies in lightness, so that it reads the
// same with any kind of colour vision.

import { numberOf } from "./tensor.js";

/** @typedef {[number, number, number]} Rgb */

/** @type {Rgb[]} */
const BLUES = [
  [232, 241, 250],
  [107, 174, 214],
  [8, 64, 129],
];
/** @type {Rgb[]} */
const REDS = [
  [252, 174, 128],
  [226, 92, 38],
  [140, 30, 4],
];
/** @type {Rgb[]} */
const REDS_ON_DARK = [
  [205, 85, 35],
  [250, 140, 75],
  [255, 205, 160],
];

/**
 * @param {Rgb[]} ramp
 * @param {number} share from 0 to 1
 * @returns {Rgb}
 */
function along(ramp, share) {
  const place = Math.min(Math.max(share || 0, 0), 1) * (ramp.length - 1);
  const step = Math.min(Math.floor(place), ramp.length - 2);
  /** @param {number} i */
  const mix = (i) =>
    Math.round(ramp[step][i] + (ramp[step + 1][i] - ramp[step][i]) * (place - step));
  return [mix(0), mix(1), mix(2)];
}

/**
 * Of the finite ones.
 * @param {number[]} numbers
 */
function rangeOf(numbers) {
  const finite = numbers.filter(Number.isFinite);
  const low = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
  return { low, high: finite.reduce((a, b) => Math.max(a, b), low) };
}

/**
 * One scale for both sides. A wild actual value is clipped, or it would flatten all the rest.
 * @param {string[]} expected
 * @param {string[]} actual
 * @param {string} dtype
 */
export function valueScale(expected, actual, dtype) {
  /** @param {string[]} values */
  const rangeIn = (values) => rangeOf(values.map((value) => numberOf(value, dtype)));
  const own = rangeIn(expected);
  const both = rangeIn(expected.concat(actual));
  const isWild = own.high > own.low && both.high - both.low > 4 * (own.high - own.low);
  const { low, high } = isWild ? own : both;
  /** @param {number} number */
  const colour = (number) => along(BLUES, (number / 2 - low / 2) / (high / 2 - low / 2));
  return { low, high, colour };
}

/**
 * Logarithmic where the errors span over two decades.
 * @param {number[]} errors
 */
export function errorScale(errors) {
  const { low, high } = rangeOf(errors.filter((error) => error > 0));
  const ramp = matchMedia("(prefers-color-scheme: dark)").matches ? REDS_ON_DARK : REDS;
  /** @param {number} error */
  function colour(error) {
    if (error >= high) return along(ramp, 1);
    const isWide = high > 100 * low;
    return along(ramp, isWide ? Math.log(error / low) / Math.log(high / low) : error / high);
  }
  return { low, high, colour };
}

/** @param {Rgb} rgb */
export function cssColour(rgb) {
  return `rgb(${rgb.join(" ")})`;
}

/** @param {Rgb} background */
export function inkOn([red, green, blue]) {
  return 0.299 * red + 0.587 * green + 0.114 * blue > 128 ? "#000" : "#fff";
}
