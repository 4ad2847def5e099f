// Viewers' input, as DOM-like events.
import { fixedPan, isOverlay } from "../base/fixed-layer.js";
import { intersect, type Point, type Rect } from "../base/geometry.js";
import { type InputEvent, InputEvent_Kind } from "../generated/viewing_pb.js";
import type { LayerCanvas, Placement } from "./layer.js";

const INPUT_TYPES = {
  [InputEvent_Kind.POINTER_MOVE]: "pointermove",
  [InputEvent_Kind.POINTER_DOWN]: "pointerdown",
  [InputEvent_Kind.POINTER_UP]: "pointerup",
  [InputEvent_Kind.POINTER_LEAVE]: "pointerleave",
  [InputEvent_Kind.CLICK]: "click",
  [InputEvent_Kind.AUX_CLICK]: "auxclick",
  [InputEvent_Kind.WHEEL]: "wheel",
  [InputEvent_Kind.KEY_DOWN]: "keydown",
  [InputEvent_Kind.KEY_UP]: "keyup",
} as const;

export type InputType = (typeof INPUT_TYPES)[keyof typeof INPUT_TYPES];

/** The members that the DOM also has mean what they do there. */
export interface ViewerEvent extends Event {
  /** In scene units. */
  readonly x: number;
  readonly y: number;
  /** The frontmost canvas under the pointer, and the place on it, in its pixels. */
  readonly canvas: LayerCanvas | undefined;
  readonly offsetX: number;
  readonly offsetY: number;
  /** The id of the region or the instance under the pointer, or 0. */
  readonly regionId: number;
  readonly viewerId: number;
  readonly pointerId: number;
  readonly button: number;
  readonly buttons: number;
  readonly deltaX: number;
  readonly deltaY: number;
  readonly key: string;
  readonly code: string;
  readonly shiftKey: boolean;
  readonly ctrlKey: boolean;
  readonly altKey: boolean;
  readonly metaKey: boolean;
}

/** A canvas, and a place in its pixels. */
interface Target {
  canvas: LayerCanvas;
  point: Point;
}

/** Where the pointer is in a layer's units. `clip` is the part of the layer that shows. */
export function pointInLayer(
  input: InputEvent,
  { x, y, scale, fixed }: Pick<Placement, "x" | "y" | "scale" | "fixed">,
  clip: Rect,
): Point {
  const [left, right] = [clip.left, clip.right].map((edge) => x + scale * edge);
  const [top, bottom] = [clip.top, clip.bottom].map((edge) => y + scale * edge);
  const window = {
    x: input.panX,
    y: input.panY,
    width: input.windowWidth,
    height: input.windowHeight,
  };
  const scene = { width: input.sceneWidth, height: input.sceneHeight };
  const isStill = isOverlay({ width: right - left, height: bottom - top }, scene);
  const followed = isStill ? { x: 0, y: 0 } : fixedPan({ left, top, right, bottom }, window);
  const pan = fixed ? followed : window;
  return {
    x: (input.x - x + (pan.x - window.x)) / scale,
    y: (input.y - y + (pan.y - window.y)) / scale,
  };
}

/** For the canvas that the pointer has left, which the server says nothing of. */
function placeBeside({ canvas, point }: Target, input: InputEvent): Point {
  const { layer, width, height } = canvas;
  if (layer.anchor) return point;
  const { x: left, y: top, ...size } = layer.clip ?? { x: 0, y: 0, width, height };
  const clip = { left, top, right: left + size.width, bottom: top + size.height };
  const whole = { left: 0, top: 0, right: width, bottom: height };
  return pointInLayer(input, layer, intersect(clip, whole));
}

function createEvent(type: InputType, input: InputEvent, target?: Target): ViewerEvent {
  const { canvas, point = input } = target ?? {};
  const { x, y, viewerId, pointerId, button, buttons, deltaX, deltaY, key, code } = input;
  const [shiftKey, ctrlKey, altKey, metaKey] = [1, 2, 4, 8].map(
    (bit) => (input.modifiers & bit) !== 0,
  );
  return Object.assign(new Event(type), {
    ...{ x, y, viewerId, pointerId, button, buttons, deltaX, deltaY, key, code },
    ...{ shiftKey, ctrlKey, altKey, metaKey, canvas, regionId: input.customData },
    ...{ offsetX: point.x, offsetY: point.y },
  });
}

/** Sends each event to the canvas under the pointer, and then to the session. */
export class InputDispatcher {
  /** Where each viewer's pointer last was. */
  readonly #hovered = new Map<number, Target>();

  constructor(private readonly session: EventTarget) {}

  dispatch(input: InputEvent, canvases: LayerCanvas[]): void {
    const type = (INPUT_TYPES as Record<number, InputType | undefined>)[input.kind];
    if (!type) return;
    const canvas = canvases.find(({ id }) => id === input.target?.layerId);
    const target = canvas && input.target && { canvas, point: input.target };
    const left = type === "keydown" || type === "keyup" ? undefined : this.#hover(input, target);
    if (type === "pointerleave") {
      this.session.dispatchEvent(createEvent(type, input, left));
      return;
    }
    for (const listener of [canvas, this.session])
      listener?.dispatchEvent(createEvent(type, input, target));
  }

  /** Returns what the pointer has left, if anything. */
  #hover(input: InputEvent, target: Target | undefined): Target | undefined {
    const before = this.#hovered.get(input.viewerId);
    if (target) this.#hovered.set(input.viewerId, target);
    else this.#hovered.delete(input.viewerId);
    if (!before || before.canvas === target?.canvas) return undefined;
    const left = { canvas: before.canvas, point: placeBeside(before, input) };
    left.canvas.dispatchEvent(createEvent("pointerleave", input, left));
    return left;
  }
}
