// Viewers' input, as DOM-like events.
import { type InputEvent, InputEvent_Kind } from "../generated/viewing_pb.js";
import type { LayerCanvas } from "./layer.js";

const INPUT_TYPES = {
  [InputEvent_Kind.POINTER_MOVE]: "pointermove",
  [InputEvent_Kind.POINTER_DOWN]: "pointerdown",
  [InputEvent_Kind.POINTER_UP]: "pointerup",
  [InputEvent_Kind.POINTER_LEAVE]: "pointerleave",
  [InputEvent_Kind.CLICK]: "click",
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

function placeOn({ layer }: LayerCanvas, { x, y }: InputEvent) {
  return { offsetX: (x - layer.x) / layer.scale, offsetY: (y - layer.y) / layer.scale };
}

function isUnder(canvas: LayerCanvas, input: InputEvent): boolean {
  const { offsetX, offsetY } = placeOn(canvas, input);
  return offsetX >= 0 && offsetY >= 0 && offsetX < canvas.width && offsetY < canvas.height;
}

/** Dispatches to the canvas under the pointer, and then to `session`. `canvases` go back to front. */
export function dispatchInput(
  input: InputEvent,
  canvases: LayerCanvas[],
  session: EventTarget,
): void {
  const type = (INPUT_TYPES as Record<number, InputType | undefined>)[input.kind];
  if (!type) return;
  const { x, y, viewerId, pointerId, button, buttons, deltaX, deltaY, key, code } = input;
  const [shiftKey, ctrlKey, altKey, metaKey] = [1, 2, 4, 8].map(
    (bit) => (input.modifiers & bit) !== 0,
  );
  const canvas = canvases.findLast((layer) =>
    input.customData ? layer.id === input.layerId : isUnder(layer, input),
  );
  const members: Omit<ViewerEvent, keyof Event> = {
    ...{ x, y, viewerId, pointerId, button, buttons, deltaX, deltaY, key, code },
    ...{ shiftKey, ctrlKey, altKey, metaKey, canvas, regionId: input.customData },
    ...(canvas ? placeOn(canvas, input) : { offsetX: x, offsetY: y }),
  };
  for (const target of [canvas, session])
    target?.dispatchEvent(Object.assign(new Event(type), members));
}
