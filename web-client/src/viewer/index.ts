// `paintwire/viewer`. Importing it defines <paintwire-view>.
import { PaintwireView } from "./element.js";

export type { Point, Size } from "../base/geometry.js";
export { ErrorCode, PaintwireError } from "../protocol/error.js";
export type { Fit, View } from "./compositor/camera.js";
export type { Page } from "./compositor/contents.js";
export type { ViewerStats } from "./compositor/latency-meter.js";
export type { NamedLayer } from "./compositor/layer-choices.js";
export type { SceneState } from "./compositor/scene-status.js";
export type { WheelAction } from "./gestures.js";
export type { Hit } from "./input.js";
export type { Domain } from "./plot/plot.js";
export type { PrintRange } from "./print/printer.js";
export { Viewer, type ViewerEvents, type ViewerOptions, type ViewerState } from "./viewer.js";
export { PaintwireView };

if (globalThis.customElements && !customElements.get("paintwire-view")) {
  customElements.define("paintwire-view", PaintwireView);
}
