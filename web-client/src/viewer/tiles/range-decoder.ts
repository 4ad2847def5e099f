// The reading side of the range coder in docs/tile-coding.md.

const MOST_LEAN = 32704;
const MOST_COUNT = 126;

/** For each of some bits, its lean toward 1 and the times that it has been read. */
export class Odds {
  readonly leans: Int16Array;
  readonly counts: Uint8Array;

  constructor(size: number) {
    this.leans = new Int16Array(size);
    this.counts = new Uint8Array(size);
  }
}

export class NumberOdds {
  readonly lengths = new Odds(30);
  readonly digits = new Odds(251);
}

export class RangeReader {
  /** Reading past the end gives zeros, and leaves this past it. */
  at = 0;
  #low = 0;
  #high = -1;
  #value = 0;

  constructor(private readonly input: Uint8Array) {
    while (this.at < 4) this.#value = (this.#value << 8) | this.input[this.at++];
  }

  /** The bounds are kept as signed words, which engines hold without allocating. */
  bit({ leans, counts }: Odds, index = 0): number {
    const lean = leans[index];
    const share = Math.floor((((this.#high - this.#low) >>> 0) * (32768 + lean)) / 65536);
    const bit = (this.#value - this.#low) >>> 0 <= share ? 1 : 0;
    if (bit) this.#high = (this.#low + share) | 0;
    else this.#low = (this.#low + share + 1) | 0;
    leans[index] += (((bit ? MOST_LEAN : -MOST_LEAN) - lean) / (counts[index] + 2)) | 0;
    if (counts[index] < MOST_COUNT) counts[index]++;
    while ((this.#low ^ this.#high) >>> 24 === 0) {
      this.#value = (this.#value << 8) | this.input[this.at++];
      this.#low <<= 8;
      this.#high = (this.#high << 8) | 255;
    }
    return bit;
  }

  tree(nodes: Odds, bits: number): number {
    const first = 1 << bits;
    let node = 1;
    while (node < first) node = 2 * node + this.bit(nodes, (first + node) % nodes.leans.length);
    return node - first;
  }

  number({ lengths, digits }: NumberOdds): number {
    let bits = 0;
    while (bits < 30 && this.bit(lengths, bits)) bits++;
    return (1 << bits) - 1 + this.tree(digits, bits);
  }

  signed(odds: NumberOdds): number {
    return unfold(this.number(odds));
  }
}

/** 0, 1, 2, 3, ... stand for 0, -1, 1, -2, ... */
export function unfold(folded: number): number {
  return (folded >>> 1) ^ -(folded & 1);
}
