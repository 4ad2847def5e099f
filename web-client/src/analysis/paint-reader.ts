// Reads back a paint, for what it says about the pixels that its draw can change.

import {
  type Blend,
  CAPS,
  ColorStep,
  FilterKind,
  JOINS,
  PaintBit,
  Sampling,
  ShaderKind,
  UNBOUNDED_BLENDS,
} from "../paint/format.js";
import { Box } from "../paint/matrix.js";
import { EncodedGradient, PaintRecord } from "../paint/resources.js";
import { type OpReader, WordReader } from "./op-reader.js";
import { NO_STROKE, type Stroke } from "./path-bounds.js";

/** In sigmas, as on the server. */
const BLUR_REACH = 3;
/** The centres, radii and angles of a gradient, and its flag. */
const GRADIENT_GEOMETRY_WORDS = 9;
const TABLE_WORDS = 256;

export interface Paint {
  blend: Blend;
  antialias: boolean;
  opaque: boolean;
  stroke: Stroke;
  hasScreenStroke: boolean;
  shaded: boolean;
  /** The canvas that its pattern repeats. */
  pattern?: PaintRecord;
  shadow?: { x: number; y: number; reach: number };
  /** `reach` is infinite if it can colour what was transparent. */
  filter?: { nodes: number; paths: number; reach: number };
}

export function skipSampling(reader: WordReader): void {
  if (reader.word() === Sampling.Cubic) reader.skip(2);
}

/** Reads what follows the kind, and returns whether all of the plane is opaque. */
function readGradient(reader: WordReader, kind: ShaderKind): boolean {
  reader.matrix();
  reader.skip(GRADIENT_GEOMETRY_WORDS);
  let opaque = kind !== ShaderKind.Conical;
  for (let stops = reader.word(); stops > 0; stops--) {
    reader.skip(4);
    opaque = reader.float() === 1 && opaque;
  }
  return opaque;
}

function readShader(reader: OpReader, paint: Paint): void {
  const cached = reader.resource();
  const source = cached instanceof EncodedGradient ? new WordReader(cached.words) : reader;
  const kind = source.word() & 255;
  if (kind < ShaderKind.Image) {
    paint.opaque = readGradient(source, kind) && paint.opaque;
    return;
  }
  paint.opaque = false;
  reader.matrix();
  skipSampling(reader);
  const repeated = reader.resource();
  if (!(repeated instanceof PaintRecord)) return;
  paint.pattern = repeated;
  reader.box();
}

/** Returns whether the filter leaves transparent pixels transparent. */
function readColorFilter(reader: WordReader): boolean {
  reader.skip(1);
  const step = reader.word();
  const start = reader.at;
  if (step === ColorStep.Matrix) {
    reader.skip(20);
    return reader.floats[start + 19] <= 0;
  }
  reader.skip(step === ColorStep.Table ? TABLE_WORDS : 5);
  return step !== ColorStep.Table || (reader.ints[start + (3 * TABLE_WORDS) / 4] & 255) === 0;
}

function readFilter(reader: WordReader): Paint["filter"] {
  const filter = { nodes: reader.word(), paths: 1, reach: 0 };
  for (let node = 0; node < filter.nodes; node++) {
    const kind = reader.word();
    reader.skip(reader.word());
    if (kind === FilterKind.Blur) {
      filter.reach += BLUR_REACH * Math.max(reader.float(), reader.float());
    } else if (kind === FilterKind.Matrix) {
      const { e, f } = reader.matrix();
      filter.reach += Math.ceil(Math.max(Math.abs(e), Math.abs(f)));
      skipSampling(reader);
    } else if (kind === FilterKind.Merge) {
      filter.paths *= 2;
    } else if (!readColorFilter(reader)) {
      filter.reach = Infinity;
    }
  }
  return filter;
}

export function readPaint(reader: OpReader): Paint {
  const bits = reader.word();
  const paint: Paint = {
    blend: bits & 255,
    antialias: (bits & PaintBit.Antialias) !== 0,
    opaque: reader.word() >>> 24 === 255,
    stroke: NO_STROKE,
    hasScreenStroke: (bits & PaintBit.ScreenStroke) !== 0,
    shaded: (bits & PaintBit.Shader) !== 0,
    pattern: undefined,
    shadow: undefined,
    filter: undefined,
  };
  if (bits & PaintBit.Stroke) {
    paint.stroke = {
      halfWidth: reader.float() / 2,
      miterLimit: reader.float(),
      cap: CAPS[(bits >> PaintBit.CapShift) & 3],
      join: JOINS[(bits >> PaintBit.JoinShift) & 3],
      dashed: (bits & PaintBit.Dash) !== 0,
    };
  }
  if (bits & PaintBit.Shadow) {
    reader.skip(4);
    paint.shadow = { x: reader.float(), y: reader.float(), reach: BLUR_REACH * reader.float() };
  }
  if (bits & PaintBit.Dash) {
    reader.skip(1);
    reader.skip(reader.word());
  }
  if (paint.shaded) readShader(reader, paint);
  if (bits & PaintBit.Filter) paint.filter = readFilter(reader);
  return paint;
}

/** Widens `bounds`, in canvas pixels, by the paint's filter, shadow and blend mode. */
export function addEffects(bounds: Box, { blend, filter, shadow }: Paint): Box {
  if (UNBOUNDED_BLENDS & (1 << blend) || filter?.reach === Infinity) return Box.everything();
  if (filter) bounds.outset(filter.reach);
  if (!shadow) return bounds;
  const cast = bounds.clone().outset(shadow.reach);
  return bounds.unite(cast.translate(shadow.x, shadow.y));
}
