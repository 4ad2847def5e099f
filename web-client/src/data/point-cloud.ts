import type { Box } from "../paint/matrix.js";
import { DataChunk } from "../paint/resources.js";
import {
  appendChunk,
  boundsOf,
  countItems,
  numberAt,
  requireNumbers,
  splitEvenly,
} from "./chunks.js";

export interface Points {
  /** x and y of each. A point with a number that is not finite is left out. */
  positions: ArrayLike<number>;
  /** One for each. A pixel then shows their mean. */
  values?: ArrayLike<number>;
  /** One for each, from 0 to 255. A pixel then mixes their colours. */
  categories?: ArrayLike<number>;
}

/** What a pixel's colour stands for. An index is its value on the wire, and a chunk's flags. */
export const AGGREGATES = ["count", "mean", "categories"] as const;
export type Aggregate = (typeof AGGREGATES)[number];

const MAX_CHUNK_POINTS = 2 ** 23;
const MAX_CATEGORY = 255;
const HEADER_BYTES = 24;
const ORIGIN_SAMPLES = 101;

/** Floats lose the detail of points that lie together far from zero, such as times and places. */
function chooseOrigin(positions: ArrayLike<number>, axis: number): number {
  const step = 2 * Math.ceil(positions.length / 2 / ORIGIN_SAMPLES);
  const samples: number[] = [];
  for (let at = axis; at < positions.length; at += step)
    if (Number.isFinite(positions[at])) samples.push(positions[at]);
  if (samples.length === 0 || positions instanceof Float32Array) return 0;
  samples.sort((a, b) => a - b);
  const quartile = (index: number) => samples[Math.floor((index * samples.length) / 4)];
  return Math.abs(quartile(2)) > 16 * (quartile(3) - quartile(1)) ? quartile(2) : 0;
}

function aggregateOf({ positions, values, categories }: Points): Aggregate {
  requireNumbers("positions", positions);
  if (positions.length % 2 !== 0)
    throw new RangeError("`positions` needs an x and a y for each point, in one flat list");
  if (values && categories) throw new RangeError("give `values` or `categories`, but not both");
  if (values) requireNumbers("values", values, positions.length / 2);
  if (categories) requireNumbers("categories", categories, positions.length / 2);
  return values ? "mean" : categories ? "categories" : "count";
}

function requireCategories(categories: ArrayLike<number>): void {
  for (let at = 0; at < categories.length; at++) {
    const category = numberAt(categories, at);
    if (category !== (category & MAX_CATEGORY) && Number.isFinite(category))
      throw new RangeError(
        `\`categories\` needs whole numbers from 0 to ${MAX_CATEGORY}, but categories[${at}] is ${category}`,
      );
  }
}

function measure({ buffer, count }: DataChunk): Box {
  const [originX, originY] = new Float64Array(buffer, 8, 2);
  const columns = new Float32Array(buffer, HEADER_BYTES, 2 * count);
  return boundsOf(columns, columns.subarray(count), 1).translate(originX, originY);
}

/** Points for `fillDensity` that can grow. Drawing them again sends only what is new. */
export class PointCloud {
  /** @internal */
  readonly chunks: DataChunk[] = [];
  /** @internal The first points settle it. */
  aggregate: Aggregate = "count";
  /** @internal The least and the greatest of the values or the categories that are drawn. */
  readonly range: [number, number] = [Infinity, -Infinity];
  #origin = [0, 0];

  constructor(points?: Points) {
    if (points) this.append(points);
  }

  get length(): number {
    return countItems(this.chunks);
  }

  /** Copies the points, or throws and adds none. Earlier draws stay as they were. */
  append(points: Points): void {
    const aggregate = aggregateOf(points);
    if (points.categories) requireCategories(points.categories);
    if (this.chunks.length === 0) {
      this.aggregate = aggregate;
      this.#origin = [0, 1].map((axis) => chooseOrigin(points.positions, axis));
    } else if (aggregate !== this.aggregate) {
      const name = [aggregate, this.aggregate].includes("mean") ? "values" : "categories";
      throw new RangeError(`\`${name}\` must come with all of a cloud's points, or with none`);
    }
    for (const [first, end] of splitEvenly(points.positions.length / 2, MAX_CHUNK_POINTS)) {
      const chunk = this.#encode(points, first, end);
      appendChunk(this.chunks, chunk, MAX_CHUNK_POINTS, (parts) => this.#join(parts));
    }
  }

  #createChunk(count: number): DataChunk {
    const extraWords = { count: 0, mean: count, categories: Math.ceil(count / 4) }[this.aggregate];
    const buffer = new ArrayBuffer(HEADER_BYTES + 4 * (2 * count + extraWords));
    new Uint32Array(buffer, 0, 2).set([count, AGGREGATES.indexOf(this.aggregate)]);
    new Float64Array(buffer, 8, 2).set(this.#origin);
    return new DataChunk("points", count, buffer, measure);
  }

  /** x, y, and the values or the categories if there are any. */
  #columnsOf({ buffer, count }: DataChunk): (Float32Array | Uint8Array)[] {
    const start = (column: number) => HEADER_BYTES + 4 * count * column;
    const floats = (column: number) => new Float32Array(buffer, start(column), count);
    if (this.aggregate === "count") return [floats(0), floats(1)];
    const third = this.aggregate === "mean" ? floats(2) : new Uint8Array(buffer, start(2), count);
    return [floats(0), floats(1), third];
  }

  #encode({ positions, values, categories }: Points, first: number, end: number): DataChunk {
    const chunk = this.#createChunk(end - first);
    const [x, y, column] = this.#columnsOf(chunk);
    const [originX, originY] = this.#origin;
    for (let at = first; at < end; at++) {
      x[at - first] = numberAt(positions, 2 * at) - originX;
      y[at - first] = numberAt(positions, 2 * at + 1) - originY;
    }
    const given = values ?? categories;
    for (let at = 0; given && at < chunk.count; at++) {
      const value = numberAt(given, first + at);
      column[at] = value;
      if (Number.isFinite(x[at] + y[at] + Math.fround(value))) {
        this.range[0] = Math.min(this.range[0], value);
        this.range[1] = Math.max(this.range[1], value);
      } else {
        x[at] = Number.NaN;
      }
    }
    return chunk;
  }

  #join(parts: DataChunk[]): DataChunk {
    const chunk = this.#createChunk(countItems(parts));
    const columns = this.#columnsOf(chunk);
    let offset = 0;
    for (const part of parts) {
      for (const [index, column] of this.#columnsOf(part).entries())
        columns[index].set(column, offset);
      offset += part.count;
    }
    return chunk;
  }
}
