// One connection's ids: which resources the server has, and the commands that send the rest.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { bytesOf } from "../base/bytes.js";
import type { EntrySchema } from "../generated/paintwire_pb.js";
import type { Limits } from "../paint/format.js";
import {
  Bitmap,
  DataChunk,
  type EncodedGradient,
  FrameList,
  GlyphRun,
  type GlyphSender,
  markReachable,
  PaintCacheEntry,
  PaintRecord,
  type Resource,
  Typeface,
} from "../paint/resources.js";
import { encode, WordBuffer } from "../paint/word-buffer.js";
import type { Channel } from "./channel.js";
import { ImportReadback } from "./import-readback.js";
import { PaintCache } from "./paint-cache.js";

type EntryContent = MessageInitShape<typeof EntrySchema>["content"];

const CHUNK_WORDS = 2 ** 18;
/** Ids are swept once this much has gone out, or half of what is in use if that is more. */
const MIN_SWEEP_BYTES = 2 ** 22;
/** A read may have one pixel for this many bytes of the session's budget, as in readback.ts. */
const BYTES_PER_READ_PIXEL = 16;

interface Resident {
  id: number;
  /** Whether a command has used it since the last sweep. */
  used: boolean;
  /** For a typeface, the glyphs that the server has. */
  glyphs?: Set<number>;
}

export class Sender implements GlyphSender {
  /** An estimate of what the server holds. */
  heldBytes = 0;
  readonly imports: ImportReadback;
  /** Until this time, exporters may still be reconnecting after the same interruption. */
  resumesUntil = 0;
  #nextSweep = 0;
  #lastId = 0;
  readonly #residents = new Map<Resource, Resident>();
  readonly #paintCache: PaintCache;
  readonly #chunk = new WordBuffer();
  /** Transfer cache entries that the server may still ask for, by id. */
  readonly #entries = new Map<number, { resource: Resource; content?: EntryContent }>();
  readonly #locked = new Set<number>();
  /** The opaque images that were sent since the last commit. */
  readonly #newPhotos: Bitmap[] = [];

  constructor(
    readonly channel: Channel,
    private readonly limits: Limits,
    roots: () => Resource[],
  ) {
    this.imports = new ImportReadback({
      roots,
      read: (id) => {
        this.#lock(id);
        channel.add({ case: "readImage", value: { id } });
      },
      flush: () => {
        this.unlockAll();
        channel.flush();
      },
    });
    this.#paintCache = new PaintCache(limits.paint_cache_bytes, this);
    this.#planSweep(0);
  }

  /** Sends the resource if the server lacks it. An entry stays locked until `unlockAll`. */
  idOf(resource: Resource): number {
    if (resource instanceof GlyphRun) return this.sendGlyphs(resource.uses[0], resource.glyphs);
    const resident = this.#residents.get(resource);
    if (!resident) {
      return resource instanceof PaintRecord
        ? this.#sendRecord(resource)
        : this.#sendEntry(resource);
    }
    resident.used = true;
    this.#lock(resident.id);
    return resident.id;
  }

  entryOf(id: number): Resource | undefined {
    return this.#entries.get(id)?.resource;
  }

  sendGlyphs(typeface: Typeface, glyphs: readonly number[]): number {
    const resident = this.#residents.get(typeface) ?? this.#assignId(typeface);
    resident.used = true;
    resident.glyphs ??= new Set();
    const sent = resident.glyphs;
    if (glyphs.every((glyph) => sent.has(glyph))) return resident.id;
    const words = encode((out) => {
      for (const glyph of glyphs) {
        if (sent.has(glyph)) continue;
        sent.add(glyph);
        out.word(glyph);
        typeface.writeGlyph(out, glyph);
      }
    });
    const value = { typeface: resident.id, glyphs: bytesOf(words) };
    this.channel.add({ case: "addGlyphs", value }, words.byteLength);
    return resident.id;
  }

  unlockAll(): void {
    if (this.#locked.size === 0) return;
    this.channel.add({ case: "unlockEntries", value: { ids: [...this.#locked] } });
    this.#locked.clear();
  }

  /** Call after a commit, whose acknowledgement follows any report of a damaged image. */
  awaitDecodes(): void {
    const photos = this.#newPhotos.splice(0);
    if (photos.length === 0) return;
    this.channel.whenDone(() => {
      for (const photo of photos) photo.decoded = true;
    });
  }

  /** The server has dropped these entries. One that is needed again goes under a new id. */
  purged(ids: number[]): void {
    const resources = ids.flatMap((id) => {
      const resource = this.#entries.get(id)?.resource;
      return resource && this.#residents.get(resource)?.id === id ? [resource] : [];
    });
    this.delete(resources);
  }

  /** Sends entries again that the server purged while our lock on them was on its way. */
  resend(ids: number[]): void {
    for (const id of ids) {
      this.channel.add({
        case: "resendEntry",
        value: { id, content: this.#entries.get(id)?.content },
      });
      this.channel.flush();
    }
  }

  clearPaintCache(): void {
    if (this.#paintCache.clear()) this.channel.add({ case: "clearPaintCache", value: {} });
  }

  /** Brings the next sweep nearer, or a large scene would stay on the server after a small one. */
  leftScene(records: readonly PaintRecord[]): void {
    // What they use is not counted, since the next frame often uses it too.
    for (const { cost } of records) this.#nextSweep -= cost;
  }

  get sweepIsDue(): boolean {
    return this.heldBytes > this.#nextSweep;
  }

  /** Deletes the ids of all that neither `roots` nor recent commands use. */
  sweep(roots: Iterable<Resource>): void {
    const live = new Set<Resource>();
    const rootedBytes = markReachable(roots, live);
    const recent = [];
    for (const [resource, resident] of this.#residents) {
      if (resident.used && !(resource instanceof PaintRecord && resource.discarded)) {
        recent.push(resource);
      }
      resident.used = false;
    }
    const recentBytes = markReachable(recent, live);
    this.delete([...this.#residents.keys()].filter((resource) => !live.has(resource)));
    this.heldBytes = rootedBytes + recentBytes;
    this.#planSweep(rootedBytes);
  }

  /** Gives up the ids. The server keeps whatever its records still use. */
  delete(resources: Resource[]): void {
    const none = (): number[] => [];
    const ids = { deleteRecords: none(), deleteTypefaces: none(), deleteEntries: none() };
    for (const resource of resources) {
      const resident = this.#residents.get(resource);
      if (!resident) continue;
      this.#residents.delete(resource);
      this.#locked.delete(resident.id);
      this.imports.deleted(resident.id);
      this.heldBytes -= resource.cost;
      if (resource instanceof PaintRecord) ids.deleteRecords.push(resident.id);
      else if (resource instanceof Typeface) ids.deleteTypefaces.push(resident.id);
      else ids.deleteEntries.push(resident.id);
    }
    for (const kind of ["deleteRecords", "deleteTypefaces", "deleteEntries"] as const) {
      if (ids[kind].length > 0) this.channel.add({ case: kind, value: { ids: ids[kind] } });
    }
    if (ids.deleteEntries.length === 0) return;
    // Keep the content until the deletion is acknowledged: an earlier lock may yet need a resend.
    this.channel.whenDone(() => {
      for (const id of ids.deleteEntries) this.#entries.delete(id);
    });
  }

  #lock(id: number): void {
    if (!this.#entries.has(id) || this.#locked.has(id)) return;
    this.#locked.add(id);
    this.channel.add({ case: "lockEntries", value: { ids: [id] } });
  }

  #planSweep(rootedBytes: number): void {
    const interval = Math.max(MIN_SWEEP_BYTES, rootedBytes / 2);
    this.#nextSweep = this.heldBytes + Math.min(interval, this.limits.session_bytes / 32);
  }

  #assignId(resource: Resource): Resident {
    const resident = { id: ++this.#lastId, used: true };
    this.#residents.set(resource, resident);
    this.heldBytes += resource.cost;
    return resident;
  }

  #sendEntry(resource: Resource): number {
    const content = this.#describe(resource);
    const { id } = this.#assignId(resource);
    this.#entries.set(id, { resource, content });
    this.#locked.add(id);
    if (resource instanceof Bitmap && resource.opaque) this.#newPhotos.push(resource);
    this.channel.add({ case: "createEntry", value: { id, content } }, resource.cost);
    if (content?.case === "imported" && resource instanceof Bitmap && this.channel.hasServer) {
      const bytes = BYTES_PER_READ_PIXEL * resource.width * resource.height;
      if (bytes <= this.limits.session_bytes) this.imports.sent(id, resource);
    }
    return id;
  }

  #describe(resource: Resource): EntryContent {
    const idsOf = (records: readonly PaintRecord[]) => records.map((record) => this.idOf(record));
    if (resource instanceof FrameList) {
      const { width, height, uses } = resource;
      return { case: "animation", value: { width, height, frames: idsOf(uses) } };
    }
    if (resource instanceof DataChunk)
      return { case: resource.kind, value: new Uint8Array(resource.buffer) };
    if (!(resource instanceof Bitmap)) {
      return { case: "shader", value: bytesOf((resource as EncodedGradient).words) };
    }
    const { width, height, content } = resource;
    if ("data" in content) {
      // A recording cannot report a damaged image to its producer, so there it stays an error.
      const tolerateDamage = this.channel.hasServer;
      return { case: "image", value: { width, height, ...content, tolerateDamage } };
    }
    const window = { width, height, scale: content.scale };
    if ("records" in content) {
      return { case: "rendered", value: { ...window, records: idsOf(content.records) } };
    }
    const { mailbox, syncPoint, timeout } = content;
    const resumed = performance.now() < this.resumesUntil;
    const wait = { syncPoint: BigInt(syncPoint), timeoutMs: resumed ? 0 : timeout, resumed };
    return { case: "imported", value: { ...window, mailbox, ...wait } };
  }

  /** Fills in the record's slots, and sends it in chunks with paint cache purges between them. */
  #sendRecord(record: PaintRecord): number {
    const { ops, slots, uses } = record;
    const ids = uses.map((use) => (use instanceof PaintCacheEntry ? 0 : this.idOf(use)));
    const { id } = this.#assignId(record);
    const out = this.#chunk;
    let begin = true;
    const send = (words: Int32Array, end: boolean) => {
      const value = { id, begin, ops: bytesOf(words), end };
      this.channel.add({ case: "record", value }, words.byteLength);
      begin = false;
      out.length = 0;
      if (this.#paintCache.full) {
        this.channel.add({ case: "purgePaintCache", value: { ids: this.#paintCache.trim() } });
      }
    };

    let copied = 0;
    for (let index = 0; index < slots.length; index++) {
      out.copy(ops, copied, slots[index]);
      copied = slots[index] + 1;
      if (ids[index] !== 0) {
        out.word(ids[index]);
        continue;
      }
      const start = out.length - ops[slots[index]];
      if (this.#paintCache.write(out, uses[index] as PaintCacheEntry))
        this.heldBytes += uses[index].cost;
      out.endOp(start);
      if (this.#paintCache.full || out.length >= CHUNK_WORDS) send(out.slice(), false);
    }
    if (copied > 0) out.copy(ops, copied);
    send(copied > 0 ? out.slice() : ops, true);
    return id;
  }
}
