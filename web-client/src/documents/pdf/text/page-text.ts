// Gives a page's glyphs their text. pdf.js draws each glyph by a call of its own, and names it by a
// private code, so we step in at its operators, where the text is still known.
import { glyphBlob, invisibleLine } from "./blobs.js";
import { type Graphics, type Operator, RenderingMode, type ShownText } from "./graphics.js";
import { type Line, layOutLine } from "./line.js";

type Operators = Record<string, number>;

const COVERS = [
  "fill",
  "stroke",
  "eoFill",
  "fillStroke",
  "eoFillStroke",
  "closeStroke",
  "closeFillStroke",
  "closeEOFillStroke",
  "shadingFill",
  "paintSolidColorImageMask",
  "beginAnnotation",
];
const IMAGES = ["paintImageXObject", "paintImageMaskXObject", "paintInlineImageXObject"];
/** An image that spans this share of the page's width is taken for a scan. */
const MIN_SCAN_WIDTH = 0.5;
const WORD_JOINER = "\u2060";

class PageText {
  /** In a field of cells, their width. Each character reaches the next, so that they make a word. */
  cellWidth = 0;
  /** For each open span of marked content, the text that it stands for and has yet to say. */
  readonly #spans: (string | undefined)[] = [];
  /** Recognized text often lies under its scan, which would hide it, so it waits for the scan. */
  readonly #waiting: (() => void)[] = [];
  #scanWidth = 0;
  #inGlyph = false;

  constructor(private readonly graphics: Graphics) {}

  /** Text of several words is left to its glyphs, since a fill may hide only some of them. */
  beginSpan(actualText: unknown): void {
    const isWord = typeof actualText === "string" && /^\S+$/.test(actualText);
    this.#spans.push(isWord ? actualText : undefined);
  }

  endSpan(): void {
    this.#spans.pop();
  }

  /** Call before an image, which fills the unit square. A scan's strips are all equally wide. */
  beforeImage(): void {
    const { state, canvas } = this.graphics.ctx;
    const width = Math.abs(state.matrix.a) + Math.abs(state.matrix.c);
    if (this.#scanWidth === 0 && width >= MIN_SCAN_WIDTH * canvas.width) this.#scanWidth = width;
    else if (this.#scanWidth > 0 && Math.abs(width - this.#scanWidth) > 1) this.flush();
  }

  /** Call before anything that is meant to hide what came before it. */
  flush(): void {
    for (const draw of this.#waiting.splice(0)) draw();
  }

  /** `draw` has pdf.js draw glyphs, and move on by their widths. */
  show(shown: ShownText, draw: (shown: unknown[]) => void): void {
    const { current: state, ctx: context, contentVisible } = this.graphics;
    const isText = contentVisible && !this.#inGlyph && state.font && state.fontSize > 0;
    const line = isText ? layOutLine(shown, state) : undefined;
    if (!line?.glyphs.length || !Number.isFinite(line.end)) {
      draw(shown);
      return;
    }
    this.#applySpan(line);
    // Glyphs that said nothing would leave a gap, which reads as a space.
    line.clusters[0] ||= WORD_JOINER;
    if (this.cellWidth > 0)
      line.advances.fill(this.cellWidth / Math.abs(state.textMatrix?.[0] || 1));
    const blob = state.fillAlpha > 0 && glyphBlob(line, state, context.state.font);
    if (blob) {
      // As one glyph, the blob gets the matrix, the soft mask and the knockout that it is due.
      const end = state.x + line.end * state.textHScale * state.fontDirection;
      draw([{ fontChar: blob, isInFont: true, width: 0 }]);
      state.x = end;
      return;
    }
    const drawText = invisibleLine(line, state, context);
    // A Type 3 glyph is a drawing, which may have text of its own.
    this.#inGlyph = true;
    draw(shown);
    this.#inGlyph = false;
    this.#place(drawText, state.textRenderingMode === RenderingMode.Invisible || !state.fillAlpha);
  }

  #place(drawText: () => void, isInvisible: boolean): void {
    const { groupLevel, inSMaskMode } = this.graphics;
    const hasScan = this.#scanWidth > 0;
    if (isInvisible && !hasScan && groupLevel === 0 && !inSMaskMode) {
      this.#waiting.push(drawText);
      return;
    }
    if (hasScan) this.flush();
    drawText();
    this.graphics.compose();
  }

  /** A span's first glyph says all of its text, unless the glyphs already do. */
  #applySpan({ clusters }: Line): void {
    const at = this.#spans.findIndex((text) => text !== undefined);
    if (at < 0) return;
    const text = this.#spans[at] as string;
    if (clusters.join("") !== text) clusters.fill("")[0] = text;
    this.#spans[at] = "";
  }
}

/**
 * Call before the page's first operator. `cells` has the width of the cells of each annotation that
 * has any. `check` is called now and then, and may throw.
 */
export function attachText(
  graphics: Graphics,
  operators: Operators,
  cells: Map<unknown, number>,
  check: () => void,
): void {
  const text = new PageText(graphics);
  const before = (name: string, first: Operator) => {
    const operator = graphics[operators[name]];
    graphics[operators[name]] = (...values) => {
      first(...values);
      operator.apply(graphics, values);
    };
  };
  before("beginMarkedContent", () => text.beginSpan(undefined));
  // Recent releases pass the operator's index first. The parser's thread adds the span's text last.
  before("beginMarkedContentProps", (...values) => text.beginSpan(values.at(-1)));
  before("endMarkedContent", () => text.endSpan());
  for (const name of IMAGES) before(name, () => text.beforeImage());
  for (const name of COVERS) before(name, () => text.flush());
  const endDrawing = graphics.endDrawing.bind(graphics);
  graphics.endDrawing = () => {
    text.flush();
    endDrawing();
  };
  before("beginAnnotation", (...values) => {
    text.cellWidth = cells.get(values.find((value) => typeof value === "string")) ?? 0;
  });

  const showText = graphics[operators.showText];
  graphics[operators.showText] = (...values) => {
    check();
    const shown = values.pop() as ShownText;
    text.show(shown, (glyphs) => showText.call(graphics, ...values, glyphs));
  };
}
