// Adds colour glyphs (OpenType's COLR and CPAL tables) to DejaVu Sans, made of its own capitals.
import { readFileSync } from "node:fs";
import { bigEndian, concat, padded } from "./bytes.js";

const [u8, u16, u24, u32] = [1, 2, 3, 4].map(bigEndian);
const fractions = (...values) => u16(values.map((value) => value * 16384));
const glyph = (letter) => letter.charCodeAt(0) - 29;

const [RED, GREEN, BLUE, GOLD] = [0, 1, 2, 3];
const TEXT = 0xffff;
const palette = [0x2020e0ff, 0x40a010ff, 0xe05020ff, 0x00c0ffc0]; // blue, green, red, alpha

/** A paint whose one child follows its own fields. */
const parent = (format, fields, child) => concat(u8(format), u24(4 + fields.length), fields, child);
const solid = (color, alpha = 1) => concat(u8(2), u16(color), fractions(alpha));
const shape = (letter, fill) => parent(10, u16(glyph(letter)), fill);

function ramp(extend, ...stops) {
  const records = stops.map(([at, color]) => [fractions(at), u16(color), fractions(1)]);
  return concat(u8(extend), u16(stops.length), records);
}

function composite(mode, source, backdrop) {
  return concat(u8(32), u24(8), u8(mode), u24(8 + source.length), source, backdrop);
}

const rainbow = (extend) => ramp(extend, [0.2, RED], [0.6, GOLD], [1.2, BLUE]);
const middle = u16(700, 700);
const layers = [shape("O", solid(GREEN)), parent(14, u16(200, -150), shape("X", solid(TEXT, 0.7)))];
const affine = u32([0.8, 0.3, -0.2, 0.9, 200, -100].map((value) => value * 65536));

const paints = {
  b: concat(u8(1, layers.length), u32(0)),
  c: shape("M", parent(4, u16(200, 0, 900, 300, 0, 1000), rainbow(2))),
  d: shape("M", parent(6, u16(600, 700, 50, 800, 800, 500), rainbow(1))),
  e: shape("M", parent(8, concat(middle, fractions(-0.8, 0.6)), rainbow(0))),
  f: shape("M", parent(8, concat(middle, fractions(0.7, -0.7)), rainbow(0))),
  g: concat(
    u8(12),
    u24(7),
    u24(7 + shape("R", solid(BLUE)).length),
    shape("R", solid(BLUE)),
    affine,
  ),
  h: parent(26, concat(fractions(0.15), middle), shape("R", solid(RED))),
  i: parent(30, concat(fractions(0.1, -0.05), middle), shape("R", solid(GREEN))),
  j: parent(18, concat(fractions(0.6, 1.2), middle), concat(u8(11), u16(glyph("c")))),
  k: composite(23, shape("X", solid(GOLD)), shape("O", solid(BLUE))),
  l: shape("B", parent(20, fractions(1.1), shape("W", solid(RED)))),
};

/** "a" has plain layers, as in version 0. */
export const colorLetters = ["a", ...Object.keys(paints)];

/** A count, then each item's head and the offset of its body, then the bodies. */
function offsetList(items) {
  let at = 4 + items.reduce((sum, { head }) => sum + head.length + 4, 0);
  const records = items.map(({ head, body }) => {
    at += body.length;
    return [head, u32(at - body.length)];
  });
  return concat(
    u32(items.length),
    records,
    items.map(({ body }) => body),
  );
}

function colorTable() {
  const plain = u16(glyph("a"), 0, 2, glyph("O"), RED, glyph("I"), TEXT);
  const painted = offsetList(
    Object.entries(paints).map(([letter, body]) => ({ head: u16(glyph(letter)), body })),
  );
  const layerList = offsetList(layers.map((body) => ({ head: Buffer.alloc(0), body })));
  const clips = concat(
    u8(1),
    u32(1),
    u16(glyph("b"), glyph("l")),
    u24(12),
    u8(1),
    u16(-200, -400, 1900, 1800),
  );
  const start = 34 + plain.length;
  const offsets = u32(
    start,
    start + painted.length,
    start + painted.length + layerList.length,
    0,
    0,
  );
  return concat(u16(1, 1), u32(34, 40), u16(2), offsets, plain, painted, layerList, clips);
}

export function colorFont() {
  const font = readFileSync("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf");
  const tables = {
    COLR: colorTable(),
    CPAL: concat(u16(0, palette.length, 1, palette.length), u32(14), u16(0), u32(palette)),
  };
  for (let at = 12; at < 12 + 16 * font.readUInt16BE(4); at += 16) {
    const start = font.readUInt32BE(at + 8);
    tables[font.toString("latin1", at, at + 4)] = font.subarray(
      start,
      start + font.readUInt32BE(at + 12),
    );
  }
  const tags = Object.keys(tables).sort();
  let at = 12 + 16 * tags.length;
  const directory = tags.map((tag) => {
    const entry = [Buffer.from(tag), u32(0, at, tables[tag].length)];
    at += padded(tables[tag]).length;
    return entry;
  });
  return concat(
    u16(1, 0, tags.length, 256, 4, 16 * tags.length - 256),
    directory,
    tags.map((tag) => padded(tables[tag])),
  );
}
