// How long a small scene takes to commit and close, while others use the server heavily.
import { setTimeout } from "node:timers/promises";
import { connect, createImageBitmap, ImageData } from "paintwire";
import {
  drawCostly,
  MEBIBYTE,
  startDownload,
  startViewer,
} from "../../../../tests/e2e/support/network/crowd.js";
import { connectProducer, ops } from "../../../../tests/e2e/support/network/producer.js";
import { startServer } from "../../../../tests/e2e/support/paintwire.js";
import { seededRandom } from "../../../../tests/e2e/support/random.js";
import { seed } from "../../support/options.js";
import { figure, printHead, printRow, timeTarget } from "../../support/report.js";

const RUNS = 5;
const SIDE = 1024;
const SESSION_BYTES = 32 * MEBIBYTE;
const TIGHT = ["--session-memory", SESSION_BYTES];
const FLOOD_COMMITS = 200;
const FLOOD_RECTS = 20_000;

/** The producer of session `name`, with a scene that costs about `bytes`. */
async function publish(server, name, bytes) {
  const session = await connect(server.socketUrl(name), { reconnectFor: 0 });
  const canvas = session.createCanvas(SIDE, SIDE);
  session.redraw = (version, size = bytes) => {
    drawCostly(canvas, size, seed + version);
    return session.commit();
  };
  await session.redraw(0);
  return session;
}

/** Calls `step` until `signal` aborts. The promise rejects if a step does. */
async function repeat(signal, milliseconds, step) {
  for (let count = 1; !signal.aborted; count++) {
    await step(count);
    await setTimeout(milliseconds);
  }
}

async function slowViewers(server, signal) {
  const session = await publish(server, "busy", SESSION_BYTES / 5);
  const step = async (version) => {
    await startViewer(server.socketUrl("busy"), { delay: 1500, settings: { windowBytes: 1 } });
    await session.redraw(version);
  };
  for (let version = 1; version <= 10; version++) await step(version);
  return { load: repeat(signal, 100, step) };
}

async function largeScenes(server, signal) {
  const step = async () => (await publish(server, "busy", 0.8 * SESSION_BYTES)).close();
  await step();
  return { load: repeat(signal, 0, step) };
}

async function unreadDownloads(server) {
  await publish(server, "small", 4 * MEBIBYTE);
  const url = `${server.pageUrl("small")}/image.png?scale=100`;
  await Promise.all(Array.from({ length: 10 }, () => startDownload(url)));
}

async function readDownload(server) {
  await publish(server, "small", 4 * MEBIBYTE);
  (await startDownload(`${server.pageUrl("small")}/image.png?scale=100`)).resume();
}

async function panningViewers(server, signal) {
  await publish(server, "small", 4 * MEBIBYTE);
  const start = () => startViewer(server.socketUrl("small"), { delay: 0, scale: 64 });
  const viewers = await Promise.all([start(), start(), start()]);
  const random = seededRandom(seed);
  const pan = () => {
    for (const { look } of viewers) look({ x: random(60 * SIDE), y: random(60 * SIDE) });
  };
  return { load: repeat(signal, 16, pan) };
}

/** Sends prepared commits faster than the server can parse them. */
async function flood(server) {
  const producer = await connectProducer(server.socketUrl("busy"));
  const size = { width: SIDE, height: SIDE };
  await producer.commit(size, { ops: [] });
  const viewer = await startViewer(server.socketUrl("busy"), { delay: 0, width: 256, height: 256 });
  const random = seededRandom(seed);
  const rect = (x, y) => ops.rect([x, y, x + 3, y + 3], [random(256), 0, 0, 128]);
  const scenes = [0, 1].map(() =>
    Buffer.concat(Array.from({ length: FLOOD_RECTS }, () => rect(random(SIDE), random(SIDE)))),
  );
  const load = producer.commitAll(size, FLOOD_COMMITS, (count) => ({ ops: [scenes[count % 2]] }));
  return { load, note: () => `${viewer.commits.size - 1} frames` };
}

/** `start` resolves once its load is under way. A load on session "small" shares its workers. */
export const rows = () => [
  { name: "Nothing", options: [], start: () => {} },
  { name: "Slow viewers of a scene that is redrawn", options: TIGHT, start: slowViewers },
  { name: "A scene near its budget, published again", options: TIGHT, start: largeScenes },
  { name: "Ten unread downloads of it", options: ["--memory", "1536M"], start: unreadDownloads },
  { name: "One download of it", options: [], start: readDownload },
  { name: "Three viewers that pan over it", options: [], start: panningViewers },
  { name: `${FLOOD_COMMITS} commits faster than they parse`, options: [], start: flood },
];

/** Takes the session over, and returns how long its commit and its close take. */
async function timeSmallScene(server, run) {
  const session = await connect(server.socketUrl("small"));
  const canvas = session.createCanvas(SIDE, SIDE);
  drawCostly(canvas, MEBIBYTE / 4, seed + run);
  canvas.getContext("2d").drawImage(await createImageBitmap(new ImageData(64, 64)), 0, 0);
  const start = performance.now();
  await session.commit();
  const committed = performance.now();
  await session.close();
  return [committed - start, performance.now() - committed];
}

export async function run(chosen) {
  printHead("A small scene, beside heavy use", "Meanwhile", "Commit, ms", "`close()`, ms", "");
  let slowest = 0;
  for (const { name, options, start } of chosen) {
    const server = await startServer(options);
    const ending = new AbortController();
    const { load, note } = (await start(server, ending.signal)) ?? {};
    const times = [];
    for (let count = 0; count < RUNS; count++) times.push(await timeSmallScene(server, count));
    ending.abort();
    await load;
    await server.stop("SIGKILL");
    const worst = [0, 1].map((column) => Math.max(...times.map((row) => row[column])));
    printRow(name, ...worst.map(figure), note?.() ?? "");
    slowest = Math.max(slowest, worst[1]);
  }
  timeTarget("`close()` of a small scene beside heavy use, at worst", 1000, slowest);
}
