// Where bitmap glyphs lie. harfbuzzjs gives their PNG files, but is built without their metrics.

import type * as hb from "harfbuzzjs";
import { viewOf } from "../base/bytes.js";
import { Box } from "../paint/matrix.js";

const STRIKE_BYTES = 48;
const PNG_WIDTH_AT = 16;
const PNG_HEIGHT_AT = 20;

/** HarfBuzz takes the PNG from the largest strike. */
function largest(
  count: number,
  placeOf: (index: number) => number,
  sizeOf: (at: number) => number,
): number {
  const places = Array.from({ length: count }, (_, index) => placeOf(index));
  return places.reduce((best, at) => (sizeOf(at) > sizeOf(best) ? at : best));
}

/** Reads a glyph's left, top and pixels per em from the CBLC and CBDT tables. */
function placeInCbdt(index: DataView, data: DataView, glyph: number): number[] | undefined {
  const sizeOf = (at: number) => index.getUint8(at + 45);
  const strike = largest(index.getUint32(4), (at) => 8 + STRIKE_BYTES * at, sizeOf);
  const ranges = index.getUint32(strike);
  for (let at = ranges; at < ranges + 8 * index.getUint32(strike + 8); at += 8) {
    const offset = glyph - index.getUint16(at);
    if (offset < 0 || glyph > index.getUint16(at + 2)) continue;
    const table = ranges + index.getUint32(at + 4);
    const wide = index.getUint16(table) === 1;
    const start =
      index.getUint32(table + 4) +
      (wide ? index.getUint32(table + 8 + 4 * offset) : index.getUint16(table + 8 + 2 * offset));
    return [data.getInt8(start + 2), -data.getInt8(start + 3), sizeOf(strike)];
  }
  return undefined;
}

/** Reads the same from the sbix table, which gives the bottom left corner. */
function placeInSbix(table: DataView, glyph: number, height: number): number[] {
  const strike = largest(
    table.getUint32(4),
    (at) => table.getUint32(8 + 4 * at),
    (at) => table.getUint16(at),
  );
  const start = strike + table.getUint32(strike + 4 + 4 * glyph);
  return [table.getInt16(start), -table.getInt16(start + 2) - height, table.getUint16(strike)];
}

/** In ems, with y pointing down. */
export function bitmapBounds(file: hb.Face, glyph: number, png: Uint8Array): Box {
  const [width, height] = [PNG_WIDTH_AT, PNG_HEIGHT_AT].map((at) => viewOf(png).getUint32(at));
  const [index, data, sbix] = ["CBLC", "CBDT", "sbix"].map((tag) => file.referenceTable(tag));
  const place =
    index && data
      ? placeInCbdt(viewOf(index), viewOf(data), glyph)
      : sbix && placeInSbix(viewOf(sbix), glyph, height);
  const [left = 0, top = -height, em = height] = place ?? [];
  return new Box().set(left / em, top / em, (left + width) / em, (top + height) / em);
}
