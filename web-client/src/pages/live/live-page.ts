// One page that keeps running, which all the viewers of a session see and use.
import { setTimeout as sleep } from "node:timers/promises";
import type { Protocol } from "devtools-protocol";
import type { Point } from "../../base/geometry.js";
import type { InputEvent } from "../../generated/viewing_pb.js";
import { pointInLayer } from "../../session/input.js";
import type { Session } from "../../session/session.js";
import type { Browser } from "../chromium/browser.js";
import type { Tab } from "../chromium/tab.js";
import { FrameRecorder } from "../frames.js";
import { Importer } from "../import/importer.js";
import { LargeFontsError, withBrowser } from "../large-fonts.js";
import { findNotes, isNoteLayer } from "../notes.js";
import { FIRST_HEIGHT, loadPage, MAX_WINDOW_SIDE, openTab, type PageOptions } from "../page.js";
import { measurePage, pinLayout, placeFixedElements } from "../window.js";
import { NavigationGuard } from "./guard.js";
import { PageInput } from "./input.js";
import { Publisher } from "./publisher.js";

export interface LiveOptions extends PageOptions {
  /** Other origins to which viewers may take the page. */
  allow?: string[];
  /** Called once the server has the first frame. */
  onReady?(): void;
}

const RETRY_MS = 1000;
/** Notes and the page's height follow its frames this much later, or more if they are slow to find. */
const REVIEW_MS = 200;
const REVIEW_TIME_SHARE = 0.1;

/** Runs in each document. A blinking caret would draw for ever, and a native menu is not in the page. */
function adaptStyles(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`* { caret-animation: manual }
    select:not([multiple], [size]), ::picker(select) { appearance: base-select !important }`);
  document.adoptedStyleSheets.push(sheet);
}

class LivePage {
  readonly #recorder: FrameRecorder;
  readonly #publisher: Publisher;
  readonly #guard: NavigationGuard;
  /** Where the tab last was that it may be. */
  #url: string;
  /** Whether the tab shows something else, such as an error page, which viewers neither see nor use. */
  #isAstray = false;
  /** How much of the page stays below any window, as when a script sizes its parts by the window. */
  #overflow = 0;
  #isReviewDue = false;
  #isReviewing = false;
  #lastWarning = "";
  #isReady = false;

  constructor(
    private readonly tab: Tab,
    importer: Importer,
    private readonly session: Session,
    url: string,
    private readonly options: LiveOptions,
    private readonly signal: AbortSignal,
  ) {
    this.#url = url;
    this.#recorder = new FrameRecorder(tab, true);
    this.#publisher = new Publisher(tab, importer, session, this.#warn, () => {
      // Its frames are then all alike, and only their pixels tell of a change.
      if (!this.#recorder.isTracing) this.#scheduleReview();
    });
    this.#guard = new NavigationGuard(tab, [url, ...(options.allow ?? [])], this.#stopped);
  }

  async start(): Promise<void> {
    const { tab } = this;
    await this.#guard.install();
    const script = { source: `(${adaptStyles})()`, worldName: "paintwire" };
    await tab.devtools.send("Page.addScriptToEvaluateOnNewDocument", script);
    await loadPage(tab, this.#url, { quiet: false });
    this.#url = (await tab.devtools.send("Page.getFrameTree")).frameTree.frame.url;
    this.#guard.arm(this.#url);
    tab.devtools.on("Page.frameNavigated", ({ frame }) => frame.parentId || this.#navigated(frame));
    tab.devtools.on("Inspector.targetCrashed", () => this.#recorder.invalidate());
    const input = new PageInput(tab.devtools);
    this.session.onInput = (event) => this.#isAstray || input.handle(event, this.#inWindow(event));
    await this.#review();
  }

  async run(): Promise<void> {
    while (!this.signal.aborted) {
      try {
        if (this.tab.crashed || this.#isAstray) await this.#reload();
        const capture = await this.#recorder.next();
        if (this.#isAstray) continue;
        if (await this.#publisher.setFrame(capture)) this.#scheduleReview();
        if (!this.#isReady) this.options.onReady?.();
        this.#isReady = true;
      } catch (error) {
        if (error instanceof LargeFontsError) throw error;
        this.#warn(error as Error);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  /** Says each thing once, however often it is tried again. */
  #say(line: string): void {
    if (!this.signal.aborted && line !== this.#lastWarning) console.warn(`paintwire: ${line}`);
    this.#lastWarning = line;
  }

  readonly #warn = ({ message }: Error): void =>
    this.#say(`${message.split("\n")[0]}; trying again`);

  /** The tab keeps its document. If that was reloading itself, it is now out of date. */
  readonly #stopped = (url: string, reason: string): void => {
    if (this.#isAstray) return;
    this.#say(reason);
    if (url !== this.#url) return;
    this.#isAstray = true;
    this.#recorder.invalidate();
  };

  async #reload(): Promise<void> {
    this.#isAstray = true;
    this.#publisher.reset();
    await this.tab.navigate(this.#url);
    this.#lastWarning = "";
  }

  #navigated({ url, unreachableUrl }: Protocol.Page.Frame): void {
    this.#isAstray = Boolean(unreachableUrl) || !this.#guard.allows(url);
    if (!this.#isAstray) this.#url = url;
    this.#publisher.reset();
    this.#recorder.reset();
    this.#overflow = 0;
    const { width, height } = this.tab.size;
    if (!this.options.height && height !== FIRST_HEIGHT)
      this.tab.resize({ width, height: FIRST_HEIGHT }).catch(this.#warn);
  }

  /** A viewer that has scrolled has a fixed layer elsewhere than the page has it. */
  #inWindow(input: InputEvent): Point {
    for (const { fields } of [...(this.#publisher.scene?.layers ?? [])].reverse()) {
      if (isNoteLayer(fields.id)) continue;
      const { translationX: x = 0, translationY: y = 0, scale = 1, width = 0, height = 0 } = fields;
      const { left = 0, top = 0, right = width, bottom = height } = fields.clip ?? {};
      const point = pointInLayer(
        input,
        { x, y, scale, fixed: Boolean(fields.fixed) },
        { left, top, right, bottom },
      );
      if (point.x >= left && point.x < right && point.y >= top && point.y < bottom)
        return { x: x + scale * point.x, y: y + scale * point.y };
    }
    return { x: input.x, y: input.y };
  }

  async #scheduleReview(): Promise<void> {
    this.#isReviewDue = true;
    if (this.#isReviewing) return;
    this.#isReviewing = true;
    for (let delay = REVIEW_MS; this.#isReviewDue; ) {
      await sleep(delay, undefined, { ref: false });
      this.#isReviewDue = false;
      const start = performance.now();
      // It fails if the page has just gone elsewhere, and then another frame follows.
      await this.#review().catch(() => {});
      delay = Math.max(REVIEW_MS, (performance.now() - start) / REVIEW_TIME_SHARE);
    }
    this.#isReviewing = false;
  }

  async #review(): Promise<void> {
    const { height = FIRST_HEIGHT } = this.options;
    await pinLayout(this.tab, { ...this.tab.size, height });
    if (!this.options.height) await this.#growWindow();
    if (this.tab.size.height > height) await placeFixedElements(this.tab);
    this.#publisher.setNotes(await findNotes(this.tab, { live: true }));
  }

  /** The window is as tall as the page, so that viewers scroll by themselves. */
  async #growWindow(): Promise<void> {
    const { tab } = this;
    const height = Math.min((await measurePage(tab)).height, MAX_WINDOW_SIDE);
    if (height <= tab.size.height + this.#overflow) return;
    await tab.resize({ ...tab.size, height });
    this.#overflow = (await measurePage(tab)).height - height;
  }
}

async function runIn(
  browser: Browser,
  session: Session,
  url: string,
  options: LiveOptions,
  stop: AbortSignal,
): Promise<void> {
  const importer = new Importer();
  const ending = new AbortController();
  const ended = new Promise<void>((resolve, reject) => {
    if (stop.aborted) resolve();
    stop.addEventListener("abort", () => resolve());
    browser.exited.then(() => reject(new Error("Chromium has quit")));
    session.addEventListener("statechange", () => session.error && reject(session.error));
  });
  const run = async () => {
    const tab = await openTab(browser, options);
    const page = new LivePage(tab, importer, session, url, options, ending.signal);
    await page.start();
    await page.run();
  };
  try {
    await Promise.race([ended, run()]);
  } finally {
    ending.abort();
    importer.close();
  }
}

/** Runs until `stop` aborts. It rejects if the browser or the session ends first. */
export function publishLivePage(
  session: Session,
  url: string,
  options: LiveOptions,
  stop: AbortSignal,
): Promise<void> {
  return withBrowser(options, (browser) => runIn(browser, session, url, options, stop));
}
