export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function intersect(a: Rect, b: Rect): Rect {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function isEmpty(rect: Rect): boolean {
  return !(rect.left < rect.right && rect.top < rect.bottom);
}

/** The arguments that a canvas takes for a rect. */
export function xywh({ left, top, right, bottom }: Rect): [number, number, number, number] {
  return [left, top, right - left, bottom - top];
}

export function rectOf({ x, y, width, height }: Point & Size): Rect {
  return { left: x, top: y, right: x + width, bottom: y + height };
}

export function toSceneRect({ left, top, right, bottom }: Rect): Point & Size {
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function contains(outer: Rect, inner: Rect): boolean {
  const across = outer.left <= inner.left && inner.right <= outer.right;
  return across && outer.top <= inner.top && inner.bottom <= outer.bottom;
}
