// Drops the draws that later ones cover.

import { Blend } from "../../paint/format.js";
import { Box } from "../../paint/matrix.js";
import type { Bitmap, PaintRecord } from "../../paint/resources.js";
import { BoxIndex } from "../box-index.js";
import { type Draw, readDraws } from "../draws.js";
import { Excerpt } from "../excerpt.js";
import { Overprints } from "./overprints.js";

/**
 * Where two antialiased fills abut within a pixel, a quarter of what lies beneath shows through.
 * Under this many such fills, that is a level at most.
 */
export const REPAINTS_TO_HIDE = 4;
const LAST_LEVEL = REPAINTS_TO_HIDE - 1;
/** These two bound the time spent on a draw. Past them, it is kept. */
const MAX_RECTS_IN_CELL = 32;
const MAX_STEPS = 4096;
/** A record is sent again only to be rid of at least this share of its cost. */
const MIN_DROPPED_SHARE = 1 / 8;

export type Footprint = Pick<Draw, "unzoomedBounds" | "clip">;

/** A union of rects. */
class RectUnion {
  readonly #index = new BoxIndex<Box>(MAX_RECTS_IN_CELL);

  add(box: Box): void {
    this.#index.add(box, box);
  }

  /** Takes away the rect over the top left corner, and goes on with what is left. */
  contains(box: Box): boolean {
    const waiting = [box];
    for (let steps = 0; steps < MAX_STEPS; steps++) {
      const part = waiting.pop();
      if (!part) return true;
      const rect = this.#rectOverCorner(part);
      if (!rect) return false;
      const { left, top, right, bottom } = part;
      if (rect.right < right - Box.SLACK)
        waiting.push(new Box().set(rect.right, top, right, Math.min(bottom, rect.bottom)));
      if (rect.bottom < bottom - Box.SLACK)
        waiting.push(new Box().set(left, rect.bottom, right, bottom));
    }
    return false;
  }

  #rectOverCorner({ left, top, right, bottom }: Box): Box | undefined {
    const [x, y] = [left + Box.SLACK, top + Box.SLACK];
    let best: Box | undefined;
    let bestArea = -1;
    this.#index.search({ left: x, top: y, right: x, bottom: y }, (rect) => {
      if (!(rect.left <= x && x < rect.right && rect.top <= y && y < rect.bottom)) return;
      const area = (Math.min(rect.right, right) - left) * (Math.min(rect.bottom, bottom) - top);
      if (area <= bestArea) return;
      best = rect;
      bestArea = area;
    });
    return best;
  }
}

/** What covers the draws that lie within the same shaped clips. */
class Occluders {
  /** The first holds what is covered once, and the last what is hidden. */
  readonly #levels = Array.from({ length: REPAINTS_TO_HIDE }, () => new RectUnion());
  /** By the name of one more shape. */
  readonly #inner = new Map<string, Occluders>();

  /** A `sharp` draw replaces whole pixels, at any zoom. */
  add(shapes: readonly string[], box: Box, sharp: boolean): void {
    let occluders: Occluders = this;
    for (const shape of shapes) {
      const inner = occluders.#inner.get(shape) ?? new Occluders();
      occluders.#inner.set(shape, inner);
      occluders = inner;
    }
    const levels = occluders.#levels;
    const level = sharp ? levels[LAST_LEVEL] : levels.find((region) => !region.contains(box));
    level?.add(box);
  }

  hides(shapes: readonly string[], box: Box, repaints = REPAINTS_TO_HIDE): boolean {
    const levels = repaints < REPAINTS_TO_HIDE ? [repaints - 1, LAST_LEVEL] : [LAST_LEVEL];
    let occluders: Occluders | undefined = this;
    for (let depth = 0; occluders; occluders = occluders.#inner.get(shapes[depth++]))
      for (const level of levels) if (occluders.#levels[level].contains(box)) return true;
    return false;
  }
}

/** Give it records from front to back. */
export class Occlusion {
  readonly #canvas: Box;
  readonly #occluders = new Occluders();
  /** An annotation gives way only to a later one of its kind. */
  readonly #notes = new Occluders();
  readonly #overprints = new Overprints();
  readonly #doubtfulImages = new Set<Bitmap>();

  constructor(width: number, height: number) {
    this.#canvas = new Box().set(0, 0, width, height);
  }

  /** The record less its covered draws: itself if they are few, or nothing if they are all. */
  cull(record: PaintRecord): PaintRecord | undefined {
    const draws = readDraws(record);
    const kept: Draw[] = [];
    let [keptCost, droppedCost] = [0, 0];
    for (let at = draws.length - 1; at >= 0; at--) {
      const draw = draws[at];
      let cost = 4 * (draw.end - draw.start) + draw.complexity.work;
      for (let slot = draw.slot; slot < draw.endSlot; slot++) cost += record.uses[slot].cost;
      if (this.#shows(draw) && !this.#overprints.isRedundant(record, draw)) {
        kept.push(draw);
        keptCost += cost;
      } else {
        droppedCost += cost;
      }
    }
    if (kept.length === 0) return undefined;
    if (droppedCost < MIN_DROPPED_SHARE * (keptCost + droppedCost)) return record;
    const excerpt = new Excerpt();
    for (const draw of kept.reverse()) excerpt.add(record, draw);
    return excerpt.finish();
  }

  /** Counts the draw as hiding those before it, if it does. */
  add(draw: Draw): void {
    if (draw.box && this.#replaces(draw))
      this.#addOccluder(draw, draw.box, draw.clip?.shapes ?? []);
  }

  /**
   * Whether something in screen units is hidden at a zoom of 1, and so at any greater. At a lesser
   * one it may stick out, but a program that covers it does not mean to keep that fringe.
   */
  hidesUnzoomed({ unzoomedBounds, clip }: Footprint, repaints?: number): boolean {
    const box = unzoomedBounds?.clone().intersect(this.#canvas);
    return !!box && !box.isEmpty && this.#occluders.hides(clip?.shapes ?? [], box, repaints);
  }

  /** If so, it also counts the draw as hiding those before it. */
  #shows(draw: Draw): boolean {
    const { bounds, noteKind, round } = draw;
    if (bounds.isEmpty || !bounds.overlaps(this.#canvas)) return false;
    const box = bounds.clone().intersect(this.#canvas);
    const clips = draw.clip?.shapes ?? [];
    if (noteKind) {
      const names = [noteKind, ...clips, ...(draw.noteShape ? [draw.noteShape] : [])];
      if (this.#notes.hides(names, box)) return false;
      this.#notes.add(names, box, true);
      return true;
    }
    // A round rect is a rect within a shaped clip, so later ones of the same shape cover it.
    const shapes = round && !draw.paint?.shadow ? [...clips, round.shape] : clips;
    if (this.#occluders.hides(shapes, box) || this.hidesUnzoomed(draw)) return false;
    this.add(draw);
    return true;
  }

  #replaces({ paint, image }: Draw): boolean {
    if (paint?.blend === Blend.Clear) return !paint.antialias;
    if (paint?.blend === Blend.Source) return true;
    if (paint?.blend !== Blend.SourceOver || !paint.opaque) return false;
    if (!image || image.decoded || !image.opaque) return image?.opaque ?? true;
    // Its file may yet prove damaged, so it is only ever counted as one repaint.
    const isNew = !this.#doubtfulImages.has(image);
    this.#doubtfulImages.add(image);
    return isNew;
  }

  #addOccluder({ clip, paint, image, round }: Draw, whole: Box, clips: readonly string[]): void {
    const add = (shapes: readonly string[], box: Box, sharp: boolean) => {
      if (clip) box.intersect(clip.bounds);
      if (!box.intersect(this.#canvas).isEmpty) this.#occluders.add(shapes, box, sharp);
    };
    if (!round) {
      const doubtful = image !== undefined && this.#doubtfulImages.has(image);
      const unclipped = !clip || (clips.length === 0 && clip.bounds.contains(whole));
      add(clips, whole.clone(), unclipped && !paint?.antialias && !doubtful);
      return;
    }
    add([...clips, round.shape], whole.clone(), false);
    const { left, top, right, bottom } = whole;
    const inset = Math.min(round.radius, whole.width / 2, whole.height / 2);
    if (inset < round.radius) return;
    add(clips, new Box().set(left, top + inset, right, bottom - inset), false);
    add(clips, new Box().set(left + inset, top, right - inset, top + inset), false);
    add(clips, new Box().set(left + inset, bottom - inset, right - inset, bottom), false);
  }
}
