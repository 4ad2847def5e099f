// One face of a font file at one point of its variations, read by HarfBuzz.
import * as hb from "harfbuzzjs";
import type { FontUnits } from "../dom/css-values.js";
import { Image_Format } from "../generated/paintwire_pb.js";
import { FillRule, GlyphForm } from "../paint/format.js";
import { Box } from "../paint/matrix.js";
import { Outline } from "../paint/outline.js";
import { Typeface } from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import { tagAt } from "../platform/font-sources.js";
import { bitmapBounds } from "./bitmap-glyphs.js";

/** Offsets in the OS/2 table. */
export enum Os2 {
  Weight = 4,
  Width = 6,
  Selection = 62,
  TypoAscender = 68,
  TypoDescender = 70,
}

/** Heights above the alphabetic baseline, in ems. */
export interface Heights {
  ascent: number;
  descent: number;
  /** The top of the em square, whose bottom is one lower. */
  top: number;
  hanging?: number;
  ideographic?: number;
}

const outline = new Outline();
const pen = new hb.DrawFuncs();
pen.setMoveToFunc((x, y) => outline.moveTo(x, y));
pen.setLineToFunc((x, y) => outline.lineTo(x, y));
pen.setQuadraticToFunc((x1, y1, x, y) => outline.quadTo(x1, y1, x, y));
pen.setCubicToFunc((x1, y1, x2, y2, x, y) => outline.cubicTo(x1, y1, x2, y2, x, y));
pen.setClosePathFunc(() => outline.close());

let lastSerial = 0;

/** A signed 16-bit field of a table, or undefined past its end. */
export function fieldOf(table: Uint8Array | undefined, at: number): number | undefined {
  return table && at + 2 <= table.length
    ? (((table[at] << 8) | table[at + 1]) << 16) >> 16
    : undefined;
}

/** From the first script of the BASE table's horizontal axis, in font units. */
function baselineOf(table: Uint8Array | undefined, tag: string): number | undefined {
  const field = (at: number) => fieldOf(table, at) ?? 0;
  const follow = (base: number, at: number) =>
    field(base + at) ? base + (field(base + at) & 0xffff) : Number.NaN;
  const axis = follow(0, 4);
  const tags = follow(axis, 0);
  const values = follow(follow(follow(axis, 2), 6), 0);
  for (let index = 0; table && index < field(tags); index++) {
    if (tagAt(table, tags + 2 + 4 * index) === tag)
      return fieldOf(table, follow(values, 4 + 2 * index) + 2);
  }
  return undefined;
}

export class Face extends Typeface {
  readonly serial = ++lastSerial;
  readonly font: hb.Font;
  readonly unitsPerEm: number;
  readonly hasColor: boolean;
  readonly #covered = new Map<number, boolean>();
  readonly #bounds = new Map<number, Box>();
  readonly #hasColr: boolean;

  constructor(
    readonly file: hb.Face,
    variations: [string, number][],
    private readonly emTop?: number,
  ) {
    super();
    this.font = new hb.Font(file);
    if (variations.length > 0)
      this.font.setVariations(variations.map(([tag, value]) => new hb.Variation(tag, value)));
    this.unitsPerEm = file.upem;
    this.#hasColr = file.hasColorPaint() || file.hasColorLayers();
    this.hasColor = this.#hasColr || file.hasColorPng();
  }

  covers(codePoint: number): boolean {
    let covered = this.#covered.get(codePoint);
    if (covered === undefined) {
      covered = Boolean(this.font.nominalGlyph(codePoint));
      this.#covered.set(codePoint, covered);
    }
    return covered;
  }

  /** Whether it is a COLR glyph, which is a drawing of its own and no part of a text blob. */
  isColrGlyph(glyph: number): boolean {
    return (
      this.#hasColr &&
      (this.file.glyphHasColorPaint(glyph) || this.file.getGlyphColorLayers(glyph).length > 0)
    );
  }

  hasFeature(tag: string): boolean {
    return this.file.getTableFeatureTags("GSUB").includes(tag);
  }

  heights(): Heights {
    const em = this.unitsPerEm;
    const { ascender, descender } = this.font.hExtents();
    const os2 = this.file.referenceTable("OS/2");
    const typoAscender = fieldOf(os2, Os2.TypoAscender) ?? 0;
    const [above, below] =
      typoAscender > 0
        ? [typoAscender, fieldOf(os2, Os2.TypoDescender) ?? 0]
        : [ascender, descender];
    const [hanging, ideographic] = ["hang", "ideo"].map((tag) => {
      const height = baselineOf(this.file.referenceTable("BASE"), tag);
      return height && height / em;
    });
    return {
      ascent: ascender / em,
      descent: -descender / em,
      top: this.emTop ?? (above / (above - below) || 1),
      hanging,
      ideographic,
    };
  }

  units(): FontUnits {
    const glyphOf = (letter: string) => this.font.nominalGlyph(letter.charCodeAt(0));
    const height = (letter: string) => -this.boundsOf(glyphOf(letter) ?? 0).top;
    const ch = this.font.glyphHAdvance(glyphOf("0") ?? 0) / this.unitsPerEm;
    const { ascent, descent } = this.heights();
    return { em: 1, ex: height("x"), cap: height("H"), ch, ic: 1, lh: ascent + descent };
  }

  /** In ems, with y pointing down. */
  boundsOf(glyph: number): Box {
    const bounds = this.#bounds.get(glyph) ?? this.#measure(glyph);
    this.#bounds.set(glyph, bounds);
    return bounds;
  }

  writeGlyph(out: WordBuffer, glyph: number): void {
    const png = this.#pngOf(glyph);
    if (png && writeImageGlyph(out, this.boundsOf(glyph), Image_Format.ENCODED, 0, 0, png)) return;
    outline.clear();
    this.font.drawGlyph(glyph, pen);
    outline.transform({ a: 1 / this.unitsPerEm, b: 0, c: 0, d: -1 / this.unitsPerEm, e: 0, f: 0 });
    out.word(outline.verbCount > 1 ? GlyphForm.Outline : GlyphForm.Blank);
    if (outline.verbCount > 1) outline.write(out, FillRule.NonZero);
  }

  #pngOf(glyph: number): Uint8Array | undefined {
    return this.hasColor ? this.font.getGlyphColorPng(glyph) : undefined;
  }

  #measure(glyph: number): Box {
    const png = this.#pngOf(glyph);
    if (png) return bitmapBounds(this.file, glyph, png);
    const extents = this.font.glyphExtents(glyph);
    const { xBearing: x = 0, yBearing: y = 0, width = 0, height = 0 } = extents ?? {};
    const em = this.unitsPerEm;
    return new Box().set(x / em, -y / em, (x + width) / em, -(y + height) / em);
  }
}

/** Returns false, having written nothing, if the bounds are empty. */
export function writeImageGlyph(
  out: WordBuffer,
  { left, top, right, bottom }: Box,
  format: Image_Format,
  width: number,
  height: number,
  data: ArrayBufferView,
): boolean {
  if (left >= right || top >= bottom) return false;
  out.word(GlyphForm.Image);
  out.rect(left, top, right, bottom);
  for (const word of [format, width, height, data.byteLength]) out.word(word);
  out.bytes(data);
  return true;
}
