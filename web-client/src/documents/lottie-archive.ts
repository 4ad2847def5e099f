// A .lottie file: a ZIP archive of animations and their images, in version 1 or 2 of dotLottie.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import type { LottieData } from "./lottie.js";

const MAX_UNPACKED_BYTES = 2 ** 28;
const ANIMATION = /^(?:animations|a)\/(.*)\.json$/;

interface Manifest {
  initial?: { animation?: string };
  activeAnimationId?: string;
  animations?: { id: string }[];
}

export function isLottieArchive(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3 && bytes[3] === 4;
}

function unpack(bytes: Uint8Array): Record<string, Uint8Array | undefined> {
  let total = 0;
  return unzipSync(bytes, {
    filter({ originalSize }) {
      total += originalSize;
      if (total <= MAX_UNPACKED_BYTES) return true;
      throw new RangeError(`the archive unpacks to over ${MAX_UNPACKED_BYTES >> 20} MB`);
    },
  });
}

function parse<Value>(bytes: Uint8Array | undefined): Value | undefined {
  return bytes && JSON.parse(new TextDecoder().decode(bytes));
}

/** The animation that the archive starts with, its images embedded. */
export function readLottieArchive(bytes: Uint8Array): LottieData {
  const files = unpack(bytes);
  const { initial, activeAnimationId, animations } = parse<Manifest>(files["manifest.json"]) ?? {};
  const id = initial?.animation ?? activeAnimationId ?? animations?.[0]?.id;
  const names = Object.keys(files).filter((name) => ANIMATION.test(name));
  const data = parse<LottieData>(
    files[names.find((name) => ANIMATION.exec(name)?.[1] === id) ?? names[0]],
  );
  if (!data) throw new TypeError("it is a ZIP archive with no Lottie animation in it");
  for (const asset of Array.isArray(data.assets) ? data.assets : []) {
    const name = posix.basename(`${asset?.p}`);
    const image = files[`images/${name}`] ?? files[`i/${name}`];
    if (image) asset.p = `data:;base64,${Buffer.from(image).toString("base64")}`;
  }
  return data;
}
