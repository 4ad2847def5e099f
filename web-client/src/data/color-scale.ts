// How a density turns counts, means or categories into colours, and the legend that explains it.
import { serializeColor } from "../dom/css-color.js";
import { type Colors, resolveColors } from "./color-maps.js";
import type { Aggregate, PointCloud } from "./point-cloud.js";

/** An index is its value on the wire. */
export const SCALES = ["linear", "log", "equalized"] as const;
type Scale = (typeof SCALES)[number];

export interface ColorOptions {
  /** A colour map, or one colour for each category. */
  colors?: Colors;
  /** By default, linear for values or a given domain, and otherwise equalized. */
  scale?: Scale;
  /** The counts or means at the two ends of the scale. By default, they follow the data. */
  domain?: readonly [number, number];
}

export interface LegendOptions {
  title?: string;
  /** The names of the categories, or labels to spread along the bar in place of its own. */
  labels?: readonly string[];
}

/** The part of a 2D context that a legend uses. */
interface LegendContext
  extends Pick<
    CanvasRenderingContext2D,
    "save" | "restore" | "fillRect" | "fillText" | "textAlign" | "textBaseline"
  > {
  fillStyle: unknown;
  createLinearGradient(
    x0: number,
    y0: number,
    x1: number,
    y1: number,
  ): { addColorStop(offset: number, color: string): void };
  measureText(text: string): { fontBoundingBoxAscent: number; fontBoundingBoxDescent: number };
}

/** The first line of a legend, under its title. */
type Row = Record<"x" | "y" | "width" | "height", number>;

const LINE_SPACING = 1.25;
const SWATCH_SHARE = 0.7;

function requireDomain(domain: readonly [number, number], scale: Scale): void {
  const [low, high] = domain;
  if (!(domain.length === 2 && Number.isFinite(low) && Number.isFinite(high) && low < high))
    throw new RangeError(`\`domain\` needs two finite numbers, the lesser first: not [${domain}]`);
  if (scale === "equalized") throw new RangeError("an equalized `scale` takes no `domain`");
  if (scale === "log" && low <= 0)
    throw new RangeError(`a log scale needs a \`domain\` above zero: not [${domain}]`);
}

/** A colour map has its colours spread over the categories; a palette has one for each. */
function categoryColors(given: Colors, count: number): number[] {
  const colors = resolveColors(given);
  if (typeof given === "string" && given !== "tab10") {
    const step = (colors.length - 1) / Math.max(count - 1, 1);
    return Array.from({ length: count }, (_, index) => colors[Math.round(index * step)]);
  }
  if (count > colors.length)
    throw new RangeError(
      `\`colors\` has ${colors.length} colours, but \`categories\` go up to ${count - 1}`,
    );
  return typeof given === "string" ? colors.slice(0, count) : colors;
}

/** With enough digits to tell the ends of the range apart. */
function formatTick(value: number, [low, high]: readonly number[]): string {
  const extra = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low || Infinity));
  const maximumSignificantDigits = Math.min(3 + Math.max(Math.floor(extra), 0), 17);
  return value.toLocaleString("en-US", { maximumSignificantDigits });
}

/** What `fillDensity` returns. */
export class ColorScale {
  /** @internal Packed RGBA words. */
  readonly colors: number[];
  readonly aggregate: Aggregate;
  readonly scale: Scale;
  /** Absent for counts that follow the zoom. */
  readonly domain?: readonly [number, number];

  /** @internal */
  constructor({ aggregate, range }: PointCloud, { colors, scale, domain }: ColorOptions) {
    this.aggregate = aggregate;
    this.scale = scale ?? (aggregate === "mean" || domain ? "linear" : "equalized");
    if (!SCALES.includes(this.scale))
      throw new RangeError(`\`scale\` needs one of ${SCALES.join(", ")}: not "${scale}"`);
    if (domain) requireDomain(domain, this.scale);
    const hasValues = aggregate === "mean" && range[0] <= range[1];
    if (hasValues && !domain && scale === "log" && range[0] <= 0)
      throw new RangeError(
        `a log scale needs \`values\` above zero, or a \`domain\`: one is ${range[0]}`,
      );
    const ends = domain ?? (hasValues ? range : undefined);
    this.domain = ends && [ends[0], ends[1]];
    this.colors =
      aggregate === "categories"
        ? categoryColors(colors ?? "tab10", Math.max(range[1] + 1, 1))
        : resolveColors(colors ?? "viridis");
  }

  /**
   * Draws a colour bar, or a list of the categories, downward from (x, y). Text takes the context's
   * font and fill. Returns the height.
   */
  drawLegend(
    context: LegendContext,
    x: number,
    y: number,
    width: number,
    { title, labels }: LegendOptions = {},
  ): number {
    const metrics = context.measureText("0");
    const line = Math.ceil(
      LINE_SPACING * (metrics.fontBoundingBoxAscent + metrics.fontBoundingBoxDescent),
    );
    context.save();
    context.textAlign = "left";
    context.textBaseline = "middle";
    if (title) context.fillText(title, x, y + line / 2, width);
    const row = { x, y: title ? y + line : y, width, height: line };
    const rows =
      this.aggregate === "categories"
        ? this.#drawSwatches(context, row, labels)
        : this.#drawBar(context, row, labels ?? this.#ticks());
    context.restore();
    return row.y + rows * line - y;
  }

  #ticks(): string[] {
    const { domain, scale } = this;
    if (!domain) return ["fewer", "more"];
    const [low, high] = domain;
    const middle = scale === "log" ? Math.sqrt(low * high) : (low + high) / 2;
    const values = scale === "equalized" || low === high ? [low, high] : [low, middle, high];
    return values.map((value) => formatTick(value, domain));
  }

  #drawBar(
    context: LegendContext,
    { x, y, width, height }: Row,
    labels: readonly string[],
  ): number {
    for (const [index, label] of labels.entries()) {
      const along = labels.length > 1 ? index / (labels.length - 1) : 0.5;
      context.textAlign = along === 0 ? "left" : along === 1 ? "right" : "center";
      context.fillText(label, x + along * width, y + 1.5 * height, width / labels.length);
    }
    const gradient = context.createLinearGradient(x, 0, x + width, 0);
    for (const [index, color] of this.colors.entries())
      gradient.addColorStop(index / Math.max(this.colors.length - 1, 1), serializeColor(color));
    context.fillStyle = gradient;
    const thickness = Math.round(SWATCH_SHARE * height);
    context.fillRect(x, y + ((height - thickness) >> 1), width, thickness);
    return 2;
  }

  #drawSwatches(
    context: LegendContext,
    { x, y, width, height }: Row,
    labels?: readonly string[],
  ): number {
    const side = Math.round(SWATCH_SHARE * height);
    for (const index of this.colors.keys())
      context.fillText(
        labels?.[index] ?? `${index}`,
        x + height,
        y + (index + 0.5) * height,
        width - height,
      );
    for (const [index, color] of this.colors.entries()) {
      context.fillStyle = serializeColor(color);
      context.fillRect(x, y + index * height + ((height - side) >> 1), side, side);
    }
    return this.colors.length;
  }
}
