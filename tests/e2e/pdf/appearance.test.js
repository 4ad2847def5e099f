// What a PDF leaves to its reader: fonts that it does not embed, and annotations with no appearance.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect } from "paintwire";
import { drawPdf } from "paintwire/documents";
import { assertAlike, pixelAt, sharedServer } from "../canvas/support/helpers.js";
import { pdfFile, stream } from "../canvas/support/inputs.js";
import { render, root, run, snapshot, temporaryFolder } from "../support/paintwire.js";
import { compare, crop, overWhite } from "../support/pictures.js";

const folder = temporaryFolder();

function onePage({ contents = "", fonts = [], annotations = [], form = "", fontFile = "" }) {
  const names = fonts.map((font, at) => `/F${at} << /Type /Font ${font} >>`).join(" ");
  const resources = `/Resources << /Font << ${names} >> >>`;
  const references = annotations.map((_, at) => `${6 + at} 0 R`).join(" ");
  const file = pdfFile([
    `<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [${references}] ${form} >> >>`,
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R ${resources} /Annots [${references}] >>`,
    stream(contents),
    stream(fontFile),
    ...annotations.map((entries) => `<< /Type /Annot ${entries} >>`),
  ]);
  return Buffer.from(file, "latin1");
}

const descriptor = (name) =>
  `/FontDescriptor << /FontName /${name} /Flags 32 /FontBBox [0 -200 1000 900] >>`;
const latinFont = (name, width) =>
  `/Subtype /TrueType /BaseFont /${name} /Encoding /WinAnsiEncoding /FirstChar 32 /LastChar 126
  /Widths [${`${width} `.repeat(95)}] ${descriptor(name)}`;
const JAPANESE_FONT = `/Subtype /Type0 /BaseFont /MS-Gothic /Encoding /UniJIS-UCS2-H /DescendantFonts [<<
  /Type /Font /Subtype /CIDFontType2 /BaseFont /MS-Gothic ${descriptor("MS-Gothic")}
  /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>]`;

/** The share of a rect's pixels that are far from white. */
function ink(picture, ...rect) {
  const { data } = crop(picture, ...rect);
  const isInk = (_, at) => at % 4 === 0 && Math.min(...data.subarray(at, at + 3)) < 160;
  return (4 * data.filter(isInk).length) / data.length;
}

describe("PDF", () => {
  const shared = sharedServer();

  /** Draws a point to a pixel, and checks that a recording shows what a server does. */
  async function drawn(t, page) {
    const record = join(folder, "page.pwr");
    const published = await shared.open(t);
    for (const session of [published, await connect({ record })]) {
      await drawPdf(session, onePage(page), { scale: 1 });
      await session.commit();
      await session.close();
    }
    const picture = await snapshot(published.url);
    assert.ok(compare(await render(record), picture).largest <= 1);
    return picture;
  }

  test("a font that is not embedded has a substitute, which keeps to its widths", async (t) => {
    const names = ["Verdana", "Calibri-Bold", "Georgia", "NoSuchFont,Italic", "Tahoma"];
    const picture = await drawn(t, {
      fonts: names.map((name) => latinFont(name, 500)),
      contents: names
        .map((_, at) => `BT /F${at} 30 Tf 10 ${170 - 40 * at} Td (MMWW) Tj ET`)
        .join(" "),
    });
    for (const [row, name] of names.entries()) {
      for (const left of [10, 25, 40, 55])
        assert.ok(ink(picture, left, 40 * row, 15, 40) > 0.1, name);
      assert.equal(ink(picture, 76, 40 * row, 100, 40), 0, name);
    }
  });

  test("text in a substitute font clips to what it would fill", async (t) => {
    const fonts = ["/Subtype /Type1 /BaseFont /Times-Bold", latinFont("Verdana", 700)];
    const lines = (mode, after) =>
      fonts
        .map(
          (_, at) => `q BT /F${at} 60 Tf ${mode} Tr 9 ${30 + 90 * at} Td (Clip) Tj ET ${after} Q`,
        )
        .join(" ");
    const clipped = await drawn(t, { fonts, contents: lines(7, "0 0 200 200 re f") });
    assertAlike(t, clipped, await drawn(t, { fonts, contents: lines(0, "") }), {
      off: 96,
      percent: 0.1,
    });
  });

  test("an embedded font is drawn with its own glyphs", async (t) => {
    const path = "node_modules/@expo-google-fonts/cousine/700Bold/Cousine_700Bold.ttf";
    const picture = await drawn(t, {
      fontFile: readFileSync(join(root, path), "latin1"),
      fonts: [latinFont("Own", 600).replace("/Flags", "/FontFile2 5 0 R /Flags")],
      contents: "BT /F0 40 Tf 20 100 Td (Will) Tj ET",
    });
    const context = (await shared.open(t)).createOffscreenCanvas(200, 200).getContext("2d");
    Object.assign(context, { font: "bold 40px Cousine" }).fillText("Will", 20, 100);
    assertAlike(t, picture, overWhite(context.getImageData(0, 0, 200, 200)), {
      off: 32,
      percent: 0,
    });
  });

  test("characters that no font has are boxes, and one line names the fonts to install", async () => {
    const [file, record, config] = ["in.pdf", "out.pwr", "fonts.conf"].map((name) =>
      join(folder, name),
    );
    const contents = "BT /F0 40 Tf 20 90 Td <8acb6c4266f8> Tj ET";
    writeFileSync(file, onePage({ fonts: [JAPANESE_FONT], contents }));
    writeFileSync(config, "<fontconfig><cachedir>/nonexistent</cachedir></fontconfig>");
    const { code, stderr } = await run([join(root, "web-client/dist/draw.js"), file, record], {
      file: process.execPath,
      env: { FONTCONFIG_FILE: config },
    });
    assert.equal(code, 0);
    assert.match(stderr, /^paintwire: .*請 求 書.*install "MS Gothic".*Noto Sans CJK.*\n$/);
    const picture = await render(record, ["--scale", 0.75]);
    for (const left of [20, 60, 100]) assert.ok(ink(picture, left, 70, 40, 45) > 0.05);
  });

  test("empty buttons, notes and the borders of links show, unless they are hidden", async (t) => {
    const button = "/Subtype /Widget /FT /Btn /MK << /BC [1 0 0] /BG [0 1 0] >> /BS << /W 2 >>";
    const picture = await drawn(t, {
      annotations: [
        `${button} /T (box) /Rect [10 170 30 190]`,
        `${button} /T (radio) /Ff 32768 /Rect [50 170 70 190]`,
        "/Subtype /Text /C [1 1 0] /Contents (note) /Rect [90 166 114 190]",
        "/Subtype /Link /C [0 0 1] /Border [0 0 4] /Rect [130 170 190 190]",
        `${button} /T (hidden) /F 2 /Rect [10 10 30 30]`,
      ],
    });
    const colors = [
      [10, 10],
      [20, 20],
      [50, 10],
      [60, 20],
      [93, 20],
      [160, 10],
      [160, 20],
    ].map((at) => Buffer.from(pixelAt(picture, ...at)).toString("hex", 0, 3));
    assert.deepEqual(colors, [
      "ff0000",
      "00ff00",
      "ffffff",
      "00ff00",
      "ffff00",
      "0000ff",
      "ffffff",
    ]);
    assert.equal(ink(picture, 0, 40, 200, 160), 0);
  });

  for (const form of ["", "/NeedAppearances true"]) {
    test(`values and free text show in any script, and passwords do not, in a form with "${form}"`, async (t) => {
      const style = "/DA (/Helv 20 Tf 0 g)";
      const cyrillic = `<FEFF${"0416".repeat(6)}>`;
      const picture = await drawn(t, {
        form,
        annotations: [
          `/Subtype /Widget /FT /Tx /T (a) /V (MMMMMMM) ${style} /Rect [10 160 190 190]`,
          `/Subtype /Widget /FT /Tx /T (b) /V ${cyrillic} ${style} /Rect [10 120 190 150]`,
          `/Subtype /FreeText /Contents (MMMMMMM MMMMMMM) ${style} /Rect [10 50 190 110]`,
          `/Subtype /Widget /FT /Tx /Ff 8192 /T (c) /V ${cyrillic} ${style} /Rect [10 10 190 40]`,
        ],
      });
      assert.equal(ink(picture, 0, 160, 200, 40), 0);
      for (const top of [15, 55, 92, 115])
        assert.ok(ink(picture, 90, top, 30, 20) > 0.1, `at ${top}`);
    });
  }
});
