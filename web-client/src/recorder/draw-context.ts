// Turns draws into paint ops, with the clip, matrix, paint and layers that the state asks for.

import { cropRecord } from "../analysis/crop.js";
import { BLACK, multiplyAlpha, TRANSPARENT } from "../dom/css-color.js";
import { deviceRectOf } from "../paint/clip.js";
import {
  Blend,
  CAPS,
  CLIP_ANTIALIAS,
  type FillRule,
  Inline,
  Op,
  PaintBit,
  Shape,
  UNBOUNDED_BLENDS,
  VERBS_PER_WORK,
} from "../paint/format.js";
import { Box, IDENTITY, Matrix } from "../paint/matrix.js";
import type { Outline } from "../paint/outline.js";
import type { PaintImage, Snapshot } from "../paint/paint-image.js";
import { repeatedPath, sharedPath } from "../paint/path-table.js";
import {
  Bitmap,
  type Complexity,
  type FrameList,
  LEVELS_AROUND_DRAW,
  type PaintCacheEntry,
  type PaintRecord,
  type Resource,
} from "../paint/resources.js";
import { snapRect } from "../paint/snap.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import { ALL_ZOOMS } from "../paint/zoom-range.js";
import type { DisplayList } from "./display-list.js";
import type { Recorder } from "./recorder.js";
import type { State } from "./state.js";

/** A path with fewer verbs is barely longer than a cache id, so caching it gains nothing. */
const MIN_CACHED_VERBS = 5;
/** A longer path always goes through the cache: only the Sender writes op sizes over 24 bits. */
const MAX_UNCACHED_VERBS = 2 ** 18;
/**
 * Until a canvas holds this many times the work of another, a cropped copy names all of that other.
 * A view that scrolls over it then sends no ops again.
 */
const MAX_WHOLE_COPIES = 8;
/** Less work than this is not worth a record for each crop. */
const MIN_CROPPED_WORK = 64;
const SQUARE_CAP = CAPS.indexOf("square");
const OP_OF_SHAPE = {
  [Shape.Rect]: Op.DrawRect,
  [Shape.Oval]: Op.DrawOval,
  [Shape.RRect]: Op.DrawRRect,
  [Shape.Path]: Op.DrawPath,
};

const mapped = new Box();
const placement = new Matrix();

export class DrawContext {
  readonly recorder: Recorder;
  /** The blend mode and shadow for the current draw's ops, unless a layer applies them instead. */
  #blend = Blend.SourceOver;
  #shadowed = false;
  /** The current draw's layer: its filter's node count, and how many times it draws its content. */
  #layer?: { nodes: number; repeats: number; workBefore: number };

  /** An `opaque` canvas is black where another is transparent. */
  constructor(
    readonly displayList: DisplayList,
    readonly opaque: boolean,
  ) {
    this.recorder = displayList.recorder;
  }

  clearAll(): void {
    this.displayList.clear();
    if (!this.opaque) return;
    this.recorder.out.endOp(this.#beginClearing(Op.DrawColor));
  }

  clear(state: State, box: Box): void {
    if (!state.matrix.invertible || this.displayList.empty) return;
    if (this.#clearsEverything(state, box)) {
      this.clearAll();
      return;
    }
    this.place(state);
    this.displayList.addCover();
    const start = this.#beginClearing(Op.DrawRect);
    this.recorder.box(box);
    this.recorder.out.endOp(start);
    this.displayList.endDraw();
  }

  fillRect(state: State, box: Box): void {
    const isOpaque = state.fillShader ? state.fillShader.opaque : state.fillColor >>> 24 === 255;
    if (isOpaque) this.#discardIfOccluded(state, box);
    if (!this.begin(state)) return;
    if (isOpaque) this.displayList.addCover();
    const start = this.beginOp(Op.DrawRect, state, false);
    this.recorder.box(box);
    if (isOpaque && this.#fillsScrolledStrip(state, box))
      snapRect(this.recorder.out, start, state.matrix);
    this.endOp(start, 1);
    this.end();
  }

  /** `owner` is the Path2D that the outline belongs to, if any, which caches its encoding. */
  path(
    state: State,
    outline: Outline,
    stroke: boolean,
    rule: FillRule,
    owner?: { encoded(rule: FillRule): PaintCacheEntry },
    matrix = state.matrix,
  ): void {
    if (outline.isPoint || !this.begin(state, matrix)) return;
    const shape = this.shapeOf(state, outline, stroke);
    const start = this.beginOp(OP_OF_SHAPE[shape], state, stroke);
    if (shape !== Shape.Path) this.simpleShape(shape, outline);
    else if (owner) this.recorder.inline(owner.encoded(rule), start);
    else this.#pathField(outline, rule, start);
    this.endOp(start, 1 + Math.floor(outline.verbCount / VERBS_PER_WORK));
    this.end();
  }

  /** The simplest shape that draws the same. An open or dashed stroke has to remain a path. */
  shapeOf(state: State, outline: Outline, stroke: boolean): Shape {
    const shape = outline.classify();
    if (!stroke || shape === Shape.Path) return shape;
    const seamless = outline.closed || (shape === Shape.Oval && state.cap !== SQUARE_CAP);
    return seamless && !state.dashed ? shape : Shape.Path;
  }

  simpleShape(shape: Shape, outline: Outline): void {
    if (shape === Shape.RRect) this.recorder.roundRect(outline.box, outline.radii);
    else this.recorder.box(outline.box);
  }

  /** Call between `begin` and `end`. */
  text(
    state: State,
    stroke: boolean,
    blob: PaintCacheEntry,
    glyphCount: number,
    x: number,
    y: number,
  ): void {
    const start = this.beginOp(Op.DrawTextBlob, state, stroke);
    this.recorder.out.point(x, y);
    this.recorder.inline(blob, start);
    this.endOp(start, glyphCount);
  }

  /** A whole draw, for a blob of one blank glyph. Of the state it takes the matrix and the clip. */
  invisibleText(state: State, blob: PaintCacheEntry, x: number, y: number): void {
    const out = this.place(state);
    this.displayList.addDrawBounds(undefined);
    const start = out.beginOp(Op.DrawTextBlob);
    out.word(Blend.SourceOver);
    out.word(0xff000000);
    out.point(x, y);
    this.recorder.inline(blob, start);
    out.endOp(start);
    this.recorder.addWork(1);
    this.displayList.endDraw();
  }

  /** Draws an image as a whole draw. `source` must lie within the image. */
  image(state: State, given: PaintImage, source: Box, target: Box): void {
    const paintImage = state.sampled(given);
    if (paintImage instanceof Bitmap && this.displayList.isSurelyOpaque(paintImage))
      this.#discardIfOccluded(state, target);
    const scrolls = this.displayList.isCopiedAgain(paintImage) && isPlain(state);
    if (!this.begin(state)) return;
    this.paintImage(state, paintImage, source, target);
    if (scrolls) {
      const canvas = new Box().set(0, 0, this.displayList.width, this.displayList.height);
      this.recorder.scrolledArea = canvas.intersect(mapped.setMapped(target, state.matrix));
    }
    this.end();
  }

  /** Call between `begin` and `end`. */
  paintImage(state: State, paintImage: PaintImage, source: Box, target: Box): void {
    const { recorder } = this;
    const { out } = recorder;
    const scaleX = (target.right - target.left) / (source.right - source.left);
    const scaleY = (target.bottom - target.top) / (source.bottom - source.top);
    // Axis-aligned images snap to pixels, as in Chromium, so that neighbours leave no seam.
    const antialias = !state.matrix.rectStaysRect || isThin(mapped.setMapped(target, state.matrix));
    if (paintImage instanceof Bitmap) {
      const start = out.beginOp(Op.DrawImageRect);
      this.plainPaint(state, antialias ? PaintBit.Antialias : 0);
      recorder.reference(paintImage);
      recorder.sampling(state, state.scale * Math.min(scaleX, scaleY), paintImage.prescaled);
      recorder.box(source);
      recorder.box(target);
      out.word(0);
      this.endOp(start, 1);
      return;
    }
    const record = this.#shownOf(paintImage, source);
    const levels = this.#beginNested(state, record.complexity);
    let start = out.beginOp(Op.ClipRect);
    out.word(antialias ? CLIP_ANTIALIAS : 0);
    recorder.box(target);
    out.endOp(start);
    const x = target.left - source.left * scaleX;
    const y = target.top - source.top * scaleY;
    start = out.beginOp(Op.Concat);
    out.matrix(placement.set(scaleX, 0, 0, scaleY, x, y));
    out.endOp(start);
    this.#endNested(out.beginOp(Op.DrawRecord), record, record.complexity, levels);
  }

  animation(state: State, frames: FrameList, progress: number, target: Box): void {
    if (!this.begin(state)) return;
    const { out } = this.recorder;
    const levels = this.#beginNested(state, frames.complexity);
    this.#endNested(out.beginOp(Op.DrawSkottie), frames, frames.complexity, levels, () => {
      this.recorder.box(target);
      out.float(progress);
    });
    this.end();
  }

  /** Readies the record for an op under the state's clip and matrix. */
  place(state: State, matrix = state.matrix): WordBuffer {
    this.displayList.beginDraw();
    this.recorder.setClip(state.clip, state.zooms);
    this.recorder.setMatrix(matrix);
    return this.recorder.out;
  }

  /**
   * Starts a draw, or returns false if nothing of it would show. If it has several ops, `asGroup`
   * makes them blend and cast their shadow as one.
   */
  begin(state: State, matrix = state.matrix, asGroup = false): boolean {
    if (!matrix.invertible) return false;
    this.displayList.beginDraw();
    this.#blend = state.blend;
    this.#shadowed = state.hasShadow;
    const plain = this.#blend === Blend.SourceOver && !this.#shadowed && !state.filter.graph;
    if (plain) this.recorder.setClip(state.clip, state.zooms);
    else this.#beginEffects(state, asGroup);
    this.displayList.addDrawBounds(state.clip);
    this.recorder.setMatrix(matrix);
    return true;
  }

  end(): void {
    if (this.#layer) {
      const { nodes, repeats, workBefore } = this.#layer;
      const { complexity } = this.recorder;
      this.recorder.addWork((repeats - 1) * (complexity.work - workBefore) + repeats * nodes);
      this.recorder.restore();
      this.#layer = undefined;
    }
    this.displayList.endDraw();
  }

  /** Writes an op's header and its paint. */
  beginOp(op: Op, state: State, stroke: boolean): number {
    const { out } = this.recorder;
    const start = out.reserve(3);
    let shader = stroke ? state.strokeShader : state.fillShader;
    let color = stroke ? state.strokeColor : state.fillColor;
    let word = this.#blend | PaintBit.Antialias;
    if (shader) {
      color = shader.visible ? BLACK : TRANSPARENT;
      if (color === TRANSPARENT) shader = undefined;
      else word |= PaintBit.Shader | shader.paintBits;
    }
    if (stroke) {
      word |= PaintBit.Stroke | PaintBit.Width | PaintBit.MiterLimit;
      word |= (state.cap << PaintBit.CapShift) | (state.join << PaintBit.JoinShift);
      if (state.screenLines) word |= PaintBit.ScreenStroke;
      out.point(state.lineWidth, state.miterLimit);
    }
    if (this.#shadowed) word |= writeShadow(out, state);
    if (stroke && state.dashed) word |= writeDash(out, state);
    shader?.write(this.recorder, state);
    const { ints } = out;
    ints[start] = op;
    ints[start + 1] = word;
    ints[start + 2] = multiplyAlpha(color, state.alpha);
    return start;
  }

  endOp(start: number, work: number): void {
    this.recorder.out.endOp(start);
    this.recorder.addWork(this.#shadowed ? 2 * work : work);
  }

  #shownOf({ record, width, height }: Snapshot, source: Box): PaintRecord {
    const { work } = record.complexity;
    const isCheap = work < MIN_CROPPED_WORK || this.displayList.work < MAX_WHOLE_COPIES * work;
    return isCheap || source.covers(width, height) ? record : cropRecord(record, source);
  }

  #beginEffects(state: State, asGroup: boolean): void {
    const { recorder } = this;
    const { graph, nodes, paths } = state.filter;
    if (this.#blend === Blend.Source) {
      // "copy" clears all that the clip lets it, and with that its own shadow.
      this.#blend = Blend.SourceOver;
      this.#shadowed = false;
      recorder.setClip(state.clip, state.zooms);
      recorder.setMatrix(IDENTITY);
      if (state.clip || state.zooms !== ALL_ZOOMS)
        recorder.out.endOp(this.#beginClearing(Op.DrawColor));
      else this.clearAll();
    }
    recorder.setClip(state.clip, state.zooms);
    recorder.complexity.readsBackdrop ||= this.#blend !== Blend.SourceOver;
    if (!graph && !asGroup && (UNBOUNDED_BLENDS & (1 << this.#blend)) === 0) return;

    // A filter's lengths are in canvas pixels, whatever the matrix.
    recorder.setMatrix(IDENTITY);
    const { out } = recorder;
    const start = out.beginOp(Op.SaveLayer);
    out.word(this.#blend | (this.#shadowed ? PaintBit.Shadow : 0) | (graph ? PaintBit.Filter : 0));
    out.word(BLACK);
    if (this.#shadowed) writeShadow(out, state);
    if (graph) out.copy(graph);
    this.#endLayerOp(start);
    this.#layer = {
      nodes,
      repeats: paths * (this.#shadowed ? 2 : 1),
      workBefore: recorder.complexity.work,
    };
    this.#blend = Blend.SourceOver;
    this.#shadowed = false;
  }

  #endLayerOp(start: number): void {
    const { out } = this.recorder;
    out.word(0); // no bounds
    out.word(0); // no backdrop
    this.endOp(start, 1);
  }

  /** A paint with no style: only the alpha, the blend mode and the shadow. */
  plainPaint(state: State, bits: number): void {
    const { out } = this.recorder;
    out.word(this.#blend | bits | (this.#shadowed ? PaintBit.Shadow : 0));
    out.word(multiplyAlpha(BLACK, state.alpha));
    if (this.#shadowed) writeShadow(out, state);
  }

  /**
   * Returns the levels that the content will be inside. Source-over is associative, so plain
   * content on a plain state needs no layer.
   */
  #beginNested(state: State, nested: Complexity): number {
    const { out } = this.recorder;
    const isolated =
      nested.readsBackdrop || this.#blend !== Blend.SourceOver || this.#shadowed || state.alpha < 1;
    if (isolated) {
      const start = out.beginOp(Op.SaveLayer);
      this.plainPaint(state, 0);
      this.#endLayerOp(start);
    } else {
      out.emptyOp(Op.Save);
    }
    return isolated || this.#layer ? LEVELS_AROUND_DRAW + state.filter.nodes : 1;
  }

  #endNested(
    start: number,
    resource: Resource,
    nested: Complexity,
    levels: number,
    rest?: () => void,
  ): void {
    const { recorder } = this;
    recorder.nest(resource, nested, levels);
    if (this.#shadowed) recorder.complexity.work += nested.work;
    rest?.();
    this.endOp(start, 1);
    recorder.out.emptyOp(Op.Restore);
  }

  #beginClearing(op: Op): number {
    const { recorder } = this;
    const start = recorder.out.beginOp(op);
    recorder.out.word(this.opaque ? Blend.SourceOver : Blend.Clear);
    recorder.out.word(BLACK);
    recorder.addWork(1);
    recorder.complexity.readsBackdrop ||= !this.opaque;
    return start;
  }

  #pathField(outline: Outline, rule: FillRule, opStart: number): void {
    const { out } = this.recorder;
    if (outline.verbCount > MAX_UNCACHED_VERBS) {
      this.recorder.inline(sharedPath(outline, rule), opStart);
      return;
    }
    const field = out.length;
    out.word(Inline.Uncached);
    outline.write(out, rule);
    const repeated = outline.verbCount >= MIN_CACHED_VERBS && repeatedPath(out, field + 1);
    if (!repeated) return;
    out.length = field;
    this.recorder.inline(repeated, opStart);
  }

  /** The copy beside such a strip snaps to pixels, so antialiasing would let the last frame through. */
  #fillsScrolledStrip(state: State, box: Box): boolean {
    const area = this.recorder.scrolledArea;
    return !!area && isPlain(state) && mapped.setMapped(box, state.matrix).containsSideOf(area);
  }

  #coversCanvas({ clip, matrix, zooms }: State, box: Box): boolean {
    const { width, height } = this.displayList;
    const isEverywhere = !clip && zooms === ALL_ZOOMS;
    return (
      isEverywhere && matrix.rectStaysRect && mapped.setMapped(box, matrix).covers(width, height)
    );
  }

  /** A letterboxed animation clips to its frame, and clears only that. */
  #clearsEverything({ clip, matrix, zooms }: State, box: Box): boolean {
    const frame = clip?.parent ? undefined : deviceRectOf(clip);
    if (!matrix.rectStaysRect || (clip && !frame) || zooms !== ALL_ZOOMS) return false;
    mapped.setMapped(box, matrix);
    return this.displayList.isWithin(frame ? mapped.intersect(frame) : mapped);
  }

  /** Call before an opaque draw over `box`. If it covers the canvas, earlier draws are dropped. */
  #discardIfOccluded(state: State, box: Box): void {
    const replaces = state.alpha === 1 && state.blend === Blend.SourceOver && !state.filter.graph;
    if (replaces && this.#coversCanvas(state, box) && state.matrix.invertible)
      this.displayList.clear();
  }
}

function isPlain({ alpha, blend, filter, hasShadow, matrix }: State): boolean {
  const hasEffects = alpha < 1 || blend !== Blend.SourceOver || !!filter.graph || hasShadow;
  return !hasEffects && matrix.rectStaysRect;
}

function isThin({ left, top, right, bottom }: Box): boolean {
  return right - left < 1 || bottom - top < 1;
}

function writeShadow(out: WordBuffer, state: State): PaintBit {
  out.color(state.shadowColor);
  out.point(state.shadowX, state.shadowY);
  out.float(state.shadowBlur / 2);
  return PaintBit.Shadow;
}

function writeDash(out: WordBuffer, { dash, dashOffset }: State): PaintBit {
  out.float(dashOffset);
  out.word(dash.length);
  for (const length of dash) out.float(length);
  return PaintBit.Dash;
}
