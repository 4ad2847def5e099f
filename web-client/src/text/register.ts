// Fonts that the user supplies.
import * as hb from "harfbuzzjs";
import { bytesOf } from "../base/bytes.js";
import { type FontSource, tagAt } from "../platform/font-sources.js";
import { platform } from "../platform/platform.js";
import { fieldOf, Os2 } from "./face.js";
import { STRETCH_PERCENTS, WEIGHTS } from "./font.js";
import { addRegistered } from "./registry.js";

const FAMILY_NAME_IDS = [16, 1];
const ITALIC_OR_OBLIQUE = 0x201;

export interface FontDescriptors {
  /** By default, the font's own name. The others default to what the font says too. */
  family?: string;
  weight?: number | string;
  style?: "normal" | "italic" | "oblique";
  /** One face of a collection; by default all are registered. */
  index?: number;
}

function describe(blob: hb.Blob, bytes: Uint8Array, index: number, given: FontDescriptors) {
  const file = new hb.Face(blob, index);
  if (!file.referenceTable("cmap") || !file.referenceTable("maxp")) {
    throw new TypeError(
      "that is not a whole TTF, OTF, WOFF or WOFF2 font, or a collection of them",
    );
  }
  const names = file.listNames().filter(({ nameId }) => FAMILY_NAME_IDS.includes(nameId));
  const families = given.family
    ? [given.family]
    : names.map(({ nameId, language }) => file.getName(nameId, language));
  const axis: hb.AxisInfo | undefined = file.getAxisInfos().wght;
  const os2 = file.referenceTable("OS/2");
  const weight = WEIGHTS.get(`${given.weight}`) ?? Number(given.weight);
  const own = fieldOf(os2, Os2.Weight) || 400;
  const source: FontSource = {
    families: families.map((family) => family.toLowerCase()),
    weights: weight ? [weight, weight] : [axis?.min ?? own, axis?.max ?? own],
    italic: given.style
      ? given.style !== "normal"
      : ((fieldOf(os2, Os2.Selection) ?? 0) & ITALIC_OR_OBLIQUE) !== 0,
    stretch: STRETCH_PERCENTS[(fieldOf(os2, Os2.Width) ?? 0) - 1] ?? 100,
    index,
    read: () => bytes,
  };
  return { source, file };
}

function register(bytes: Uint8Array, descriptors: FontDescriptors): void {
  const blob = new hb.Blob(bytes);
  const count = tagAt(bytes) === "ttcf" ? (fieldOf(bytes, 10) ?? 0) : 1;
  const indices =
    descriptors.index === undefined
      ? Array.from({ length: Math.max(count, 1) }, (_, index) => index)
      : [descriptors.index];
  const faces = indices.map((index) => describe(blob, bytes, index, descriptors));
  for (const { source, file } of faces.reverse()) addRegistered(source, file);
}

/** In Node the font is ready when this returns. In a browser, await the result. */
export function registerFont(
  source: string | URL | ArrayBuffer | ArrayBufferView,
  descriptors: FontDescriptors = {},
): Promise<void> {
  const given = ArrayBuffer.isView(source)
    ? bytesOf(source)
    : source instanceof ArrayBuffer
      ? new Uint8Array(source)
      : source;
  const bytes = platform.loadFont(given);
  if (bytes instanceof Promise) return bytes.then((loaded) => register(loaded, descriptors));
  register(bytes, descriptors);
  return Promise.resolve();
}
