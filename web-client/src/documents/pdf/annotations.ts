// Annotations with no appearance in the file. In a browser, pdf.js makes HTML elements for these.
import type { PDFDocumentProxy } from "pdfjs-dist";
import type { CanvasRenderingContext2D as Context } from "../../canvas/context.js";
import { Path2D } from "../../canvas/path2d.js";
import type { Target } from "./navigation.js";

type Color = ArrayLike<number> | null;

/** The members that we use of what pdf.js's `getAnnotations` gives. */
export interface Annotation extends Target {
  id: string;
  subtype: string;
  rect: [left: number, bottom: number, right: number, top: number];
  annotationFlags: number;
  hasAppearance: boolean;
  color: Color;
  borderColor: Color;
  backgroundColor: Color;
  borderStyle: { width: number; style: number; dashArray: number[] };
  rotation: number;
  /** Its target in the scene, which the caller works out. */
  link?: string;
  /** The lines of text in its appearance, or in a free text annotation. */
  textContent?: string[];
  defaultAppearanceData?: { fontSize: number; fontColor: Color };
  fieldType?: "Btn" | "Tx" | "Ch" | "Sig";
  fieldValue?: string | string[] | null;
  fieldFlags?: number;
  exportValue?: string;
  buttonValue?: string;
  radioButton?: boolean;
  multiLine?: boolean;
  /** It is a row of `maxLen` cells, with a character in each. */
  comb?: boolean;
  maxLen?: number;
  /** 0 for left, 1 for centred and 2 for right. */
  textAlignment?: number | null;
}

const HIDDEN_FLAG = 1 << 1;
const PASSWORD_FLAG = 1 << 13;
const BORDER_DASHED = 2;
const BORDER_UNDERLINE = 5;
const TEXT_PADDING = 2;
const LINE_HEIGHT = 1.15;
const AUTOMATIC_FONT_SIZE = 12;
const MIN_FONT_SIZE = 2;
const MAX_FONT_SIZE = 1000;
const SHRINK_STEP = 0.85;
/** pdf.js writes a value in the field's own font, which seldom has more than these. */
const LATIN_1 = /^[\t-\r -~\u00a0-\u00ff]*$/;

const ICON_SIZE = 24;
const ICON_TILE = "M5 1h14a4 4 0 0 1 4 4v14a4 4 0 0 1-4 4H5a4 4 0 0 1-4-4V5a4 4 0 0 1 4-4z";
const ICON_MARKS: Record<string, string> = {
  Text: "M6 7h12M6 12h12M6 17h7",
  FileAttachment: "M12 9v6a1.5 1.5 0 0 0 3 0V8a3.5 3.5 0 0 0-7 0v8",
};

function cssColor(color: Color | undefined, otherwise: string): string {
  return color ? `rgb(${color[0]}, ${color[1]}, ${color[2]})` : otherwise;
}

function sizeOf({ rect: [left, bottom, right, top] }: Annotation): [number, number] {
  return [right - left, top - bottom];
}

/**
 * The value of a text field, if pdf.js would have to write it and might lose some of it. It puts
 * the lines of a longer field nowhere if their font states no ascent.
 */
function unwritableValue(annotation: Annotation): string | undefined {
  const { fieldType, fieldValue, fieldFlags = 0, textContent, multiLine } = annotation;
  if (fieldType !== "Tx" || fieldFlags & PASSWORD_FLAG || textContent) return undefined;
  const value = `${fieldValue ?? ""}`;
  return multiLine || !LATIN_1.test(value) ? value : undefined;
}

/** Has pdf.js make the appearances that fields lack, which it does for values in its storage. */
export function requestAppearances(
  { annotationStorage }: PDFDocumentProxy,
  annotations: Annotation[],
): void {
  for (const annotation of annotations) {
    const { id, fieldType, fieldValue, hasAppearance } = annotation;
    if (unwritableValue(annotation)) annotationStorage.setValue(id, { value: "" });
    else if (!hasAppearance && (fieldType === "Tx" || fieldType === "Ch"))
      annotationStorage.setValue(id, { value: [fieldValue].flat()[0] ?? "" });
  }
}

/** By the id of each field that is a row of cells, the width of one cell. */
export function combCells(annotations: Annotation[]): Map<unknown, number> {
  const cells = new Map<unknown, number>();
  for (const annotation of annotations) {
    const { id, comb, maxLen = 0, rotation } = annotation;
    if (comb && maxLen > 1)
      cells.set(id, sizeOf(annotation)[rotation % 180 === 0 ? 0 : 1] / maxLen);
  }
  return cells;
}

function drawBorder(context: Context, annotation: Annotation, color: Color): void {
  const [width, height] = sizeOf(annotation);
  const { width: lineWidth, style, dashArray } = annotation.borderStyle;
  if (!(lineWidth > 0) || !color) return;
  Object.assign(context, { lineWidth, strokeStyle: cssColor(color, "") });
  if (style === BORDER_DASHED) context.setLineDash(dashArray);
  // A link's border lies across its edge, and any other inside it.
  const inset = annotation.subtype === "Link" ? 0 : lineWidth / 2;
  if (style === BORDER_UNDERLINE) context.strokeRect(0, height - inset, width, 0);
  else context.strokeRect(inset, inset, width - 2 * inset, height - 2 * inset);
}

/** The box or ring of a check box, a radio button or a push button. pdf.js has drawn any mark. */
function drawButton(context: Context, annotation: Annotation): void {
  const { fieldValue, exportValue, buttonValue, backgroundColor, borderColor } = annotation;
  const [width, height] = sizeOf(annotation);
  const lineWidth = borderColor ? annotation.borderStyle.width || 1 : 0;
  const radius = Math.max(0, Math.min(width, height) - lineWidth) / 2;
  context.beginPath();
  if (annotation.radioButton) context.arc(width / 2, height / 2, radius, 0, 2 * Math.PI);
  else context.rect(lineWidth / 2, lineWidth / 2, width - lineWidth, height - lineWidth);
  const isMarked = fieldValue && fieldValue === (exportValue ?? buttonValue);
  context.fillStyle = cssColor(backgroundColor, "");
  if (backgroundColor && !isMarked) context.fill();
  Object.assign(context, { lineWidth, strokeStyle: cssColor(borderColor, "") });
  if (borderColor) context.stroke();
}

function drawIcon(context: Context, annotation: Annotation): void {
  const scale = Math.min(...sizeOf(annotation), ICON_SIZE) / ICON_SIZE;
  const tile = new Path2D(ICON_TILE);
  context.scale(scale, scale);
  context.fillStyle = cssColor(annotation.color, "#fff");
  context.fill(tile);
  Object.assign(context, { strokeStyle: "#777", lineWidth: 1.5, lineCap: "round" });
  context.stroke(tile);
  context.stroke(new Path2D(ICON_MARKS[annotation.subtype]));
}

function wrap(context: Context, paragraph: string, width: number): string[] {
  const lines = [""];
  for (const { segment } of new Intl.Segmenter([], { granularity: "word" }).segment(paragraph)) {
    const line = lines[lines.length - 1];
    const fits = !line || !segment.trim() || context.measureText(line + segment).width <= width;
    if (fits) lines[lines.length - 1] += segment;
    else lines.push(segment);
  }
  return lines;
}

function drawText(context: Context, annotation: Annotation, text: string, wraps: boolean): void {
  const { rotation, defaultAppearanceData: style } = annotation;
  const [across, down] = sizeOf(annotation);
  const [width, height] = rotation % 180 === 0 ? [across, down] : [down, across];
  context.translate(across / 2, down / 2);
  context.rotate((-rotation * Math.PI) / 180);
  context.translate(-width / 2, -height / 2);

  const room = width - 2 * TEXT_PADDING;
  const linesAt = (size: number) => {
    context.font = `${size}px sans-serif`;
    return wraps ? text.split(/\r\n?|\n/).flatMap((part) => wrap(context, part, room)) : [text];
  };
  // Nobody can scroll a field, so its text shrinks to fit.
  let size =
    Math.min(style?.fontSize ?? 0, MAX_FONT_SIZE) ||
    (wraps ? AUTOMATIC_FONT_SIZE : height / LINE_HEIGHT);
  let lines = linesAt(size);
  while (lines.length > 1 && lines.length * LINE_HEIGHT * size > height && size > MIN_FONT_SIZE) {
    size *= SHRINK_STEP;
    lines = linesAt(size);
  }
  const alignment = annotation.textAlignment ?? 0;
  const firstMiddle = wraps ? Math.min(LINE_HEIGHT * size, height) / 2 : height / 2;
  context.fillStyle = cssColor(style?.fontColor, "#000");
  context.textAlign = (["left", "center", "right"] as const)[alignment];
  context.textBaseline = "middle";
  for (const [row, line] of lines.entries()) {
    const y = firstMiddle + row * LINE_HEIGHT * size;
    context.fillText(line.trimEnd(), TEXT_PADDING + (alignment * room) / 2, y, room);
  }
}

/** Draws with the origin at the annotation's top left corner, and y pointing down. */
function drawAnnotation(context: Context, annotation: Annotation): void {
  const { subtype, link, textContent } = annotation;
  const value = unwritableValue(annotation);
  if (link) context.annotate(0, 0, ...sizeOf(annotation), { link });
  if (value) drawText(context, annotation, value, Boolean(annotation.multiLine));
  if (annotation.hasAppearance) return;
  if (subtype === "Link") drawBorder(context, annotation, annotation.color);
  else if (annotation.fieldType === "Btn") drawButton(context, annotation);
  else if (subtype === "FreeText")
    drawText(context, annotation, textContent?.join("\n") ?? "", true);
  else if (Object.hasOwn(ICON_MARKS, subtype)) drawIcon(context, annotation);
}

/** Adds links, and what pdf.js left out. The context's matrix must be that of the page. */
export function drawAnnotations(context: Context, annotations: Annotation[]): void {
  for (const annotation of annotations) {
    if (annotation.annotationFlags & HIDDEN_FLAG) continue;
    context.save();
    context.transform(1, 0, 0, -1, annotation.rect[0], annotation.rect[3]);
    drawAnnotation(context, annotation);
    context.restore();
  }
}
