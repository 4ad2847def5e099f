// Pages of our own, captured from the installed Chromium, against Chromium's screenshots of them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { colorFont, colorLetters } from "../support/content/color-font.js";
import { render, root, temporaryFolder } from "../support/paintwire.js";
import { compare, crop, readPng } from "../support/pictures.js";
import { draw, startCommand, startSite, writeFile, writePage } from "./support/pages.js";

const CELL = 160;
const COLUMNS = 8;

async function capture(page, height, folder = temporaryFolder()) {
  const size = ["--width", CELL * COLUMNS, "--height", height];
  const { code, stderr } = await startCommand("capture", [page, folder, ...size]).finished;
  if (code !== 0) throw new Error(stderr);
  const { layers } = JSON.parse(readFileSync(join(folder, "layers.json"), "utf8"));
  return { folder, stderr, layers, chromium: readPng(join(folder, "chromium.png")) };
}

/** A test for each cell of the page's grid, so that one wrong effect cannot hide among the rest. */
function describeGrid(title, page, names, { checkReference, patches } = {}) {
  describe(title, () => {
    let pictures;
    before(async () => {
      const { folder, stderr, chromium } = await capture(
        page,
        CELL * Math.ceil(names.length / COLUMNS),
      );
      assert.equal(stderr, "");
      // Without the screenshot, nothing can pass by being Chromium's own pixels.
      if (!patches) rmSync(join(folder, "chromium.png"));
      pictures = [await render(folder), chromium];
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

function assertColorful({ data }) {
  assert.ok(data.some((red, at) => at % 4 === 0 && Math.abs(red - data[at + 1]) > 40));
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
  { checkReference: assertColorful },
);

const RED_BOX = "width: 100px; height: 100px; background: red";
const beyondPaint = {
  perspective: `<div style="${RED_BOX}; transform: perspective(90px) rotateY(30deg)">far</div>`,
  "planes that cut each other": `<div style="transform-style: preserve-3d"><div style="${RED_BOX}; position: absolute; transform: rotateY(40deg)"></div><div style="${RED_BOX}; background: blue; transform: rotateY(-40deg)"></div></div>`,
  WebGL: `<canvas id="gl" width="100" height="100"></canvas><script>{
    const c = gl.getContext("webgl"); c.clearColor(1, 0, 0, 1); c.clear(c.COLOR_BUFFER_BIT);
  }</script>`,
  "video under a veil": `<video id="film" muted autoplay width="100"></video><div style="${RED_BOX}; position: absolute; top: 20px; background: #fff6"></div><script>{
    const source = Object.assign(document.createElement("canvas"), { width: 100, height: 100 });
    film.srcObject = source.captureStream();
    const c = Object.assign(source.getContext("2d"), { fillStyle: "red" });
    setInterval(() => c.fillRect(0, 0, 100, 100), 30);
  }</script>`,
  "a layer whose paint starts far inside it": `<div style="will-change: transform; padding: 40px 0 0 40px; color: red">one<br>two<br><br><br>and three</div>`,
  "an SVG filter on a layer": `<svg width="0" height="0" style="position: absolute"><filter id="f"><feOffset dx="9"/></filter></svg><div style="${RED_BOX}; filter: url(#f); will-change: filter">moved</div>`,
};
describeGrid(
  "what paint ops cannot express",
  writePage(
    Object.values(beyondPaint)
      .map(
        (html) =>
          `<div style="float: left; position: relative; box-sizing: border-box; width: 160px; height: 160px; padding: 20px">${html}</div>`,
      )
      .join(""),
  ),
  Object.keys(beyondPaint),
  { checkReference: assertColorful, patches: true },
);

describeGrid(
  "a dialog",
  writePage(`<h1 style="color: red">Page behind a modal</h1><dialog id="d" style="margin: 30px 200px">Modal</dialog>
    <style>::backdrop { backdrop-filter: blur(8px) }</style><script>d.showModal()</script>`),
  ["its blurred backdrop", "itself"],
);

test("a capture marks fixed layers", async () => {
  const page = writePage(`<div style="height: 2000px"></div>
    <div style="position: fixed; top: 10px; left: 20px; width: 30px; height: 40px; background: red"></div>`);
  const { layers } = await capture(page, 200);
  assert.deepEqual(
    layers.filter(({ fixed }) => fixed).map(({ size, transform }) => [...size, ...transform]),
    [[30, 40, 1, 0, 0, 1, 20, 10]],
  );
});

test("a picture that the importer refuses becomes Chromium's pixels", async () => {
  const { folder, layers, chromium } = await capture(
    writePage("<h1 style='color: red'>Title</h1>"),
    100,
  );
  const file = join(folder, layers.find((layer) => layer.file).file);
  const picture = readFileSync(file);
  picture.writeUInt32LE(999, "skiapict".length);
  writeFileSync(file, picture);
  assert.equal(compare(await render(folder), chromium).largest, 0);
});

test("a page that is taller than any window keeps its end", async () => {
  const page = writePage(`<div style="height: 30000px"></div>
    <div style="height: 10px; background: red"></div>`);
  const record = join(temporaryFolder(), "page.pwr");
  await draw([page, record, "--width", 16]);
  const { height, data } = await render(record);
  assert.equal(height, 30010);
  assert.deepEqual([...data.subarray(-4)], [255, 0, 0, 255]);
});

async function still(html, ...options) {
  const record = join(temporaryFolder(), "page.pwr");
  const { stderr } = await draw([pathToFileURL(writePage(html)).href, record, ...options]);
  const picture = await render(record);
  const colorAt = (x, y) => [...crop(picture, x, y, 1, 1).data.subarray(0, 3)];
  return { stderr, size: [picture.width, picture.height], colorAt };
}

test("a still shows the whole page, laid out as in its first window", async () => {
  const { stderr, size, colorAt } = await still(`<meta name="viewport" content="width=500">
    <div style="height: 100vh; width: 100vw; background: #00f"></div>
    <div id="code" style="height: 50px; overflow: auto"><div style="height: 80px"></div></div>
    <div style="height: 50px; width: 1500px; background: red"></div>
    <div style="position: fixed; bottom: 0; width: 50%; height: 20px; background: #0f0"></div>`);
  assert.deepEqual(size, [1500, 900]);
  assert.deepEqual(colorAt(1499, 899), [255, 0, 0]);
  assert.deepEqual(colorAt(1280, 799), [255, 255, 255]);
  assert.deepEqual(colorAt(640, 799), [0, 0, 255]);
  assert.deepEqual(colorAt(639, 799), [0, 255, 0]);
  assert.match(stderr, /^paintwire: 30 pixels of the scrolling box <div#code> are cut off.*\n$/);
});

test("a still shows all of a page that scrolls in a box", async () => {
  const { stderr, size, colorAt } = await still(
    `<div style="height: 100vh; overflow: auto"><div style="height: 1990px; border-bottom: 10px solid red">`,
    ...["--width", 16],
  );
  assert.deepEqual([stderr, size, colorAt(0, 1999)], ["", [16, 2000], [255, 0, 0]]);
});

test("paintwire-draw says what is wrong with an input", async () => {
  const record = join(temporaryFolder(), "page.pwr");
  assert.match(
    (await draw(["127.0.0.1:1/a.html", record])).stderr,
    /no such file.*starts with http/,
  );
  const sized = await draw([writeFile("a.svg", "<svg/>"), record, "--width", 9]);
  assert.match(sized.stderr, /--width and --height are for web pages/);
});

test("a picture of 10 MB survives the trace", async () => {
  const page =
    writePage(`<canvas id="noise" width="1280" height="2000" style="display: block"></canvas><script>
    const pixels = new ImageData(1280, 2000);
    pixels.data.forEach((_, at) => { pixels.data[at] = 256 * Math.random(); });
    noise.getContext("2d").putImageData(pixels, 0, 0);
  </script>`);
  const { folder, layers, stderr } = await capture(page, 2000);
  assert.equal(stderr, "");
  assert.ok(layers.some(({ file }) => file && readFileSync(join(folder, file)).length > 9e6));
});

test("paintwire-draw logs in with cookies and storage, and fails on an error page", async (t) => {
  const site = await startSite({
    "/": ({ headers }, response) => {
      response.writeHead(headers.cookie === "user=ada" ? 200 : 403, {
        "Content-Type": "text/html",
      });
      response.end(
        `<script>document.documentElement.style.background = localStorage.color</script>`,
      );
    },
  });
  t.after(site.stop);
  const record = join(temporaryFolder(), "page.pwr");
  const drawWith = (...options) =>
    draw([site.origin, record, "--width", 9, "--height", 9, ...options]);
  assert.match((await drawWith()).stderr, /^paintwire-draw: .*HTTP 403\n$/);
  const jar = writeFile(
    "cookies.txt",
    "\ufeff# Netscape\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tada\r\n",
  );
  assert.equal((await drawWith("--login", jar)).code, 0);
  const state = {
    cookies: [{ name: "user", value: "ada", domain: "127.0.0.1", path: "/", expires: -1 }],
    origins: [{ origin: site.origin, localStorage: [{ name: "color", value: "#00f" }] }],
  };
  assert.equal((await drawWith("--login", writeFile("state.json", JSON.stringify(state)))).code, 0);
  assert.deepEqual([...(await render(record)).data.subarray(0, 4)], [0, 0, 255, 255]);
});

test("a capture leaves a folder that is in use alone", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "notes.txt"), "mine");
  await assert.rejects(capture(effects, 100, folder), /is not empty/);
  assert.deepEqual(readdirSync(folder), ["notes.txt"]);
});
