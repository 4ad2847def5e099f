// What a user waits for: whole commands, and the viewer in Chromium, on captured pages.
import { join } from "node:path";
import { launchChromium } from "../e2e/support/browser.js";
import { corpusPages } from "../e2e/support/corpus.js";
import { paintwire, startServer, temporaryFolder } from "../e2e/support/paintwire.js";
import { figure, median, middleOf, printHead, printRow } from "./measure.js";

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

export const rows = corpusPages;

export async function run(pages) {
  const output = ["-o", join(temporaryFolder(), "picture.png")];
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  printHead(
    "Whole commands, all threads, ms",
    "Page",
    "render",
    "publish",
    "snapshot",
    "snapshot again",
    "Viewer sharp",
  );
  for (const { name, folder } of pages) {
    const server = await startServer();
    // Each run has a session of its own, so that the first snapshot finds no tiles ready.
    const snapshot = (at) => paintwire(["snapshot", server.socketUrl(`${name}-${at}`), ...output]);
    const times = [
      await median(RUNS, () => paintwire(["render", folder, "--backend", "cpu", ...output])),
      await median(RUNS, (at) => server.publish(folder, `${name}-${at}`)),
      await median(RUNS, snapshot),
      await median(RUNS, snapshot),
      await timeViewer(page, server, folder, name),
    ];
    printRow(name, ...times.map(figure));
    await server.stop();
  }
  await browser.close();
}
