// The numbers of docs/reference/paint-ops.md that the canvas writes.

export enum Op {
  Annotate = 0,
  ClipPath = 1,
  ClipRect = 2,
  ClipRRect = 3,
  Concat = 4,
  CustomData = 5,
  DrawColor = 6,
  DrawImageRect = 9,
  DrawOval = 12,
  DrawPath = 13,
  DrawRecord = 14,
  DrawRect = 15,
  DrawRRect = 16,
  DrawSkottie = 17,
  DrawTextBlob = 18,
  Restore = 20,
  Save = 22,
  SaveLayer = 23,
  SetMatrix = 26,
  DrawInstances = 30,
  SetZoomRange = 31,
  SavePinned = 32,
  DrawDensity = 33,
  DrawSeries = 34,
  AnnotatePath = 35,
}

export enum Blend {
  Clear = 0,
  Source = 1,
  SourceOver = 3,
  DestinationOver = 4,
  SourceIn = 5,
  DestinationIn = 6,
  SourceOut = 7,
  DestinationOut = 8,
  SourceAtop = 9,
  DestinationAtop = 10,
  Xor = 11,
  Plus = 12,
  Screen = 14,
  Overlay,
  Darken,
  Lighten,
  ColorDodge,
  ColorBurn,
  HardLight,
  SoftLight,
  Difference,
  Exclusion,
  Multiply,
  Hue,
  Saturation,
  Color,
  Luminosity,
}

/** The modes that change the canvas outside the shape too, and so need a layer. */
export const UNBOUNDED_BLENDS =
  (1 << Blend.SourceIn) |
  (1 << Blend.SourceOut) |
  (1 << Blend.DestinationIn) |
  (1 << Blend.DestinationAtop);

/** The first word of a paint, whose low byte is the blend mode. */
export enum PaintBit {
  Stroke = 1 << 8,
  CapShift = 10,
  JoinShift = 12,
  Antialias = 1 << 16,
  Dither = 2 ** 17,
  Width = 1 << 19,
  MiterLimit = 1 << 20,
  Shadow = 1 << 22,
  Dash = 1 << 23,
  Shader = 1 << 24,
  Filter = 1 << 26,
  ScreenStroke = 1 << 27,
}

/** In both lists, a name's index is its value on the wire. */
export const CAPS = ["butt", "round", "square"] as const;
export const JOINS = ["miter", "round", "bevel"] as const;

export const CLIP_ANTIALIAS = 1 << 1;

export enum Verb {
  Move,
  Line,
  Quad,
  Conic,
  Cubic,
  Close,
}

export enum FillRule {
  NonZero,
  EvenOdd,
}

export enum Shape {
  Rect = 1,
  Oval = 2,
  RRect = 3,
  Path = 6,
}

/** How a path or a text blob is written in its op, with regard to the paint cache. */
export enum Inline {
  Empty,
  Cached,
  Stored,
  Uncached,
}

export enum ShaderKind {
  Linear = 1,
  Radial,
  Conical,
  Sweep,
  Image,
  Record,
}

export enum TileMode {
  Clamp = 0,
  Repeat = 1,
  Decal = 3,
}

/** A texel filter, with a mipmap mode in the second byte. */
export enum Sampling {
  Nearest = 0,
  Linear = 1,
  Cubic = 2,
  Mipmapped = 1 | (2 << 8),
  NearestMipmapped = 2 << 8,
  /** The smallest mipmap level that is large enough. */
  Prescaled = 1 | (3 << 8),
}

export enum FilterKind {
  Blur = 0,
  Color = 1,
  Merge = 3,
  Matrix = 4,
}

export enum ColorStep {
  Matrix,
  Blend,
  Table,
}

export enum RunBit {
  Embolden = 1 << 0,
  Subpixel = 1 << 1,
  OneBaseline = 1 << 4,
  HasText = 1 << 5,
}

export enum GlyphForm {
  Blank,
  Outline,
  Image,
}

export enum ArrayBit {
  Colors = 1 << 1,
  Sizes = 1 << 2,
  ScreenUnits = 1 << 3,
  Ids = 1 << 4,
  Tooltips = 1 << 5,
}

export enum AnnotationKind {
  Link,
  Tooltip,
}

export const VERBS_PER_WORK = 16;

/** The protocol's defaults for the limits that a producer has to mind. A server announces its own. */
export const DEFAULT_LIMITS = {
  message_bytes: 2 ** 22,
  session_bytes: 2 ** 31,
  paint_cache_bytes: 2 ** 22,
  scene_extent: 2 ** 30,
  layers: 4096,
  image_pixels: 2 ** 27,
  clip_depth: 4096,
  nesting_depth: 1024,
  record_work: 2 ** 28,
  gradient_stops: 4096,
  dash_intervals: 1024,
  pages: 2 ** 17,
  outline_items: 2 ** 17,
  contents_bytes: 2 ** 22,
  note_bytes: 8192,
};

export type Limits = typeof DEFAULT_LIMITS;
