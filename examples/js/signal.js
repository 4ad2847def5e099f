// A live series: six hours of a simulated sensor at 100 samples a second, with spikes and outages.
import { setTimeout as sleep } from "node:timers/promises";
import { Series } from "paintwire";

const [WIDTH, HEIGHT] = [1200, 600];
const [LOW, HIGH] = [0, 100];
const SAMPLE_MS = 10;
const TICK_MS = 100;
const HISTORY_MS = 6 * 3_600_000;
/** After this long the series starts afresh, so that the demo's memory is bounded. */
const RENEWAL_MS = 3_600_000;

function measure(time) {
  if (time % 4_100_000 < 150_000) return Number.NaN;
  const wave = (period) => Math.sin((2 * Math.PI * time) / period);
  const spike = time % 1_730_000 === 0 ? 30 : 0;
  const level = 45 + 12 * wave(14_000_000) + 6 * wave(1_900_000) + 4 * wave(170_000);
  return level + 3 * wave(4100) + Math.random() + spike;
}

/** Appends the samples after `last`, and returns the time of the newest. */
function catchUp(series, last) {
  const x = new Float64Array(Math.max(Math.floor((Date.now() - last) / SAMPLE_MS), 0));
  for (let at = 0; at < x.length; at++) x[at] = last + (at + 1) * SAMPLE_MS;
  series.append({ x, y: x.map(measure) });
  return x.at(-1) ?? last;
}

function draw(session, ctx, series, [start, end]) {
  session.axes = {
    x: { domain: [start, end], type: "time" },
    y: { domain: [LOW, HIGH], label: "Simulated pressure (kPa)" },
    zoom: "x",
  };
  ctx.reset();
  ctx.translate(0, HEIGHT);
  ctx.scale(WIDTH / (end - start), -HEIGHT / (HIGH - LOW));
  ctx.translate(-start, -LOW);
  Object.assign(ctx, { strokeStyle: "#38bdf8", lineWidth: 1.5 }).strokeSeries(series);
}

export async function runSignal(session) {
  session.background = "#0b1120";
  const ctx = session.createCanvas(WIDTH, HEIGHT).getContext("2d");
  for (;;) {
    const series = new Series();
    const start = Math.floor((Date.now() - HISTORY_MS) / SAMPLE_MS) * SAMPLE_MS;
    for (let last = start; last < start + HISTORY_MS + RENEWAL_MS; ) {
      last = catchUp(series, last);
      draw(session, ctx, series, [start, last]);
      await Promise.all([session.commit(), sleep(TICK_MS)]);
    }
  }
}
