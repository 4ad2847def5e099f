// Timing, and checking that both sides drew the same.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { paintwire, root, temporaryFolder } from "../../../tests/e2e/support/paintwire.js";
import { compare, readPng } from "../../../tests/e2e/support/pictures.js";
import { instructionSet } from "./options.js";

const MIN_RUNS = 3;
const MAX_RUNS = 50;
const BUDGET_MS = 120;

export function buildTarget(target) {
  execFileSync("cmake", ["--build", "build", "--target", target], { cwd: root });
}

/** The processor time of `work`, in milliseconds, less what Node's other threads add to it. */
export function processorTime(work) {
  const [usage, start] = [process.cpuUsage(), performance.now()];
  work();
  const [wall, { user, system }] = [performance.now() - start, process.cpuUsage(usage)];
  return Math.min(wall, (user + system) / 1000);
}

/**
 * The least processor time of several runs, after one to warm the caches. Other work on the
 * machine can only add time, so the fastest run is the most repeatable. `setUp` is not timed.
 * `runs` is how many the other side should get.
 */
export function fastest(work, setUp = () => {}) {
  const once = () => {
    setUp();
    return processorTime(work);
  };
  const runs = Math.min(MAX_RUNS, Math.ceil(BUDGET_MS / once()));
  const milliseconds = Math.min(...Array.from({ length: runs }, once));
  return { runs: Math.max(runs, MIN_RUNS), milliseconds };
}

/** The median time of `work(run)`, which is asynchronous. */
export async function median(runs, work) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return middleOf(times);
}

export function middleOf(values) {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

/** Paintwire's least processor time and `wall` time, and its picture. */
export async function timeRender(input, runs, { threads = 1, backend = "cpu" } = {}) {
  const file = join(temporaryFolder(), "picture.png");
  const options = ["--backend", backend, "--threads", threads, "--repeat", runs + 1, "-o", file];
  const { stdout } = await paintwire([
    "render",
    input,
    "--instruction-set",
    instructionSet,
    ...options,
  ]);
  const [, wall, milliseconds] = /fastest ([\d.]+) ms.*least CPU ([\d.]+) ms/.exec(stdout);
  const picture = readPng(file);
  rmSync(file);
  return { milliseconds: Number(milliseconds), wall: Number(wall), picture };
}

/** Edges differ between any two rasterizers. Past this, one of them drew something else. */
const MAX_PERCENT_OFF = 2;

/** The percentage of pixels off by more than 64, for a table. Too many fail the benchmark. */
export const disagreement = (picture, reference) => worstDisagreement([[picture, reference]]);

export function worstDisagreement(pairs) {
  const percent = Math.max(...pairs.map((pair) => compare(...pair).percentOver(64)));
  if (percent <= MAX_PERCENT_OFF) return `${percent.toFixed(2)}%`;
  process.exitCode = 1;
  return `**${percent.toFixed(2)}%: the pictures differ**`;
}

/** Nothing, or a complaint for a table, which fails the benchmark. */
export function exactness(exact) {
  if (exact) return "";
  process.exitCode = 1;
  return " **not exact**";
}

export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
