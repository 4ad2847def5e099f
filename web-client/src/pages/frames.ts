// Takes a tab's frames: each is one draw of its compositor, with the layers and pictures that
// a trace has for that draw, and the trees that the log has.
import { type Draw, isNotBefore } from "./chromium/compositor-log.js";
import { within } from "./chromium/devtools.js";
import type { Tab } from "./chromium/tab.js";
import { endTrace, startTrace, type TracedDraw, type TracedLayer } from "./chromium/trace.js";
import { checkForLargeFonts, LargeFontsError } from "./large-fonts.js";
import { type BackdropBox, type Content, describeLayers } from "./layers/describe.js";
import { hexColor } from "./layers/effects.js";
import type { Capture } from "./layers/manifest.js";
import { parseTrees, type Trees } from "./layers/trees.js";

/** A page that is in motion draws by itself within this time, and need not be made to. */
const NEXT_FRAME_MS = 20;
const DRAW_TIMEOUT_MS = 20_000;
const MAX_ATTEMPTS = 8;
/** After this many traces in a row have lost pictures, the page is shown as pixels. */
const MAX_LOSSES = 2;
/** If such a page changes, it is traced again, for at most this share of the time. */
const RETRY_TIME_SHARE = 0.1;
const LOG_DELAY_MS = 1000;
const MAX_DRAWS = 64;
const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];

/** `text` is a computed corner radius, such as "10px" or "50% 4px". */
function parseRadius(text: string, size: number[]): number[] {
  const [x, y = x] = text.split(" ");
  return [x, y].map(
    (length, axis) =>
      (Number.parseFloat(length) || 0) * (length.endsWith("%") ? size[axis] / 100 : 1),
  );
}

/** The log lacks the shapes of backdrop filters. */
async function findBackdropBoxes({ devtools }: Tab): Promise<BackdropBox[]> {
  const { documents, strings } = await devtools.send("DOMSnapshot.captureSnapshot", {
    computedStyles: ["backdrop-filter", ...CORNERS.map((corner) => `border-${corner}-radius`)],
    includeDOMRects: true,
  });
  return documents.flatMap(({ layout, scrollOffsetX = 0, scrollOffsetY = 0 }) =>
    layout.styles.flatMap((indexes, at) => {
      const [filter = "none", ...radii] = indexes.map((index) => strings[index]);
      if (filter === "none") return [];
      const [x, y, ...outer] = layout.bounds[at];
      // A pseudo-element, such as a dialog's backdrop, has no offset rect.
      const [, , width = outer[0], height = outer[1]] = layout.offsetRects?.[at] ?? [];
      const size = [width, height];
      const bounds = [x - scrollOffsetX, y - scrollOffsetY, ...outer];
      return { bounds, size, radii: radii.flatMap((radius) => parseRadius(radius, size)) };
    }),
  );
}

/** A layer of one colour has no picture in the trace, and no colour in the log. */
async function colorOf({ devtools }: Tab, layer: TracedLayer): Promise<Content> {
  const snapshot = await devtools.send("LayerTree.makeSnapshot", { layerId: `${layer.layer_id}` });
  const { commandLog } = await devtools.send("LayerTree.snapshotCommandLog", snapshot);
  devtools.post("LayerTree.releaseSnapshot", snapshot);
  const argb: string = commandLog[0]?.params.paint.color ?? "#0";
  const rect = [0, 0, layer.bounds.width, layer.bounds.height];
  return { rect, color: hexColor(Number.parseInt(argb.slice(1), 16)) };
}

async function countDraws({ devtools }: Tab, snapshot: { snapshotId: string }): Promise<number> {
  const { commandLog } = await devtools.send("LayerTree.snapshotCommandLog", snapshot);
  devtools.post("LayerTree.releaseSnapshot", snapshot);
  // A snapshot of a layer starts by clearing itself with drawPaint.
  return commandLog.filter(({ method }) => /^draw(?!Paint)/.test(method)).length;
}

/**
 * Where a picture starts some way into its layer, the trace drops whatever lies wholly within as
 * much again of the picture's left or top edge.
 */
async function isWhole(tab: Tab, { layer_id, picture }: TracedLayer): Promise<boolean> {
  if (!picture || Math.max(picture.rect[0], picture.rect[1]) <= 0) return true;
  const tiles = [{ x: 0, y: 0, picture: picture.bytes.toString("base64") }];
  const snapshots = await Promise.all([
    tab.devtools.send("LayerTree.loadSnapshot", { tiles }),
    tab.devtools.send("LayerTree.makeSnapshot", { layerId: `${layer_id}` }),
  ]);
  const [traced, painted] = await Promise.all(snapshots.map((one) => countDraws(tab, one)));
  return traced >= painted;
}

/** A browser runs one trace at a time, so it can have only one of these at work. */
export class FrameRecorder {
  /** The draws since the trace started. */
  #draws: Draw[] = [];
  /** Whether the page has drawn since the last frame that was taken. */
  #behind = true;
  #losses = 0;
  #hasWarned = false;
  #hasFrame = false;
  #lostTraceMs = 0;
  #framesSinceLoss = 0;
  #retry?: ReturnType<typeof setTimeout>;
  #readingMs = 0;
  /** While a trace runs: how many of the draws may have begun before it. */
  #earlyDraws?: number;
  #wake = () => {};

  /** `isContinuous` leaves a trace running between frames. */
  constructor(
    private readonly tab: Tab,
    private readonly isContinuous = false,
  ) {
    tab.browser.log.on("draw", this.#drew);
  }

  /** False while the page is shown as pixels. */
  get isTracing(): boolean {
    return this.#losses < MAX_LOSSES;
  }

  close(): void {
    clearTimeout(this.#retry);
    this.tab.browser.log.off("draw", this.#drew);
  }

  /**
   * Waits until the page may differ from the last frame, and takes the next. In place of the first,
   * it may throw a `LargeFontsError`.
   */
  async next(): Promise<Capture> {
    let cause = new Error("Chromium's trace and log do not agree; version 156 is known to work");
    for (let attempt = 0; attempt < MAX_ATTEMPTS && !this.tab.crashed; attempt++) {
      try {
        const capture = await (this.isTracing ? this.#take() : this.#takePixels());
        this.#hasFrame ||= Boolean(capture);
        if (capture) return capture;
      } catch (error) {
        if (error instanceof LargeFontsError) throw error;
        // The page may have lost a layer, or gone elsewhere, in the meantime.
        cause = error as Error;
      }
      this.#behind = true;
    }
    throw this.tab.crashed ? new Error("the page crashed") : cause;
  }

  /** Makes `next` take a frame, also if it is waiting already. */
  invalidate(): void {
    this.#behind = true;
    this.#wake();
  }

  /** Call when the tab has a new document, which may be one that can be traced. */
  reset(): void {
    clearTimeout(this.#retry);
    this.#losses = 0;
    this.#hasWarned = false;
    this.invalidate();
  }

  readonly #drew = (draw: Draw): void => {
    if (this.#draws.length < MAX_DRAWS) this.#draws.push(draw);
    this.invalidate();
  };

  #until(isReady: () => boolean): Promise<true> {
    return new Promise((resolve) => {
      this.#wake = () => (isReady() || this.tab.crashed) && resolve(true);
      this.#wake();
    });
  }

  /** Only a draw that begins while the trace runs writes pictures. */
  async #awaitDraw(before: number): Promise<void> {
    const drawn = () => this.#draws.length > before || before === MAX_DRAWS;
    // A page whose pictures are slow to read is slow to draw too, and forcing it would draw twice.
    if (await within(Math.max(NEXT_FRAME_MS, this.#readingMs / 2), this.#until(drawn))) return;
    const redrawn = this.tab.redraw();
    await within(DRAW_TIMEOUT_MS, Promise.race([this.#until(drawn), redrawn]));
  }

  async #startTrace(): Promise<number> {
    this.#draws = [];
    await startTrace(this.tab.browser.devtools);
    this.#earlyDraws = this.#draws.length;
    return this.#earlyDraws;
  }

  async #take(): Promise<Capture | undefined> {
    const before = this.#earlyDraws ?? (await this.#startTrace());
    await this.#until(() => this.#behind);
    const began = performance.now();
    let traced: TracedDraw[] | undefined;
    try {
      await this.#awaitDraw(before);
    } finally {
      this.#earlyDraws = undefined;
      const start = performance.now();
      traced = await endTrace(this.tab.browser.devtools);
      this.#readingMs = performance.now() - start;
    }
    if (traced) this.#losses = 0;
    else await this.#lose(performance.now() - began);
    for (const { time, layers } of traced ?? []) {
      const isIt = (draw: Draw) => isNotBefore(draw.time, time);
      await within(
        LOG_DELAY_MS,
        this.#until(() => this.#draws.some(isIt)),
      );
      const at = this.#draws.findIndex(isIt);
      const trees = at < 0 ? undefined : parseTrees(this.#draws[at].trees);
      if (!trees || !this.#fillsWindow(trees)) continue;
      this.#behind = at < this.#draws.length - 1;
      // Asking about the layers can make the page draw. Untraced, that would call for another frame.
      if (this.isContinuous) await this.#startTrace();
      return this.#describe(trees, layers);
    }
    return undefined;
  }

  async #lose(milliseconds: number): Promise<void> {
    if (!this.#hasFrame) await checkForLargeFonts(this.tab);
    this.#losses++;
    this.#lostTraceMs = milliseconds;
    this.#framesSinceLoss = 0;
    if (this.isTracing || this.#hasWarned) return;
    this.#hasWarned = true;
    console.warn(
      "paintwire: the page's fonts and images are too large to trace, so it is shown as pixels",
    );
  }

  /** What was too large, such as a character that a viewer typed, may go away again. */
  #scheduleRetry(): void {
    this.#retry = setTimeout(() => {
      this.#losses = MAX_LOSSES - 1;
      this.invalidate();
    }, this.#lostTraceMs / RETRY_TIME_SHARE).unref();
  }

  async #takePixels(): Promise<Capture | undefined> {
    await this.#until(() => this.#behind);
    if (this.isTracing) return undefined;
    this.#behind = false;
    // The first frame is of the state that was lost, and the second shows that it has changed.
    if (++this.#framesSinceLoss === 2) this.#scheduleRetry();
    const { width, height } = this.tab.size;
    const layers = [{ pixels: true, size: [width, height] }];
    return { manifest: { width, height, layers }, files: new Map() };
  }

  /** A menu has a compositor too, and a window that is being resized has two sizes. */
  #fillsWindow({ clips }: Trees): boolean {
    const { width, height } = this.tab.size;
    return String(clips[1]?.clip) === String([0, 0, width, height]);
  }

  async #describe(trees: Trees, traced: TracedLayer[]): Promise<Capture> {
    const contents = new Map<TracedLayer, Content>();
    const files = new Map<string, Buffer>();
    const drawn = traced.filter((layer) => layer.isDrawn);
    const whole = await Promise.all(drawn.map((layer) => isWhole(this.tab, layer)));
    for (const [at, layer] of drawn.entries()) {
      if (!layer.picture) continue;
      if (!whole[at]) {
        contents.set(layer, { rect: layer.picture.rect, pixels: true });
        continue;
      }
      const file = `layer_${files.size}.skp`;
      contents.set(layer, { rect: layer.picture.rect, file });
      files.set(file, layer.picture.bytes);
    }
    const solid = drawn.filter((layer) => layer.id.startsWith("cc::SolidColorLayerImpl"));
    const hasBackdrops = trees.effects.some((effect) => effect.backdrop_filters);
    const [boxes] = await Promise.all([
      hasBackdrops ? findBackdropBoxes(this.tab) : [],
      ...solid.map(async (layer) => contents.set(layer, await colorOf(this.tab, layer))),
    ]);
    const [, , width, height] = trees.clips[1].clip;
    const layers = describeLayers(trees, traced, [0, 0, width, height], contents, boxes);
    return { manifest: { width, height, layers }, files };
  }
}
