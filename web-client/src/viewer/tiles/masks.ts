// Batches of glyph masks, as in docs/reference/tile-coding.md.

import { viewOf } from "../../base/bytes.js";
import { clamp } from "../../base/math.js";
import { check, type Decompress } from "./format.js";
import { zigzagDecode } from "./range-decoder.js";

export const PHASES = 4;

export interface Mask {
  id: number;
  advance: number;
  left: number;
  top: number;
  width: number;
  height: number;
  coverage: Uint8Array;
}

const BATCH_HEADER_BYTES = 8;
const HEADER_BYTES = 13;
const MAX_BATCH_BYTES = 2 ** 22;
const MARGIN = 2;
const NOTHING = { advance: 0, left: 0, top: 0, width: 0, height: 0 };

const row = new Uint8Array(255 + 2 * MARGIN);

/** How much of the coverage of `row[at]` lies in the last `shift` quarters of that pixel. */
function spill(at: number, shift: number): number {
  const left = row[at - 1];
  const alpha = row[at];
  const right = row[at + 1];
  const low = Math.min(left, right);
  const high = Math.max(left, right);
  if (alpha <= low || alpha === high || alpha === 255) return (alpha * shift) >> 2;
  if (alpha > high) {
    const start = (((255 - alpha) * (right + 1)) / (left + right + 2)) | 0;
    return clamp(start + alpha - 255 + ((255 * shift) >> 2), 0, alpha);
  }
  const room = ((high - low) * shift) >> 2;
  const uneven = right > left ? Math.min(alpha - low, room) : Math.max(alpha - high + room, 0);
  return ((low * shift) >> 2) + uneven;
}

/** Adds to the mask's residuals what its sibling predicts. */
function restore(mask: Mask, sibling: Mask, shift: number): void {
  const { width, height, coverage } = mask;
  const start = sibling.left - Number(sibling.id > mask.id) - mask.left + MARGIN;
  for (let y = 0, at = 0; y < height; y++) {
    const siblingY = y + mask.top - sibling.top;
    for (let x = 0; x < width + 2 * MARGIN; x++) {
      const inside =
        siblingY >= 0 && siblingY < sibling.height && x >= start && x - start < sibling.width;
      row[x] = inside ? sibling.coverage[siblingY * sibling.width + x - start] : 0;
    }
    let carried = spill(MARGIN - 1, shift);
    for (let x = MARGIN; x < MARGIN + width; x++, at++) {
      const spilled = spill(x, shift);
      const alpha = row[x] + carried;
      coverage[at] += clamp(alpha - spilled, 0, 255);
      carried = row[x] === 255 ? spilled : clamp(alpha - coverage[at], 0, row[x]);
    }
  }
}

/** Adds the batch's masks to `masks`, and returns their ids. Throws if it is damaged. */
export function readMasks(data: Uint8Array, masks: Map<number, Mask>, decompress: Decompress) {
  const intact = (condition: boolean) => check(condition, "has a damaged batch of masks");
  const body = decompress(data, MAX_BATCH_BYTES);
  intact(body.length >= BATCH_HEADER_BYTES);
  const count = viewOf(body).getUint32(0, true);
  const plainStart = BATCH_HEADER_BYTES + count * HEADER_BYTES;
  const plainEnd = plainStart + viewOf(body).getUint32(4, true);
  intact(plainEnd <= body.length);

  const next = [plainStart, plainEnd];
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  const ids: number[] = [];
  for (let index = 0, id = 0; index < count; index++) {
    for (let byte = 0; byte < HEADER_BYTES; byte++) {
      header.setUint8(byte, body[BATCH_HEADER_BYTES + byte * count + index]);
    }
    id = (id + zigzagDecode(header.getUint32(0, true))) >>> 0;
    const shift = header.getUint8(4);
    const siblingId = id - (id % PHASES) + ((id - shift) & (PHASES - 1));
    const sibling = shift ? masks.get(siblingId) : undefined;
    const base = sibling ?? NOTHING;
    const width = (base.width + header.getUint8(11)) & 255;
    const height = (base.height + header.getUint8(12)) & 255;
    const part = Number(shift > 0);
    const coverage = body.slice(next[part], next[part] + width * height);
    next[part] += width * height;
    intact(shift < PHASES && (!shift || !!sibling) && coverage.length > 0);
    intact(next[part] <= body.length);
    const mask = {
      id,
      advance: (base.advance + header.getUint16(5, true)) & 0xffff,
      left: base.left + header.getInt16(7, true),
      top: base.top + header.getInt16(9, true),
      width,
      height,
      coverage,
    };
    if (sibling) restore(mask, sibling, shift);
    masks.set(id, mask);
    ids.push(id);
  }
  intact(next[0] === plainEnd && next[1] === body.length);
  return ids;
}
