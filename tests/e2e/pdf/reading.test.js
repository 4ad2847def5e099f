// What a PDF gives its readers besides pixels: text, pages, an outline and links.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect } from "paintwire";
import { drawPdf } from "paintwire/documents";
import { pixelAt, sharedServer } from "../canvas/support/helpers.js";
import { envelope, join as joinSession } from "../support/network/socket.js";
import { root, snapshot, temporaryFolder } from "../support/paintwire.js";
import { pdfOf, stream } from "./support.js";

const FONT_FILE = "node_modules/@expo-google-fonts/cousine/400Regular/Cousine_400Regular.ttf";
const hex = (text) => Buffer.from(text, "utf16le").swap16().toString("hex");

/** Makes the codes of "a", "b", "c" and so on mean these. */
function toUnicode(...meanings) {
  const pairs = meanings.map((text, at) => `<${(0x61 + at).toString(16)}> <${hex(text)}>`);
  return stream(`1 begincodespacerange <00> <ff> endcodespacerange
    ${pairs.length} beginbfchar ${pairs.join(" ")} endbfchar`);
}

/** /E is embedded and /T is of Type 3. In both, a glyph is half an em wide. */
function withFonts(contents, ...meanings) {
  const common = `/Type /Font /FirstChar 1 /LastChar 255 ${meanings.length ? "/ToUnicode 3 0 R" : ""}`;
  return pdfOf([{ contents }], {
    fonts: `/E << ${common} /Subtype /TrueType /BaseFont /Own /Encoding /WinAnsiEncoding
        /Widths [${"500 ".repeat(255)}] /FontDescriptor << /FontName /Own /Flags 32 /FontFile2 4 0 R >> >>
      /T << ${common} /Subtype /Type3 /FontMatrix [0.01 0 0 0.01 0 0] /FontBBox [0 0 50 80]
        /Widths [${"50 ".repeat(255)}] /Encoding << /Differences [12 /a12 97 /a97 /a98 /a99 /a100] >>
        /CharProcs << /a12 5 0 R /a97 5 0 R /a98 5 0 R /a99 5 0 R /a100 5 0 R >> >>
      /V << /Type /Font /Subtype /Type0 /BaseFont /Own /Encoding /UniJIS-UCS2-V /DescendantFonts [<<
        /Subtype /CIDFontType2 /BaseFont /Own /FontDescriptor << /FontName /Own /Flags 4 /FontFile2 4 0 R >>
        /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>`,
    resources:
      "/XObject << /Scan 6 0 R >> /ExtGState << /Mask << /SMask << /S /Alpha /G 7 0 R >> >> >>",
    objects: [
      toUnicode(...meanings),
      stream(readFileSync(join(root, FONT_FILE), "latin1")),
      stream("50 0 0 0 50 80 d1 0 0 50 80 re f"),
      stream(
        "\xc0",
        "/Subtype /Image /Width 1 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray",
      ),
      stream(
        "0 0 200 200 re f",
        "/Subtype /Form /BBox [0 0 200 200] /Group << /S /Transparency >>",
      ),
    ],
  });
}

describe("reading a PDF", () => {
  const shared = sharedServer();

  /** Draws a point to a unit. `find` gives the first rect of each match. */
  async function published(t, bytes) {
    const session = await shared.open(t);
    await drawPdf(session, bytes, { scale: 1 });
    await session.commit();
    return Object.assign(session, { find: (query) => find(session.url, query) });
  }

  async function find(url, query) {
    const address = `${url.replace("ws", "http")}/search.json?q=${encodeURIComponent(query)}`;
    return (await (await fetch(address)).json()).matches.map(({ rects }) => rects[0]);
  }

  /** The one match runs from `left` to `right`, along the baseline at y = 100. */
  function assertSpan(rects, left, right) {
    assert.equal(rects.length, 1);
    const [x, y, width, height] = rects[0];
    assert.deepEqual([x, x + width].map(Math.round), [left, right]);
    assert.ok(y > 75 && y < 90 && y + height > 100 && y + height < 110, `${rects[0]}`);
  }

  const line = (font, shown, state = "") => `BT ${state} /${font} 20 Tf 20 100 Td ${shown} ET`;
  const SCAN = "q 200 0 0 200 0 0 cm /Scan Do Q";
  const RECOGNIZED = line("E", "(word) Tj", "3 Tr");
  const BAR = "10 90 100 30 re f";

  for (const [name, contents, meanings, query, left, right] of [
    ["an embedded font", line("E", "[(one) -500 (two)] TJ"), [], "two", 60, 90],
    ["several operators", line("E", "(on) Tj 50 Tz (e t) Tj (wo) Tj"), [], "one two", 20, 65],
    ["spaced letters", line("E", "(word) Tj 0 Tc (s) Tj", "6 Tc"), [], "words", 20, 94],
    ["ligatures", line("E", "(abc) Tj"), ["o", "\ufb03", "ce"], "office", 20, 50],
    [
      "a span's actual text",
      line("E", "/Span << /ActualText (Th) >> BDC (#) Tj EMC (e) Tj"),
      [],
      "the",
      20,
      40,
    ],
    [
      "a span of several operators",
      line("E", "/Span << /ActualText (Th) >> BDC (#) Tj (#) Tj EMC (e) Tj"),
      [],
      "the",
      20,
      50,
    ],
    ["an accent of its own", line("E", "[(caf\xb4) 500 (es)] TJ"), [], "cafés", 20, 70],
    ["an accent that stands alone", line("E", "(a \xa8 b) Tj"), [], "¨", 40, 50],
    ["an accent for an apostrophe", line("E", "(it\xb4s) Tj"), [], "it's", 20, 60],
    ["glyphs that say nothing", line("E", "(ab) Tj (bc) Tj"), ["on", "", "e"], "one", 20, 60],
    [
      "a larger line just above",
      `BT /E 60 Tf 20 125 Td (w) Tj ET ${line("E", "(word) Tj")}`,
      [],
      "word",
      20,
      60,
    ],
    ["gaps that are filled later", line("E", "[(x) -1000 (y) 1250 (=)] TJ"), [], "x = y", 20, 60],
    ["right-to-left script", line("E", "(dcba) Tj"), [..."שלום"], "שלום", 20, 60],
    ["a Type 3 font", line("T", "(abc) Tj"), [..."xyz"], "yz", 30, 50],
    ["TeX's bitmap ligatures", line("T", "(\\014b) Tj"), [], "fib", 20, 40],
    ["stroked glyphs", line("E", "(word) Tj", "2 Tr"), [], "word", 20, 60],
    ["a soft mask", `/Mask gs ${line("E", "(word) Tj")}`, [], "word", 20, 60],
    ["recognized text over a scan", `${SCAN} ${RECOGNIZED}`, [], "word", 20, 60],
    ["recognized text under a scan", `${RECOGNIZED} ${SCAN}`, [], "word", 20, 60],
  ]) {
    test(`text is found where it stands, with ${name}`, async (t) => {
      const session = await published(t, withFonts(contents, ...meanings));
      assertSpan(await session.find(query), left, right);
    });
  }

  test("the lines of a skewed scan stay apart, and keep their letters", async (t) => {
    const words = "one two six ten one toe sit tan".split(" ");
    const placed = words.map((word, at) => {
      const [x, y] = [10 + 40 * (at % 4), 100 - 8 * (at % 4) - 24 * (at >> 2)];
      return `BT 3 Tr /E 20 Tf ${x} ${y} Td (${word}) Tj ET`;
    });
    const { find } = await published(t, withFonts(`${SCAN} ${placed.join(" ")}`));
    assert.equal((await find(words.join(" "))).length, 1);
  });

  test("knockout groups keep the text that shows", async (t) => {
    const boxes = [0, 1, 2, 3, 4].map((at) => `${at / 5} 0 1 rg ${3 * at} 0 9 9 re f`).join(" ");
    const group = stream(
      `q /Half gs ${boxes} Q BT /F 9 Tf 20 2 Td (shown) Tj 80 0 Td (secret) Tj ET 95 0 60 12 re f`,
      "/Subtype /Form /BBox [0 0 200 12] /Group << /S /Transparency /K true >>",
    );
    const resources = "/XObject << /G 3 0 R >> /ExtGState << /Half << /ca 0.5 >> >>";
    const contents = "/G Do 1 0 0 1 0 20 cm ".repeat(8);
    const { find } = await published(t, pdfOf([{ contents }], { resources, objects: [group] }));
    assert.deepEqual([(await find("shown")).length, (await find("secret")).length], [8, 0]);
  });

  test("the names of variants and ligatures say what they stand for", async (t) => {
    const fonts = `/N << /Type /Font /Subtype /Type1 /BaseFont /Own /FirstChar 97 /LastChar 99
      /Widths [500 500 500] /Encoding << /Differences [97 /a.sc /c_t /one.oldstyle] >> >>`;
    const session = await published(t, pdfOf([{ contents: line("N", "(abc) Tj") }], { fonts }));
    assertSpan(await session.find("act1"), 20, 50);
  });

  test("a tick in Zapf Dingbats says that it is one", async (t) => {
    const fonts = "/Z << /Type /Font /Subtype /Type1 /BaseFont /ZapfDingbats >>";
    const session = await published(t, pdfOf([{ contents: line("Z", "(4) Tj") }], { fonts }));
    assertSpan(await session.find("✔"), 20, 37);
  });

  test("a missing font whose codes are Unicode has all of its letters drawn", async (t) => {
    const fonts = `/U << /Type /Font /Subtype /Type0 /BaseFont /Arial /Encoding /Identity-H
      /DescendantFonts [<< /Subtype /CIDFontType2 /BaseFont /Arial /FontDescriptor << /FontName /Arial >> >>] >>`;
    const contents = `BT /U 200 Tf 0 20 Td <${hex("█")}> Tj ET`;
    const { url } = await published(t, pdfOf([{ contents }], { fonts }));
    assert.deepEqual(pixelAt(await snapshot(url), 50, 120), [0, 0, 0, 255]);
  });

  test("vertical text is found down its column", async (t) => {
    const contents = `BT /V 20 Tf 100 180 Td <${hex("縦書きの本")}> Tj ET`;
    const rects = await (await published(t, withFonts(contents))).find("書きの");
    assert.equal(rects.length, 1);
    const [x, y, width, height] = rects[0];
    assert.deepEqual([x + width / 2, y, height].map(Math.round), [100, 40, 60]);
  });

  test("text that a bar or a clip hides is not found, even if it is invisible anyway", async (t) => {
    for (const contents of [
      `${line("E", "(word) Tj")} ${BAR}`,
      `${line("T", "(abcd) Tj")} ${BAR}`,
      `${SCAN} ${RECOGNIZED} ${BAR}`,
      `${RECOGNIZED} ${SCAN} ${BAR}`,
      `${RECOGNIZED} ${SCAN} q 100 0 0 30 10 90 cm /Scan Do Q`,
      `${RECOGNIZED} ${SCAN} 30 w 10 105 m 110 105 l S`,
      `q 0 0 9 9 re W n ${RECOGNIZED} Q ${SCAN}`,
    ]) {
      const session = await published(t, withFonts(contents));
      assert.deepEqual(
        [await session.find("word"), await session.find("abcd")],
        [[], []],
        contents,
      );
    }
  });

  test("text that an annotation blacks out is not found, and the rest is", async (t) => {
    for (const marks of [
      "/Subtype /Square /IC [0 0 0]",
      "/Subtype /Highlight /C [0 0 0] /QuadPoints [10 120 70 120 10 90 70 90]",
    ]) {
      const entries = `/Annots [<< /Rect [10 90 70 120] ${marks} >>]`;
      const contents = line("F", "[(word) -2000 (rest)] TJ");
      const { find } = await published(t, pdfOf([{ contents, entries }]));
      assert.deepEqual([(await find("word")).length, (await find("rest")).length], [0, 1], marks);
    }
  });

  test("the characters in a field's cells make one word", async (t) => {
    const field = `<< /Subtype /Widget /FT /Tx /T (a) /V (2718) /Ff ${2 ** 24} /MaxLen 6
      /DA (/Helv 12 Tf) /Rect [10 90 190 110] >>`;
    const catalog = "/AcroForm << /Fields [3 0 R] >>";
    const bytes = pdfOf([{ entries: "/Annots [3 0 R]" }], { catalog, objects: [field] });
    assert.equal((await (await published(t, bytes)).find("2718")).length, 1);
  });

  test("a thin line is as thin as the file says, once one zooms in", async (t) => {
    const { url } = await published(t, pdfOf([{ contents: "0.5 w 0 190 m 99 190 l S" }]));
    const picture = await snapshot(url, ["--rect=0,0,20,20", "--scale=8"]);
    const column = [77, 78, 81, 82].map((y) => pixelAt(picture, 80, y)[0]);
    assert.deepEqual(column, [255, 0, 0, 255]);
  });

  test("a recording has the text of fields and of free text, but not of passwords", async () => {
    const field = (entries, y) =>
      `<< /Subtype /Widget /FT /Tx /DA (/Helv 12 Tf) /Rect [10 ${y} 190 ${y + 20}] ${entries} >>`;
    const objects = [
      field("/T (a) /V (Amsterdam)", 170),
      field(`/T (b) /V <feff${hex("Москва")}>`, 130),
      "<< /Subtype /FreeText /DA (/Helv 12 Tf) /Contents (Remark) /Rect [10 90 190 110] >>",
      field("/T (c) /Ff 8192 /V (Secret)", 50),
      field(`/T (d) /Ff 4096 /V (${"A long answer. ".repeat(12)}Last)`, 10),
    ];
    const bytes = pdfOf([{ entries: "/Annots [3 0 R 4 0 R 5 0 R 6 0 R 7 0 R]" }], {
      catalog: "/AcroForm << /Fields [3 0 R 4 0 R 6 0 R 7 0 R] >>",
      objects,
    });
    const record = join(temporaryFolder(), "form.pwr");
    const session = await connect({ record });
    await drawPdf(session, bytes, { scale: 1 });
    await session.commit();
    await session.close();
    await shared.server.publish(record, "form");
    const rows = [];
    for (const word of ["Amsterdam", "Москва", "Remark", "Secret", "Last"]) {
      const rects = await find(shared.server.socketUrl("form"), word);
      rows.push(rects.map(([, y]) => Math.floor(y / 40)));
    }
    assert.deepEqual(rows, [[0], [1], [2], [], [4]]);
  });

  const link = (y, target) => `<< /Subtype /Link /Rect [10 ${y} 90 ${y + 10}] ${target} >>`;
  const links = [
    "/Dest [@2 /XYZ 30 150 null]",
    "/A << /S /GoTo /D (named) >>",
    "/A << /S /Named /N /NextPage >>",
    "/A << /S /URI /URI (https://example.org/) >>",
    "/Dest (absent)",
  ].map((target, at) => link(20 * at, target));
  const BOOK = pdfOf(
    [
      { entries: `/Annots [${links.join(" ")}]`, contents: "1 0 0 rg 100 0 100 200 re f" },
      { entries: "/MediaBox [0 0 100 200]" },
      { entries: "/Rotate 90" },
    ],
    {
      catalog: `/Outlines << /First 3 0 R >> /PageLabels << /Nums [0 << /S /r >> 2 << /S /D /St 3 >>] >>
        /Names << /Dests << /Names [(named) [@3 /FitV 70]] >> >>`,
      objects: [
        "<< /Title (One\\r) /Dest [@1 /Fit] /First 4 0 R /Next 5 0 R >>",
        `<< /Title <feff${hex("Два")}> /Dest [@2 /FitH 120] >>`,
        "<< /Title (Three) /Dest (named) >>",
      ],
    },
  );

  test("pages have their places and labels, and the outline its targets", async (t) => {
    const { pages, outline } = await published(t, BOOK);
    assert.deepEqual(pages, [
      { x: 0, y: 0, width: 200, height: 200, label: "i" },
      { x: 50, y: 216, width: 100, height: 200, label: "ii" },
      { x: 0, y: 432, width: 200, height: 200 },
    ]);
    const two = { title: "Два", link: "#page=2&top=80", children: [] };
    assert.deepEqual(outline, [
      { title: "One", link: "#page=1", children: [two] },
      { title: "Three", link: "#page=3&top=70", children: [] },
    ]);
  });

  test("links lead to their places, and one that leads nowhere is left out", async (t) => {
    const socket = await joinSession((await published(t, BOOK)).url, { viewer: true });
    t.after(() => socket.terminate());
    const text = { id: 1, area: { width: 200, height: 200 } };
    socket.send(envelope("view", { viewport: { scale: 1 }, text }));
    let update;
    do update = (await socket.next()).value;
    while (!update.text);
    assert.deepEqual(
      update.text.links.map(({ rect, link }) => [rect.y, link]),
      [
        [190, "#page=2&left=30&top=50"],
        [170, "#page=3&top=70"],
        [150, "#page=2"],
        [130, "https://example.org/"],
      ],
    );
  });

  test("with a preview, the first page shows above blank sheets before the rest are read", async (t) => {
    const session = await shared.open(t);
    const commit = session.commit.bind(session);
    let [pagesRead, early] = [0];
    session.commit = async () => {
      const before = pagesRead;
      await commit();
      early ??= { before, picture: await snapshot(session.url) };
    };
    const progress = (done) => (pagesRead = done);
    await drawPdf(session, BOOK, { scale: 1, preview: true, progress });
    assert.equal(early.before, 0);
    assert.deepEqual(pixelAt(early.picture, 150, 100), [255, 0, 0, 255]);
    assert.deepEqual(pixelAt(early.picture, 100, 600), [255, 255, 255, 255]);
    assert.equal(session.canvases.length, 1);
    await commit();
  });
});
