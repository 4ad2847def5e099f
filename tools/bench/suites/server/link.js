// What the viewer in Chromium costs its link, and how soon it is sharp.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../../../../tests/e2e/support/browser.js";
import { SENTENCE, writeTypedPage } from "../../../../tests/e2e/support/content/typing.js";
import { corpusPages, corpusScenes } from "../../../../tests/e2e/support/corpus.js";
import { watchFirstView } from "../../../../tests/e2e/support/network/first-view.js";
import { startRelay } from "../../../../tests/e2e/support/network/relay.js";
import {
  paintwire,
  render,
  startServer,
  temporaryFolder,
} from "../../../../tests/e2e/support/paintwire.js";
import {
  blank,
  compare,
  crop,
  overWhite,
  paste,
  readPng,
} from "../../../../tests/e2e/support/pictures.js";
import { jump, quiet, ready, statsOf } from "../../../../tests/e2e/support/viewing.js";
import { exactness, middleOf } from "../../support/measure.js";
import {
  ceilingTarget,
  figure,
  kilobytes,
  printHead,
  printRow,
  speedUp,
  timeTarget,
} from "../../support/report.js";
import { openUnwatchedTab } from "../../support/tab.js";

const PROSE = ["apache-ja", "python-functions", "rust-book"];
const WINDOW = { width: 1280, height: 800 };
const SCROLL_STEP = 20;
const SLOW_LINK = [2e6 / 8, 100];
const PREVIEW_LINK = [10e6 / 8, 30];
const RUNS = 5;

/** A page that has loaded the viewer's module, and holds no viewer yet. */
async function openBlank(browser, { origin }) {
  const page = await browser.newPage({ viewport: WINDOW });
  await page.goto(`${origin}/healthz`);
  await page.setContent(`<body style="margin: 0"><main style="height: 100vh"></main>`);
  await page.evaluate(async () => {
    window.Viewer = (await import("/static/viewer.js")).Viewer;
  });
  return page;
}

/** The relay counts from the viewer's first byte. */
async function open(browser, relay, name) {
  const page = await openBlank(browser, relay);
  relay.bytes = 0;
  const address = `${relay.origin.replace("http", "ws")}/s/${name}`;
  await page.evaluate(async (url) => {
    const container = document.querySelector("main");
    window.viewer = new Viewer(url, { container, controls: false, view: { x: 0, y: 0, zoom: 1 } });
    await viewer.ready();
  }, address);
  return page;
}

async function readCanvas(page) {
  const base64 = await page.evaluate(() => {
    const canvas = document.querySelector("main > div").shadowRoot.querySelector("canvas");
    const { buffer } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return new Uint8Array(buffer).toBase64();
  });
  return overWhite({ ...WINDOW, data: Buffer.from(base64, "base64") });
}

/** Blanks where `fixed` layers are, in a viewer or in a crop of the unscrolled scene at `y`. */
function hideFixed(picture, layers, y) {
  for (const { transform, clip } of layers.filter(({ fixed }) => fixed)) {
    const followed = Math.min(y, Math.max(transform[5] + clip[1] + clip[3] - WINDOW.height, 0));
    for (const pan of [followed, y]) {
      const [left, top] = [transform[4] + clip[0], transform[5] + clip[1] - pan];
      const [x0, y0] = [Math.max(left, 0), Math.max(top, 0)];
      const x1 = Math.min(left + clip[2], picture.width);
      const y1 = Math.min(top + clip[3], picture.height);
      if (x0 < x1 && y0 < y1) paste(blank(x1 - x0, y1 - y0), picture, x0, y0);
    }
  }
  return picture;
}

function startX264(file) {
  const size = `${WINDOW.width}x${WINDOW.height}`;
  const input = ["--demuxer", "raw", "--input-csp", "bgra", "--input-res", size, "--fps", "60"];
  const tuning = ["--preset", "veryfast", "--tune", "zerolatency", "--crf", "25"];
  return spawn("x264", [...input, ...tuning, "--quiet", "--no-progress", "-o", file, "-"], {
    stdio: ["pipe", "ignore", "ignore"],
  });
}

function toBgra({ data }) {
  const bytes = Buffer.from(data);
  for (let at = 0; at < data.length; at += 4) {
    bytes[at] = data[at + 2];
    bytes[at + 2] = data[at];
  }
  return bytes;
}

/** x264 gets the very frames that the viewer showed. */
async function scroll({ browser, server }, { name, folder }) {
  const { height, layers } = JSON.parse(readFileSync(join(folder, "layers.json"), "utf8"));
  const whole = overWhite(await render(folder, ["--backend", "cpu"]));
  const video = join(temporaryFolder(), "scroll.264");
  const x264 = startX264(video);
  const relay = await startRelay(server.port);
  const page = await open(browser, relay, name);
  let largest = 0;
  for (let y = 0; y + WINDOW.height <= height; y += SCROLL_STEP) {
    await jump(page, { y });
    const frame = await readCanvas(page);
    await new Promise((resolve) => x264.stdin.write(toBgra(frame), resolve));
    const expected = crop(whole, 0, y, WINDOW.width, WINDOW.height);
    const difference = compare(hideFixed(frame, layers, y), hideFixed(expected, layers, y));
    largest = Math.max(largest, difference.largest);
  }
  await quiet(page);
  const bytes = relay.bytes;
  await page.close();
  relay.close();
  x264.stdin.end();
  const [code] = await once(x264, "close");
  if (code !== 0) throw new Error(`x264 ended with code ${code}`);
  const peer = statSync(video).size;
  return [
    kilobytes(peer),
    kilobytes(bytes),
    speedUp(peer / bytes),
    largest + exactness(largest === 0),
  ];
}

/** The jump comes just after the first viewport is sharp, while its prepaint is on the way. */
async function slowJump({ browser, server }, { name, folder }) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    await server.publish(folder, `${name}-jump-${run}`);
    const slow = await startRelay(server.port, ...SLOW_LINK);
    const page = await open(browser, slow, `${name}-jump-${run}`);
    await jump(page, { y: 2400 + 150 * run });
    times.push((await statsOf(page)).timeToSharp);
    await page.close();
    slow.close();
  }
  return [figure(middleOf(times)), figure(Math.max(...times))];
}

/** In the page. Each scale is new to the viewer, which so has none of the tiles or masks. */
async function timeViewports([url, runs, zoom]) {
  const { Viewer } = await import("/static/viewer.js");
  const context = new OffscreenCanvas(1920, 1080).getContext("2d");
  const view = (run) => ({ x: 0, y: 0, zoom: zoom + run / 256 });
  const viewer = new Viewer(url, { quality: "lossless", memoryLimit: 1, view: view(0) });
  viewer.resize(1920, 1080);
  const times = [];
  for (let run = 0; run < runs; run++) {
    viewer.setView(view(run));
    await viewer.ready();
    const start = performance.now();
    viewer.draw(context);
    context.getImageData(0, 0, 1, 1);
    times.push(viewer.stats.timeToSharp + performance.now() - start);
  }
  viewer.close();
  return times;
}

/** A first viewer has the server make the tiles. */
async function decodeAndDraw({ browser, server }, { name, zoom = 1.5 }) {
  const page = await openUnwatchedTab(browser, server);
  const options = [server.socketUrl(name), 2 * RUNS, zoom];
  await page.evaluate(timeViewports, options);
  const times = await page.evaluate(timeViewports, options);
  await page.close();
  const later = middleOf(times.slice(1));
  if (name === "osm-sf") timeTarget("A view of osm-sf fetched, decoded and drawn", 20, later);
  return [figure(times[0]), figure(later)];
}

/** The first picture without holes of a cold session, beside lossless WebP of the same view. */
async function firstView({ browser, server }, { name, folder }) {
  const [png, webp] = ["view.png", "view.webp"].map((file) => join(temporaryFolder(), file));
  await paintwire(["render", folder, "--backend", "cpu", "-o", png]);
  execFileSync("cwebp", ["-quiet", "-lossless", png, "-o", webp]);
  const [exact, peer] = [overWhite(readPng(png)), statSync(webp).size];
  await server.publish(folder, `${name}-first`);
  const relay = await startRelay(server.port, ...PREVIEW_LINK);
  const page = await openUnwatchedTab(browser, relay);
  const url = `${relay.origin.replace("http", "ws")}/s/${name}-first`;
  const { whole, sharp } = await watchFirstView(page, url, exact);
  await page.close();
  relay.close();
  const { psnr, largest } = compare(whole.picture, exact);
  if (name === "osm-sf")
    ceilingTarget(
      "The first whole view of osm-sf, of lossless WebP's bytes",
      50,
      (100 * whole.bytes) / peer,
      "%",
    );
  return [
    kilobytes(peer),
    kilobytes(whole.bytes),
    Number.isFinite(psnr) ? figure(psnr) : "",
    largest + exactness(largest <= 4 && psnr >= 40),
    figure(whole.milliseconds),
    figure(sharp.milliseconds) + exactness(compare(sharp.picture, exact).largest === 0),
  ];
}

async function type({ browser, server }) {
  const relay = await startRelay(server.port);
  await server.publish(writeTypedPage(0), "typing");
  const page = await open(browser, relay, "typing");
  await quiet(page);
  const sizes = [];
  for (let count = 1; count < SENTENCE.length; count++) {
    const [{ commit }, bytes] = [await statsOf(page), relay.bytes];
    await server.publish(writeTypedPage(count), "typing");
    await ready(page, (last) => viewer.stats.commit !== last, commit);
    sizes.push(relay.bytes - bytes);
  }
  await page.close();
  relay.close();
  return [middleOf(sizes), Math.max(...sizes)];
}

export function rows() {
  const pages = corpusPages();
  const scenes = corpusScenes().map((scene) => ({ ...scene, zoom: 1 }));
  const prose = pages.filter(({ name }) => PROSE.includes(name));
  const cases = (kind, chosen) =>
    chosen.map((page) => ({ name: `${kind}/${page.name}`, kind, page }));
  return [
    ...cases("scroll", prose),
    ...cases("jump", prose),
    ...cases("first", scenes),
    ...cases("draw", [...pages, ...scenes]),
    { name: "typing", kind: "typing" },
  ];
}

const TABLES = {
  scroll: [
    scroll,
    "Scrolling 1280×800, 20 px a step",
    "x264, KB",
    "Paintwire, KB",
    "Smaller by",
    "Largest error",
  ],
  jump: [slowJump, "A jump at 2 Mbit/s with 100 ms of round trip, ms to sharp", "Median", "Worst"],
  first: [
    firstView,
    "The first whole view at 10 Mbit/s with 30 ms of round trip",
    "WebP lossless, KB",
    "Paintwire, KB",
    "dB",
    "Largest error",
    "Whole, ms",
    "Exact, ms",
  ],
  draw: [decodeAndDraw, "A 1920×1080 viewport fetched, decoded and drawn, ms", "First", "Later"],
  typing: [type, "One typed character with a caret, bytes", "Median", "Worst"],
};

export async function run(chosen) {
  const server = await startServer();
  const rig = { browser: await launchChromium(), server };
  for (const [at, { kind, page }] of chosen.entries()) {
    const [measure, title, ...headings] = TABLES[kind];
    if (kind !== chosen[at - 1]?.kind) printHead(title, "Page", ...headings);
    if (page) await rig.server.publish(page.folder, page.name);
    printRow(page?.name ?? "An editor", ...(await measure(rig, page)));
  }
  await Promise.all([rig.browser.close(), rig.server.stop()]);
}
