// Skia's side of the comparisons: CanvasKit replaying a picture that it has already parsed.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kit, record } from "../../../tests/e2e/drawings/kit.js";
import { createSurface } from "../../../tests/e2e/support/content/skia.js";
import { temporaryFolder } from "../../../tests/e2e/support/paintwire.js";
import { fastest } from "../support/measure.js";

// With the default limit Skia would decode a page's photos again on every run.
kit.setDecodeCacheLimitBytes(2 ** 30);

export const FRAME = { width: 1920, height: 1080 };

/** Times `draw` on a surface that starts empty. */
export function timeCanvasKit({ width, height }, draw) {
  const surface = createSurface(width, height);
  const { canvas } = surface;
  canvas.clear(kit.TRANSPARENT);
  const timing = fastest(() => draw(canvas));
  const picture = surface.read();
  surface.free();
  return { ...timing, picture };
}

/** Records a frame into a new `.skp` file. */
export function recordFile({ width, height }, draw) {
  const recorded = record(width, height, draw);
  const file = join(temporaryFolder(), "frame.skp");
  writeFileSync(file, recorded.serialize());
  recorded.delete();
  return file;
}

/** Times CanvasKit on the picture that it reads from a file. */
export function timeFile(size, file) {
  const picture = kit.MakePicture(readFileSync(file));
  const timing = timeCanvasKit(size, (canvas) => {
    canvas.clear(kit.TRANSPARENT);
    canvas.drawPicture(picture);
  });
  picture.delete();
  return { ...timing, file };
}

export const recordAndTime = (draw) => timeFile(FRAME, recordFile(FRAME, draw));
