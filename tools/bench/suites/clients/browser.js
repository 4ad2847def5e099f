// The canvas in Chromium, beside Chromium's own: from the first call to pixels.
import { join } from "node:path";
import { build } from "esbuild";
import { launchChromium } from "../../../../tests/e2e/support/browser.js";
import { root, startServer } from "../../../../tests/e2e/support/paintwire.js";
import { SIZES } from "../../scenes/index.js";
import { countFor } from "../../scenes/parts.js";
import { DRAWS } from "../../support/calls.js";
import { disagreement } from "../../support/measure.js";
import { printHead, printRow, speedUp } from "../../support/report.js";
import { openUnwatchedTab } from "../../support/tab.js";

const KINDS = ["rects", "circles", "polylines", "turned curves", "sprites", "new gradients"];
const RUNS = 12;

async function bundle() {
  const contents = `export * from "paintwire"; export * from "./calls.js";`;
  const stdin = { contents, resolveDir: join(root, "tools/bench/support") };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", write: false });
  return outputFiles[0].text;
}

/** In the page. */
async function load({ code, url }) {
  window.library = await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
  window.session = await library.connect(url);
}

/** In the page. The two take turns, and each has its best times. */
async function race({ kind, width, height, count, runs }) {
  const sides = [
    [(...size) => session.createOffscreenCanvas(...size), library.Path2D, "getImageDataAsync"],
    [(...size) => new OffscreenCanvas(...size), Path2D, "getImageData"],
  ].map(([createCanvas, Path, read]) => {
    const draw = library.drawer({ createCanvas }, Path, library.CALLS[kind]);
    return { createCanvas, draw, read, calls: Infinity, whole: Infinity };
  });
  for (let run = 0; run < runs; run++) {
    for (const side of sides) {
      const context = side.createCanvas(width, height).getContext("2d");
      const start = performance.now();
      side.draw(context, count);
      side.calls = Math.min(side.calls, performance.now() - start);
      side.image = await context[side.read](0, 0, width, height);
      side.whole = Math.min(side.whole, performance.now() - start);
    }
  }
  const base64 = ({ data }) => new Uint8Array(data.buffer).toBase64();
  return sides.map(({ calls, whole, image }) => ({ calls, whole, base64: base64(image) }));
}

export const rows = () =>
  Object.entries(SIZES).flatMap(([name, size]) =>
    KINDS.map((kind) => ({ name: `${kind}, ${name}`, kind, size })),
  );

export async function run(chosen) {
  const [server, browser] = await Promise.all([startServer(), launchChromium()]);
  const tab = await openUnwatchedTab(browser, server);
  await tab.evaluate(load, { code: await bundle(), url: server.socketUrl("browser") });
  const headings = ["Draws", "Paintwire's calls", "With its pixels", "Chromium's own", "Speed-up"];
  printHead("The canvas in Chromium, ms", ...headings, "Off by over 64");
  for (const { name, kind, size } of chosen) {
    const count = countFor(size, DRAWS);
    const sides = await tab.evaluate(race, { kind, ...size, count, runs: RUNS });
    const [ours, own] = sides;
    const pictures = sides.map(({ base64 }) => ({ ...size, data: Buffer.from(base64, "base64") }));
    const times = [ours.calls, ours.whole, own.whole].map((time) => time.toFixed(1));
    printRow(name, ...times, speedUp(own.whole / ours.whole), disagreement(...pictures));
  }
  await Promise.all([browser.close(), server.stop()]);
}
