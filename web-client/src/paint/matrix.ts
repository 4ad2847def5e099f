import type { Rect } from "../base/geometry.js";
import { type Affine, finite } from "../base/math.js";

/** A mutable affine matrix, with Canvas's names for its members. */
export class Matrix implements Affine {
  a = 1;
  b = 0;
  c = 0;
  d = 1;
  e = 0;
  f = 0;

  set(a: number, b: number, c: number, d: number, e: number, f: number): this {
    this.a = a;
    this.b = b;
    this.c = c;
    this.d = d;
    this.e = e;
    this.f = f;
    return this;
  }

  copy({ a, b, c, d, e, f }: Affine): this {
    return this.set(a, b, c, d, e, f);
  }

  /** The given matrix applies to points first. */
  multiply(a: number, b: number, c: number, d: number, e: number, f: number): this {
    return this.set(
      this.a * a + this.c * b,
      this.b * a + this.d * b,
      this.a * c + this.c * d,
      this.b * c + this.d * d,
      this.a * e + this.c * f + this.e,
      this.b * e + this.d * f + this.f,
    );
  }

  concat({ a, b, c, d, e, f }: Affine): this {
    return this.multiply(a, b, c, d, e, f);
  }

  /** Inverts in place. The matrix must be `invertible`. */
  invert(): this {
    const { a, b, c, d, e, f } = this;
    const by = a * d - b * c;
    return this.set(d / by, -b / by, -c / by, a / by, (c * f - d * e) / by, (b * e - a * f) / by);
  }

  equals({ a, b, c, d, e, f }: Affine): boolean {
    return (
      this.e === e && this.f === f && this.a === a && this.b === b && this.c === c && this.d === d
    );
  }

  get invertible(): boolean {
    const determinant = this.a * this.d - this.b * this.c;
    return Math.abs(determinant) > 0 && finite(this.a, this.b, this.c, this.d, this.e, this.f);
  }

  /** Whether it maps axis-aligned rects to axis-aligned rects. */
  get rectStaysRect(): boolean {
    return (this.b === 0 && this.c === 0) || (this.a === 0 && this.d === 0);
  }

  /** The most that it stretches any length. */
  get largestStretch(): number {
    const { a, b, c, d } = this;
    return (Math.hypot(a + d, b - c) + Math.hypot(a - d, b + c)) / 2;
  }

  mapX(x: number, y: number): number {
    return this.a * x + this.c * y + this.e;
  }

  mapY(x: number, y: number): number {
    return this.b * x + this.d * y + this.f;
  }
}

export const IDENTITY: Readonly<Matrix> = new Matrix();

export class Box {
  /** Allows for the rounding error of a scale followed by its inverse. */
  static readonly SLACK = 1e-3;
  left = 0;
  top = 0;
  right = 0;
  bottom = 0;

  static everything(): Box {
    return new Box().set(-Infinity, -Infinity, Infinity, Infinity);
  }

  /** A box that is inside out, so that the first `include` or `unite` sets it. */
  static nothing(): Box {
    const box = new Box();
    box.left = box.top = Infinity;
    box.right = box.bottom = -Infinity;
    return box;
  }

  get width(): number {
    return this.right - this.left;
  }

  get height(): number {
    return this.bottom - this.top;
  }

  get isEmpty(): boolean {
    return !(this.left < this.right && this.top < this.bottom);
  }

  /** Whether its edges lie on whole numbers. */
  get isWhole(): boolean {
    const isWhole = (edge: number) => Math.abs(edge - Math.round(edge)) < Box.SLACK;
    return [this.left, this.top, this.right, this.bottom].every(isWhole);
  }

  clone(): Box {
    return Box.nothing().unite(this);
  }

  /** Sets the box from any two opposite corners. */
  set(x0: number, y0: number, x1: number, y1: number): this {
    this.left = Math.min(x0, x1);
    this.top = Math.min(y0, y1);
    this.right = Math.max(x0, x1);
    this.bottom = Math.max(y0, y1);
    return this;
  }

  /** Sets the box to another one, transformed. `matrix.rectStaysRect` must be true. */
  setMapped({ left, top, right, bottom }: Box, matrix: Readonly<Matrix>): this {
    return this.set(
      matrix.mapX(left, top),
      matrix.mapY(left, top),
      matrix.mapX(right, bottom),
      matrix.mapY(right, bottom),
    );
  }

  /** Becomes the bounds of what `matrix` makes of it. */
  transform(matrix: Readonly<Matrix>): this {
    const { left, top, right, bottom } = this;
    if (!finite(left, top, right, bottom)) return this;
    this.setMapped(this, matrix);
    this.include(matrix.mapX(left, bottom), matrix.mapY(left, bottom), 0, 0);
    return this.include(matrix.mapX(right, top), matrix.mapY(right, top), 0, 0);
  }

  translate(x: number, y: number): this {
    this.left += x;
    this.top += y;
    this.right += x;
    this.bottom += y;
    return this;
  }

  outset(reach: number): this {
    this.left -= reach;
    this.top -= reach;
    this.right += reach;
    this.bottom += reach;
    return this;
  }

  /** Grows to hold a point, and what lies within reach of it. */
  include(x: number, y: number, reachX: number, reachY: number): this {
    this.left = Math.min(this.left, x - reachX);
    this.top = Math.min(this.top, y - reachY);
    this.right = Math.max(this.right, x + reachX);
    this.bottom = Math.max(this.bottom, y + reachY);
    return this;
  }

  overlaps({ left, top, right, bottom }: Rect): boolean {
    return this.left < right && left < this.right && this.top < bottom && top < this.bottom;
  }

  intersect(other: Box): this {
    this.left = Math.max(this.left, other.left);
    this.top = Math.max(this.top, other.top);
    this.right = Math.max(this.left, Math.min(this.right, other.right));
    this.bottom = Math.max(this.top, Math.min(this.bottom, other.bottom));
    return this;
  }

  unite(other: Box): this {
    this.left = Math.min(this.left, other.left);
    this.top = Math.min(this.top, other.top);
    this.right = Math.max(this.right, other.right);
    this.bottom = Math.max(this.bottom, other.bottom);
    return this;
  }

  contains({ left, top, right, bottom }: Rect): boolean {
    const slack = Box.SLACK;
    return (
      this.left <= left + slack &&
      this.top <= top + slack &&
      this.right >= right - slack &&
      this.bottom >= bottom - slack
    );
  }

  /** Whether it holds all of at least one of the other's four sides. */
  containsSideOf({ left, top, right, bottom }: Rect): boolean {
    return (
      this.contains({ left, top, right: left, bottom }) ||
      this.contains({ left: right, top, right, bottom }) ||
      this.contains({ left, top, right, bottom: top }) ||
      this.contains({ left, top: bottom, right, bottom })
    );
  }

  covers(width: number, height: number): boolean {
    return this.contains({ left: 0, top: 0, right: width, bottom: height });
  }
}
