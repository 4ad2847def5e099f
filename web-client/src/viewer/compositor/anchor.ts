// Where anchored layers lie, as docs/reference/viewing.md says.
import type { Point } from "../../base/geometry.js";
import { Anchor, type LayerLayout } from "../../generated/viewing_pb.js";
import type { DeviceView } from "./camera.js";

export function anchoredOrigin(
  layer: LayerLayout,
  { anchorWindow: window, pixelRatio }: DeviceView,
): Point {
  const scale = pixelRatio * layer.scale;
  // A place is 0 for the start of a side, 1 for its middle and 2 for its end.
  const align = (place: number, length: number, clip: number[], translation: number) => {
    const [start, end] = clip.map((edge) => Math.round(scale * edge));
    const room = length - (end - start);
    const margin = Math.round(pixelRatio * translation);
    return (place === 2 ? room - margin : Math.round(0.5 * place * room) + margin) - start;
  };
  const [column, row] = [(layer.anchor - 1) % 3, Math.floor((layer.anchor - 1) / 3)];
  return {
    x:
      window.x + align(column, window.width, [layer.clipLeft, layer.clipRight], layer.translationX),
    y: window.y + align(row, window.height, [layer.clipTop, layer.clipBottom], layer.translationY),
  };
}

export function isAtBottom({ anchor }: LayerLayout): boolean {
  return anchor >= Anchor.BOTTOM_LEFT;
}

/** Whether it is anchored to the bottom, and reaches further right than `x`, in CSS pixels. */
export function reachesBottomAt(layer: LayerLayout, view: DeviceView, x: number): boolean {
  if (!isAtBottom(layer)) return false;
  return anchoredOrigin(layer, view).x / view.pixelRatio + layer.scale * layer.clipRight > x;
}
