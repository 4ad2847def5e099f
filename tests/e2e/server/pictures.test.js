// Ops that CanvasKit can play but has no way to record. The pictures are written here byte by byte.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { kit } from "../drawings/kit.js";
import { concat, floats, padded, words } from "../support/content/bytes.js";
import { createSurface } from "../support/content/skia.js";
import { render, temporaryFolder } from "../support/paintwire.js";
import { blank, compare } from "../support/pictures.js";

const SIZE = 100;

const tag = (name) => Buffer.from(name).reverse();
const sized = (name, bytes) => concat(tag(name), words(bytes.length), bytes);
const table = (name, items) =>
  items.length > 0 ? concat(tag(name), words(items.length), items) : [];
const byteArray = (bytes) => concat(words(bytes.length), padded(bytes));
const op = (code, ...fields) => concat(words((code << 24) | (4 + concat(fields).length)), fields);

const classes = [
  "SkBlurImageFilter",
  "SkLocalMatrixImageFilter",
  "SkColorShader",
  "SkColorFilterShader",
  "SkBlendModeColorFilter",
];
const effect = (name, ...fields) =>
  concat(words(classes.indexOf(name) + 1), byteArray(concat(fields)));
const NONE = words(0);

function paint(color, { shader = NONE, filter = NONE } = {}) {
  const antialiasedSourceOverWithEffects = 0x02000301;
  return concat(
    floats(0, 4, color),
    words(antialiasedSourceOverWithEffects),
    NONE,
    shader,
    NONE,
    NONE,
    filter,
    NONE,
  );
}

function picture({ ops, paints = [], images = [], pictures = [], cull = [0, 0, SIZE, SIZE] }) {
  const names = classes.map((name) => [Buffer.of(name.length), Buffer.from(name)]);
  return concat(
    [Buffer.from("skiapict"), words(110), floats(cull), Buffer.of(1)],
    sized("read", concat(ops)),
    sized("fact", concat(words(classes.length), names)),
    sized("aray", concat(table("pnt ", paints), table("imag", images))),
    table("pctr", pictures),
    tag("eof "),
  );
}

const chequers = blank(12, 12);
for (let at = 0; at < 144; at++) {
  chequers.data.set([20 * (at % 12), 2 * at, (at >> 1) % 2 ? 255 : 0, 255], 4 * at);
}
const images = [concat(words(0), byteArray(PNG.sync.write(chequers)))];

const red = [0.9, 0.1, 0.1, 1];
const faintBlue = [0.1, 0.2, 0.9, 0.6];
const drawRect = (index, ...rect) => op(21, words(index), floats(rect));
const drawPaint = op(13, words(1));
const restore = op(28);
const matrix = (scale, x, y) => floats(scale, 0, x, 0, scale, y, 0, 0, 1);
const blur = (sigma) => effect("SkBlurImageFilter", words(1, 0), floats(sigma, sigma), words(3));
const END = 0x7fffffff;
const runs = [10, 40, 2, 10, 30, 50, 80, END, 70, 1, 20, 60, END, END];
const region = words(runs.length, 10, 10, 80, 70, 2, 3, runs);
const kite = floats(50, 10, 90, 50, 50, 90, 10, 50);
const [cosine, sine] = [Math.cos(1), Math.sin(1)];
const square = picture({
  ops: [drawRect(1, 5, 5, 30, 30), drawRect(1, 20, 20, 40, 40)],
  paints: [paint(red)],
});

const cases = {
  "a region": { ops: op(61, words(1), region), paints: [paint(red)] },
  "a region that clips, whatever the matrix": {
    ops: [op(32, floats(2, 2)), op(2, region, words(1, 0)), drawRect(1, 0, 0, 35, 30)],
    paints: [paint(red)],
  },
  "a reset of no clip": { ops: [op(76), drawPaint], paints: [paint(red)] },
  "quads with edge flags": {
    ops: [
      op(66, floats(5, 5, 60, 40), words(15), floats(red), words(3, 0)),
      op(66, floats(10, 10, 90, 90), words(15), floats(faintBlue), words(24, 1), kite),
    ],
  },
  "an image set": {
    ops: op(
      75,
      words(2, 0, 0, 0, 0, 0, 0),
      [words(0), floats(0, 0, 12, 12, 2, 2, 98, 98), words(-1), floats(1), words(15, 1)],
      [words(0), floats(2, 2, 8, 8, 0, 0, 18, 18), words(0), floats(0.5), words(15, 0)],
      [words(4), kite, words(1), matrix(2, 4, 6)],
    ),
    images,
  },
  "a lattice with transparent and coloured cells": {
    ops: op(
      74,
      words(0, 0, 3, 2, 4, 9, 1, 6),
      byteArray(Buffer.of(0, 1, 0, 0, 0, 0, 2, 0)),
      words(Array(8).fill(0xff20c040), 0, 0, 12, 12),
      floats(4, 5, 96, 95),
      words(0),
    ),
    images,
  },
  "nested pictures, with a matrix and a paint": {
    ops: [op(15, words(1)), op(44, words(1), matrix(2, 15, 10), words(1))],
    paints: [paint(faintBlue)],
    pictures: [square],
  },
  "turns through the third dimension that end flat": {
    ops: [
      op(68, floats(cosine, 0, -sine, 0, 0, 1, 0, 0, sine, 0, cosine, 0, 0, 0, 0, 1)),
      op(68, floats(cosine, 0, sine, 0, 0, 1, 0, 0, -sine, 0, cosine, 0, 0, 0, 0, 1)),
      drawRect(1, 20, 20, 80, 60),
    ],
    paints: [paint(red)],
  },
  "a layer with several filters": {
    ops: [op(52, words(0x82, 2, 2, 3, 1)), drawRect(1, 30, 30, 70, 70), restore],
    paints: [paint(red), paint(faintBlue), paint(red, { filter: blur(6) })],
  },
  "a filter with a matrix of its own": {
    ops: drawRect(1, 30, 30, 70, 70),
    paints: [
      paint(red, {
        filter: effect("SkLocalMatrixImageFilter", words(1, 1), blur(2), matrix(3, 0, 0)),
      }),
    ],
  },
  "a shader's colour filter, before the paint's alpha": {
    ops: drawPaint,
    paints: [
      paint(faintBlue, {
        shader: effect(
          "SkColorFilterShader",
          effect("SkColorShader", floats(red)),
          effect("SkBlendModeColorFilter", floats(0, 1, 0, 0.5), words(3)),
        ),
      }),
    ],
  },
  "a cull rect off the origin": {
    ops: drawRect(1, -10, 40, 30, 90),
    paints: [paint(red)],
    cull: [-20, 30, SIZE - 20, SIZE + 30],
  },
};

for (const [name, contents] of Object.entries(cases)) {
  test(`${name} looks as in Skia`, async () => {
    const bytes = picture(contents);
    const [left, top] = contents.cull ?? [0, 0];
    const surface = createSurface(SIZE, SIZE);
    surface.canvas.clear([0, 0, 0, 0]);
    surface.canvas.translate(-left, -top);
    surface.canvas.drawPicture(kit.MakePicture(bytes));
    const expected = surface.read();
    surface.free();
    assert.ok(compare(blank(SIZE, SIZE), expected).percentOver(24) > 10, "Skia drew too little");

    const file = join(temporaryFolder(), "picture.skp");
    writeFileSync(file, bytes);
    const off = compare(await render(file), expected).percentOver(24);
    assert.ok(off <= 0.5, `${off}% of pixels are off by more than 24`);
  });
}
