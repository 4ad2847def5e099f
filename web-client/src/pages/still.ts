// A page as it is once it has loaded.
import { isDeepStrictEqual } from "node:util";
import type { Protocol } from "devtools-protocol";
import type { Session } from "../session/session.js";
import { within } from "./chromium/devtools.js";
import type { Tab } from "./chromium/tab.js";
import { FrameRecorder } from "./frames.js";
import { Importer } from "./import/importer.js";
import { withBrowser } from "./large-fonts.js";
import { type Capture, type Layer, withLayers, withScreenshot } from "./layers/manifest.js";
import { findNotes } from "./notes.js";
import { loadPage, MAX_WINDOW_SIDE, openTab, PAGE_BACKGROUND, type PageOptions } from "./page.js";
import { findScrollBoxes, measurePage, pinLayout, placeFixedElements } from "./window.js";

/** Chromium never gives a hidden frame its turn. */
const SETTLE_TIMEOUT_MS = 10_000;
/** Chromium takes about 12 bytes for each pixel of its window, and a server no larger screenshot. */
const MAX_PIXELS = 2 ** 27;
/** The most that a page can declare. */
const MAX_VIEWPORT_SIDE = 10_000;
const MAIN_BOX_SHARE = 0.4;

/** Runs in a frame. To the compositor a canvas is a texture, and an image is paint. */
async function settleFrame(): Promise<void> {
  async function replaceWithImage(canvas: HTMLCanvasElement): Promise<void> {
    // WebGL has discarded its pixels by now, so it stays, and becomes a patch.
    if (!canvas.getContext("2d")) return;
    const image = new Image();
    const style = getComputedStyle(canvas);
    for (const name of style) image.style.setProperty(name, style.getPropertyValue(name));
    image.title = canvas.title;
    image.src = canvas.toDataURL();
    await image.decode();
    canvas.replaceWith(image);
  }
  for (const image of document.images) image.loading = "eager";
  await new Promise(requestAnimationFrame);
  await Promise.allSettled([...document.querySelectorAll("canvas")].map(replaceWithImage));
  for (const video of document.querySelectorAll("video")) video.pause();
  for (const drawing of document.querySelectorAll("svg")) drawing.pauseAnimations();
  for (const animation of document.getAnimations()) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playbackRate !== 0) animation.finish();
    else animation.cancel();
  }
  await Promise.allSettled([document.fonts.ready, ...[...document.images].map((i) => i.decode())]);
}

function frameIds({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] {
  return [frame.id, ...childFrames.flatMap(frameIds)];
}

/** Stops the page, so that its pictures, its notes and any later screenshot agree, and takes it. */
export async function captureStill(
  tab: Tab,
  scale = 1,
): Promise<{ capture: Capture; notes: Layer[] }> {
  const { frameTree } = await tab.devtools.send("Page.getFrameTree");
  const settling = frameIds(frameTree).map((id) => tab.evaluate(settleFrame, [], id));
  await within(SETTLE_TIMEOUT_MS, Promise.allSettled(settling));
  await tab.devtools.send("Emulation.setScriptExecutionDisabled", { value: true });
  // After this draw, no earlier state of the page is on its way to the screen.
  const [notes] = await Promise.all([findNotes(tab, { scale }), tab.redraw()]);
  const recorder = new FrameRecorder(tab);
  try {
    return { capture: await recorder.next(), notes };
  } finally {
    recorder.close();
  }
}

/** A page that scrolls in one large box, and not in its window, is laid out tall enough for that box. */
async function unfoldMainBox(tab: Tab): Promise<void> {
  const first = tab.size;
  const [box] = await findScrollBoxes(tab);
  if (!box?.hidden.height || box.share < MAIN_BOX_SHARE) return;
  if ((await measurePage(tab)).height > first.height) return;
  const height = Math.min(first.height + box.hidden.height, MAX_VIEWPORT_SIDE);
  await pinLayout(tab, { ...first, height });
  const [after] = await findScrollBoxes(tab);
  if (isDeepStrictEqual(after, box)) await pinLayout(tab, first);
  else await tab.resize({ ...first, height });
}

async function warnOfScrollBoxes(tab: Tab): Promise<void> {
  const [box, ...others] = await findScrollBoxes(tab);
  if (!box) return;
  const pixels = Math.max(box.hidden.width, box.hidden.height);
  const more = others.length > 0 ? `, as are parts of ${others.length} more` : "";
  console.warn(
    `paintwire: ${pixels} pixels of the scrolling box <${box.name}> are cut off${more}; try a larger --width or --height, or --live`,
  );
}

/** Grows each side of the window that the options leave open, until it holds the page. */
async function fitWindow(tab: Tab, options: PageOptions): Promise<void> {
  await pinLayout(tab, tab.size);
  if (!options.height) await unfoldMainBox(tab);
  const page = await measurePage(tab);
  const wanted = { width: options.width ?? page.width, height: options.height ?? page.height };
  const width = Math.min(wanted.width, MAX_WINDOW_SIDE);
  const height = Math.min(wanted.height, Math.max(MAX_WINDOW_SIDE, Math.floor(MAX_PIXELS / width)));
  if (width < wanted.width || height < wanted.height)
    console.warn(
      `paintwire: the page is cut off at ${width} by ${height} of its ${wanted.width} by ${wanted.height} pixels`,
    );
  await tab.resize({ width, height });
  await placeFixedElements(tab);
  if (!options.height) await warnOfScrollBoxes(tab);
}

function withStill<Result>(
  url: string,
  options: PageOptions,
  use: (capture: Capture, tab: Tab) => Promise<Result>,
): Promise<Result> {
  return withBrowser(options, async (browser) => {
    const tab = await openTab(browser, options);
    await loadPage(tab, url, { quiet: true });
    await fitWindow(tab, options);
    const { capture, notes } = await captureStill(tab);
    capture.manifest.background = PAGE_BACKGROUND;
    return use(withLayers(capture, notes), tab);
  });
}

/** The page's pictures, with a screenshot. */
export function capturePage(url: string, options: PageOptions): Promise<Capture> {
  return withStill(url, options, async (capture, tab) =>
    withScreenshot(capture, await tab.screenshot()),
  );
}

/** Commits the page as the session's scene. */
export async function publishPage(
  session: Session,
  url: string,
  options: PageOptions,
): Promise<void> {
  const importer = new Importer();
  const scene = await withStill(
    url,
    options,
    async (capture, tab) =>
      (await importer.convertVectors(capture)) ??
      importer.convertWithPixels(capture, await tab.screenshot()),
  ).finally(() => importer.close());
  await session.producer.commit(scene);
}
