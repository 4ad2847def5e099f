// A page of prose whose last line grows, as in an editor.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fill, font, INK, kit, record } from "../../drawings/kit.js";
import { temporaryFolder } from "../paintwire.js";

export const SENTENCE = "Pack my box with five dozen liquor jugs, and send it by the night train. ";

/** Writes the page with `count` characters typed and a caret after them. Returns the file. */
export function writeTypedPage(count) {
  const [type, ink] = [font(16), fill(INK)];
  const typed = SENTENCE.slice(0, count);
  const end = type.getGlyphWidths(type.getGlyphIDs(typed)).reduce((sum, width) => sum + width, 20);
  const page = record(800, 600, (canvas) => {
    canvas.drawColor(kit.WHITE);
    // Lines start at every phase, so the viewer comes to hold each mask of the sentence.
    for (let line = 0; line < 20; line++) {
      canvas.drawText(SENTENCE, 20 + line / 4, 30 + 22 * line, ink, type);
    }
    canvas.drawText(typed, 20, 470, ink, type);
    canvas.drawRect([Math.round(end) + 1, 456, Math.round(end) + 2, 474], ink);
  });
  const file = join(temporaryFolder(), "page.skp");
  writeFileSync(file, page.serialize());
  return file;
}
