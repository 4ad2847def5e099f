// Shapes a line of text, and remembers the result for its font.
import * as hb from "harfbuzzjs";
import { Cache } from "../base/cache.js";
import { toPixels } from "../dom/css-values.js";
import { Box } from "../paint/matrix.js";
import { type GlyphRun, SLANT, TextBlob } from "./blob.js";
import type { Face } from "./face.js";
import type { Font } from "./font.js";
import { invisibleRun } from "./invisible.js";
import { FontFallback, type Item, itemize } from "./itemize.js";
import { nativeGlyph } from "./native.js";
import { type FaceMatch, hasFallback, registryVersion } from "./registry.js";

/** The size of each font's layout cache, in characters. An entry adds ENTRY_CHARACTERS. */
const CACHED_CHARACTERS = 2 ** 17;
/** The word cache is small, since collecting more entries costs more than shaping them again. */
const CACHED_WORD_CHARACTERS = 2 ** 12;
const ENTRY_CHARACTERS = 16;
const MAX_TEXT_LENGTH = 2 ** 18;
const MISSING_GLYPH = 0;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/u;
const HANGING_SHARE = 0.8;
const SMALL_CAPS_SCALE = 0.7;
const CAPS_FEATURES: Record<CanvasFontVariantCaps, string[]> = {
  normal: [],
  "small-caps": ["smcp"],
  "all-small-caps": ["smcp", "c2sc"],
  "petite-caps": ["smcp", "pcap"],
  "all-petite-caps": ["smcp", "c2sc", "pcap", "c2pc"],
  unicase: ["unic"],
  "titling-caps": ["titl"],
};

/** Heights above the alphabetic baseline, in pixels. */
export interface FontMetrics {
  ascent: number;
  descent: number;
  baselines: Record<CanvasTextBaseline, number>;
}

/** Lengths are in pixels, from the left end of the alphabetic baseline. */
export class Layout {
  width = 0;
  blob: TextBlob | undefined = undefined;
  readonly colorGlyphs: { face: Face; glyph: number; size: number; left: number; top: number }[] =
    [];
  /** The characters that no font has. */
  missing = "";
  #bounds?: Box;
  #restated?: { text: string; blob: TextBlob };

  constructor(readonly metrics: FontMetrics) {}

  /** The blob, with `text` as what all of its glyphs say together. */
  blobSaying(text: string): TextBlob | undefined {
    if (!this.blob || this.#restated?.text === text) return this.#restated?.blob;
    const [first, ...others] = this.blob.runs;
    const clusters = first.glyphs.map((_, at) => (at === 0 ? text : ""));
    const advances = first.glyphs.map((_, at) => (at === 0 ? this.width - first.xs[0] : 0));
    const blob = new TextBlob([
      { ...first, text: text ? { clusters, advances } : undefined },
      ...others.map((run) => ({ ...run, text: undefined })),
    ]);
    this.#restated = { text, blob };
    return blob;
  }

  /** The union of the glyphs' bounds. */
  get bounds(): Box {
    this.#bounds ??= this.#measure();
    return this.#bounds;
  }

  #measure(): Box {
    let [x0, y0, x1, y1] = [Infinity, Infinity, -Infinity, -Infinity];
    const add = (box: Box, size: number, x: number, y: number, skew = 0) => {
      const { left, top, right, bottom } = box;
      if (left === right) return;
      x0 = Math.min(x0, x + size * (left + skew * bottom));
      x1 = Math.max(x1, x + size * (right + skew * top));
      y0 = Math.min(y0, y + size * top);
      y1 = Math.max(y1, y + size * bottom);
    };
    for (const { typeface, size, slant, glyphs, xs, ys } of this.blob?.runs ?? []) {
      for (const [at, glyph] of glyphs.entries())
        add(typeface.boundsOf(glyph), size, xs[at], ys[at], slant ? SLANT : 0);
    }
    for (const { face, glyph, size, left, top } of this.colorGlyphs)
      add(face.boundsOf(glyph), size, left, top);
    return x0 > x1 ? new Box() : new Box().set(x0, y0, x1, y1);
  }
}

/** A face's metrics at `size`, rounded as Chromium rounds them. */
function metricsOf(face: Face, size: number): FontMetrics {
  const { hanging, ideographic, ...heights } = face.heights();
  const ascent = Math.round(size * heights.ascent);
  const descent = Math.round(size * heights.descent);
  const top = Math.round(64 * size * heights.top) / 64;
  const baselines = {
    alphabetic: 0,
    top,
    middle: top - size / 2,
    bottom: top - size,
    hanging: hanging === undefined ? HANGING_SHARE * ascent : size * hanging,
    ideographic: ideographic === undefined ? -descent : size * ideographic,
  };
  return { ascent, descent, baselines };
}

/** In Chromium's canvas, `rem` and its kin refer to the text's own font too. */
function spacingPixels(length: string, face: Face, size: number): number {
  if (length.endsWith("px")) return toPixels(length);
  return toPixels(length.replace(/(?<=\d)r/, ""), size, face.units());
}

interface ShapedWord {
  face: Face;
  rightToLeft: boolean;
  infos: hb.GlyphInfo[];
  positions: hb.GlyphPosition[];
  /** The text of each glyph, which is empty for all but the first of a cluster. */
  clusters: string[];
}

/** Clusters rise from left to right, or fall in right-to-left text. */
function clustersOf(word: string, infos: hb.GlyphInfo[], rightToLeft: boolean): string[] {
  return infos.map(({ cluster }, at) => {
    if (at > 0 && infos[at - 1].cluster === cluster) return "";
    let next = rightToLeft ? at - 1 : at + 1;
    while (next < infos.length && next > at && infos[next].cluster === cluster) next++;
    return word.slice(cluster, next >= 0 && next < infos.length ? infos[next].cluster : undefined);
  });
}

/** Colour glyphs are drawn as pictures, so they leave the run, and an invisible one has its text. */
function takeColorGlyphs(layout: Layout, face: Face, run: GlyphRun): GlyphRun[] {
  const { size, glyphs, xs, ys } = run;
  for (const [at, glyph] of glyphs.entries())
    if (face.isColrGlyph(glyph))
      layout.colorGlyphs.push({ face, glyph, size, left: xs[at], top: ys[at] });
  const plain = (values: number[]) => values.filter((_, at) => !face.isColrGlyph(glyphs[at]));
  const rest = { ...run, glyphs: plain(glyphs), xs: plain(xs), ys: plain(ys), text: undefined };
  return [invisibleRun(run), rest];
}

const weighText = (_: unknown, text: string) => ENTRY_CHARACTERS + text.length;
const buffer = new hb.Buffer();

class Shaper {
  readonly version = registryVersion;
  readonly #layouts = [false, true].map(
    () => new Cache<string, Layout>(CACHED_CHARACTERS, weighText),
  );
  readonly #words = new Cache<string, ShapedWord>(CACHED_WORD_CHARACTERS, weighText);
  /** As in Chromium, kerning stops at spaces unless it is asked for by name. */
  readonly #byWords: boolean;
  readonly #language: string | undefined;
  readonly #fallback: FontFallback;
  readonly #metrics: FontMetrics;
  readonly #features: hb.Feature[];
  readonly #letterSpacing: number;
  readonly #wordSpacing: number;

  constructor(private readonly font: Font) {
    const { size, letterSpacing, wordSpacing, kerning, rendering, caps, language } = font.options;
    this.#byWords = kerning !== "normal" && (rendering === "auto" || rendering === "optimizeSpeed");
    this.#language = /^[a-z]{2,3}(-\w+)*$/i.test(language) ? language : undefined;
    this.#fallback = new FontFallback(font);
    this.#metrics = metricsOf(this.#fallback.primary.face, size);
    this.#letterSpacing = spacingPixels(letterSpacing, this.#fallback.primary.face, size);
    this.#wordSpacing = spacingPixels(wordSpacing, this.#fallback.primary.face, size);
    const off = [
      ...(kerning === "none" ? ["kern"] : []),
      ...(this.#letterSpacing ? ["liga", "clig"] : []),
    ];
    this.#features = [
      ...off.map((tag) => new hb.Feature(tag, 0)),
      ...CAPS_FEATURES[caps].map((tag) => new hb.Feature(tag, 1)),
    ];
  }

  layOut(text: string, rightToLeft: boolean): Layout {
    const layouts = this.#layouts[rightToLeft ? 1 : 0];
    return layouts.get(text) ?? layouts.set(text, this.#shape(text, rightToLeft));
  }

  #shape(given: string, rightToLeft: boolean): Layout {
    if (given.length > MAX_TEXT_LENGTH)
      throw new RangeError(`a line of text has at most ${MAX_TEXT_LENGTH} characters`);
    const text = given.replace(/[\t-\r]/g, " ");
    const layout = new Layout(this.#metrics);
    const runs: GlyphRun[] = [];
    for (const item of itemize(text, this.#fallback, rightToLeft)) {
      if (!item.match) runs.push(this.#nativeRun(layout, text, item));
      else if (this.#fakesCaps(item.match))
        runs.push(...this.#smallCapsRuns(layout, text, item, item.match));
      else runs.push(...this.#runs(layout, text, item, item.match, this.font.options.size));
    }
    const drawn = runs.filter(({ glyphs }) => glyphs.length > 0);
    if (drawn.length > 0) layout.blob = new TextBlob(drawn);
    return layout;
  }

  #fakesCaps({ face }: FaceMatch): boolean {
    return CAPS_FEATURES[this.font.options.caps].includes("smcp") && !face.hasFeature("smcp");
  }

  #smallCapsRuns(layout: Layout, text: string, item: Item, match: FaceMatch): GlyphRun[] {
    const { size, caps } = this.font.options;
    const parts = text
      .slice(item.start, item.end)
      .split(caps.startsWith("all") ? /(.+)/ : /((?:\p{Ll}\p{M}*)+)/u);
    return parts.flatMap((part, at) => {
      const upper = at % 2 === 1 ? part.toUpperCase() : part;
      const partSize = at % 2 === 1 ? Math.round(size * SMALL_CAPS_SCALE) : size;
      return this.#runs(layout, upper, { ...item, start: 0, end: upper.length }, match, partSize);
    });
  }

  #nativeRun(layout: Layout, text: string, { start, end }: Item): GlyphRun {
    const { size } = this.font.options;
    const { typeface, glyph, advance } = nativeGlyph({
      text: text.slice(start, end),
      font: this.font,
      letterSpacing: this.#letterSpacing,
    });
    const xs = [layout.width];
    layout.width += size * advance;
    const said = { clusters: [text.slice(start, end)], advances: [size * advance] };
    return {
      typeface,
      size,
      embolden: false,
      slant: false,
      glyphs: [glyph],
      xs,
      ys: [0],
      text: said,
    };
  }

  /** Shapes the item onto the end of the layout. */
  #runs(
    layout: Layout,
    text: string,
    { start, end, level, cursive }: Item,
    { face, embolden, slant }: FaceMatch,
    size: number,
  ): GlyphRun[] {
    const scale = size / face.unitsPerEm;
    const rightToLeft = level % 2 === 1;
    const part = text.slice(start, end);
    const words = this.#byWords ? part.split(/( )/) : [part];
    if (rightToLeft) words.reverse();
    const shaped = words.map((word) => this.#shapeWord(face, word, rightToLeft));
    // The run may stay cached for long, so its arrays have no spare capacity.
    const count = shaped.reduce((sum, { infos }) => sum + infos.length, 0);
    const [glyphs, xs, ys, advances] = [0, 0, 0, 0].map(() => new Array<number>(count));
    const clusters = new Array<string>(count);
    let [next, colored] = [0, false];
    for (const [index, word] of words.entries()) {
      const { infos, positions, clusters: said } = shaped[index];
      for (let at = 0; at < infos.length; at++, next++) {
        const { codepoint: glyph, cluster } = infos[at];
        const { xAdvance, xOffset, yOffset } = positions[at];
        if (glyph === MISSING_GLYPH && hasFallback(this.font.options))
          layout.missing += String.fromCodePoint(word.codePointAt(cluster) ?? 0);
        colored ||= face.isColrGlyph(glyph);
        const endsCluster = infos[at + 1]?.cluster !== cluster;
        const spacing = endsCluster ? this.#spacingAfter(word[cluster], cursive) : 0;
        glyphs[next] = glyph;
        xs[next] = layout.width + scale * xOffset;
        ys[next] = 0 - scale * yOffset;
        clusters[next] = said[at];
        advances[next] = scale * xAdvance + spacing;
        layout.width += scale * xAdvance;
        layout.width += spacing;
      }
    }
    const run = {
      typeface: face,
      size,
      embolden,
      slant,
      glyphs,
      xs,
      ys,
      text: { clusters, advances },
    };
    return colored ? takeColorGlyphs(layout, face, run) : [run];
  }

  #spacingAfter(character: string, cursive: boolean): number {
    if (character === " " || character === "\u00a0") return this.#letterSpacing + this.#wordSpacing;
    return !this.#letterSpacing || cursive || INVISIBLE.test(character) ? 0 : this.#letterSpacing;
  }

  #shapeWord(face: Face, word: string, rightToLeft: boolean): ShapedWord {
    const known = this.#words.get(word);
    if (known?.face === face && known.rightToLeft === rightToLeft) return known;
    buffer.clearContents();
    buffer.addText(word);
    buffer.setDirection(rightToLeft ? hb.Direction.RTL : hb.Direction.LTR);
    if (this.#language) buffer.setLanguage(this.#language);
    buffer.guessSegmentProperties();
    hb.shape(face.font, buffer, this.#features);
    const infos = buffer.getGlyphInfos();
    return this.#words.set(word, {
      face,
      rightToLeft,
      infos,
      positions: buffer.getGlyphPositions(),
      clusters: clustersOf(word, infos, rightToLeft),
    });
  }
}

const shapers = new Cache<Font, Shaper>(64);

export function layOut(font: Font, text: string, rightToLeft: boolean): Layout {
  let shaper = shapers.get(font);
  if (shaper?.version !== registryVersion) shaper = shapers.set(font, new Shaper(font));
  return shaper.layOut(text, rightToLeft);
}
