// CSS colours as 32-bit integers: straight sRGB bytes, with red the lowest and alpha the highest.

import { converter, type P3, parse, type Rgb } from "culori";
import { Cache } from "../base/cache.js";
import { clamp } from "../base/math.js";
import { channelsOf } from "../base/pixels.js";

export const TRANSPARENT = 0;
export const BLACK = 0xff000000 | 0;

const toRgb = converter("rgb");
/** Parsed colours by their text, with null for text that is not a colour. */
const parsed = new Cache<string, number | null>(4096);

const PLAIN_RGB = /^rgba?\((\d+), ?(\d+), ?(\d+)(?:, ?(\d*\.?\d+))?\)$/;
/** Recent `rgb()` colours. One is cached only when it repeats, so one-off colours evict nothing. */
const lastPlain = new Int32Array(256);

/** The system colours of a light theme. */
const SYSTEM_COLORS = new Map(
  Object.entries({
    black: `activeborder buttonborder buttontext canvastext captiontext fieldtext inactiveborder
      infotext marktext menutext threeddarkshadow threedhighlight threedlightshadow threedshadow
      windowframe windowtext`,
    white: `accentcolortext activecaption appworkspace background canvas field highlighttext
      inactivecaption infobackground menu scrollbar selecteditemtext window`,
    "#efefef": "buttonface buttonhighlight buttonshadow threedface",
    "#0075ff": "accentcolor highlight selecteditem",
    gray: "graytext inactivecaptiontext",
    "#0000ee": "linktext",
    "#551a8b": "visitedtext",
    red: "activetext",
    yellow: "mark",
  }).flatMap(([color, names]) => names.split(/\s+/).map((name) => [name, color])),
);

function toByte(fraction = 0): number {
  return Math.round(255 * clamp(fraction, 0, 1));
}

function parseUncached(given: string): number | null {
  let text = given.trim().toLowerCase();
  // culori takes hex digits without their "#", and CSS closes a function at the end of its input.
  if (/^[0-9a-f]+$/.test(text)) return null;
  if (text.includes("(") && !text.includes(")")) text += ")";
  let color: ReturnType<typeof parse>;
  try {
    color = parse(SYSTEM_COLORS.get(text) ?? text);
  } catch {
    return null;
  }
  if (!color) return null;
  const { r, g, b, alpha = 1 } = toRgb(color);
  return toByte(r) | (toByte(g) << 8) | (toByte(b) << 16) | (toByte(alpha) << 24);
}

/** A fast path for `rgb()` and `rgba()`, of which programs generate too many to cache. */
function parsePlain(text: string): number | undefined {
  const parts = PLAIN_RGB.exec(text);
  if (!parts) return undefined;
  const byte = (at: number) => Math.min(Number(parts[at]), 255);
  const color = byte(1) | (byte(2) << 8) | (byte(3) << 16) | (toByte(Number(parts[4] ?? 1)) << 24);
  if (color === lastPlain[color & 0xff]) parsed.set(text, color);
  lastPlain[color & 0xff] = color;
  return color;
}

/** Returns null if the text is not a colour. The caller handles `currentcolor`. */
export function parseColor(text: string): number | null {
  const known = parsed.get(text);
  return known === undefined ? (parsePlain(text) ?? parsed.set(text, parseUncached(text))) : known;
}

export function isCurrentColor(text: string): boolean {
  return text.trim().toLowerCase() === "currentcolor";
}

export function serializeColor(color: number): string {
  const channels = channelsOf(color).slice(0, 3);
  const alpha = color >>> 24;
  if (alpha === 255)
    return `#${channels.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  const short = Math.round(alpha / 2.55) / 100;
  const fraction = toByte(short) === alpha ? short : Math.round(alpha / 0.255) / 1000;
  return `rgba(${channels.join(", ")}, ${fraction})`;
}

/** Multiplies the colour's alpha. */
export function multiplyAlpha(color: number, alpha: number): number {
  return alpha === 1 ? color : (color & 0xffffff) | (((color >>> 24) * alpha + 0.5) << 24);
}

/** Converts straight RGBA bytes in place, between sRGB and Display P3. `space` is the target. */
export function convertPixels(data: Uint8ClampedArray, space: PredefinedColorSpace): void {
  const mode = space === "srgb" ? "p3" : "rgb";
  const convert: (color: Rgb | P3) => Rgb | P3 = space === "srgb" ? toRgb : converter("p3");
  for (let at = 0; at < data.length; at += 4) {
    const { r, g, b } = convert({
      mode,
      r: data[at] / 255,
      g: data[at + 1] / 255,
      b: data[at + 2] / 255,
    });
    data.set([255 * r, 255 * g, 255 * b], at);
  }
}
