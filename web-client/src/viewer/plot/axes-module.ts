// The ticks and the drawing of codec/axes, which build.js compiles to WebAssembly.
import { channelsOf } from "../../base/pixels.js";
import wasm from "../../generated/axes.wasm";
import type { Axis_Type } from "../../generated/viewing_pb.js";

type Context = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

/** An axis, or the part of one that shows. */
export interface Axis {
  type: Axis_Type;
  start: number;
  end: number;
  label: string;
  categories?: string;
}

/** What `struct pwr_axes_frame` holds. */
export interface Frame {
  x?: Axis;
  y?: Axis;
  width: number;
  height: number;
  pixelRatio: number;
  background: number;
}

interface Exports {
  memory: WebAssembly.Memory;
  setAxis(isVertical: boolean, present: boolean, type: number, start: number, end: number): number;
  categories(isVertical: boolean): number;
  valueAt(type: number, start: number, end: number, fraction: number): number;
  fractionOf(type: number, start: number, end: number, value: number): number;
  margin(isVertical: boolean, pixelRatio: number): number;
  fontSize(): number;
  draw(width: number, height: number, pixelRatio: number, background: number): void;
  readOut(isVertical: boolean, length: number, fraction: number): number;
}

/** Of `enum pwr_text_align`. */
const [ALIGN_RIGHT, ALIGN_UPWARD] = [1, 2];
const MAX_LABEL_BYTES = 255;
const MAX_CATEGORY_BYTES = 4095;

let instance: Exports | undefined;
/** What the module draws on, during `drawAxes`. */
let target: Context | undefined;

function textAt(address: number): string {
  const bytes = new Uint8Array(load().memory.buffer, address);
  return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
}

function withColor(color: number): Context {
  const fillStyle = `rgb(${channelsOf(color).slice(0, 3).join(" ")})`;
  return Object.assign(target as Context, { fillStyle });
}

function fill(_user: number, x: number, y: number, width: number, height: number, color: number) {
  withColor(color).fillRect(x, y, width, height);
}

function write(_user: number, text: number, ...[x, y, align, maxWidth, color]: number[]) {
  const context = withColor(color);
  context.save();
  context.translate(x, y);
  if (align === ALIGN_UPWARD) context.rotate(-Math.PI / 2);
  context.textAlign = align === ALIGN_RIGHT ? "right" : "center";
  context.fillText(textAt(text), 0, 0, maxWidth);
  context.restore();
}

/** It is small enough to compile on the spot, when the first plot arrives. */
function load(): Exports {
  const env = { fill, write, log10: Math.log10, pow: Math.pow };
  instance ??= new WebAssembly.Instance(new WebAssembly.Module(wasm), { env })
    .exports as unknown as Exports;
  return instance;
}

function setAxis(isVertical: boolean, axis?: Axis): void {
  const { type = 0, start = 0, end = 0, label = "", categories = "" } = axis ?? {};
  const address = load().setAxis(isVertical, axis !== undefined, type, start, end);
  putText(label, address, MAX_LABEL_BYTES);
  putText(categories, load().categories(isVertical), MAX_CATEGORY_BYTES);
}

function putText(text: string, address: number, maxBytes: number): void {
  new TextEncoder().encodeInto(text, new Uint8Array(load().memory.buffer, address, maxBytes));
}

export function valueAt({ type, start, end }: Axis, fraction: number): number {
  return load().valueAt(type, start, end, fraction);
}

export function fractionOf({ type, start, end }: Axis, value: number): number {
  return load().fractionOf(type, start, end, value);
}

/** The device pixels that an axis takes from its edge of the window. */
export function marginOf(axis: Axis | undefined, direction: "x" | "y", pixelRatio: number): number {
  setAxis(direction === "y", axis);
  return load().margin(direction === "y", pixelRatio);
}

/** The value at `fraction` of an axis that is `length` CSS pixels long, as text. */
export function readOut(axis: Axis, length: number, fraction: number): string {
  setAxis(false, axis);
  return textAt(load().readOut(false, length, fraction));
}

export function drawAxes(context: Context, frame: Frame): void {
  setAxis(false, frame.x);
  setAxis(true, frame.y);
  context.save();
  context.font = `${load().fontSize() * frame.pixelRatio}px Arial, sans-serif`;
  context.textBaseline = "alphabetic";
  context.direction = "ltr";
  target = context;
  load().draw(frame.width, frame.height, frame.pixelRatio, frame.background);
  target = undefined;
  context.restore();
}
