// What one server holds, under paintwire-load on the same machine.
import { startLoad } from "../../../../tests/e2e/support/load.js";
import { join } from "../../../../tests/e2e/support/network/socket.js";
import { measure, reportOf, usageOf, withServer } from "../../support/load.js";
import {
  ceilingTarget,
  figure,
  printHead,
  printRow,
  sizeTarget,
  timeTarget,
} from "../../support/report.js";

const IDLE_CLIENTS = 500;

const LOADS = [
  { name: "dashboard", options: "--viewers 500 --seconds 10", maxMilliseconds: 100 },
  { name: "sessions", options: "--viewers 100 --seconds 4" },
  { name: "explore", options: "--viewers 20 --seconds 5" },
  { name: "churn", options: "--viewers 500 --seconds 4" },
  { name: "slow", options: "--viewers 500 --seconds 7" },
];

const RAMPS = [
  { name: "dashboard", options: "--viewers 2000 --most-viewers 6000 --seconds 3" },
  { name: "sessions", options: "--viewers 400 --most-viewers 800 --seconds 2" },
];

/** The last run is long enough for every viewer to be pinged. */
const IDLE_RUNS = [
  { viewers: 1000, seconds: 2 },
  { viewers: 2500, seconds: 2 },
  { viewers: 10_000, seconds: 33 },
];
const LIVE_VIEWERS = [2500, 5000];

function printCosts(runs) {
  const viewers = ["Viewers to a core", "To the service thread"];
  printHead("Server's cost", "Scenario", "Cores", ...viewers, "Mbit/s a viewer", "Resident MB");
  for (const run of runs) {
    const toCore = (kind) => Number((run.viewers / run.cores(kind)).toPrecision(2));
    printRow(
      `\`${run.scenario}\``,
      run.cores("whole").toFixed(2),
      ...["whole", "service"].map(toCore),
      ...[(8 * run.bytes_per_second) / run.viewers / 1e6, run.residentBytes / 1e6].map(figure),
    );
  }
}

async function runLoads() {
  const times = ["p50, ms", "p99, ms"];
  printHead("Load", "Scenario", "Viewers", ...times, "Harness cores", "Errors", "Wrong tiles");
  const runs = [];
  for (const { name, options, maxMilliseconds } of LOADS) {
    const run = await withServer((server) => measure(server, `--scenario ${name} ${options}`));
    const { p50, p99 } = run.latency_ms;
    const faults = [run.errors, `${run.wrong_tiles} of ${run.checked_tiles}`];
    const cores = run.harness_cores.toFixed(2);
    printRow(`\`${name}\``, run.viewers, figure(p50), figure(p99), cores, ...faults);
    if (maxMilliseconds)
      timeTarget(`Commit to frame with ${run.viewers} viewers, p99`, maxMilliseconds, p99);
    runs.push(run);
  }
  printCosts(runs);
}

async function runRamps() {
  printHead("Ramps", "Scenario", "Most viewers within 100 ms", "Their p99, ms", "Breaks at");
  for (const { name, options } of RAMPS) {
    const { ramp, latency_ms: latency } = await withServer(({ origin }) =>
      reportOf(startLoad(origin, `--scenario ${name} ${options} --ramp --exact`)),
    );
    printRow(`\`${name}\``, ramp.capacity, figure(latency.p99), ramp.breaks_at ?? "");
  }
}

/** Each shows the dashboard, which does not change. */
async function idleViewerBytes() {
  const resident = async (viewers) => {
    const options = `--scenario dashboard --rate 0 --seconds 2 --viewers ${viewers}`;
    return (await withServer((server) => measure(server, options))).residentBytes;
  };
  return ((await resident(1 + IDLE_CLIENTS)) - (await resident(1))) / IDLE_CLIENTS;
}

/** Each has a producer that has drawn nothing. */
async function emptySessionBytes(server) {
  const before = usageOf(server).bytes;
  const sockets = [];
  for (let i = 0; i < IDLE_CLIENTS; i++)
    sockets.push(await join(server.socketUrl(`empty-${i}`), { producer: true }));
  const growth = usageOf(server).bytes - before;
  for (const socket of sockets) socket.terminate();
  return growth / IDLE_CLIENTS;
}

async function runMemory() {
  sizeTarget("Resident memory of an idle viewer", 512, await idleViewerBytes());
  sizeTarget("Resident memory of an empty session", 1000, await withServer(emptySessionBytes));
}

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
  { name: "load", work: runLoads },
  { name: "ramps", work: runRamps },
  { name: "memory", work: runMemory },
  { name: "idle", work: runIdle },
  { name: "live", work: runLive },
];

export async function run(parts) {
  for (const { work } of parts) await work();
}
