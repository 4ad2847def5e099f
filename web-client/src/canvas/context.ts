// CanvasRenderingContext2D: its drawing methods check their arguments and call the DrawContext.
// biome-ignore-all lint/complexity/noArguments: Web IDL tells a missing argument from `undefined`
import { clamp, finite } from "../base/math.js";
import { copyPixels } from "../base/pixels.js";
import type { ColorScale } from "../data/color-scale.js";
import type { Samples, Series } from "../data/series.js";
import { convertPixels } from "../dom/css-color.js";
import { indexSizeError, requireArguments, requireFinite, requireIntegers } from "../dom/idl.js";
import { intersectClip } from "../paint/clip.js";
import { FillRule } from "../paint/format.js";
import { Box, Matrix } from "../paint/matrix.js";
import { Outline } from "../paint/outline.js";
import { sharedPath } from "../paint/path-table.js";
import { type Annotation, annotatePath, annotateRect } from "../recorder/annotations.js";
import { DrawContext } from "../recorder/draw-context.js";
import { drawInstances, type Instances } from "../recorder/instances.js";
import { beginGroup, type PinOptions, placeGroup } from "../recorder/pinned.js";
import { type Density, drawDensity, drawSeries } from "../recorder/plots.js";
import { invisibleBlob } from "../text/invisible.js";
import { CELL_ASCENT, CELL_DESCENT } from "../text/run-text.js";
import type { Animation } from "./animation.js";
import type { Canvas } from "./canvas.js";
import { ContextState } from "./context-state.js";
import { fillContains, strokeContains } from "./hit-test.js";
import { colorSpaceOf, ImageData, isImageData } from "./image-data.js";
import { type ImageSource, paintImageOf } from "./image-source.js";
import { asPath, type Path2D } from "./path2d.js";
import { readPixels, readPixelsSync } from "./readback.js";
import { drawText, measureText, type TextMetrics } from "./text.js";

const box = new Box();
const source = new Box();
const rectOutline = new Outline();

function fillRuleOf(rule: unknown): FillRule {
  if (rule === undefined || rule === "nonzero") return FillRule.NonZero;
  if (rule === "evenodd") return FillRule.EvenOdd;
  throw new TypeError(`"${rule}" is not a fill rule`);
}

/** A rect of whole pixels with a positive size. */
function pixelRect(...values: number[]) {
  const [x, y, width, height] = requireIntegers(...values);
  if (width === 0 || height === 0) throw indexSizeError("the width or the height is zero");
  return {
    x: Math.min(x, x + width),
    y: Math.min(y, y + height),
    width: Math.abs(width),
    height: Math.abs(height),
  };
}

export class CanvasRenderingContext2D extends ContextState {
  /** The canvas's, or that of the pinned group which is being drawn. */
  #drawContext: DrawContext;
  readonly #attributes: Required<CanvasRenderingContext2DSettings>;

  /** @internal */
  constructor(canvas: Canvas, settings?: CanvasRenderingContext2DSettings | null) {
    super(canvas);
    const { alpha = true, desynchronized = false, willReadFrequently = false } = settings ?? {};
    const colorSpace = colorSpaceOf(settings ?? {});
    this.#attributes = { alpha: Boolean(alpha), colorSpace, desynchronized, willReadFrequently };
    this.#drawContext = new DrawContext(canvas.displayList, !alpha);
    this.#drawContext.clearAll();
  }

  getContextAttributes(): CanvasRenderingContext2DSettings {
    return { ...this.#attributes };
  }

  isContextLost(): boolean {
    return false;
  }

  /** A scene has no focus, so there is never a ring to draw. */
  drawFocusIfNeeded(..._ignored: unknown[]): void {}

  reset(): void {
    this.resetState();
    this.#drawContext.clearAll();
  }

  clearRect(x: number, y: number, width: number, height: number): void {
    if (!finite(+x, +y, +width, +height)) requireArguments(arguments.length, 4);
    else this.#drawContext.clear(this.state, box.set(+x, +y, +x + +width, +y + +height));
  }

  fillRect(x: number, y: number, width: number, height: number): void {
    if (!finite(+x, +y, +width, +height)) requireArguments(arguments.length, 4);
    else this.#drawContext.fillRect(this.state, box.set(+x, +y, +x + +width, +y + +height));
  }

  strokeRect(x: number, y: number, width: number, height: number): void {
    if (!finite(+x, +y, +width, +height)) {
      requireArguments(arguments.length, 4);
      return;
    }
    rectOutline.clear();
    rectOutline.rect(+x, +y, +width, +height);
    this.#drawContext.path(this.state, rectOutline, true, FillRule.NonZero);
  }

  fill(rule?: CanvasFillRule): void;
  fill(path: Path2D, rule?: CanvasFillRule): void;
  fill(first?: Path2D | CanvasFillRule, rule?: CanvasFillRule): void {
    const { state, outline } = this;
    if (typeof first === "object") {
      const path = asPath(first);
      this.#drawContext.path(state, path.outline, false, fillRuleOf(rule), path);
    } else if (this.outlineIsStale && !state.fillShader && state.matrix.invertible) {
      // A solid fill is the same under any matrix, and the original points may be cached.
      const { outlineMatrix } = this;
      this.#drawContext.path(state, outline, false, fillRuleOf(first), undefined, outlineMatrix);
    } else if (!this.outlineIsStale || this.prepareOutline()) {
      this.#drawContext.path(state, outline, false, fillRuleOf(first));
    }
  }

  stroke(given?: Path2D): void {
    if (given !== undefined) {
      const path = asPath(given);
      this.#drawContext.path(this.state, path.outline, true, FillRule.NonZero, path);
    } else if (!this.outlineIsStale || this.prepareOutline()) {
      this.#drawContext.path(this.state, this.outline, true, FillRule.NonZero);
    }
  }

  clip(rule?: CanvasFillRule): void;
  clip(path: Path2D, rule?: CanvasFillRule): void;
  clip(first?: Path2D | CanvasFillRule, second?: CanvasFillRule): void {
    const { state, canvas } = this;
    const own = typeof first !== "object";
    const { outline } = own ? this : asPath(first);
    const matrix = own && this.outlineIsStale ? this.outlineMatrix : state.matrix;
    const rule = fillRuleOf(own ? first : second);
    const clip = intersectClip(state.clip, outline, rule, matrix, this.#drawContext.displayList);
    const max = canvas.displayList.limits.clip_depth / 2;
    if (clip && clip.depth > max) throw new RangeError(`more than ${max} clips are in force`);
    state.clip = clip;
  }

  isPointInPath(x: number, y: number, rule?: CanvasFillRule): boolean;
  isPointInPath(path: Path2D, x: number, y: number, rule?: CanvasFillRule): boolean;
  isPointInPath(...values: unknown[]): boolean {
    const hasPath =
      values.length > 3 || typeof values[0] === "object" || typeof values[2] === "number";
    const { outline, point } = this.#hit(values, hasPath);
    const rule = fillRuleOf(values[2]);
    return point !== undefined && fillContains(outline, rule, point, this.state.scale);
  }

  isPointInStroke(x: number, y: number): boolean;
  isPointInStroke(path: Path2D, x: number, y: number): boolean;
  isPointInStroke(...values: unknown[]): boolean {
    const { outline, point } = this.#hit(values, values.length > 2);
    if (!point || !this.state.screenLines)
      return !!point && strokeContains(outline, this.state, point);
    // As at a zoom of 1, where a canvas pixel is a CSS pixel.
    const { matrix } = this.state;
    const mapped = new Outline();
    mapped.append(outline, matrix);
    const at = { x: matrix.mapX(point.x, point.y), y: matrix.mapY(point.x, point.y) };
    return strokeContains(mapped, this.state, at);
  }

  fillText(text: string, x: number, y: number, maxWidth?: number): void {
    if (!finite(+x, +y)) requireArguments(arguments.length, 3);
    else drawText(this.#drawContext, this, false, `${text}`, +x, +y, maxWidth);
  }

  strokeText(text: string, x: number, y: number, maxWidth?: number): void {
    if (!finite(+x, +y)) requireArguments(arguments.length, 3);
    else drawText(this.#drawContext, this, true, `${text}`, +x, +y, maxWidth);
  }

  measureText(text: string): TextMetrics {
    requireArguments(arguments.length, 1);
    return measureText(this, `${text}`);
  }

  drawImage(image: ImageSource, x: number, y: number): void;
  drawImage(image: ImageSource, x: number, y: number, width: number, height: number): void;
  drawImage(
    image: ImageSource,
    sourceX: number,
    sourceY: number,
    sourceWidth: number,
    sourceHeight: number,
    x: number,
    y: number,
    width: number,
    height: number,
  ): void;
  drawImage(image: ImageSource, ...values: number[]): void {
    const count = values.length;
    if (count !== 2 && count !== 4 && count < 8)
      throw new TypeError("drawImage takes 3, 5 or 9 arguments");
    const paintImage = paintImageOf(image);
    if (!paintImage) return;
    const cut = count >= 8;
    const at = cut ? 4 : 0;
    const x = +values[at];
    const y = +values[at + 1];
    const width = count > 2 ? +values[at + 2] : paintImage.width;
    const height = count > 2 ? +values[at + 3] : paintImage.height;
    box.set(x, y, x + width, y + height);
    if (cut) source.set(+values[0], +values[1], +values[0] + +values[2], +values[1] + +values[3]);
    else source.set(0, 0, paintImage.width, paintImage.height);
    if (fitSource(source, box, paintImage))
      this.#drawContext.image(this.state, paintImage, source, box);
  }

  createImageData(width: number, height: number, settings?: ImageDataSettings): ImageData;
  createImageData(model: ImageData): ImageData;
  createImageData(
    first: number | ImageData,
    second = NaN,
    settings?: ImageDataSettings,
  ): ImageData {
    const colorSpace = settings?.colorSpace ?? this.#attributes.colorSpace;
    if (isImageData(first)) return new ImageData(first.width, first.height, first);
    const { width, height } = pixelRect(0, 0, first, second);
    return new ImageData(width, height, { colorSpace });
  }

  /** Blocks until the server has drawn the pixels. In a browser, use `getImageDataAsync`. */
  getImageData(
    x: number,
    y: number,
    width: number,
    height: number,
    settings?: ImageDataSettings,
  ): ImageData {
    const rect = pixelRect(x, y, width, height);
    return this.#inColorSpace(readPixelsSync(this.canvas, rect, "getImageData"), settings);
  }

  async getImageDataAsync(
    x: number,
    y: number,
    width: number,
    height: number,
    settings?: ImageDataSettings,
  ): Promise<ImageData> {
    const rect = pixelRect(x, y, width, height);
    return this.#inColorSpace(await readPixels(this.canvas, rect), settings);
  }

  putImageData(image: ImageData, x: number, y: number): void;
  putImageData(
    image: ImageData,
    x: number,
    y: number,
    dirtyX: number,
    dirtyY: number,
    dirtyWidth: number,
    dirtyHeight: number,
  ): void;
  putImageData(image: ImageData, ...values: number[]): void {
    if (!isImageData(image)) throw new TypeError("that is not an ImageData");
    if (values.length !== 2 && values.length < 6)
      throw new TypeError("putImageData takes 3 or 7 arguments");
    const [x, y, left = 0, top = 0, width = image.width, height = image.height] = requireIntegers(
      ...values,
    );
    const dirty = new Box()
      .set(left, top, left + width, top + height)
      .intersect(box.set(0, 0, image.width, image.height))
      .intersect(box.set(-x, -y, this.canvas.width - x, this.canvas.height - y));
    if (dirty.left === dirty.right || dirty.top === dirty.bottom) return;
    const part = new ImageData(dirty.right - dirty.left, dirty.bottom - dirty.top);
    copyPixels(image, part, -dirty.left, -dirty.top);
    if (image.colorSpace === "display-p3") convertPixels(part.data, "srgb");
    if (!this.#attributes.alpha)
      for (let at = 3; at < part.data.length; at += 4) part.data[at] = 255;
    this.canvas.displayList.put(part, x + dirty.left, y + dirty.top);
  }

  /**
   * Whatever `draw` draws is upright and in CSS pixels about the point, at any zoom. It starts with
   * the present styles, and they are restored after it.
   */
  pinned(x: number, y: number, draw: () => void, { priority }: PinOptions = {}): void {
    if (typeof draw !== "function") throw new TypeError("`draw` must be a function that draws");
    if (priority !== undefined && (typeof priority !== "number" || Number.isNaN(priority)))
      throw new TypeError(`\`priority\` must be a number, not ${priority}`);
    const outer = this.#drawContext;
    const group = beginGroup(outer);
    this.#drawContext = group;
    try {
      this.isolateState(draw);
    } finally {
      this.#drawContext = outer;
    }
    placeGroup(outer, this.state, group, { x: +x, y: +y, priority });
  }

  /** Fills `shape` at each of many positions, as one op. */
  fillInstances(shape: Path2D, instances: Instances, rule?: CanvasFillRule): void {
    const { outline } = asPath(shape);
    drawInstances(this.#drawContext, this.state, outline, instances, false, fillRuleOf(rule));
  }

  strokeInstances(shape: Path2D, instances: Instances): void {
    const { outline } = asPath(shape);
    drawInstances(this.#drawContext, this.state, outline, instances, true, FillRule.NonZero);
  }

  /** Counts the points in each device pixel, and colours the pixels by that. */
  fillDensity(density: Density): ColorScale {
    return drawDensity(this.#drawContext, this.state, density);
  }

  /** Strokes a line over sorted x. Its width and dashes are in CSS pixels at any zoom. */
  strokeSeries(series: Samples | Series): void {
    drawSeries(this.#drawContext, this.state, series);
  }

  /** Draws the frame at `progress`, from 0 to 1, fitted and centred in the rect. */
  drawAnimation(
    animation: Animation,
    progress: number,
    x = 0,
    y = 0,
    width = animation.width,
    height = animation.height,
  ): void {
    const frames = animation.frameList();
    if (!frames || !finite(progress, x, y, width, height)) return;
    box.set(x, y, x + width, y + height);
    this.#drawContext.animation(this.state, frames, clamp(progress, 0, 1), box);
  }

  /** Gives a rect a link, a tooltip or an id. They go when the canvas is cleared, or others cover them. */
  annotate(x: number, y: number, width: number, height: number, annotation: Annotation): void {
    requireFinite(x, y, width, height);
    annotateRect(this.#drawContext, this.state, box.set(x, y, x + width, y + height), annotation);
  }

  /** Like `annotate`, for the points at which `isPointInPath` is true. */
  annotatePath(annotation: Annotation, rule?: CanvasFillRule): void;
  annotatePath(path: Path2D, annotation: Annotation, rule?: CanvasFillRule): void;
  annotatePath(...values: unknown[]): void {
    const given = typeof values[1] === "object" ? asPath(values.shift()) : undefined;
    const rule = fillRuleOf(values[1]);
    const { outline } = given ?? this;
    const matrix = !given && this.outlineIsStale ? this.outlineMatrix : this.state.matrix;
    const path = outline.isPoint ? undefined : (given?.encoded(rule) ?? sharedPath(outline, rule));
    annotatePath(this.#drawContext, this.state, { path, matrix }, values[0] as Annotation);
  }

  /**
   * Adds invisible text that fills the rect, for viewers to search and copy, as over a scan.
   * Anything opaque that is drawn over it later hides it, so draw the scan first.
   */
  annotateText(x: number, y: number, width: number, height: number, text: string): void {
    requireFinite(x, y, width, height);
    if (text === "" || !(width > 0 && height > 0) || !this.state.matrix.invertible) return;
    const size = height / (CELL_ASCENT + CELL_DESCENT);
    const blob = invisibleBlob(`${text}`, size, width);
    this.#drawContext.invisibleText(this.state, blob, x, y + CELL_ASCENT * size);
  }

  get [Symbol.toStringTag](): string {
    return "CanvasRenderingContext2D";
  }

  #inColorSpace(image: ImageData, settings?: ImageDataSettings): ImageData {
    const colorSpace = colorSpaceOf({
      colorSpace: settings?.colorSpace ?? this.#attributes.colorSpace,
    });
    if (colorSpace === "srgb") return image;
    convertPixels(image.data, colorSpace);
    return new ImageData(image.data, image.width, image.height, { colorSpace });
  }

  /** Removes a leading Path2D from `values`, and maps the point into the path's coordinates. */
  #hit(values: unknown[], hasPath: boolean) {
    requireArguments(values.length, 2);
    const { outline } = hasPath ? asPath(values.shift()) : this;
    const [x, y] = [Number(values[0]), Number(values[1])];
    if (!finite(x, y) || !this.state.matrix.invertible) return { outline };
    if (this.outlineIsStale) this.prepareOutline();
    const inverse = new Matrix().copy(this.state.matrix).invert();
    return { outline, point: { x: inverse.mapX(x, y), y: inverse.mapY(x, y) } };
  }
}

/** Cuts `source` to the image, and `target` in proportion. Returns false if nothing is left. */
function fitSource(source: Box, target: Box, size: { width: number; height: number }): boolean {
  const scaleX = (target.right - target.left) / (source.right - source.left);
  const scaleY = (target.bottom - target.top) / (source.bottom - source.top);
  if (!(scaleX > 0 && scaleY > 0 && finite(scaleX, scaleY))) return false;
  const left = Math.max(source.left, 0);
  const top = Math.max(source.top, 0);
  const right = Math.min(source.right, size.width);
  const bottom = Math.min(source.bottom, size.height);
  target.left += (left - source.left) * scaleX;
  target.top += (top - source.top) * scaleY;
  target.right += (right - source.right) * scaleX;
  target.bottom += (bottom - source.bottom) * scaleY;
  source.set(left, top, right, bottom);
  return left < right && top < bottom;
}
