// Takes the nesting out of copies of copies, and leaves out what is hidden or has moved off the
// canvas. A canvas that is scrolled by copying it then keeps its ops, at a cost that stays level.

import { Blend, Op } from "../paint/format.js";
import { Box, IDENTITY, Matrix } from "../paint/matrix.js";
import type { PaintRecord } from "../paint/resources.js";
import { type PlainCopy, plainCopyOf, tightBounds } from "./copies.js";
import { type Draw, readDraws } from "./draws.js";
import { Excerpt } from "./excerpt.js";
import { Region } from "./region.js";

/** A draw hides nothing if it would cut what is visible into more rects than this. */
const MAX_VISIBLE_RECTS = 64;
/** The same for a background, which must count however many small rects lie in front of it. */
const MAX_VISIBLE_RECTS_AT_BACKGROUND = 256;
/** An earlier result is nested whole, and so not sent again, until it is this deep or this hidden. */
const MAX_REUSED_DEPTH = 32;
const MAX_REUSED_HIDDEN_SHARE = 1 / 3;
/** A result may show each draw this many times on average, with a few to spare. More is a smear. */
const MAX_REPEATS = 4;
const SPARE_REPEATS = 1024;
const MAX_MERGED_WORDS = 2 ** 16;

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
  /** Whether earlier results may be nested whole. */
  readonly mayReuse: boolean;
  readonly layer?: Layer;
}

/** A draw that stays. `origin` is the same for all excerpts of one draw. */
interface Kept {
  readonly record: PaintRecord;
  readonly draw: Draw;
  readonly origin: number;
  readonly snapped: boolean;
}

const origins = new WeakMap<PaintRecord, readonly number[]>();
let lastOrigin = 0;

function originsOf(record: PaintRecord, draws: readonly Draw[]): readonly number[] {
  const found = origins.get(record) ?? draws.map(() => ++lastOrigin);
  origins.set(record, found);
  return found;
}

/** Whether it leaves nothing of what lies within its bounds, apart from antialiased edges. */
function replacesPixels({ paint, box, clip, round, image, op }: Draw): boolean {
  if (!paint || !box || round || paint.shadow || paint.filter || clip?.shapes.length) return false;
  if (paint.blend === Blend.Clear || paint.blend === Blend.Source) return true;
  if (paint.blend !== Blend.SourceOver || !paint.opaque) return false;
  return op !== Op.DrawImageRect || (image?.isKnownOpaque ?? false);
}

/** Goes from front to back. */
class Flattener {
  readonly pieces: Piece[] = [];
  #visible: Region;
  readonly #draws = new Map<PaintRecord, Draw[]>();
  /** The origins of the draws that stay. */
  readonly #shown: number[] = [];
  #shownWork = 0;
  #hiddenWork = 0;
  #snapCount = 0;

  constructor(
    canvas: Box,
    private stepsLeft: number,
    private readonly snapsAllRects: boolean,
  ) {
    this.#visible = new Region([canvas]);
  }

  get hasFailed(): boolean {
    const maxShown = MAX_REPEATS * new Set(this.#shown).size + SPARE_REPEATS;
    return this.stepsLeft < 0 || this.#shown.length > maxShown;
  }

  add(whole: PaintRecord, context: Context, isOutermost = false): void {
    const records = whole.leaves();
    for (let at = records.length - 1; at >= 0; at--) {
      const record = records[at];
      const inner = { ...context, isBottom: context.isBottom && at === 0 };
      if (!isOutermost && !this.#shows(context.clip, context))
        this.#hiddenWork += record.complexity.work;
      else if (record.isFlattened) this.#addEarlierResult(record, inner);
      else this.#addLeaf(record, inner, isOutermost);
    }
  }

  #shows(box: Box, { layer }: Context): boolean {
    if (this.stepsLeft < 0 || (layer && layer.state !== "open")) return false;
    return this.#visible.overlaps(box);
  }

  #addEarlierResult(record: PaintRecord, context: Context): void {
    const { canvasDepth, readsBackdrop } = record.complexity;
    const mayReuse = context.mayReuse && canvasDepth < MAX_REUSED_DEPTH;
    const [count, snapCount] = [this.pieces.length, this.#snapCount];
    const [shownBefore, hiddenBefore] = [this.#shownWork, this.#hiddenWork];
    this.#addLeaf(record, { ...context, mayReuse }, false);
    if (!mayReuse || readsBackdrop || this.#snapCount > snapCount) return;
    const [shown, hidden] = [this.#shownWork - shownBefore, this.#hiddenWork - hiddenBefore];
    if (hidden >= MAX_REUSED_HIDDEN_SHARE * (shown + hidden)) return;
    this.pieces.length = count;
    this.pieces.push({ record, matrix: context.matrix, clip: context.clip });
  }

  #addLeaf(record: PaintRecord, context: Context, keepsNotes: boolean): void {
    const draws = this.#draws.get(record) ?? readDraws(record);
    this.#draws.set(record, draws);
    const originOf = originsOf(record, draws);
    this.stepsLeft -= draws.length;
    const place = (box: Box) => box.clone().transform(context.matrix).intersect(context.clip);
    const lastCopy = draws.filter(({ copies }) => copies).at(-1);
    const areas = lastCopy ? [context.clip, place(lastCopy.bounds)] : [context.clip];
    let run: Kept[] = [];
    for (let at = draws.length - 1; at >= 0; at--) {
      const [draw, origin] = [draws[at], originOf[at]];
      const copy = plainCopyOf(record, draw);
      const box = place(tightBounds(draw, copy));
      if (!this.#shows(box, context) && !(keepsNotes && draw.noteKind)) {
        this.#hiddenWork += draw.complexity.work;
      } else if (copy) {
        this.#addPiece(record, run, draws.length, context);
        const isBottom = context.isBottom && at === 0;
        const isAdded = this.#addCopy(copy, { ...context, clip: place(draw.bounds), isBottom });
        run = isAdded ? [] : [{ record, draw, origin, snapped: false }];
      } else {
        const isBackground = !!draw.box && areas.some((area) => box.containsSideOf(area));
        const snapped = shouldSnap(draw, context.matrix, isBackground || this.snapsAllRects);
        const hides = snapped || (replacesPixels(draw) && !draw.paint?.antialias);
        if (this.#keeps(draw, hides ? box : undefined, isBackground, context))
          run.push({ record, draw, origin, snapped });
      }
    }
    this.#addPiece(record, run, draws.length, context);
  }

  /** Returns false, and adds nothing, if some draw that shows needs the copy's layer. */
  #addCopy(copy: PlainCopy, outer: Context): boolean {
    const context = { ...outer, matrix: new Matrix().copy(outer.matrix).concat(copy.matrix) };
    if (!copy.hasLayer || context.isBottom) {
      this.add(copy.record, context);
      return true;
    }
    const [count, shownCount, visible] = [this.pieces.length, this.#shown.length, this.#visible];
    const layer: Layer = { clip: context.clip, state: "open" };
    this.add(copy.record, { ...context, layer });
    if (layer.state !== "needed") return true;
    this.pieces.length = count;
    this.#shown.length = shownCount;
    this.#visible = visible;
    return false;
  }

  /** For a draw that shows, and that hides all that lies beneath it within `hidden`. */
  #keeps(draw: Draw, hidden: Box | undefined, isBackground: boolean, { layer }: Context): boolean {
    const rest = hidden ? this.#visible.subtract(hidden) : this.#visible;
    if (layer && draw.complexity.readsBackdrop) {
      const clearsAll = draw.paint?.blend === Blend.Clear && !rest.overlaps(layer.clip);
      layer.state = clearsAll ? "cleared" : "needed";
      return false;
    }
    const maxRects = isBackground ? MAX_VISIBLE_RECTS_AT_BACKGROUND : MAX_VISIBLE_RECTS;
    if (rest.rects.length <= Math.max(maxRects, this.#visible.rects.length)) this.#visible = rest;
    return true;
  }

  #addPiece(record: PaintRecord, run: Kept[], drawCount: number, { matrix, clip }: Place): void {
    if (run.length === 0) return;
    for (const { draw, origin, snapped } of run) {
      this.#shown.push(origin);
      this.#shownWork += draw.complexity.work;
      if (snapped) this.#snapCount++;
    }
    const isWhole = run.length === drawCount && !run.some(({ snapped }) => snapped);
    this.pieces.push({ record: isWhole ? record : excerptOf(run.reverse()), matrix, clip });
  }
}

/** Opaque rects on whole pixels, and backgrounds, lose their antialiasing, which would leave seams. */
function shouldSnap(draw: Draw, matrix: Readonly<Matrix>, isBackground: boolean): boolean {
  const { op, paint, bounds } = draw;
  if (op !== Op.DrawRect || !paint?.antialias || !replacesPixels(draw)) return false;
  return isBackground || (bounds.isWhole && bounds.clone().transform(matrix).isWhole);
}

function excerptOf(run: readonly Kept[]): PaintRecord {
  const excerpt = new Excerpt();
  for (const { record, draw, snapped } of run) excerpt.add(record, draw, snapped);
  const result = excerpt.finish();
  origins.set(
    result,
    run.map(({ origin }) => origin),
  );
  return result;
}

function allDrawsOf({ record }: Piece): Kept[] {
  const draws = readDraws(record);
  const originOf = originsOf(record, draws);
  return draws.map((draw, at) => ({ record, draw, origin: originOf[at], snapped: false }));
}

/** Only records of a like size merge, so that each draw is sent again only a few times. */
function shouldMerge(back: Piece, front: Piece): boolean {
  const hasCopies = back.record.complexity.canvasDepth + front.record.complexity.canvasDepth > 0;
  const words = back.record.ops.length;
  if (hasCopies || words > 2 * front.record.ops.length) return false;
  if (words + front.record.ops.length > MAX_MERGED_WORDS) return false;
  const sameClip = back.clip.contains(front.clip) && front.clip.contains(back.clip);
  return sameClip && back.matrix.equals(front.matrix);
}

/** What gathers in one place, such as beside the scrolled area, would make the list ever longer. */
function mergeNeighbours(pieces: readonly Piece[]): Piece[] {
  const merged: Piece[] = [];
  for (let piece of pieces) {
    for (let back = merged.at(-1); back && shouldMerge(back, piece); back = merged.at(-1)) {
      merged.pop();
      piece = { ...piece, record: excerptOf([back, piece].flatMap(allDrawsOf)) };
    }
    merged.push(piece);
  }
  return merged;
}

/**
 * Pieces that show the same as `record`, back to front. Gives up after reading `maxDraws`, or if
 * the same draws show many times over.
 */
export function flatten(
  record: PaintRecord,
  width: number,
  height: number,
  maxDraws: number,
): Piece[] | undefined {
  const clip = new Box().set(0, 0, width, height);
  // The second try is for backgrounds made of many rects between pixels, as in a spectrogram.
  for (const snapsAllRects of [false, true]) {
    const flattener = new Flattener(clip, maxDraws, snapsAllRects);
    flattener.add(record, { matrix: IDENTITY, clip, isBottom: true, mayReuse: true }, true);
    if (!flattener.hasFailed) return mergeNeighbours(flattener.pieces.reverse());
  }
  return undefined;
}
