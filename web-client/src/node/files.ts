import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { download } from "../platform/platform.js";
import type { RecordingSink } from "../producer/recording.js";

/** Undefined if the location is not a local file. */
export function pathOf(location: string | URL): string | undefined {
  const text = `${location}`;
  if (/^(https?|data|blob):/i.test(text)) return undefined;
  return /^file:/i.test(text) ? fileURLToPath(text) : text;
}

export function load(location: string | URL): Promise<Uint8Array> {
  const path = pathOf(location);
  return path === undefined ? download(`${location}`) : readFile(path);
}

/** The file gets its name only once it is whole, so one that exists is never harmed. */
export function createFile(path: string): RecordingSink {
  const partial = `${path}.${process.pid}.partial`;
  const file = openSync(partial, "w");
  let finish = () => {};
  const exiting = (code: number) => (code === 0 ? finish() : rmSync(partial, { force: true }));
  process.on("exit", exiting);
  return {
    write: (bytes) => writeFileSync(file, bytes),
    atExit(callback) {
      finish = callback;
    },
    close(complete) {
      process.off("exit", exiting);
      closeSync(file);
      if (complete) renameSync(partial, path);
      else rmSync(partial, { force: true });
    },
  };
}
