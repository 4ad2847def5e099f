import { create } from "@bufbuild/protobuf";
import type { Point, Rect, Size } from "../base/geometry.js";
import { type Hit as HitMessage, HitSchema, type ViewUpdate } from "../generated/viewing_pb.js";
import { parseAddress, type SessionAddress, type TokenSource } from "../protocol/address.js";
import type { SharedConnection } from "../protocol/connection.js";
import { Camera, type Fit, type View } from "./compositor/camera.js";
import { type Context, drawBorders, drawScene } from "./compositor/compositor.js";
import type { Page } from "./compositor/contents.js";
import type { ViewerStats } from "./compositor/latency-meter.js";
import type { NamedLayer } from "./compositor/layer-choices.js";
import { Motion } from "./compositor/motion.js";
import type { SceneState } from "./compositor/scene-status.js";
import { type Input, ViewerClient } from "./compositor/viewer-client.js";
import {
  type Hit,
  MIDDLE_BUTTON,
  safeCursor,
  toCoveredInput,
  toInput,
  toTextInputs,
} from "./input.js";
import { type Axis, drawAxes } from "./plot/axes-module.js";
import type { Domain } from "./plot/plot.js";
import type { PrintRange } from "./print/printer.js";
import { Navigation, parsePlace } from "./reader/navigation.js";
import type { Reader } from "./reader/reader.js";
import { TILE_SIZE } from "./tiles/size.js";
import { safeLink } from "./ui/link.js";
import { Widget, type WidgetOptions } from "./widget.js";

export interface ViewerOptions extends WidgetOptions {
  /** What the viewer fills with a canvas of its own. Without it, the host calls `draw`. */
  container?: Element | ShadowRoot;
  /** Where to start; `auto` by default. */
  view?: View | Fit;
  /** Whether a scene smaller than the window is in its middle (the default) or at its top left. */
  centered?: boolean;
  /** For decoded tiles, in bytes; 128 MiB by default. Visible tiles are held even beyond it. */
  memoryLimit?: number;
  /** With `lossless`, no part of a tile comes first in a lossy form. */
  quality?: "auto" | "lossless";
  /** In place of `#token=`. It is called for each connection, so the viewer outlasts each token. */
  token?: TokenSource;
}

export type ViewerState =
  | "connecting"
  /** Connected, but nobody has drawn the session yet. */
  | "waiting"
  /** The view is moving, or some of its tiles are still to come. */
  | "loading"
  /** Everything in view is sharp and has been drawn. */
  | "ready"
  | "reconnecting"
  | "failed"
  | "closed";

export interface ViewerEvents {
  /** The picture has changed: call `draw`. At most once a display frame. */
  redraw: Event;
  viewchange: Event;
  /** Another commit shows, or the pages or the outline have changed. */
  scenechange: Event;
  /** `layers` has changed. */
  layerchange: Event;
  statechange: Event;
  scenestatechange: Event;
  /** For a click on a link, `preventDefault` stops the viewer from opening it. */
  hit: CustomEvent<Hit>;
}

const DEFAULT_MEMORY_LIMIT = 128 * 2 ** 20;
const TILE_BYTES = 4 * TILE_SIZE * TILE_SIZE;

/** Shows a session: in a canvas of its own, or in the host's. */
export class Viewer extends EventTarget {
  /** @internal */
  readonly camera: Camera;
  /** @internal */
  readonly client: ViewerClient;
  /** @internal */
  readonly address?: SessionAddress;
  /** @internal */
  readonly navigation: Navigation = new Navigation(this);
  readonly #motion = new Motion(() => this.#schedule());
  readonly #widget?: Widget;
  readonly #closing = new AbortController();
  #state: ViewerState = "connecting";
  #paused = false;
  #showStats = false;
  #frameRequest?: number;
  #pictureChanged = false;
  #announcedView = "";
  #announcedLayers = "[]";
  #announcedCommit?: number;
  #pointer: Point = { x: 0, y: 0 };
  /** Only the last pointer move of a display frame is sent. */
  #pendingMove?: Input;
  #isTouch = false;
  #clickedButton = 0;
  /** From a click until its answer. The second click of a double one opens nothing. */
  #mayOpenLink = false;

  /** `source` is a session's address, or a producer's session that was connected with `view`. */
  constructor(source: string | URL | SharedConnection, options: ViewerOptions = {}) {
    super();
    const { container, view = "auto", centered = true } = options;
    const { memoryLimit = DEFAULT_MEMORY_LIMIT } = options;
    const settings = {
      tileLimit: Math.max(1, Math.floor(Math.min(memoryLimit, 2 ** 40) / TILE_BYTES)),
      lossless: options.quality === "lossless",
    };
    this.camera = new Camera(checked(view), centered);
    const isAddress = typeof source === "string" || source instanceof URL;
    const target = isAddress
      ? { ...parseAddress(source, document.baseURI), renew: options.token }
      : source;
    if ("url" in target) this.address = target;
    this.client = new ViewerClient(target, settings, {
      stateChanged: () => {
        this.#updateState();
        this.#widget?.updateStatus();
      },
      sceneStateChanged: () => this.dispatchEvent(new Event("scenestatechange")),
      updated: (update) => this.#updated(update),
    });
    document.addEventListener("visibilitychange", () => this.#sendViewport(), {
      signal: this.#closing.signal,
    });
    if (isAddress) this.goTo(new URL(source, document.baseURI).hash);
    if (container) this.#widget = new Widget(this, container, options, this.#closing.signal);
  }

  get state(): ViewerState {
    return this.#state;
  }

  /** Why the state is `failed`. */
  get error(): Error | undefined {
    return this.#state === "failed" ? this.client.error : undefined;
  }

  /** Why the state is `reconnecting`, if the server or the token's callback has said. */
  get retryCause(): Error | undefined {
    return this.#state === "reconnecting" ? this.client.error : undefined;
  }

  /** What the server last said of the scene and its producer. */
  get sceneState(): SceneState {
    return this.client.sceneStatus.state;
  }

  /** When the scene last changed, as of the last word from the server. */
  get updatedAt(): Date | undefined {
    return this.client.sceneStatus.updatedAt;
  }

  get view(): View {
    return this.camera.view;
  }

  /** The values at the edges of a plot's window: left and right, and bottom and top. */
  get domain(): Required<Domain> | undefined {
    const { plot, domain } = this.camera;
    const whole = ({ start, end }: Axis): [number, number] => [start, end];
    return plot && { x: whole(plot.axis("x")), y: whole(plot.axis("y")), ...domain };
  }

  /** The fit that is in force, until the view is moved. */
  get fit(): Fit | undefined {
    return this.camera.fit;
  }

  /** In scene units, once it is known. */
  get sceneSize(): Size | undefined {
    return this.camera.scene;
  }

  /** The scene's pages, in scene units. */
  get pages(): readonly Page[] {
    return this.navigation.pages;
  }

  /** The number of the page in view, from 1, or 0 if the scene has none. */
  get page(): number {
    return this.navigation.page;
  }

  /** The names of the scene's layers, back to front. */
  get layers(): NamedLayer[] {
    const { choices, layout } = this.client.scene;
    return choices.list(layout?.layers ?? []);
  }

  /** The window, in CSS pixels. */
  get size(): Size {
    return this.camera.size;
  }

  get stats(): ViewerStats {
    return this.client.stats;
  }

  /** While it is on, tiles have borders and `stats` has the server's figures. */
  get showStats(): boolean {
    return this.#showStats;
  }

  set showStats(on: boolean) {
    this.#showStats = on;
    this.client.changeSettings({ stats: on });
    this.#invalidate();
  }

  /** While it is set, or the tab is hidden, the server sends nothing. */
  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    this.#paused = paused;
    this.#sendViewport();
  }

  /** Jumps to a view, keeping what it leaves out. A fit stays in force until the view is moved. */
  setView(view: Partial<View> | Fit): void {
    this.camera.setView(checked(typeof view === "string" ? view : { ...this.view, ...view }));
    this.#motion.stop();
    this.#invalidate();
  }

  /** Shows these values of a plot, now or once it arrives, and all of a direction that is left out. */
  setDomain(domain: Domain): void {
    this.camera.setDomain(checkedDomain(domain));
    this.#motion.stop();
    this.#invalidate();
  }

  /** Like `setView`, for each step of a gesture or an animation. */
  moveView(view: Partial<View>): void {
    const from = this.camera.device;
    this.camera.setView(this.camera.constrain(checked({ ...this.view, ...view })));
    this.#motion.step(from, this.camera.device);
    this.#invalidate();
  }

  /** Goes to a place such as `#page=3&top=120`, once it exists. Returns false for any other link. */
  goTo(link: string): boolean {
    const place = parsePlace(link);
    if (place) this.navigation.goTo(place);
    return place !== undefined;
  }

  /** @internal As if it had been clicked, for a link that was reached in another way. */
  followLink(link: string): void {
    this.#clickedButton = 0;
    this.#mayOpenLink = true;
    this.#announceHit(create(HitSchema, { clicked: true, link }));
    this.#announceHit(create(HitSchema));
  }

  /** @internal */
  setInsets(insets: Rect): void {
    if (JSON.stringify(insets) === JSON.stringify(this.camera.covered)) return;
    this.navigation.followScene(() => Object.assign(this.camera, { covered: insets }));
    this.#invalidate();
  }

  /** Hides or shows the layers of that name, in this viewer alone, in later commits too. */
  setLayerVisible(name: string, visible: boolean): void {
    const { choices } = this.client.scene;
    choices.set(name, Boolean(visible));
    this.client.changeSettings(choices.settings);
    this.client.repeatViewport();
    this.#announceLayers();
    this.#invalidate();
  }

  /** @internal */
  showControls(shown: boolean): void {
    this.#widget?.showControls(shown);
    // The scrollbars measure themselves when the view is announced.
    this.#announcedView = "";
    this.#invalidate();
  }

  /** @internal */
  setAnchorFloor(height: number): void {
    if (height === this.camera.anchorFloor) return;
    this.camera.anchorFloor = height;
    this.#invalidate();
  }

  /** From CSS pixels in the window to scene units. */
  toScene(point: Point): Point {
    return this.camera.toScene(point);
  }

  /** From CSS pixels in the window to the values of a plot's axes. */
  toValues(point: Point): Point | undefined {
    return this.camera.toValues(point);
  }

  /** Sets the size of the window, in device pixels. A viewer in a container does this itself. */
  resize(width: number, height: number, pixelRatio = 1): void {
    const size = { width: Math.round(width), height: Math.round(height) };
    if (this.#widget) this.camera.resizeAboutCenter(size, pixelRatio);
    else this.camera.resize(size, pixelRatio);
    this.#sendViewport();
    this.#invalidate();
  }

  /** Draws the window at the context's origin, a device pixel to a unit, with the scene on `paper`. */
  draw(context: Context, { paper = "white" } = {}): void {
    drawScene(context, this.client.scene, this.camera.device, paper);
    if (this.#showStats) drawBorders(context, this.client.scene, this.camera.device);
    const { shownAxes, device } = this.camera;
    if (!shownAxes) return;
    const [x, y] = (["x", "y"] as const).map((way) =>
      shownAxes.drawn[way] ? shownAxes[way] : undefined,
    );
    drawAxes(context, { ...device, x, y, background: this.client.scene.layout?.background ?? 0 });
  }

  /**
   * Passes a pointer, click, wheel or key event to the producer. `point` is in CSS pixels in the
   * window, and is the last one by default. A viewer in a container does this itself.
   */
  sendInput(event: MouseEvent | KeyboardEvent, point: Point = this.#pointer): void {
    this.#pointer = point;
    const area = this.camera.shownAxes?.area;
    const isOverAxes = area !== undefined && (point.x < area.left || point.y > area.bottom);
    const input = (isOverAxes ? toCoveredInput : toInput)(event, this.toScene(point));
    if (!input) return;
    // Some browsers do not say what made a click.
    if (event instanceof PointerEvent && event.type.startsWith("pointer"))
      this.#isTouch = event.pointerType === "touch";
    input.touch = this.#isTouch;
    if (event instanceof MouseEvent && event.type.endsWith("click")) {
      this.#clickedButton = event.button;
      this.#mayOpenLink ||= event.detail <= 1 && event.button <= MIDDLE_BUTTON;
    }
    if (event.type === "pointermove") {
      this.#pendingMove = input;
      this.#schedule();
    } else {
      // The server places fixed layers by the last viewport.
      this.#sendViewport();
      this.#flushInput(input);
    }
  }

  /** Passes composed or pasted text to the producer. A viewer in a container does this itself. */
  sendText(text: string): void {
    for (const input of toTextInputs(text)) this.#flushInput(input);
  }

  /** Resolves when the state is `ready`, and rejects if the viewer fails or is closed first. */
  ready(): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (this.#state === "ready") resolve();
        else if (this.#state === "failed") reject(this.error);
        else if (this.#state === "closed") reject(new Error("the viewer was closed"));
        else this.addEventListener("statechange", check, { once: true });
      };
      check();
    });
  }

  /** Opens the search bar, and goes to the first match of `query` from the view on. */
  find(query: string): void {
    this.#reader.searchBar.open(query);
  }

  /** Asks the server for the text that the user has selected. */
  async selectedText(): Promise<string> {
    return this.#reader.selection.read();
  }

  /** Prints a sheet for each page. Resolves once the browser has them, or the user has cancelled. */
  async print(range?: PrintRange): Promise<void> {
    await this.#reader.print(range);
  }

  focus(): void {
    this.#widget?.focus();
  }

  /** Disconnects, frees the tiles and leaves the container. */
  close(): void {
    this.#motion.stop();
    this.client.close();
    this.#closing.abort();
  }

  /** `addEventListener`, typed for the viewer's events. */
  on<Type extends keyof ViewerEvents>(
    type: Type,
    listener: (event: ViewerEvents[Type]) => void,
    options?: AddEventListenerOptions,
  ): void {
    this.addEventListener(type, listener as EventListener, options);
  }

  get #reader(): Reader {
    if (!this.#widget) throw new TypeError("only a viewer in a container can do that");
    return this.#widget.reader;
  }

  #updated({ frame, hit, contents }: ViewUpdate): void {
    this.camera.maxScale = this.client.maxScale;
    if (frame?.layout || contents) this.#layoutChanged();
    if (contents || frame?.reset || (frame && frame.commit !== this.#announcedCommit)) {
      this.#announcedCommit = this.client.scene.commit;
      this.dispatchEvent(new Event("scenechange"));
    }
    if (frame?.layout) this.#announceLayers();
    if (frame?.layout || contents) this.#sendViewport();
    if (frame?.reset || frame?.tilings.length) this.#pictureChanged = true;
    if (frame) this.#schedule();
    if (hit) this.#announceHit(hit);
  }

  #announceLayers(): void {
    const layers = JSON.stringify(this.layers);
    if (layers === this.#announcedLayers) return;
    this.#announcedLayers = layers;
    this.dispatchEvent(new Event("layerchange"));
  }

  #layoutChanged(): void {
    const { width = 0, height = 0, layers = [], axes } = this.client.scene.layout ?? {};
    const followsZoom = layers.some((layer) => layer.followsZoom);
    this.navigation.followScene(() => {
      this.camera.setScene({ width, height }, axes);
      Object.assign(this.camera, { followsZoom, pageCount: this.pages.length });
    });
    this.#pictureChanged = true;
    this.#schedule();
  }

  #announceHit({ clicked, tooltip, link, customData, cursor, wheel }: HitMessage): void {
    const button = clicked ? this.#clickedButton : 0;
    const place = parsePlace(link);
    const detail = {
      clicked,
      button,
      tooltip,
      customData,
      cursor: safeCursor(cursor),
      wheel: wheel.match(/\w+/g) ?? [],
      link: safeLink(link),
      target: place && this.navigation.locate(place),
    };
    const allowed = this.dispatchEvent(new CustomEvent("hit", { detail, cancelable: true }));
    if (!clicked || !this.#mayOpenLink) return;
    this.#mayOpenLink = false;
    if (allowed && detail.link) window.open(detail.link, "_blank", "noopener,noreferrer");
    if (allowed && place) this.navigation.jumpTo(place);
  }

  #invalidate(): void {
    this.#pictureChanged = true;
    this.#schedule();
    if (this.#state === "ready") this.#setState("loading");
  }

  #schedule(): void {
    this.#frameRequest ??= requestAnimationFrame(() => this.#displayFrame());
  }

  #displayFrame(): void {
    this.#frameRequest = undefined;
    this.#sendViewport();
    this.#flushInput();
    const view = JSON.stringify([
      this.view,
      this.size,
      this.sceneSize,
      this.camera.insets,
      this.domain,
    ]);
    if (view !== this.#announcedView) {
      this.#announcedView = view;
      this.dispatchEvent(new Event("viewchange"));
    }
    if (this.#pictureChanged) {
      this.#pictureChanged = false;
      this.dispatchEvent(new Event("redraw"));
    }
    this.#updateState();
  }

  #flushInput(last?: Input): void {
    const events = [this.#pendingMove, last].filter((input) => input !== undefined);
    this.#pendingMove = undefined;
    if (events.length) this.client.sendInput(events);
  }

  get #hidden(): boolean {
    return this.#paused || document.hidden;
  }

  #sendViewport(): void {
    // Until the view is known, a viewport without area asks only for the scene's size.
    if (!this.camera.hasView) return;
    const { x, y, width, height, scale, scaleY, pixelRatio, anchorWindow } = this.camera.device;
    const { velocity, zooming } = this.#motion;
    // The server is not told of the margin around a small scene.
    this.client.setViewport({
      scale,
      scaleY: scaleY === scale ? 0 : scaleY,
      pixelRatio,
      x: Math.max(x, 0),
      y: Math.max(y, 0),
      width: width + Math.min(x, 0),
      height: height + Math.min(y, 0),
      window: {
        ...anchorWindow,
        x: anchorWindow.x + Math.min(x, 0),
        y: anchorWindow.y + Math.min(y, 0),
      },
      ...this.camera.plot?.basisOf(this.camera.domain ?? {}),
      velocityX: velocity.x,
      velocityY: velocity.y,
      gesture: zooming,
      hidden: this.#hidden,
    });
    if (this.#state === "ready" && !this.client.complete) this.#setState("loading");
  }

  #updateState(): void {
    const { state, hasFrame, complete } = this.client;
    const { width, height } = this.size;
    const settled = width * height > 0 && !this.#motion.moving && !this.#pictureChanged;
    if (state !== "open") this.#setState(state);
    else if (!hasFrame) this.#setState("waiting");
    else this.#setState(complete && settled && !this.#hidden ? "ready" : "loading");
  }

  #setState(state: ViewerState): void {
    if (state === this.#state) return;
    this.#state = state;
    this.dispatchEvent(new Event("statechange"));
  }
}

function checked<Wanted extends View | Fit>(view: Wanted): Wanted {
  const valid =
    typeof view === "string"
      ? ["auto", "window", "width"].includes(view)
      : [view.x, view.y, view.zoom, view.zoomY ?? 1].every(Number.isFinite) &&
        Math.min(view.zoom, view.zoomY ?? 1) > 0;
  if (valid) return view;
  throw new RangeError('a view is "auto", "window", "width", or a finite x, y and positive zoom');
}

/** Takes dates too. */
function checkedDomain(domain: Domain): Domain {
  const result: Domain = {};
  for (const direction of ["x", "y"] as const) {
    const ends = domain[direction]?.map(Number);
    if (!ends) continue;
    if (ends.length !== 2 || !ends.every(Number.isFinite) || ends[0] === ends[1])
      throw new RangeError(`a domain's ${direction} must be two different, finite numbers`);
    result[direction] = [ends[0], ends[1]];
  }
  return result;
}
