// The thread in which pdf.js parses files. See parser.ts.
import { readFileSync } from "node:fs";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { DOMMatrix } from "../../dom/dom-matrix.js";
import { ImageEncoder, type ParserClasses } from "./images/encoder.js";
import { importPdfJs, installPolyfills } from "./polyfills.js";

interface ParserModule extends ParserClasses {
  WorkerMessageHandler: { initializeFromPort(port: MessagePort): void };
}

const SPAN_ID = 'args[1] instanceof Dict ? args[1].get("MCID") : null';
const SPAN_TEXT = `args[1] instanceof Dict && typeof args[1].get("ActualText") === "string"
  ? stringToPDFString(args[1].get("ActualText")) : null`;
const MAPPED_TEXT = "let unicode = this.toUnicode.get(charcode)";
const NAMED_GLYPH = "let unicode = glyphsUnicodeMap[glyphName]";
const NAMED_DINGBAT =
  "(/Dingbats/.test(properties.name) ? getDingbatsGlyphsUnicode()[glyphName] : undefined)";
const LISTED_NAME = `toUnicode.set(+charcode, String.fromCharCode(unicode));
        continue;
      }`;
const COMPOSED_NAME = `const parts = glyphName.split(".")[0].split("_")
    .map((part) => getUnicodeForGlyph(part, glyphsUnicodeMap));
  if (/[._]/.test(glyphName) && parts.every((part) => part > 0 && part <= 0x10ffff)) {
    toUnicode.set(+charcode, String.fromCodePoint(...parts));
    continue;
  }`;

/** Changes for which pdf.js has no option. A release that one does not fit works without it. */
const PATCHES = [
  // It passes on only the id of a marked span, and we need the text that the span stands for.
  [SPAN_ID, `${SPAN_ID}, ${SPAN_TEXT}`],
  // It reads a page a second time to find the words under each link, which we have no use for.
  ["(annotation.overlaysTextContent && isVisible)", "(false)"],
  // It draws Zapf Dingbats, but takes their codes for their text, so that a tick says "4".
  [NAMED_GLYPH, `${NAMED_GLYPH} ?? ${NAMED_DINGBAT}`],
  // It cannot read the names of variants and of most ligatures, such as one.oldstyle and c_t.
  [LISTED_NAME, `${LISTED_NAME} ${COMPOSED_NAME}`],
  // Where one glyph says a whole cluster, the others say nothing, and it gives their codes instead.
  [`${MAPPED_TEXT} || charcode`, `${MAPPED_TEXT} ?? charcode`],
  // It draws every glyph of a missing font, but outlines.ts hides from it that a font is missing.
  ["let isInFont = ", "let isInFont = this.missingFile || "],
];

function loadParser(path: string): Promise<ParserModule> {
  let source = readFileSync(path, "utf8");
  for (const [before, after] of PATCHES) source = source.replace(before, after);
  source += "\nexport { JpegStream, PartialEvaluator, PDFImage };\n//# sourceURL=pdf.worker.mjs";
  const encoded = Buffer.from(source).toString("base64");
  return importPdfJs(`data:text/javascript;base64,${encoded}`);
}

const port = parentPort as MessagePort;
installPolyfills();
Object.assign(globalThis, { DOMMatrix });
const images = new ImageEncoder();
// pdf.js tells of the damage that it skips only on the console.
console.log = console.warn = (warning: string) => {
  images.warnings++;
  port.postMessage({ warning });
};
const parser = await loadParser(workerData);
images.attach(parser);
parser.WorkerMessageHandler.initializeFromPort(port);
port.on("message", ({ maxPixels }) => {
  if (maxPixels) images.maxPixels = maxPixels;
});
