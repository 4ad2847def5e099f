// A finished record, read back as a list of draws. Recording keeps no bounds, so that only the
// canvases that need them pay for them.

import { ArrayBit, Blend, Op, Shape, VERBS_PER_WORK } from "../paint/format.js";
import { Box, IDENTITY, Matrix } from "../paint/matrix.js";
import {
  Bitmap,
  Complexity,
  type DataChunk,
  EncodedPath,
  FrameList,
  LEVELS_AROUND_DRAW,
  PaintRecord,
  plotWork,
} from "../paint/resources.js";
import { ALL_ZOOMS, type ZoomRange, zoomRange } from "../paint/zoom-range.js";
import type { TextBlob } from "../text/blob.js";
import { OpReader, WordReader } from "./op-reader.js";
import { addEffects, type Paint, readPaint, skipSampling } from "./paint-reader.js";
import { NO_STROKE, readPath, type Stroke, strokeReach } from "./path-bounds.js";

/** In canvas pixels: how far the server may move a glyph, or plot a hairline from its path. */
const SNAP_REACH = 0.5;
/** A density's aggregate, scale and domain. */
const WORDS_BEFORE_POINT_SIZE = 6;

export interface RecordedClip {
  readonly parent?: RecordedClip;
  readonly depth: number;
  /** Where its clip op starts and ends, and the op's first slot. */
  readonly start: number;
  readonly end: number;
  readonly slot: number;
  readonly matrix: Readonly<Matrix>;
  /** In canvas pixels, with its parents. */
  readonly bounds: Box;
  /** Tells apart the clips that are not upright rects, from the outermost on. Empty if none. */
  readonly shapes: readonly string[];
}

/** The ops that one call of the canvas wrote. */
export interface Draw {
  /** Its words, and its slots. */
  start: number;
  end: number;
  slot: number;
  endSlot: number;
  readonly matrix: Readonly<Matrix>;
  readonly clip?: RecordedClip;
  readonly zooms: ZoomRange;
  /** The type of its first op. */
  readonly op: Op;
  /** In canvas pixels, within the clip. What is in screen units can reach all of that. */
  bounds: Box;
  /** Only for what is in screen units: its bounds at a zoom of 1, which hold those at any greater. */
  unzoomedBounds?: Box;
  /** Also only for that: the CSS pixels by which it reaches past its points. */
  outset?: number;
  isLabel?: boolean;
  readonly complexity: Complexity;
  /** Absent if it has several ops, draws nothing, or shows only at some zooms. */
  paint?: Paint;
  /** For a draw that fills an upright rect or round rect, that in canvas pixels. */
  box?: Box;
  /** For such a round rect, its largest radius and a name for its shape. */
  round?: { radius: number; shape: string };
  image?: Bitmap;
  /** For an annotation, tells its kind from the others. */
  noteKind?: string;
  /** Names its shape, unless that is an upright rect. */
  noteShape?: string;
  /** Whether, apart from the records in `copies`, it only puts whole pixels on whole pixels. */
  onPixels: boolean;
  copies?: PaintRecord[];
  /** From the pixels of those to this canvas's. */
  copyMatrix?: Readonly<Matrix>;
}

const pathNumbers = new WeakMap<EncodedPath, number>();
let lastPathNumber = 0;

function numberOf(path: EncodedPath): number {
  if (!pathNumbers.has(path)) pathNumbers.set(path, ++lastPathNumber);
  return pathNumbers.get(path) ?? 0;
}

function nameOf({ a, b, c, d, e, f }: Readonly<Matrix>, ...numbers: number[]): string {
  return [a, b, c, d, e, f, ...numbers].join();
}

function isWholeShift({ a, b, c, d, e, f }: Readonly<Matrix>): boolean {
  return a === 1 && b === 0 && c === 0 && d === 1 && Number.isInteger(e) && Number.isInteger(f);
}

class DrawReader {
  readonly draws: Draw[] = [];
  readonly #reader: OpReader;
  #matrix: Readonly<Matrix> = IDENTITY;
  #clip?: RecordedClip;
  #zooms = ALL_ZOOMS;

  /** Reads to the end of the record, or of the pinned group that the reader is in. */
  constructor(reader: OpReader) {
    this.#reader = reader;
    while (reader.peek() !== undefined) {
      const op = reader.next();
      if (op === Op.Restore && !this.#clip) return;
      // The recorder states the matrix and the zooms anew after the restore that ends a clip.
      if (op === Op.SetMatrix) this.#matrix = reader.matrix();
      else if (op === Op.SetZoomRange)
        this.#zooms = zoomRange(reader.float(), reader.float() || Infinity);
      else if (op === Op.Restore) this.#clip = this.#clip?.parent;
      else if (op === Op.Save && this.#startsClip()) this.#readClip();
      else this.#readDraw(op);
    }
  }

  /** The save around a copy of a canvas is followed by a clip and a concat, or by an animation. */
  #startsClip(): boolean {
    const { ints, end } = this.#reader;
    const op = ints[end] & 255;
    const isCopy = op === Op.ClipRect && (ints[end + (ints[end] >>> 10)] & 255) === Op.Concat;
    return !isCopy && op !== Op.DrawSkottie;
  }

  #readClip(): void {
    const reader = this.#reader;
    if (reader.peek() === Op.SetMatrix) {
      reader.next();
      this.#matrix = reader.matrix();
    }
    const [matrix, parent, start] = [this.#matrix, this.#clip, reader.end];
    const op = reader.next();
    const { slot, end } = reader;
    reader.skip(1);
    let bounds: Box;
    let shape: string | undefined;
    if (op === Op.ClipPath) {
      const path = reader.resource() as EncodedPath;
      bounds = readPath(new WordReader(path.words), NO_STROKE).bounds;
      shape = nameOf(matrix, numberOf(path));
    } else {
      bounds = reader.box();
      const radii = op === Op.ClipRRect ? reader.radii() : [];
      if (op === Op.ClipRRect || !matrix.rectStaysRect)
        shape = nameOf(matrix, bounds.left, bounds.top, bounds.right, bounds.bottom, ...radii);
    }
    bounds.transform(matrix);
    if (parent) bounds.intersect(parent.bounds);
    const outer = parent?.shapes ?? [];
    const shapes = shape ? [...outer, shape] : outer;
    const depth = (parent?.depth ?? 0) + 1;
    this.#clip = { parent, depth, start, end, slot, matrix, bounds, shapes };
  }

  #readDraw(op: Op): void {
    const reader = this.#reader;
    const clip = this.#clip;
    const draw: Draw = {
      start: reader.at - 1,
      end: 0,
      slot: reader.slot,
      endSlot: 0,
      matrix: this.#matrix,
      clip,
      zooms: this.#zooms,
      op,
      bounds: Box.nothing(),
      complexity: new Complexity(),
      onPixels: !clip || (clip.shapes.length === 0 && clip.bounds.isWhole),
    };
    draw.complexity.clipDepth = clip?.depth ?? 0;
    draw.bounds = this.#readOp(op, draw, this.#matrix, 0);
    if (clip) draw.bounds.intersect(clip.bounds);
    if (draw.outset !== undefined) {
      draw.unzoomedBounds = draw.bounds;
      draw.bounds = clip?.bounds.clone() ?? Box.everything();
    }
    if (op === Op.Save || op === Op.SaveLayer) draw.paint = draw.box = undefined;
    if (draw.zooms !== ALL_ZOOMS) {
      draw.paint = draw.box = draw.round = undefined;
      draw.onPixels = false;
      draw.noteKind &&= `${draw.noteKind} ${draw.zooms.min} ${draw.zooms.max}`;
    }
    draw.end = reader.end;
    draw.endSlot = reader.slotAfter();
    this.draws.push(draw);
  }

  /** Returns the op's bounds at a zoom of 1. It lies inside `levels` layers. */
  #readOp(op: Op, draw: Draw, matrix: Readonly<Matrix>, levels: number): Box {
    const reader = this.#reader;
    if (op === Op.Save) return this.#readGroup(draw, matrix, levels);
    if (op === Op.SavePinned) return this.#readPinned(draw, matrix);
    if (op === Op.DrawRecord || op === Op.DrawSkottie)
      return this.#readNested(draw, matrix, levels);
    if (op === Op.Annotate || op === Op.CustomData || op === Op.AnnotatePath)
      return this.#readNote(op, draw, matrix).transform(matrix);
    const { complexity } = draw;
    const workBefore = complexity.work;
    const paint = readPaint(reader);
    const nodes = paint.filter?.nodes ?? 0;
    if (paint.pattern) nest(draw, paint.pattern.complexity, LEVELS_AROUND_DRAW + levels);
    const bounds =
      op === Op.SaveLayer
        ? this.#readGroup(draw, matrix, levels + LEVELS_AROUND_DRAW + nodes)
        : this.#readLeaf(op, draw, paint, matrix);
    const repeats = (paint.shadow ? 2 : 1) * (paint.filter?.paths ?? 1);
    addWork(draw, (repeats - 1) * (complexity.work - workBefore) + repeats * nodes);
    const putsOpaquePixels = paint.blend === Blend.Source && draw.image?.isKnownOpaque;
    complexity.readsBackdrop ||= paint.blend !== Blend.SourceOver && !putsOpaquePixels;
    draw.onPixels &&= !paint.shadow && !paint.filter && !paint.shaded;
    draw.paint = paint;
    return addEffects(bounds, paint);
  }

  #readNote(op: Op, draw: Draw, matrix: Readonly<Matrix>): Box {
    const reader = this.#reader;
    draw.onPixels = false;
    if (op !== Op.AnnotatePath) {
      const box = reader.box();
      draw.noteKind = op === Op.Annotate ? `note ${reader.word()}` : "id";
      if (!matrix.rectStaysRect)
        draw.noteShape = nameOf(matrix, box.left, box.top, box.right, box.bottom);
      return box;
    }
    const skipText = () => {
      const length = reader.word();
      reader.skip(Math.ceil(length / 4));
      return length > 0;
    };
    draw.noteKind = `path ${[reader.word() !== 0, skipText(), skipText()]}`;
    const path = reader.resource() as EncodedPath;
    draw.noteShape = nameOf(matrix, numberOf(path));
    return readPath(new WordReader(path.words), NO_STROKE).bounds;
  }

  #readPinned(draw: Draw, matrix: Readonly<Matrix>): Box {
    const reader = this.#reader;
    const [x, y] = [reader.double(), reader.double()];
    draw.isLabel = reader.word() !== 0;
    const group = new Complexity();
    const bounds = new Box();
    for (const inner of new DrawReader(reader).draws) {
      group.includeDraw(inner.complexity);
      bounds.unite(inner.unzoomedBounds ?? inner.bounds);
    }
    draw.complexity.includeGroup(group, draw.clip?.depth ?? 0);
    draw.onPixels = false;
    draw.outset = SNAP_REACH;
    return bounds.translate(matrix.mapX(x, y), matrix.mapY(x, y)).outset(draw.outset);
  }

  /** Reads up to the restore. */
  #readGroup(draw: Draw, outer: Readonly<Matrix>, levels: number): Box {
    const reader = this.#reader;
    const bounds = Box.nothing();
    let matrix = outer;
    let clip: Box | undefined;
    for (let op = reader.next(); op !== Op.Restore; op = reader.next()) {
      if (op === Op.SetMatrix) {
        matrix = reader.matrix();
      } else if (op === Op.Concat) {
        matrix = new Matrix().copy(matrix).concat(reader.matrix());
      } else if (op === Op.ClipRect) {
        reader.skip(1);
        clip = reader.box().transform(matrix);
        draw.onPixels &&= clip.isWhole;
      } else {
        bounds.unite(this.#readOp(op, draw, matrix, levels));
      }
    }
    return clip ?? bounds;
  }

  #readNested(draw: Draw, matrix: Readonly<Matrix>, levels: number): Box {
    const nested = this.#reader.resource() as PaintRecord | FrameList;
    nest(draw, nested.complexity, Math.max(levels, 1));
    addWork(draw, 1);
    draw.onPixels &&= nested instanceof PaintRecord && isWholeShift(matrix);
    if (nested instanceof FrameList) return this.#reader.box().transform(matrix);
    draw.copies = [...(draw.copies ?? []), nested];
    draw.copyMatrix = matrix;
    return Box.everything();
  }

  #readLeaf(op: Op, draw: Draw, paint: Paint, matrix: Readonly<Matrix>): Box {
    const reader = this.#reader;
    const stroke = paint.hasScreenStroke ? { ...paint.stroke, halfWidth: 0 } : paint.stroke;
    if (paint.hasScreenStroke) draw.outset = strokeReach(paint.stroke);
    const filled = stroke === NO_STROKE;
    let bounds: Box;
    if (op === Op.DrawColor) {
      addWork(draw, 1);
      draw.box = Box.everything();
      return Box.everything();
    }
    if (op === Op.DrawDensity || op === Op.DrawSeries) bounds = this.#readPlot(op, draw, paint);
    else if (op === Op.DrawImageRect) bounds = this.#readImage(draw, matrix);
    else if (op === Op.DrawTextBlob) bounds = this.#readText(draw, stroke);
    else if (op === Op.DrawInstances) bounds = this.#readInstances(draw, stroke);
    else bounds = this.#readShape(SHAPE_OF_OP.get(op) ?? Shape.Path, draw, stroke, matrix);
    const { left, top, right, bottom } = bounds;
    bounds.transform(matrix).outset(draw.outset ?? 0);

    const upright = filled && matrix.rectStaysRect;
    if (upright && (op === Op.DrawRect || op === Op.DrawImageRect)) draw.box = bounds.clone();
    draw.onPixels &&= draw.box?.isWhole ?? false;
    if (upright && op === Op.DrawRRect) {
      const radii = reader.radii();
      const radius = Math.max(...radii) * matrix.largestStretch;
      draw.box = bounds.clone();
      draw.round = { radius, shape: nameOf(matrix, left, top, right, bottom, ...radii) };
    }
    if (op === Op.DrawTextBlob) return bounds.outset(SNAP_REACH);
    // A shape's own stroke was widened to a hairline's; instances differ in size.
    return op === Op.DrawInstances && !filled ? bounds.outset(2 * SNAP_REACH) : bounds;
  }

  #readShape(shape: Shape, draw: Draw, given: Stroke, matrix?: Readonly<Matrix>): Box {
    const reader = this.#reader;
    const thinnest = matrix && given !== NO_STROKE ? SNAP_REACH / matrix.largestStretch : 0;
    const stroke = given.halfWidth < thinnest ? { ...given, halfWidth: thinnest } : given;
    addWork(draw, 1);
    if (shape !== Shape.Path) return reader.box().outset(stroke.halfWidth);
    const cached = reader.resource();
    const source = cached instanceof EncodedPath ? new WordReader(cached.words) : reader;
    const { bounds, verbCount } = readPath(source, stroke);
    addWork(draw, Math.floor(verbCount / VERBS_PER_WORK));
    return bounds;
  }

  #readImage(draw: Draw, matrix: Readonly<Matrix>): Box {
    const reader = this.#reader;
    const image = reader.resource();
    skipSampling(reader);
    const [source, target] = [reader.box(), reader.box()];
    const sameSize = source.width === target.width && source.height === target.height;
    draw.onPixels &&= sameSize && source.isWhole && isWholeShift(matrix);
    if (image instanceof Bitmap) draw.image = image;
    addWork(draw, 1);
    return target;
  }

  #readText(draw: Draw, stroke: Stroke): Box {
    const reader = this.#reader;
    const [x, y] = [reader.float(), reader.float()];
    const blob = reader.resource() as TextBlob;
    addWork(draw, blob.glyphCount);
    return blob.inkBounds.clone().translate(x, y).outset(strokeReach(stroke));
  }

  #readPlot(op: Op, draw: Draw, { stroke }: Paint): Box {
    const reader = this.#reader;
    const chunks = reader.record.uses.slice(reader.slot, reader.slotAfter()) as DataChunk[];
    addWork(draw, plotWork(chunks));
    if (op === Op.DrawDensity) reader.skip(WORDS_BEFORE_POINT_SIZE);
    draw.outset = SNAP_REACH + (op === Op.DrawDensity ? reader.float() / 2 : stroke.halfWidth);
    return chunks.reduce((bounds, chunk) => bounds.unite(chunk.bounds), Box.nothing());
  }

  #readInstances(draw: Draw, stroke: Stroke): Box {
    const reader = this.#reader;
    const workBefore = draw.complexity.work;
    const kind = reader.word();
    const shape = this.#readShape(kind, draw, stroke);
    if (kind === Shape.RRect) reader.radii();
    const [count, arrays] = [reader.word(), reader.word()];
    addWork(draw, (count - 1) * (draw.complexity.work - workBefore));
    const sizes = reader.at + count * (arrays & ArrayBit.Colors ? 3 : 2);
    const bounds = Box.nothing();
    const inScreenUnits = (arrays & ArrayBit.ScreenUnits) !== 0;
    let largest = 0;
    for (let at = 0; at < count; at++) {
      const given = arrays & ArrayBit.Sizes ? reader.floats[sizes + at] : 1;
      const size = inScreenUnits ? 0 : given;
      largest = Math.max(largest, given);
      const [x, y] = [reader.float(), reader.float()];
      bounds.include(x + size * shape.left, y + size * shape.top, 0, 0);
      bounds.include(x + size * shape.right, y + size * shape.bottom, 0, 0);
    }
    const radius = Math.max(-shape.left, -shape.top, shape.right, shape.bottom);
    if (inScreenUnits) draw.outset = (draw.outset ?? 0) + largest * radius;
    return bounds;
  }
}

const SHAPE_OF_OP = new Map([
  [Op.DrawRect, Shape.Rect],
  [Op.DrawOval, Shape.Oval],
  [Op.DrawRRect, Shape.RRect],
]);

function addWork({ complexity }: Draw, work: number): void {
  complexity.work += work;
  complexity.ownWork += work;
}

function nest({ complexity, clip }: Draw, nested: Complexity, levels: number): void {
  complexity.include(nested, levels, (clip?.depth ?? 0) + 1);
  complexity.canvasDepth = Math.max(complexity.canvasDepth, nested.canvasDepth + 1);
}

export function readDraws(record: PaintRecord): Draw[] {
  return new DrawReader(new OpReader(record)).draws;
}
