// DOMMatrix and DOMPoint, for where the platform has none.
import valueParser from "postcss-value-parser";
import type { Affine } from "../base/math.js";
import { significantNodes, toDegrees, toNumber, toPixels } from "./css-values.js";

const NAMES = [1, 2, 3, 4].flatMap((column) => [1, 2, 3, 4].map((row) => `m${column}${row}`));
const ALIASES = { a: 0, b: 1, c: 4, d: 5, e: 12, f: 13 };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const RADIANS = Math.PI / 180;

/** Reads a DOMMatrix2DInit, in which each member has two names, such as `a` and `m11`. */
export function affineFrom(init?: DOMMatrix2DInit | null): Affine {
  if (init !== undefined && typeof init !== "object") throw new TypeError("that is not a matrix");
  const member = (short: number | undefined, long: number | undefined, otherwise: number) => {
    if (short !== undefined && long !== undefined && !Object.is(+short + 0, +long + 0)) {
      throw new TypeError("the matrix has two different values for one member");
    }
    return Number(long ?? short ?? otherwise);
  };
  return {
    a: member(init?.a, init?.m11, 1),
    b: member(init?.b, init?.m12, 0),
    c: member(init?.c, init?.m21, 0),
    d: member(init?.d, init?.m22, 1),
    e: member(init?.e, init?.m41, 0),
    f: member(init?.f, init?.m42, 0),
  };
}

function fromAffine([a, b, c, d, e, f]: number[]): number[] {
  return [a, b, 0, 0, c, d, 0, 0, 0, 0, 1, 0, e, f, 0, 1];
}

/** `left` times the column that starts at `at`. */
function apply(left: number[], columns: number[], at: number): number[] {
  return [0, 1, 2, 3].map(
    (row) =>
      left[row] * columns[at] +
      left[4 + row] * columns[at + 1] +
      left[8 + row] * columns[at + 2] +
      left[12 + row] * columns[at + 3],
  );
}

/** Inverts by Gauss-Jordan elimination. Returns undefined if the matrix is singular. */
function inverseOf(values: number[]): number[] | undefined {
  const lines = [0, 4, 8, 12].map((at) => [
    ...values.slice(at, at + 4),
    ...IDENTITY.slice(at, at + 4),
  ]);
  for (let step = 0; step < 4; step++) {
    const rest = lines.splice(step).sort((p, q) => Math.abs(q[step]) - Math.abs(p[step]));
    lines.push(...rest);
    const pivot = lines[step].map((value) => value / rest[0][step]);
    lines.forEach((line, index) => {
      lines[index] =
        index === step ? pivot : line.map((value, at) => value - line[step] * pivot[at]);
    });
  }
  const inverse = lines.flatMap((line) => line.slice(4));
  return inverse.every(Number.isFinite) ? inverse : undefined;
}

class PointPolyfill {
  static fromPoint({ x, y, z, w }: DOMPointInit = {}) {
    return new PointPolyfill(x, y, z, w);
  }

  constructor(
    public x = 0,
    public y = 0,
    public z = 0,
    public w = 1,
  ) {}

  matrixTransform(matrix?: DOMMatrixInit) {
    return MatrixPolyfill.fromMatrix(matrix).transformPoint(this);
  }

  toJSON() {
    return { ...this };
  }
}

class MatrixPolyfill {
  /** Column by column. */
  #values = [...IDENTITY];
  #is2D = true;

  static {
    const members = [...NAMES.map((name, at) => [name, at] as const), ...Object.entries(ALIASES)];
    for (const [name, at] of members) {
      Object.defineProperty(MatrixPolyfill.prototype, name, {
        enumerable: true,
        get(this: MatrixPolyfill) {
          return this.#values[at];
        },
        set(this: MatrixPolyfill, value: number) {
          this.#values[at] = +value;
          this.#is2D &&= Object.values(ALIASES).includes(at) || +value === IDENTITY[at];
        },
      });
    }
  }

  static fromMatrix(init: DOMMatrixInit = {}): MatrixPolyfill {
    const { a, b, c, d, e, f } = affineFrom(init);
    const matrix = new MatrixPolyfill([a, b, c, d, e, f]);
    if (init.is2D) return matrix;
    const given = init as Record<string, number | undefined>;
    const names = NAMES.filter((name) => given[name] !== undefined);
    return Object.assign(matrix, Object.fromEntries(names.map((name) => [name, given[name]])));
  }

  static fromFloat32Array(values: Float32Array) {
    return new MatrixPolyfill(values);
  }

  static fromFloat64Array(values: Float64Array) {
    return new MatrixPolyfill(values);
  }

  constructor(init?: string | Iterable<number>) {
    if (init === undefined) return;
    if (typeof init === "string") {
      this.setMatrixValue(init);
      return;
    }
    const values = [...init].map(Number);
    if (values.length !== 6 && values.length !== 16) {
      throw new TypeError(`a matrix has 6 or 16 numbers, not ${values.length}`);
    }
    this.#is2D = values.length === 6;
    this.#values = this.#is2D ? fromAffine(values) : values;
  }

  get is2D() {
    return this.#is2D;
  }

  get isIdentity() {
    return this.#values.every((value, at) => value === IDENTITY[at]);
  }

  setMatrixValue(list: string) {
    this.#values = [...IDENTITY];
    this.#is2D = true;
    for (const node of valueParser(list.toLowerCase()).nodes) {
      if (node.type === "space" || node.value === "none") continue;
      const values = node.type === "function" ? significantNodes(node.nodes) : [];
      const words = values
        .filter(({ type }) => type !== "div")
        .map((value) => valueParser.stringify(value));
      const known = this.#applyFunction(node.value, words);
      if (!known || words.length === 0 || this.#values.some(Number.isNaN)) {
        throw new DOMException(`"${list}" is not a list of transforms`, "SyntaxError");
      }
    }
    return this;
  }

  multiplySelf(other?: DOMMatrixInit) {
    const matrix = MatrixPolyfill.fromMatrix(other);
    return this.#multiply(matrix.#values, matrix.#is2D);
  }

  preMultiplySelf(other?: DOMMatrixInit) {
    const product = MatrixPolyfill.fromMatrix(other).#multiply(this.#values, this.#is2D);
    this.#values = product.#values;
    this.#is2D = product.#is2D;
    return this;
  }

  translateSelf(x = 0, y = 0, z = 0) {
    return this.#multiply([...IDENTITY.slice(0, 12), x, y, z, 1], z === 0);
  }

  scaleSelf(x = 1, y = x, z = 1, originX = 0, originY = 0, originZ = 0) {
    return this.translateSelf(originX, originY, originZ)
      .#multiply([x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1], z === 1)
      .translateSelf(-originX, -originY, -originZ);
  }

  scale3dSelf(scale = 1, originX = 0, originY = 0, originZ = 0) {
    return this.scaleSelf(scale, scale, scale, originX, originY, originZ);
  }

  rotateSelf(first = 0, aboutY?: number, aboutZ?: number) {
    if (aboutY === undefined && aboutZ === undefined)
      return this.rotateAxisAngleSelf(0, 0, 1, first);
    return this.rotateAxisAngleSelf(0, 0, 1, aboutZ)
      .rotateAxisAngleSelf(0, 1, 0, aboutY)
      .rotateAxisAngleSelf(1, 0, 0, first);
  }

  rotateFromVectorSelf(x = 0, y = 0) {
    return this.rotateSelf(Math.atan2(y, x) / RADIANS);
  }

  rotateAxisAngleSelf(axisX = 0, axisY = 0, axisZ = 0, degrees = 0) {
    const length = Math.hypot(axisX, axisY, axisZ);
    if (length === 0 || degrees === 0) return this;
    const [x, y, z] = [axisX / length, axisY / length, axisZ / length];
    const exact = degrees % 90 === 0 ? Math.round : Number;
    const [sine, cosine] = [Math.sin, Math.cos].map((of) => exact(of(degrees * RADIANS)));
    const t = 1 - cosine;
    const columns = [
      [t * x * x + cosine, t * x * y + sine * z, t * x * z - sine * y, 0],
      [t * x * y - sine * z, t * y * y + cosine, t * y * z + sine * x, 0],
      [t * x * z + sine * y, t * y * z - sine * x, t * z * z + cosine, 0],
      [0, 0, 0, 1],
    ];
    return this.#multiply(columns.flat(), x === 0 && y === 0);
  }

  skewXSelf(degrees = 0) {
    return this.#multiply(fromAffine([1, 0, Math.tan(degrees * RADIANS), 1, 0, 0]), true);
  }

  skewYSelf(degrees = 0) {
    return this.#multiply(fromAffine([1, Math.tan(degrees * RADIANS), 0, 1, 0, 0]), true);
  }

  invertSelf() {
    const inverse = inverseOf(this.#values);
    this.#values = inverse ?? IDENTITY.map(() => Number.NaN);
    this.#is2D &&= inverse !== undefined;
    return this;
  }

  // For each `…Self` method, this defines the one that works on a copy.
  static {
    const methods = MatrixPolyfill.prototype as unknown as Record<
      string,
      (...values: unknown[]) => void
    >;
    for (const name of Object.getOwnPropertyNames(methods)) {
      if (!name.endsWith("Self") || name === "preMultiplySelf") continue;
      const copying = name === "invertSelf" ? "inverse" : name.replace("Self", "");
      methods[copying] = function (this: MatrixPolyfill, ...values) {
        return methods[name].apply(this.#copy(), values);
      };
    }
  }

  flipX() {
    return this.#copy().scaleSelf(-1, 1);
  }

  flipY() {
    return this.#copy().scaleSelf(1, -1);
  }

  transformPoint({ x = 0, y = 0, z = 0, w = 1 }: DOMPointInit = {}) {
    return new PointPolyfill(...apply(this.#values, [x, y, z, w], 0));
  }

  toFloat32Array() {
    return Float32Array.from(this.#values);
  }

  toFloat64Array() {
    return Float64Array.from(this.#values);
  }

  toJSON() {
    const names = [...Object.keys(ALIASES), ...NAMES, "is2D", "isIdentity"];
    return Object.fromEntries(names.map((name) => [name, Reflect.get(this, name)]));
  }

  toString() {
    if (!this.#is2D) return `matrix3d(${this.#values.join(", ")})`;
    const affine = Object.values(ALIASES).map((at) => this.#values[at]);
    return `matrix(${affine.join(", ")})`;
  }

  #copy(): MatrixPolyfill {
    const copy = new MatrixPolyfill(this.#values);
    copy.#is2D = this.#is2D;
    return copy;
  }

  #multiply(values: number[], is2D: boolean): this {
    this.#values = [0, 4, 8, 12].flatMap((at) => apply(this.#values, values, at));
    this.#is2D &&= is2D;
    return this;
  }

  /** Returns undefined if CSS has no such transform function. */
  #applyFunction(name: string, words: string[]): this | undefined {
    const numbers = words.map(toNumber);
    const [x, y, z] = words.map((word) => toPixels(word));
    const [angle, otherAngle = 0] = words.map(toDegrees);
    const tangent = (degrees: number) => Math.tan(degrees * RADIANS);
    const functions: Record<string, (() => this) | undefined> = {
      matrix: () => this.#multiply(fromAffine(numbers), true),
      matrix3d: () => this.#multiply(numbers, false),
      translate: () => this.translateSelf(x, y),
      translate3d: () => this.translateSelf(x, y, z),
      translatex: () => this.translateSelf(x),
      translatey: () => this.translateSelf(0, x),
      scale: () => this.scaleSelf(numbers[0], numbers[1]),
      scale3d: () => this.scaleSelf(numbers[0], numbers[1], numbers[2]),
      scalex: () => this.scaleSelf(numbers[0], 1),
      scaley: () => this.scaleSelf(1, numbers[0]),
      rotate: () => this.rotateSelf(angle),
      skew: () =>
        this.#multiply(fromAffine([1, tangent(otherAngle), tangent(angle), 1, 0, 0]), true),
      skewx: () => this.skewXSelf(angle),
      skewy: () => this.skewYSelf(angle),
    };
    return Object.hasOwn(functions, name) ? functions[name]?.() : undefined;
  }
}

type Native = typeof globalThis;
const inBrowser = "DOMMatrixReadOnly" in globalThis && "DOMQuad" in globalThis;

export const DOMMatrix = (inBrowser ? globalThis.DOMMatrix : MatrixPolyfill) as Native["DOMMatrix"];
export type DOMMatrix = globalThis.DOMMatrix;
export const DOMPoint = (inBrowser ? globalThis.DOMPoint : PointPolyfill) as Native["DOMPoint"];
export type DOMPoint = globalThis.DOMPoint;
