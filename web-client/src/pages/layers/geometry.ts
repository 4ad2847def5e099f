// Rects, and the compositor's matrices, which are 4 by 4 and row by row.
import type { Affine, Rect } from "./manifest.js";

export type Matrix = number[];

export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const TINY = 1e-7;

export function multiply(a: Matrix, b: Matrix): Matrix {
  return IDENTITY.map((_, at) => {
    const [row, column] = [at - (at % 4), at % 4];
    return [0, 1, 2, 3].reduce((sum, i) => sum + a[row + i] * b[4 * i + column], 0);
  });
}

export function translation([x, y, z = 0]: number[]): Matrix {
  return [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1];
}

export function flatten(matrix: Matrix): Matrix {
  return matrix.map((value, at) => (at % 4 === 2 || at >> 2 === 2 ? IDENTITY[at] : value));
}

/** Undefined if the matrix has perspective. */
export function toAffine(m: Matrix): Affine | undefined {
  if (Math.abs(m[12]) + Math.abs(m[13]) > TINY || m[15] <= 0) return undefined;
  return [m[0], m[4], m[1], m[5], m[3], m[7]].map((value) => value / m[15]);
}

/** How near the viewer it puts the plane z = 0. Undefined unless that is parallel to the screen. */
export function depthOf(m: Matrix): number | undefined {
  return toAffine(m) && Math.abs(m[8]) + Math.abs(m[9]) < TINY ? m[11] / m[15] : undefined;
}

function boundsOf(points: number[][]): Rect {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

function cornersOf([x, y, width, height]: Rect): number[][] {
  return [x, x + width].flatMap((across) => [y, y + height].map((down) => [across, down]));
}

/** The bounds of the mapped rect. */
export function mapRect([a, b, c, d, e, f]: Affine, rect: Rect): Rect {
  return boundsOf(cornersOf(rect).map(([x, y]) => [a * x + c * y + e, b * x + d * y + f]));
}

/** The same in perspective, within `window`. */
export function projectRect(m: Matrix, rect: Rect, window: Rect): Rect {
  const corners = cornersOf(rect).map(([x, y]) =>
    [0, 4, 12].map((row) => m[row] * x + m[row + 1] * y + m[row + 3]),
  );
  if (corners.some(([, , w]) => w <= TINY)) return window;
  return intersect(boundsOf(corners.map(([x, y, w]) => [x / w, y / w])), window);
}

export function unite(rects: Rect[]): Rect {
  return rects.reduce((all, rect) => boundsOf([...cornersOf(all), ...cornersOf(rect)]));
}

export function intersect(first: Rect, second: Rect): Rect {
  const start = [0, 1].map((i) => Math.max(first[i], second[i]));
  const end = [0, 1].map((i) => Math.min(first[i] + first[i + 2], second[i] + second[i + 2]));
  return [...start, ...end.map((value, i) => Math.max(value - start[i], 0))];
}

export function outset([x, y, width, height]: Rect, by: number): Rect {
  return [x - by, y - by, width + 2 * by, height + 2 * by];
}

export function roundOut([x, y, width, height]: Rect): Rect {
  const [left, top] = [x, y].map(Math.floor);
  return [left, top, Math.ceil(x + width) - left, Math.ceil(y + height) - top];
}

export const isEmpty = ([, , width, height]: Rect) => width <= 0 || height <= 0;
export const isUpright = ([a, b, c, d]: Affine) => b === 0 && c === 0 && a !== 0 && d !== 0;
export const invertUpright = ([a, , , d, e, f]: Affine) => [1 / a, 0, 0, 1 / d, -e / a, -f / d];
