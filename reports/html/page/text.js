// Numbers and values in words.

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en-US");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun, plural = `${noun}s`) {
  return `${count(number)} ${number === 1 ? noun : plural}`;
}

/** @param {number[]} numbers */
export function listText(numbers) {
  return `[${numbers.join(", ")}]`;
}

/** @param {{dtype?: string, shape: number[]}} tensor */
export function typeText({ dtype, shape }) {
  return dtype ? dtype + listText(shape) : "";
}

/**
 * @param {string} name
 * @param {string | undefined} variant
 */
export function caseLabel(name, variant) {
  return variant ? `${name} [${variant}]` : name;
}

/** @param {number | string} value */
export function rounded(value, digits = 6) {
  const number = Number(Number(value).toPrecision(digits));
  const size = Math.abs(number);
  const needsExponent = size >= 1e7 || (size > 0 && size < 1e-3);
  return needsExponent ? number.toExponential().replace("+", "") : `${number}`;
}

/**
 * Strings are quoted, so that spaces and empty ones show.
 * @param {string} value
 * @param {string} dtype
 */
export function valueText(value, dtype) {
  return dtype === "string" ? JSON.stringify(value) : value;
}

/**
 * For a cell of about `width` characters. A long integer keeps its end, where it differs.
 * @param {string} value
 * @param {string} dtype
 * @param {number} width
 */
export function shortText(value, dtype, width) {
  const text = valueText(value, dtype);
  if (text.length <= width) return text;
  if (dtype === "string") return `${[...text].slice(0, width - 1).join("")}…`;
  if (dtype.includes("int")) return `${text.slice(0, 2)}…${text.slice(3 - width)}`;
  if (text.endsWith("Infinity")) return text.replace("Infinity", "Inf");
  let digits = width;
  while (digits > 1 && rounded(text, digits).length > width) --digits;
  return rounded(text, digits);
}
