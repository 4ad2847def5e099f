import { PaintBit } from "./format.js";
import { Box, type Matrix } from "./matrix.js";
import type { WordBuffer } from "./word-buffer.js";

/** In canvas pixels. Rects that merely abut might both miss a pixel whose centre is on their edge. */
const OVERLAP = Box.SLACK / 2;

/** Makes the DrawRect op at `start`, the last in `out`, meet its neighbours with no seam at any zoom. */
export function snapRect(out: WordBuffer, start: number, matrix: Readonly<Matrix>): void {
  out.ints[start + 1] &= ~PaintBit.Antialias;
  out.length -= 4;
  const [left, top, right, bottom] = out.floats.subarray(out.length, out.length + 4);
  const box = new Box().set(left, top, right, bottom);
  if (!box.isEmpty) box.outset(OVERLAP / matrix.largestStretch);
  out.rect(box.left, box.top, box.right, box.bottom);
}
