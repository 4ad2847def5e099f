// Densities and series, whose data travels in chunks that the ops name.
import { type ColorOptions, ColorScale, SCALES } from "../data/color-scale.js";
import { AGGREGATES, PointCloud, type Points } from "../data/point-cloud.js";
import { type Samples, Series } from "../data/series.js";
import { Op } from "../paint/format.js";
import { type DataChunk, plotWork } from "../paint/resources.js";
import type { DrawContext } from "./draw-context.js";
import type { State } from "./state.js";

export type Density = (Points | { points: PointCloud }) &
  ColorOptions & {
    /** The CSS pixels across to which points grow where they are sparse. */
    pointSize?: number;
  };

const DEFAULT_POINT_SIZE = 5;
const MAX_POINT_SIZE = 16;

/** Ends the op, and the draw. */
function endWithChunks(
  drawContext: DrawContext,
  start: number,
  chunks: readonly DataChunk[],
): void {
  drawContext.recorder.out.word(chunks.length);
  for (const chunk of chunks) drawContext.recorder.reference(chunk);
  drawContext.endOp(start, plotWork(chunks));
  drawContext.end();
}

function cloudOf(density: Density): PointCloud {
  if (!("points" in density)) return new PointCloud(density);
  if (density.points instanceof PointCloud) return density.points;
  throw new TypeError("`points` needs a PointCloud; give plain numbers as `positions`");
}

export function drawDensity(drawContext: DrawContext, state: State, density: Density): ColorScale {
  const { pointSize = DEFAULT_POINT_SIZE, domain = [0, 0] } = density;
  if (!(pointSize >= 0 && pointSize <= MAX_POINT_SIZE))
    throw new RangeError(
      `\`pointSize\` needs a number from 0 to ${MAX_POINT_SIZE}: not ${pointSize}`,
    );
  const cloud = cloudOf(density);
  const scale = new ColorScale(cloud, density);
  if (cloud.chunks.length === 0 || !drawContext.begin(state)) return scale;

  const { out } = drawContext.recorder;
  const start = out.beginOp(Op.DrawDensity);
  drawContext.plainPaint(state, 0);
  out.word(AGGREGATES.indexOf(scale.aggregate));
  out.word(SCALES.indexOf(scale.scale));
  out.double(domain[0]);
  out.double(domain[1]);
  out.float(pointSize);
  out.word(scale.colors.length);
  for (const color of scale.colors) out.word(color);
  endWithChunks(drawContext, start, cloud.chunks);
  return scale;
}

export function drawSeries(drawContext: DrawContext, state: State, given: Samples | Series): void {
  const { chunks } = given instanceof Series ? given : new Series(given);
  if (chunks.length > 0 && drawContext.begin(state))
    endWithChunks(drawContext, drawContext.beginOp(Op.DrawSeries, state, true), chunks);
}
