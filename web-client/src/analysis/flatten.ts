// Takes the nesting out of copies of copies, and leaves out what has been covered or moved off the
// canvas. A canvas that is scrolled by copying it then keeps its ops, at a cost that stays level.

import { BLACK } from "../dom/css-color.js";
import { Blend, Op } from "../paint/format.js";
import { Box, IDENTITY, Matrix } from "../paint/matrix.js";
import type { PaintRecord } from "../paint/resources.js";
import { type Draw, readDraws } from "./draws.js";
import { Excerpt } from "./excerpt.js";
import { WordReader } from "./op-reader.js";

/** A cover that would cut what is visible into more rects than this is ignored. */
const MAX_VISIBLE_RECTS = 64;

interface Place {
  /** To the canvas's pixels. It keeps rects upright. */
  readonly matrix: Readonly<Matrix>;
  /** In the canvas's pixels. */
  readonly clip: Box;
}

/** A record to draw straight onto the pieces before it, with no layer. */
export interface Piece extends Place {
  readonly record: PaintRecord;
}

/** A copy that has a layer of its own because it erases or blends, and that lies over other draws. */
interface Layer {
  readonly clip: Box;
  /** It is "cleared" once all that is left of it is known to be transparent. */
  state: "open" | "cleared" | "needed";
}

interface Context extends Place {
  /** Whether nothing lies beneath, in the nearest layer. */
  readonly isBottom: boolean;
  readonly layer?: Layer;
}

/** For a copy of a canvas that is upright, and has no alpha, blend mode, shadow or shaped clip. */
function plainCopyOf({ ops }: PaintRecord, { op, start, copies, clip, matrix }: Draw) {
  if (copies?.length !== 1 || !matrix.rectStaysRect) return undefined;
  if (clip && (clip.shapes.length > 0 || !clip.bounds.isWhole)) return undefined;
  const hasLayer = op === Op.SaveLayer;
  if (hasLayer && (ops[start + 1] !== Blend.SourceOver || ops[start + 2] !== (BLACK | 0)))
    return undefined;
  const clipAt = start + (ops[start] >>> 10);
  if ((!hasLayer && op !== Op.Save) || (ops[clipAt] & 255) !== Op.ClipRect || ops[clipAt + 1] !== 0)
    return undefined;
  const reader = new WordReader(ops);
  reader.at = clipAt + (ops[clipAt] >>> 10) + 1;
  return { record: copies[0], hasLayer, matrix: new Matrix().copy(matrix).concat(reader.matrix()) };
}

/** The parts of `box` that lie outside `hole`. */
function subtract(box: Box, hole: Box): Box[] {
  if (!box.overlaps(hole)) return [box];
  const { left, top, right, bottom } = hole.clone().intersect(box);
  return [
    new Box().set(box.left, box.top, left, box.bottom),
    new Box().set(right, box.top, box.right, box.bottom),
    new Box().set(left, box.top, right, top),
    new Box().set(left, bottom, right, box.bottom),
  ].filter((part) => !part.isEmpty);
}

/** An opaque rect on whole pixels. It is kept without antialiasing, so that it leaves no seams. */
function isSolidRect({ op, paint, box, onPixels }: Draw, matrix: Readonly<Matrix>): boolean {
  const isOpaque = paint?.blend === Blend.SourceOver && paint.opaque;
  return op === Op.DrawRect && isOpaque && onPixels && !!box?.clone().transform(matrix).isWhole;
}

/** Whether it replaces all the pixels of its bounds, at any zoom. */
function isSharpCover({ op, paint, box, clip, onPixels }: Draw): boolean {
  if (!paint || !box || paint.antialias || paint.shadow || paint.filter) return false;
  if (clip && !onPixels) return false;
  const isOpaque = op !== Op.DrawImageRect && paint.blend === Blend.SourceOver && paint.opaque;
  return isOpaque || paint.blend === Blend.Clear || paint.blend === Blend.Source;
}

/** Goes from front to back. */
class Flattener {
  readonly pieces: Piece[] = [];
  #visible: Box[];
  readonly #draws = new Map<PaintRecord, Draw[]>();

  constructor(
    canvas: Box,
    public stepsLeft: number,
  ) {
    this.#visible = [canvas];
  }

  add(whole: PaintRecord, context: Context, isOutermost = false): void {
    const records = whole.leaves();
    for (let at = records.length - 1; at >= 0; at--) {
      if (!isOutermost && !this.#shows(context.clip, context)) return;
      const isBottom = context.isBottom && at === 0;
      this.#addLeaf(records[at], { ...context, isBottom }, isOutermost);
    }
  }

  #shows(box: Box, { layer }: Context): boolean {
    if (this.stepsLeft < 0 || (layer && layer.state !== "open") || box.isEmpty) return false;
    return this.#visible.some((part) => part.overlaps(box));
  }

  #addLeaf(record: PaintRecord, context: Context, keepsNotes: boolean): void {
    const draws = this.#draws.get(record) ?? readDraws(record);
    this.#draws.set(record, draws);
    this.stepsLeft -= draws.length;
    let run: Draw[] = [];
    for (let at = draws.length - 1; at >= 0; at--) {
      const draw = draws[at];
      const box = draw.bounds.clone().transform(context.matrix).intersect(context.clip);
      if (!this.#shows(box, context) && !(keepsNotes && draw.noteKind)) continue;
      const copy = plainCopyOf(record, draw);
      if (copy) {
        this.#addPiece(record, run, draws, context);
        run = [];
        const matrix = new Matrix().copy(context.matrix).concat(copy.matrix);
        const isBottom = context.isBottom && at === 0;
        const inner = { matrix, clip: box, isBottom, layer: context.layer };
        if (!copy.hasLayer || isBottom) this.add(copy.record, inner);
        else if (!this.#addWithoutLayer(copy.record, inner)) run.push(draw);
      } else if (this.#keeps(draw, box, context)) {
        run.push(draw);
      }
    }
    this.#addPiece(record, run, draws, context);
  }

  /** Returns false, and adds nothing, if some draw that shows needs the layer. */
  #addWithoutLayer(record: PaintRecord, context: Context): boolean {
    const [count, visible] = [this.pieces.length, this.#visible];
    const layer: Layer = { clip: context.clip, state: "open" };
    this.add(record, { ...context, layer });
    if (layer.state !== "needed") return true;
    this.pieces.length = count;
    this.#visible = visible;
    return false;
  }

  /** For a draw that shows within `box`. Notes what it hides. */
  #keeps(draw: Draw, box: Box, { matrix, layer }: Context): boolean {
    const covers = isSolidRect(draw, matrix) || isSharpCover(draw);
    const rest = covers ? this.#visible.flatMap((part) => subtract(part, box)) : this.#visible;
    if (layer && draw.complexity.readsBackdrop) {
      const clears = draw.paint?.blend === Blend.Clear;
      const clearsAll = clears && !rest.some((part) => part.overlaps(layer.clip));
      layer.state = clearsAll ? "cleared" : "needed";
      return false;
    }
    if (rest.length <= MAX_VISIBLE_RECTS) this.#visible = rest;
    return true;
  }

  #addPiece(record: PaintRecord, run: Draw[], all: Draw[], { matrix, clip }: Place): void {
    if (run.length === 0) return;
    const snaps = (draw: Draw) => !!draw.paint?.antialias && isSolidRect(draw, matrix);
    if (run.length === all.length && !run.some(snaps)) {
      this.pieces.push({ record, matrix, clip });
      return;
    }
    const excerpt = new Excerpt();
    for (const draw of run.reverse()) excerpt.add(record, draw, snaps(draw));
    this.pieces.push({ record: excerpt.finish(), matrix, clip });
  }
}

/** Pieces that show the same as `record`, back to front. Gives up after reading `maxDraws`. */
export function flatten(
  record: PaintRecord,
  width: number,
  height: number,
  maxDraws: number,
): Piece[] | undefined {
  const clip = new Box().set(0, 0, width, height);
  const flattener = new Flattener(clip, maxDraws);
  flattener.add(record, { matrix: IDENTITY, clip, isBottom: true }, true);
  return flattener.stepsLeft < 0 ? undefined : flattener.pieces.reverse();
}
