// Writes PNG files. pngjs has no depth of one bit, and takes seconds for a scanned page.
import { deflateSync, gzipSync } from "node:zlib";

const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
const FILTER_UP = 2;
const GZIP_TRAILER_SIZE = 8;
/** By the number of channels. */
const COLOR_TYPES = [undefined, 0, 4, 2, 6];

/** Rows that start on whole bytes. One channel is grey, and two are grey and alpha. */
export interface Samples {
  width: number;
  height: number;
  channels: 1 | 2 | 3 | 4;
  depth: 1 | 8;
  data: Uint8Array | Uint8ClampedArray;
  /** At a depth of 1: set bits are transparent, and not white. */
  isMask?: boolean;
}

export function rowBytes({ width, channels, depth }: Samples): number {
  return Math.ceil((width * channels * depth) / 8);
}

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

function chunk(type: string, data: Uint8Array): Buffer[] {
  const body = Buffer.concat([Buffer.from(type), data]);
  // Node 18 has no crc32, but a gzip file ends with one.
  const gzipped = gzipSync(body, { level: 0 });
  return [
    words(data.length),
    body,
    words(gzipped.readUint32LE(gzipped.length - GZIP_TRAILER_SIZE)),
  ];
}

function filteredRows(samples: Samples): Uint8Array {
  const { data, height } = samples;
  const size = rowBytes(samples);
  const rows = new Uint8Array((1 + size) * height);
  rows.set(data.subarray(0, size), 1);
  for (let from = size, to = 1 + size; to < rows.length; ) {
    rows[to++] = FILTER_UP;
    for (const end = from + size; from < end; from++) rows[to++] = data[from] - data[from - size];
  }
  return rows;
}

export function encodePng(samples: Samples): Uint8Array {
  const { width, height, channels, depth, isMask } = samples;
  const format = Buffer.of(depth, COLOR_TYPES[channels] as number, 0, 0, 0);
  return Buffer.concat([
    SIGNATURE,
    ...chunk("IHDR", Buffer.concat([words(width, height), format])),
    ...(isMask ? chunk("tRNS", Buffer.of(0, 1)) : []),
    ...chunk("IDAT", deflateSync(filteredRows(samples), { level: 1 })),
    ...chunk("IEND", Buffer.of()),
  ]);
}
