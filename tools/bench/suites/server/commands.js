// What a user waits for: whole commands, HTTP requests, and the viewer in Chromium.
import { join } from "node:path";
import { launchChromium } from "../../../../tests/e2e/support/browser.js";
import { corpusPages } from "../../../../tests/e2e/support/corpus.js";
import {
  paintwire,
  startServer,
  temporaryFolder,
} from "../../../../tests/e2e/support/paintwire.js";
import { makeScene } from "../../scenes/index.js";
import { median, middleOf } from "../../support/measure.js";
import { figure, printHead, printRow, timeTarget } from "../../support/report.js";

const RUNS = 3;

/** From the viewer's first viewport to the frame that makes it sharp, decoding included. */
async function timeViewer(page, server, folder, name) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    await server.publish(folder, `${name}-view-${run}`);
    await page.goto(`${server.pageUrl(`${name}-view-${run}`)}?bare`);
    await page.waitForFunction(() => window.viewer?.state === "ready");
    times.push(await page.evaluate(() => viewer.stats.timeToSharp));
  }
  return middleOf(times);
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  await response.arrayBuffer();
}

/** Each run has a session of its own, so that nothing is ready. */
async function timeRoute(server, input, name, route) {
  for (let run = 0; run < RUNS; run++) await server.publish(input, `${name}-${run}`);
  return median(RUNS, (run) => download(`${server.pageUrl(`${name}-${run}`)}/${route}`));
}

async function timeAll(input, page) {
  const output = ["-o", join(temporaryFolder(), "picture.png")];
  const server = await startServer();
  const snapshot = (run) => paintwire(["snapshot", server.socketUrl(`scene-${run}`), ...output]);
  const times = [
    await median(RUNS, () => paintwire(["render", input, "--backend", "cpu", ...output])),
    await median(RUNS, (run) => server.publish(input, `scene-${run}`)),
    await median(RUNS, snapshot),
    await median(RUNS, snapshot),
    await timeRoute(server, input, "image", "image.png"),
    await timeRoute(server, input, "tile", "tiles/0/0/0.png"),
    await timeViewer(page, server, input, "scene"),
  ];
  await server.stop();
  return times;
}

const SMALL = { name: "dashboard, small", scene: ["dashboard with shadows", "small"] };
const LARGE = { name: "map, large", scene: ["map", "large"] };

export const rows = () => [SMALL, LARGE, ...corpusPages()];

export async function run(chosen) {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  printHead(
    "Whole commands and requests, ms",
    "Input",
    "render",
    "publish",
    "snapshot",
    "snapshot again",
    "image.png",
    "An HTTP tile",
    "Viewer sharp",
  );
  for (const row of chosen) {
    const times = await timeAll(row.folder ?? makeScene(...row.scene).file, page);
    printRow(row.name, ...times.map(figure));
    if (row === SMALL) timeTarget("`render` of a small scene, start to end", 50, times[0]);
  }
  await browser.close();
}
