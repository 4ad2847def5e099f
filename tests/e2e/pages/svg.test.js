// SVG files, through `drawSvg`, `loadImage` and `paintwire-draw`.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { connect, loadImage } from "paintwire";
import { drawSvg } from "paintwire/documents";
import { pixelAt, sharedServer } from "../canvas/support/helpers.js";
import { render, snapshot, temporaryFolder } from "../support/paintwire.js";
import { draw, startSite, writeFile } from "./support/pages.js";
import { mismatch, openReference } from "./support/svg-reference.js";

const [RED, BLUE, CLEAR] = [
  [255, 0, 0, 255],
  [0, 0, 255, 255],
  [0, 0, 0, 0],
];
const svg = (content, size = 'width="100" height="100"') =>
  `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${content}</svg>`;
const square = (attributes) => `<rect width="100" height="100" ${attributes}/>`;

const DRAWINGS = {
  "group opacity": `<g opacity=".5"><rect width="70" height="70" fill="red"/><rect x="30" y="30" width="70" height="70" fill="blue"/></g>`,
  "CSS selectors and variables": `<style>g > rect:not(.a) { fill: var(--c, red); filter: blur(4px) } g { --c: teal }</style><g><rect x="20" y="20" width="60" height="60"/></g>`,
  "an alpha mask": `<mask id="m" style="mask-type: alpha"><circle cx="50" cy="50" r="40"/></mask>${square('fill="red" mask="url(#m)"')}`,
  "an HTML label": `<foreignObject width="100" height="100"><p xmlns="http://www.w3.org/1999/xhtml" style="background: gold">Two lines of a label 😀</p></foreignObject>`,
  "a pattern with text": `<pattern id="p" width="25" height="25" patternUnits="userSpaceOnUse"><path d="M3 3h18v9H12v9H3z" fill="navy"/></pattern>${square('fill="url(#p)"')}<text y="60" font-size="40" fill="red">Text</text>`,
  "a blend with nothing behind it": square('fill="red" style="mix-blend-mode: multiply"'),
};

describe("SVG", () => {
  const shared = sharedServer();
  let reference;
  before(async () => {
    reference = await openReference();
  });
  after(() => reference.close());

  async function recorded(paint, args) {
    const record = join(temporaryFolder(), "drawing.pwr");
    const session = await connect({ record });
    await paint(session).catch((error) => {
      session.close().catch(() => {});
      throw error;
    });
    await session.commit();
    await session.close();
    return render(record, args);
  }
  const drawn = (text, options, args) =>
    recorded((session) => drawSvg(session, text, options), args);

  for (const [name, content] of Object.entries(DRAWINGS)) {
    test(`${name} looks as in Chromium, on a server`, async (t) => {
      const session = await shared.open(t);
      await drawSvg(session, svg(content));
      await session.commit();
      const picture = await snapshot(session.url);
      const expected = await reference.picture(writeFile("a.svg", svg(content)), picture);
      assert.equal(mismatch(picture, expected), undefined);
    });
  }

  test("the size follows the width, the height and the viewBox", async (t) => {
    const session = await shared.open(t);
    for (const [attributes, size] of [
      ['width="1in" height="30pt"', [96, 40]],
      ['height="20" viewBox="0 0 30 10"', [60, 20]],
      ['width="100%" style="max-width: 20px" viewBox="5 5 70.5 40"', [71, 40]],
      ["", [300, 150]],
    ]) {
      const { width, height } = await drawSvg(session, svg("", attributes));
      assert.deepEqual([width, height], size, attributes);
    }
    await session.commit();
  });

  test("a drawing that is larger than any window stays sharp", async () => {
    const text = svg(
      '<rect x="49990" y="290" width="5" height="5" fill="red"/>',
      'width="50000" height="300"',
    );
    const picture = await drawn(text, {}, ["--rect", "49990,290,10,10"]);
    assert.deepEqual([pixelAt(picture, 4, 4), pixelAt(picture, 5, 4)], [RED, CLEAR]);
  });

  test("an SVG image can be cropped, scaled and copied, and stays sharp", async () => {
    const image = await loadImage(Buffer.from(svg('<rect width="50.5" height="100" fill="red"/>')));
    const picture = await recorded(async (session) => {
      const sheet = session.createOffscreenCanvas(40, 40);
      sheet.getContext("2d").drawImage(image, 50, 0, 1, 1, 0, 0, 40, 40);
      session.createCanvas(40, 40).getContext("2d").drawImage(sheet, 0, 0);
    });
    assert.deepEqual([pixelAt(picture, 19, 9), pixelAt(picture, 20, 9)], [RED, CLEAR]);
  });

  test("it runs no script", async () => {
    const repaint = "document.querySelector('rect').setAttribute('fill', 'red')";
    const text = svg(
      `${square('fill="blue"')}<script>${repaint}</script>`,
      `width="9" height="9" onload="${repaint}"`,
    );
    assert.deepEqual(pixelAt(await drawn(text), 4, 4), BLUE);
  });

  test("it reaches no network", async (t) => {
    const site = await startSite();
    t.after(site.stop);
    const warn = t.mock.method(console, "warn", () => {});
    const html = `<div xmlns="http://www.w3.org/1999/xhtml"><link rel="preconnect" href="${site.origin}"/>
      <meta http-equiv="refresh" content="0; url=${site.origin}/away"/></div>`;
    const styled = `<style>@import "${site.origin}/font.css";</style><foreignObject>${html}</foreignObject>`;
    assert.deepEqual(pixelAt(await drawn(svg(styled + square('fill="blue"'))), 4, 4), BLUE);
    assert.match(warn.mock.calls[0].arguments[0], /font\.css, which is not in its folder/);
    const pictured = svg(`<image href="${site.origin}/a.png" width="9" height="9"/>`);
    await assert.rejects(drawn(pictured), /a\.png, which is not in its folder/);
    assert.equal(site.connections, 0);
  });

  test("it reads the files in its folder, and no other", async () => {
    const outside = writeFile("secret.svg", svg(square('fill="red"')));
    const folder = join(temporaryFolder(), "my plans #1");
    mkdirSync(folder);
    writeFile("part ü.svg", svg(square('fill="blue"')), folder);
    symlinkSync(outside, join(folder, "link.svg"));
    const showing = (href) =>
      drawn(svg(`<image href="${href}" width="100" height="100"/>`), { folder });
    assert.deepEqual(pixelAt(await showing("part ü.svg"), 4, 4), BLUE);
    for (const href of [outside, "link.svg"])
      await assert.rejects(showing(href), /not in its folder/);
    assert.notDeepEqual(pixelAt(await showing(pathToFileURL(outside)), 50, 50), RED);
  });

  test("loadImage takes any encoding, gzip, and the files beside an image", async () => {
    const folder = temporaryFolder();
    writeFile("€.svg", svg(square('fill="blue"')), folder);
    const text = svg('<image href="€.svg" width="100" height="100"/>');
    const declared = `<?xml version="1.0" encoding="windows-1252"?>${text.replace("€", "\x80")}`;
    for (const bytes of [
      Buffer.from(declared, "latin1"),
      gzipSync(Buffer.from(`\ufeff${text}`, "utf16le")),
    ]) {
      const image = await loadImage(writeFile("a.svg", bytes, folder));
      const picture = await recorded(async (session) =>
        session.createCanvas(9, 9).getContext("2d").drawImage(image, 0, 0),
      );
      assert.deepEqual(pixelAt(picture, 4, 4), BLUE);
    }
  });

  test("a file that is not well formed gets the parser's complaint", async () => {
    await assert.rejects(drawn(svg("<g>")), /not well-formed XML: .*line 1/);
    await assert.rejects(drawn(svg("<text>a & b</text>")), /line 1.*[^:\s]$/);
    await assert.rejects(drawn("<note/>"), /root element is not <svg>/);
  });

  test("paintwire-draw takes a gzipped file that misstates its encoding and has no namespace", async () => {
    const text = `<?xml version="1.0" encoding="UTF-16"?><svg width="9" height="9">${square('fill="red"')}</svg>`;
    const record = join(temporaryFolder(), "a.pwr");
    assert.equal((await draw([writeFile("a.svgz", gzipSync(text)), record])).stderr, "");
    assert.deepEqual(pixelAt(await render(record), 4, 4), RED);
  });
});
