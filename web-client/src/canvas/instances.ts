// One shape at many positions.
import { ArrayBit, type FillRule, Inline, Op, Shape } from "../producer/wire.js";
import { fade } from "./color.js";
import { finite } from "./idl.js";
import type { Outline } from "./outline.js";
import type { Painter } from "./painter.js";
import type { State } from "./state.js";

/** Each is drawn as if after `translate(x, y)` and `scale(size, size)`. */
export interface Instances {
  /** x and y of each. One that is not finite is left out. */
  positions: ArrayLike<number>;
  /** One for each. One that is negative or not finite is left out. */
  sizes?: ArrayLike<number>;
  /** In place of the style's colour: R, G, B and A bytes for each, or those as one word each. */
  colors?: Uint8Array | Uint8ClampedArray | Uint32Array;
}

/** With sizes and colours, this many take half of what an op can hold. */
const INSTANCES_PER_OP = 2 ** 19;
const MOST_VERBS = 2 ** 18;

function colorWords(colors: NonNullable<Instances["colors"]>): Int32Array {
  const bytes = new Uint8Array(colors.buffer, colors.byteOffset, colors.byteLength);
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : bytes.slice();
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length >> 2);
}

export function drawInstances(
  painter: Painter,
  state: State,
  outline: Outline,
  instances: Instances,
  stroke: boolean,
  rule: FillRule,
): void {
  const { positions, sizes } = instances;
  const count = positions.length / 2;
  if (!Number.isInteger(count))
    throw new RangeError("`positions` needs an x and a y for each instance");
  if (sizes && sizes.length !== count)
    throw new RangeError(`\`sizes\` needs ${count} numbers, not ${sizes.length}`);
  if (instances.colors && instances.colors.byteLength !== 4 * count) {
    throw new RangeError(`\`colors\` needs 4 bytes for each of the ${count} instances`);
  }
  if (outline.verbCount > MOST_VERBS)
    throw new RangeError(`an instanced shape has at most ${MOST_VERBS} segments`);
  if (outline.isPoint || !painter.begin(state, state.matrix, count > INSTANCES_PER_OP)) return;

  const colors = instances.colors && colorWords(instances.colors);
  const { out } = painter.recorder;
  const shape = painter.shapeOf(state, outline, stroke);
  const kept = new Uint32Array(Math.min(count, INSTANCES_PER_OP));
  for (let next = 0; next < count; ) {
    let length = 0;
    for (; next < count && length < kept.length; next++) {
      const size = sizes ? sizes[next] : 1;
      if (size >= 0 && finite(positions[2 * next], positions[2 * next + 1], size))
        kept[length++] = next;
    }
    const start = painter.beginOp(Op.DrawInstances, state, stroke);
    out.word(shape);
    if (shape === Shape.Path) {
      out.word(Inline.Uncached);
      outline.write(out, rule);
    } else {
      painter.simpleShape(shape, outline);
    }
    out.word(length);
    out.word((colors ? ArrayBit.Colors : 0) | (sizes ? ArrayBit.Sizes : 0));
    for (let at = 0; at < length; at++)
      out.point(positions[2 * kept[at]], positions[2 * kept[at] + 1]);
    if (colors) for (let at = 0; at < length; at++) out.word(fade(colors[kept[at]], state.alpha));
    if (sizes) for (let at = 0; at < length; at++) out.float(sizes[kept[at]]);
    painter.endOp(start, length * (1 + (outline.verbCount >> 4)));
  }
  painter.end();
}
