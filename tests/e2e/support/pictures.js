// A picture is `{ width, height, data }`: straight-alpha RGBA bytes, as in a PNG.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { PNG } from "pngjs";

/** `source` is a path or a file's bytes. */
export function readPng(source) {
  const { width, height, data } = PNG.sync.read(
    typeof source === "string" ? readFileSync(source) : source,
  );
  return { width, height, data };
}

export function writePng(file, picture) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, PNG.sync.write(picture, { deflateLevel: 1, filterType: 2 }));
}

export function blank(width, height) {
  return { width, height, data: Buffer.alloc(width * height * 4) };
}

export function paste(source, target, x, y) {
  PNG.bitblt(source, target, 0, 0, source.width, source.height, x, y);
}

export function crop(picture, x, y, width, height) {
  const part = blank(width, height);
  PNG.bitblt(picture, part, x, y, width, height, 0, 0);
  return part;
}

/** Averages each square of `factor` by `factor` pixels, weighing colours by their alpha. */
export function shrink({ width, height, data }, factor) {
  const result = blank(width / factor, height / factor);
  const sums = new Float64Array(result.data.length);
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [Math.floor((at % width) / factor), Math.floor(at / width / factor)];
    const [sum, alpha] = [4 * (y * result.width + x), data[4 * at + 3]];
    for (let channel = 0; channel < 3; channel++)
      sums[sum + channel] += data[4 * at + channel] * alpha;
    sums[sum + 3] += alpha;
  }
  sums.forEach((sum, at) => {
    result.data[at] = Math.round(sum / (at % 4 === 3 ? factor * factor : sums[at | 3] || 1));
  });
  return result;
}

/** The picture as a viewer shows it. */
export function overWhite({ width, height, data }) {
  const result = blank(width, height);
  for (let at = 0; at < data.length; at += 4) {
    const alpha = data[at + 3];
    for (let channel = at; channel < at + 3; channel++) {
      result.data[channel] = Math.round((data[channel] * alpha) / 255) + 255 - alpha;
    }
    result.data[at + 3] = 255;
  }
  return result;
}

/**
 * How two pictures differ. A pixel's error is that of its worst channel, alpha included. Colours
 * are compared premultiplied, since those of a nearly transparent pixel mean little.
 */
export function compare(actual, expected) {
  const { width, height } = expected;
  if (actual.width !== width || actual.height !== height) {
    throw new Error(`the picture is ${actual.width}x${actual.height}, not ${width}x${height}`);
  }
  const a = actual.data;
  const b = expected.data;
  const errors = new Uint8Array(width * height);
  const histogram = new Uint32Array(256);
  let squares = 0;
  for (let at = 0; at < b.length; at += 4) {
    let worst = Math.abs(a[at + 3] - b[at + 3]);
    for (let channel = at; channel < at + 3; channel++) {
      const error = Math.round(Math.abs(a[channel] * a[at + 3] - b[channel] * b[at + 3]) / 255);
      squares += error * error;
      worst = Math.max(worst, error);
    }
    errors[at / 4] = worst;
    histogram[worst]++;
  }
  return {
    /** One for each pixel. */
    errors,
    largest: histogram.findLastIndex((count) => count > 0),
    /** Decibels, over RGB. */
    psnr: 10 * Math.log10((255 * 255 * 3 * errors.length) / squares),
    percentOver: (limit) =>
      (100 * histogram.subarray(limit + 1).reduce((sum, count) => sum + count, 0)) / errors.length,
  };
}

function premultiplied({ data }) {
  const result = new Uint8ClampedArray(data);
  for (let at = 0; at < data.length; at++) if (at % 4 !== 3) result[at] *= data[at | 3] / 255;
  return result;
}

/**
 * The worst difference that moving an edge by `shift` pixels cannot explain, and where it is: how
 * far a channel in either picture lies outside that channel's range nearby in the other. Unlike a
 * share of all pixels, it is as large for one missing label as for all of them.
 */
export function localError(actual, expected, shift) {
  const { width, height } = expected;
  const [a, b] = [premultiplied(actual), premultiplied(expected)];
  const outsideRange = (value, other, x, y, channel) => {
    let [min, max] = [255, 0];
    for (let row = Math.max(y - shift, 0); row <= Math.min(y + shift, height - 1); row++) {
      for (let col = Math.max(x - shift, 0); col <= Math.min(x + shift, width - 1); col++) {
        min = Math.min(min, other[4 * (row * width + col) + channel]);
        max = Math.max(max, other[4 * (row * width + col) + channel]);
      }
    }
    return Math.max(min - value, value - max);
  };
  let worst = { error: 0 };
  for (let at = 0; at < a.length; at++) {
    if (Math.abs(a[at] - b[at]) <= worst.error) continue;
    const [x, y] = [(at >> 2) % width, Math.floor(at / 4 / width)];
    const error = Math.max(
      outsideRange(a[at], b, x, y, at % 4),
      outsideRange(b[at], a, x, y, at % 4),
    );
    if (error > worst.error) worst = { error, x, y };
  }
  return worst;
}
