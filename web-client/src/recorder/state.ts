// What `save` and `restore` keep. States are pooled, and copied member by member.

import { BLACK, TRANSPARENT } from "../dom/css-color.js";
import type { Clip } from "../paint/clip.js";
import { NO_FILTER } from "../paint/filter.js";
import { Blend } from "../paint/format.js";
import { Matrix } from "../paint/matrix.js";
import { type PaintImage, Snapshot } from "../paint/paint-image.js";
import { ALL_ZOOMS } from "../paint/zoom-range.js";
import { DEFAULT_FONT, type Font } from "../text/font.js";
import type { Shader } from "./shaders.js";

export const BLENDS = new Map<string, Blend>([
  ["source-over", Blend.SourceOver],
  ["clear", Blend.Clear],
  ["copy", Blend.Source],
  ["destination-over", Blend.DestinationOver],
  ["source-in", Blend.SourceIn],
  ["destination-in", Blend.DestinationIn],
  ["source-out", Blend.SourceOut],
  ["destination-out", Blend.DestinationOut],
  ["source-atop", Blend.SourceAtop],
  ["destination-atop", Blend.DestinationAtop],
  ["xor", Blend.Xor],
  ["lighter", Blend.Plus],
  ["screen", Blend.Screen],
  ["overlay", Blend.Overlay],
  ["darken", Blend.Darken],
  ["lighten", Blend.Lighten],
  ["color-dodge", Blend.ColorDodge],
  ["color-burn", Blend.ColorBurn],
  ["hard-light", Blend.HardLight],
  ["soft-light", Blend.SoftLight],
  ["difference", Blend.Difference],
  ["exclusion", Blend.Exclusion],
  ["multiply", Blend.Multiply],
  ["hue", Blend.Hue],
  ["saturation", Blend.Saturation],
  ["color", Blend.Color],
  ["luminosity", Blend.Luminosity],
]);

/** Lengths in "scene" units grow with the zoom, and those in "screen" units are CSS pixels. */
export type Units = "scene" | "screen";

export function isScreen(units: Units, argument: string): boolean {
  if (units === "scene" || units === "screen") return units === "screen";
  throw new TypeError(`\`${argument}\` is "scene" or "screen", not "${units}"`);
}

const NO_DASH: readonly number[] = [];

export class State {
  readonly matrix = new Matrix();
  clip: Clip | undefined = undefined;
  zooms = ALL_ZOOMS;

  /** A colour is used only while the matching shader is undefined. */
  fillColor = BLACK;
  fillShader: Shader | undefined = undefined;
  strokeColor = BLACK;
  strokeShader: Shader | undefined = undefined;

  /** Whether the width and the dashes are in CSS pixels. */
  screenLines = false;
  lineWidth = 1;
  miterLimit = 10;
  cap = 0;
  join = 0;
  dash = NO_DASH;
  dashOffset = 0;

  alpha = 1;
  blend = Blend.SourceOver;
  filter = NO_FILTER;
  shadowColor = TRANSPARENT;
  shadowBlur = 0;
  shadowX = 0;
  shadowY = 0;
  smoothing = true;
  quality: ImageSmoothingQuality = "low";

  font: Font = DEFAULT_FONT;
  align: CanvasTextAlign = "start";
  baseline: CanvasTextBaseline = "alphabetic";
  direction: CanvasDirection = "inherit";

  copy(other: State): void {
    this.matrix.copy(other.matrix);
    this.clip = other.clip;
    this.zooms = other.zooms;
    this.fillColor = other.fillColor;
    this.fillShader = other.fillShader;
    this.strokeColor = other.strokeColor;
    this.strokeShader = other.strokeShader;
    this.screenLines = other.screenLines;
    this.lineWidth = other.lineWidth;
    this.miterLimit = other.miterLimit;
    this.cap = other.cap;
    this.join = other.join;
    this.dash = other.dash;
    this.dashOffset = other.dashOffset;
    this.alpha = other.alpha;
    this.blend = other.blend;
    this.filter = other.filter;
    this.shadowColor = other.shadowColor;
    this.shadowBlur = other.shadowBlur;
    this.shadowX = other.shadowX;
    this.shadowY = other.shadowY;
    this.smoothing = other.smoothing;
    this.quality = other.quality;
    this.font = other.font;
    this.align = other.align;
    this.baseline = other.baseline;
    this.direction = other.direction;
  }

  get hasShadow(): boolean {
    return (
      this.shadowColor >>> 24 !== 0 &&
      (this.shadowBlur > 0 || this.shadowX !== 0 || this.shadowY !== 0)
    );
  }

  /** Intervals that add up to nothing draw a solid line. */
  get dashed(): boolean {
    return this.dash.length > 0 && this.dash.some((length) => Math.fround(length) > 0);
  }

  /** Canvas pixels to a unit along the x axis. */
  get scale(): number {
    return Math.hypot(this.matrix.a, this.matrix.b);
  }

  sampled(paintImage: PaintImage): PaintImage {
    return !this.smoothing && paintImage instanceof Snapshot ? paintImage.rasterized() : paintImage;
  }
}
