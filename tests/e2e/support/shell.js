// Other people's programs, run to their end or kept running for the length of a test.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { promisify } from "node:util";
import { eventually } from "./viewing.js";

/** Resolves to the command's output. A failure rejects with all that it printed. */
export async function shell([command, ...args], options = {}) {
  try {
    const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 1 << 28, ...options });
    return stdout.trim();
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout?.slice(-20_000)}`);
  }
}

/** Starts a program that runs until `stop`, which resolves to its exit code. */
export function launch([command, ...args], options = {}) {
  const child = spawn(command, args, options);
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);
  let log = "";
  const watchers = new Set();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      log += text;
      for (const look of watchers) look();
    });
  }
  const ended = once(child, "close").then(([code]) => {
    process.off("exit", kill);
    return code;
  });
  return {
    pid: child.pid,
    ended,
    log: () => log,
    /** Resolves to the pattern's first match in what the program prints, however long it takes. */
    prints: (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => {
          const match = pattern.exec(log);
          if (!match) return;
          watchers.delete(look);
          resolve(match);
        };
        watchers.add(look);
        look();
        ended.then(() => reject(new Error(`${command} ended: ${log}`)), reject);
      }),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

/** For a program that cannot take a free port itself and say which. */
export async function freePort(host = "127.0.0.1") {
  const server = createServer();
  await once(server.listen(0, host), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function answers(url) {
  await eventually(async () => (await fetch(url).catch(() => ({}))).ok, url);
}
