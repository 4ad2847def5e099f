// Densities and series: views beside datashader, a cloud of 100 million points, and appending.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connect, PointCloud, Series } from "paintwire";
import { scrape } from "../../../../tests/e2e/support/metrics.js";
import { root, startServer, temporaryFolder } from "../../../../tests/e2e/support/paintwire.js";
import { readPng } from "../../../../tests/e2e/support/pictures.js";
import { seededRandom } from "../../../../tests/e2e/support/random.js";
import { processorTime, timeView } from "../../support/cold_view.js";
import { geometricMean } from "../../support/measure.js";
import {
  ceilingTarget,
  figure,
  printHead,
  printRow,
  ratioTarget,
  speedUp,
  timeTarget,
} from "../../support/report.js";

const [WIDTH, HEIGHT] = [1920, 1080];
const COUNT = 10_000_000;
const HUGE_COUNT = 100_000_000;
const RUNS = 5;
const PYTHON = process.env.PAINTWIRE_DATASHADER ?? "python3";
/** The targets are for counts and lines. */
const KINDS = ["count", "line", "mean", "categories"];

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(random(2 * Math.PI));

/** A normal cloud that fills the view, or a noisy wave. `z` is a value or a category. */
function makeColumns(kind, count, seed = 1) {
  const random = seededRandom(seed);
  const [x, y, z] = [0, 1, 2].map(() => new Float64Array(count));
  for (let at = 0; at < count; at++) {
    x[at] = kind === "line" ? (WIDTH * at) / count : WIDTH * (0.5 + normal(random) / 6);
    y[at] =
      kind === "line"
        ? HEIGHT / 2 +
          200 * Math.sin((x[at] - WIDTH / 2) / 150) +
          30 * Math.sin(x[at]) +
          2 * normal(random)
        : HEIGHT * (0.5 + normal(random) / 6);
    z[at] = Math.floor(x[at] / 400 + random(2)) & 3;
  }
  return { x, y, z };
}

function pointsOf(kind, { x, y, z }) {
  const positions = new Float32Array(2 * x.length);
  for (let at = 0; at < x.length; at++) [positions[2 * at], positions[2 * at + 1]] = [x[at], y[at]];
  return { positions, ...{ mean: { values: z }, categories: { categories: z } }[kind] };
}

async function withPlot(threads, work) {
  const server = await startServer(["--threads", threads]);
  const url = server.socketUrl("plot");
  try {
    const session = await connect(url, { store: false, reconnectFor: 0 });
    const context = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
    const result = await work({ server, url, session, context });
    await session.close();
    return result;
  } finally {
    await server.stop();
  }
}

/** Each run has a zoom of its own, so neither a tile nor a scale of colours is used again. */
async function timeViews({ server, url }, zoom, runs = RUNS) {
  const views = [];
  for (let run = 0; run < runs; run++) {
    const scale = zoom * (1 + run / 1000);
    const [x, y] = [WIDTH, HEIGHT].map((side) => Math.round((side * (scale - 1)) / 2));
    views.push(await timeView(server, url, { scale, x, y, width: WIDTH, height: HEIGHT }));
  }
  const least = (name) => Math.min(...views.map((view) => view[name]));
  return { processor: least("all"), wall: least("wall") };
}

function timeDatashader(kind, columns, [left, top, width, height]) {
  const [data, png] = ["columns", "picture.png"].map((name) => join(temporaryFolder(), name));
  for (const column of Object.values(columns)) appendFileSync(data, column);
  const script = join(root, "tools/bench/python/datashader_peer.py");
  const env = {
    ...process.env,
    NUMBA_NUM_THREADS: "1",
    OMP_NUM_THREADS: "1",
    OPENBLAS_NUM_THREADS: "1",
  };
  const output = execFileSync(
    PYTHON,
    [script, kind, data, png, left, left + width, top, top + height],
    { env },
  );
  rmSync(data);
  return { milliseconds: Number(output), picture: readPng(png) };
}

/** The share of datashader's pixels that Paintwire draws too. Too few fail the benchmark. */
async function agreement({ server }, theirs, rect, zoom) {
  const response = await fetch(`${server.origin}/s/plot/image.png?rect=${rect}&scale=${zoom}`);
  const ours = readPng(Buffer.from(await response.arrayBuffer()));
  let [drawn, shared] = [0, 0];
  for (let at = 3; at < theirs.data.length; at += 4) {
    drawn += theirs.data[at] > 0;
    shared += theirs.data[at] > 0 && ours.data[at] > 0;
  }
  const percent = `${((100 * shared) / drawn).toFixed(1)}%`;
  if (shared >= 0.98 * drawn) return percent;
  process.exitCode = 1;
  return `**${percent}: the pictures differ**`;
}

/** Returns the speed-ups. */
async function compareViews(kind, hasPeer, plot) {
  const columns = makeColumns(kind, COUNT);
  if (kind === "line") plot.context.strokeSeries(columns);
  else plot.context.fillDensity(pointsOf(kind, columns));
  await plot.session.commit();
  const arrival = processorTime(plot.server.pid).all;
  const ratios = [];
  for (const zoom of [1, 32]) {
    const [width, height] = [WIDTH / zoom, HEIGHT / zoom];
    const rect = [(WIDTH - width) / 2, (HEIGHT - height) / 2, width, height];
    const { processor } = await timeViews(plot, zoom);
    const peer = hasPeer && timeDatashader(kind, columns, rect);
    if (peer) ratios.push(peer.milliseconds / processor);
    const theirs = peer
      ? [
          figure(peer.milliseconds),
          speedUp(ratios.at(-1)),
          await agreement(plot, peer.picture, rect, zoom),
        ]
      : ["", "", ""];
    printRow(`${kind}, ${zoom}×`, figure(arrival), figure(processor), ...theirs);
  }
  return ratios;
}

async function besideDatashader(kinds) {
  const hasPeer = spawnSync(PYTHON, ["-c", "import datashader"]).status === 0;
  if (!hasPeer)
    console.error(`Skipping datashader: set PAINTWIRE_DATASHADER to a Python that has it`);
  printHead(
    "10 million values to a compressed view, one thread",
    "Plot",
    "Arrival, once, ms",
    "Paintwire, ms",
    "datashader, ms",
    "Speed-up",
    "Its pixels that we draw",
  );
  const ratios = [];
  for (const kind of kinds) {
    const both = await withPlot(1, (plot) => compareViews(kind, hasPeer, plot));
    if (KINDS.indexOf(kind) < 2) ratios.push(...both);
  }
  if (ratios.length < 4) return;
  ratioTarget("Points and lines against datashader, geometric mean", 10, geometricMean(ratios));
  ratioTarget("Points and lines against datashader, the least", 5, Math.min(...ratios));
}

async function hugeCloud(plot) {
  const points = new PointCloud();
  const batch = HUGE_COUNT / 12;
  for (let seed = 1; points.length < HUGE_COUNT; seed++)
    points.append(
      pointsOf(
        "count",
        makeColumns("count", Math.min(Math.ceil(batch), HUGE_COUNT - points.length), seed),
      ),
    );
  plot.context.fillDensity({ points });
  await plot.session.commit();
  printHead("Views of 100 million points, two threads", "Zoom", "Time, ms", "Processor time, ms");
  const walls = [];
  for (const zoom of [1 / 64, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 32, 1000]) {
    const { wall, processor } = await timeViews(plot, zoom, 3);
    printRow(zoom, figure(wall), figure(processor));
    walls.push(wall);
  }
  const { process_resident_memory_bytes: resident } = await scrape(plot.server.origin);
  timeTarget("The slowest view of 100 million points", 100, Math.max(...walls));
  ceilingTarget(
    "The server's resident memory for each of them",
    12,
    resident / HUGE_COUNT,
    " bytes",
  );
}

/** The means over many commits, so that they include the merging of chunks. */
async function timeAppends(kind, history, { server, session, context }) {
  const [commits, batch] = [1000, 100];
  const { x, y } = makeColumns(kind, history + commits * batch);
  const data = kind === "line" ? new Series() : new PointCloud();
  const commit = (first, end) => {
    const part = { x: x.subarray(first, end), y: y.subarray(first, end) };
    data.append(kind === "line" ? part : pointsOf(kind, part));
    context.reset();
    if (kind === "line") context.strokeSeries(data);
    else context.fillDensity({ points: data });
    return session.commit();
  };
  await commit(0, history);
  const received = async () => (await scrape(server.origin)).received_bytes_total;
  const [bytes, time] = [await received(), processorTime(server.pid).all];
  for (let first = history; first < x.length; first += batch) await commit(first, first + batch);
  const spent = processorTime(server.pid).all - time;
  printRow(
    `${kind}, after ${history.toLocaleString("en-US")}`,
    figure(((await received()) - bytes) / commits),
    figure(spent / commits),
  );
}

export const rows = () => [...KINDS, "100 million", "appending"].map((name) => ({ name }));

export async function run(chosen) {
  const names = chosen.map(({ name }) => name);
  const kinds = KINDS.filter((kind) => names.includes(kind));
  if (kinds.length > 0) await besideDatashader(kinds);
  if (names.includes("100 million")) await withPlot(2, hugeCloud);
  if (!names.includes("appending")) return;
  printHead("A commit that appends 100 values", "Plot", "Bytes sent", "Server's time, ms");
  for (const kind of ["count", "line"])
    for (const history of [10_000, COUNT])
      await withPlot(2, (plot) => timeAppends(kind, history, plot));
}
