// All that a canvas has drawn since it was last cleared, and the rules that keep that bounded.

import type { Pixels } from "../base/pixels.js";
import { copyPixels } from "../base/pixels.js";
import { BLACK } from "../dom/css-color.js";
import { Image_Format } from "../generated/paintwire_pb.js";
import { type Clip, uprightBox } from "../paint/clip.js";
import { Blend, DEFAULT_LIMITS, type Limits, Op, Sampling } from "../paint/format.js";
import { Box, IDENTITY } from "../paint/matrix.js";
import { type Picture, pixelBitmap, renderedBitmap, Snapshot } from "../paint/paint-image.js";
import { Bitmap, PaintRecord, type Resource, reach } from "../paint/resources.js";
import type { Producer } from "../producer/producer.js";
import { groupRecords, Recorder } from "./recorder.js";

/** A record ends at this size, and a layer's then goes to the server while drawing goes on. */
const RECORD_WORDS = 2 ** 18;
const RECORD_USED_BYTES = 2 ** 26;
/** So many records in a row become one that draws them, which keeps commits and copies short. */
const GROUP_RECORDS = 256;
/** Copies of copies are baked once they draw the same content this many times on average. */
const MOST_REPEATS = 8;
const FEWEST_RUNAWAY_COPIES = 6;
const MOST_GATHERED_PIXELS = 2 ** 26;

export class History {
  readonly recorder: Recorder;
  /** Back to front. Scenes share the array, so it is only appended to, or else replaced. */
  records: PaintRecord[] = [];
  /** For each record, how many times over it has been grouped. */
  #levels: number[] = [];
  /** All that the records keep alive, and what that costs. */
  readonly #held = new Set<Resource>();
  #bytes = 0;
  #snapshot?: Picture;
  /** While nothing but rows of pixels have been put, they gather here to go as one image. */
  #gathered?: Pixels;
  /** Holds all that has been drawn, as far as the outermost clips tell. */
  #inked: Box | "nowhere" | "anywhere" = "nowhere";

  constructor(
    public width: number,
    public height: number,
    private readonly producer: Producer | undefined,
    private readonly isLayer: boolean,
  ) {
    this.recorder = new Recorder(!isLayer);
  }

  get limits(): Limits {
    return this.producer?.limits ?? DEFAULT_LIMITS;
  }

  get empty(): boolean {
    return this.records.length === 0 && this.recorder.out.length === 0 && !this.#gathered;
  }

  /** Call before writing a draw. */
  beginDraw(): void {
    this.#snapshot = undefined;
    if (this.#gathered) this.#drawGathered(this.#gathered);
  }

  /** Call for each draw that may leave something behind. */
  addInk(clip: Clip | undefined): void {
    if (this.#inked === "anywhere") return;
    let outermost = clip;
    while (outermost?.parent) outermost = outermost.parent;
    const box = uprightBox(outermost);
    if (!box) this.#inked = "anywhere";
    else if (this.#inked === "nowhere") this.#inked = new Box().setMapped(box, IDENTITY);
    else this.#inked.unite(box);
  }

  /** Whether clearing `box`, in canvas pixels, would leave nothing. */
  isWithin(box: Box): boolean {
    if (box.covers(this.width, this.height)) return true;
    return this.#inked instanceof Box && !this.#gathered && box.contains(this.#inked);
  }

  /** Call after writing a draw. */
  endDraw(): void {
    const { out, load, usedBytes } = this.recorder;
    if (out.length < RECORD_WORDS && usedBytes < RECORD_USED_BYTES && load.work < 2 ** 22) return;
    const record = this.seal().at(-1);
    if (record && this.isLayer) this.producer?.offer(record);
  }

  clear(): void {
    this.recorder.discard();
    for (const record of this.records) record.dropped = true;
    this.records = [];
    this.#levels = [];
    this.#held.clear();
    this.#bytes = 0;
    this.#inked = "nowhere";
    this.#snapshot = this.#gathered = undefined;
  }

  /** Replaces pixels, whatever the clip and the matrix. It takes over `pixels`. */
  put(pixels: Pixels, x: number, y: number): void {
    const { width, height } = this;
    if (pixels.width === width && pixels.height === height) {
      this.clear();
      this.#gathered = pixels;
      return;
    }
    // Strips that were drawn one by one would show seams when scaled.
    if (
      this.empty &&
      pixels.width === width &&
      width * height <= MOST_GATHERED_PIXELS &&
      !this.isLayer
    ) {
      this.#gathered = { width, height, data: new Uint8ClampedArray(4 * width * height) };
    }
    if (this.#gathered && !this.#snapshot) {
      copyPixels(pixels, this.#gathered, x, y);
      return;
    }
    this.beginDraw();
    this.#drawBitmap(pixelBitmap(pixels), x, y, pixels, Blend.Source);
    this.endDraw();
  }

  /** Ends the open record, and returns all of them. */
  seal(): readonly PaintRecord[] {
    if (this.#gathered) this.#drawGathered(this.#gathered);
    if (this.recorder.out.length === 0) return this.records;
    const record = this.recorder.finish();
    this.#append(record);
    if (this.#nearsBudget()) this.#bake();
    return this.records;
  }

  /** The canvas as it stands. Later draws do not change the result. */
  snapshot(): Picture {
    this.#snapshot ??= this.#gathered
      ? pixelBitmap(this.#gathered)
      : new Snapshot(this.width, this.height, this.asRecord());
    return this.#snapshot;
  }

  /** The same as one record, which has room to be nested. */
  asRecord(): PaintRecord {
    this.seal();
    const record = this.#asOne();
    if (!this.#nearsNestingLimit(record)) return record;
    this.#bake();
    return this.#asOne();
  }

  #asOne(): PaintRecord {
    return this.records.length === 1 ? this.records[0] : groupRecords(this.records);
  }

  #append(record: PaintRecord, level = 0): void {
    this.records.push(record);
    this.#levels.push(level);
    this.#bytes += reach([record], this.#held);
    const first = this.records.length - GROUP_RECORDS;
    if (this.#levels[first] !== level) return;
    const group = groupRecords(this.records.slice(first));
    if (group.load.work > this.limits.record_work / 2) return;
    this.records = this.records.slice(0, first);
    this.#levels.length = first;
    this.#append(group, level + 1);
  }

  #nearsBudget(): boolean {
    const { session_bytes: budget, record_work: mostWork } = this.limits;
    if (this.records.reduce((work, { load }) => work + load.work, 0) > mostWork / 2) return true;
    const saves = this.#bytes > Math.max(2 * Bitmap.costOf(this.width, this.height), budget / 32);
    return saves && Math.max(this.#bytes, this.producer?.heldBytes ?? 0) > budget / 2;
  }

  #nearsNestingLimit(record: PaintRecord): boolean {
    const { depth, clipDepth, work, copies } = record.load;
    const { nesting_depth, clip_depth, record_work } = this.limits;
    if (depth > nesting_depth / 2 || clipDepth > clip_depth / 4 || work > record_work / 4)
      return true;
    if (copies < FEWEST_RUNAWAY_COPIES) return false;
    // A canvas that is drawn onto itself doubles its work each time, long before it is deep.
    let distinctWork = 0;
    for (const item of this.#held) {
      if (item instanceof PaintRecord) distinctWork += item.load.ownWork + item.uses.length;
    }
    return work > MOST_REPEATS * distinctWork;
  }

  /** Replaces the records by the server's image of them. */
  #bake(): void {
    const { image_pixels, session_bytes } = this.limits;
    const mostPixels = Math.min(image_pixels, session_bytes / 32);
    const image = renderedBitmap(this.records, this.width, this.height, mostPixels);
    this.clear();
    this.#drawBitmap(image, 0, 0, this, Blend.SourceOver);
    this.#append(this.recorder.finish());
    if (!this.producer?.answers) return;
    // With the pixels at hand for a reconnect, the records can go.
    this.producer.readThen(image, (runs) => {
      image.content = { format: Image_Format.RGBA_PREMULTIPLIED, data: runs.expand() };
    });
  }

  #drawGathered(pixels: Pixels): void {
    this.#gathered = undefined;
    const image = this.#snapshot instanceof Bitmap ? this.#snapshot : pixelBitmap(pixels);
    this.#drawBitmap(image, 0, 0, pixels, Blend.SourceOver);
  }

  #drawBitmap(
    image: Bitmap,
    x: number,
    y: number,
    size: { width: number; height: number },
    blend: Blend,
  ): void {
    const { recorder } = this;
    const { out } = recorder;
    this.addInk(undefined);
    recorder.setClip(undefined);
    recorder.setMatrix(IDENTITY);
    const start = out.beginOp(Op.DrawImageRect);
    out.word(blend);
    out.word(BLACK);
    recorder.reference(image);
    out.word(Sampling.Mipmapped);
    out.rect(0, 0, image.width, image.height);
    out.rect(x, y, x + size.width, y + size.height);
    out.word(0);
    out.endOp(start);
    recorder.addWork(1);
    recorder.load.blends ||= blend !== Blend.SourceOver;
  }
}
