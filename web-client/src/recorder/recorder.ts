// The record that a canvas is writing. Saves, matrices and clips cost nothing until a draw needs
// them, and a record can end between any two draws: the next one sets them up again.

import type { Piece } from "../analysis/flatten.js";
import { BLACK } from "../dom/css-color.js";
import type { Clip } from "../paint/clip.js";
import { Blend, CLIP_ANTIALIAS, Op, Sampling, Shape } from "../paint/format.js";
import { type Box, IDENTITY, Matrix } from "../paint/matrix.js";
import {
  Complexity,
  LEVELS_AROUND_DRAW,
  type PaintCacheEntry,
  PaintRecord,
  type Resource,
} from "../paint/resources.js";
import { WordBuffer } from "../paint/word-buffer.js";
import { type ZoomRange, ZoomRangeWriter } from "../paint/zoom-range.js";
import type { State } from "./state.js";

/** A buffer that has grown past this is not kept for the next record. */
const MAX_KEPT_WORDS = 2 ** 20;
const RRECT_FORM_FOUR_CORNERS = 1;

export class Recorder {
  out = new WordBuffer();
  complexity = new Complexity();
  /** The cost of the resources that the open record uses. One may be counted more than once. */
  usedBytes = 0;
  /** Where the open record's last copy of its own canvas lies, in canvas pixels. */
  scrolledArea: Box | undefined = undefined;
  #slots: number[] = [];
  #uses: Resource[] = [];
  /** The matrix and clip of playback after the ops so far. Each clip has its own save. */
  readonly #matrix = new Matrix();
  #clip: Clip | undefined = undefined;
  readonly #zooms = new ZoomRangeWriter();

  /** `scratch` is true for an offscreen canvas, which may later be drawn at any scale. */
  constructor(private readonly scratch: boolean) {}

  setMatrix(matrix: Readonly<Matrix>): void {
    if (this.#matrix.equals(matrix)) return;
    this.#matrix.copy(matrix);
    const start = this.out.beginOp(Op.SetMatrix);
    this.out.matrix(matrix);
    this.out.endOp(start);
  }

  /** Sets where and at which zooms the next draw shows. */
  setClip(clip: Clip | undefined, zooms: ZoomRange): void {
    if (clip !== this.#clip) this.#changeClip(clip);
    this.#zooms.set(this.out, zooms);
  }

  restore(): void {
    this.out.emptyOp(Op.Restore);
    this.#matrix.e = Number.NaN; // so that the next draw states its own
    this.#zooms.restored();
  }

  /** Writes a placeholder that the Sender replaces with the resource's id. */
  reference(resource: Resource): void {
    this.#use(resource, 0);
  }

  /** Writes a placeholder for a path or a text blob, as the last field of the op at `start`. */
  inline(item: PaintCacheEntry, start: number): void {
    this.#use(item, this.out.length - start);
  }

  /** Like `reference`, for another canvas's content, which is drawn inside `levels` layers. */
  nest(resource: Resource, nested: Complexity, levels: number): void {
    this.reference(resource);
    this.complexity.include(nested, levels, (this.#clip?.depth ?? 0) + 1);
    this.complexity.canvasDepth = Math.max(this.complexity.canvasDepth, nested.canvasDepth + 1);
  }

  /** Moves all of another recorder's ops here, as the content of a group that is open. */
  take(group: Recorder): void {
    group.#changeClip(undefined);
    for (const [at, slot] of group.#slots.entries()) {
      this.#slots.push(this.out.length + slot);
      this.#uses.push(group.#uses[at]);
    }
    this.out.copy(group.out.ints, 0, group.out.length);
    this.usedBytes += group.usedBytes;
    this.complexity.includeGroup(group.complexity, this.#clip?.depth ?? 0);
    group.discard();
  }

  addWork(work: number): void {
    this.complexity.work += work;
    this.complexity.ownWork += work;
  }

  box({ left, top, right, bottom }: Box): void {
    this.out.rect(left, top, right, bottom);
  }

  roundRect(box: Box, radii: readonly number[]): void {
    this.box(box);
    let alike = true;
    for (let at = 2; at < 8; at++) alike &&= radii[at] === radii[at & 1];
    this.out.word(alike ? 0 : RRECT_FORM_FOUR_CORNERS);
    for (let at = 0; at < (alike ? 2 : 8); at++) this.out.float(radii[at]);
  }

  /**
   * `scale` is canvas pixels to a texel. Mipmaps are for viewers that zoom out, so they are left
   * out only where they would change what Canvas shows at the canvas's own size.
   */
  sampling({ smoothing, quality }: State, scale: number, prescaled: boolean): void {
    if (!smoothing) {
      this.out.word(Sampling.Nearest);
    } else if (quality === "high" && scale > 1) {
      this.out.word(Sampling.Cubic);
      this.out.point(1 / 3, 1 / 3);
    } else if (prescaled && scale < 1) {
      this.out.word(Sampling.Prescaled);
    } else {
      const plain = quality === "low" && scale < 1 && !this.scratch;
      this.out.word(plain ? Sampling.Linear : Sampling.Mipmapped);
    }
  }

  /** Ends the record, and starts another. */
  finish(): PaintRecord {
    this.#changeClip(undefined);
    const record = new PaintRecord(this.out.slice(), this.#slots, this.#uses, this.complexity);
    this.discard();
    return record;
  }

  discard(): void {
    if (this.out.ints.length > MAX_KEPT_WORDS) this.out = new WordBuffer();
    this.out.length = this.usedBytes = 0;
    this.complexity = new Complexity();
    this.#slots = [];
    this.#uses = [];
    this.#matrix.copy(IDENTITY);
    this.#zooms.reset();
    this.#clip = this.scrolledArea = undefined;
  }

  #use(resource: Resource, word: number): void {
    if (resource !== this.#uses.at(-1)) this.usedBytes += resource.cost;
    this.#slots.push(this.out.length);
    this.#uses.push(resource);
    this.out.word(word);
  }

  #changeClip(wanted: Clip | undefined): void {
    const missing: Clip[] = [];
    for (let node = wanted; node !== this.#clip; ) {
      if (node && node.depth > (this.#clip?.depth ?? 0)) {
        missing.push(node);
        node = node.parent;
      } else {
        this.restore();
        this.#clip = this.#clip?.parent;
      }
    }
    for (const node of missing.reverse()) this.#pushClip(node);
    this.complexity.clipDepth = Math.max(this.complexity.clipDepth, wanted?.depth ?? 0);
  }

  #pushClip(clip: Clip): void {
    const { out } = this;
    const { shape, box, radii, path } = clip;
    out.emptyOp(Op.Save);
    this.setMatrix(clip.matrix);
    const start = out.beginOp(
      path ? Op.ClipPath : shape === Shape.Rect ? Op.ClipRect : Op.ClipRRect,
    );
    out.word(CLIP_ANTIALIAS);
    if (path) this.inline(path, start);
    else if (shape === Shape.Rect) this.box(box);
    else this.roundRect(box, radii);
    out.endOp(start);
    this.#clip = clip;
  }
}

/** A record that draws `records` one after another, moved by `x` and `y`. */
export function groupRecords(records: readonly PaintRecord[], x = 0, y = 0): PaintRecord {
  const recorder = new Recorder(false);
  recorder.setMatrix(new Matrix().set(1, 0, 0, 1, x, y));
  for (const record of records) {
    const start = recorder.out.beginOp(Op.DrawRecord);
    recorder.reference(record);
    recorder.out.endOp(start);
    recorder.complexity.include(record.complexity, 1, 0);
    recorder.complexity.readsBackdrop ||= record.complexity.readsBackdrop;
  }
  return Object.assign(recorder.finish(), { isGroup: x === 0 && y === 0 });
}

/** Writes the ops of a plain copy of a canvas. */
function writeCopy(recorder: Recorder, { record, matrix, clip }: Piece, hasLayer: boolean): void {
  const { out } = recorder;
  let start = out.beginOp(hasLayer ? Op.SaveLayer : Op.Save);
  // A plain paint, with no bounds and no backdrop.
  if (hasLayer) for (const word of [Blend.SourceOver, BLACK, 0, 0]) out.word(word);
  out.endOp(start);
  start = out.beginOp(Op.ClipRect);
  out.word(0);
  recorder.box(clip);
  out.endOp(start);
  start = out.beginOp(Op.Concat);
  out.matrix(matrix);
  out.endOp(start);
  start = out.beginOp(Op.DrawRecord);
  recorder.nest(record, record.complexity, hasLayer ? LEVELS_AROUND_DRAW : 1);
  out.endOp(start);
  out.emptyOp(Op.Restore);
  recorder.addWork(hasLayer ? 2 : 1);
}

/** A record with one draw: a copy of a canvas of size `clip` that holds the pieces. */
export function joinPieces(pieces: readonly Piece[], clip: Box): PaintRecord {
  const recorder = new Recorder(false);
  for (const piece of pieces) writeCopy(recorder, piece, false);
  const erases = pieces.some(({ record }) => record.complexity.readsBackdrop);
  recorder.complexity.readsBackdrop = erases;
  const record = Object.assign(recorder.finish(), { isFlattened: true });
  writeCopy(recorder, { record, matrix: IDENTITY, clip }, erases);
  return recorder.finish();
}
