// A map with 100,000 labels in the viewer, from a jump to a new zoom until the view is sharp.
import { connect } from "paintwire";
import { launchChromium } from "../../../../tests/e2e/support/browser.js";
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { seededRandom } from "../../../../tests/e2e/support/random.js";
import { timeView } from "../../support/cold_view.js";
import { middleOf } from "../../support/measure.js";
import { seed } from "../../support/options.js";
import { figure, kilobytes, printHead, printRow, timeTarget } from "../../support/report.js";
import { openUnwatchedTab } from "../../support/tab.js";

const [WIDTH, HEIGHT, LABELS, TOWNS, REGIONS_ACROSS] = [1920, 1080, 100_000, 300, 64];
const ZOOMS = [1, 3, 10, 30, 100, 1000];
const RUNS = 7;
const SYLLABLES = "an ber ca dor el fen gro ham in ju ka lin mor new os pol ri stad ton vil".split(
  " ",
);

export const rows = () => [{ name: "100,000 labels" }];

/** Regions on a grid whose corners have been moved, with ragged borders. */
function drawRegions(c, random) {
  const size = WIDTH / REGIONS_ACROSS;
  const wander = (x, y) => [x + 6 * Math.sin(y / 7 + x), y + 6 * Math.sin(x / 9 - y / 2)];
  for (let top = 0; top < HEIGHT; top += size) {
    for (let left = 0; left < WIDTH; left += size) {
      c.beginPath();
      for (let at = 0; at < size; at += 2) c.lineTo(...wander(left + at, top));
      for (let at = 0; at < size; at += 2) c.lineTo(...wander(left + size, top + at));
      for (let at = size; at > 0; at -= 2) c.lineTo(...wander(left + at, top + size));
      for (let at = size; at > 0; at -= 2) c.lineTo(...wander(left, top + at));
      c.closePath();
      c.fillStyle = `hsl(${40 + random(80)} 40% 80%)`;
      c.fill();
      c.stroke();
    }
  }
}

/** Half lie anywhere, and half crowd about towns, of which the first is in the middle. */
function drawLabels(c, random) {
  const anywhere = () => [random(WIDTH), random(HEIGHT)];
  const towns = [[WIDTH / 2, HEIGHT / 2], ...Array.from({ length: TOWNS - 1 }, anywhere)];
  const syllable = () => SYLLABLES[Math.floor(random(SYLLABLES.length))];
  Object.assign(c, { font: "12px sans-serif", fillStyle: "#222", strokeStyle: "white" });
  Object.assign(c, { lineWidth: 3, lineJoin: "round" });
  for (let at = 0; at < LABELS; at++) {
    const [townX, townY] = towns[Math.floor(TOWNS * random() ** 3)];
    const [reach, angle] = [40 * random() ** 3, random(2 * Math.PI)];
    const place = [townX + reach * Math.cos(angle), townY + reach * Math.sin(angle)];
    const name = Array.from({ length: 2 + (at % 3) }, syllable).join("");
    const draw = () => {
      c.fillRect(-2, -2, 4, 4);
      c.strokeText(name, 5, 4);
      c.fillText(name, 5, 4);
    };
    c.pinned(...(at % 2 ? place : anywhere()), draw, { priority: random() });
  }
}

/** Each run has a zoom of its own, a hair from the last, so that there are no tiles for it. */
function viewAt(zoom, run) {
  const exact = zoom * (1 + run / 1024);
  return { x: (WIDTH - WIDTH / exact) / 2, y: (HEIGHT - HEIGHT / exact) / 2, zoom: exact };
}

/** In the page. */
async function timeJumps({ url, views, width, height }) {
  const { Viewer } = await import("/static/viewer.js");
  const context = new OffscreenCanvas(width, height).getContext("2d");
  window.viewer ??= new Viewer(url, { quality: "lossless", memoryLimit: 1 });
  viewer.resize(width, height);
  await viewer.ready();
  const times = [];
  for (const view of views) {
    viewer.setView(view);
    await viewer.ready();
    const start = performance.now();
    viewer.draw(context);
    context.getImageData(0, 0, 1, 1);
    times.push(viewer.stats.timeToSharp + performance.now() - start);
  }
  return times;
}

async function publish(url) {
  const session = await connect(url, { store: false });
  const c = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
  const start = performance.now();
  Object.assign(c, { lineUnits: "screen", strokeStyle: "#666" });
  drawRegions(c, seededRandom(seed));
  drawLabels(c, seededRandom(seed + 1));
  const drawn = performance.now();
  await session.commit();
  printHead("Publishing 100,000 labels from Node, ms", "Step", "Time");
  printRow("Shaping and recording", figure(drawn - start));
  printRow("The commit, with decluttering", figure(performance.now() - drawn));
  return session;
}

export async function run() {
  const [server, browser] = await Promise.all([startServer(), launchChromium()]);
  const url = server.socketUrl("map");
  const session = await publish(url);
  const tab = await openUnwatchedTab(browser, server);
  const size = { width: WIDTH, height: HEIGHT };
  const runs = (zoom, first) => Array.from({ length: RUNS }, (_, at) => viewAt(zoom, first + at));
  const headings = ["Zoom", "Sharp in Chromium, ms", "The server alone, ms", "KB"];
  printHead("A map with 100,000 labels, 1920×1080", ...headings);
  const times = [];
  for (const level of ZOOMS) {
    const costs = [];
    for (const { x, y, zoom } of runs(level, RUNS + 1))
      costs.push(await timeView(server, url, { scale: zoom, x: x * zoom, y: y * zoom, ...size }));
    times.push(middleOf(await tab.evaluate(timeJumps, { url, views: runs(level, 1), ...size })));
    const alone = middleOf(costs.map(({ wall }) => wall));
    printRow(`${level}×`, figure(times.at(-1)), figure(alone), kilobytes(costs[0].bytes));
  }
  timeTarget("A map with 100,000 labels is sharp, at its worst zoom", 100, Math.max(...times));
  await Promise.all([browser.close(), session.close()]);
  await server.stop();
}
