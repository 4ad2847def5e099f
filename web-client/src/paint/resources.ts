// What ops refer to. Resources are immutable and hold no ids, so they outlive connections and can
// be drawn in any session: the Sender gives them ids as they go out.
import { Image_Format } from "../generated/paintwire_pb.js";
import type { Box } from "./matrix.js";
import type { WordBuffer } from "./word-buffer.js";

const NOTHING: readonly Resource[] = [];
/** Roughly what the server spends on an object, besides its content. */
const OBJECT_BYTES = 128;
const RECORD_BYTES = 2048;
/** The bytes of draws, matrices and index that the server builds for each byte of ops. */
const RECORD_GROWTH = 3;
/** Four bytes a pixel, and a third more for mipmaps. */
export const DECODED_PIXEL_BYTES = 16 / 3;

export abstract class Resource {
  /** An estimate of the bytes that the server holds for it, without those of its `uses`. */
  abstract readonly cost: number;
  /** What it keeps alive on the server. */
  readonly uses: readonly Resource[] = NOTHING;
}

/** Adds to `found` all that `roots` keep alive. Returns the cost of what it added. */
export function markReachable(roots: Iterable<Resource>, found = new Set<Resource>()): number {
  let cost = 0;
  const waiting: Iterable<Resource>[] = [roots];
  for (let group = waiting.pop(); group; group = waiting.pop()) {
    for (const resource of group) {
      if (found.has(resource)) continue;
      found.add(resource);
      cost += resource.cost;
      if (resource.uses.length > 0) waiting.push(resource.uses);
    }
  }
  return cost;
}

/** The most nesting levels that a draw's own layers and shadow can add. */
export const LEVELS_AROUND_DRAW = 6;

/** Estimates what some ops, with nested records expanded, count against the server's limits. */
export class Complexity {
  /** Draws, glyphs and each 16 verbs, as the server counts them. */
  work = 0;
  /** The part of `work` that is not in nested records. */
  ownWork = 0;
  /** The deepest nesting of layers and records. */
  depth = 0;
  clipDepth = 0;
  /** The deepest nesting of canvases drawn into one another. */
  canvasDepth = 0;
  /** Whether some draw is not source-over, so that the result depends on what lies beneath. */
  readsBackdrop = false;

  /** Accounts for a nested record that is drawn inside `depth` levels and `clipDepth` clips. */
  include(nested: Complexity, depth: number, clipDepth: number): void {
    this.work += nested.work + depth;
    this.depth = Math.max(this.depth, nested.depth + depth);
    this.clipDepth = Math.max(this.clipDepth, nested.clipDepth + clipDepth);
    this.canvasDepth = Math.max(this.canvasDepth, nested.canvasDepth);
  }

  /** Accounts for one more of the record's own draws. */
  includeDraw(draw: Complexity): void {
    this.include(draw, 0, 0);
    this.ownWork += draw.ownWork;
    this.readsBackdrop ||= draw.readsBackdrop;
  }

  /** Accounts for a pinned group, whose ops are the record's own. */
  includeGroup(group: Complexity, clipDepth: number): void {
    this.include(group, 1, clipDepth);
    this.ownWork += group.ownWork + 1;
    this.readsBackdrop ||= group.readsBackdrop;
  }
}

/**
 * Finished ops. The word at `slots[i]` stands for `uses[i]`. An id replaces it; but the slot of a
 * PaintCacheEntry ends its op and holds its own offset in it, so that the op can be resized.
 */
export class PaintRecord extends Resource {
  readonly cost: number;
  /** Set once its canvas has been cleared: a hint that its id can go soon. */
  discarded = false;
  /** Whether all that it does is to draw its `uses`, one after another. */
  isGroup = false;
  /** Whether all that it does is to draw the pieces that `flatten` gave. */
  isFlattened = false;
  /** Whether its ops come from a Skia picture, so that only the server can read them. */
  isImported = false;

  constructor(
    readonly ops: Int32Array,
    readonly slots: readonly number[],
    override readonly uses: readonly Resource[],
    readonly complexity: Complexity,
  ) {
    super();
    this.cost = RECORD_BYTES + RECORD_GROWTH * ops.byteLength;
  }

  /** Itself, or the records that it is a group of. */
  leaves(): PaintRecord[] {
    return this.isGroup ? this.uses.flatMap((part) => (part as PaintRecord).leaves()) : [this];
  }
}

/** Glyphs by 16-bit id. Each goes to the server when it is first drawn. */
export abstract class Typeface extends Resource {
  readonly cost = RECORD_BYTES;
  /** Writes the glyph's form and data. */
  abstract writeGlyph(out: WordBuffer, glyph: number): void;
}

/** The glyphs of a run that is written out in its op. Its slot takes the typeface's id. */
export class GlyphRun extends Resource {
  readonly cost = 0;
  override readonly uses: readonly [Typeface];

  constructor(
    typeface: Typeface,
    readonly glyphs: readonly number[],
  ) {
    super();
    this.uses = [typeface];
  }
}

export interface GlyphSender {
  /** Makes sure that the server has the glyphs, and returns the id of their typeface. */
  sendGlyphs(typeface: Typeface, glyphs: readonly number[]): number;
}

/** An entry of the paint cache, which travels inside the first op that uses it. */
export abstract class PaintCacheEntry extends Resource {
  abstract write(out: WordBuffer, sender: GlyphSender): void;
}

export class EncodedPath extends PaintCacheEntry {
  readonly cost: number;

  constructor(readonly words: Int32Array) {
    super();
    this.cost = OBJECT_BYTES + words.byteLength;
  }

  write(out: WordBuffer): void {
    out.copy(this.words);
  }
}

export class EncodedGradient extends Resource {
  readonly cost: number;

  constructor(readonly words: Int32Array) {
    super();
    this.cost = OBJECT_BYTES + words.byteLength;
  }
}

/** Some of the points of a cloud, or of the samples of a series. */
export class DataChunk extends Resource {
  readonly cost: number;
  #bounds?: Box;

  constructor(
    readonly kind: "points" | "samples",
    readonly count: number,
    readonly buffer: ArrayBuffer,
    private readonly measure: (chunk: DataChunk) => Box,
  ) {
    super();
    this.cost = OBJECT_BYTES + buffer.byteLength;
  }

  /** Of the items that are drawn. Few canvases need them, so they are found on demand. */
  get bounds(): Box {
    this.#bounds ??= this.measure(this);
    return this.#bounds;
  }
}

const POINTS_PER_WORK = 16;
const SERIES_WORK = 256;

/** What the server counts for a density or a series. */
export function plotWork(chunks: readonly DataChunk[]): number {
  if (chunks[0].kind === "samples") return SERIES_WORK + chunks.length;
  return chunks.reduce((work, { count }) => work + 1 + Math.ceil(count / POINTS_PER_WORK), 1);
}

export type ImageContent =
  | { format: Image_Format; data: Uint8Array }
  | { records: readonly PaintRecord[]; scale: number }
  | { mailbox: string; syncPoint: number; scale: number; timeout: number };

const RAW_FORMATS = [Image_Format.RGBA_STRAIGHT, Image_Format.RGBA_PREMULTIPLIED];

function areOpaque(pixels: Uint8Array): boolean {
  for (let at = 3; at < pixels.length; at += 4) if (pixels[at] !== 255) return false;
  return true;
}

export class Bitmap extends Resource {
  readonly cost: number;
  /** What error messages call it. */
  name = "an image";
  /** The server could not decode its file, so it is transparent. */
  damaged = false;
  /** The server has taken a commit since it got the image, so any damage is known. */
  decoded = false;
  /** It replaced rects on whole pixels, so it must not be smoothed under zoom. */
  squarePixels = false;
  /** It is an image element's file, which Chromium scales down from a mipmap at any quality. */
  prescaled = false;
  #hasOpaquePixels?: boolean;

  static costOf(width: number, height: number): number {
    return OBJECT_BYTES + DECODED_PIXEL_BYTES * width * height;
  }

  constructor(
    readonly width: number,
    readonly height: number,
    /** Records and mailboxes give way to their pixels once those have been read back. */
    public content: ImageContent,
    public opaque = false,
  ) {
    super();
    this.cost = Bitmap.costOf(width, height) + ("data" in content ? content.data.length : 0);
  }

  /** Whether it hides what lies under it. A file might be damaged until the server has decoded it. */
  get isKnownOpaque(): boolean {
    const { content } = this;
    if (!("data" in content) || !RAW_FORMATS.includes(content.format))
      return this.opaque && this.decoded;
    this.#hasOpaquePixels ??= areOpaque(content.data);
    return this.#hasOpaquePixels;
  }
}

export class FrameList extends Resource {
  readonly cost: number;
  /** The greatest complexity of any one frame. */
  readonly complexity = new Complexity();

  constructor(
    readonly width: number,
    readonly height: number,
    override readonly uses: readonly PaintRecord[],
  ) {
    super();
    this.cost = OBJECT_BYTES + 16 * uses.length;
    for (const { complexity } of uses) {
      const work = Math.max(this.complexity.work, complexity.work);
      this.complexity.include(complexity, 0, 0);
      this.complexity.work = work;
      this.complexity.readsBackdrop ||= complexity.readsBackdrop;
    }
  }
}
