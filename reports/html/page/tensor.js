// Reads the box of a tensor that a run kept.

/** @param {number[]} numbers */
export function product(numbers) {
  return numbers.reduce((a, b) => a * b, 1);
}

/**
 * The position of an element in `values`, or -1 outside the box.
 * @param {KeptTensor} tensor
 * @param {number[]} index
 */
export function positionOf({ start, extent }, index) {
  let position = 0;
  for (let axis = 0; axis < extent.length; ++axis) {
    const step = index[axis] - start[axis];
    if (step < 0 || step >= extent[axis]) return -1;
    position = position * extent[axis] + step;
  }
  return position;
}

/**
 * @param {{start: number[], extent: number[]}} box
 * @param {number} position
 */
export function indexAt({ start, extent }, position) {
  const index = [...start];
  for (let axis = extent.length - 1, rest = position; axis >= 0; --axis) {
    index[axis] += rest % extent[axis];
    rest = Math.floor(rest / extent[axis]);
  }
  return index;
}

/**
 * @param {KeptTensor} tensor
 * @param {number[]} index
 * @returns {string | undefined}
 */
export function valueAt(tensor, index) {
  return tensor.values[positionOf(tensor, index)];
}

/**
 * "[0, 3, 0:128]", or nothing if the tensor is whole.
 * @param {KeptTensor} tensor
 */
export function boxText({ shape, start, extent, values }) {
  if (values.length === product(shape)) return "";
  const ranges = start.map((first, i) => (extent[i] > 1 ? `${first}:${first + extent[i]}` : first));
  return `[${ranges.join(", ")}]`;
}

/**
 * A float's text is the shortest that tells it from other floats, not from other doubles.
 * @param {string} value
 * @param {string} dtype
 */
export function numberOf(value, dtype) {
  if (dtype === "bool") return Number(value === "true");
  const isNarrow = dtype.includes("float") || dtype === "complex64";
  return isNarrow ? Math.fround(Number(value)) : Number(value);
}
