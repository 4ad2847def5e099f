// A tile's glyph placements, as in docs/reference/tile-coding.md.

import { clamp } from "../../base/math.js";
import { check, PAIR, type TilePixels } from "./format.js";
import { type Mask, PHASES } from "./masks.js";
import { BitModel, NumberModel, RangeDecoder } from "./range-decoder.js";

export interface Placement {
  mask: Mask;
  left: number;
  top: number;
  color: number;
}

const MAX_GLYPHS = 4096;
const GLYPH_ID_BITS = 29;
const RECENT_COLORS = 16;
const ADVANCE_PARTS = 16;

const bounded = (coordinate: number) => clamp(coordinate, -(2 ** 15), 2 ** 15);

class PlacementReader extends RangeDecoder {
  readonly #styleChanges = new BitModel(1);
  readonly #isNewGlyph = new BitModel(1);
  readonly #colorBit = new BitModel(1);
  readonly #glyphNodes = new BitModel(2039);
  readonly #header = new NumberModel();
  readonly #colors = new NumberModel();
  readonly #rises = new NumberModel();
  readonly #indents = new NumberModel();
  readonly #corrections = new NumberModel();

  readonly count = this.number(this.#header);
  readonly minGlyph = this.count && this.number(this.#header);
  readonly glyphBits = this.count && this.number(this.#header);

  readonly #recentColors = new Int32Array(RECENT_COLORS);
  #nextNewGlyph = 0;
  #lineX = 0;
  #y = 0;
  #pen = 0;

  next(masks: Map<number, Mask>): Placement {
    let rise = 0;
    if (this.bit(this.#styleChanges)) {
      this.#readColor();
      rise = this.signed(this.#rises);
    }
    this.#y = bounded(this.#y + rise);
    const x = this.#readX(rise !== 0);
    const id = this.#readGlyph() * PHASES + (x & (PHASES - 1));
    const mask = masks.get(id);
    if (!mask) throw new Error(`a tile names mask ${id}, which is not held`);
    this.#pen += mask.advance;
    const color = this.#recentColors[0];
    return { mask, left: (x >> 2) + mask.left, top: this.#y + mask.top, color };
  }

  #readColor(): void {
    const recent = this.#recentColors;
    const rank = this.number(this.#colors);
    const half = () => this.tree(this.#colorBit, 16);
    const color = rank < RECENT_COLORS ? recent[rank] : (half() << 16) | half();
    recent.copyWithin(1, 0, rank);
    recent[0] = color;
  }

  #readX(newLine: boolean): number {
    const error = this.signed(newLine ? this.#indents : this.#corrections);
    const x = bounded((newLine ? this.#lineX : this.#pen >> 4) + error);
    const start = x * ADVANCE_PARTS;
    if (newLine || Math.abs(error) > 1) this.#pen = start + ADVANCE_PARTS / 2;
    else this.#pen = clamp(this.#pen, start, start + ADVANCE_PARTS - 1);
    if (newLine) this.#lineX = x;
    return x;
  }

  #readGlyph(): number {
    const isNew = this.bit(this.#isNewGlyph);
    const glyph = isNew ? this.#nextNewGlyph : this.tree(this.#glyphNodes, this.glyphBits);
    this.#nextNewGlyph = Math.max(this.#nextNewGlyph, glyph + 1);
    return this.minGlyph + glyph;
  }
}

/** The placements at the start of `data`, and what follows them. */
export function readGlyphs(data: Uint8Array, masks: Map<number, Mask>) {
  const reader = new PlacementReader(data);
  const { count, minGlyph, glyphBits } = reader;
  check(
    count <= MAX_GLYPHS && minGlyph < 2 ** GLYPH_ID_BITS && glyphBits <= GLYPH_ID_BITS,
    "has a damaged list of glyphs",
  );
  const glyphs = Array.from({ length: count }, () => reader.next(masks));
  check(reader.at <= data.length, "ends within its glyphs");
  return { glyphs, rest: data.subarray(reader.at) };
}

/** Divides each half of the word by 255, rounding to nearest. */
function dividePair(products: number): number {
  const rounded = (products + 0x00800080) | 0;
  return ((rounded + ((rounded >>> 8) & PAIR)) >>> 8) & PAIR;
}

/** Blends source-over, with exactly the server's rounding. */
function over(source: number, coverage: number, destination: number): number {
  const rest = 255 - dividePair((source >>> 24) * coverage);
  const even = Math.imul(source & PAIR, coverage) + Math.imul(destination & PAIR, rest);
  const odd =
    Math.imul((source >>> 8) & PAIR, coverage) + Math.imul((destination >>> 8) & PAIR, rest);
  return dividePair(even) | (dividePair(odd) << 8);
}

function blendGlyph({ width, height, pixels }: TilePixels, { mask, left, top, color }: Placement) {
  const { coverage } = mask;
  const right = Math.min(left + mask.width, width);
  const bottom = Math.min(top + mask.height, height);
  const fullCoverage = color >>> 24 === 255 ? 255 : -1;
  for (let y = Math.max(top, 0); y < bottom; y++) {
    const start = (y - top) * mask.width - left;
    for (let x = Math.max(left, 0), at = y * width + x; x < right; x++, at++) {
      const alpha = coverage[start + x];
      if (alpha) pixels[at] = alpha === fullCoverage ? color : over(color, alpha, pixels[at]);
    }
  }
}

export function blendGlyphs(tile: TilePixels, glyphs: Placement[]): void {
  for (const glyph of glyphs) blendGlyph(tile, glyph);
}
