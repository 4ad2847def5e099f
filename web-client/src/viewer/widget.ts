import type { LayerLayout } from "../generated/viewing_pb.js";
import { CameraController } from "./camera-controller.js";
import { isAtBottom, reachesBottomAt } from "./compositor/anchor.js";
import { Gestures, type WheelAction } from "./gestures.js";
import { MIDDLE_BUTTON } from "./input.js";
import { BoxZoom } from "./plot-controls/box-zoom.js";
import plotStyles from "./plot-controls/plot.css?inline";
import { createReadout } from "./plot-controls/readout.js";
import readerStyles from "./reader/reader.css?inline";
import { Reader } from "./reader/reader.js";
import { createScrollbar } from "./scrollbar.js";
import { createStatsPanel } from "./stats-panel.js";
import { Status } from "./status.js";
import { createToolbar } from "./toolbar.js";
import { createTooltip } from "./tooltip.js";
import { createTextField } from "./typing.js";
import { element, pointOf, styleSheet } from "./ui/dom.js";
import type { Viewer } from "./viewer.js";
import styles from "./widget.css?inline";

/** These apply to a viewer in a container. */
export interface WidgetOptions {
  /** Shows the toolbar and the scrollbars. */
  controls?: boolean;
  /** `scroll` by default. */
  wheel?: WheelAction;
  /** The user cannot move the view. Input still goes to the producer. */
  locked?: boolean;
  /** The page holds nothing else, so Ctrl+F anywhere and the browser's own Print mean the scene. */
  wholePage?: boolean;
}

const POINTER_EVENTS = [
  "pointermove",
  "pointerdown",
  "pointerup",
  "pointercancel",
  "pointerleave",
  "wheel",
] as const;

/** A viewer's own canvas, with its gestures and overlays. It lasts until `signal` aborts. */
export class Widget {
  readonly reader: Reader;
  readonly #canvas = element("canvas", "");
  readonly #context = this.#canvas.getContext("2d") as CanvasRenderingContext2D;
  readonly #status: Status;
  readonly #controls: HTMLElement[] = [];

  constructor(
    private readonly viewer: Viewer,
    container: Element | ShadowRoot,
    { controls, wheel = "scroll", locked, wholePage = false }: WidgetOptions,
    signal: AbortSignal,
  ) {
    const canvas = this.#canvas;
    canvas.tabIndex = 0;
    canvas.setAttribute("aria-label", "Scene");
    const host = element("div", "");
    const root = host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [
      styleSheet(styles),
      styleSheet(readerStyles),
      styleSheet(plotStyles),
    ];
    root.append(canvas);

    const controller = new CameraController(viewer, signal);
    const gestures = locked ? undefined : new Gestures(viewer, controller, canvas, wheel);
    this.reader = new Reader({ host: viewer, root, canvas, panning: gestures, wholePage, signal });
    const boxZoom = gestures && new BoxZoom(viewer, canvas, gestures);
    canvas.after(createReadout(viewer, canvas), ...(boxZoom ? [boxZoom.element] : []));
    viewer.on("viewchange", () => {
      const { shownAxes, size } = viewer.camera;
      const height = shownAxes ? size.height - shownAxes.area.bottom : 0;
      host.style.setProperty("--axis-height", `${height}px`);
    });
    if (boxZoom) {
      const toolbar = createToolbar(viewer, controller, this.reader.controls, boxZoom.button);
      this.#controls = [createScrollbar(viewer, "x"), createScrollbar(viewer, "y"), toolbar];
      this.reader.useToolbar(toolbar);
      this.#keepAnchorsClearOf(toolbar, signal);
    }
    this.showControls(Boolean(controls));
    this.#status = new Status(viewer, Boolean(controls));
    root.append(
      createStatsPanel(viewer, signal),
      this.#status.element,
      createTooltip(viewer, canvas),
      createTextField(viewer, canvas),
    );
    container.append(host);
    signal.addEventListener("abort", () => host.remove());

    viewer.on("redraw", () => this.#draw());
    canvas.addEventListener("contextrestored", () => this.#draw());
    this.#forwardInput(gestures);
    this.#followLayout(signal);
  }

  /** A locked viewer has none. */
  showControls(shown: boolean): void {
    if (shown) this.#canvas.parentNode?.prepend(...this.#controls);
    else for (const control of this.#controls) control.remove();
  }

  focus(): void {
    this.#canvas.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
  }

  /** For when the cause of a state has changed, which no event tells. */
  updateStatus(): void {
    this.#status.update();
  }

  #draw(): void {
    this.#context.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    this.viewer.draw(this.#context);
  }

  #keepAnchorsClearOf(toolbar: HTMLElement, signal: AbortSignal): void {
    const { viewer } = this;
    const update = () => {
      const { offsetLeft, offsetTop, offsetHeight } = toolbar;
      const covers = (layer: LayerLayout) =>
        reachesBottomAt(layer, viewer.camera.device, offsetLeft);
      const isInTheWay = offsetHeight > 0 && viewer.client.scene.shownLayers.some(covers);
      viewer.setAnchorFloor(isInTheWay ? viewer.size.height - offsetTop : 0);
    };
    const updateIfNeeded = () => {
      const { anchorFloor } = viewer.camera;
      // Reading the layout in each frame is worth it only for a scene that has such a layer.
      if (anchorFloor || viewer.client.scene.shownLayers.some(isAtBottom)) update();
    };
    const sizes = new ResizeObserver(updateIfNeeded);
    sizes.observe(toolbar);
    signal.addEventListener("abort", () => sizes.disconnect());
    for (const type of ["viewchange", "scenechange", "layerchange"] as const)
      viewer.on(type, updateIfNeeded);
  }

  #forwardInput(gestures?: Gestures): void {
    const { viewer } = this;
    const canvas = this.#canvas;
    const forward = (event: MouseEvent) => viewer.sendInput(event, pointOf(event, canvas));
    for (const type of POINTER_EVENTS) canvas.addEventListener(type, forward, { passive: true });
    canvas.addEventListener("click", (event) => {
      if (!gestures?.dragged) forward(event);
    });
    canvas.addEventListener("auxclick", (event) => {
      if (event.button === MIDDLE_BUTTON && !gestures?.dragged) forward(event);
    });
    for (const type of ["keydown", "keyup"] as const) {
      canvas.addEventListener(type, (event) => viewer.sendInput(event));
    }
  }

  #followLayout(signal: AbortSignal): void {
    const sizes = new ResizeObserver(([entry]) => this.#resize(entry));
    const countsDevicePixels = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
    const observe = () => {
      sizes.disconnect();
      sizes.observe(this.#canvas, {
        box: countsDevicePixels ? "device-pixel-content-box" : "content-box",
      });
      // Browser zoom, or a move to another screen, can change the ratio and nothing else.
      const ratio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      ratio.addEventListener("change", observe, { once: true, signal });
    };
    observe();

    const visibility = new IntersectionObserver((entries) => {
      this.viewer.paused = !entries.at(-1)?.isIntersecting;
    });
    visibility.observe(this.#canvas);
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      visibility.disconnect();
    });
  }

  /** Gives the canvas exactly the pixels that it covers, so that the browser never resamples it. */
  #resize({ contentRect, devicePixelContentBoxSize }: ResizeObserverEntry): void {
    const pixels = (length: number, counted?: number) => {
      const estimate = length * devicePixelRatio;
      // Safari gives no size in device pixels, and screen emulation gives that of the real screen.
      return counted !== undefined && Math.abs(counted - estimate) <= 1
        ? counted
        : Math.round(estimate);
    };
    const counted = devicePixelContentBoxSize?.[0];
    this.#canvas.width = pixels(contentRect.width, counted?.inlineSize);
    this.#canvas.height = pixels(contentRect.height, counted?.blockSize);
    this.viewer.resize(this.#canvas.width, this.#canvas.height, devicePixelRatio);
    this.#draw();
  }
}
