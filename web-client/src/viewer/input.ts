// DOM events, as the producer receives them.
import type { Point } from "../base/geometry.js";
import { InputEvent_Kind } from "../generated/viewing_pb.js";
import type { Input } from "./compositor/viewer-client.js";

const KINDS: Record<string, InputEvent_Kind | undefined> = {
  pointermove: InputEvent_Kind.POINTER_MOVE,
  pointerdown: InputEvent_Kind.POINTER_DOWN,
  pointerup: InputEvent_Kind.POINTER_UP,
  pointercancel: InputEvent_Kind.POINTER_UP,
  pointerleave: InputEvent_Kind.POINTER_LEAVE,
  click: InputEvent_Kind.CLICK,
  auxclick: InputEvent_Kind.AUX_CLICK,
  wheel: InputEvent_Kind.WHEEL,
  keydown: InputEvent_Kind.KEY_DOWN,
  keyup: InputEvent_Kind.KEY_UP,
};

export const MIDDLE_BUTTON = 1;

/** For each `deltaMode`: pixels, lines and pages. */
const WHEEL_UNIT_PIXELS = [1, 16, 800];

export function wheelPixels({ deltaX, deltaY, deltaMode }: WheelEvent): Point {
  return { x: deltaX * WHEEL_UNIT_PIXELS[deltaMode], y: deltaY * WHEEL_UNIT_PIXELS[deltaMode] };
}

/** `position` is in scene units. Throws for a type of event that the protocol does not carry. */
export function toInput(event: MouseEvent | KeyboardEvent, position: Point): Input {
  const kind = KINDS[event.type];
  if (!kind) throw new TypeError(`a producer cannot receive "${event.type}" events`);
  const held = [event.shiftKey, event.ctrlKey, event.altKey, event.metaKey];
  const modifiers = held.reduce((bits, down, bit) => bits | (Number(down) << bit), 0);
  const common = { kind, ...position, modifiers };
  if (event instanceof KeyboardEvent) return { ...common, key: event.key, code: event.code };
  const delta = event instanceof WheelEvent ? wheelPixels(event) : undefined;
  return {
    ...common,
    // The DOM gives -1 for no button and for no pointer.
    button: Math.max(event.button, 0),
    buttons: event.buttons,
    pointerId: event instanceof PointerEvent ? Math.max(event.pointerId, 0) : 0,
    deltaX: delta?.x,
    deltaY: delta?.y,
  };
}

/** Where something of the viewer's covers the scene. A press that began on the scene goes on. */
export function toCoveredInput(
  event: MouseEvent | KeyboardEvent,
  position: Point,
): Input | undefined {
  const input = toInput(event, position);
  if (["pointerdown", "click", "auxclick", "wheel"].includes(event.type)) return undefined;
  const isHover = input.kind === InputEvent_Kind.POINTER_MOVE && !input.buttons;
  return isHover ? { ...input, kind: InputEvent_Kind.POINTER_LEAVE } : input;
}

/** As many events as the server's limit on their size needs. */
export function toTextInputs(text: string): Input[] {
  const parts = text.replace(/[\0\p{Cs}]/gu, "\ufffd").match(/.{1,1024}/gsu) ?? [];
  return parts.map((part) => ({ kind: InputEvent_Kind.TEXT, text: part }));
}

/** Anything but a keyword could make the viewer fetch a file. */
export function safeCursor(cursor: string): string {
  return /^[a-z-]+$/.test(cursor) ? cursor : "";
}

/** What the scene holds under the pointer. */
export interface Hit {
  /** Whether this answers a click. */
  clicked: boolean;
  /** That click's button: 0, or 1 for the middle one. */
  button: number;
  /** Plain text, or empty. */
  tooltip: string;
  /** An absolute http, https or mailto address, or empty. */
  link: string;
  /** For a link within the scene, the point that it leads to. */
  target?: Point;
  /** The CSS cursor that the scene asks for, or empty. */
  cursor: string;
  /** The ways in which the wheel scrolls something of the producer's, and so not the view. */
  wheel: string[];
  /** The producer's id for the region, or 0. */
  customData: number;
}
