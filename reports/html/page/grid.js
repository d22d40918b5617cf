// A rectangle of coloured cells: as a table with their values, or as a picture of many more.

import { cssColour, inkOn } from "./colours.js";
import { h } from "./dom.js";
import { numberOf } from "./tensor.js";
import { shortText, valueText } from "./text.js";

/**
 * @typedef {object} Cell
 * @property {string} kind its classes; grid.css has a colour for the first
 * @property {string} [label] shown as it is
 * @property {string} [value] shown as far as it fits
 * @property {string} [dtype]
 * @property {import("./colours.js").Rgb} [colour] in place of the kind's
 */
/** @typedef {(row: number, column: number) => Cell} CellAt */
/** @typedef {(row: number, column: number) => void} Choose */

const CHARACTERS_PER_ROW = 48;

/** @type {Cell} */
export const UNKNOWN = { kind: "unknown", label: "?" };

/**
 * @param {number} first
 * @param {number} end
 */
export function range(first, end) {
  return Array.from({ length: Math.max(end - first, 0) }, (_, i) => first + i);
}

/**
 * @param {string | undefined} value
 * @param {string} dtype
 * @param {(number: number) => import("./colours.js").Rgb} [colourOf]
 * @returns {Cell}
 */
export function valueCell(value, dtype, colourOf) {
  if (value === undefined) return UNKNOWN;
  if (dtype === "string" || !colourOf) return { kind: "value", value, dtype };
  const number = numberOf(value, dtype);
  if (!Number.isFinite(number)) return { kind: "non-finite", value, dtype };
  return { kind: "value", value, dtype, colour: colourOf(number) };
}

/**
 * @param {number[]} rows
 * @param {number[]} columns
 * @param {CellAt} cellAt
 * @param {Choose} [choose]
 */
export function cellTable(rows, columns, cellAt, choose) {
  const width = Math.min(Math.max(Math.floor(CHARACTERS_PER_ROW / columns.length), 6), 24);
  const head = columns.map((column) => h("th", { scope: "col" }, `${column}`));
  const table = h("table", { class: "cells" }, h("tr", {}, h("th"), ...head));
  for (const row of rows) {
    const line = table.appendChild(h("tr", {}, h("th", { scope: "row" }, `${row}`)));
    for (const column of columns) {
      const { kind, label, value, dtype = "", colour } = cellAt(row, column);
      const cell = line.appendChild(h("td", { class: kind }, label));
      if (value !== undefined) {
        cell.append(shortText(value, dtype, width));
        cell.title = valueText(value, dtype);
      }
      if (colour) {
        cell.style.backgroundColor = cssColour(colour);
        cell.style.color = inkOn(colour);
      }
      if (choose) cell.addEventListener("click", () => choose(row, column));
    }
  }
  return table;
}

/**
 * A pixel for each cell. An unknown one is left clear, so that the hatching behind it shows.
 * @param {number[]} rows
 * @param {number[]} columns
 * @param {CellAt} cellAt
 * @param {Choose} choose
 */
export function cellPicture(rows, columns, cellAt, choose) {
  const canvas = h("canvas", { width: `${columns.length}`, height: `${rows.length}` });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(document.documentElement);
  /** @type {Texts} */
  const kindColours = { unknown: "transparent" };
  for (const [y, row] of rows.entries()) {
    for (const [x, column] of columns.entries()) {
      const { kind, colour } = cellAt(row, column);
      kindColours[kind] ??= style.getPropertyValue(`--cell-${kind.split(" ")[0]}`);
      context.fillStyle = colour ? cssColour(colour) : kindColours[kind];
      context.fillRect(x, y, 1, 1);
    }
  }
  canvas.addEventListener("click", (event) => {
    /** @type {(list: number[], share: number) => number} */
    const at = (list, share) => list[Math.min(Math.floor(share * list.length), list.length - 1)];
    choose(
      at(rows, Math.max(event.offsetY, 0) / canvas.clientHeight),
      at(columns, Math.max(event.offsetX, 0) / canvas.clientWidth),
    );
  });
  return canvas;
}

/** @param {[kind: string, meaning: string][]} entries */
export function legend(entries) {
  const items = entries.map(([kind, meaning]) => h("span", {}, h("i", { class: kind }), meaning));
  return h("div", { class: "legend" }, ...items);
}

/**
 * @param {{low: number, high: number, colour: (n: number) => import("./colours.js").Rgb}} scale
 * @param {string} dtype
 */
export function rampLegend({ low, high, colour }, dtype) {
  const ramp = h("i", { class: "ramp" });
  const stops = [low, low / 2 + high / 2, high].map((number) => cssColour(colour(number)));
  ramp.style.background = `linear-gradient(to right, ${stops})`;
  /** @param {number} number */
  const text = (number) => shortText(`${number}`, "double", 8);
  const isOrdered = dtype !== "string" && dtype !== "bool" && high > low;
  return isOrdered && h("div", { class: "legend" }, h("span", {}, text(low), ramp, text(high)));
}
