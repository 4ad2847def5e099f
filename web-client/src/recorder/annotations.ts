// Links, tooltips and ids for regions, which draw nothing.
import { AnnotationKind, Op } from "../paint/format.js";
import type { Box, Matrix } from "../paint/matrix.js";
import type { PaintCacheEntry } from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import type { DrawContext } from "./draw-context.js";
import type { State } from "./state.js";

/** What viewers get when they point at a region. */
export interface Annotation {
  /** An http, https or mailto address that a click opens. */
  link?: string;
  tooltip?: string;
  /** From 1 to 2³² − 1. It comes back as `regionId` in input events. */
  id?: number;
}

const encoder = new TextEncoder();

/** A link or a tooltip as the server takes it: without NULs, and within `maxBytes`. */
export function noteText(given: unknown, maxBytes: number): string {
  const text = `${given ?? ""}`.replaceAll("\0", "\ufffd");
  // UTF-8 takes at most three bytes for a code unit.
  if (3 * text.length > maxBytes && encoder.encode(text).length > maxBytes)
    throw new RangeError(`a link or a tooltip has at most ${maxBytes} bytes`);
  return text;
}

function checked({ displayList }: DrawContext, annotation: Annotation): Required<Annotation> {
  if (typeof annotation !== "object" || annotation === null)
    throw new TypeError("an annotation is an object with a `link`, a `tooltip` or an `id`");
  const { link, tooltip, id } = annotation;
  if (id !== undefined && (id !== id >>> 0 || id === 0))
    throw new RangeError("a region's id is a whole number from 1 to 2³² − 1");
  const max = displayList.limits.note_bytes;
  return { link: noteText(link || "", max), tooltip: noteText(tooltip || "", max), id: id ?? 0 };
}

function writeText(out: WordBuffer, text: string): void {
  const bytes = encoder.encode(text);
  out.word(bytes.length);
  out.bytes(bytes);
}

export function annotateRect(
  drawContext: DrawContext,
  state: State,
  box: Box,
  annotation: Annotation,
): void {
  const { link, tooltip, id } = checked(drawContext, annotation);
  const write = (op: Op, word: number, text?: string) => {
    const out = drawContext.place(state);
    drawContext.displayList.addDrawBounds(undefined);
    const start = out.beginOp(op);
    drawContext.recorder.box(box);
    out.word(word);
    if (text) writeText(out, text);
    out.endOp(start);
    drawContext.displayList.endDraw();
  };
  if (link) write(Op.Annotate, AnnotationKind.Link, link);
  if (tooltip) write(Op.Annotate, AnnotationKind.Tooltip, tooltip);
  if (id) write(Op.CustomData, id);
}

/** `path` is absent if it has no area. `matrix` takes the place of the state's. */
export function annotatePath(
  drawContext: DrawContext,
  state: State,
  { path, matrix }: { path?: PaintCacheEntry; matrix: Matrix },
  annotation: Annotation,
): void {
  const { link, tooltip, id } = checked(drawContext, annotation);
  if (!path || !matrix.invertible || !(link || tooltip || id)) return;
  const out = drawContext.place(state, matrix);
  drawContext.displayList.addDrawBounds(undefined);
  const start = out.beginOp(Op.AnnotatePath);
  out.word(id);
  writeText(out, link);
  writeText(out, tooltip);
  drawContext.recorder.inline(path, start);
  out.endOp(start);
  drawContext.displayList.endDraw();
}
