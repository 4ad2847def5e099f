// Thousands of viewers of one scene: what it costs to connect them, to keep them and to feed them.
import { measure, withServer } from "../support/load.js";
import { ceilingTarget, figure, printHead, printRow, timeTarget } from "../support/report.js";

/** The last run is long enough for every viewer to be pinged. */
const IDLE_RUNS = [
  { viewers: 1000, seconds: 2 },
  { viewers: 2500, seconds: 2 },
  { viewers: 10_000, seconds: 33 },
];
const LIVE_VIEWERS = [2500, 5000];

const watch = (options) =>
  withServer((server) => measure(server, `--scenario dashboard ${options}`));

async function runIdle() {
  const joining = ["Joining, CPU ms", "µs a viewer"];
  printHead("Idle viewers", "Viewers", ...joining, "Idle, % of a core", "Resident MB");
  const runs = [];
  for (const entry of IDLE_RUNS) {
    const run = await watch(`--rate 0 --viewers ${entry.viewers} --seconds ${entry.seconds}`);
    const micros = (1e6 * run.joinSeconds) / run.viewers;
    const percent = 100 * run.cores("whole");
    const idle = entry === IDLE_RUNS.at(-1) ? percent.toFixed(2) : "";
    const resident = figure(run.residentBytes / 1e6);
    printRow(run.viewers, figure(1000 * run.joinSeconds), figure(micros), idle, resident);
    runs.push({ viewers: run.viewers, micros, percent });
  }
  const [few, many] = [runs[0], runs.at(-1)];
  ceilingTarget(`A core's time for ${many.viewers} idle viewers`, 2, many.percent, "%");
  const growth = `A viewer's joining among ${many.viewers}, beside ${few.viewers}`;
  ceilingTarget(growth, 1.5, many.micros / few.micros, "×");
}

async function runLive() {
  const cores = ["Server cores", "Service thread", "Harness cores"];
  printHead("Live viewers", "Viewers", "p50, ms", "p99, ms", ...cores, "Errors", "Wrong tiles");
  for (const viewers of LIVE_VIEWERS) {
    const run = await watch(`--viewers ${viewers} --seconds 8`);
    const { p50, p99 } = run.latency_ms;
    const used = [run.cores("whole"), run.cores("service"), run.harness_cores];
    const faults = [run.errors, `${run.wrong_tiles} of ${run.checked_tiles}`];
    printRow(viewers, figure(p50), figure(p99), ...used.map((n) => n.toFixed(2)), ...faults);
    if (viewers === LIVE_VIEWERS.at(-1))
      timeTarget(`Commit to frame with ${viewers} viewers, p99`, 100, p99);
  }
}

export const rows = () => [
  { name: "idle", work: runIdle },
  { name: "live", work: runLive },
];

export async function run(parts) {
  for (const { work } of parts) await work();
}
