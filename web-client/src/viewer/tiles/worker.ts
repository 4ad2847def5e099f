// The worker behind TileDecoder: encoded tiles in, bitmaps out.
import { ZSTDDecoder } from "zstddec";
import type { DecodeReply, DecodeRequest } from "./decoder.js";
import { checkedDecompress, type TilePixels, unpremultiply } from "./format.js";
import { type Codecs, TileStore } from "./store.js";

const zstd = new ZSTDDecoder();
const started = zstd.init();

async function decodeJpeg(file: Uint8Array): Promise<TilePixels> {
  const bitmap = await createImageBitmap(new Blob([file.slice()], { type: "image/jpeg" }));
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("a photo cannot be decoded without a 2D canvas");
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  const { data } = context.getImageData(0, 0, width, height);
  return { width, height, pixels: new Int32Array(data.buffer) };
}

const codecs: Codecs = {
  decompress: checkedDecompress((frame, size) => zstd.decode(frame, size)),
  decodeJpeg,
};
let store = new TileStore(codecs);

function toBitmap({ width, height, pixels, opaque }: TilePixels): Promise<ImageBitmap> {
  if (!opaque) for (let at = 0; at < pixels.length; at++) pixels[at] = unpremultiply(pixels[at]);
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width, height);
  return createImageBitmap(image, {
    colorSpaceConversion: "none",
    premultiplyAlpha: "premultiply",
  });
}

function reply(message: DecodeReply, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

self.onmessage = async ({ data: request }: MessageEvent<DecodeRequest>) => {
  try {
    await started;
    if (request.kind === "clear") store = new TileStore(codecs);
    if (request.kind === "release") store.release(request.tileIds, request.maskIds);
    if (request.kind !== "decode") return;
    const maskIds = store.addMasks(request.masks);
    const bitmaps = await Promise.all(
      request.tiles.map((tile) => store.addTile(tile).then(toBitmap)),
    );
    reply({ bitmaps, maskIds }, bitmaps);
  } catch (error) {
    reply({ error: (error as Error).message });
  }
};
