// Pages of our own, captured from the installed Chromium, against Chromium's screenshots of them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { promisify } from "node:util";
import { colorFont, colorLetters } from "../support/content/color-font.js";
import { render, root, run, temporaryFolder } from "../support/paintwire.js";
import { compare, crop, readPng } from "../support/pictures.js";

const CELL = 160;
const COLUMNS = 8;

async function capture(page, height, folder = temporaryFolder()) {
  const script = join(root, "tools/capture/capture.js");
  const size = ["--width", CELL * COLUMNS, "--height", height];
  const { stderr } = await promisify(execFile)(process.execPath, [script, page, folder, ...size]);
  return { folder, stderr };
}

function writePage(html) {
  const file = join(temporaryFolder(), "page.html");
  writeFileSync(file, `<!doctype html><body style="margin: 0">${html}`);
  return file;
}

/** A test for each cell of the page's grid, so that one wrong effect cannot hide among the rest. */
function describeGrid(title, page, names, checkReference) {
  describe(title, () => {
    let pictures;
    before(async () => {
      const { folder, stderr } = await capture(page, CELL * Math.ceil(names.length / COLUMNS));
      assert.equal(stderr, "");
      pictures = [await render(folder), readPng(join(folder, "chromium.png"))];
    });
    for (const [at, name] of names.entries()) {
      test(`${name} looks as in Chromium`, () => {
        const corner = [CELL * (at % COLUMNS), CELL * Math.floor(at / COLUMNS)];
        const [actual, expected] = pictures.map((whole) => crop(whole, ...corner, CELL, CELL));
        checkReference?.(expected);
        const difference = compare(actual, expected);
        assert.ok(difference.psnr >= 32, `${difference.psnr.toFixed(1)} dB`);
        assert.ok(difference.percentOver(64) <= 0.5, `${difference.percentOver(64)}% are far off`);
      });
    }
  });
}

const effects = join(root, "tests/e2e/pages/effects.html");
const figures = [...readFileSync(effects, "utf8").matchAll(/<figure id="(.+?)"/g)];
describeGrid(
  "CSS and SVG effects",
  effects,
  figures.map(([, id]) => id),
);

describeGrid(
  "colour glyphs",
  writePage(`<style>
    @font-face { font-family: Layered; src: url(data:font/ttf;base64,${colorFont().toString("base64")}) }
    p { float: left; margin: 0; width: 140px; padding-left: 20px; font: 130px/160px Layered; color: #555 }
  </style>${colorLetters.map((letter) => `<p>${letter}</p>`).join("")}`),
  colorLetters.map((letter) => `glyph ${letter}`),
  // Were the font's colour tables refused, both would draw plain grey letters.
  ({ data }) =>
    assert.ok(data.some((red, at) => at % 4 === 0 && Math.abs(red - data[at + 1]) > 40)),
);

test("a capture marks fixed layers, and warns of what it leaves out", async () => {
  const page = writePage(`<div style="height: 2000px"></div>
    <div style="position: fixed; top: 10px; left: 20px; width: 30px; height: 40px; background: red"></div>
    <div style="position: absolute; top: 0; transform: perspective(90px) rotateY(30deg)">far</div>`);
  const { folder, stderr } = await capture(page, 200);
  const { layers } = JSON.parse(readFileSync(join(folder, "layers.json"), "utf8"));
  assert.deepEqual(
    layers.filter(({ fixed }) => fixed).map(({ size, transform }) => [size, transform]),
    [
      [
        [30, 40],
        [1, 0, 0, 1, 20, 10],
      ],
    ],
  );
  assert.match(stderr, /warning: a layer in perspective/);
});

test("an effect that Paintwire cannot draw is refused by name", async () => {
  const { folder } = await capture(
    writePage(`<svg><filter id="f"><feTurbulence baseFrequency=".1"/></filter>
      <rect width="90" height="90" filter="url(#f)"/></svg>`),
    100,
  );
  const { code, stderr } = await run(["render", folder, "-o", join(folder, "out.png")]);
  assert.equal(code, 1);
  assert.match(stderr, /layer_\d\.skp: the shader SkPerlinNoise\w+ is not supported/);
});

test("a capture leaves a folder that is in use alone", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "notes.txt"), "mine");
  await assert.rejects(capture(effects, 100, folder), /is not empty/);
  assert.deepEqual(readdirSync(folder), ["notes.txt"]);
});
