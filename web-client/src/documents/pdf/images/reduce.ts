// Makes an image smaller, by averaging squares of its pixels.
import { rowBytes, type Samples } from "./png.js";

/** Counts the clear bits, which are the ink, since most bytes of a scan have none. */
function addBits(sums: Float64Array, row: Samples["data"], width: number, factor: number): void {
  for (let at = 0; at < row.length; at++) {
    if (row[at] === 0xff) continue;
    for (let x = 8 * at, bit = 0x80; bit > 0 && x < width; x++, bit >>= 1)
      if (!(row[at] & bit)) sums[Math.floor(x / factor)]++;
  }
}

/** Colours are weighted by their alpha, so that those of transparent pixels do not spread. */
function addBytes(sums: Float64Array, row: Samples["data"], channels: number, factor: number) {
  for (let at = 0, to = 0, left = factor; at < row.length; at += channels) {
    const alpha = channels === 4 ? row[at + 3] : 255;
    sums[to] += alpha * row[at];
    sums[to + 1] += alpha * row[at + 1];
    sums[to + 2] += alpha * row[at + 2];
    sums[to + 3] += alpha;
    if (--left === 0) [to, left] = [to + 4, factor];
  }
}

/** `source` is of one bit, RGB or RGBA. Each side is divided by `factor`, and rounded up. */
export function reduce(source: Samples, factor: number): Samples {
  const [width, height] = [source.width, source.height].map((side) => Math.ceil(side / factor));
  const channels = source.isMask ? 2 : source.channels;
  const data = new Uint8ClampedArray(width * height * channels);
  const sums = new Float64Array(4 * width);
  const size = rowBytes(source);
  for (let top = 0, to = 0; top < source.height; top += factor) {
    const rows = Math.min(factor, source.height - top);
    sums.fill(0);
    for (let y = top; y < top + rows; y++) {
      const row = source.data.subarray(y * size, (y + 1) * size);
      if (source.depth === 1) addBits(sums, row, source.width, factor);
      else addBytes(sums, row, channels, factor);
    }
    for (let x = 0; x < width; x++, to += channels) {
      const area = rows * Math.min(factor, source.width - x * factor);
      if (source.isMask) data[to + 1] = (255 * sums[x]) / area;
      else if (source.depth === 1) data[to] = 255 * (1 - sums[x] / area);
      else
        for (let channel = 0; channel < channels; channel++)
          data[to + channel] = sums[4 * x + channel] / (channel < 3 ? sums[4 * x + 3] : area);
    }
  }
  return { width, height, channels, depth: 8, data };
}
