// Text that no loaded font covers, drawn by the browser and sent as bitmap glyphs.

import { Image_Format } from "../generated/paintwire_pb.js";
import { GlyphForm } from "../paint/format.js";
import { Box } from "../paint/matrix.js";
import { Typeface } from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import type { NativeGlyph, NativeText, Pen } from "../platform/font-sources.js";
import { platform } from "../platform/platform.js";
import { TextBlob } from "./blob.js";
import { writeImageGlyph } from "./face.js";
import type { Font } from "./font.js";

/** Glyphs are drawn larger than their font, so that they bear some zoom. */
const OVERSAMPLING = 4;
const MAX_EM_PIXELS = 192;
const MAX_PEN_PIXELS = 64;
/** After so many, a new typeface starts, so that the old one can go once nothing shows it. */
const GLYPHS_PER_TYPEFACE = 1024;

interface NativeItem {
  text: string;
  font: Font;
  /** In pixels. */
  letterSpacing: number;
  pen?: Pen;
}

export class NativeTypeface extends Typeface {
  readonly glyphs: (NativeGlyph & { item: NativeItem })[] = [];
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

/** Has the browser draw all of the text as one bitmap glyph. */
export function nativeGlyph(item: NativeItem) {
  const { text, font, letterSpacing, pen } = item;
  const own = font.options.size;
  const size = Math.min(
    2 ** Math.ceil(Math.log2(OVERSAMPLING * Math.max(own, 4))),
    MAX_EM_PIXELS,
    pen ? (MAX_PEN_PIXELS * own) / pen.lineWidth : Infinity,
  );
  const style = { font: font.with({ size }).css, size, scale: size / own || 0, letterSpacing, pen };
  const key = JSON.stringify([text, style]);
  if (!current.ids.has(key)) {
    if (current.glyphs.length === GLYPHS_PER_TYPEFACE) current = new NativeTypeface();
    const draw = platform.nativeText as NativeText;
    current.ids.set(key, current.glyphs.push({ ...draw(text, style), item }) - 1);
  }
  const glyph = current.ids.get(key) ?? 0;
  return { typeface: current, glyph, advance: current.glyphs[glyph].advance };
}

const strokes = new WeakMap<TextBlob, { key: string; blob: TextBlob }>();

/** The server cannot stroke a bitmap, so the browser strokes the glyphs that it drew. */
export function withNativeStrokes(blob: TextBlob, pen: Pen): TextBlob {
  const key = JSON.stringify(pen);
  const known = strokes.get(blob);
  if (known?.key === key) return known.blob;
  const runs = blob.runs.map((run) => {
    if (!(run.typeface instanceof NativeTypeface)) return run;
    const { typeface, glyph } = nativeGlyph({ ...run.typeface.glyphs[run.glyphs[0]].item, pen });
    return { ...run, typeface, glyphs: [glyph] };
  });
  const stroked = new TextBlob(runs);
  strokes.set(blob, { key, blob: stroked });
  return stroked;
}

export function hasNativeGlyphs({ runs }: TextBlob): boolean {
  return runs.some(({ typeface }) => typeface instanceof NativeTypeface);
}
