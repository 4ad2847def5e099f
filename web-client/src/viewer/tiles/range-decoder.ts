// The reading side of the range coder in docs/reference/tile-coding.md.

const MAX_BIAS = 32704;
const MAX_COUNT = 126;

/** Adaptive probabilities: for each context, its bias toward 1 and how often it has been read. */
export class BitModel {
  readonly biases: Int16Array;
  readonly counts: Uint8Array;

  constructor(size: number) {
    this.biases = new Int16Array(size);
    this.counts = new Uint8Array(size);
  }
}

export class NumberModel {
  readonly lengths = new BitModel(30);
  readonly digits = new BitModel(251);
}

export class RangeDecoder {
  /** Reading past the end gives zeros, and leaves this past it. */
  at = 0;
  #low = 0;
  #high = -1;
  #value = 0;

  constructor(private readonly input: Uint8Array) {
    while (this.at < 4) this.#value = (this.#value << 8) | this.input[this.at++];
  }

  /** The bounds are kept as signed words, which engines hold without allocating. */
  bit({ biases, counts }: BitModel, index = 0): number {
    const bias = biases[index];
    const share = Math.floor((((this.#high - this.#low) >>> 0) * (32768 + bias)) / 65536);
    const bit = (this.#value - this.#low) >>> 0 <= share ? 1 : 0;
    if (bit) this.#high = (this.#low + share) | 0;
    else this.#low = (this.#low + share + 1) | 0;
    biases[index] += (((bit ? MAX_BIAS : -MAX_BIAS) - bias) / (counts[index] + 2)) | 0;
    if (counts[index] < MAX_COUNT) counts[index]++;
    while ((this.#low ^ this.#high) >>> 24 === 0) {
      this.#value = (this.#value << 8) | this.input[this.at++];
      this.#low <<= 8;
      this.#high = (this.#high << 8) | 255;
    }
    return bit;
  }

  tree(nodes: BitModel, bits: number): number {
    const first = 1 << bits;
    let node = 1;
    while (node < first) node = 2 * node + this.bit(nodes, (first + node) % nodes.biases.length);
    return node - first;
  }

  number({ lengths, digits }: NumberModel): number {
    let bits = 0;
    while (bits < 30 && this.bit(lengths, bits)) bits++;
    return (1 << bits) - 1 + this.tree(digits, bits);
  }

  signed(model: NumberModel): number {
    return zigzagDecode(this.number(model));
  }
}

/** Maps 0, 1, 2, 3, ... to 0, -1, 1, -2, ... */
export function zigzagDecode(value: number): number {
  return (value >>> 1) ^ -(value & 1);
}
