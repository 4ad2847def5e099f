// The worker behind TileDecoder: encoded tiles in, bitmaps out.
import { ZSTDDecoder } from "zstddec";
import type { DecodeReply } from "./decoder.js";
import { decodeTile, unpremultiply } from "./format.js";

const zstd = new ZSTDDecoder();
const started = zstd.init();

function toBitmap(data: Uint8Array): Promise<ImageBitmap> {
  const { width, height, pixels } = decodeTile(data, (frame, most) => zstd.decode(frame, most));
  const signed = new Int32Array(pixels.buffer);
  for (let at = 0; at < signed.length; at++) signed[at] = unpremultiply(signed[at]);
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width, height);
  return createImageBitmap(image, {
    colorSpaceConversion: "none",
    premultiplyAlpha: "premultiply",
  });
}

function reply(message: DecodeReply, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

self.onmessage = async ({ data: tiles }: MessageEvent<Uint8Array[]>) => {
  try {
    await started;
    const bitmaps = await Promise.all(tiles.map(toBitmap));
    reply({ bitmaps }, bitmaps);
  } catch (error) {
    reply({ error: (error as Error).message });
  }
};
