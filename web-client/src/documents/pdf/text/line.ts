// Where the glyphs of one text operator stand, and what they say.
import type { PdfGlyph, ShownText, TextState } from "./graphics.js";

/** Measured along the baseline, in text space. The lists have an item for each glyph. */
export interface Line {
  glyphs: PdfGlyph[];
  offsets: number[];
  advances: number[];
  clusters: string[];
  /** Where the next operator's text starts. */
  end: number;
}

/** In ems. Wider character spacing sets the columns of a table, and not the letters of a word. */
const MAX_TRACKING = 0.5;
/** Ligatures, and forms that depend on a letter's neighbours or on the direction of the line. */
const PRESENTATION_FORM = /[\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]/g;
/** TeX's bitmap fonts have only codes, and its two encodings put the ligatures at these. */
const TEX_LIGATURES = new Map(
  ["ff", "fi", "fl", "ffi", "ffl"].flatMap((text, at) => [
    [String.fromCharCode(0x0b + at), text],
    [String.fromCharCode(0x1b + at), text],
  ]),
);

function textOf({ unicode }: PdfGlyph, isType3: boolean): string {
  if (unicode.length === 1 && unicode >= " " && unicode <= "~") return unicode;
  return (
    (isType3 && TEX_LIGATURES.get(unicode)) ||
    unicode
      .replace(PRESENTATION_FORM, (form) => form.normalize("NFKC").trim())
      .replace(/[\t\n\r]/g, " ")
      .replace(/\p{Cc}/gu, "\ufffd")
  );
}

/** Follows section 9.4.4 of the PDF specification. Vertical text is measured downwards. */
export function layOutLine(shown: ShownText, state: TextState): Line {
  const { font, fontSize, charSpacing, wordSpacing } = state;
  const scale = fontSize * state.fontMatrix[0];
  const forwards = font.vertical ? -1 : 1;
  const spacingScale = forwards * state.fontDirection;
  // Between only two glyphs, Ghostscript uses character spacing for the gap between words.
  const isTracked = shown.length > 2 && charSpacing < MAX_TRACKING * fontSize;
  const tracking = isTracked ? Math.max(0, spacingScale * charSpacing) : 0;
  const line: Line = { glyphs: [], offsets: [], advances: [], clusters: [], end: 0 };
  for (const glyph of shown) {
    if (typeof glyph === "number") {
      line.end -= (forwards * glyph * fontSize) / 1000;
      continue;
    }
    const width = scale * (font.vertical && glyph.vmetric ? -glyph.vmetric[0] : glyph.width);
    line.glyphs.push(glyph);
    line.offsets.push(line.end);
    line.advances.push(Math.abs(width) + tracking);
    line.clusters.push(textOf(glyph, font.isType3Font));
    line.end += width + spacingScale * (charSpacing + (glyph.isSpace ? wordSpacing : 0));
  }
  return line;
}
