// An image that the server has read back, with its runs of one colour run-length encoded.
import type { Pixels } from "../generated/paintwire_pb.js";

export class RunLengthImage {
  /** Premultiplied RGBA: the pixels outside the runs. They may be changed before `expand`. */
  readonly pixels: Uint8Array;
  readonly #lengths: number[];
  readonly #count: number;

  /** Copies the pixels, since the reply's buffer will be reused. */
  constructor({ image, runs }: Pixels) {
    this.pixels = image?.data.slice() ?? new Uint8Array();
    this.#lengths = runs;
    this.#count = image ? image.width * image.height : 0;
  }

  expand(): Uint8Array {
    if (this.pixels.length === 4 * this.#count) return this.pixels;
    const source = new Int32Array(this.pixels.buffer);
    const target = new Int32Array(this.#count);
    const lengths = this.#lengths;
    for (let pair = 0, from = 0, to = 0; pair < lengths.length; pair += 2) {
      for (const end = from + lengths[pair]; from < end; ) target[to++] = source[from++];
      const color = source[from - 1];
      if (color !== 0) target.fill(color, to, to + lengths[pair + 1]);
      to += lengths[pair + 1];
    }
    return new Uint8Array(target.buffer);
  }
}
