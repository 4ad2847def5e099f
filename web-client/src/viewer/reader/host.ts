import type { Point, Rect } from "../../base/geometry.js";
import type { SessionAddress } from "../../protocol/address.js";
import type { Camera, Fit, View } from "../compositor/camera.js";
import { layerShift } from "../compositor/compositor.js";
import type { ViewerClient } from "../compositor/viewer-client.js";

/** What the parts in this folder need of a `Viewer`. */
export interface Host {
  readonly camera: Camera;
  readonly client: ViewerClient;
  /** Absent on a producer's own connection. */
  readonly address?: SessionAddress;
  readonly state: string;
  readonly paused: boolean;
  setView(view: Partial<View> | Fit): void;
  /** As if it had been clicked. */
  followLink(link: string): void;
  focus(): void;
  addEventListener(
    type: "viewchange" | "scenechange" | "layerchange" | "statechange" | "hit",
    listener: (event: Event) => void,
  ): void;
}

/** Maps points of a layer's text, which are in scene units before any pan, to the window. */
export function windowMapping({ camera, client }: Host, layerId: number): (point: Point) => Point {
  const { device } = camera;
  const shift = layerShift(client.scene, layerId, device);
  const perDevicePixel = camera.size.width / device.width;
  return (point) => {
    const { x, y } = camera.toWindow(point);
    return { x: x + shift.x * perDevicePixel, y: y + shift.y * perDevicePixel };
  };
}

export function windowRect(host: Host, { left, top, right, bottom }: Rect, layerId: number): Rect {
  const toWindow = windowMapping(host, layerId);
  const [start, end] = [toWindow({ x: left, y: top }), toWindow({ x: right, y: bottom })];
  return { left: start.x, top: start.y, right: end.x, bottom: end.y };
}

/** The part of the scene in the window, with `margin` times its height more above and below. */
export function visibleArea({ camera }: Host, margin = 0): Rect {
  const { width, height } = camera.size;
  const start = camera.toScene({ x: 0, y: -margin * height });
  const end = camera.toScene({ x: width, y: (1 + margin) * height });
  return { left: start.x, top: start.y, right: end.x, bottom: end.y };
}

/** The part of the window that no control covers, in CSS pixels. */
export function clearArea({ camera }: Host): Rect {
  return camera.area;
}

/** Moves the view by that many CSS pixels. */
export function scrollBy(host: Host, delta: Point): void {
  const { camera } = host;
  const { x, y } = camera.constrain({ ...camera.view, ...camera.toScene(delta) });
  host.setView({ x, y });
}

/** Brings a rect of the window into the clear, along each axis on which it is not there yet. */
export function scrollIntoView(host: Host, rect: Rect): void {
  const clear = clearArea(host);
  const along = (start: keyof Rect, end: keyof Rect) => {
    if (rect[start] >= clear[start] && rect[end] <= clear[end]) return 0;
    const toMiddle = (rect[start] + rect[end] - clear[start] - clear[end]) / 2;
    return Math.min(toMiddle, rect[start] - clear[start]);
  };
  const delta = { x: along("left", "right"), y: along("top", "bottom") };
  if (delta.x || delta.y) scrollBy(host, delta);
}
