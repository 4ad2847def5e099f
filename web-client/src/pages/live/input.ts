// Viewers' input, replayed in the page.
import type { Protocol } from "devtools-protocol";
import type { Point } from "../../base/geometry.js";
import { type InputEvent, InputEvent_Kind as Kind } from "../../generated/viewing_pb.js";
import type { DevTools } from "../chromium/devtools.js";
import { keyCodeOf, textOf } from "./keys.js";

enum Held {
  Shift = 1,
  Control = 2,
  Alt = 4,
  Meta = 8,
}

/** In scene units. A pan carries the scene along, so a pointer that moves over it is dragging. */
const DRAG_SLOP = 6;
const DOUBLE_CLICK_MS = 400;
/** Past this many unanswered events, the page is stuck or flooded, and more are dropped. */
const MAX_PENDING = 1024;

/** DevTools has other bits. A Mac's Command key edits as Control does. */
function modifiersOf({ modifiers }: InputEvent): number {
  const has = (keys: number) => Number((modifiers & keys) !== 0);
  return has(Held.Alt) | (has(Held.Control | Held.Meta) << 1) | (has(Held.Shift) << 3);
}

const isNear = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y) <= DRAG_SLOP;

/**
 * The page has one mouse. A press reaches it only once it proves to be a click or a drag, since
 * most presses on a phone begin a pan.
 */
export class PageInput {
  #press?: { viewerId: number; at: Point; isDrag: boolean };
  #lastClick = { at: { x: 0, y: 0 }, time: 0, count: 0 };
  /** The viewer whose drag has just ended, and whose click therefore means nothing. */
  #dragger?: number;
  #pending = 0;

  constructor(private readonly devtools: DevTools) {}

  /** `at` is where the pointer is in the page's window. */
  handle(input: InputEvent, at: Point): void {
    if (this.#pending >= MAX_PENDING) return;
    if (input.kind === Kind.TEXT)
      this.#track(this.devtools.send("Input.insertText", { text: input.text }));
    else if (input.kind === Kind.KEY_DOWN || input.kind === Kind.KEY_UP) this.#key(input);
    else if (!this.#press?.isDrag || this.#press.viewerId === input.viewerId)
      this.#pointer(input, at);
  }

  #pointer(input: InputEvent, at: Point): void {
    const { kind, viewerId, deltaX, deltaY } = input;
    const press = this.#press?.viewerId === viewerId ? this.#press : undefined;
    if (kind === Kind.POINTER_DOWN) {
      // A second finger begins a pinch.
      const isFirst = input.button === 0 && !press;
      if (!press?.isDrag) this.#press = isFirst ? { viewerId, at, isDrag: false } : undefined;
      this.#dragger = undefined;
    } else if (kind === Kind.POINTER_MOVE) {
      if (press && !press.isDrag && !isNear(press.at, at)) {
        press.isDrag = true;
        this.#button("mousePressed", input, press.at, 1);
      }
      this.#mouse(input, { type: "mouseMoved", ...at, button: press?.isDrag ? "left" : "none" });
    } else if (kind === Kind.POINTER_UP || kind === Kind.POINTER_LEAVE) {
      if (press) this.#press = undefined;
      if (press?.isDrag) this.#dragger = viewerId;
      if (press?.isDrag) this.#button("mouseReleased", input, at, 0);
    } else if (kind === Kind.CLICK && this.#dragger !== viewerId) {
      this.#click(input, at);
    } else if (kind === Kind.WHEEL && !(input.modifiers & (Held.Control | Held.Meta))) {
      this.#mouse(input, { type: "mouseWheel", ...at, deltaX, deltaY });
    }
  }

  #click(input: InputEvent, at: Point): void {
    const [last, time] = [this.#lastClick, performance.now()];
    const repeats = time - last.time < DOUBLE_CLICK_MS && isNear(last.at, at);
    this.#lastClick = { at, time, count: repeats ? (last.count % 3) + 1 : 1 };
    for (const type of ["mousePressed", "mouseReleased"] as const)
      this.#button(type, input, at, this.#lastClick.count);
  }

  #button(
    type: "mousePressed" | "mouseReleased",
    input: InputEvent,
    at: Point,
    clickCount: number,
  ): void {
    this.#mouse(input, { type, ...at, button: "left", clickCount });
  }

  #mouse(input: InputEvent, event: Protocol.Input.DispatchMouseEventRequest): void {
    const modifiers = modifiersOf(input);
    this.#track(this.devtools.send("Input.dispatchMouseEvent", { ...event, modifiers }));
  }

  /** Without a native key code, a key that the page ignores never reaches the browser's shortcuts. */
  #key(input: InputEvent): void {
    const { key, code, modifiers: held } = input;
    // Control and Alt together are how Windows reports AltGr.
    const isAltGraph = (held & Held.Control) !== 0 && (held & Held.Alt) !== 0;
    const isShortcut = (held & (Held.Control | Held.Meta)) !== 0 && !isAltGraph;
    const text = input.kind === Kind.KEY_DOWN && !isShortcut ? textOf(key) : undefined;
    const event = {
      type: input.kind === Kind.KEY_DOWN ? "keyDown" : "keyUp",
      windowsVirtualKeyCode: keyCodeOf(key),
      modifiers: modifiersOf(text ? { ...input, modifiers: held & Held.Shift } : input),
    } as const;
    this.#track(this.devtools.send("Input.dispatchKeyEvent", { ...event, key, code, text }));
  }

  #track(sending: Promise<unknown>): void {
    this.#pending++;
    sending.catch(() => {}).finally(() => this.#pending--);
  }
}
