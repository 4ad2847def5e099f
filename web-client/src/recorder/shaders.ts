// Gradients and patterns: the styles that are written as shaders.

import { BLACK, isCurrentColor, parseColor } from "../dom/css-color.js";
import { affineFrom } from "../dom/dom-matrix.js";
import { indexSizeError, requireFinite } from "../dom/idl.js";
import { DEFAULT_LIMITS, PaintBit, ShaderKind, TileMode } from "../paint/format.js";
import { IDENTITY, Matrix } from "../paint/matrix.js";
import type { PaintImage } from "../paint/paint-image.js";
import { Bitmap, EncodedGradient, LEVELS_AROUND_DRAW } from "../paint/resources.js";
import { encode, type WordBuffer } from "../paint/word-buffer.js";
import type { Recorder } from "./recorder.js";
import type { State } from "./state.js";

/** With fewer stops, repeating a gradient in each op is cheaper than locking a cache entry. */
const MIN_TRANSFERRED_STOPS = 4;

export interface GradientGeometry {
  kind: ShaderKind;
  /** x and y of the start and of the end, and then their radii. */
  values: number[];
  matrix?: Matrix;
}

export class CanvasGradient {
  readonly #geometry: GradientGeometry;
  readonly #stops: { offset: number; color: number }[] = [];
  /** Most gradients are drawn once, so one goes in the transfer cache only the second time. */
  #written = false;
  #encoded?: EncodedGradient;
  /** @internal */
  readonly paintBits = PaintBit.Dither;

  /** @internal */
  constructor(geometry: GradientGeometry) {
    this.#geometry = geometry;
  }

  addColorStop(offset: number, color: string): void {
    const [position] = requireFinite(offset);
    // biome-ignore lint/complexity/noArguments: Web IDL tells a missing argument from `undefined`
    if (arguments.length < 2) throw new TypeError("a colour stop needs a colour");
    if (position < 0 || position > 1) throw indexSizeError(`${offset} is outside 0 to 1`);
    const text = `${color}`;
    const parsed = parseColor(text) ?? (isCurrentColor(text) ? BLACK : null);
    if (parsed === null) throw new DOMException(`"${text}" is not a colour`, "SyntaxError");
    if (this.#stops.length === DEFAULT_LIMITS.gradient_stops) {
      throw new RangeError(`a gradient has at most ${this.#stops.length} stops`);
    }
    const stops = this.#stops;
    let place = stops.length;
    for (; place > 0 && stops[place - 1].offset > position; place--)
      stops[place] = stops[place - 1];
    stops[place] = { offset: position, color: parsed };
    this.#written = false;
    this.#encoded = undefined;
  }

  /** @internal */
  get visible(): boolean {
    const { kind, values } = this.#geometry;
    const still = values[0] === values[2] && values[1] === values[3] && values[4] === values[5];
    return this.#stops.length > 0 && (kind === ShaderKind.Sweep || !still);
  }

  /** @internal */
  get opaque(): boolean {
    const covers = this.visible && this.#geometry.kind !== ShaderKind.Conical;
    return covers && this.#stops.every(({ color }) => color >>> 24 === 255);
  }

  /** @internal */
  write(recorder: Recorder): void {
    if (this.#written && this.#stops.length >= MIN_TRANSFERRED_STOPS) {
      this.#encoded ??= new EncodedGradient(encode((out) => this.#encode(out)));
      recorder.reference(this.#encoded);
      return;
    }
    this.#written = true;
    recorder.out.word(0);
    this.#encode(recorder.out);
  }

  get [Symbol.toStringTag](): string {
    return "CanvasGradient";
  }

  #encode(out: WordBuffer): void {
    const { kind, values, matrix = IDENTITY } = this.#geometry;
    out.word(kind);
    out.matrix(matrix);
    for (const value of values) out.float(value);
    out.point(0, kind === ShaderKind.Sweep ? 360 : 0);
    out.word(0); // Canvas interpolates straight colours
    out.word(this.#stops.length);
    for (const { offset, color } of this.#stops) {
      out.float(offset);
      out.color(color);
    }
  }
}

const REPETITIONS = new Map([
  ["", [TileMode.Repeat, TileMode.Repeat]],
  ["repeat", [TileMode.Repeat, TileMode.Repeat]],
  ["repeat-x", [TileMode.Repeat, TileMode.Decal]],
  ["repeat-y", [TileMode.Decal, TileMode.Repeat]],
  ["no-repeat", [TileMode.Decal, TileMode.Decal]],
]);

/** The tile modes, as they stand in a shader's first word. */
export function parseRepetition(repetition: string | null): number {
  const modes = REPETITIONS.get(repetition === null ? "" : `${repetition}`);
  if (!modes) throw new DOMException(`"${repetition}" is not a repetition`, "SyntaxError");
  return (modes[0] << 8) | (modes[1] << 16);
}

export class CanvasPattern {
  readonly #paintImage: PaintImage;
  readonly #tiling: number;
  readonly #matrix = new Matrix();
  /** @internal */
  readonly opaque = false;
  /** @internal */
  readonly paintBits = 0;

  /** @internal */
  constructor(paintImage: PaintImage, tiling: number) {
    this.#paintImage = paintImage;
    this.#tiling = tiling;
  }

  setTransform(transform?: DOMMatrix2DInit): void {
    this.#matrix.copy(affineFrom(transform));
  }

  /** @internal */
  get visible(): boolean {
    return this.#matrix.invertible;
  }

  /** @internal */
  write(recorder: Recorder, state: State): void {
    const { out } = recorder;
    const paintImage = state.sampled(this.#paintImage);
    out.word(0);
    out.word(this.#tiling | (paintImage instanceof Bitmap ? ShaderKind.Image : ShaderKind.Record));
    out.matrix(this.#matrix);
    const scale = state.scale * Math.hypot(this.#matrix.a, this.#matrix.b);
    recorder.sampling(state, scale, paintImage instanceof Bitmap && paintImage.prescaled);
    if (paintImage instanceof Bitmap) {
      recorder.reference(paintImage);
    } else {
      recorder.nest(
        paintImage.record,
        paintImage.record.complexity,
        LEVELS_AROUND_DRAW + state.filter.nodes,
      );
      out.rect(0, 0, paintImage.width, paintImage.height);
    }
  }

  get [Symbol.toStringTag](): string {
    return "CanvasPattern";
  }
}

export type Shader = CanvasGradient | CanvasPattern;
