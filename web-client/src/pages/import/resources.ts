// The commands that `paintwire convert` writes, as resources that any session can send.
import { wordsOf } from "../../base/bytes.js";
import type { Record as Chunk, Command, Commit } from "../../generated/paintwire_pb.js";
import { GlyphForm } from "../../paint/format.js";
import {
  Bitmap,
  Complexity,
  GlyphRun,
  PaintRecord,
  type Resource,
  Typeface,
} from "../../paint/resources.js";
import type { WordBuffer } from "../../paint/word-buffer.js";
import type { Scene } from "../../producer/scene.js";

enum Reference {
  Record,
  Entry,
  Typeface,
}

/** After a run's typeface come its size, scale, skew and flags, and then this. */
const GLYPH_COUNT_OFFSET = 5;
/** The words of an average op, and levels enough for most pictures, as estimates. */
const WORDS_PER_WORK = 12;
const USUAL_DEPTH = 32;

/** The words of the glyph data that starts with its form at `at`. */
function glyphLength(words: Int32Array, at: number): number {
  if (words[at] === GlyphForm.Image) return 9 + Math.ceil(words[at + 8] / 4);
  if (words[at] !== GlyphForm.Outline) return 1;
  const [verbs, points, weights] = words.subarray(at + 2, at + 5);
  return 5 + Math.ceil(verbs / 4) + 2 * points + weights;
}

class ImportedTypeface extends Typeface {
  readonly #glyphs = new Map<number, Int32Array>();

  add(words: Int32Array): void {
    for (let at = 0; at < words.length; ) {
      const end = at + 1 + glyphLength(words, at + 1);
      this.#glyphs.set(words[at], words.subarray(at + 1, end));
      at = end;
    }
  }

  writeGlyph(out: WordBuffer, glyph: number): void {
    out.copy(this.#glyphs.get(glyph) as Int32Array);
  }
}

export class ImportedResources {
  readonly #open = new Map<number, Chunk[]>();
  readonly #records = new Map<number, PaintRecord>();
  readonly #images = new Map<number, Bitmap>();
  readonly #typefaces = new Map<number, ImportedTypeface>();
  #scene?: Scene;

  /** Returns the scene, if the command commits one. */
  apply({ action }: Command): Scene | undefined {
    if (action.case === "commit") return this.#commit(action.value);
    if (action.case === "record") {
      this.#addChunk(action.value);
    } else if (action.case === "createEntry" && action.value.content.case === "image") {
      const { width, height, format, data } = action.value.content.value;
      this.#images.set(action.value.id, new Bitmap(width, height, { format, data: data.slice() }));
    } else if (action.case === "addGlyphs") {
      const typeface = this.#typefaces.get(action.value.typeface) ?? new ImportedTypeface();
      this.#typefaces.set(action.value.typeface, typeface);
      typeface.add(wordsOf([action.value.glyphs]));
    } else if (action.case === "deleteRecords") {
      for (const id of action.value.ids) this.#records.delete(id);
    } else if (action.case === "deleteEntries") {
      for (const id of action.value.ids) this.#images.delete(id);
    } else if (action.case === "deleteTypefaces") {
      for (const id of action.value.ids) this.#typefaces.delete(id);
    }
    return undefined;
  }

  #resolve(kind: Reference, ops: Int32Array, slot: number): Resource {
    if (kind === Reference.Record) return this.#records.get(ops[slot]) as Resource;
    if (kind === Reference.Entry) return this.#images.get(ops[slot]) as Resource;
    const count = slot + GLYPH_COUNT_OFFSET;
    const glyphs = new Uint16Array(ops.buffer, 4 * (count + 1), ops[count]);
    return new GlyphRun(this.#typefaces.get(ops[slot]) as Typeface, [...glyphs]);
  }

  #addChunk(chunk: Chunk): void {
    const chunks = [...(this.#open.get(chunk.id) ?? []), chunk];
    this.#open.set(chunk.id, chunks);
    if (!chunk.end) return;
    this.#open.delete(chunk.id);
    const ops = wordsOf(chunks.map((part) => part.ops));
    const slots: number[] = [];
    const uses: Resource[] = [];
    let start = 0;
    for (const { references, ops: bytes } of chunks) {
      for (const reference of references) {
        const slot = start + (reference >>> 2);
        slots.push(slot);
        uses.push(this.#resolve(reference & 3, ops, slot));
      }
      start += bytes.length / 4;
    }
    const complexity = new Complexity();
    complexity.work = complexity.ownWork = Math.ceil(ops.length / WORDS_PER_WORK);
    complexity.depth = complexity.clipDepth = USUAL_DEPTH;
    complexity.readsBackdrop = true;
    for (const use of uses)
      if (use instanceof PaintRecord) complexity.include(use.complexity, 1, 0);
    const record = new PaintRecord(ops, slots, uses, complexity);
    record.isImported = true;
    this.#records.set(chunk.id, record);
  }

  #commit({ layers, size, background }: Commit): Scene {
    const before = new Map(this.#scene?.layers.map((layer) => [layer.fields.id, layer.records]));
    this.#scene = {
      fields: { size, background },
      layers: layers.map(({ $typeName: _, keptRecords, records: added, ...fields }) => {
        const records = [
          ...(before.get(fields.id)?.slice(0, keptRecords) ?? []),
          ...added.map((id) => this.#records.get(id) as PaintRecord),
        ];
        return { fields, records, count: records.length };
      }),
    };
    return this.#scene;
  }
}
