import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { download } from "../platform/platform.js";
import type { RecordingSink } from "../producer/recording.js";

export function load(location: string | URL): Promise<Uint8Array> {
  const text = `${location}`;
  if (/^(https?|data|blob):/i.test(text)) return download(text);
  return readFile(text.startsWith("file:") ? new URL(text) : text);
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
