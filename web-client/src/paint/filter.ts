// The `filter` attribute: CSS filter functions as an image filter graph.
import valueParser from "postcss-value-parser";
import { Cache } from "../base/cache.js";
import { BLACK, isCurrentColor, parseColor } from "../dom/css-color.js";
import {
  notNegative,
  significantNodes,
  toDegrees,
  toFraction,
  toPixels,
} from "../dom/css-values.js";
import { Blend, ColorStep, FilterKind, Sampling } from "./format.js";
import { Matrix } from "./matrix.js";
import { WordBuffer } from "./word-buffer.js";

/** Limits nodes times paths, as the server does. Each drop shadow doubles the paths. */
const MAX_STEPS = 1024;
const MAX_FUNCTIONS = 64;
const FONT_PIXELS = 10;
const LUMINANCE = [0.2126, 0.7152, 0.0722];
const GRAY = [...LUMINANCE, ...LUMINANCE, ...LUMINANCE];
const SEPIA = [0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131];
const HUE_SINE = [-0.213, -0.715, 0.928, 0.143, 0.14, -0.283, -0.787, 0.715, 0.072];
const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1];

/** What `url(#id)` stands for. The matrix applies first. Both work on straight sRGB. */
export interface ColorFilter {
  /** As in SVG's feColorMatrix: rows R, G, B and A, over (R, G, B, A, 1). */
  matrix?: ArrayLike<number>;
  /** 256 bytes for each of R, G, B and A. A missing one changes nothing. */
  tables?: (ArrayLike<number> | null | undefined)[];
}

export interface Filter {
  text: string;
  /** Absent if it changes nothing. */
  graph?: Int32Array;
  /** How many nodes it has, and how many paths lead from its result to its source. */
  nodes: number;
  paths: number;
}

export const NO_FILTER: Filter = { text: "none", nodes: 0, paths: 1 };

const parsed = new Cache<string, Filter | null>(256);
const registered = new Map<string, ColorFilter>();

/** Makes `ctx.filter = "url(#id)"` apply a colour matrix or tables. Without one, it forgets the id. */
export function registerFilter(id: string, filter?: ColorFilter): void {
  const { matrix, tables = [] } = filter ?? {};
  if (matrix && matrix.length !== 20) throw new RangeError("a colour matrix has 20 numbers");
  if (tables.some((table) => table && table.length !== 256)) {
    throw new RangeError("a colour table has 256 entries");
  }
  if (filter) registered.set(`#${id}`, filter);
  else registered.delete(`#${id}`);
  parsed.clear();
}

/** Writes a filter graph. Nodes are numbered from 1, and 0 is the source. */
class Graph {
  readonly out = new WordBuffer();
  last = 0;
  paths = 1;

  constructor() {
    this.out.word(0);
  }

  node(kind: FilterKind, inputs = [this.last]): WordBuffer {
    for (const word of [kind, inputs.length, ...inputs]) this.out.word(word);
    this.out.ints[0] = ++this.last;
    return this.out;
  }

  colorStep(step: ColorStep): WordBuffer {
    this.node(FilterKind.Color).word(1);
    this.out.word(step);
    return this.out;
  }

  matrix(values: ArrayLike<number>): void {
    const out = this.colorStep(ColorStep.Matrix);
    for (const value of Array.from(values)) out.float(value);
  }

  /** Adds a colour matrix from a 3 by 3 RGB matrix, an offset and a factor for alpha. */
  mix(rgb: number[], offset = 0, alpha = 1): void {
    const rows = [0, 3, 6].flatMap((at) => [...rgb.slice(at, at + 3), 0, offset]);
    this.matrix([...rows, 0, 0, 0, alpha, 0]);
  }

  blur(sigma: number): void {
    if (sigma > 0) this.node(FilterKind.Blur).point(sigma, sigma);
  }

  dropShadow(x: number, y: number, sigma: number, color: number): void {
    const source = this.last;
    this.blur(sigma);
    this.colorStep(ColorStep.Blend).color(color);
    this.out.word(Blend.SourceIn);
    this.node(FilterKind.Matrix).matrix(new Matrix().set(1, 0, 0, 1, x, y));
    this.out.word(Sampling.Linear);
    this.node(FilterKind.Merge, [this.last, source]);
    this.paths *= 2;
  }

  custom({ matrix, tables }: ColorFilter): void {
    if (matrix) this.matrix(matrix);
    if (!tables) return;
    const bytes = Uint8Array.from({ length: 1024 }, (_, at) => tables[at >> 8]?.[at & 255] ?? at);
    this.colorStep(ColorStep.Table).bytes(bytes);
  }
}

const lerp = (from: number[], to: number[], share: number) =>
  from.map((value, at) => value + share * (to[at] - value));
const scaled = (factor: number) => IDENTITY.map((value) => value * factor);

/** The functions that take an amount, as the Filter Effects specification defines them. */
const BY_AMOUNT = new Map<string, (graph: Graph, amount: number, capped: number) => void>([
  ["brightness", (graph, amount) => graph.mix(scaled(amount))],
  ["contrast", (graph, amount) => graph.mix(scaled(amount), (1 - amount) / 2)],
  ["grayscale", (graph, _, capped) => graph.mix(lerp(IDENTITY, GRAY, capped))],
  ["invert", (graph, _, capped) => graph.mix(scaled(1 - 2 * capped), capped)],
  ["opacity", (graph, _, capped) => graph.mix(IDENTITY, 0, capped)],
  ["saturate", (graph, amount) => graph.mix(lerp(GRAY, IDENTITY, amount))],
  ["sepia", (graph, _, capped) => graph.mix(lerp(IDENTITY, SEPIA, capped))],
]);

function addDropShadow(graph: Graph, words: string[]): boolean {
  const lengths = words.map((word) => toPixels(word, FONT_PIXELS));
  const place = lengths.findIndex(Number.isNaN);
  let color: number | null = BLACK;
  if (place === 0 || (place > 0 && place === words.length - 1)) {
    color = isCurrentColor(words[place]) ? BLACK : parseColor(words[place]);
    lengths.splice(place, 1);
  }
  const [x, y, sigma = 0] = lengths;
  if (color === null || lengths.length > 3 || Number.isNaN(x + y) || !(sigma >= 0)) return false;
  graph.dropShadow(x, y, sigma, color);
  return true;
}

/** Adds one CSS filter function to the graph. Returns false if it is not valid. */
function addFunction(graph: Graph, name: string, words: string[]): boolean {
  if (name === "drop-shadow") return addDropShadow(graph, words);
  if (words.length > 1) return false;
  if (name === "url") {
    graph.custom(registered.get(words[0]?.replace(/^["']|["']$/g, "")) ?? {});
    return true;
  }
  if (name === "blur") {
    const [radius = "0"] = words;
    const sigma = notNegative(toPixels(radius, FONT_PIXELS), radius);
    graph.blur(sigma);
    return sigma >= 0;
  }
  if (name === "hue-rotate") {
    const angle = (toDegrees(words[0] ?? "0") * Math.PI) / 180;
    const kept = lerp(GRAY, IDENTITY, Math.cos(angle));
    graph.mix(kept.map((value, at) => value + Math.sin(angle) * HUE_SINE[at]));
    return !Number.isNaN(angle);
  }
  const [given = "1"] = words;
  const amount = notNegative(toFraction(given), given);
  BY_AMOUNT.get(name)?.(graph, amount, Math.min(amount, 1));
  return BY_AMOUNT.has(name) && amount >= 0;
}

function parseUncached(text: string): Filter | null {
  if (text.trim().toLowerCase() === "none") return NO_FILTER;
  const functions = significantNodes(valueParser(text).nodes);
  const graph = new Graph();
  const valid = functions.every((node) => {
    if (node.type !== "function") return false;
    const words = significantNodes(node.nodes).map((word) => valueParser.stringify(word));
    return addFunction(graph, node.value.toLowerCase(), words);
  });
  if (!valid || functions.length === 0) return null;
  const { last: nodes, paths } = graph;
  if (functions.length > MAX_FUNCTIONS || nodes * paths > MAX_STEPS) {
    throw new RangeError("the filter has too many functions");
  }
  return { text, graph: nodes > 0 ? graph.out.slice() : undefined, nodes, paths };
}

/** Null if the text is not a filter. */
export function parseFilter(text: string): Filter | null {
  const known = parsed.get(text);
  return known === undefined ? parsed.set(text, parseUncached(text)) : known;
}
