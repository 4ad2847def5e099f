// CSS lengths, angles and numbers, with `calc()` and its kin. Each function gives NaN for other text.
import { calc } from "@csstools/css-calc";
import valueParser from "postcss-value-parser";

/** The units that depend on a font, in ems. */
export type FontUnits = Record<"em" | "ex" | "ch" | "cap" | "ic" | "lh", number>;

/** Those of the default fonts: sans-serif for a canvas, and serif for the root of a page. */
const CANVAS_FONT_UNITS: FontUnits = { em: 1, ex: 0.528, ch: 0.556, cap: 0.688, ic: 1, lh: 1.15 };
const ROOT_FONT_UNITS: FontUnits = { em: 1, ex: 0.459, ch: 0.5, cap: 0.655, ic: 1, lh: 1.125 };
const ROOT_FONT_PIXELS = 16;
const PIXELS = new Map([
  ["px", 1],
  ["pt", 4 / 3],
  ["pc", 16],
  ["in", 96],
  ["cm", 96 / 2.54],
  ["mm", 96 / 25.4],
  ["q", 96 / 101.6],
  ...Object.entries(ROOT_FONT_UNITS).map(
    ([unit, ems]) => [`r${unit}`, ems * ROOT_FONT_PIXELS] as const,
  ),
]);
const DEGREES = new Map([
  ["deg", 1],
  ["rad", 180 / Math.PI],
  ["grad", 0.9],
  ["turn", 360],
]);
const VIEWPORT_UNIT = /^(?:[sld]?v|cq)(w|i|h|b|min|max)$/;
const DIMENSION = /(?<![\w.])(\d*\.?\d+(?:e[+-]?\d+)?)([a-z]+|%)/gi;

type Factors = (unit: string) => number | undefined;

export function isCalculation(text: string): boolean {
  return text.endsWith(")");
}

/** The library knows no relative units, so all become `baseUnit` first. */
function calculate(text: string, factorOf: Factors, baseUnit: string): string {
  const absolute = text.replace(DIMENSION, (whole, number, unit) => {
    const value = number * (factorOf(unit.toLowerCase()) ?? Number.NaN);
    return Number.isNaN(value) ? whole : value + baseUnit;
  });
  return calc(absolute.replace(/^-webkit-/i, ""));
}

function convert(text: string, factorOf: Factors, baseUnit: string): number {
  const parsed = valueParser.unit(isCalculation(text) ? calculate(text, factorOf, baseUnit) : text);
  if (!parsed) return Number.NaN;
  const number = Number(parsed.number);
  if (number === 0 && parsed.unit === "" && !isCalculation(text)) return 0;
  const value = number * (factorOf(parsed.unit.toLowerCase()) ?? Number.NaN);
  return Number.isFinite(value) ? value : Number.NaN;
}

/** NaN where there is no window, as in Node. */
function viewportPixels(unit: string): number | undefined {
  const side = VIEWPORT_UNIT.exec(unit)?.[1];
  if (!side) return undefined;
  const { innerWidth: w, innerHeight: h } = globalThis;
  const sides: Record<string, number> = {
    w,
    h,
    i: w,
    b: h,
    min: Math.min(w, h),
    max: Math.max(w, h),
  };
  return sides[side] / 100;
}

export function toPixels(text: string, emPixels = Number.NaN, font = CANVAS_FONT_UNITS): number {
  const factorOf = (unit: string) =>
    PIXELS.get(unit) ?? viewportPixels(unit) ?? font[unit as keyof FontUnits] * emPixels;
  return convert(text, factorOf, "px");
}

/** A length in its shortest form. Undefined for anything else, and for a calculation. */
export function plainLength(text: string): string | undefined {
  const parsed = valueParser.unit(text);
  if (!parsed || Number.isNaN(toPixels(text, 1))) return undefined;
  return `${Number(parsed.number)}${parsed.unit || "px"}`;
}

export function toDegrees(text: string): number {
  return convert(text, (unit) => DEGREES.get(unit), "deg");
}

export function toNumber(text: string): number {
  return convert(text, (unit) => (unit === "" ? 1 : undefined), "");
}

/** A number, or a percentage of 1. */
export function toFraction(text: string): number {
  return convert(text, (unit) => (unit === "%" ? 0.01 : unit === "" ? 1 : undefined), "");
}

/** Where a value may not be negative, a plain one that is gives NaN, and a calculated one zero. */
export function notNegative(value: number, text: string): number {
  return value >= 0 ? value : isCalculation(text) ? Math.max(value, 0) : Number.NaN;
}

/** The value's nodes, without the spaces and comments between them. */
export function significantNodes(nodes: valueParser.Node[]): valueParser.Node[] {
  return nodes.filter(({ type }) => type !== "space" && type !== "comment");
}
