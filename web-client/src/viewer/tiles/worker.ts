// The worker behind TileDecoder: encoded tiles in, bitmaps out.
import { ZSTDDecoder } from "zstddec";
import type { Pixels } from "../../base/pixels.js";
import { TileCodec } from "./codec.js";
import type { DecodeReply, DecodeRequest } from "./decoder.js";
import { TileStore } from "./store.js";

const zstd = new ZSTDDecoder();
const started = Promise.all([
  TileCodec.create((frame, size) => zstd.decode(frame, size)),
  zstd.init(),
]);
let store: TileStore<ImageBitmap> | undefined;

async function decodeJpeg(file: Uint8Array): Promise<Pixels> {
  const bitmap = await createImageBitmap(new Blob([file.slice()], { type: "image/jpeg" }));
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("a lossy region cannot be decoded without a 2D canvas");
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

/** A bitmap copies its pixels at once, though it comes later. */
function createImage({ width, height, data }: Pixels): Promise<ImageBitmap> {
  const image = new ImageData(data as Uint8ClampedArray<ArrayBuffer>, width, height);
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
    const [codec] = await started;
    if (!store || request.kind === "clear")
      store = new TileStore(codec, { decodeJpeg, createImage });
    if (request.kind === "release") store.release(request.tileIds, request.maskIds);
    if (request.kind !== "decode") return;
    const maskIds = store.addMasks(request.masks);
    const bitmaps = await Promise.all(request.tiles.map(store.addTile, store));
    reply({ bitmaps, maskIds }, bitmaps);
  } catch (error) {
    reply({ error: (error as Error).message });
  }
};
