// Places shaped text by the context's alignment and baseline, to draw it or to measure it.

import { finite } from "../base/math.js";
import { Box, Matrix } from "../paint/matrix.js";
import type { Pen } from "../platform/font-sources.js";
import type { DrawContext } from "../recorder/draw-context.js";
import { type Layout, layOut } from "../text/layout.js";
import { hasNativeGlyphs, withNativeStrokes } from "../text/native.js";
import { colorGlyph } from "./color-glyph.js";
import type { ContextState } from "./context-state.js";

const squeezed = new Matrix();

/** How far the start of the text is to the left of its anchor. */
function alignment(context: ContextState, width: number): number {
  const { align } = context.state;
  if (align === "center") return width / 2;
  if (align === "left" || align === "right") return align === "right" ? width : 0;
  return (align === "end") === (context.direction === "ltr") ? width : 0;
}

function drawColorGlyphs(
  drawContext: DrawContext,
  { state }: ContextState,
  layout: Layout,
  x: number,
  y: number,
): void {
  for (const { face, glyph, size, left, top } of layout.colorGlyphs) {
    const drawn = colorGlyph(face, glyph, state.fillColor);
    if (!drawn) continue;
    const { paintImage, bounds } = drawn;
    const matrix = new Matrix().set(size, 0, 0, size, x + left, y + top);
    const source = new Box().set(0, 0, paintImage.width, paintImage.height);
    drawContext.paintImage(state, paintImage, source, new Box().setMapped(bounds, matrix));
  }
}

function penOf(context: ContextState): Pen {
  const { lineWidth, lineCap, lineJoin, miterLimit, lineDashOffset } = context;
  return { lineWidth, lineCap, lineJoin, miterLimit, lineDashOffset, dash: context.getLineDash() };
}

export function drawText(
  drawContext: DrawContext,
  context: ContextState,
  stroke: boolean,
  text: string,
  x: number,
  y: number,
  maxWidth?: number,
): void {
  if (maxWidth !== undefined && !(+maxWidth > 0 && finite(+maxWidth))) return;
  const { state } = context;
  const layout = layOut(state.font, text, context.direction === "rtl");
  const { colorGlyphs } = layout;
  const { sourceText } = context;
  let blob = sourceText === undefined ? layout.blob : layout.blobSaying(sourceText);
  if (stroke && blob && hasNativeGlyphs(blob)) blob = withNativeStrokes(blob, penOf(context));
  if (!blob && colorGlyphs.length === 0) return;
  if (layout.missing)
    context.canvas.onMissingText?.(layout.missing, state.font.options.families[0]);
  const width = maxWidth === undefined ? layout.width : Math.min(layout.width, maxWidth);
  let left = x - alignment(context, width);
  const top = y + layout.metrics.baselines[state.baseline];
  let { matrix } = state;
  if (width < layout.width) {
    // As in Chromium, the whole space narrows about its origin, with any stroke or gradient.
    matrix = squeezed.copy(matrix).multiply(width / layout.width, 0, 0, 1, 0, 0);
    left *= layout.width / width;
  }
  if (!drawContext.begin(state, matrix, colorGlyphs.length > 0)) return;
  // These come first, or they would hide their own text.
  if (colorGlyphs.length > 0) drawColorGlyphs(drawContext, context, layout, left, top);
  if (blob) drawContext.text(state, stroke, blob, blob.glyphCount, left, top);
  drawContext.end();
}

/** Most callers want only the width, so the rest is worked out on demand. */
export class TextMetrics {
  readonly width: number;
  readonly #layout: Layout;
  readonly #left: number;
  /** How far the alphabetic baseline is below the context's. */
  readonly #drop: number;

  /** @internal */
  constructor(layout: Layout, left: number, drop: number) {
    this.width = layout.width;
    this.#layout = layout;
    this.#left = left;
    this.#drop = drop;
  }

  get actualBoundingBoxLeft(): number {
    return this.#left - this.#layout.bounds.left;
  }

  get actualBoundingBoxRight(): number {
    return this.#layout.bounds.right - this.#left;
  }

  get actualBoundingBoxAscent(): number {
    return 0 - this.#layout.bounds.top - this.#drop;
  }

  get actualBoundingBoxDescent(): number {
    return this.#layout.bounds.bottom + this.#drop;
  }

  get fontBoundingBoxAscent(): number {
    return this.#layout.metrics.ascent - this.#drop;
  }

  get fontBoundingBoxDescent(): number {
    return this.#layout.metrics.descent + this.#drop;
  }

  get emHeightAscent(): number {
    return this.#height("top");
  }

  get emHeightDescent(): number {
    return 0 - this.#height("bottom");
  }

  get hangingBaseline(): number {
    return this.#height("hanging");
  }

  get alphabeticBaseline(): number {
    return this.#height("alphabetic");
  }

  get ideographicBaseline(): number {
    return this.#height("ideographic");
  }

  #height(baseline: CanvasTextBaseline): number {
    return this.#layout.metrics.baselines[baseline] - this.#drop;
  }
}

export function measureText(context: ContextState, text: string): TextMetrics {
  const { font, baseline } = context.state;
  const layout = layOut(font, text, context.direction === "rtl");
  const left = alignment(context, layout.width);
  return new TextMetrics(layout, left, layout.metrics.baselines[baseline]);
}
