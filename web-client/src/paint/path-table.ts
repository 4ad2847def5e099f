// Finds paths by their content, so that a glyph or a marker that is built anew for each draw still
// hits the paint cache.
import { Cache } from "../base/cache.js";
import type { FillRule } from "./format.js";
import type { Outline } from "./outline.js";
import { EncodedPath } from "./resources.js";
import { WordBuffer } from "./word-buffer.js";

const SEEN_HASH_BITS = 14;

const paths = new Cache<number, EncodedPath>(2 ** 23, (path) => path.cost);
/** The hashes of paths seen once. Most never repeat, so they are not worth an object. */
const seenHashes = new Int32Array(1 << SEEN_HASH_BITS);
let scratch = new WordBuffer();

function hashFrom({ ints, length }: WordBuffer, start: number): number {
  let hash = 0;
  for (let at = start; at < length; at++) {
    hash = Math.imul(hash ^ ints[at], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  // JavaScript engines keep a 30-bit integer unboxed, which makes it a fast map key.
  return hash >>> 2;
}

function matches({ words }: EncodedPath, { ints, length }: WordBuffer, start: number): boolean {
  if (words.length !== length - start) return false;
  for (let at = 0; at < words.length; at++) if (words[at] !== ints[start + at]) return false;
  return true;
}

function intern(out: WordBuffer, start: number, hash: number): EncodedPath {
  const known = paths.get(hash);
  if (known && matches(known, out, start)) return known;
  return paths.set(hash, new EncodedPath(out.slice(start)));
}

/** The path whose data is at the end of `out`, from `start` on, if it has been seen before. */
export function repeatedPath(out: WordBuffer, start: number): EncodedPath | undefined {
  const hash = hashFrom(out, start);
  const slot = hash & ((1 << SEEN_HASH_BITS) - 1);
  if (seenHashes[slot] === hash) return intern(out, start, hash);
  seenHashes[slot] = hash;
  return undefined;
}

export function sharedPath(outline: Outline, rule: FillRule): EncodedPath {
  scratch.length = 0;
  outline.write(scratch, rule);
  const path = intern(scratch, 0, hashFrom(scratch, 0));
  if (scratch.length > 2 ** 18) scratch = new WordBuffer();
  return path;
}
