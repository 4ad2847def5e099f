// The worker behind TileDecoder: encoded tiles in, bitmaps out.
import { ZSTDDecoder } from "zstddec";
import { unpremultiplyInPlace } from "../../base/pixels.js";
import type { DecodeReply, DecodeRequest } from "./decoder.js";
import { checkedDecompress, recycle, type TilePixels } from "./format.js";
import { type Codecs, type EncodedTile, TileStore } from "./store.js";

const zstd = new ZSTDDecoder();
const started = zstd.init();

async function decodeJpeg(file: Uint8Array): Promise<TilePixels> {
  const bitmap = await createImageBitmap(new Blob([file.slice()], { type: "image/jpeg" }));
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("a lossy region cannot be decoded without a 2D canvas");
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

/** Takes over the tile. A bitmap copies its pixels at once, though it comes later. */
function toBitmap(tile: TilePixels): Promise<ImageBitmap> {
  const { width, height, pixels, opaque } = tile;
  if (!opaque) unpremultiplyInPlace(pixels);
  const bytes = new Uint8ClampedArray(pixels.buffer, 0, 4 * pixels.length);
  const image = new ImageData(bytes, width, height);
  recycle(tile);
  return createImageBitmap(image, {
    colorSpaceConversion: "none",
    premultiplyAlpha: "premultiply",
  });
}

async function decodeAll(tiles: EncodedTile[]): Promise<ImageBitmap[]> {
  const bitmaps: Promise<ImageBitmap>[] = [];
  for (const tile of tiles) {
    bitmaps.push(store.addTile(tile).then(toBitmap));
    // Yield, so that this tile's buffer is recycled for the next, without waiting for a JPEG.
    await undefined;
  }
  return Promise.all(bitmaps);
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
    const bitmaps = await decodeAll(request.tiles);
    reply({ bitmaps, maskIds }, bitmaps);
  } catch (error) {
    reply({ error: (error as Error).message });
  }
};
