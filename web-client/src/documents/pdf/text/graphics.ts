// The members that we use of pdf.js's CanvasGraphics, which carries out a page's operators.
import type { PDFPageProxy } from "pdfjs-dist";
import type { CanvasRenderingContext2D as Context } from "../../../canvas/context.js";

export interface PdfGlyph {
  /** What selects it in the font. In an embedded font, that is a private-use character. */
  fontChar: string;
  /** Its code in the font, if the file does not say what it means. */
  unicode: string;
  width: number;
  /** In vertical text: the advance, which is negative, and the origin. */
  vmetric?: number[];
  isSpace: boolean;
  isInFont: boolean;
  accent: unknown;
}

/** Glyphs, and between them distances to move back, in thousandths of the font's size. */
export type ShownText = (PdfGlyph | number)[];

export interface PdfFont {
  bbox?: ArrayLike<number> | null;
  vertical: boolean;
  isType3Font: boolean;
  isInvalidPDFjsFont: boolean;
  disableFontFace: boolean;
  /** Its glyphs are a substitute's, and have to be fitted to the file's widths. */
  remeasure: boolean;
  missingFile: boolean;
}

export enum RenderingMode {
  Fill = 0,
  Invisible = 3,
}

export interface TextState {
  font: PdfFont;
  fontMatrix: ArrayLike<number>;
  fontSize: number;
  /** The font's size, over the size that the context has. */
  fontSizeScale: number;
  /** −1 for a negative size. */
  fontDirection: number;
  charSpacing: number;
  wordSpacing: number;
  textHScale: number;
  textRise: number;
  textMatrix: [number, number, number, number, number, number] | null;
  textRenderingMode: RenderingMode;
  x: number;
  y: number;
  lineWidth: number;
  fillAlpha: number;
  patternFill: boolean;
}

export type Operator = (...values: unknown[]) => void;

export interface OperatorList {
  argsArray: unknown[];
}

export interface Graphics {
  [operator: number]: Operator;
  /** That of the page, or of the group or the soft mask that is being drawn. */
  ctx: Context;
  current: TextState;
  contentVisible: boolean;
  groupLevel: number;
  inSMaskMode: boolean;
  endDrawing(): void;
  /** Applies the soft mask, if there is one, to what has been drawn since. */
  compose(): void;
  /** Returns the index of the operator at which it paused. */
  executeOperatorList(list: OperatorList, start?: number, ...rest: unknown[]): number;
  /** The factors in x and y by which the line's width is multiplied. */
  getScaleForStroking(): number[];
}

interface RenderingPage {
  _intentStates: Map<string, { renderTasks?: Set<{ gfx?: Graphics }> }>;
}

/** Call once pdf.js is about to draw the page. */
export function graphicsOf(page: PDFPageProxy): Graphics {
  const states = [...((page as unknown as RenderingPage)._intentStates?.values() ?? [])];
  const graphics = states.flatMap(({ renderTasks = [] }) => [...renderTasks]).at(-1)?.gfx;
  if (!graphics) throw new Error("this release of pdf.js hides its text; install pdfjs-dist@6.5");
  return graphics;
}
