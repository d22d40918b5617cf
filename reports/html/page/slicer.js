// Heat maps of one shape, side by side, that share a slice and a picked element.

import { fill, h, menu, stepper } from "./dom.js";
import { cellPicture, cellTable, range } from "./grid.js";

/**
 * @typedef {object} Layer
 * @property {string} title
 * @property {(index: number[]) => import("./grid.js").Cell} cellAt
 * @property {import("./dom.js").Child[]} legends
 */

const TABLE = { rows: 8, columns: 8 };
const PICTURE = { rows: 128, columns: 256 };
const NO_AXIS = -1;
/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Slicer {
  /**
   * @param {number[]} shape with at least one element
   * @param {Layer[]} layers
   * @param {(index: number[]) => void} onPick
   */
  constructor(shape, layers, onPick) {
    this.shape = shape;
    this.onPick = onPick;
    this.index = shape.map(() => 0);
    const longAxes = range(0, shape.length).filter((axis) => shape[axis] > 1);
    this.axes = { rows: longAxes.at(-2) ?? NO_AXIS, columns: longAxes.at(-1) ?? NO_AXIS };

    this.steppers = shape.map((length, axis) =>
      stepper(`axis ${axis}`, 0, length - 1, (value) => this.pick(this.index.with(axis, value))),
    );
    for (const input of this.steppers) input.disabled = input.max === "0";
    this.menus = /** @type {const} */ (["rows", "columns"]).map((side) => {
      /** @type {[string, string][]} */
      const options = longAxes.map((axis) => [`${axis}`, `${side}: axis ${axis}`]);
      return { side, select: menu(side, options, (axis) => this.turn(side, Number(axis))) };
    });
    this.controls = h(
      "div",
      { class: "controls" },
      shape.length > 0 && h("span", { class: "index" }, "Index", ...this.steppers),
      ...(longAxes.length > 2 ? this.menus.map(({ select }) => select) : []),
    );

    this.maps = layers.map((layer) => {
      const label = `${layer.title}; the arrow keys pick an element`;
      const body = h("div", { class: "map", tabindex: "0", role: "group", "aria-label": label });
      body.addEventListener("keydown", (event) => this.step(event));
      return { layer, body };
    });
    const figures = this.maps.map(({ layer, body }) =>
      h("figure", {}, h("figcaption", {}, layer.title), body, ...layer.legends),
    );
    this.element = h("div", {}, this.controls, h("div", { class: "maps" }, ...figures));
  }

  /** @param {number[]} index */
  pick(index) {
    this.index = index;
    for (const [axis, input] of this.steppers.entries()) input.value = `${index[axis]}`;
    for (const { side, select } of this.menus) select.value = `${this.axes[side]}`;
    for (const { layer, body } of this.maps) fill(body, ...this.draw(layer));
    this.onPick(index);
  }

  /**
   * @param {"rows" | "columns"} side
   * @param {number} axis
   */
  turn(side, axis) {
    const other = side === "rows" ? "columns" : "rows";
    if (this.axes[other] === axis) this.axes[other] = this.axes[side];
    this.axes[side] = axis;
    this.pick(this.index);
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    if (!Object.hasOwn(STEPS, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = STEPS[event.key];
    const index = this.indexAt(this.place("rows") + down, this.place("columns") + right);
    if (index.every((value, axis) => value >= 0 && value < this.shape[axis])) this.pick(index);
  }

  /** @param {"rows" | "columns"} side */
  place(side) {
    return this.index[this.axes[side]] ?? 0;
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  indexAt(row, column) {
    const index = [...this.index];
    if (this.axes.rows !== NO_AXIS) index[this.axes.rows] = row;
    if (this.axes.columns !== NO_AXIS) index[this.axes.columns] = column;
    return index;
  }

  /**
   * The rows and the columns of the tile that holds the picked element.
   * @param {{rows: number, columns: number}} most
   */
  tile(most) {
    return /** @type {const} */ (["rows", "columns"]).map((side) => {
      const first = this.place(side) - (this.place(side) % most[side]);
      return range(first, Math.min(first + most[side], this.shape[this.axes[side]] ?? 1));
    });
  }

  /** @param {Layer} layer */
  draw(layer) {
    /** @type {import("./grid.js").CellAt} */
    const cellAt = (row, column) => {
      const cell = layer.cellAt(this.indexAt(row, column));
      const isPicked = row === this.place("rows") && column === this.place("columns");
      return isPicked ? { ...cell, kind: `${cell.kind} picked` } : cell;
    };
    /** @type {import("./grid.js").Choose} */
    const choose = (row, column) => this.pick(this.indexAt(row, column));
    const [rows, columns] = this.tile(TABLE);
    const table = cellTable(rows, columns, cellAt, choose);
    const [height, width] = [this.axes.rows, this.axes.columns].map((a) => this.shape[a] ?? 1);
    if (rows.length === height && columns.length === width) return [table];

    const [allRows, allColumns] = this.tile(PICTURE);
    const frame = h("span");
    /** @type {(part: number, whole: number[]) => string} */
    const share = (part, whole) => `${(100 * part) / whole.length}%`;
    frame.style.top = share(rows[0] - allRows[0], allRows);
    frame.style.height = share(rows.length, allRows);
    frame.style.left = share(columns[0] - allColumns[0], allColumns);
    frame.style.width = share(columns.length, allColumns);
    const canvas = cellPicture(allRows, allColumns, cellAt, choose);
    const picture = h("div", { class: "picture unknown" }, canvas, frame);
    picture.style.aspectRatio = `${allColumns.length} / ${allRows.length}`;
    const span = `Rows ${allRows[0]} to ${allRows.at(-1)} of ${height}, columns ${allColumns[0]} to ${allColumns.at(-1)} of ${width}`;
    return [picture, h("div", { class: "legend" }, span), table];
  }
}
