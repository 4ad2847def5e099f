// What differs between Node and browsers. Each entry point sets it before anything else runs.
import type { Pixels } from "../base/pixels.js";
import type { Picture } from "../paint/paint-image.js";
import type { Producer } from "../producer/producer.js";
import type { RecordingSink } from "../producer/recording.js";
import type { LinkOpener } from "../producer/transport.js";
import type { SessionAddress } from "../protocol/address.js";
import type { Roles } from "../protocol/connection.js";
import type { FontSource, NativeText } from "./font-sources.js";

export type ImageType = "image/png" | "image/jpeg";

export interface Platform {
  /** What session addresses are relative to. */
  base?: string;
  socket(address: SessionAddress, roles: Roles): LinkOpener;
  createFile(path: string): RecordingSink;
  randomBytes(count: number): Uint8Array;
  /** A path, where there are files, or an address. */
  load(location: string | URL): Promise<Uint8Array>;

  /** For the kinds of file that the server does not decode. */
  decodeImage(bytes: Uint8Array, type?: string): Promise<Picture>;
  /** The pixels of the platform's own canvas, image or video: null if it has none yet. */
  nativeImage?(source: unknown): Picture | null | undefined;
  encodeImage(pixels: Pixels, type: ImageType, quality: number): Uint8Array | Promise<Uint8Array>;

  /** The font as an sfnt file or collection. Where a thread can block, it does not wait. */
  loadFont(source: Uint8Array | string | URL): Uint8Array | Promise<Uint8Array>;
  bundledFonts(): FontSource[];
  systemFonts?(): FontSource[];
  nativeText?: NativeText;

  installGlobals(producer: Producer): void;
}

export let platform: Platform;

export function setPlatform(chosen: Platform): void {
  platform = chosen;
}

export async function download(address: string | URL): Promise<Uint8Array> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
