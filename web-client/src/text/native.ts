// Text that no loaded font covers, drawn by the browser and sent as bitmap glyphs.

import { Image_Format } from "../generated/paintwire_pb.js";
import { GlyphForm } from "../paint/format.js";
import { Box } from "../paint/matrix.js";
import { Typeface } from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import type { NativeGlyph, NativeText } from "../platform/font-sources.js";
import { writeImageGlyph } from "./face.js";
import type { Font } from "./font.js";

/** Glyphs are drawn larger than their font, so that they bear some zoom. */
const OVERSAMPLING = 4;
const MAX_EM_PIXELS = 192;
/** After so many, a new typeface starts, so that the old one can go once nothing shows it. */
const GLYPHS_PER_TYPEFACE = 1024;

export class NativeTypeface extends Typeface {
  readonly glyphs: NativeGlyph[] = [];
  readonly ids = new Map<string, number>();

  boundsOf(glyph: number): Box {
    const { left, top, right, bottom } = this.glyphs[glyph];
    return new Box().set(left, top, right, bottom);
  }

  writeGlyph(out: WordBuffer, glyph: number): void {
    const { pixels } = this.glyphs[glyph];
    if (!pixels) {
      out.word(GlyphForm.Blank);
      return;
    }
    const { width, height, data } = pixels;
    const colored = data.some((byte, at) => at % 4 !== 3 && byte !== 0);
    const format = colored ? Image_Format.RGBA_STRAIGHT : Image_Format.ALPHA;
    const texels = colored ? data : data.filter((_, at) => at % 4 === 3);
    writeImageGlyph(out, this.boundsOf(glyph), format, width, height, texels);
  }
}

let current = new NativeTypeface();

/** Has the browser draw all of `text` as one bitmap glyph. */
export function nativeGlyph(draw: NativeText, font: Font, text: string) {
  const size = Math.min(
    2 ** Math.ceil(Math.log2(OVERSAMPLING * Math.max(font.options.size, 4))),
    MAX_EM_PIXELS,
  );
  const { css } = font.with({ size });
  const key = `${css}\n${text}`;
  if (!current.ids.has(key) && current.glyphs.length === GLYPHS_PER_TYPEFACE)
    current = new NativeTypeface();
  const glyph = current.ids.get(key) ?? current.glyphs.push(draw(text, css, size)) - 1;
  current.ids.set(key, glyph);
  return { typeface: current, glyph, advance: current.glyphs[glyph].advance };
}
