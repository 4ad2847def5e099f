// CSS lengths and angles. Each function gives NaN for text that is not one.
import valueParser from "postcss-value-parser";

const ROOT_FONT_PIXELS = 16;
const PIXELS = new Map([
  ["px", 1],
  ["pt", 4 / 3],
  ["pc", 16],
  ["in", 96],
  ["cm", 96 / 2.54],
  ["mm", 96 / 25.4],
  ["q", 96 / 101.6],
  ["rem", ROOT_FONT_PIXELS],
]);
const EMS = new Map([
  ["em", 1],
  ["ex", 0.5],
  ["ch", 0.5],
]);
const DEGREES = new Map([
  ["deg", 1],
  ["rad", 180 / Math.PI],
  ["grad", 0.9],
  ["turn", 360],
]);

function convert(text: string, factorOf: (unit: string) => number | undefined): number {
  const parsed = valueParser.unit(text);
  if (!parsed) return Number.NaN;
  const number = Number(parsed.number);
  if (number === 0 && parsed.unit === "") return 0;
  const value = number * (factorOf(parsed.unit.toLowerCase()) ?? Number.NaN);
  return Number.isFinite(value) ? value : Number.NaN;
}

export function toPixels(text: string, emPixels = Number.NaN): number {
  return convert(text, (unit) => PIXELS.get(unit) ?? (EMS.get(unit) ?? Number.NaN) * emPixels);
}

export function toDegrees(text: string): number {
  return convert(text, (unit) => DEGREES.get(unit));
}

/** A number, or a percentage of 1. */
export function toFraction(text: string): number {
  return convert(text, (unit) => (unit === "%" ? 0.01 : unit === "" ? 1 : undefined));
}

/** The value's nodes, without the spaces and comments between them. */
export function significantNodes(nodes: valueParser.Node[]): valueParser.Node[] {
  return nodes.filter(({ type }) => type !== "space" && type !== "comment");
}
