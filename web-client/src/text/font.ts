// A context's font: the CSS shorthand, and the attributes that bear on shaping.
import valueParser from "postcss-value-parser";
import { Cache } from "../base/cache.js";
import { notNegative, significantNodes, toDegrees, toNumber, toPixels } from "../dom/css-values.js";

export const FONT_KEYWORDS = {
  kerning: ["auto", "normal", "none"],
  stretch: [
    "ultra-condensed",
    "extra-condensed",
    "condensed",
    "semi-condensed",
    "normal",
    "semi-expanded",
    "expanded",
    "extra-expanded",
    "ultra-expanded",
  ],
  caps: [
    "normal",
    "small-caps",
    "all-small-caps",
    "petite-caps",
    "all-petite-caps",
    "unicase",
    "titling-caps",
  ],
  rendering: ["auto", "optimizeSpeed", "optimizeLegibility", "geometricPrecision"],
} as const;

/** In the order of `FONT_KEYWORDS.stretch`. */
export const STRETCH_PERCENTS = [50, 62.5, 75, 87.5, 100, 112.5, 125, 150, 200];

export const WEIGHTS = new Map([
  ["normal", 400],
  ["bold", 700],
  ["bolder", 700],
  ["lighter", 100],
]);
const SIZES = new Map([
  ["xx-small", 9],
  ["x-small", 10],
  ["small", 13],
  ["medium", 16],
  ["large", 18],
  ["x-large", 24],
  ["xx-large", 32],
  ["xxx-large", 48],
]);
const RELATIVE_SIZES = new Map([
  ["math", 1],
  ["larger", 1.2],
  ["smaller", 1 / 1.2],
]);
const SYSTEM_FONT = /^\s*(caption|icon|menu|message-box|small-caption|status-bar)\s*$/i;
const GENERIC_FAMILY = /^(serif|sans-serif|monospace|cursive|fantasy|system-ui)$/i;
const RESERVED_NAME = /^(inherit|initial|unset|revert|revert-layer|default)$/i;
const IDENTIFIER = /^(?!-?\d)[\w\u00a0-\uffff-]+$/;
const MAX_FONT_SIZE = 10_000;

export interface Shorthand {
  families: string[];
  /** In pixels. */
  size: number;
  weight: number;
  italic: boolean;
  stretch: CanvasFontStretch;
  caps: CanvasFontVariantCaps;
}

export interface FontOptions extends Shorthand {
  kerning: CanvasFontKerning;
  rendering: CanvasTextRendering;
  letterSpacing: string;
  wordSpacing: string;
  language: string;
}

const fonts = new Cache<string, Font>(512);
/** Parsed shorthands by their text, with null for text that is not a font. */
const shorthands = new Cache<string, { emPixels: number; shorthand: Shorthand | null }>(512);

/** An immutable font. Equal fonts are nearly always one object, which keys the shaping caches. */
export class Font {
  readonly #changed = new WeakMap<Shorthand, Font>();
  readonly css: string;

  constructor(readonly options: Readonly<FontOptions>) {
    const { italic, caps, weight, stretch, size, families } = options;
    const quoted = (name: string) =>
      IDENTIFIER.test(name) ? name : `"${name.replace(/["\\]/g, "\\$&")}"`;
    const parts = [
      italic && "italic",
      caps === "small-caps" && caps,
      weight !== 400 && (weight === 700 ? "bold" : weight),
      stretch !== "normal" && stretch,
      `${Number(size.toPrecision(6))}px`,
      families.map(quoted).join(", "),
    ];
    this.css = parts.filter(Boolean).join(" ");
  }

  with(change: Partial<FontOptions>): Font {
    const options = { ...this.options, ...change };
    const key = JSON.stringify(options);
    return fonts.get(key) ?? fonts.set(key, new Font(options));
  }

  withShorthand(shorthand: Shorthand): Font {
    let font = this.#changed.get(shorthand);
    if (!font) {
      font = this.with(shorthand);
      this.#changed.set(shorthand, font);
    }
    return font;
  }
}

const NORMAL = { weight: 400, italic: false, stretch: "normal", caps: "normal" } as const;

export const DEFAULT_FONT = new Font({
  ...NORMAL,
  families: ["sans-serif"],
  size: 10,
  kerning: "auto",
  rendering: "auto",
  letterSpacing: "0px",
  wordSpacing: "0px",
  language: "inherit",
});

function parseSize(word: string, emPixels: number): number {
  const factor = RELATIVE_SIZES.get(word);
  if (factor) return factor * emPixels;
  const length = word.replace(
    /[\d.]+(?:e[+-]?\d+)?%/g,
    (text) => `${Number.parseFloat(text) / 100}em`,
  );
  return SIZES.get(word) ?? notNegative(toPixels(length, emPixels), word);
}

/** One of the words before the size. Undefined if it is not such a word. */
function parseTrait(word: string): Partial<Shorthand> | undefined {
  if (word === "normal") return {};
  if (word === "italic" || word === "oblique") return { italic: true };
  if (word === "small-caps") return { caps: word };
  const stretch = FONT_KEYWORDS.stretch.find((name) => name === word);
  const weight = WEIGHTS.get(word) ?? toNumber(word);
  return stretch ? { stretch } : weight >= 1 && weight <= 1000 ? { weight } : undefined;
}

function parseFamilies(nodes: valueParser.Node[]): string[] | undefined {
  const groups: valueParser.Node[][] = [[]];
  for (const node of nodes) {
    if (node.type === "div" && node.value === ",") groups.push([]);
    else groups[groups.length - 1].push(node);
  }
  const families = groups.flatMap((group) => {
    if (group.length === 1 && group[0].type === "string")
      return group[0].value.replace(/\\(.)/g, "$1");
    const name = group.map(({ value }) => value).join(" ");
    const valid = group.every(({ type, value }) => type === "word" && IDENTIFIER.test(value));
    if (valid && GENERIC_FAMILY.test(name)) return name.toLowerCase();
    return valid && name && !RESERVED_NAME.test(name) ? name : [];
  });
  return families.length === groups.length ? families : undefined;
}

function parseUncached(text: string, emPixels: number): Shorthand | null {
  if (SYSTEM_FONT.test(text)) return { ...NORMAL, size: 16, families: ["sans-serif"] };
  const nodes = significantNodes(valueParser(text).nodes);
  const word = () => valueParser.stringify(nodes.slice(0, 1)).toLowerCase();
  const traits: Partial<Shorthand> = {};
  for (let trait = parseTrait(word()); trait; trait = parseTrait(word())) {
    if (Object.keys(trait).some((name) => name in traits)) return null;
    Object.assign(traits, trait);
    nodes.shift();
    if (trait.italic && toDegrees(word())) nodes.shift();
  }
  const size = parseSize(word(), emPixels);
  // Canvas ignores a line height.
  const families = parseFamilies(nodes.slice(nodes[1]?.value === "/" ? 3 : 1));
  return size >= 0 && families
    ? { ...NORMAL, ...traits, size: Math.min(size, MAX_FONT_SIZE), families }
    : null;
}

/** Null if the text is not a font. Relative sizes refer to `emPixels`. */
export function parseFont(text: string, emPixels: number): Shorthand | null {
  const known = shorthands.get(text);
  if (known?.emPixels === emPixels) return known.shorthand;
  return shorthands.set(text, { emPixels, shorthand: parseUncached(text, emPixels) }).shorthand;
}
