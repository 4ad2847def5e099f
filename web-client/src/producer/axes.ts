// A plot's axes, checked here so that a mistake costs the commit and not the session.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Axes_Zoom, type AxesSchema, Axis_Type } from "../generated/viewing_pb.js";

export interface AxisInit {
  /** The values at the scene's left and right edges, or at its bottom and its top. */
  domain: readonly [number | Date, number | Date];
  /** `time` is in milliseconds since 1970, and the default for dates. Otherwise it is `linear`. */
  type?: "linear" | "log" | "time";
  label?: string;
  /** The names of a linear axis's values 0, 1 and so on, which then stand in for numbers. */
  categories?: readonly string[];
}

export interface AxesInit {
  x?: AxisInit;
  y?: AxisInit;
  /** The directions in which viewers zoom; `xy` by default. */
  zoom?: "xy" | "x" | "y";
  /** For a scene that draws axes of its own, the rect that the domains span. It keeps its shape. */
  frame?: { x: number; y: number; width: number; height: number };
}

const TYPES = { linear: Axis_Type.LINEAR, log: Axis_Type.LOG, time: Axis_Type.TIME };
const ZOOMS = { xy: Axes_Zoom.XY, x: Axes_Zoom.X, y: Axes_Zoom.Y };
// The limits of codec/axes/wire.c.
const MAX_TIME = 8.64e15;
const MAX_VALUE = 1e200;
const MIN_SPAN = 1e-200;
const MAX_LABEL_BYTES = 255;
const MAX_CATEGORY_BYTES = 4095;

function choose<Value>(choices: Record<string, Value>, choice: string, name: string): Value {
  if (Object.hasOwn(choices, choice)) return choices[choice];
  const names = Object.keys(choices).map((key) => `"${key}"`);
  throw new TypeError(`${name} is "${choice}", but must be one of ${names.join(", ")}`);
}

function findFault(start: number, end: number, type: Axis_Type): string | undefined {
  const magnitude = Math.max(Math.abs(start), Math.abs(end));
  if (!(magnitude <= MAX_VALUE)) return "its ends must be finite, and within 1e200";
  if (Math.abs(end - start) < MIN_SPAN) return "it must not be empty";
  if (type === Axis_Type.LOG && Math.min(start, end) < MIN_SPAN)
    return "a log axis needs positive values, of at least 1e-200";
  if (type === Axis_Type.TIME && magnitude > MAX_TIME)
    return "times are milliseconds since 1970, within 8.64e15";
  return undefined;
}

function checkLength(text: string, maxBytes: number, name: string): string {
  if (new TextEncoder().encode(text).length <= maxBytes) return text;
  throw new RangeError(`${name} is over the limit of ${maxBytes} bytes`);
}

function describeAxis(axis: AxisInit, name: string) {
  const { domain, type: typeName, label = "", categories = [] } = axis;
  const isValue = (value: unknown) => typeof value === "number" || value instanceof Date;
  if (domain?.length !== 2 || !isValue(domain[0]) || !isValue(domain[1]))
    throw new TypeError(`${name}.domain must be two numbers, or two dates`);
  const [start, end] = [Number(domain[0]), Number(domain[1])];
  const usual = domain[0] instanceof Date ? "time" : "linear";
  const type = choose(TYPES, typeName ?? usual, `${name}.type`);
  const fault = findFault(start, end, type);
  if (fault) throw new RangeError(`${name}.domain is [${start}, ${end}], but ${fault}`);
  if (typeof label !== "string") throw new TypeError(`${name}.label must be a string`);
  if (!Array.isArray(categories)) throw new TypeError(`${name}.categories must be an array`);
  if (categories.length > 0 && type !== Axis_Type.LINEAR)
    throw new TypeError(`${name} has categories, but is not linear`);
  const names = categories.map((each) => `${String(each).replaceAll("\n", " ")}\n`).join("");
  return {
    start,
    end,
    type,
    label: checkLength(label, MAX_LABEL_BYTES, `${name}.label`),
    categories: checkLength(names, MAX_CATEGORY_BYTES, `${name}.categories`),
  };
}

function describeFrame({ x, y, width, height }: NonNullable<AxesInit["frame"]>) {
  if (!(Number.isFinite(x + width) && Number.isFinite(y + height) && width > 0 && height > 0))
    throw new RangeError("axes.frame must be finite, and not empty");
  return { x, y, width, height };
}

export function describeAxes(axes: AxesInit): MessageInitShape<typeof AxesSchema> {
  const { x, y, zoom = "xy", frame } = axes;
  return {
    x: x && describeAxis(x, "axes.x"),
    y: y && describeAxis(y, "axes.y"),
    zoom: choose(ZOOMS, zoom, "axes.zoom"),
    frame: frame && describeFrame(frame),
  };
}
