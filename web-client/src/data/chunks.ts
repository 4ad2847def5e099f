// What point clouds and series share: checking their arrays, and keeping their chunks few.
import { Box } from "../paint/matrix.js";
import type { DataChunk } from "../paint/resources.js";

/** This many chunks of like size become one, so an item is sent again only a few times. */
const MERGED_CHUNKS = 8;

export function requireNumbers(name: string, list: ArrayLike<number>, length?: number): void {
  const isList = typeof list === "object" && typeof list?.length === "number";
  // Anything else would draw nothing, as if none of its items were finite.
  if (!isList || typeof (list[0] ?? 0) !== "number")
    throw new TypeError(`\`${name}\` needs a flat list of numbers, such as a Float64Array`);
  if (length !== undefined && list.length !== length)
    throw new RangeError(`\`${name}\` needs ${length} numbers, but has ${list.length}`);
}

/** A missing item, such as `null`, is not a zero. */
export function numberAt(list: ArrayLike<number>, index: number): number {
  return list[index] ?? Number.NaN;
}

/** The bounds of the finite points, whose numbers lie `stride` apart in each list. */
export function boundsOf(x: ArrayLike<number>, y: ArrayLike<number>, stride: number): Box {
  const bounds = Box.nothing();
  for (let at = 0; at < y.length; at += stride)
    if (Number.isFinite(x[at]) && Number.isFinite(y[at])) bounds.include(x[at], y[at], 0, 0);
  return bounds;
}

/** Splits `count` items evenly into ranges of at most `max`. */
export function splitEvenly(count: number, max: number): [first: number, end: number][] {
  const parts = Math.ceil(count / max);
  const edge = (part: number) => Math.floor((part * count) / parts);
  return Array.from({ length: parts }, (_, part) => [edge(part), edge(part + 1)]);
}

export const countItems = (chunks: readonly DataChunk[]): number =>
  chunks.reduce((sum, chunk) => sum + chunk.count, 0);

export function appendChunk(
  chunks: DataChunk[],
  chunk: DataChunk,
  maxCount: number,
  join: (parts: DataChunk[]) => DataChunk,
): void {
  chunks.push(chunk);
  while (chunks.length >= MERGED_CHUNKS) {
    const last = chunks.slice(-MERGED_CHUNKS);
    const count = countItems(last);
    if (count > maxCount || last[0].count > count / (MERGED_CHUNKS - 2)) return;
    chunks.splice(-MERGED_CHUNKS, MERGED_CHUNKS, join(last));
  }
}
