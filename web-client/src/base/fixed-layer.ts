import type { Point, Rect, Size } from "./geometry.js";

/**
 * How much of a window's pan a fixed layer follows, as docs/reference/viewing.md says. `shown` is
 * the layer's clip, in the units of the window and before any pan.
 */
export function fixedPan(shown: Rect, { x, y, width, height }: Point & Size): Point {
  const isTall = shown.bottom - shown.top > height;
  return {
    x: isTall ? x : Math.min(x, Math.max(shown.right - width, 0)),
    y: Math.min(y, Math.max(shown.bottom - height, 0)),
  };
}

/** A fixed layer whose clip is as large as the scene never moves. Both are in scene units. */
export function isOverlay(clip: Size, scene: Size): boolean {
  return clip.width >= scene.width && clip.height >= scene.height;
}
