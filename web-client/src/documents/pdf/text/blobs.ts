// A line of a PDF's text as a text blob, either of its own glyphs or of blank ones.

import type { Canvas } from "../../../canvas/canvas.js";
import type { CanvasRenderingContext2D as Context } from "../../../canvas/context.js";
import { DrawContext } from "../../../recorder/draw-context.js";
import { type GlyphRun, TextBlob } from "../../../text/blob.js";
import type { Font } from "../../../text/font.js";
import { invisibleRun } from "../../../text/invisible.js";
import { layOut } from "../../../text/layout.js";
import { blankTypeface, CELL_ASCENT, CELL_DESCENT } from "../../../text/run-text.js";
import { RenderingMode, type TextState } from "./graphics.js";
import type { Line } from "./line.js";

/** A substitute's glyph that is no more than this much too wide is not worth narrowing. */
const MAX_OVERHANG = 1.01;
/** In ems, the width of a typical letter. */
const MEAN_ADVANCE = 0.5;
const BLANK = { typeface: blankTypeface, embolden: false, slant: false, glyphs: [0] };

function isPlainFill({ font, textRenderingMode, patternFill }: TextState): boolean {
  const isOdd = font.isType3Font || font.isInvalidPDFjsFont || font.disableFontFace;
  return textRenderingMode === RenderingMode.Fill && !patternFill && !font.vertical && !isOdd;
}

/**
 * The line in the context's font, under the matrix that pdf.js sets for its glyphs. Returns
 * undefined for a line that takes more than filling glyphs side by side.
 */
export function glyphBlob(line: Line, state: TextState, font: Font): TextBlob | undefined {
  if (!isPlainFill(state)) return undefined;
  const { remeasure, missingFile } = state.font;
  const { size } = font.options;
  const scale = 1 / state.fontSizeScale;
  const runs: Required<GlyphRun>[] = [];
  let run: Required<GlyphRun> | undefined;
  for (const [at, glyph] of line.glyphs.entries()) {
    const layout = glyph.isInFont || missingFile ? layOut(font, glyph.fontChar, false) : undefined;
    const { typeface, embolden, slant, glyphs } = layout?.blob?.runs[0] ?? BLANK;
    if (glyph.accent || layout?.missing || layout?.colorGlyphs.length) return undefined;
    if (layout?.blob && layout.blob.glyphCount > 1) return undefined;
    let x = scale * line.offsets[at] + (layout?.blob?.runs[0].xs[0] ?? 0);
    let advance = scale * line.advances[at];
    if (layout && remeasure && glyph.width > 0) {
      const width = (size * glyph.width) / 1000;
      if (layout.width > MAX_OVERHANG * width && glyph.fontChar !== " ") return undefined;
      const margin = Math.max(0, (width - layout.width) / 2);
      // The glyph is centred in its width, and the cell before it reaches up to it.
      if (run) run.text.advances[run.xs.length - 1] += margin;
      [x, advance] = [x + margin, advance - margin];
    }
    if (run?.typeface !== typeface) {
      const text = { clusters: [], advances: [] };
      run = { typeface, size, embolden, slant, glyphs: [], xs: [], ys: [], text };
      runs.push(run);
    }
    run.glyphs.push(glyphs[0]);
    run.xs.push(x);
    run.ys.push(layout?.blob?.runs[0].ys[0] ?? 0);
    run.text.clusters.push(line.clusters[at]);
    run.text.advances.push(advance);
  }
  return new TextBlob(runs);
}

/** A Type 3 font's units are its own, so its size need not be the height of its letters. */
function type3Size({ advances }: Line, { font, fontMatrix, fontSize }: TextState): number {
  const mean = advances.reduce((sum, advance) => sum + advance) / advances.length;
  if (mean > fontSize / 8 && mean < 2 * fontSize) return fontSize;
  const height = font.bbox && Math.abs((font.bbox[3] - font.bbox[1]) * fontMatrix[3] * fontSize);
  return height || mean / MEAN_ADVANCE || fontSize;
}

/** Returns a function that puts the line on blank glyphs, under the context's present clip. */
export function invisibleLine(line: Line, state: TextState, context: Context): () => void {
  const { font, fontDirection, textMatrix } = state;
  const size = font.isType3Font ? type3Size(line, state) : state.fontSize;
  context.save();
  if (textMatrix) context.transform(...textMatrix);
  context.translate(state.x, state.y + state.textRise);
  context.scale(state.textHScale * fontDirection, -fontDirection);
  const { a, b, c, d } = context.state.matrix;
  // A Type 3 font can turn over what the matrix has turned over.
  if (font.isType3Font && a * d < b * c) context.scale(1, -1);
  if (font.vertical) context.transform(0, 1, -1, 0, (size * (CELL_DESCENT - CELL_ASCENT)) / 2, 0);
  const [matrix, { clip }] = [context.getTransform(), context.state];
  context.restore();

  const { offsets: xs, clusters, advances } = line;
  const run = invisibleRun({ size, xs, ys: xs.map(() => 0), text: { clusters, advances } });
  return () => {
    context.save();
    context.setTransform(matrix);
    context.state.clip = clip;
    if (context.state.matrix.invertible)
      drawContextOf(context.canvas).invisibleText(context.state, new TextBlob([run]), 0, 0);
    context.restore();
  };
}

function drawContextOf({ displayList }: Canvas): DrawContext {
  return new DrawContext(displayList, false);
}

/** Lets `fillText` take a blob in place of a string. Strings then say nothing, being glyph codes. */
export function acceptBlobs(context: Context): void {
  const fillString = context.fillText.bind(context);
  const drawContext = drawContextOf(context.canvas);
  context.sourceText = "";
  context.fillText = (text: string | TextBlob, x, y, maxWidth) => {
    if (typeof text === "string") return fillString(text, x, y, maxWidth);
    if (!drawContext.begin(context.state)) return;
    drawContext.text(context.state, false, text, text.glyphCount, x, y);
    drawContext.end();
  };
}
