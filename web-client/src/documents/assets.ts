import { realpath } from "node:fs/promises";
import { resolve, sep } from "node:path";
import { platform } from "../platform/platform.js";

export interface DocumentOptions {
  /** Where the files that the document names are. It can reach nothing outside this folder. */
  folder?: string;
}

/** A document may be anyone's, so it gets its embedded data and its own folder, and no network. */
export async function loadAsset(
  reference: string,
  { folder }: DocumentOptions,
): Promise<Uint8Array> {
  if (/^data:/i.test(reference)) return platform.load(reference);
  if (folder && !/^[a-z][a-z0-9+.-]*:/i.test(reference)) {
    const inside = await realpath(folder);
    const path = await realpath(resolve(inside, decodeURI(reference)));
    if (path.startsWith(inside.endsWith(sep) ? inside : inside + sep)) return platform.load(path);
  }
  throw new Error(`the document refers to ${reference}, which is not in its folder`);
}
