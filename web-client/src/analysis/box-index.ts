import type { Rect } from "../base/geometry.js";

/** Cells are from 1 to 2⁴⁰ on a side, and a box is cut to where they can hold it. */
const MAX_EXPONENT = 40;
const FAR = 2 ** (MAX_EXPONENT - 1);
/** Cells this many columns apart share a list, which only makes a search return more. */
const KEY_COLUMNS = 2 ** 15;

/** Cells of one size, for the boxes that fit in one of them but not in half of one. */
interface Grid<Item> {
  width: number;
  height: number;
  /** Each item is in the cell of its top left corner. */
  cells: Map<number, Item[]>;
}

const near = (value: number) => Math.max(-FAR, Math.min(value, FAR));
const exponentFor = (length: number) => Math.ceil(Math.log2(Math.max(length, 1)));
const keyOf = (column: number, row: number) =>
  (row & (KEY_COLUMNS - 1)) * KEY_COLUMNS + (column & (KEY_COLUMNS - 1));

/** Finds items by place, at a cost that does not depend on their scale. */
export class BoxIndex<Item> {
  readonly #grids = new Map<number, Grid<Item>>();

  /** Items past `cellCapacity` in one place, and of one size, are left out. */
  constructor(private readonly cellCapacity = Infinity) {}

  /** Returns false if it left the item out. */
  add({ left, top, right, bottom }: Rect, item: Item): boolean {
    const across = exponentFor(near(right) - near(left));
    const down = exponentFor(near(bottom) - near(top));
    const size = across * (MAX_EXPONENT + 1) + down;
    const grid = this.#grids.get(size) ?? {
      width: 2 ** across,
      height: 2 ** down,
      cells: new Map<number, Item[]>(),
    };
    this.#grids.set(size, grid);
    const key = keyOf(Math.floor(near(left) / grid.width), Math.floor(near(top) / grid.height));
    const cell = grid.cells.get(key);
    if (cell && cell.length >= this.cellCapacity) return false;
    if (cell) cell.push(item);
    else grid.cells.set(key, [item]);
    return true;
  }

  /** Visits, once each, every item that touches `area`, and some others. */
  search({ left, top, right, bottom }: Rect, visit: (item: Item) => void): void {
    for (const { width, height, cells } of this.#grids.values()) {
      const firstColumn = Math.floor(near(left) / width) - 1;
      const firstRow = Math.floor(near(top) / height) - 1;
      const columns = Math.floor(near(right) / width) + 1 - firstColumn;
      const rows = Math.floor(near(bottom) / height) + 1 - firstRow;
      if (columns * rows > cells.size || Math.max(columns, rows) > KEY_COLUMNS) {
        for (const cell of cells.values()) cell.forEach(visit);
        continue;
      }
      for (let row = firstRow; row < firstRow + rows; row++)
        for (let column = firstColumn; column < firstColumn + columns; column++)
          cells.get(keyOf(column, row))?.forEach(visit);
    }
  }
}
