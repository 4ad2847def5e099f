// The records that a canvas has drawn since it was last cleared, kept within the server's limits.

import { overdrawOf } from "../analysis/copies.js";
import { CoveredLabels } from "../analysis/culling/covered-labels.js";
import { Fades } from "../analysis/culling/fades.js";
import { Occlusion } from "../analysis/culling/occlusion.js";
import { Repaints } from "../analysis/culling/repaints.js";
import { flatten } from "../analysis/flatten.js";
import { Detail, detailOf } from "../analysis/pixel-content.js";
import type { Size } from "../base/geometry.js";
import { copyPixels, type Pixels } from "../base/pixels.js";
import { BLACK } from "../dom/css-color.js";
import { Image_Format } from "../generated/paintwire_pb.js";
import { type Clip, deviceRectOf } from "../paint/clip.js";
import { Blend, DEFAULT_LIMITS, type Limits, Op, Sampling } from "../paint/format.js";
import { Box, IDENTITY } from "../paint/matrix.js";
import { type PaintImage, pixelBitmap, renderedBitmap, Snapshot } from "../paint/paint-image.js";
import { Bitmap, type PaintRecord } from "../paint/resources.js";
import { ALL_ZOOMS } from "../paint/zoom-range.js";
import type { Producer } from "../producer/producer.js";
import { CullSchedule, type Load, trialWords } from "./cull-schedule.js";
import { Holdings } from "./holdings.js";
import { groupRecords, joinPieces, Recorder } from "./recorder.js";

/** A record ends at this size, so that a layer can send it while drawing goes on. */
const RECORD_WORDS = 2 ** 18;
const RECORD_USED_BYTES = 2 ** 26;
/** This many records in a row are nested in one, which keeps commits and snapshots short. */
const GROUP_RECORDS = 256;
/** Nested snapshots are flattened once they draw the same content this many times on average. */
const MAX_REPEATS = 8;
/** Those that cannot be are refused past either of these, while the server still draws them quickly. */
const MAX_REPEATED_WORK = 2 ** 19;
const MAX_REPEATED_OVERDRAW = 256;
const MIN_SELF_COPY_DEPTH = 6;
/** Flattening may read each draw this many times, which copies that truly multiply soon pass. */
const MAX_FLATTENING_READS = 4;
const SPARE_FLATTENING_READS = 1024;
const MAX_PENDING_PIXELS = 2 ** 26;

export class DisplayList {
  readonly recorder: Recorder;
  /** Back to front. Scenes share the array, so it is only appended to, or else replaced. */
  records: PaintRecord[] = [];
  allowRasterization = false;
  /** For each record, how many times over it has been grouped, and the words of all its ops. */
  #entries: { level: number; words: number }[] = [];
  readonly #held = new Holdings();
  #work = 0;
  #words = 0;
  #schedule = new CullSchedule();
  #snapshot?: PaintImage;
  /** While the only draws are putImageData of whole rows, these collect here to go as one image. */
  #pendingPixels?: Pixels;
  /** Conservative bounds of all that has been drawn, taken from each draw's outermost clip. */
  #drawnBounds: Box | "nowhere" | "anywhere" = "nowhere";
  /** Whether it has labels, and whether a rect may have covered some since they were looked at. */
  #labels: "none" | "clear" | "maybe covered" = "none";

  constructor(
    public width: number,
    public height: number,
    readonly producer: Producer | undefined,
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

  /** What the server counts for all that has been drawn. */
  get work(): number {
    return this.#work + this.recorder.complexity.work;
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

  /** Call for each label. */
  addLabel(): void {
    if (this.#labels === "none") this.#labels = "clear";
  }

  /** Call for each rect that is cleared, or filled with something opaque. */
  addCover(): void {
    if (this.#labels !== "none") this.#labels = "maybe covered";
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
    const record = this.finishRecords(true).at(-1);
    if (record && this.isLayer) this.producer?.sendEarly(record);
  }

  clear(): void {
    this.recorder.discard();
    for (const record of this.records) record.discarded = true;
    this.records = [];
    this.#entries = [];
    this.#held.clear();
    this.#work = this.#words = 0;
    this.#schedule = new CullSchedule();
    this.#drawnBounds = "nowhere";
    this.#labels = "none";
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
    this.addCover();
    this.#drawBitmap(pixelBitmap(pixels), x, y, pixels, Blend.Source);
    this.endDraw();
  }

  /** Ends the open record, and returns all of them. One that `isFull` does not end a frame. */
  finishRecords(isFull = false): readonly PaintRecord[] {
    if (this.#pendingPixels) this.#drawPendingPixels(this.#pendingPixels);
    if (this.recorder.out.length === 0) return this.records;
    const record = this.recorder.finish();
    this.#append(record);
    this.#cullLabels();
    this.#cullIfDue(!isFull);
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

  /** The content as one record. Throws if nesting it could pass a limit, and an image will not do. */
  asRecord(): PaintRecord {
    this.finishRecords();
    const record = this.#asOne();
    const repeats = this.#repeatsItself(record);
    const excess = this.#excessOf(record);
    if ((repeats || excess) && (this.#flatten(record) || this.#rasterize())) return this.#asOne();
    const fault = repeats && this.#isSlow(record) ? "copies of itself multiply" : excess;
    if (!fault) return record;
    const redraw = repeats ? "scroll it over opaque rects" : "clear it and draw it anew";
    const remedy = this.allowRasterization
      ? "it is too large to become an image"
      : `${redraw}, or set its allowRasterization to let it become an image`;
    throw new RangeError(`cannot copy this canvas and keep it sharp, since ${fault}: ${remedy}`);
  }

  /** Whether the image is this canvas as it stands, and holds copies already. */
  isCopiedAgain(image: PaintImage): boolean {
    if (image !== this.#snapshot || !(image instanceof Snapshot)) return false;
    return image.record.complexity.canvasDepth > 0;
  }

  /** Whether the image hides what lies under it. A file that proves damaged does not. */
  isSurelyOpaque({ opaque, decoded }: Bitmap): boolean {
    return opaque && (decoded || this.producer?.hasServer === false);
  }

  #asOne(): PaintRecord {
    return this.records.length === 1 ? this.records[0] : groupRecords(this.records);
  }

  #append(record: PaintRecord, level = 0, words = record.ops.length): void {
    this.records.push(record);
    this.#entries.push({ level, words });
    this.#work += record.complexity.work;
    this.#words += words;
    this.#held.add(record);
    const first = this.records.length - GROUP_RECORDS;
    if (this.#entries[first]?.level !== level) return;
    const group = groupRecords(this.records.slice(first));
    if (group.complexity.work > this.limits.record_work / 2) return;
    const groupWords = this.#entries.slice(first).reduce((sum, entry) => sum + entry.words, 0);
    this.#replaceFrom(first, () => this.#append(group, level + 1, groupWords));
  }

  /** The old records are released last, so that what the new ones share is not counted anew. */
  #replaceFrom(first: number, appendNew: () => void): void {
    const old = this.records.slice(first);
    this.records = this.records.slice(0, first);
    for (const { words } of this.#entries.splice(first)) this.#words -= words;
    for (const { complexity } of old) this.#work -= complexity.work;
    appendNew();
    for (const record of old) this.#held.remove(record);
  }

  get #load(): Load {
    return { words: this.#words, bytes: this.#held.bytes };
  }

  #cullLabels(): void {
    if (this.#labels !== "maybe covered") return;
    this.#labels = "clear";
    this.#cull(new CoveredLabels(this.width, this.height), Infinity, Infinity);
  }

  #cullIfDue(endsFrame: boolean): void {
    const budget = this.limits.session_bytes;
    const before = this.#load;
    const due = this.#schedule.wordsDue(before, endsFrame, budget);
    if (due === 0) return;
    this.#cull(new Repaints(), due, Infinity);
    if (this.#schedule.settlesFor(before, this.#load, budget)) return;
    this.#cull(new Occlusion(this.width, this.height), due, trialWords(before, budget));
    // Rounding leaves faint traces of what has faded, so those go only to avoid a refusal.
    if (due === Infinity && this.#nearsBudget())
      this.#cull(new Fades(this.width, this.height), Infinity, Infinity);
    this.#schedule.passed(due, before, this.#load);
  }

  /** Looks at the newest `words`, but gives up if the newest `trialWords` hold nothing to drop. */
  #cull(culler: Pick<Occlusion, "cull">, words: number, trialWords: number): void {
    let first = this.records.length;
    for (let left = words; first > 0 && this.#entries[first - 1].words <= left; )
      left -= this.#entries[--first].words;
    const newestFirst = this.records
      .slice(first)
      .flatMap((record) => record.leaves())
      .reverse();
    const kept: PaintRecord[] = [];
    let [changed, wordsRead] = [false, 0];
    for (const record of newestFirst) {
      if (!changed && wordsRead > trialWords) return;
      wordsRead += record.ops.length;
      const culled = culler.cull(record);
      if (culled) kept.push(culled);
      if (culled !== record) changed = record.discarded = true;
    }
    if (!changed) return;
    this.#replaceFrom(first, () => {
      for (const record of kept.reverse()) this.#append(record);
    });
  }

  #nearsBudget(): boolean {
    const { session_bytes: budget, record_work: maxWork } = this.limits;
    if (this.#work > maxWork / 2) return true;
    const { bytes } = this.#held;
    const saves = bytes > Math.max(2 * Bitmap.costOf(this.width, this.height), budget / 32);
    return saves && Math.max(bytes, this.producer?.heldBytes ?? 0) > budget / 2;
  }

  /** A canvas that is drawn onto itself doubles its work each time, long before it is deep. */
  #repeatsItself({ complexity: { work, canvasDepth } }: PaintRecord): boolean {
    return canvasDepth >= MIN_SELF_COPY_DEPTH && work > MAX_REPEATS * this.#held.distinctWork;
  }

  #isSlow(record: PaintRecord): boolean {
    if (record.complexity.work > MAX_REPEATED_WORK) return true;
    return overdrawOf(record, this.width * this.height) > MAX_REPEATED_OVERDRAW;
  }

  /** Names the limit that a copy of the record comes near to, if any. */
  #excessOf({ complexity: { depth, clipDepth, work } }: PaintRecord): string | undefined {
    const { nesting_depth, clip_depth, record_work } = this.limits;
    if (depth > nesting_depth / 2) return `its copies nest over ${nesting_depth / 2} levels deep`;
    if (clipDepth > clip_depth / 4) return `it has over ${clip_depth / 4} clips on one draw`;
    return work > record_work / 4 ? `it has over ${record_work / 4} draws` : undefined;
  }

  /** Replaces `record`, which is all of the content, by the same with less nesting, if it can. */
  #flatten(record: PaintRecord): boolean {
    if (record.complexity.canvasDepth < 2) return false;
    const { width, height } = this;
    const maxDraws = MAX_FLATTENING_READS * this.#held.distinctWork + SPARE_FLATTENING_READS;
    const pieces = flatten(record, width, height, maxDraws);
    const flat = pieces && joinPieces(pieces, new Box().set(0, 0, width, height));
    if (!flat || this.#excessOf(flat) || this.#repeatsItself(flat)) return false;
    this.clear();
    this.addDrawBounds(undefined);
    this.#append(flat);
    return true;
  }

  /** Replaces the records by the server's image of them, unless that would lose detail. */
  #rasterize(): boolean {
    const { image_pixels, session_bytes } = this.limits;
    const maxPixels = Math.min(image_pixels, session_bytes / 32);
    const image = renderedBitmap(this.records, this.width, this.height, maxPixels);
    if (image.width < this.width || image.height < this.height) return false;
    const detail = detailOf(this.records);
    if (detail === Detail.Finer && !this.allowRasterization) return false;
    image.squarePixels = detail === Detail.Squares;
    this.clear();
    this.#drawBitmap(image, 0, 0, this, Blend.SourceOver);
    this.#append(this.recorder.finish());
    if (!this.producer?.hasServer) return true;
    // Once the pixels are here to be sent again after a reconnect, the records can be freed.
    this.producer.readAndKeep(image, (runs) => {
      image.content = { format: Image_Format.RGBA_PREMULTIPLIED, data: runs.expand() };
    });
    return true;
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
    recorder.setClip(undefined, ALL_ZOOMS);
    recorder.setMatrix(IDENTITY);
    const start = out.beginOp(Op.DrawImageRect);
    out.word(blend);
    out.word(BLACK);
    recorder.reference(image);
    out.word(image.squarePixels ? Sampling.NearestMipmapped : Sampling.Mipmapped);
    out.rect(0, 0, image.width, image.height);
    out.rect(x, y, x + size.width, y + size.height);
    out.word(0);
    out.endOp(start);
    recorder.addWork(1);
    recorder.complexity.readsBackdrop ||= blend !== Blend.SourceOver && !image.isKnownOpaque;
  }
}
