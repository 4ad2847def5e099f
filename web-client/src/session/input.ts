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
  /** The id that `annotate` gave the region under the pointer, or 0. */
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

function placeOn({ layer, width, height }: LayerCanvas, input: InputEvent) {
  const { x: left, y: top, ...size } = layer.clip ?? { x: 0, y: 0, width, height };
  const clip = { left, top, right: left + size.width, bottom: top + size.height };
  const { x, y } = pointInLayer(
    input,
    layer,
    intersect(clip, { left: 0, top: 0, right: width, bottom: height }),
  );
  return { offsetX: x, offsetY: y };
}

function isUnder(canvas: LayerCanvas, input: InputEvent): boolean {
  const { offsetX, offsetY } = placeOn(canvas, input);
  const whole = { x: 0, y: 0, width: canvas.width, height: canvas.height };
  return [whole, canvas.layer.clip ?? whole].every(
    ({ x, y, width, height }) =>
      offsetX >= x && offsetY >= y && offsetX < x + width && offsetY < y + height,
  );
}

function createEvent(type: InputType, input: InputEvent, canvas?: LayerCanvas): ViewerEvent {
  const { x, y, viewerId, pointerId, button, buttons, deltaX, deltaY, key, code } = input;
  const [shiftKey, ctrlKey, altKey, metaKey] = [1, 2, 4, 8].map(
    (bit) => (input.modifiers & bit) !== 0,
  );
  return Object.assign(new Event(type), {
    ...{ x, y, viewerId, pointerId, button, buttons, deltaX, deltaY, key, code },
    ...{ shiftKey, ctrlKey, altKey, metaKey, canvas, regionId: input.customData },
    ...(canvas ? placeOn(canvas, input) : { offsetX: x, offsetY: y }),
  });
}

/** Sends each event to the canvas under the pointer, and then to the session. */
export class InputDispatcher {
  /** The canvas that each viewer's pointer was last on. */
  readonly #hovered = new Map<number, LayerCanvas>();

  constructor(private readonly session: EventTarget) {}

  /** `canvases` go back to front. */
  dispatch(input: InputEvent, canvases: LayerCanvas[]): void {
    const type = (INPUT_TYPES as Record<number, InputType | undefined>)[input.kind];
    if (!type) return;
    if (type === "pointerleave") {
      const left = this.#hovered.get(input.viewerId);
      this.#hover(input, undefined);
      this.session.dispatchEvent(createEvent(type, input, left));
      return;
    }
    const canvas = canvases.findLast((layer) =>
      input.customData ? layer.id === input.layerId : isUnder(layer, input),
    );
    if (type !== "keydown" && type !== "keyup") this.#hover(input, canvas);
    for (const target of [canvas, this.session])
      target?.dispatchEvent(createEvent(type, input, canvas));
  }

  #hover(input: InputEvent, canvas: LayerCanvas | undefined): void {
    const before = this.#hovered.get(input.viewerId);
    if (canvas) this.#hovered.set(input.viewerId, canvas);
    else this.#hovered.delete(input.viewerId);
    if (before !== canvas) before?.dispatchEvent(createEvent("pointerleave", input, before));
  }
}
