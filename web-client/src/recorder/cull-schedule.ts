// When to look for covered draws. Reading a draw back costs far more than recording it did, so a
// canvas that only adds to its picture is looked at ever more rarely.

/** The recent draws are looked at this often, for as long as that pays. */
const FRAMES_PER_PASS = 8;
/** Such a pass reads as many words as this many frames have. */
const RECENT_FRAMES = 3 * FRAMES_PER_PASS;
/** Every draw is looked at once the canvas has grown this many times, or twice that if in vain. */
const GROWTH_PER_PASS = 2;
const MIN_WORDS = 2 ** 10;
const MIN_BYTES = 2 ** 18;
/** Or once it has grown by this share of the session's budget, although no frame has ended. */
const BUDGET_SHARE = 1 / 8;
const MIN_TRIAL_WORDS = 2 ** 16;
const TRIAL_SHARE = 1 / 8;

/** The words of a canvas's ops, and what it costs the server. */
export interface Load {
  readonly words: number;
  readonly bytes: number;
}

/** How many words a pass reads in vain before it gives up. When memory is short, it reads all. */
export function trialWords({ words, bytes }: Load, budget: number): number {
  return bytes > budget / 2 ? Infinity : Math.max(MIN_TRIAL_WORDS, TRIAL_SHARE * words);
}

export class CullSchedule {
  #frames = 0;
  #interval = FRAMES_PER_PASS;
  #wordsAfterPass = 0;
  #bytesAfterFullPass = 0;
  #fullPassAt?: Load;

  /** Call after each record. Returns how many of the newest words to look at now. */
  wordsDue(load: Load, endsFrame: boolean, budget: number): number {
    if (this.#nearsBudget(load, budget)) return Infinity;
    if (!endsFrame) return 0;
    if (!this.#fullPassAt) {
      // The first frame is often a large background, which says nothing of the later ones.
      this.#planFullPass(load, GROWTH_PER_PASS);
      this.#wordsAfterPass = load.words;
      return 0;
    }
    if (this.#hasGrown(load)) return Infinity;
    if (++this.#frames < this.#interval) return 0;
    return (RECENT_FRAMES * (load.words - this.#wordsAfterPass)) / this.#frames;
  }

  /** Call after the quick look for repainted rects. Returns true if no other is needed now. */
  settlesFor(before: Load, after: Load, budget: number): boolean {
    const paid = 2 * (before.words - after.words) > before.words - this.#wordsAfterPass;
    if (!paid || this.#hasGrown(after) || this.#nearsBudget(after, budget)) return false;
    this.passed(0, before, after);
    return true;
  }

  passed(wordsDue: number, before: Load, after: Load): void {
    const paid = after.words < before.words;
    if (wordsDue === Infinity) {
      this.#planFullPass(after, paid ? GROWTH_PER_PASS : 2 * GROWTH_PER_PASS);
      this.#bytesAfterFullPass = after.bytes;
    }
    if (paid) this.#interval = FRAMES_PER_PASS;
    else if (wordsDue < Infinity) this.#interval *= 2;
    this.#frames = 0;
    this.#wordsAfterPass = after.words;
  }

  #nearsBudget({ bytes }: Load, budget: number): boolean {
    return bytes > this.#bytesAfterFullPass + BUDGET_SHARE * budget;
  }

  #hasGrown({ words, bytes }: Load): boolean {
    return !!this.#fullPassAt && (words > this.#fullPassAt.words || bytes > this.#fullPassAt.bytes);
  }

  #planFullPass({ words, bytes }: Load, growth: number): void {
    this.#fullPassAt = {
      words: growth * Math.max(words, MIN_WORDS),
      bytes: growth * Math.max(bytes, MIN_BYTES),
    };
  }
}
