// Makes a page's own 2D context repeat all that it is told on one of ours.
import type { CanvasRenderingContext2D as Context } from "../canvas/context.js";

type Method = (...values: unknown[]) => unknown;

/** These change nothing, and the page's context can answer them at once. */
const QUERY = /^(get|is|createImageData$|constructor$)/;
const MAKES_STYLE = /^create(\w+Gradient|Pattern)$/;
const RELATIVE = /\d(r?em|%)|larger|smaller|currentcolor/i;

/** Our gradient, pattern or canvas for each of the page's. */
const copies = new WeakMap<object, object>();

function ours(value: unknown): unknown {
  return copies.get(value as object) ?? value;
}

/** The copy is called last, so that only the page's object ever refuses arguments. */
function repeatMethod(own: object, copy: object, name: string, before?: () => void): void {
  const method: Method = Reflect.get(own, name);
  const value = (...values: unknown[]) => {
    before?.();
    const result = method.apply(own, values);
    const copied = Reflect.apply(Reflect.get(copy, name), copy, values.map(ours));
    if (MAKES_STYLE.test(name) && result && copied) repeatStyle(result, copied as object);
    // Viewers see our fonts, so text is laid out by those.
    return name === "measureText" ? copied : result;
  };
  Object.defineProperty(own, name, { value, writable: true, configurable: true });
}

function repeatStyle(own: object, copy: object): void {
  copies.set(own, copy);
  repeatMethod(own, copy, "addColorStop" in own ? "addColorStop" : "setTransform");
}

/** `before` is called ahead of each change. Returns a function that ends the repeating. */
export function repeatContext(
  own: CanvasRenderingContext2D,
  copy: Context,
  before: () => void,
): () => void {
  const members = Object.entries(
    Object.getOwnPropertyDescriptors(Object.getPrototypeOf(own)),
  ).filter(([name, { value, set }]) => (value || set) && name in copy && !QUERY.test(name));
  copies.set(own.canvas, copy.canvas);
  for (const [name, { get, set }] of members) {
    if (!set) {
      repeatMethod(own, copy, name, before);
      continue;
    }
    Object.defineProperty(own, name, {
      configurable: true,
      get,
      set(value) {
        before();
        set.call(own, value);
        // Only the page knows what `em` or `currentColor` means for its element.
        Reflect.set(copy, name, ours(RELATIVE.test(`${value}`) ? get?.call(own) : value));
      },
    });
  }
  return () => {
    copies.delete(own.canvas);
    for (const [name] of members) Reflect.deleteProperty(own, name);
  };
}
