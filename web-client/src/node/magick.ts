// The image files that the server does not take, through ImageMagick in WebAssembly.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  Channels,
  EvaluateOperator,
  type IMagickImage,
  ImageMagick,
  initializeImageMagick,
  MagickFormat,
  MagickImage,
  MagickImageInfo,
  MagickReadSettings,
} from "@imagemagick/magick-wasm";
import { checkImageSize, withJpegEnd } from "../canvas/image-file.js";

const ICON_HEADER_SIZE = 6;
const ICON_ENTRY_SIZE = 16;
/** Offsets in a BMP file. */
enum Bmp {
  HeaderSize = 14,
  Depth = 28,
  Compression = 30,
  RedMask = 54,
  AlphaMask = 66,
}
const BMP_V4_HEADER_SIZE = 108;
const BMP_BIT_FIELDS = 3;
const BMP_PLAIN_MASKS = [0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 0];

const { resolve } = createRequire(import.meta.url);
await initializeImageMagick(readFileSync(resolve("@imagemagick/magick-wasm/magick.wasm")));

/** As in browsers: the largest of an icon's images, and of those the one with the most colours. */
function bestIconIndex(bytes: Uint8Array): number {
  const file = Buffer.from(bytes);
  let best = { index: 0, rank: 0 };
  for (let index = 0; index < file.readUInt16LE(4); index++) {
    const at = ICON_HEADER_SIZE + ICON_ENTRY_SIZE * index;
    const rank = (file[at] || 256) * (file[at + 1] || 256) * 256 + file[at + 6];
    if (rank > best.rank) best = { index, rank };
  }
  return best.index;
}

/** The format is always named, so that no other of ImageMagick's readers sees the file. */
function settingsFor(bytes: Uint8Array, format: MagickFormat): MagickReadSettings {
  const isIcon = format === MagickFormat.Ico || format === MagickFormat.Cur;
  const frameIndex = isIcon ? bestIconIndex(bytes) : 0;
  const settings = new MagickReadSettings({ format, frameIndex, frameCount: 1 });
  settings.setDefine("bmp:ignore-filesize", "true");
  const { width, height } = MagickImageInfo.create(bytes, settings);
  checkImageSize(width, height);
  return settings;
}

function writePng(image: IMagickImage): Uint8Array {
  // The reader has turned the pixels already. Any colour profile stays, for the server to apply.
  image.removeProfile("exif");
  image.settings.setDefine("png:compression-level", "1");
  image.settings.setDefine("png:compression-filter", "2");
  return image.write(MagickFormat.Png32, (png) => png.slice());
}

/** ImageMagick guesses at a BMP's alpha, where browsers go by the header's mask. */
function convertBmp(bytes: Uint8Array): Uint8Array {
  const file = Buffer.from(bytes);
  const headerSize = file.readUInt32LE(Bmp.HeaderSize);
  const alphaMask = headerSize >= BMP_V4_HEADER_SIZE ? file.readUInt32LE(Bmp.AlphaMask) : 0;
  const isPlain = file.readUInt32LE(Bmp.Compression) === 0 && file[Bmp.Depth] === 32;
  if (isPlain && alphaMask) {
    file.writeUInt32LE(BMP_BIT_FIELDS, Bmp.Compression);
    file.set(BMP_PLAIN_MASKS, Bmp.RedMask);
  }
  return ImageMagick.read(file, settingsFor(file, MagickFormat.Bmp), (image) => {
    if (isPlain && !alphaMask) image.hasAlpha = false;
    // It shifts a narrow field up to 8 bits, so that one which is full is not yet opaque.
    const bits = alphaMask.toString(2).replaceAll("0", "").length;
    if (bits > 0 && bits < 8 && image.hasAlpha)
      image.evaluate(Channels.Alpha, EvaluateOperator.Multiply, 255 / (256 - 2 ** (8 - bits)));
    return writePng(image);
  });
}

export function convertToPng(bytes: Uint8Array, type: string): Uint8Array {
  if (type === "bmp") return convertBmp(bytes);
  return ImageMagick.read(bytes, settingsFor(bytes, type.toUpperCase() as MagickFormat), writePng);
}

/** Adds the end marker that a JPEG lacks. Throws if pixels are missing too. */
export function completeJpeg(bytes: Uint8Array): Uint8Array {
  const completed = withJpegEnd(bytes);
  const settings = settingsFor(completed, MagickFormat.Jpeg);
  let isWhole = true;
  const image = MagickImage.create();
  image.onWarning = ({ error }) => {
    isWhole &&= !/premature end/i.test(error.message);
    return 0;
  };
  try {
    image.read(completed, settings);
  } finally {
    image.dispose();
  }
  if (!isWhole) throw new TypeError("the file is cut short");
  return completed;
}
