// The text that a run of glyphs stands for, which viewers search and copy.
import { GlyphForm } from "../paint/format.js";
import { Box } from "../paint/matrix.js";
import { Typeface } from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";

/** In ems: how far a character's cell reaches from the baseline, as the server takes it. */
export const CELL_ASCENT = 0.875;
export const CELL_DESCENT = 0.25;
/** A glyph has at most 65,535 bytes of text, and a UTF-16 unit takes up to three. */
const MAX_CLUSTER_LENGTH = 0xffff / 3;

/** Both have an item for each glyph. A glyph with no text belongs to the one before it. */
export interface RunText {
  clusters: string[];
  advances: number[];
}

class BlankTypeface extends Typeface {
  boundsOf(): Box {
    return new Box();
  }

  writeGlyph(out: WordBuffer): void {
    out.word(GlyphForm.Blank);
  }
}

/** Its one glyph, 0, carries text that is invisible or is drawn in some other way. */
export const blankTypeface = new BlankTypeface();

const encoder = new TextEncoder();
let bytes = new Uint8Array(1024);

/** Appends to `bytes`, and returns the new size. */
function encodeCluster(cluster: string, size: number): number {
  if (size + 3 * cluster.length > bytes.length) {
    const grown = new Uint8Array(2 * (size + 3 * cluster.length));
    grown.set(bytes);
    bytes = grown;
  }
  // Calling the encoder costs many times more than this, and most clusters are one ASCII character.
  const code = cluster.length === 1 ? cluster.charCodeAt(0) : 0;
  if (code > 0 && code < 0x80) {
    bytes[size] = code;
    return size + 1;
  }
  const text = cluster.slice(0, MAX_CLUSTER_LENGTH).replaceAll("\0", "\ufffd");
  return size + encoder.encodeInto(text, bytes.subarray(size)).written;
}

export function writeRunText(out: WordBuffer, { clusters, advances }: RunText): void {
  for (const advance of advances) out.float(advance);
  let size = 0;
  for (let at = 0; at < clusters.length; at += 2) {
    const middle = encodeCluster(clusters[at], size);
    const end = at + 1 < clusters.length ? encodeCluster(clusters[at + 1], middle) : middle;
    out.word((middle - size) | ((end - middle) << 16));
    size = end;
  }
  out.word(size);
  for (let at = 0; at < size; at += 4) {
    let word = 0;
    for (let from = Math.min(at + 4, size) - 1; from >= at; from--)
      word = (word << 8) | bytes[from];
    out.word(word);
  }
}
