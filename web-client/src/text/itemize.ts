// Cuts text into items that are each shaped in one go: one direction, one script and one face.
import bidiFactory from "bidi-js";
import { platform } from "../platform/platform.js";
import type { Font } from "./font.js";
import { type FaceMatch, matchCharacters, primaryMatch } from "./registry.js";

export interface Item {
  start: number;
  end: number;
  /** Odd for right to left. */
  level: number;
  /** Absent where the browser is to draw the text. */
  match: FaceMatch | undefined;
  script: number;
  /** Whether its letters join, so that no spacing may come between them. */
  cursive: boolean;
}

/** Latin, with its punctuation: left to right, with no marks and no emoji. */
const SIMPLE = /^[ -~\u00a0-\u024f\u2010-\u2027\u20ac\u2212]*$/;
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\u202b\u202e\u2067\u2068\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
const EMOJI = /\ufe0f|\p{Emoji_Presentation}(?!\ufe0e)/u;
/** Characters that need no neighbour to take their form. */
const SEPARATE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{S}\p{P}]/u;
/** The scripts that CSS calls cursive, and the stroke that lengthens their joins. */
const CURSIVE =
  /[\p{sc=Arab}\p{sc=Syrc}\p{sc=Nkoo}\p{sc=Mong}\p{sc=Mand}\p{sc=Phag}\p{sc=Rohg}\u0640]/u;
/** A browser's item is one bitmap, whose size the server limits. */
const MAX_NATIVE_ITEM_LENGTH = 24;
/** The scripts that are shaped differently. Characters of others join the item beside them. */
const SCRIPTS =
  `Latn Cyrl Grek Arab Hebr Syrc Thaa Nkoo Deva Beng Guru Gujr Orya Taml Telu Knda Mlym
  Sinh Thai Laoo Tibt Mymr Khmr Mong Hang Hani Mand Phag Rohg`
    .split(/\s+/)
    .map((code) => new RegExp(`\\p{sc=${code}}`, "u"));

let bidi: ReturnType<typeof bidiFactory> | undefined;
let graphemes: Intl.Segmenter | undefined;

/** The faces of one font, found as its characters come up. */
export class FontFallback {
  readonly primary: FaceMatch;
  readonly #byCluster = new Map<string, FaceMatch | undefined>();

  constructor(private readonly font: Font) {
    this.primary = primaryMatch(font.options);
  }

  matchOf(cluster: string): FaceMatch | undefined {
    if (!this.#byCluster.has(cluster)) this.#byCluster.set(cluster, this.#find(cluster));
    return this.#byCluster.get(cluster);
  }

  #find(cluster: string): FaceMatch | undefined {
    const { options } = this.font;
    const points = Array.from(
      cluster.replace(IGNORABLE, ""),
      (letter) => letter.codePointAt(0) ?? 0,
    );
    const color = EMOJI.test(cluster);
    const match = matchCharacters(options, points, color);
    if (match || platform.nativeText) return match;
    return (
      matchCharacters(options, points, false) ??
      matchCharacters(options, points.slice(0, 1), false) ??
      this.primary
    );
  }
}

function coversAll({ face }: FaceMatch, text: string): boolean {
  for (let at = 0; at < text.length; at++) if (!face.covers(text.charCodeAt(at))) return false;
  return true;
}

/** Whether `next`, which is one cluster, can go on the end of `item`. */
function continues(item: Item, next: Item, text: string): boolean {
  if (item.level !== next.level || item.match?.face !== next.match?.face) return false;
  if (item.script >= 0 && next.script >= 0 && item.script !== next.script) return false;
  return (
    item.match !== undefined ||
    (next.end - item.start <= MAX_NATIVE_ITEM_LENGTH &&
      !SEPARATE.test(text.slice(item.start, next.end)))
  );
}

/** The items from left to right. */
export function itemize(text: string, fallback: FontFallback, rightToLeft: boolean): Item[] {
  if (!rightToLeft && SIMPLE.test(text) && coversAll(fallback.primary, text)) {
    const match = fallback.primary;
    return [{ start: 0, end: text.length, level: 0, match, script: 0, cursive: false }];
  }
  const mixed = rightToLeft || RIGHT_TO_LEFT.test(text);
  if (mixed) bidi ??= bidiFactory();
  const levels = mixed ? bidi?.getEmbeddingLevels(text, rightToLeft ? "rtl" : "ltr") : undefined;
  graphemes ??= new Intl.Segmenter();

  const items: Item[] = [];
  for (const { segment, index: start } of graphemes.segment(text)) {
    const script = SCRIPTS.findIndex((pattern) => pattern.test(segment));
    const level = levels?.levels[start] ?? 0;
    const match = fallback.matchOf(segment);
    const item = items.at(-1);
    const inherits = script < 0 && item?.level === level && item.cursive;
    const cursive = inherits || CURSIVE.test(segment);
    const next = { start, end: start + segment.length, level, match, script, cursive };
    if (item && continues(item, next, text)) {
      item.end = next.end;
      item.script = Math.max(item.script, script);
      item.cursive ||= cursive;
    } else {
      items.push(next);
    }
  }
  if (!levels || !bidi) return items;
  const places = new Map(
    bidi.getReorderedIndices(text, levels).map((index, place) => [index, place]),
  );
  return items.sort((p, q) => (places.get(p.start) ?? 0) - (places.get(q.start) ?? 0));
}
