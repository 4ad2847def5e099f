// Chooses faces. Registered fonts come first, then the bundled ones, then the system's.

import * as hb from "harfbuzzjs";
import { clamp } from "../base/math.js";
import type { FontSource } from "../platform/font-sources.js";
import { platform } from "../platform/platform.js";
import { Face } from "./face.js";
import { FONT_KEYWORDS, type Shorthand, STRETCH_PERCENTS } from "./font.js";

const MIN_BOLD_WEIGHT = 600;
/** What browsers use when no family in the list exists. */
const DEFAULT_FAMILY = "serif";

/** A face, with what has to be faked for it to have the style that was asked for. */
export interface FaceMatch {
  face: Face;
  embolden: boolean;
  slant: boolean;
}

/** A family that a document brings. It is found only by its name, and stands in for no other. */
export interface NamedFamily {
  sources(wanted: Shorthand): FontSource[];
  /** Whether other fonts supply the characters that it lacks. */
  hasFallback: boolean;
}

const named = new Map<string, NamedFamily>();
/** The newest first, so that it wins a tie. */
const registered: FontSource[] = [];
let bundled: FontSource[] | undefined;
let system: FontSource[] | undefined;
const opened = new WeakMap<FontSource, { file: hb.Face; faces: Map<string, Face> }>();

/** Changes whenever the same font might match other faces. */
export let registryVersion = 0;

export function addRegistered(source: FontSource, file: hb.Face): void {
  registered.unshift(source);
  opened.set(source, { file, faces: new Map() });
  registryVersion++;
}

/** Without `family`, it forgets the name. */
export function defineFamily(name: string, family?: NamedFamily): void {
  if (family) named.set(name, family);
  else named.delete(name);
  registryVersion++;
}

export function hasFallback({ families }: Shorthand): boolean {
  return named.get(families[0])?.hasFallback ?? true;
}

function wantedStretch({ stretch }: Shorthand): number {
  return STRETCH_PERCENTS[FONT_KEYWORDS.stretch.indexOf(stretch)];
}

function nearestWeight({ weights }: FontSource, { weight }: Shorthand): number {
  return clamp(weight, weights[0], weights[1]);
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

function open(source: FontSource, wanted: Shorthand): FaceMatch {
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
  const face = entry.faces.get(`${variations}`) ?? new Face(entry.file, variations, source.emTop);
  entry.faces.set(`${variations}`, face);
  return {
    face,
    embolden: wanted.weight >= MIN_BOLD_WEIGHT && weight < MIN_BOLD_WEIGHT && !face.hasColor,
    slant: wanted.italic && !source.italic && !axes.ital && !axes.slnt,
  };
}

/** Yields the lists of fonts lazily, so that the system's are listed only when they are needed. */
function* tiers(): Generator<FontSource[]> {
  yield registered;
  bundled ??= platform.bundledFonts();
  yield bundled;
  system ??= platform.systemFonts?.() ?? [];
  yield system;
}

/** All of a family's faces, from the first list that has any. */
export function installedFamily(family: string): FontSource[] {
  const name = family.toLowerCase();
  for (const tier of tiers()) {
    const sources = tier.filter(({ families }) => families.includes(name));
    if (sources.length > 0) return sources;
  }
  return [];
}

/** The family's best faces: several if it was registered in parts, as web fonts often are. */
function familySources(family: string, wanted: Shorthand): FontSource[] {
  const all = named.get(family)?.sources(wanted) ?? installedFamily(family);
  const sources = byPreference(all, wanted);
  return sources.filter((source) => penalty(source, wanted) === penalty(sources[0], wanted));
}

function* candidates(wanted: Shorthand): Generator<FontSource> {
  let found = false;
  for (const family of wanted.families) {
    const sources = familySources(family, wanted);
    found ||= sources.length > 0;
    yield* sources;
    if (!hasFallback(wanted)) return;
  }
  if (!found) yield* familySources(DEFAULT_FAMILY, wanted);
  for (const tier of tiers()) {
    const sorted = byPreference(tier, wanted);
    // The styles of a bundled family all have the same characters.
    yield* tier === bundled ? sorted.slice(0, 3) : sorted;
  }
}

export function primaryMatch(wanted: Shorthand): FaceMatch {
  return open(candidates(wanted).next().value, wanted);
}

/** The first face that has all of the characters, and if `color` is set, colour glyphs. */
export function matchCharacters(
  wanted: Shorthand,
  codePoints: number[],
  color: boolean,
): FaceMatch | undefined {
  for (const source of candidates(wanted)) {
    if ((color && source.color === false) || (source.covers && !codePoints.every(source.covers)))
      continue;
    const match = open(source, wanted);
    if ((match.face.hasColor || !color) && codePoints.every((point) => match.face.covers(point)))
      return match;
  }
  return undefined;
}
