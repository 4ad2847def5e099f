// From NumPy's arrays to a sharp view in Chromium, directly and through matplotlib.
import { join } from "node:path";
import { launchChromium } from "../../../../tests/e2e/support/browser.js";
import { root, startServer } from "../../../../tests/e2e/support/paintwire.js";
import { python, pythonEnvironment } from "../../../../tests/e2e/support/python.js";
import { shell } from "../../../../tests/e2e/support/shell.js";
import { middleOf } from "../../support/measure.js";
import { seed } from "../../support/options.js";
import {
  figure,
  printHead,
  printRow,
  ratioTarget,
  speedUp,
  timeTarget,
} from "../../support/report.js";

const RUNS = 3;
const SCRIPT = join(root, "tools/bench/python/plots.py");

const row = (plot, count) => ({ name: `${plot}, ${count.toLocaleString("en")}`, plot, count });
const DIRECT = row("paintwire.scatter(x, y)", 5e6);
const SCATTER = row("scatter(x, y)", 1e6);

export const rows = () => [
  DIRECT,
  row("paintwire.scatter(x, y, color=x)", 5e6),
  row("paintwire.density(x, y)", 5e6),
  row("paintwire.line(y)", 5e6),
  SCATTER,
  row("scatter(x, y, s=1, alpha=0.1)", 1e6),
  row("scatter(x, y, c=x)", 1e6),
  row("scatter(x, y, c=x, alpha=0.5)", 1e6),
  row("plot(x, y, '.')", 1e6),
  row("plot(y)", 1e6),
  row("scatter(x, y)", 1000),
];

let sessions = 0;

/** The viewer is open before Python starts, and notes when it is first sharp. */
async function timeOnce(page, server, { plot, count }) {
  const name = `plot-${sessions++}`;
  await page.goto(`${server.pageUrl(name)}?bare`);
  await page.waitForFunction(() => window.viewer?.state === "waiting");
  await page.evaluate(() => {
    window.sharpAt = viewer.ready().then(() => Date.now());
  });
  const command = [python, SCRIPT, plot, count, seed, server.socketUrl(name)].map(String);
  const env = { ...process.env, ...pythonEnvironment };
  const { start, ...times } = JSON.parse(await shell(command, { env }));
  return { ...times, sharp: (await page.evaluate(() => window.sharpAt)) - start };
}

export async function run(chosen) {
  const [browser, server] = await Promise.all([launchChromium(), startServer()]);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  printHead("From Python, ms", "Plot, points", "Stored", "Sharp", "`savefig`", "Speed-up");
  for (const each of chosen) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await timeOnce(page, server, each));
    const [stored, sharp, savefig] = ["stored", "sharp", "savefig"].map((time) =>
      middleOf(runs.map((times) => times[time])),
    );
    const peer = savefig ? [figure(savefig), speedUp(savefig / sharp)] : ["", ""];
    printRow(each.name, figure(stored), figure(sharp), ...peer);
    if (each === DIRECT) timeTarget("5 million points from NumPy to a sharp view", 1500, sharp);
    if (each === SCATTER)
      ratioTarget("A million points through matplotlib, beside `savefig`", 5, savefig / sharp);
  }
  await Promise.all([browser.close(), server.stop()]);
}
