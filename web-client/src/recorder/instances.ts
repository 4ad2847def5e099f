// One shape at many positions.
import { bytesOf } from "../base/bytes.js";
import { finite } from "../base/math.js";
import { multiplyAlpha } from "../dom/css-color.js";
import { ArrayBit, Blend, type FillRule, Inline, Op, Shape } from "../paint/format.js";
import type { Outline } from "../paint/outline.js";
import type { WordBuffer } from "../paint/word-buffer.js";
import { noteText } from "./annotations.js";
import type { DrawContext } from "./draw-context.js";
import { isScreen, type State, type Units } from "./state.js";

/** Each is drawn as if after `translate(x, y)` and `scale(size, size)`. */
export interface Instances {
  /** x and y of each. One that is not finite is left out. */
  positions: ArrayLike<number>;
  /** One for each. One that is negative or not finite is left out. */
  sizes?: ArrayLike<number>;
  /** In place of the style's colour: R, G, B and A bytes for each, or those as one word each. */
  colors?: Uint8Array | Uint8ClampedArray | Uint32Array;
  /** With "screen", the shape is upright and in CSS pixels at any zoom. */
  units?: Units;
  /** One for each, which comes back as `regionId` in input events. 0 is none. */
  ids?: ArrayLike<number>;
  /** One for each. An empty one is none. */
  tooltips?: ArrayLike<string>;
}

/** This many instances, with sizes and colours, fill half of the largest op. */
const INSTANCES_PER_OP = 2 ** 19;
/** With ids or tooltips an op has half as many, and no more text than this, in code units. */
const TOOLTIP_LENGTH_PER_OP = 2 ** 19;
const MAX_VERBS = 2 ** 18;

function colorWords(colors: NonNullable<Instances["colors"]>): Int32Array {
  const bytes = bytesOf(colors);
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : bytes.slice();
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length >> 2);
}

type Arrays = Omit<Instances, "colors"> & { colors?: Int32Array; inScreenUnits: boolean };

/** The indices of the instances whose position and size are valid. */
function drawable({ positions, sizes }: Arrays, start: number, end: number): Uint32Array {
  const kept = new Uint32Array(end - start);
  let length = 0;
  for (let at = start; at < end; at++) {
    const size = sizes ? sizes[at] : 1;
    if (size >= 0 && finite(positions[2 * at], positions[2 * at + 1], size)) kept[length++] = at;
  }
  return kept.subarray(0, length);
}

function writeArrays(
  out: WordBuffer,
  { positions, sizes, colors, ids, tooltips, inScreenUnits }: Arrays,
  kept: Uint32Array,
  alpha: number,
): void {
  const { length } = kept;
  out.word(length);
  out.word(
    (colors ? ArrayBit.Colors : 0) |
      (sizes ? ArrayBit.Sizes : 0) |
      (inScreenUnits ? ArrayBit.ScreenUnits : 0) |
      (ids ? ArrayBit.Ids : 0) |
      (tooltips ? ArrayBit.Tooltips : 0),
  );
  for (let at = 0; at < length; at++)
    out.point(positions[2 * kept[at]], positions[2 * kept[at] + 1]);
  if (colors) for (let at = 0; at < length; at++) out.word(multiplyAlpha(colors[kept[at]], alpha));
  if (sizes) for (let at = 0; at < length; at++) out.float(sizes[kept[at]]);
  if (ids) for (let at = 0; at < length; at++) out.word(ids[kept[at]]);
  if (tooltips)
    writeTooltips(
      out,
      Array.from(kept, (at) => tooltips[at]),
    );
}

function writeTooltips(out: WordBuffer, tooltips: string[]): void {
  const text = new TextEncoder().encode(`${tooltips.join("\0")}\0`);
  for (let left = tooltips.length, start = 0; left > 0; left--) {
    out.word(start);
    while (text[start++] !== 0);
  }
  out.word(text.length);
  out.bytes(text);
}

/** Where the op that begins with the instance `start` ends. */
function endOfOp({ ids, tooltips }: Arrays, start: number, count: number): number {
  const end = Math.min(start + INSTANCES_PER_OP / (ids || tooltips ? 2 : 1), count);
  for (let at = start, length = 0; tooltips && at < end; at++) {
    length += tooltips[at].length + 1;
    if (length > TOOLTIP_LENGTH_PER_OP) return at + 1;
  }
  return end;
}

function checkIds(ids: ArrayLike<number>): void {
  for (let at = 0; at < ids.length; at++) {
    if (typeof ids[at] !== "number" || ids[at] !== ids[at] >>> 0)
      throw new RangeError(`\`ids[${at}]\` is ${ids[at]}, not a whole number from 0 to 2³² − 1`);
  }
}

/** Returns the number of instances. Throws if the lengths of the arrays disagree. */
function countOf({ positions, sizes, colors, ids, tooltips }: Instances): number {
  const count = positions.length / 2;
  // A list of points would otherwise draw nothing, as if none of them were finite.
  if (!Number.isInteger(count) || Object(positions[0]) === positions[0]) {
    throw new RangeError("`positions` needs an x and a y for each instance, in one flat list");
  }
  if (sizes && sizes.length !== count) {
    throw new RangeError(`\`sizes\` needs a list of ${count} numbers, one for each instance`);
  }
  if (ids && ids.length !== count)
    throw new RangeError(`\`ids\` needs a list of ${count} numbers, one for each instance`);
  if (tooltips && (typeof tooltips !== "object" || tooltips.length !== count))
    throw new RangeError(`\`tooltips\` needs a list of ${count} strings, one for each instance`);
  if (colors && colors.byteLength !== 4 * count) {
    throw new RangeError(
      `\`colors\` needs a Uint8Array of ${4 * count} bytes, 4 for each instance`,
    );
  }
  return count;
}

export function drawInstances(
  drawContext: DrawContext,
  state: State,
  outline: Outline,
  instances: Instances,
  stroke: boolean,
  rule: FillRule,
): void {
  const { positions, sizes, ids, tooltips } = instances;
  const count = countOf(instances);
  if (ids && !(ids instanceof Uint32Array)) checkIds(ids);
  if (outline.verbCount > MAX_VERBS)
    throw new RangeError(`an instanced shape has at most ${MAX_VERBS} segments`);
  if (outline.isPoint) return;

  const shape = drawContext.shapeOf(state, outline, stroke);
  const maxNoteBytes = drawContext.displayList.limits.note_bytes;
  const arrays = {
    positions,
    sizes,
    colors: instances.colors && colorWords(instances.colors),
    ids,
    tooltips: tooltips && Array.from(tooltips, (text) => noteText(text, maxNoteBytes)),
    inScreenUnits: isScreen(instances.units ?? "scene", "units"),
  };
  // An effect applies to the set as a whole. Without one, each op can go out as soon as it is full.
  const hasEffect = state.blend !== Blend.SourceOver || state.hasShadow || state.filter.graph;
  for (let at = 0; at < count; ) {
    const endOfFirst = endOfOp(arrays, at, count);
    const endOfDraw = hasEffect ? count : endOfFirst;
    if (!drawContext.begin(state, state.matrix, endOfDraw > endOfFirst)) return;
    const { out } = drawContext.recorder;
    while (at < endOfDraw) {
      const end = endOfOp(arrays, at, count);
      const start = drawContext.beginOp(Op.DrawInstances, state, stroke);
      out.word(shape);
      if (shape === Shape.Path) {
        out.word(Inline.Uncached);
        outline.write(out, rule);
      } else {
        drawContext.simpleShape(shape, outline);
      }
      const kept = drawable(arrays, at, end);
      writeArrays(out, arrays, kept, state.alpha);
      drawContext.endOp(start, kept.length * (1 + (outline.verbCount >> 4)));
      at = end;
    }
    drawContext.end();
  }
}
