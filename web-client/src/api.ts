// What the package exports, in Node and in browsers alike.
import { platform } from "./platform/platform.js";
import type { Session } from "./session/session.js";

export { Animation } from "./canvas/animation.js";
export { Canvas } from "./canvas/canvas.js";
export { CanvasRenderingContext2D } from "./canvas/context.js";
export {
  createImageBitmap,
  Image,
  ImageBitmap,
  type ImageLocation,
  loadImage,
} from "./canvas/image.js";
export { ImageData } from "./canvas/image-data.js";
export type { ImageSource } from "./canvas/image-source.js";
export { Path2D } from "./canvas/path2d.js";
export { TextMetrics } from "./canvas/text.js";
export type { Colors } from "./data/color-maps.js";
export type { ColorScale, LegendOptions } from "./data/color-scale.js";
export { PointCloud, type Points } from "./data/point-cloud.js";
export { type Samples, Series } from "./data/series.js";
export { DOMMatrix, DOMPoint } from "./dom/dom-matrix.js";
export { keepAnimating } from "./element/frames.js";
export { mirrorCanvas } from "./element/mirror.js";
export { type ColorFilter, registerFilter } from "./paint/filter.js";
export type { AxesInit, AxisInit } from "./producer/axes.js";
export type { OutlineEntry, Page } from "./producer/contents.js";
export type { RecordingSink } from "./producer/recording.js";
export { ErrorCode, PaintwireError } from "./protocol/error.js";
export type { Annotation } from "./recorder/annotations.js";
export type { Instances } from "./recorder/instances.js";
export type { PinOptions } from "./recorder/pinned.js";
export type { Density } from "./recorder/plots.js";
export { CanvasGradient, CanvasPattern } from "./recorder/shaders.js";
export type { Units } from "./recorder/state.js";
export type { ViewerEvent } from "./session/input.js";
export { type Anchor, LayerCanvas, type Placement } from "./session/layer.js";
export {
  type ConnectOptions,
  connect,
  type ImportOptions,
  type RecordOptions,
  Session,
  type SessionEvents,
} from "./session/session.js";
export type { ViewEvent, ViewerView } from "./session/views.js";
export { type FontDescriptors, registerFont } from "./text/register.js";

/**
 * Defines the globals that drawing libraries expect. In Node those are the canvas's classes, with
 * an OffscreenCanvas that belongs to `session`. In a browser it is only Path2D, which then works
 * on both kinds of canvas.
 */
export function installGlobals(session: Session): void {
  platform.installGlobals(session.producer);
}
