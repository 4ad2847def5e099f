// A PDF's large images, which travel as files.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import jpeg from "jpeg-js";
import { connect } from "paintwire";
import { drawPdf } from "paintwire/documents";
import { pixelAt } from "../canvas/support/helpers.js";
import { render, temporaryFolder } from "../support/paintwire.js";
import { pdfOf, stream } from "./support.js";

const [BLACK, WHITE, RED, BLUE] = [
  [0, 0, 0],
  [255, 255, 255],
  [255, 0, 0],
  [0, 0, 255],
];

/** A square whose top left quarter repeats the bytes `corner`, and whose rest repeats `rest`. */
function samples(side, bitsPerPixel, corner, rest) {
  const size = (side * bitsPerPixel) / 8;
  const bytes = Buffer.alloc(side * size, Buffer.from(rest));
  for (let y = 0; y < side / 2; y++) bytes.fill(Buffer.from(corner), y * size, (y + 0.5) * size);
  return bytes;
}

function image(side, entries, bytes) {
  const common = `/Subtype /Image /Width ${side} /Height ${side}`;
  return stream(bytes.toString("latin1"), `${common} ${entries}`);
}

const deflated = (side, entries, ...pattern) =>
  image(side, `${entries} /Filter /FlateDecode`, deflateSync(samples(side, ...pattern)));
const GREY = "/ColorSpace /DeviceGray /BitsPerComponent";
const RGB = "/ColorSpace /DeviceRGB /BitsPerComponent 8";
const jpegFile = (side) =>
  jpeg.encode({ width: side, height: side, data: samples(side, 32, [...RED, 0], [...BLACK, 0]) })
    .data;

/** Each has its objects, and the colours of its corner and its rest when it is filled in blue. */
const KINDS = {
  bits: (side) => [[deflated(side, `${GREY} 1`, 1, [0], [255])], BLACK, WHITE],
  mask: (side) => [[deflated(side, "/ImageMask true", 1, [0], [255])], BLUE, WHITE],
  JPEG: (side) => [[image(side, `${RGB} /Filter /DCTDecode`, jpegFile(side))], RED, BLACK],
  alpha: (side) => [
    [
      deflated(side, `${RGB} /SMask 4 0 R`, 24, RED, BLACK),
      deflated(side, `${GREY} 8`, 8, [255], [0]),
    ],
    RED,
    WHITE,
  ],
};

/** Draws object 3 over a whole page, checks the colours, and returns the recording's size. */
async function check([objects, corner, rest], options) {
  const record = join(temporaryFolder(), "image.pwr");
  const session = await connect({ record });
  const pages = [{ contents: "0 0 1 rg 200 0 0 200 0 0 cm /I Do" }];
  const bytes = pdfOf(pages, { resources: "/XObject << /I 3 0 R >>", objects });
  await drawPdf(session, bytes, { scale: 1, ...options });
  await session.commit();
  await session.close();
  const picture = await render(record);
  for (const [x, y, color] of [
    [95, 20, corner],
    [105, 20, rest],
    [20, 105, rest],
  ]) {
    const actual = pixelAt(picture, x, y);
    assert.ok(
      color.every((value, at) => Math.abs(value - actual[at]) < 12),
      `${actual} at ${x}, ${y}`,
    );
  }
  return statSync(record).size;
}

for (const [name, kind] of Object.entries(KINDS)) {
  test(`a large image stays small in a recording: ${name}`, async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    assert.ok((await check(kind(512))) < 512 * 512 * 0.1);
    assert.equal(warn.mock.callCount(), 0);
  });

  test(`an image that would not fit is reduced, and one line says so: ${name}`, async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    await check(kind(1088), { imageMemory: 1 });
    assert.match(
      warn.mock.calls[0].arguments[0],
      /an image has a lower resolution, to fit in 1 MiB/,
    );
  });
}

test("what there is of a JPEG that is cut short shows", async (t) => {
  t.mock.method(console, "warn", () => {});
  const whole = jpegFile(512);
  const cut = Buffer.concat([whole.subarray(0, whole.length - 500), Buffer.of(0xff, 0xd9)]);
  await check([[image(512, `${RGB} /Filter /DCTDecode`, cut)], RED, BLACK]);
});
