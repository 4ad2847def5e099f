// Timing, and tables of the results in Markdown.
import { join } from "node:path";
import { paintwire, temporaryFolder } from "../e2e/support/paintwire.js";
import { compare, readPng } from "../e2e/support/pictures.js";

const LEAST_RUNS = 3;
const MOST_RUNS = 25;
const BUDGET_MS = 400;

/**
 * The fastest of several runs, in milliseconds, after one to warm the caches. Other work on the
 * machine can only add time, so the fastest run is the most repeatable. `setUp` is not timed.
 */
export function fastest(work, setUp = () => {}) {
  const once = () => {
    setUp();
    const start = performance.now();
    work();
    return performance.now() - start;
  };
  const runs = Math.min(MOST_RUNS, Math.max(LEAST_RUNS, Math.floor(BUDGET_MS / once())));
  return { runs, milliseconds: Math.min(...Array.from({ length: runs }, once)) };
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

/** Paintwire's fastest of `runs` on one thread of the native back end, and its picture. */
export async function timeRender(input, runs) {
  const file = join(temporaryFolder(), "picture.png");
  const options = ["--backend", "cpu", "--threads", 1, "--repeat", runs + 1, "-o", file];
  const { stdout, stderr } = await paintwire(["render", input, ...options]);
  const [, milliseconds] = /fastest ([\d.]+) ms/.exec(stdout + stderr);
  return { milliseconds: Number(milliseconds), picture: readPng(file) };
}

/** Edges differ between any two rasterizers. Past this, one of them drew something else. */
const MOST_PERCENT_OFF = 2;

/** The percentage of pixels off by more than 64, for a table. Too many fail the benchmark. */
export function disagreement(picture, reference) {
  const percent = compare(picture, reference).percentOver(64);
  if (percent <= MOST_PERCENT_OFF) return `${percent.toFixed(2)}%`;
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

export const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
export const kilobytes = (bytes) => figure(bytes / 1000);
export const speedUp = (ratio) => `${figure(ratio)}×`;

export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHead(title, ...headings) {
  console.log(`\n### ${title}\n`);
  printRow(...headings);
  console.log(`|---|${"--:|".repeat(headings.length - 1)}`);
}
