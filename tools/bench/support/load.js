// What a server spends under paintwire-load on the same machine.
import { readFileSync } from "node:fs";
import { startLoad } from "../../../tests/e2e/support/load.js";
import { startServer } from "../../../tests/e2e/support/paintwire.js";

const CLOCK_TICKS_PER_SECOND = 100;

/** Seconds of processor time, of the process or thread in this folder of /proc. */
function processorTime(folder) {
  const fields = readFileSync(`${folder}/stat`, "utf8").split(") ").at(-1).split(" ");
  const [user, system] = fields.slice(11).map(Number);
  return (user + system) / CLOCK_TICKS_PER_SECOND;
}

export function usageOf({ pid }) {
  return {
    seconds: performance.now() / 1000,
    whole: processorTime(`/proc/${pid}`),
    service: processorTime(`/proc/${pid}/task/${pid}`),
    bytes: 1024 * /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1],
  };
}

export async function withServer(work) {
  const server = await startServer();
  try {
    return await work(server);
  } finally {
    await server.stop();
  }
}

/** Errors and wrong tiles fail the benchmark. */
export async function reportOf(load) {
  const { code, stdout, stderr, report } = await load.finished;
  if (code !== 0) {
    console.error(stderr + stdout);
    process.exitCode = 1;
  }
  return report;
}

/** The server's usage is read before viewers join, after the first second, and after the last. */
export async function measure(server, options) {
  const load = startLoad(server.origin, `${options} --exact`);
  await load.logged(/Connecting/);
  const empty = usageOf(server);
  await load.running();
  const first = usageOf(server);
  await load.logged(/last frames/);
  const last = usageOf(server);
  const cores = (kind) => (last[kind] - first[kind]) / (last.seconds - first.seconds);
  const joinSeconds = first.whole - empty.whole;
  return { ...(await reportOf(load)), cores, joinSeconds, residentBytes: first.bytes };
}
