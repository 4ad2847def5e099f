export interface Affine {
  readonly a: number;
  readonly b: number;
  readonly c: number;
  readonly d: number;
  readonly e: number;
  readonly f: number;
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}

/** Whether all are finite, in one comparison: NaN and the infinities, times zero, give NaN. */
export function finite(a: number, b = 0, c = 0, d = 0, e = 0, f = 0): boolean {
  return a * 0 + b * 0 + c * 0 + d * 0 + e * 0 + f * 0 === 0;
}
