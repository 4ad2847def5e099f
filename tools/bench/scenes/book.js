// A book as a PDF, set as TeX sets one: kerned lines in an embedded font, links and an outline.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { pdfFile, stream } from "../../../tests/e2e/canvas/support/inputs.js";
import { root } from "../../../tests/e2e/support/paintwire.js";
import { seededRandom } from "../../../tests/e2e/support/random.js";

const FONT = "node_modules/@expo-google-fonts/cousine/400Regular/Cousine_400Regular.ttf";
const LINES = 45;
const LINE_LENGTH = 70;
const LINKS = 4;
const PAGES_PER_CHAPTER = 10;
const VOCABULARY = 20_000;
const FIRST_PAGE_OBJECT = 6;

function deflated(bytes) {
  return stream(deflateSync(bytes).toString("latin1"), "/Filter /FlateDecode");
}

function pageContents(random, words, number) {
  const lines = Array.from({ length: LINES }, () => {
    const line = [];
    while (line.join(" ").length < LINE_LENGTH) line.push(words[random(1 + random(words.length))]);
    return `[(${line.join(`)-${500 + random(100)}(`)})] TJ T*`;
  });
  return `BT /F 10 Tf 14 TL 60 720 Td (Page ${number}) Tj T* T* ${lines.join("\n")} ET`;
}

/** Its page tree is flat, as many writers make it, which is the slowest kind to search. */
export function book(count, seed) {
  const real = seededRandom(seed);
  const random = (limit) => Math.floor(real(limit));
  const letter = () => String.fromCharCode(97 + random(26));
  const words = Array.from({ length: VOCABULARY }, () =>
    Array.from({ length: 2 + random(8) }, letter).join(""),
  );
  const page = (at) => `${FIRST_PAGE_OBJECT + 2 * at} 0 R`;
  const link = (_, at) =>
    `<< /Subtype /Link /Border [0 0 0] /Rect [60 ${600 - 70 * at} 160 ${612 - 70 * at}]
    /Dest [${page(random(count))} /XYZ 60 400 null] >>`;
  const pages = Array.from({ length: count }, (_, at) => [
    `<< /Type /Page /Parent 2 0 R /Contents ${FIRST_PAGE_OBJECT + 2 * at + 1} 0 R
    /Annots [${Array.from({ length: LINKS }, link).join(" ")}] >>`,
    deflated(pageContents(random, words, at + 1)),
  ]);
  const firstChapter = FIRST_PAGE_OBJECT + 2 * count;
  const chapterCount = Math.ceil(count / PAGES_PER_CHAPTER);
  const chapters = Array.from({ length: chapterCount }, (_, at) => {
    const next = at + 1 < chapterCount ? `/Next ${firstChapter + at + 1} 0 R` : "";
    return `<< /Title (Chapter ${at + 1}) /Dest [${page(at * PAGES_PER_CHAPTER)} /Fit] ${next} >>`;
  });
  const file = pdfFile([
    "<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R >>",
    `<< /Type /Pages /Count ${count} /Kids [${pages.map((_, at) => page(at)).join(" ")}]
    /MediaBox [0 0 612 792] /Resources << /Font << /F 4 0 R >> >> >>`,
    `<< /First ${firstChapter} 0 R >>`,
    `<< /Type /Font /Subtype /TrueType /BaseFont /Cousine /Encoding /WinAnsiEncoding /FirstChar 32
    /LastChar 126 /Widths [${"600 ".repeat(95)}]
    /FontDescriptor << /FontName /Cousine /Flags 33 /FontFile2 5 0 R >> >>`,
    deflated(readFileSync(join(root, FONT))),
    ...pages.flat(),
    ...chapters,
  ]);
  return Buffer.from(file, "latin1");
}
