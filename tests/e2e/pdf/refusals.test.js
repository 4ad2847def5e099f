// PDFs that are locked, damaged, or would take any amount of time or memory.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { connect } from "paintwire";
import { drawPdf } from "paintwire/documents";
import { root, run, temporaryFolder } from "../support/paintwire.js";
import { pdfOf, stream } from "./support.js";

const TEXT = { contents: "BT /F 20 Tf 20 100 Td (Fine) Tj ET" };
const record = { write() {} };

async function draw(bytes, options) {
  const session = await connect({ record });
  await drawPdf(session, bytes, options);
  return session;
}

/** Each of 40 levels uses the one below twice. `wrap` makes a level from the one below. */
function doubling(wrap) {
  return Array.from({ length: 40 }, (_, at) => wrap(at === 39 ? undefined : `${4 + at} 0 R`));
}

const endlessForms = pdfOf([TEXT, { contents: "/X Do" }], {
  resources: "/XObject << /X 3 0 R >>",
  objects: doubling((next) =>
    stream(
      next ? "/X Do /X Do" : "",
      `/Subtype /Form /BBox [0 0 9 9] /Resources << /XObject << /X ${next ?? "null"} >> >>`,
    ),
  ),
});

test("a page that would never be parsed is refused, and the session is left as it was", async () => {
  const session = await connect({ record });
  await drawPdf(session, pdfOf([TEXT]));
  const before = [session.canvases, session.pages];
  await assert.rejects(drawPdf(session, endlessForms, { pageSeconds: 1 }), /takes over 1 s/);
  assert.deepEqual([session.canvases, session.pages], before);
  assert.equal((await draw(pdfOf([TEXT, TEXT]))).pages.length, 2);
});

test("a page that would never be drawn is refused", async () => {
  const pattern = (next) =>
    stream(
      next ? "/Pattern cs /P scn 0 0 9 9 re f 1 0 0 1 1 1 cm 0 0 9 9 re f" : "0 0 1 1 re f",
      `/PatternType 1 /PaintType 1 /TilingType 1 /BBox [0 0 9 9] /XStep 9 /YStep 9
      /Resources << /Pattern << /P ${next ?? "null"} >> >>`,
    );
  const bytes = pdfOf([{ contents: "/Pattern cs /P scn 0 0 99 99 re f" }], {
    resources: "/Pattern << /P 3 0 R >>",
    objects: doubling(pattern),
  });
  await assert.rejects(draw(bytes, { pageSeconds: 1 }), /takes over 1 s/);
});

test("the command names a page that needs too much memory, and writes nothing", async () => {
  // Each pair of bytes of the run-length filter stands for 128 spaces: 1 GiB in all.
  const contents = deflateSync(Buffer.alloc(2 ** 24, "\x81 ", "latin1")).toString("latin1");
  const [file, target] = ["in.pdf", "out.pwr"].map((name) => join(temporaryFolder(), name));
  writeFileSync(file, pdfOf([TEXT, { contents, filter: "[/FlateDecode /RunLengthDecode]" }]));
  const command = [join(root, "web-client/dist/draw.js"), file, target, "--page-memory", 200];
  const { code, stderr } = await run(command, { file: process.execPath });
  assert.equal(code, 1);
  assert.match(stderr, /^paintwire-draw: cannot draw .*: page 2 needs over 200 MiB.*\n$/);
  assert.ok(!existsSync(target));
});

test("an image of too many pixels, and too little data to reduce, is refused by its size", async () => {
  const rows = deflateSync(Buffer.alloc(1000)).toString("latin1");
  const entries = "/Width 16000 /Height 9000 /BitsPerComponent 1 /ColorSpace /DeviceGray";
  const bytes = pdfOf([{ contents: "99 0 0 99 0 0 cm /I Do" }], {
    resources: "/XObject << /I 3 0 R >>",
    objects: [stream(rows, `/Subtype /Image ${entries} /Filter /FlateDecode`)],
  });
  await assert.rejects(draw(bytes), /page 1: an image of 16000 by 9000 is over the limit/);
});

test("a locked file says what it needs", async () => {
  const locked = (entries) =>
    Buffer.from(`${pdfOf([TEXT])}`.replace("/Root", `/ID [(a) (a)] /Encrypt << ${entries} >> $&`));
  const key = `<${"5a".repeat(32)}>`;
  const byPassword = locked(`/Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key}`);
  await assert.rejects(draw(byPassword), /it needs a password; give it with --password/);
  await assert.rejects(draw(byPassword, { password: "guess" }), /the password is wrong/);
  await assert.rejects(draw(locked("/Filter /Adobe.PubSec /V 1")), /with a certificate/);
});

test("a file that cannot be opened says why", async () => {
  const whole = pdfOf([TEXT, TEXT]);
  await assert.rejects(draw(whole.subarray(0, 40)), /it is cut short/);
  await assert.rejects(draw(Buffer.from("%PDF-1.4\nwords\n%%EOF")), /it is damaged \(.+\)/);
  await assert.rejects(draw(pdfOf([])), /it has no pages/);
});

test("damage that can be read past is told in one line, and a whole file has none", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const broken = { contents: "not deflated", filter: "/FlateDecode" };
  await draw(Buffer.concat([pdfOf([TEXT, TEXT]), Buffer.alloc(4096)]));
  assert.equal((await draw(pdfOf([TEXT, broken, TEXT, broken]))).pages.length, 4);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /parts of pages 2, 4 may be missing \(.*flate/);
});
