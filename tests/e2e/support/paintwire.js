// Runs the built `paintwire` program as a user would: commands, and servers on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { readPng } from "./pictures.js";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const program = process.env.PAINTWIRE_PROGRAM ?? join(root, "build/paintwire");

// Chromium has no sandbox for root. The sandbox's own test runs as another user.
if (process.getuid() === 0) process.env.PAINTWIRE_NO_SANDBOX = "1";

const scratch = mkdtempSync(join(tmpdir(), "paintwire-test-"));
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
});

/** A new, empty folder that goes when the process ends. */
export function temporaryFolder() {
  return mkdtempSync(join(scratch, "folder-"));
}

/** `logged(pattern)` resolves to the match once the output has one, and `finished` like `run`. */
export function start(args, { env, timeout, cwd, file = program } = {}) {
  const child = spawn(file, args.map(String), {
    cwd,
    env: { ...process.env, XDG_STATE_HOME: join(scratch, "state"), ...env },
    signal: timeout && AbortSignal.timeout(timeout),
  });
  running.add(child);
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const finished = once(child, "close").then(([code, signal]) => {
    running.delete(child);
    return { code, signal, ...output };
  });
  const log = () => output.stdout + output.stderr;
  const logged = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(log());
        if (!match) return;
        child.stderr.off("data", look);
        resolve(match);
      };
      child.stderr.on("data", look);
      look();
      finished.then(() => reject(new Error(`${basename(file)} ended: ${log()}`)), reject);
    });
  return { child, finished, log, logged };
}

/** Resolves to `{ code, signal, stdout, stderr }`, whether or not the command succeeds. */
export function run(args, options) {
  return start(args, { timeout: 300_000, ...options }).finished;
}

/** Like `run`, but a failure rejects with what the command printed. */
export async function paintwire(args, options) {
  const result = await run(args, options);
  if (result.code !== 0) {
    const ending = result.signal ?? `code ${result.code}`;
    throw new Error(`paintwire ${args.join(" ")} ended with ${ending}: ${result.stderr}`);
  }
  return result;
}

async function picture(args, options) {
  const file = join(temporaryFolder(), "picture.png");
  await paintwire([...args, "-o", file], options);
  const result = readPng(file);
  rmSync(file);
  return result;
}

/** The picture that `paintwire render INPUT ARGS…` makes. */
export function render(input, args = [], options = {}) {
  return picture(["render", input, ...args], options);
}

/** The picture that `paintwire snapshot URL ARGS…` makes. */
export function snapshot(url, args = [], options = {}) {
  return picture(["snapshot", url, ...args], options);
}

/**
 * Starts `paintwire serve ARGS…`, by default on a free port. The caller calls `stop`.
 * A `wrapper` is a command that runs the rest of its arguments.
 */
export async function startServer(
  args = [],
  { port = 0, env, listen = "127.0.0.1", wrapper = [] } = {},
) {
  const [file, ...before] = [...wrapper, program];
  const { child, finished, log, logged } = start(
    [...before, "serve", "--listen", `${listen}:${port}`, ...args],
    {
      file,
      env: { PAINTWIRE_BACKEND: "cpu", XDG_STATE_HOME: temporaryFolder(), ...env },
    },
  );
  const [, secure, boundPort] = await logged(/Listening on http(s?):\/\/\S+:(\d+)\D/);
  const host = `127.0.0.1:${boundPort}`;
  const socketUrl = (name) => `ws${secure}://${host}/s/${name}`;
  return {
    pid: child.pid,
    port: Number(boundPort),
    origin: `http${secure}://${host}`,
    socketUrl,
    pageUrl: (name) => `http${secure}://${host}/s/${name}`,
    publish: (input, name) => paintwire(["publish", input, socketUrl(name)]),
    log,
    /** Resolves to the match, once the log has one. */
    logged,
    /** With `--metrics-listen`. */
    metricsOrigin: /Metrics on (http:\/\/[\d.:]+)/.exec(log())?.[1],
    /** Resolves like `run`. */
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return finished;
    },
  };
}
