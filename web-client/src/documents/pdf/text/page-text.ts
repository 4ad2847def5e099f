// Gives a page's glyphs their text. pdf.js draws each glyph by a call of its own, and names it by a
// private code, so we step in at its operators, where the text is still known.
import { glyphBlob, invisibleLine } from "./blobs.js";
import { type Graphics, type Operator, RenderingMode, type ShownText } from "./graphics.js";
import { type Line, layOutLine } from "./line.js";

type Operators = Record<string, number>;

const FILLS = ["fill", "eoFill", "fillStroke", "eoFillStroke", "closeFillStroke"];
const IMAGES = ["paintImageXObject", "paintImageMaskXObject", "paintInlineImageXObject"];
/** An image that spans this share of the page's width is taken for a scan, or a strip of one. */
const MIN_SCAN_WIDTH = 0.5;

class PageText {
  /** For each open span of marked content, the text that it stands for and has yet to say. */
  readonly #spans: (string | undefined)[] = [];
  /** Recognized text often lies under its scan, which would hide it, so it waits for the scan. */
  readonly #waiting: (() => void)[] = [];
  #hasScan = false;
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

  /** Call before an image, which fills the unit square. */
  beforeImage(): void {
    const { state, canvas } = this.graphics.ctx;
    const width = Math.abs(state.matrix.a) + Math.abs(state.matrix.c);
    this.#hasScan ||= width >= MIN_SCAN_WIDTH * canvas.width;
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
    if (isInvisible && !this.#hasScan && groupLevel === 0 && !inSMaskMode) {
      this.#waiting.push(drawText);
      return;
    }
    if (this.#hasScan) this.flush();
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

/** Call before the page's first operator. `check` is called now and then, and may throw. */
export function attachText(graphics: Graphics, operators: Operators, check: () => void): void {
  const text = new PageText(graphics);
  const preceded = (operator: Operator, first: Operator): Operator => {
    return (...values) => {
      first(...values);
      operator.apply(graphics, values);
    };
  };
  const before = (names: string[], first: Operator) => {
    for (const code of names.map((name) => operators[name]))
      graphics[code] = preceded(graphics[code], first);
  };
  before(["beginMarkedContent"], () => text.beginSpan(undefined));
  // Recent releases pass the operator's index first. The parser's thread adds the span's text last.
  before(["beginMarkedContentProps"], (...values) => text.beginSpan(values.at(-1)));
  before(["endMarkedContent"], () => text.endSpan());
  before(IMAGES, () => text.beforeImage());
  before([...FILLS, "beginAnnotation"], () => text.flush());
  graphics.endDrawing = preceded(graphics.endDrawing, () => text.flush());

  const showText = graphics[operators.showText];
  graphics[operators.showText] = (...values) => {
    check();
    const shown = values.pop() as ShownText;
    text.show(shown, (glyphs) => showText.call(graphics, ...values, glyphs));
  };
}
