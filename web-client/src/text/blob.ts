import { RunBit } from "../paint/format.js";
import { Box, Matrix } from "../paint/matrix.js";
import {
  type GlyphSender,
  PaintCacheEntry,
  type Resource,
  type Typeface,
} from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import {
  blankTypeface,
  CELL_ASCENT,
  CELL_DESCENT,
  type RunText,
  writeRunText,
} from "./run-text.js";

/** Skia's fake italic: x moves by this much for each unit down. */
export const SLANT = -0.25;
/** In ems: how far fake bold can reach from an outline, at its miters. */
const EMBOLDEN_REACH = 1 / 12;
const RUN_BYTES = 160;
const GLYPH_BYTES = 17;

export interface GlyphRun {
  typeface: Typeface & { boundsOf(glyph: number): Box };
  size: number;
  embolden: boolean;
  slant: boolean;
  glyphs: number[];
  xs: number[];
  ys: number[];
  text?: RunText;
}

export class TextBlob extends PaintCacheEntry {
  readonly cost: number;
  readonly glyphCount: number;
  override readonly uses: readonly Resource[];
  #inkBounds?: Box;

  constructor(readonly runs: GlyphRun[]) {
    super();
    this.uses = runs.map(({ typeface }) => typeface);
    this.glyphCount = runs.reduce((count, { glyphs }) => count + glyphs.length, 0);
    this.cost = RUN_BYTES * (1 + runs.length) + GLYPH_BYTES * this.glyphCount;
  }

  /** Bounds of what it fills and of its invisible text, about its origin. */
  get inkBounds(): Box {
    this.#inkBounds ??= this.#measureInk();
    return this.#inkBounds;
  }

  #measureInk(): Box {
    const bounds = Box.nothing();
    for (const { typeface, size, embolden, slant, glyphs, xs, ys, text } of this.runs) {
      const matrix = new Matrix().set(size, 0, slant ? size * SLANT : 0, size, 0, 0);
      for (const [at, glyph] of glyphs.entries()) {
        const box = typeface.boundsOf(glyph).clone();
        if (text && typeface === blankTypeface)
          box.set(0, -CELL_ASCENT, text.advances[at] / size, CELL_DESCENT);
        if (box.isEmpty) continue;
        box.outset(embolden ? EMBOLDEN_REACH : 0).transform(matrix);
        bounds.unite(box.translate(xs[at], ys[at]));
      }
    }
    return bounds;
  }

  write(out: WordBuffer, sender: GlyphSender): void {
    out.word(this.runs.length);
    for (const { typeface, size, embolden, slant, glyphs, xs, ys, text } of this.runs) {
      const level = ys.every((y) => y === ys[0]);
      out.word(sender.sendGlyphs(typeface, glyphs));
      out.float(size);
      out.point(1, slant ? SLANT : 0);
      out.word(
        RunBit.Subpixel |
          (embolden ? RunBit.Embolden : 0) |
          (level ? RunBit.OneBaseline : 0) |
          (text ? RunBit.HasText : 0),
      );
      out.word(glyphs.length);
      for (let at = 0; at < glyphs.length; at += 2)
        out.word(glyphs[at] | ((glyphs[at + 1] ?? 0) << 16));
      if (level) out.float(ys[0]);
      for (let at = 0; at < glyphs.length; at++) {
        out.float(xs[at]);
        if (!level) out.float(ys[at]);
      }
      if (text) writeRunText(out, text);
    }
  }
}
