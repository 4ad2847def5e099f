import { Inline } from "../paint/format.js";
import type { GlyphSender, PaintCacheEntry } from "../paint/resources.js";
import type { WordBuffer } from "../paint/word-buffer.js";

/** Evicting down to this share of the budget leaves the next record room for its own entries. */
const SHARE_AFTER_TRIM = 0.75;

/** The producer's side of one connection's paint cache. It evicts by the clock algorithm. */
export class PaintCache {
  readonly #entries = new Map<PaintCacheEntry, { id: number; reused: boolean }>();
  #lastId = 0;
  #bytes = 0;

  constructor(
    private readonly budget: number,
    private readonly glyphs: GlyphSender,
  ) {}

  /** Whether `trim` is due. */
  get full(): boolean {
    return this.#bytes > this.budget;
  }

  /** Writes the field of an op that uses `item`. Returns true if that took its data. */
  write(out: WordBuffer, item: PaintCacheEntry): boolean {
    const entry = this.#entries.get(item);
    if (entry) {
      entry.reused = true;
      out.word(Inline.Cached);
      out.word(entry.id);
      return false;
    }
    if (item.cost > this.budget * SHARE_AFTER_TRIM) {
      out.word(Inline.Uncached);
    } else {
      this.#entries.set(item, { id: ++this.#lastId, reused: false });
      this.#bytes += item.cost;
      out.word(Inline.Stored);
      out.word(this.#lastId);
    }
    item.write(out, this.glyphs);
    return true;
  }

  /** Returns the ids to purge, once the ops written so far have gone. */
  trim(): number[] {
    const purged = [];
    for (const [item, entry] of this.#entries) {
      if (this.#bytes <= this.budget * SHARE_AFTER_TRIM) break;
      this.#entries.delete(item);
      if (entry.reused) {
        entry.reused = false;
        this.#entries.set(item, entry);
      } else {
        this.#bytes -= item.cost;
        purged.push(entry.id);
      }
    }
    return purged;
  }

  /** Returns false if it was already empty. */
  clear(): boolean {
    const held = this.#entries.size > 0;
    this.#entries.clear();
    this.#bytes = 0;
    return held;
  }
}
