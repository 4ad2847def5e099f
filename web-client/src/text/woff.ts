import { woffDecode } from "woff-lib/woff/decode";
import { woff2Decode } from "woff-lib/woff2/decode";
import { tagAt } from "../platform/font-sources.js";

/** The font inside a WOFF or WOFF2 file. */
export function unpackWoff(bytes: Uint8Array): Promise<Uint8Array> {
  return tagAt(bytes) === "wOF2" ? woff2Decode(bytes) : woffDecode(bytes);
}
