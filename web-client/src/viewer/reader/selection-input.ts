// Selecting with a mouse or a finger, the handles that a finger gets, and the menu.
import type { Point } from "../../base/geometry.js";
import { clamp } from "../../base/math.js";
import { element, pointOf } from "../ui/dom.js";
import { clearArea, type Host } from "./host.js";
import type { Selection } from "./selection.js";
import { type Granularity, SelectionDrag } from "./selection-drag.js";
import { hitText, type TextRange } from "./spans.js";
import type { VisibleText } from "./visible-text.js";

const LONG_PRESS_MS = 450;
/** A mouse that moves less still clicks, as on a link. */
const CLICK_SLOP = 4;
const MENU_GAP = 12;
/** A line this long is prose, and not a label. */
const PROSE_CHARACTERS = 40;
const UNIT_BY_CLICKS: Granularity[] = ["character", "character", "word", "line"];

const isLong = ({ start, end }: TextRange) => end - start >= PROSE_CHARACTERS;

/** What a selection needs of the gestures that would otherwise pan. */
export interface Panning {
  /** Whether the press has moved the view, and so is no click. */
  dragged: boolean;
  yieldPress(): void;
}

export class SelectionInput {
  readonly #handles = [element("div", "handle start"), element("div", "handle end")];
  readonly #menu = element("div", "menu card");
  readonly elements = [...this.#handles, this.#menu];
  readonly #drag: SelectionDrag;
  /** Where the mouse went down on text, until it has left the reach of a click. */
  #pressedAt?: Point;
  #longPress?: ReturnType<typeof setTimeout>;
  #byTouch = false;
  /** Where the menu was asked for with a mouse. */
  #menuAt?: Point;
  /** Whether the producer has made the region under the pointer a control of its own. */
  #overControl = false;

  constructor(
    private readonly host: Host,
    private readonly text: VisibleText,
    private readonly selection: Selection,
    private readonly canvas: HTMLElement,
    private readonly panning: Panning,
    copy: () => void,
  ) {
    this.#drag = new SelectionDrag(host, text, selection);
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("mousedown", (event) => this.#pressMouse(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("contextmenu", (event) => this.#openMenu(event));
    canvas.addEventListener("click", () => panning.dragged || this.#clear());
    // A double click on a word selects it, and does not zoom.
    const keepZoom = (event: Event) => selection.range && event.stopImmediatePropagation();
    canvas.addEventListener("dblclick", keepZoom, { capture: true });
    // The browser would scroll the page, or start a fling that swallows the next tap.
    const keepTouch = (event: Event) => this.#drag.active && event.preventDefault();
    for (const target of [canvas, ...this.#handles]) {
      target.addEventListener("touchmove", keepTouch, { passive: false });
      target.addEventListener("pointerup", () => this.#release());
      target.addEventListener("pointercancel", () => this.#release());
    }
    for (const at of [0, 1]) this.#followHandle(at);
    host.addEventListener("hit", (event) => {
      const { cursor, customData } = (event as CustomEvent).detail;
      this.#overControl = customData !== 0 || !["", "default", "pointer"].includes(cursor);
    });
    selection.addEventListener("change", () => this.#placeControls());
    this.#fillMenu(copy);
    this.#placeControls();
  }

  /** Whether the scene is there to be read, unlike a map or a chart with labels. */
  get isProse(): boolean {
    const { camera } = this.host;
    return camera.pageCount > 0 || (camera.isDocument && this.text.spans.some(isLong));
  }

  /** Whether this press, or one where the mouse now is, would select. */
  #selectsAt(event: MouseEvent): boolean {
    if (this.#overControl || event.defaultPrevented) return false;
    const hit = hitText(this.text.spans, pointOf(event, this.canvas));
    if (!hit?.isOver) return false;
    return event.altKey || this.isProse || isLong(hit.span) || this.#hasNoOtherUse(event);
  }

  /** A press on a label is first of all for the producer, for panning, or for a double click's zoom. */
  #hasNoOtherUse(event: MouseEvent): boolean {
    const { camera, client } = this.host;
    if (client.sceneStatus.state === "live" || event.detail > 1) return false;
    const isLongPress = (event as PointerEvent).pointerType === "touch";
    return isLongPress || Object.values(camera.overflow).every((pixels) => pixels < 1);
  }

  #clear(): void {
    this.selection.range = undefined;
  }

  #press(event: PointerEvent): void {
    clearTimeout(this.#longPress);
    this.#menuAt = undefined;
    this.#byTouch = event.pointerType !== "mouse";
    this.#placeControls();
    if (!this.#byTouch || !event.isPrimary) return;
    this.#longPress = setTimeout(() => {
      if (this.panning.dragged || !this.#selectsAt(event)) return;
      this.panning.yieldPress();
      this.panning.dragged = true;
      this.#drag.begin(pointOf(event, this.canvas), "word");
    }, LONG_PRESS_MS);
  }

  /** Only this event counts the clicks. */
  #pressMouse(event: MouseEvent): void {
    if (this.#byTouch || event.button !== 0 || !this.#selectsAt(event)) return;
    const point = pointOf(event, this.canvas);
    const unit = UNIT_BY_CLICKS[Math.min(event.detail, 3)];
    const extended = event.shiftKey && this.isProse ? this.selection.range : undefined;
    this.panning.yieldPress();
    this.panning.dragged = unit !== "character" || extended !== undefined;
    this.#pressedAt = this.panning.dragged ? undefined : point;
    if (!extended) return void this.#drag.begin(point, unit);
    const isBefore = (hitText(this.text.spans, point)?.position ?? 0) < extended.start;
    const kept = isBefore ? extended.end : extended.start;
    this.#drag.begin(point, unit, { start: kept, end: kept });
  }

  #move(event: PointerEvent): void {
    const point = pointOf(event, this.canvas);
    if (!this.#drag.active) {
      const isHover = event.pointerType === "mouse" && event.buttons === 0;
      this.canvas.classList.toggle("over-text", isHover && this.#selectsAt(event));
      return;
    }
    const from = this.#pressedAt;
    if (from && Math.hypot(point.x - from.x, point.y - from.y) < CLICK_SLOP) return;
    this.#pressedAt = undefined;
    this.panning.dragged = true;
    this.#drag.move(point);
  }

  #release(): void {
    clearTimeout(this.#longPress);
    this.#drag.end();
    this.#placeControls();
  }

  #openMenu(event: MouseEvent): void {
    if (!this.selection.range && !(this.#byTouch && this.#selectsAt(event))) return;
    event.preventDefault();
    if (!this.#byTouch) this.#menuAt = pointOf(event, this.canvas);
    this.#placeControls();
  }

  #fillMenu(copy: () => void): void {
    const item = (label: string, action: () => void) => {
      const button = element("button", "", label);
      button.addEventListener("click", action);
      return button;
    };
    const copyAndClose = () => {
      copy();
      this.#menuAt = undefined;
      if (this.#byTouch) this.#clear();
      this.#placeControls();
    };
    this.#menu.append(
      item("Copy", copyAndClose),
      item("Select all", () => this.selection.selectAll()),
    );
    this.#menu.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** The top and the bottom of the selection's start and of its end, where the viewer has them. */
  get #ends(): ([Point, Point] | undefined)[] {
    const { parts, range } = this.selection;
    const [first, last] = [parts.at(0), parts.at(-1)];
    if (!range || !first || !last) return [];
    // An end may lie just outside its part, by the line break.
    return [
      first.start <= range.start + 1 ? [first.corners[0], first.corners[3]] : undefined,
      last.end >= range.end - 1 ? [last.corners[1], last.corners[2]] : undefined,
    ];
  }

  #followHandle(at: number): void {
    const handle = this.#handles[at];
    /** From the finger to the middle of the line. */
    let reach: Point = { x: 0, y: 0 };
    const aim = (event: PointerEvent) => {
      const { x, y } = pointOf(event, this.canvas);
      return { x: x + reach.x, y: y + reach.y };
    };
    handle.addEventListener("pointerdown", (event) => {
      const [end, range] = [this.#ends[at], this.selection.range];
      if (!end || !range) return;
      const [[top, foot], finger] = [end, pointOf(event, this.canvas)];
      reach = { x: (top.x + foot.x) / 2 - finger.x, y: (top.y + foot.y) / 2 - finger.y };
      const kept = at === 0 ? range.end : range.start;
      handle.setPointerCapture(event.pointerId);
      this.#drag.begin(aim(event), "character", { start: kept, end: kept });
    });
    handle.addEventListener("pointermove", (event) => this.#drag.move(aim(event)));
  }

  #placeControls(): void {
    const ends = this.#byTouch ? this.#ends : [];
    for (const [at, handle] of this.#handles.entries()) {
      const foot = ends[at]?.[1];
      // One that is hidden would lose the finger that holds it.
      handle.classList.toggle("shown", foot !== undefined);
      if (foot) handle.style.translate = `${foot.x}px ${foot.y}px`;
    }
    if (!this.selection.range) this.#menuAt = undefined;
    const clear = clearArea(this.host);
    const shown = this.selection.parts.find(({ corners: [top, , , foot] }) => {
      return foot.y > clear.top && top.y < clear.bottom;
    });
    const isForTouch = this.#byTouch && shown && !this.#drag.active;
    this.#menu.hidden = !this.#menuAt && !isForTouch;
    if (this.#menu.hidden) return;
    const { offsetWidth: width, offsetHeight: height } = this.#menu;
    let { x, y } = this.#menuAt ?? { x: 0, y: 0 };
    if (isForTouch) {
      const [start, end, foot] = shown.corners;
      x = (start.x + end.x - width) / 2;
      y = start.y - MENU_GAP - height;
      if (y < clear.top) y = foot.y + this.#handles[0].offsetHeight;
    }
    x = clamp(x, MENU_GAP, clear.right - width - MENU_GAP);
    this.#menu.style.translate = `${x}px ${clamp(y, clear.top, clear.bottom - height)}px`;
  }
}
