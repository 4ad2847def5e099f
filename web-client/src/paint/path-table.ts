// Finds paths by their content, so that a glyph or a marker that is built anew for each draw still
// hits the paint cache.
import { Cache } from "../base/cache.js";
import type { FillRule } from "./format.js";
import type { Outline } from "./outline.js";
import { EncodedPath } from "./resources.js";
import { Words } from "./word-buffer.js";

const SIGHTING_BITS = 14;

const paths = new Cache<number, EncodedPath>(2 ** 23, (path) => path.cost);
/** The hashes of paths that were drawn once. Most never come again, and get no object. */
const sightings = new Int32Array(1 << SIGHTING_BITS);
let scratch = new Words();

function hashFrom({ ints, length }: Words, start: number): number {
  let hash = 0;
  for (let at = start; at < length; at++) {
    hash = Math.imul(hash ^ ints[at], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  // 30 bits are a small integer to every engine.
  return hash >>> 2;
}

function matches({ words }: EncodedPath, { ints, length }: Words, start: number): boolean {
  if (words.length !== length - start) return false;
  for (let at = 0; at < words.length; at++) if (words[at] !== ints[start + at]) return false;
  return true;
}

function intern(out: Words, start: number, hash: number): EncodedPath {
  const known = paths.get(hash);
  if (known && matches(known, out, start)) return known;
  return paths.set(hash, new EncodedPath(out.slice(start)));
}

/** The path whose data is at the end of `out`, from `start` on, if it has been seen before. */
export function repeatedPath(out: Words, start: number): EncodedPath | undefined {
  const hash = hashFrom(out, start);
  const slot = hash & ((1 << SIGHTING_BITS) - 1);
  if (sightings[slot] === hash) return intern(out, start, hash);
  sightings[slot] = hash;
  return undefined;
}

export function sharedPath(outline: Outline, rule: FillRule): EncodedPath {
  scratch.length = 0;
  outline.write(scratch, rule);
  const path = intern(scratch, 0, hashFrom(scratch, 0));
  if (scratch.length > 2 ** 18) scratch = new Words();
  return path;
}
