// The records that a canvas has drawn since it was last cleared, kept within the server's limits.

import type { Size } from "../base/geometry.js";
import { copyPixels, type Pixels } from "../base/pixels.js";
import { BLACK } from "../dom/css-color.js";
import { Image_Format } from "../generated/paintwire_pb.js";
import { type Clip, deviceRectOf } from "../paint/clip.js";
import { Blend, DEFAULT_LIMITS, type Limits, Op, Sampling } from "../paint/format.js";
import { Box, IDENTITY } from "../paint/matrix.js";
import { type PaintImage, pixelBitmap, renderedBitmap, Snapshot } from "../paint/paint-image.js";
import { Bitmap, markReachable, PaintRecord, type Resource } from "../paint/resources.js";
import type { Producer } from "../producer/producer.js";
import { groupRecords, Recorder } from "./recorder.js";

/** A record ends at this size, so that a layer can send it while drawing goes on. */
const RECORD_WORDS = 2 ** 18;
const RECORD_USED_BYTES = 2 ** 26;
/** This many records in a row are nested in one, which keeps commits and snapshots short. */
const GROUP_RECORDS = 256;
/** Nested snapshots are rasterized once they draw the same content this many times on average. */
const MAX_REPEATS = 8;
const MIN_SELF_COPY_DEPTH = 6;
const MAX_PENDING_PIXELS = 2 ** 26;

export class DisplayList {
  readonly recorder: Recorder;
  /** Back to front. Scenes share the array, so it is only appended to, or else replaced. */
  records: PaintRecord[] = [];
  /** For each record, how many times over it has been grouped. */
  #levels: number[] = [];
  /** The resources that the records keep alive, and their cost in bytes. */
  readonly #held = new Set<Resource>();
  #bytes = 0;
  #snapshot?: PaintImage;
  /** While the only draws are putImageData of whole rows, these collect here to go as one image. */
  #pendingPixels?: Pixels;
  /** Conservative bounds of all that has been drawn, taken from each draw's outermost clip. */
  #drawnBounds: Box | "nowhere" | "anywhere" = "nowhere";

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
    return this.records.length === 0 && this.recorder.out.length === 0 && !this.#pendingPixels;
  }

  /** Call before writing a draw. */
  beginDraw(): void {
    this.#snapshot = undefined;
    if (this.#pendingPixels) this.#drawPendingPixels(this.#pendingPixels);
  }

  /** Call for each draw that adds content, with its clip. */
  addDrawBounds(clip: Clip | undefined): void {
    if (this.#drawnBounds === "anywhere") return;
    let outermost = clip;
    while (outermost?.parent) outermost = outermost.parent;
    const box = deviceRectOf(outermost);
    if (!box) this.#drawnBounds = "anywhere";
    else if (this.#drawnBounds === "nowhere")
      this.#drawnBounds = new Box().setMapped(box, IDENTITY);
    else this.#drawnBounds.unite(box);
  }

  /** Whether clearing `box`, in canvas pixels, would leave nothing. */
  isWithin(box: Box): boolean {
    if (box.covers(this.width, this.height)) return true;
    return (
      this.#drawnBounds instanceof Box && !this.#pendingPixels && box.contains(this.#drawnBounds)
    );
  }

  /** Call after writing a draw. */
  endDraw(): void {
    const { out, complexity, usedBytes } = this.recorder;
    if (out.length < RECORD_WORDS && usedBytes < RECORD_USED_BYTES && complexity.work < 2 ** 22)
      return;
    const record = this.finishRecords().at(-1);
    if (record && this.isLayer) this.producer?.sendEarly(record);
  }

  clear(): void {
    this.recorder.discard();
    for (const record of this.records) record.discarded = true;
    this.records = [];
    this.#levels = [];
    this.#held.clear();
    this.#bytes = 0;
    this.#drawnBounds = "nowhere";
    this.#snapshot = this.#pendingPixels = undefined;
  }

  /** Replaces pixels, whatever the clip and the matrix. It takes over `pixels`. */
  put(pixels: Pixels, x: number, y: number): void {
    const { width, height } = this;
    if (pixels.width === width && pixels.height === height) {
      this.clear();
      this.#pendingPixels = pixels;
      return;
    }
    // Strips that were drawn one by one would show seams when scaled.
    const isStrip = pixels.width === width && width * height <= MAX_PENDING_PIXELS;
    if (isStrip && this.empty && !this.isLayer) {
      this.#pendingPixels = { width, height, data: new Uint8ClampedArray(4 * width * height) };
    }
    if (this.#pendingPixels && !this.#snapshot) {
      copyPixels(pixels, this.#pendingPixels, x, y);
      return;
    }
    this.beginDraw();
    this.#drawBitmap(pixelBitmap(pixels), x, y, pixels, Blend.Source);
    this.endDraw();
  }

  /** Ends the open record, and returns all of them. */
  finishRecords(): readonly PaintRecord[] {
    if (this.#pendingPixels) this.#drawPendingPixels(this.#pendingPixels);
    if (this.recorder.out.length === 0) return this.records;
    const record = this.recorder.finish();
    this.#append(record);
    if (this.#nearsBudget()) this.#rasterize();
    return this.records;
  }

  /** The canvas as it stands. Later draws do not change the result. */
  snapshot(): PaintImage {
    this.#snapshot ??= this.#pendingPixels
      ? pixelBitmap(this.#pendingPixels)
      : new Snapshot(this.width, this.height, this.asRecord());
    return this.#snapshot;
  }

  /** The content as one record. It is rasterized first if nesting it could pass a limit. */
  asRecord(): PaintRecord {
    this.finishRecords();
    const record = this.#asOne();
    if (!this.#nearsNestingLimit(record)) return record;
    this.#rasterize();
    return this.#asOne();
  }

  #asOne(): PaintRecord {
    return this.records.length === 1 ? this.records[0] : groupRecords(this.records);
  }

  #append(record: PaintRecord, level = 0): void {
    this.records.push(record);
    this.#levels.push(level);
    this.#bytes += markReachable([record], this.#held);
    const first = this.records.length - GROUP_RECORDS;
    if (this.#levels[first] !== level) return;
    const group = groupRecords(this.records.slice(first));
    if (group.complexity.work > this.limits.record_work / 2) return;
    this.records = this.records.slice(0, first);
    this.#levels.length = first;
    this.#append(group, level + 1);
  }

  #nearsBudget(): boolean {
    const { session_bytes: budget, record_work: maxWork } = this.limits;
    if (this.records.reduce((work, { complexity }) => work + complexity.work, 0) > maxWork / 2)
      return true;
    const saves = this.#bytes > Math.max(2 * Bitmap.costOf(this.width, this.height), budget / 32);
    return saves && Math.max(this.#bytes, this.producer?.heldBytes ?? 0) > budget / 2;
  }

  #nearsNestingLimit(record: PaintRecord): boolean {
    const { depth, clipDepth, work, canvasDepth } = record.complexity;
    const { nesting_depth, clip_depth, record_work } = this.limits;
    if (depth > nesting_depth / 2 || clipDepth > clip_depth / 4 || work > record_work / 4)
      return true;
    if (canvasDepth < MIN_SELF_COPY_DEPTH) return false;
    // A canvas that is drawn onto itself doubles its work each time, long before it is deep.
    let distinctWork = 0;
    for (const item of this.#held) {
      if (item instanceof PaintRecord) distinctWork += item.complexity.ownWork + item.uses.length;
    }
    return work > MAX_REPEATS * distinctWork;
  }

  /** Replaces the records by the server's image of them. */
  #rasterize(): void {
    const { image_pixels, session_bytes } = this.limits;
    const maxPixels = Math.min(image_pixels, session_bytes / 32);
    const image = renderedBitmap(this.records, this.width, this.height, maxPixels);
    this.clear();
    this.#drawBitmap(image, 0, 0, this, Blend.SourceOver);
    this.#append(this.recorder.finish());
    if (!this.producer?.hasServer) return;
    // Once the pixels are here to be sent again after a reconnect, the records can be freed.
    this.producer.readAndKeep(image, (runs) => {
      image.content = { format: Image_Format.RGBA_PREMULTIPLIED, data: runs.expand() };
    });
  }

  #drawPendingPixels(pixels: Pixels): void {
    this.#pendingPixels = undefined;
    const image = this.#snapshot instanceof Bitmap ? this.#snapshot : pixelBitmap(pixels);
    this.#drawBitmap(image, 0, 0, pixels, Blend.SourceOver);
  }

  #drawBitmap(image: Bitmap, x: number, y: number, size: Size, blend: Blend): void {
    const { recorder } = this;
    const { out } = recorder;
    this.addDrawBounds(undefined);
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
    recorder.complexity.readsBackdrop ||= blend !== Blend.SourceOver;
  }
}
