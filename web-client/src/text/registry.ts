// Chooses faces. Registered fonts come first, then the bundled ones, then the system's.
import * as hb from "harfbuzzjs";
import { platform } from "../platform.js";
import { bytesOf } from "../producer/words.js";
import { Face, fieldOf, Os2 } from "./face.js";
import { CHOICES, type Shorthand, STRETCH_PERCENTS, WEIGHTS } from "./font.js";
import { type FontSource, tagAt } from "./sources.js";

const FAMILY_NAME_IDS = [16, 1];
const ITALIC_OR_OBLIQUE = 0x201;
const LEAST_BOLD_WEIGHT = 600;
/** What browsers use when no family in the list exists. */
const LAST_FAMILY = "serif";

export interface FontDescriptors {
  /** By default, the font's own name. The others default to what the font says too. */
  family?: string;
  weight?: number | string;
  style?: "normal" | "italic" | "oblique";
  /** One face of a collection; by default all are registered. */
  index?: number;
}

/** A face, with what has to be faked for it to have the style that was asked for. */
export interface Match {
  face: Face;
  embolden: boolean;
  slant: boolean;
}

/** The newest first, so that it wins a tie. */
const registered: FontSource[] = [];
let bundled: FontSource[] | undefined;
let system: FontSource[] | undefined;
const opened = new WeakMap<FontSource, { file: hb.Face; faces: Map<string, Face> }>();

/** Changes whenever the same font might match other faces. */
export let registryVersion = 0;

function describe(
  blob: hb.Blob,
  bytes: Uint8Array,
  index: number,
  given: FontDescriptors,
): FontSource {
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
  opened.set(source, { file, faces: new Map() });
  return source;
}

function register(bytes: Uint8Array, descriptors: FontDescriptors): void {
  const blob = new hb.Blob(bytes);
  const count = tagAt(bytes) === "ttcf" ? (fieldOf(bytes, 10) ?? 0) : 1;
  const indices =
    descriptors.index === undefined
      ? Array.from({ length: Math.max(count, 1) }, (_, index) => index)
      : [descriptors.index];
  registered.unshift(...indices.map((index) => describe(blob, bytes, index, descriptors)));
  registryVersion++;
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

function wantedStretch({ stretch }: Shorthand): number {
  return STRETCH_PERCENTS[CHOICES.stretch.indexOf(stretch)];
}

function nearestWeight({ weights }: FontSource, { weight }: Shorthand): number {
  return Math.min(Math.max(weight, weights[0]), weights[1]);
}

/** CSS's order of preference: width, then style, then weight. Lower is better. */
function penalty(source: FontSource, wanted: Shorthand): number {
  const weight = nearestWeight(source, wanted);
  const heavier = weight > wanted.weight;
  const wrongWay =
    wanted.weight > 500 ? !heavier : heavier && (wanted.weight < 400 || weight > 500);
  const passedOver = !heavier && wanted.weight >= 400 && wanted.weight <= 500;
  const byWeight =
    weight === wanted.weight
      ? 0
      : Math.abs(weight - wanted.weight) + (wrongWay ? 2000 : passedOver ? 1000 : 0);
  return (
    1e5 * Math.abs(source.stretch - wantedStretch(wanted)) +
    (source.italic === wanted.italic ? 0 : 1e4) +
    byWeight
  );
}

function byPreference(sources: FontSource[], wanted: Shorthand): FontSource[] {
  return [...sources].sort((p, q) => penalty(p, wanted) - penalty(q, wanted));
}

function open(source: FontSource, wanted: Shorthand): Match {
  const entry = opened.get(source) ?? {
    file: new hb.Face(new hb.Blob(source.read()), source.index),
    faces: new Map(),
  };
  opened.set(source, entry);
  const axes = entry.file.getAxisInfos();
  const weight = nearestWeight(source, wanted);
  const settings = {
    wght: weight,
    wdth: wantedStretch(wanted),
    ital: Number(wanted.italic),
    slnt: wanted.italic ? -14 : 0,
  };
  const variations = Object.entries(settings).filter(([tag]) => tag in axes);
  const face = entry.faces.get(`${variations}`) ?? new Face(entry.file, variations);
  entry.faces.set(`${variations}`, face);
  return {
    face,
    embolden: wanted.weight >= LEAST_BOLD_WEIGHT && weight < LEAST_BOLD_WEIGHT && !face.hasColor,
    slant: wanted.italic && !source.italic && !axes.ital && !axes.slnt,
  };
}

/** Lazily, since the system's fonts are listed only once the others have not sufficed. */
function* tiers(): Generator<FontSource[]> {
  yield registered;
  bundled ??= platform.bundledFonts();
  yield bundled;
  system ??= platform.systemFonts?.() ?? [];
  yield system;
}

/** The family's best faces: several if it was registered in parts, as web fonts often are. */
function* familySources(family: string, wanted: Shorthand): Generator<FontSource> {
  const name = family.toLowerCase();
  for (const tier of tiers()) {
    const sources = byPreference(
      tier.filter(({ families }) => families.includes(name)),
      wanted,
    );
    if (sources.length === 0) continue;
    yield* sources.filter((source) => penalty(source, wanted) === penalty(sources[0], wanted));
    return;
  }
}

function* candidates(wanted: Shorthand): Generator<FontSource> {
  let found = false;
  for (const family of wanted.families) {
    for (const source of familySources(family, wanted)) {
      found = true;
      yield source;
    }
  }
  if (!found) yield* familySources(LAST_FAMILY, wanted);
  for (const tier of tiers()) {
    const sorted = byPreference(tier, wanted);
    // The styles of a bundled family all have the same characters.
    yield* tier === bundled ? sorted.slice(0, 3) : sorted;
  }
}

export function primaryMatch(wanted: Shorthand): Match {
  return open(candidates(wanted).next().value, wanted);
}

/** The first face that has all of the characters, and if `color` is set, colour glyphs. */
export function matchCharacters(
  wanted: Shorthand,
  codePoints: number[],
  color: boolean,
): Match | undefined {
  for (const source of candidates(wanted)) {
    if ((color && source.color === false) || (source.covers && !codePoints.every(source.covers)))
      continue;
    const match = open(source, wanted);
    if ((match.face.hasColor || !color) && codePoints.every((point) => match.face.covers(point)))
      return match;
  }
  return undefined;
}
