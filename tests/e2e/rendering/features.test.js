// Each feature of the paint model, drawn by Paintwire and by Skia from the same picture.
//
// FEATURES=REGEX picks drawings by name, and BACKENDS=cpu leaves out Vulkan.
// build/features then holds each NAME.skp, and for each
// failure NAME.png: Skia's or the native picture, the one under test, and the pixels that are off.
// failures.png has them all, in the order of failures.txt.
import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { drawings } from "../drawings/index.js";
import { record, SIZE } from "../drawings/kit.js";
import { createSurface } from "../support/content/skia.js";
import { render, root } from "../support/paintwire.js";
import { blank, compare, crop, overWhite, paste, shrink, writePng } from "../support/pictures.js";

const folder = join(root, "build/features");
const TILE = 256;
// Puts the middle of each drawing on a corner of its layer's tiles.
const ORIGIN = TILE - SIZE / 2;
const EXTENT = ORIGIN + SIZE;
const COLUMNS = 16;

// Here Skia's picture is outside the tolerance of its own, drawn larger and averaged down, as a
// test below shows. That more exact picture is then the reference.
const SKIA_IS_OFF = {
  "geometry.cubic-loop": "Skia flattens the cubic coarsely",
  "stroke.dash-circle": "Skia measures the circle along chords, so its dashes drift",
};
const ENLARGEMENT = 8;

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });

// Larger than the layer, so that no filter meets the edge of Skia's surface.
const surface = createSurface(2 * TILE, 2 * TILE);

function drawWithSkia(picture) {
  surface.canvas.clear([0, 0, 0, 0]);
  surface.canvas.drawPicture(picture);
  return surface.read(ORIGIN, ORIGIN, { width: SIZE, height: SIZE });
}

function drawEnlarged(picture) {
  const large = createSurface(ENLARGEMENT * SIZE, ENLARGEMENT * SIZE);
  large.canvas.clear([0, 0, 0, 0]);
  large.canvas.scale(ENLARGEMENT, ENLARGEMENT);
  large.canvas.translate(-ORIGIN, -ORIGIN);
  large.canvas.drawPicture(picture);
  const result = shrink(large.read(), ENLARGEMENT);
  large.free();
  return result;
}

const features = drawings(process.env.FEATURES).map(({ name, draw }) => {
  const picture = record(2 * TILE, 2 * TILE, (canvas) => {
    canvas.translate(ORIGIN, ORIGIN);
    draw(canvas);
    canvas.restoreToCount(1);
  });
  writeFileSync(join(folder, `${name}.skp`), picture.serialize());
  const plain = drawWithSkia(picture);
  return { name, plain, reference: name in SKIA_IS_OFF ? drawEnlarged(picture) : plain };
});

function cell(at) {
  return [SIZE * (at % COLUMNS), SIZE * Math.floor(at / COLUMNS)];
}

async function renderTogether(names, backend) {
  const layers = names.map((name, at) => ({
    file: `${name}.skp`,
    size: [EXTENT, EXTENT],
    transform: [1, 0, 0, 1, ...cell(at).map((corner) => corner - ORIGIN)],
    clip: [ORIGIN, ORIGIN, SIZE, SIZE],
    opacity: 1,
  }));
  const width = SIZE * Math.min(names.length, COLUMNS);
  const height = SIZE * Math.ceil(names.length / COLUMNS);
  writeFileSync(join(folder, "layers.json"), JSON.stringify({ width, height, layers }));
  const sheet = await render(folder, ["--backend", backend]);
  return names.map((_, at) => crop(sheet, ...cell(at), SIZE, SIZE));
}

/** A picture or an error for each name. One process draws them all, unless one of them fails. */
async function renderEach(names, backend) {
  try {
    return await renderTogether(names, backend);
  } catch (error) {
    if (names.length === 1) return [error];
    const half = names.length >> 1;
    return [
      ...(await renderEach(names.slice(0, half), backend)),
      ...(await renderEach(names.slice(half), backend)),
    ];
  }
}

async function renderAll(names, backend) {
  // A back end that draws nothing at all fails here, once, and not for each drawing.
  await renderTogether(names.slice(0, 1), backend);
  return renderEach(names, backend);
}

const failures = [];

function sideBySide(expected, actual, errors, limit) {
  const marks = blank(SIZE, SIZE);
  errors.forEach((error, at) => {
    marks.data.set(error > limit ? [255, 0, 0, 255] : [0, 0, 0, Math.min(255, 4 * error)], 4 * at);
  });
  const strip = blank(3 * SIZE, SIZE);
  for (const [at, picture] of [expected, actual, marks].entries()) {
    paste(overWhite(picture), strip, at * SIZE, 0);
  }
  return strip;
}

function assertClose(name, actual, expected, { limit, percent }) {
  for (const picture of [actual, expected]) {
    if (picture instanceof Error) throw picture;
  }
  const difference = compare(actual, expected);
  const off = difference.percentOver(limit);
  if (off <= percent) return;
  const strip = sideBySide(expected, actual, difference.errors, limit);
  const message = `${off.toFixed(2)}% of pixels are off by more than ${limit}, at worst by ${difference.largest}`;
  writePng(join(folder, `${name}.png`), strip);
  failures.push({ strip, line: `${name}: ${message}\n` });
  assert.fail(message);
}

function writeContactSheet() {
  if (failures.length === 0) return;
  const sheet = blank(6 * SIZE, SIZE * Math.ceil(failures.length / 2));
  for (const [at, { strip }] of failures.entries()) {
    paste(strip, sheet, 3 * SIZE * (at % 2), SIZE * (at >> 1));
  }
  writePng(join(folder, "failures.png"), sheet);
  writeFileSync(join(folder, "failures.txt"), failures.map(({ line }) => line).join(""));
}

const names = features.map(({ name }) => name);
const LIKE_SKIA = { limit: 24, percent: 0.5 };
// Rounding can put a pixel on either side of a gradient's hard stop or of its edge.
const likeNative = (name) => ({ limit: 2, percent: name.startsWith("gradient.") ? 0.05 : 0 });

describe("the feature table", () => {
  let native;
  before(async () => {
    native = await renderAll(names, "cpu");
  });
  after(writeContactSheet);

  test("has no drawing so faint that an empty picture would pass", () => {
    const empty = blank(SIZE, SIZE);
    const faint = features.filter(
      ({ reference }) =>
        compare(empty, reference).percentOver(LIKE_SKIA.limit) <= LIKE_SKIA.percent,
    );
    assert.deepEqual(
      faint.map(({ name }) => name),
      [],
    );
  });

  test("has an enlarged reference only where Skia disagrees with itself", () => {
    for (const { name, plain, reference } of features.filter(({ name }) => name in SKIA_IS_OFF)) {
      assert.ok(compare(plain, reference).percentOver(LIKE_SKIA.limit) > LIKE_SKIA.percent, name);
    }
  });

  for (const [at, { name, reference }] of features.entries()) {
    const how = name in SKIA_IS_OFF ? `, enlarged (${SKIA_IS_OFF[name]})` : "";
    test(`${name} looks as in Skia${how}`, () =>
      assertClose(name, native[at], reference, LIKE_SKIA));
  }

  describe("on Vulkan", { skip: process.env.BACKENDS === "cpu" && "BACKENDS is cpu" }, () => {
    let vulkan;
    before(async () => {
      vulkan = await renderAll(names, "vulkan");
    });
    for (const [at, name] of names.entries()) {
      test(`${name} equals the native picture`, () =>
        assertClose(`${name}.vulkan`, vulkan[at], native[at], likeNative(name)));
    }
  });
});
