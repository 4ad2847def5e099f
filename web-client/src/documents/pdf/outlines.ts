// Text can be a clip in PDF, for which pdf.js needs its outlines. It has none for a substitute font.
import type { PDFPageProxy } from "pdfjs-dist";
import { Path2D } from "../../canvas/path2d.js";
import { Face } from "../../text/face.js";
import { DEFAULT_FONT, parseFont } from "../../text/font.js";
import { layOut } from "../../text/layout.js";

/** The members that we use of pdf.js's fonts. */
interface PdfFont {
  missingFile?: boolean;
  bold: boolean;
  italic: boolean;
  fallbackName: string;
  systemFontInfo?: { css: string };
}

/** In ems, with y pointing up. */
function outlineOf({ bold, italic, fallbackName, systemFontInfo }: PdfFont, text: string): Path2D {
  const style = `${italic ? "italic" : ""} ${bold ? "bold" : ""}`;
  const shorthand = parseFont(`${style} 1px ${systemFontInfo?.css ?? fallbackName}`, 1);
  const path = new Path2D();
  const runs = layOut(DEFAULT_FONT.with(shorthand ?? {}), text, false).blob?.runs ?? [];
  for (const { typeface, glyphs } of runs) {
    if (!(typeface instanceof Face)) continue;
    const scale = 1 / typeface.unitsPerEm;
    path.addPath(new Path2D(typeface.font.glyphToPath(glyphs[0])), { a: scale, d: scale });
  }
  return path;
}

/** Gives outlines to each substitute font of the page's document, as that is loaded. */
export function supplyOutlines({ commonObjs }: PDFPageProxy): void {
  const resolve = commonObjs.resolve.bind(commonObjs);
  commonObjs.resolve = (id: string, font?: PdfFont | null) => {
    if (font?.missingFile) {
      Object.defineProperties(font, {
        missingFile: { value: false },
        getPathGenerator: { value: (_: unknown, text: string) => outlineOf(font, text) },
      });
    }
    resolve(id, font);
  };
}
