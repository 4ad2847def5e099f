// A view in the address, as `#x=…&y=…&zoom=…`. The point is the middle of the window, so that a
// link shows the same thing on a screen of another size.
import type { Size, View, Viewer } from "../../src/viewer/index.js";

export function readPlace(hash: string, window: Size): View | undefined {
  const fields = new URLSearchParams(hash.slice(1));
  const [x, y, zoom] = ["x", "y", "zoom"].map((name) => Number.parseFloat(fields.get(name) ?? ""));
  const view = { x: x - window.width / 2 / zoom, y: y - window.height / 2 / zoom, zoom };
  return zoom > 0 && Object.values(view).every(Number.isFinite) ? view : undefined;
}

/** A document that is fitted to its width goes by its page instead, as `#page=…&top=…`. */
export function writePlace(viewer: Viewer): string {
  if (viewer.pages.length > 1 && viewer.camera.widthFit) return viewer.navigation.link;
  const [{ x, y, zoom }, window] = [viewer.view, viewer.size];
  // A hundredth of a pixel. The zoom is written in full, so that both viewers share tiles.
  const digits = Math.max(0, Math.ceil(Math.log10(zoom)) + 2);
  const middle = (start: number, length: number) =>
    Number((start + length / 2 / zoom).toFixed(digits));
  return `#x=${middle(x, window.width)}&y=${middle(y, window.height)}&zoom=${zoom}`;
}
