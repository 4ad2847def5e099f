// pdf.js draws for pixels at one zoom, and expects to draw the page again for the next.
import type { Graphics, OperatorList } from "./text/graphics.js";

/** In scene units. A finer line would all but vanish until one zooms in. */
const MIN_LINE_WIDTH = 0.25;
/** Of a line whose width is 0, which stands for the finest that shows well. */
const HAIRLINE_WIDTH = 0.5;
const NO_CACHE = { get() {}, set() {} };

/** pdf.js widens every line to a pixel, which is a scene unit here, and would stay so at any zoom. */
function keepLinesThin(graphics: Graphics): void {
  const scalesToOneUnit = graphics.getScaleForStroking.bind(graphics);
  graphics.getScaleForStroking = () =>
    scalesToOneUnit().map((scale) =>
      graphics.current.lineWidth > 0 ? Math.max(1, MIN_LINE_WIDTH * scale) : HAIRLINE_WIDTH * scale,
    );
}

/** The operators and paths that pdf.js keeps would take gigabytes for a large plan or map. */
function forgetWhatIsDrawn(graphics: Graphics): void {
  const execute = graphics.executeOperatorList.bind(graphics);
  // The first list is the page's. Those of Type 3 glyphs are used again.
  let page: OperatorList | undefined;
  graphics.executeOperatorList = (list, start, ...rest) => {
    page ??= Object.assign(list, { pathCache: NO_CACHE });
    const end = execute(list, start, ...rest);
    if (list === page) list.argsArray.fill(null, start, end);
    return end;
  };
}

interface Group {
  knockout: boolean;
  isolated: boolean;
  /** Something in it has a blend mode or a soft mask. */
  needsIsolation?: boolean;
}

/**
 * For each element of a knockout group that is not isolated, pdf.js copies the page so far, which
 * makes a difference only to an element that blends. Where those copies are needed and multiply,
 * the group's canvas had better turn into pixels than have the whole file refused.
 */
function limitKnockoutCopies(graphics: Graphics, beginGroup: number): void {
  const begin = graphics[beginGroup];
  graphics[beginGroup] = (...values) => {
    const group = values.at(-1) as Group;
    if (group.knockout && !group.needsIsolation) group.isolated = true;
    begin.apply(graphics, values);
    if (group.knockout) graphics.ctx.canvas.allowRasterization = true;
  };
}

/** Call before the page's first operator. */
export function adjustForScene(graphics: Graphics, operators: Record<string, number>): void {
  limitKnockoutCopies(graphics, operators.beginGroup);
  keepLinesThin(graphics);
  forgetWhatIsDrawn(graphics);
}
