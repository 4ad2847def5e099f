// The same code draws on Chromium's canvas and on ours.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { installGlobals, loadImage } from "paintwire";
import { PNG } from "pngjs";
import { launchChromium } from "../support/browser.js";
import { snapshot } from "../support/paintwire.js";
import { readPng } from "../support/pictures.js";
import { drawings, SIZE } from "./support/drawings.js";
import { assertAlike, sharedServer } from "./support/helpers.js";
import { imageFiles, withOrientation } from "./support/image-files.js";
import { pixelsOf } from "./support/libraries.js";

const TOLERANCE = { off: 32, percent: 0.4 };
/** Chromium thickens text, and its Liberation fonts may be of another release than ours. */
const TEXT_TOLERANCE = { off: 96, percent: 0.4 };

/** A method's text, as an expression. */
const sourceOf = (method) => `Object.values({ ${method} })[0]`;

function makePhoto() {
  const c = document.createElement("canvas").getContext("2d");
  c.canvas.width = c.canvas.height = 64;
  for (let at = 0; at < 64; at++) {
    c.fillStyle = `rgb(${4 * at}, ${(at % 8) * 32}, ${255 - 3 * at})`;
    c.fillRect(8 * (at % 8), 8 * (at >> 3), 8, 8);
  }
  return c.canvas.toDataURL();
}

describe("beside Chromium", () => {
  const shared = sharedServer();
  let browser;
  let page;
  let photo;
  before(async () => {
    browser = await launchChromium({ args: ["--font-render-hinting=none", "--disable-lcd-text"] });
    page = await browser.newPage();
    photo = await page.evaluate(makePhoto);
  });
  after(() => browser.close());

  async function inChromium(draw) {
    const address = await page.evaluate(`(async () => {
      const scratch = (width, height) => Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
      const photo = Object.assign(new Image(), { src: "${photo}" });
      await photo.decode();
      const context = scratch(${SIZE}, ${SIZE});
      (${sourceOf(draw)})(context, scratch, photo);
      return context.canvas.toDataURL();
    })()`);
    return readPng(Buffer.from(address.split(",")[1], "base64"));
  }

  /** What a function of a context returns on each canvas. */
  async function answers(t, ask) {
    const session = await shared.open(t);
    installGlobals(session);
    const expected = await page.evaluate(
      `(${ask})(document.createElement("canvas").getContext("2d"))`,
    );
    return [ask(session.createCanvas().getContext("2d")), expected];
  }

  for (const [name, draw] of Object.entries(drawings)) {
    test(`${name}: the pixels match`, async (t) => {
      const session = await shared.open(t);
      installGlobals(session);
      const canvas = session.createCanvas(SIZE, SIZE);
      const scratch = (...size) => session.createOffscreenCanvas(...size).getContext("2d");
      draw(canvas.getContext("2d"), scratch, await loadImage(photo));
      await session.commit();
      const viewed = await snapshot(session.url);
      assertAlike(
        t,
        viewed,
        await inChromium(draw),
        name.startsWith("text") ? TEXT_TOLERANCE : TOLERANCE,
      );
      assertAlike({ name: "readback", diagnostic() {} }, pixelsOf(canvas), viewed, {
        off: 1,
        percent: 0,
      });
    });
  }

  test("text has the same metrics", async (t) => {
    const [actual, expected] = await answers(t, (c) =>
      [
        "30px Liberation Sans",
        "bold 17px Liberation Serif",
        "italic 41px Liberation Mono",
        "20px DejaVu Sans",
      ].flatMap((font) =>
        ["Awesome!", "AV To fjord, Ég"].map((text) => {
          Object.assign(c, { font, textAlign: "center", textBaseline: "middle" });
          const metrics = c.measureText(text);
          return [
            metrics.width,
            metrics.fontBoundingBoxAscent,
            metrics.fontBoundingBoxDescent,
            metrics.actualBoundingBoxLeft,
            metrics.actualBoundingBoxRight,
            metrics.actualBoundingBoxAscent,
            metrics.actualBoundingBoxDescent,
          ];
        }),
      ),
    );
    assert.equal(actual[0][0].toFixed(2), "139.51");
    // Chromium rounds the bounds of ink out to whole pixels.
    const slack = [0.02, 0.6, 0.6, 1.1, 1.1, 1.6, 1.6];
    for (const [row, values] of actual.entries()) {
      assert.ok(
        values.every((value, at) => Math.abs(value - expected[row][at]) <= slack[at]),
        `${values} is not ${expected[row]}`,
      );
    }
  });

  test("letter spacing skips joined letters and invisible ones, in any unit", async (t) => {
    const [actual, expected] = await answers(t, (c) => {
      c.font = "40px DejaVu Sans";
      const added = (text, spacing) => {
        const [spaced, plain] = [spacing, "0px"].map(
          (letterSpacing) => Object.assign(c, { letterSpacing }).measureText(text).width,
        );
        return spaced - plain;
      };
      const texts = [
        "مرحبا بكم",
        "abc سلام، دنیا!",
        "سلام 123",
        "ߊߟߎ ߞߊ",
        "ܫܠܡܐ",
        "שלום",
        "a\u200bb",
      ];
      return [
        ...texts.map((text) => Math.round(added(text, "100px") / 100)),
        ...["1ex", "1ch", "1rem"].map((spacing) => Math.round(added("x", spacing))),
      ];
    });
    assert.deepEqual(actual, expected);
  });

  test("a thin stroke of narrowed text stays heavier along the top than down the side", async (t) => {
    const [actual, expected] = await answers(t, (c) => {
      c.font = "150px DejaVu Sans";
      c.strokeText("TTTT", 10, 130, 120);
      const ink = (...rect) => c.getImageData(...rect).data.reduce((sum, byte) => sum + byte) / 255;
      return [ink(15, 10, 1, 30), ink(0, 90, 38, 1)];
    });
    assert.ok(
      actual.every((ink, at) => Math.abs(ink - expected[at]) < 0.25),
      `${actual} is not ${expected}`,
    );
  });

  /** Draws a file with `draw(context, image)`, on a canvas of the image's size, on both sides. */
  async function assertFileAlike(t, bytes, draw = (c, image) => c.drawImage(image, 0, 0)) {
    const address = await page.evaluate(`(async () => {
      const image = Object.assign(new Image(), { src: "data:image/*;base64,${bytes.toString("base64")}" });
      await image.decode();
      const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
      (${draw})(canvas.getContext("2d"), image);
      return canvas.toDataURL();
    })()`);
    const image = await loadImage(bytes);
    const canvas = (await shared.open(t)).createOffscreenCanvas(image.width, image.height);
    draw(canvas.getContext("2d"), image);
    const expected = readPng(Buffer.from(address.split(",")[1], "base64"));
    assertAlike(t, pixelsOf(canvas), expected, { off: 24, percent: 0 });
  }

  async function oblong(type) {
    const address = await page.evaluate(
      async ([src, type]) => {
        const image = Object.assign(new Image(), { src });
        await image.decode();
        const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 32 });
        canvas.getContext("2d").drawImage(image, 0, 0);
        return canvas.toDataURL(`image/${type}`, 1);
      },
      [photo, type],
    );
    return Buffer.from(address.split(",")[1], "base64");
  }

  for (const type of ["png", "jpeg", "webp"]) {
    test(`a ${type} file has the same size and pixels in each EXIF orientation`, async (t) => {
      const file = await oblong(type);
      for (let orientation = 1; orientation <= 8; orientation++)
        await assertFileAlike(t, withOrientation[type](file, orientation));
    });
  }

  for (const [name, bytes] of Object.entries(imageFiles))
    test(`${name} has the same size and pixels`, (t) => assertFileAlike(t, bytes));

  test("a file without its end marker loads, unless pixels are missing too", async (t) => {
    const context = (await shared.open(t)).createOffscreenCanvas(64, 32).getContext("2d");
    const pixels = async (bytes) => {
      context.drawImage(await loadImage(bytes), 0, 0);
      return context.getImageData(0, 0, 64, 32).data;
    };
    for (const [type, markerSize] of [
      ["jpeg", 2],
      ["png", 12],
    ]) {
      const file = await oblong(type);
      assert.deepEqual(await pixels(file.subarray(0, -markerSize)), await pixels(file));
      await assert.rejects(loadImage(file.subarray(0, -40)), /cut short/);
    }
  });

  test("a file that is scaled far down has no moiré, and one squashed stays sharp", async (t) => {
    const data = Buffer.alloc(4 * 256 * 256, 255);
    for (let at = 0; at < 256 * 256; at++)
      data.fill(128 + 127 * Math.cos(((at % 256) ** 2 + (at >> 8) ** 2) / 200), 4 * at, 4 * at + 3);
    await assertFileAlike(t, PNG.sync.write({ width: 256, height: 256, data }), (c, image) => {
      c.drawImage(image, 0, 0, 50, 50);
      c.drawImage(image, 0, 60, 256, 30);
      c.setTransform(0.2, 0, 0, 0.2, 0, 100);
      c.fillStyle = c.createPattern(image, "repeat");
      c.fillRect(0, 0, 500, 500);
    });
  });

  test("attributes read back the same", async (t) => {
    const [actual, expected] = await answers(t, (c) => {
      const tries = {
        fillStyle: [
          "Red",
          "#1234",
          "rgb(1 2 3 / 30%)",
          "hsl(40 50% 60%)",
          "hwb(10 20% 30%)",
          "abc",
          "rgb(1,2)",
          " blue ",
        ],
        font: [
          "bold normal 12px Arial",
          "normal italic 600 9pt/2 'A B',serif",
          "12px",
          "bold bold 9px a",
          "1.5em x y",
          "calc(20px + 2em) a",
          "calc(100 * 3) min(1in, 250%)/calc(1 + 1) a",
          "clamp(1pt, calc(2 * (3px + 1pc)), 3rem) a",
          "calc(1px - 2px) a",
          "calc(20px+20px) b",
          "calc(20) b",
          "2ric a",
        ],
        filter: [
          "blur(2px) sepia()",
          "blur(-1px)",
          "drop-shadow(1px)",
          "blur(calc(1px - 2px))",
          "invert(calc(5% * 2))",
          "none",
        ],
        letterSpacing: ["2px", "wide", "0.1EM", "calc(1px)", "+1.50px"],
      };
      return Object.entries(tries).flatMap(([name, values]) =>
        values.map((value) => Object.assign(c, { [name]: value })[name]),
      );
    });
    assert.deepEqual(actual, expected);
  });

  test("DOMMatrix does the same arithmetic", async (t) => {
    const [actual, expected] = await answers(t, () =>
      [
        new DOMMatrix("translate(10px, 1in) rotate(0.1turn) skewX(20deg) scale(2, 3)"),
        new DOMMatrix("translate(calc(1px + 1in), min(4px, 1pt)) scale(calc(1 + 1))"),
        new DOMMatrix([1, 2, 3, 4, 5, 6]).inverse().flipX().preMultiplySelf({ e: 4 }),
        new DOMMatrix().rotate(10, 20, 30).translate(1, 2, 3).scale3d(2).inverse(),
        new DOMMatrix().rotateFromVector(1, 2).skewY(9).scale(2, 3, 1, 5, 6),
      ].flatMap((matrix) => [
        ...matrix.toFloat64Array(),
        Number(matrix.is2D),
        new DOMPoint(3, 4).matrixTransform(matrix).y,
      ]),
    );
    assert.ok(
      actual.every((value, at) => Math.abs(value - expected[at]) < 1e-5),
      `${actual} is not ${expected}`,
    );
  });

  test("points are in the same paths and strokes", async (t) => {
    const [actual, expected] = await answers(t, (c) => {
      const path = new Path2D("M20 20 90 30 30 80q60 30 70-30a20 30 0 1 1-9 40zM10 110h40l-30 9");
      c.scale(1.5, 1);
      return [
        ["butt", "miter", []],
        ["round", "round", [9, 14]],
        ["square", "bevel", [20, 15]],
      ].flatMap(([lineCap, lineJoin, dash]) => {
        Object.assign(c, { lineCap, lineJoin, lineWidth: 9, lineDashOffset: 4 }).setLineDash(dash);
        return Array.from({ length: 1600 }, (_, at) => {
          const [x, y] = [0.3 + 5 * (at % 40), 0.3 + 3.3 * Math.floor(at / 40)];
          return 2 * c.isPointInPath(path, x, y, "evenodd") + c.isPointInStroke(path, x, y);
        });
      });
    });
    assert.equal(new Set(expected).size, 4);
    // Chromium flattens curves coarsely, so points right at an edge can differ.
    assert.ok(
      actual.filter((answer, at) => answer !== expected[at]).length <= 0.003 * expected.length,
    );
  });
});
