// Runs the built `paintwire-load`.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { program, start, temporaryFolder } from "./paintwire.js";

/**
 * `options` are words parted by spaces, or a list. `finished` resolves like `run`, with the JSON
 * as `report`. Unless they say otherwise, it waits long enough for a busy machine.
 */
export function startLoad(url, options, { env } = {}) {
  const json = join(temporaryFolder(), "load.json");
  const words = Array.isArray(options) ? options : options.split(" ");
  const common = ["--json", json, "--wait", "60s"];
  const file = join(dirname(program), "paintwire-load");
  const { child, logged, finished } = start([url, ...common, ...words], {
    env,
    file,
    timeout: 120_000,
  });
  const report = () => (existsSync(json) ? JSON.parse(readFileSync(json, "utf8")) : undefined);
  return {
    logged,
    /** Resolves once the first second has been measured. */
    running: () => logged(/ online /),
    interrupt: () => child.kill("SIGINT"),
    finished: finished.then((result) => ({ ...result, report: report() })),
  };
}

export const runLoad = (...args) => startLoad(...args).finished;
