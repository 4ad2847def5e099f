// Font files of each kind, and the order in which fonts are chosen.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { registerFont } from "paintwire";
import { root } from "../support/paintwire.js";
import { recordingSession } from "./support/recordings.js";

const { session } = await recordingSession();
const context = session.createOffscreenCanvas().getContext("2d");
const widthOf = (font, text = "Awesome!") =>
  Object.assign(context, { font }).measureText(text).width;
const packaged = (path) => join(root, "node_modules", path);
const [mono, serifBold] = [
  "cousine/400Regular/Cousine_400Regular",
  "tinos/700Bold/Tinos_700Bold",
].map((name) => readFileSync(packaged(`@expo-google-fonts/${name}.ttf`)));
/** Eight letters of Courier, which are 1229 of 2048 units wide. */
const MONO_WIDTH = (8 * 30 * 1229) / 2048;

/** A TrueType collection. Table offsets count from the start of the whole file. */
function collect(fonts) {
  const header = Buffer.alloc(12 + 4 * fonts.length);
  header.write("ttcf\0\x01\0\0", "latin1");
  header.writeUInt32BE(fonts.length, 8);
  let start = header.length;
  const moved = fonts.map((font, index) => {
    const copy = Buffer.from(font);
    for (let at = 20; at < 12 + 16 * font.readUInt16BE(4); at += 16)
      copy.writeUInt32BE(font.readUInt32BE(at) + start, at);
    header.writeUInt32BE(start, 12 + 4 * index);
    start += font.length;
    return copy;
  });
  return Buffer.concat([header, ...moved]);
}

for (const kind of ["woff", "woff2"]) {
  test(`a ${kind} font is ready as soon as it is registered`, () => {
    registerFont(packaged(`@fontsource/cousine/files/cousine-latin-400-normal.${kind}`), {
      family: kind,
    });
    assert.equal(widthOf(`30px ${kind}`), MONO_WIDTH);
  });
}

test("every face of a collection is registered, with its own weight", () => {
  registerFont(collect([mono, serifBold]), { family: "Pair" });
  assert.equal(widthOf("30px Pair"), MONO_WIDTH);
  assert.equal(widthOf("bold 30px Pair"), widthOf("bold 30px Times"));
});

test("a variable font of the system takes any weight", () => {
  const widths = [300, 450, 451, 800].map((weight) => widthOf(`${weight} 300px Inter`));
  assert.ok(
    widths.every((width, at) => at === 0 || width > widths[at - 1]),
    `${widths}`,
  );
});

test("a character that a font lacks comes from the next one", () => {
  assert.equal(
    widthOf("30px woff, Arial", "iЖ"),
    widthOf("30px woff", "i") + widthOf("30px Arial", "Ж"),
  );
});

test("a registered font comes before a bundled one, even for text that was already measured", () => {
  assert.equal(widthOf("30px Helvetica").toFixed(2), "139.51");
  registerFont(mono, { family: "helvetica" });
  assert.equal(widthOf("30px Helvetica"), MONO_WIDTH);
});

test("what is not a font is refused by name", () => {
  assert.throws(() => registerFont(Buffer.from("<html>")), /not a whole TTF/);
  assert.throws(() => registerFont(Buffer.from("wOF2 and no more")), /cannot unpack the WOFF font/);
});
