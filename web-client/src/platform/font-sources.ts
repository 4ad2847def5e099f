// Where fonts come from: what the registry knows of each before it opens the file.
import type { Rect } from "../base/geometry.js";
import type { Pixels } from "../base/pixels.js";

export interface FontSource {
  /** In lower case. */
  families: string[];
  /** The lightest and the heaviest: they differ in a variable font. */
  weights: [number, number];
  italic: boolean;
  /** As a percentage. */
  stretch: number;
  /** Whether it has colour glyphs, and which characters, where that is known without opening it. */
  color?: boolean;
  covers?(codePoint: number): boolean;
  /** The share of the em square that is above the baseline, if not what the font says. */
  emTop?: number;
  /** The face's index within a font collection. */
  index: number;
  read(): Uint8Array;
}

/** Text as a browser draws it. Lengths are in ems, from the start of its baseline. */
export interface NativeGlyph extends Rect {
  advance: number;
  /** Absent if it draws nothing. The text is black, so any other colour is its own. */
  pixels?: Pixels;
}

export type Pen = Pick<
  CanvasPathDrawingStyles,
  "lineWidth" | "lineCap" | "lineJoin" | "miterLimit" | "lineDashOffset"
> & { dash: number[] };

export interface NativeStyle {
  /** A CSS font of the given `size`. */
  font: string;
  size: number;
  /** Pixels of that font to a unit of `letterSpacing` and `pen`. */
  scale: number;
  letterSpacing: number;
  /** If absent, the text is filled. */
  pen?: Pen;
}

export type NativeText = (text: string, style: NativeStyle) => NativeGlyph;

/** For each bundled family, the names that it stands for. Its metrics are those of the second. */
const BUNDLED_FAMILIES = {
  Arimo: [
    "arimo",
    "arial",
    "helvetica",
    "liberation sans",
    "sans-serif",
    "system-ui",
    "ui-sans-serif",
  ],
  Tinos: ["tinos", "times new roman", "times", "liberation serif", "serif", "ui-serif"],
  Cousine: ["cousine", "courier new", "courier", "liberation mono", "monospace", "ui-monospace"],
};

/** The bundled fonts' one difference in metrics: these are from the fonts that they stand for. */
const EM_TOPS = { Arimo: 1491 / 1922, Tinos: 1420 / 1862, Cousine: 1255 / 1641 };

export type BundledFamily = keyof typeof BUNDLED_FAMILIES;

/** The regular, bold and italic faces of each bundled family. */
export function bundledSources(
  read: (family: BundledFamily, weight: number, italic: boolean) => Uint8Array,
): FontSource[] {
  return Object.entries(BUNDLED_FAMILIES).flatMap(([family, families]) =>
    [400, 700].flatMap((weight) =>
      [false, true].map((italic) => ({
        families,
        weights: [weight, weight],
        italic,
        stretch: 100,
        color: false,
        emTop: EM_TOPS[family as BundledFamily],
        index: 0,
        read: () => read(family as BundledFamily, weight, italic),
      })),
    ),
  );
}

export function tagAt(bytes: Uint8Array, at = 0): string {
  return String.fromCharCode(...bytes.subarray(at, at + 4));
}

export function isWoff(bytes: Uint8Array): boolean {
  return tagAt(bytes).startsWith("wOF");
}
