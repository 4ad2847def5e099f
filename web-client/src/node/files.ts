import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { download } from "../platform.js";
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
  const discard = () => rmSync(partial, { force: true });
  process.on("exit", discard);
  return {
    write: (bytes) => writeFileSync(file, bytes),
    close(complete) {
      closeSync(file);
      if (complete) renameSync(partial, path);
      discard();
      process.off("exit", discard);
    },
  };
}
