// What differs between Node and browsers. Each entry point sets it before anything else runs.
import type { Pixels } from "../base/pixels.js";
import type { PaintImage } from "../paint/paint-image.js";
import type { Producer } from "../producer/producer.js";
import type { RecordingSink } from "../producer/recording.js";
import type { TransportFactory } from "../producer/transport.js";
import type { SessionAddress } from "../protocol/address.js";
import type { Roles } from "../protocol/connection.js";
import type { FontSource, NativeText } from "./font-sources.js";

export type ImageType = "image/png" | "image/jpeg";

export interface Platform {
  /** What session addresses are relative to. */
  base?: string;
  socket(address: SessionAddress, roles: Roles): TransportFactory;
  createFile(path: string): RecordingSink;
  randomBytes(count: number): Uint8Array;
  /** Reads a URL or, in Node, a file's path. */
  load(location: string | URL): Promise<Uint8Array>;

  /** Decodes the formats that the server does not, such as GIF and SVG. `location` is as for `load`. */
  decodeImage(bytes: Uint8Array, type?: string, location?: string | URL): Promise<PaintImage>;
  /** The pixels of the platform's own canvas, image or video: null if it has none yet. */
  nativeImage?(source: unknown): PaintImage | null | undefined;
  encodeImage(pixels: Pixels, type: ImageType, quality: number): Uint8Array | Promise<Uint8Array>;

  /** Gives the font as an sfnt file or collection: synchronously in Node, or else as a promise. */
  loadFont(source: Uint8Array | string | URL): Uint8Array | Promise<Uint8Array>;
  bundledFonts(): FontSource[];
  systemFonts?(): FontSource[];
  /** The installed family that the system puts in place of a list of others. */
  substituteFamily?(families: string[]): string | undefined;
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
