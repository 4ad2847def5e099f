// Text that draws nothing, for viewers to search and copy.
import { type GlyphRun, TextBlob } from "./blob.js";
import { blankTypeface } from "./run-text.js";

/** The same text in the same places, on blank glyphs. */
export function invisibleRun(run: Pick<GlyphRun, "size" | "xs" | "ys" | "text">): GlyphRun {
  const glyphs = run.xs.map(() => 0);
  return { ...run, typeface: blankTypeface, embolden: false, slant: false, glyphs };
}

/** `text` as one cluster, whose characters the server spreads evenly over `width`. It needs no font. */
export function invisibleBlob(text: string, size: number, width: number): TextBlob {
  const run = { size, xs: [0], ys: [0], text: { clusters: [text], advances: [width] } };
  return new TextBlob([invisibleRun(run)]);
}
