// The work that the browser's own canvas does for us: decoding, encoding and fallback text.

import type { Pixels } from "../base/pixels.js";
import { encodedBitmap, withJpegEnd } from "../canvas/image-file.js";
import { MIRROR, Path2D } from "../canvas/path2d.js";
import { type PaintImage, pixelBitmap } from "../paint/paint-image.js";
import type { Bitmap } from "../paint/resources.js";
import type { NativeGlyph, NativeStyle } from "../platform/font-sources.js";
import type { ImageType } from "../platform/platform.js";

const STILL_SOURCES = ["HTMLImageElement", "ImageBitmap", "VideoFrame"];
const LIVE_SOURCES = ["HTMLCanvasElement", "OffscreenCanvas", "HTMLVideoElement"];
const PATH_METHODS = [
  "addPath",
  "arc",
  "arcTo",
  "bezierCurveTo",
  "closePath",
  "ellipse",
  "lineTo",
  "moveTo",
  "quadraticCurveTo",
  "rect",
  "roundRect",
] as const;
/** In line widths: as far as a miter reaches in any but the sharpest corners of a glyph. */
const STROKE_REACH = 2;

const stills = new WeakMap<object, { address?: string; paintImage: PaintImage }>();

function scratch(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("the browser has no 2D canvas");
  return context;
}

function isOneOf(names: string[], value: unknown): boolean {
  return names.some((name) => name in globalThis && value instanceof Reflect.get(globalThis, name));
}

function copyPixelsOf(source: CanvasImageSource): Bitmap | null {
  const sizes = source as unknown as Record<string, number | undefined>;
  const width = sizes.naturalWidth ?? sizes.videoWidth ?? sizes.displayWidth ?? sizes.width;
  const height = sizes.naturalHeight ?? sizes.videoHeight ?? sizes.displayHeight ?? sizes.height;
  if (!width || !height) return null;
  const context = scratch(width, height);
  context.drawImage(source, 0, 0, width, height);
  return pixelBitmap(context.getImageData(0, 0, width, height));
}

export function nativeImage(source: unknown): PaintImage | null | undefined {
  if (isOneOf(LIVE_SOURCES, source)) return copyPixelsOf(source as CanvasImageSource);
  if (!isOneOf(STILL_SOURCES, source)) return undefined;
  const image = source as HTMLImageElement;
  if (image.complete === false) return null;
  const known = stills.get(image);
  if (known && known.address === image.currentSrc) return known.paintImage;
  const paintImage = copyPixelsOf(image);
  if (!paintImage) return null;
  paintImage.prescaled = isOneOf(["HTMLImageElement"], image);
  stills.set(image, { address: image.currentSrc, paintImage });
  return paintImage;
}

export async function decodeImage(bytes: Uint8Array, type?: string): Promise<PaintImage> {
  // A browser does not tell whether a JPEG without its end marker is whole, but the server does.
  const completed = type === "jpg" && encodedBitmap(withJpegEnd(bytes));
  if (completed) return completed;
  const blob = new Blob([bytes as BlobPart], { type: type === "svg" ? "image/svg+xml" : "" });
  // Only an element decodes SVG.
  const image = type === "svg" ? await decodeInElement(blob) : await createImageBitmap(blob);
  const paintImage = copyPixelsOf(image);
  if (!paintImage) throw new TypeError("it has no pixels");
  return paintImage;
}

async function decodeInElement(blob: Blob): Promise<HTMLImageElement> {
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

export async function encodeImage(
  { width, height, data }: Pixels,
  type: ImageType,
  quality: number,
): Promise<Uint8Array> {
  const context = scratch(width, height);
  context.putImageData(new ImageData(data as ImageDataArray, width, height), 0, 0);
  const blob = await context.canvas.convertToBlob({ type, quality });
  return new Uint8Array(await blob.arrayBuffer());
}

function applyStyle(context: OffscreenCanvasRenderingContext2D, style: NativeStyle): void {
  const { font, scale, letterSpacing, pen } = style;
  Object.assign(context, { font, letterSpacing: `${scale * letterSpacing}px` });
  if (!pen) return;
  const { lineCap, lineJoin, miterLimit } = pen;
  Object.assign(context, { lineCap, lineJoin, miterLimit });
  context.lineWidth = scale * pen.lineWidth;
  context.lineDashOffset = scale * pen.lineDashOffset;
  context.setLineDash(pen.dash.map((length) => scale * length));
}

export function nativeText(text: string, style: NativeStyle): NativeGlyph {
  const { size, scale, pen } = style;
  const context = scratch(1, 1);
  applyStyle(context, style);
  const metrics = context.measureText(text);
  const margin = 1 + Math.ceil(STROKE_REACH * scale * (pen?.lineWidth ?? 0));
  const left = Math.floor(-metrics.actualBoundingBoxLeft) - margin;
  const top = Math.floor(-metrics.actualBoundingBoxAscent) - margin;
  const right = Math.ceil(metrics.actualBoundingBoxRight) + margin;
  const bottom = Math.ceil(metrics.actualBoundingBoxDescent) + margin;
  const glyph = {
    advance: metrics.width / size,
    left: left / size,
    top: top / size,
    right: right / size,
    bottom: bottom / size,
  };
  if (right <= left || bottom <= top) return glyph;
  const target = scratch(right - left, bottom - top);
  applyStyle(target, style);
  if (pen) target.strokeText(text, -left, -top);
  else target.fillText(text, -left, -top);
  return { ...glyph, pixels: target.getImageData(0, 0, right - left, bottom - top) };
}

/** A native Path2D cannot be read back, so it is replaced by a subclass that also builds ours. */
export function installGlobals(): void {
  const Native = globalThis.Path2D;
  if (MIRROR in Native) return;
  class MirroredPath extends Native {
    static readonly [MIRROR] = true;
    readonly [MIRROR]: Path2D;

    constructor(source?: MirroredPath | string) {
      super(source);
      this[MIRROR] = new Path2D(typeof source === "object" ? source[MIRROR] : source);
    }
  }
  for (const name of PATH_METHODS) {
    MirroredPath.prototype[name] = function (this: MirroredPath, ...values: unknown[]) {
      Reflect.apply(Native.prototype[name], this, values);
      Reflect.apply(Path2D.prototype[name], this[MIRROR], values);
    };
  }
  Object.assign(globalThis, { Path2D: MirroredPath });
}
