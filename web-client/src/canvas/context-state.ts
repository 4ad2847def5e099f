// The part of a context that draws nothing: the state stack, the matrix and the attributes.
// biome-ignore-all lint/complexity/noArguments: Web IDL tells a missing argument from `undefined`

import { finite } from "../base/math.js";
import { BLACK, isCurrentColor, parseColor, serializeColor } from "../dom/css-color.js";
import { plainLength, toPixels } from "../dom/css-values.js";
import { affineFrom, DOMMatrix } from "../dom/dom-matrix.js";
import { enumValue, indexSizeError, requireArguments, requireFinite } from "../dom/idl.js";
import { parseFilter } from "../paint/filter.js";
import { CAPS, DEFAULT_LIMITS, JOINS, ShaderKind } from "../paint/format.js";
import { Matrix } from "../paint/matrix.js";
import { zoomRange } from "../paint/zoom-range.js";
import { CanvasGradient, CanvasPattern, parseRepetition } from "../recorder/shaders.js";
import { BLENDS, isScreen, State, type Units } from "../recorder/state.js";
import { FONT_KEYWORDS, parseFont } from "../text/font.js";
import type { Canvas } from "./canvas.js";
import { CanvasPath } from "./canvas-path.js";
import { type ImageSource, paintImageOf } from "./image-source.js";

export type Style = string | CanvasGradient | CanvasPattern;

const QUALITIES = ["low", "medium", "high"] as const;
const ALIGNMENTS = ["start", "end", "left", "right", "center"] as const;
const BASELINES = ["alphabetic", "top", "hanging", "middle", "ideographic", "bottom"] as const;
const DIRECTIONS = ["inherit", "ltr", "rtl"] as const;
const BLEND_NAMES = new Map([...BLENDS].map(([name, blend]) => [blend, name]));
const CANVAS_FONT_PIXELS = 10;

const change = new Matrix();

function isShader(style: unknown): style is CanvasGradient | CanvasPattern {
  return style instanceof CanvasGradient || style instanceof CanvasPattern;
}

export abstract class ContextState extends CanvasPath {
  /** @internal */
  state = new State();
  /** @internal While the outline is stale, the matrix under which it was built. */
  readonly outlineMatrix = new Matrix();
  /**
   * @internal While it is set, this is what `fillText` and `strokeText` say to search and copy, in
   * place of the characters that they draw. "" is for glyphs that say nothing. `save` ignores it.
   */
  sourceText: string | undefined = undefined;
  #stack = [this.state];
  #depth = 0;
  /** The depth that `restore` stops at. */
  #floor = 0;

  /** @internal */
  constructor(readonly canvas: Canvas) {
    super();
  }

  save(): void {
    if (++this.#depth === this.#stack.length) this.#stack.push(new State());
    const next = this.#stack[this.#depth];
    next.copy(this.state);
    this.state = next;
  }

  restore(): void {
    if (this.#depth <= this.#floor) return;
    this.#changingMatrix();
    this.state = this.#stack[--this.#depth];
  }

  /** @internal Runs `draw` with no matrix and no clip, and undoes all that it does to the state. */
  isolateState(draw: () => void): void {
    const [depth, floor] = [this.#depth, this.#floor];
    this.save();
    this.resetTransform();
    this.state.clip = undefined;
    this.#floor = this.#depth;
    try {
      draw();
    } finally {
      this.#floor = Math.min(floor, this.#floor);
      while (this.#depth > Math.max(depth, this.#floor)) this.restore();
    }
  }

  /** @internal */
  resetState(): void {
    this.state = new State();
    this.#stack = [this.state];
    this.#depth = this.#floor = 0;
    this.beginPath();
  }

  beginPath(): void {
    this.outline.clear();
    // A path cannot grow under a matrix that has no inverse.
    this.outlineIsStale = !this.state.matrix.invertible;
  }

  /** @internal Moves the path's points into the units of the current matrix. */
  prepareOutline(): boolean {
    const { matrix } = this.state;
    if (!matrix.invertible) return false;
    if (this.outline.verbCount > 0 && !matrix.equals(this.outlineMatrix)) {
      this.outline.transform(change.copy(matrix).invert().concat(this.outlineMatrix));
    }
    this.outlineIsStale = false;
    return true;
  }

  scale(x: number, y: number): void {
    if (finite(+x, +y)) this.#changingMatrix().multiply(+x, 0, 0, +y, 0, 0);
    else requireArguments(arguments.length, 2);
  }

  rotate(angle: number): void {
    if (!finite(+angle)) {
      requireArguments(arguments.length, 1);
      return;
    }
    // Quarter turns are made exact, so that axis-aligned rects stay axis-aligned.
    const sine = Math.abs(Math.sin(angle)) < 1e-15 ? 0 : Math.sin(angle);
    const cosine = Math.abs(Math.cos(angle)) < 1e-15 ? 0 : Math.cos(angle);
    this.#changingMatrix().multiply(cosine, sine, -sine, cosine, 0, 0);
  }

  translate(x: number, y: number): void {
    if (finite(+x, +y)) this.#changingMatrix().multiply(1, 0, 0, 1, +x, +y);
    else requireArguments(arguments.length, 2);
  }

  transform(a: number, b: number, c: number, d: number, e: number, f: number): void {
    if (finite(+a, +b, +c, +d, +e, +f)) this.#changingMatrix().multiply(+a, +b, +c, +d, +e, +f);
    else requireArguments(arguments.length, 6);
  }

  setTransform(transform?: DOMMatrix2DInit): void;
  setTransform(a: number, b: number, c: number, d: number, e: number, f: number): void;
  setTransform(a?: number | DOMMatrix2DInit, b = NaN, c = NaN, d = NaN, e = NaN, f = NaN): void {
    if (arguments.length <= 1) {
      const matrix = affineFrom(a as DOMMatrix2DInit);
      this.setTransform(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f);
    } else if (finite(Number(a), +b, +c, +d, +e, +f)) {
      this.#changingMatrix().set(Number(a), +b, +c, +d, +e, +f);
    } else {
      requireArguments(arguments.length, 6);
    }
  }

  resetTransform(): void {
    this.#changingMatrix().set(1, 0, 0, 1, 0, 0);
  }

  getTransform(): DOMMatrix {
    const { a, b, c, d, e, f } = this.state.matrix;
    return new DOMMatrix([a, b, c, d, e, f]);
  }

  get fillStyle(): Style {
    return this.state.fillShader ?? serializeColor(this.state.fillColor);
  }

  set fillStyle(style: Style) {
    if (typeof style !== "string" && isShader(style)) {
      this.state.fillShader = style;
      return;
    }
    const color = this.#color(`${style}`);
    if (color === null) return;
    this.state.fillColor = color;
    this.state.fillShader = undefined;
  }

  get strokeStyle(): Style {
    return this.state.strokeShader ?? serializeColor(this.state.strokeColor);
  }

  set strokeStyle(style: Style) {
    if (typeof style !== "string" && isShader(style)) {
      this.state.strokeShader = style;
      return;
    }
    const color = this.#color(`${style}`);
    if (color === null) return;
    this.state.strokeColor = color;
    this.state.strokeShader = undefined;
  }

  createLinearGradient(x0: number, y0: number, x1: number, y1: number): CanvasGradient {
    const values = requireFinite(x0, y0, x1, y1, 0, 0);
    return new CanvasGradient({ kind: ShaderKind.Linear, values });
  }

  createRadialGradient(
    x0: number,
    y0: number,
    r0: number,
    x1: number,
    y1: number,
    r1: number,
  ): CanvasGradient {
    const values = requireFinite(x0, y0, x1, y1, r0, r1);
    if (r0 < 0 || r1 < 0) throw indexSizeError("a radius is negative");
    const simple = values[0] === values[2] && values[1] === values[3] && values[4] === 0;
    return new CanvasGradient({ kind: simple ? ShaderKind.Radial : ShaderKind.Conical, values });
  }

  createConicGradient(startAngle: number, x: number, y: number): CanvasGradient {
    const [angle, centerX, centerY] = requireFinite(startAngle, x, y);
    const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
    const matrix = new Matrix().set(cosine, sine, -sine, cosine, centerX, centerY);
    return new CanvasGradient({ kind: ShaderKind.Sweep, values: [0, 0, 0, 0, 0, 0], matrix });
  }

  createPattern(image: ImageSource, repetition: string | null): CanvasPattern | null {
    requireArguments(arguments.length, 2);
    const paintImage = paintImageOf(image);
    const tiling = parseRepetition(repetition);
    return paintImage && new CanvasPattern(paintImage, tiling);
  }

  get globalAlpha(): number {
    return this.state.alpha;
  }

  set globalAlpha(alpha: number) {
    if (+alpha >= 0 && +alpha <= 1) this.state.alpha = +alpha;
  }

  get globalCompositeOperation(): GlobalCompositeOperation {
    return BLEND_NAMES.get(this.state.blend) as GlobalCompositeOperation;
  }

  set globalCompositeOperation(name: GlobalCompositeOperation) {
    this.state.blend = BLENDS.get(`${name}`) ?? this.state.blend;
  }

  get filter(): string {
    return this.state.filter.text;
  }

  set filter(text: string) {
    this.state.filter = parseFilter(`${text}`) ?? this.state.filter;
  }

  get imageSmoothingEnabled(): boolean {
    return this.state.smoothing;
  }

  set imageSmoothingEnabled(enabled: boolean) {
    this.state.smoothing = Boolean(enabled);
  }

  get imageSmoothingQuality(): ImageSmoothingQuality {
    return this.state.quality;
  }

  set imageSmoothingQuality(quality: ImageSmoothingQuality) {
    this.state.quality = enumValue(QUALITIES, quality, this.state.quality);
  }

  /** Draws show while `minZoom <= zoom < maxZoom`, where the zoom is CSS pixels to a scene unit. */
  get minZoom(): number {
    return this.state.zooms.min;
  }

  set minZoom(zoom: number) {
    if (!(+zoom >= 0)) throw new RangeError(`\`minZoom\` must be 0 or more, not ${zoom}`);
    this.state.zooms = zoomRange(+zoom, this.maxZoom);
  }

  get maxZoom(): number {
    return this.state.zooms.max;
  }

  set maxZoom(zoom: number) {
    if (!(Math.fround(zoom) > 0)) throw new RangeError(`\`maxZoom\` must be over 0, not ${zoom}`);
    this.state.zooms = zoomRange(this.minZoom, +zoom);
  }

  /** With "screen", `lineWidth` and dashes are CSS pixels at any zoom, whatever the matrix. */
  get lineUnits(): Units {
    return this.state.screenLines ? "screen" : "scene";
  }

  set lineUnits(units: Units) {
    this.state.screenLines = isScreen(units, "lineUnits");
  }

  get lineWidth(): number {
    return this.state.lineWidth;
  }

  set lineWidth(width: number) {
    if (+width > 0 && finite(+width)) this.state.lineWidth = +width;
  }

  get miterLimit(): number {
    return this.state.miterLimit;
  }

  set miterLimit(limit: number) {
    if (+limit > 0 && finite(+limit)) this.state.miterLimit = +limit;
  }

  get lineCap(): CanvasLineCap {
    return CAPS[this.state.cap];
  }

  set lineCap(cap: CanvasLineCap) {
    this.state.cap = CAPS.indexOf(enumValue(CAPS, cap, this.lineCap));
  }

  get lineJoin(): CanvasLineJoin {
    return JOINS[this.state.join];
  }

  set lineJoin(join: CanvasLineJoin) {
    this.state.join = JOINS.indexOf(enumValue(JOINS, join, this.lineJoin));
  }

  getLineDash(): number[] {
    return [...this.state.dash];
  }

  setLineDash(segments: Iterable<number>): void {
    if (typeof segments !== "object") throw new TypeError("a dash pattern is a list of lengths");
    const lengths = [...segments].map(Number);
    if (!lengths.every((length) => length >= 0 && finite(length))) return;
    if (lengths.length % 2 === 1) lengths.push(...lengths);
    if (lengths.length > DEFAULT_LIMITS.dash_intervals) {
      throw new RangeError(`a dash pattern has at most ${DEFAULT_LIMITS.dash_intervals} lengths`);
    }
    this.state.dash = lengths;
  }

  get lineDashOffset(): number {
    return this.state.dashOffset;
  }

  set lineDashOffset(offset: number) {
    if (finite(+offset)) this.state.dashOffset = +offset;
  }

  get shadowColor(): string {
    return serializeColor(this.state.shadowColor);
  }

  set shadowColor(color: string) {
    this.state.shadowColor = this.#color(`${color}`) ?? this.state.shadowColor;
  }

  get shadowBlur(): number {
    return this.state.shadowBlur;
  }

  set shadowBlur(blur: number) {
    if (+blur >= 0 && finite(+blur)) this.state.shadowBlur = +blur;
  }

  get shadowOffsetX(): number {
    return this.state.shadowX;
  }

  set shadowOffsetX(offset: number) {
    if (finite(+offset)) this.state.shadowX = +offset;
  }

  get shadowOffsetY(): number {
    return this.state.shadowY;
  }

  set shadowOffsetY(offset: number) {
    if (finite(+offset)) this.state.shadowY = +offset;
  }

  get font(): string {
    return this.state.font.css;
  }

  set font(text: string) {
    const { fontSize } = this.canvas.style;
    const shorthand = parseFont(`${text}`, (fontSize && toPixels(fontSize)) || CANVAS_FONT_PIXELS);
    if (shorthand) this.state.font = this.state.font.withShorthand(shorthand);
  }

  get textAlign(): CanvasTextAlign {
    return this.state.align;
  }

  set textAlign(align: CanvasTextAlign) {
    this.state.align = enumValue(ALIGNMENTS, align, this.state.align);
  }

  get textBaseline(): CanvasTextBaseline {
    return this.state.baseline;
  }

  set textBaseline(baseline: CanvasTextBaseline) {
    this.state.baseline = enumValue(BASELINES, baseline, this.state.baseline);
  }

  get direction(): CanvasDirection {
    if (this.state.direction !== "inherit") return this.state.direction;
    return this.canvas.dir === "rtl" ? "rtl" : "ltr";
  }

  set direction(direction: CanvasDirection) {
    this.state.direction = enumValue(DIRECTIONS, direction, this.state.direction);
  }

  get letterSpacing(): string {
    return this.state.font.options.letterSpacing;
  }

  set letterSpacing(spacing: string) {
    this.#setSpacing("letterSpacing", `${spacing}`);
  }

  get wordSpacing(): string {
    return this.state.font.options.wordSpacing;
  }

  set wordSpacing(spacing: string) {
    this.#setSpacing("wordSpacing", `${spacing}`);
  }

  get fontKerning(): CanvasFontKerning {
    return this.state.font.options.kerning;
  }

  set fontKerning(kerning: CanvasFontKerning) {
    this.#setFontKeyword("kerning", kerning);
  }

  get fontStretch(): CanvasFontStretch {
    return this.state.font.options.stretch;
  }

  set fontStretch(stretch: CanvasFontStretch) {
    this.#setFontKeyword("stretch", stretch);
  }

  get fontVariantCaps(): CanvasFontVariantCaps {
    return this.state.font.options.caps;
  }

  set fontVariantCaps(caps: CanvasFontVariantCaps) {
    this.#setFontKeyword("caps", caps);
  }

  get textRendering(): CanvasTextRendering {
    return this.state.font.options.rendering;
  }

  set textRendering(rendering: CanvasTextRendering) {
    this.#setFontKeyword("rendering", rendering);
  }

  get lang(): string {
    return this.state.font.options.language;
  }

  set lang(language: string) {
    this.state.font = this.state.font.with({ language: `${language}` });
  }

  #setFontKeyword(name: keyof typeof FONT_KEYWORDS, value: string): void {
    const { font } = this.state;
    this.state.font = font.with({
      [name]: enumValue<string>(FONT_KEYWORDS[name], value, font.options[name]),
    });
  }

  #setSpacing(name: "letterSpacing" | "wordSpacing", spacing: string): void {
    const text = plainLength(spacing.trim().toLowerCase());
    if (text) this.state.font = this.state.font.with({ [name]: text });
  }

  #color(text: string): number | null {
    const color = parseColor(text);
    if (color !== null || !isCurrentColor(text)) return color;
    return parseColor(this.canvas.style.color ?? "") ?? BLACK;
  }

  /** The matrix, to change. The path is transformed lazily, since a restore often follows. */
  #changingMatrix(): Matrix {
    if (!this.outlineIsStale) {
      this.outlineMatrix.copy(this.state.matrix);
      this.outlineIsStale = true;
    }
    return this.state.matrix;
  }
}
