import { RunBit } from "../paint/format.js";
import type { Box } from "../paint/matrix.js";
import {
  type GlyphSender,
  PaintCacheEntry,
  type Resource,
  type Typeface,
} from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";

/** Skia's fake italic: x moves by this much for each unit down. */
export const SLANT = -0.25;
const RUN_BYTES = 128;
const GLYPH_BYTES = 10;

export interface GlyphRun {
  typeface: Typeface & { boundsOf(glyph: number): Box };
  size: number;
  embolden: boolean;
  slant: boolean;
  glyphs: number[];
  xs: number[];
  ys: number[];
}

export class TextBlob extends PaintCacheEntry {
  readonly cost: number;
  readonly glyphCount: number;
  override readonly uses: readonly Resource[];

  constructor(readonly runs: GlyphRun[]) {
    super();
    this.uses = runs.map(({ typeface }) => typeface);
    this.glyphCount = runs.reduce((count, { glyphs }) => count + glyphs.length, 0);
    this.cost = RUN_BYTES * (1 + runs.length) + GLYPH_BYTES * this.glyphCount;
  }

  write(out: WordBuffer, sender: GlyphSender): void {
    out.word(this.runs.length);
    for (const { typeface, size, embolden, slant, glyphs, xs, ys } of this.runs) {
      const level = ys.every((y) => y === ys[0]);
      out.word(sender.sendGlyphs(typeface, glyphs));
      out.float(size);
      out.point(1, slant ? SLANT : 0);
      out.word(
        RunBit.Subpixel | (embolden ? RunBit.Embolden : 0) | (level ? RunBit.OneBaseline : 0),
      );
      out.word(glyphs.length);
      for (let at = 0; at < glyphs.length; at += 2)
        out.word(glyphs[at] | ((glyphs[at + 1] ?? 0) << 16));
      if (level) out.float(ys[0]);
      for (let at = 0; at < glyphs.length; at++) {
        out.float(xs[at]);
        if (!level) out.float(ys[at]);
      }
    }
  }
}
