// A traced picture holds the whole file of each font that it uses, and one family for Chinese,
// Japanese or Korean is more than a trace can take. So Chromium gets subsets to prefer to those files.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";

/** One face of a font file. */
export interface InstalledFace {
  file: string;
  index: number;
  /** Those that fontconfig finds it fit for. */
  languages: string[];
}

/** The functions of hb-subset, whose arguments and results are all integers or pointers. */
type Subsetter = Record<string, (...values: number[]) => number> & { memory: WebAssembly.Memory };

const MIN_LARGE_BYTES = 4e6;
/** Higher indices are the named instances of a variable font, which is listed whole as well. */
const FACES_PER_FILE = 2 ** 16;
const HB_MEMORY_MODE_WRITABLE = 2;
/** Latin-1, punctuation, kana and wide forms: what a browser draws unasked, or people type first. */
const COMMON_RANGES = [
  [0x20, 0xff],
  [0x2010, 0x2027],
  [0x3000, 0x30ff],
  [0xff01, 0xff5e],
];

/** Colour fonts are left out, since this build of HarfBuzz cannot cut their bitmaps down. */
export function findLargeFaces(): InstalledFace[] {
  const values = ["--format", "%{file}\t%{index}\t%{lang}\n", ":color=false"];
  const { stdout } = spawnSync("fc-list", values, { encoding: "utf8", maxBuffer: 2 ** 28 });
  return (stdout ?? "")
    .split("\n")
    .sort()
    .map((line) => line.split("\t"))
    .filter(([file, index]) => /\.[ot]t[cf]$/i.test(file) && Number(index) < FACES_PER_FILE)
    .filter(([file]) => statSync(file).size >= MIN_LARGE_BYTES)
    .map(([file, index, tags]) => ({ file, index: Number(index), languages: tags.split("|") }));
}

function loadSubsetter(): Subsetter {
  const file = createRequire(import.meta.url).resolve("harfbuzzjs/dist/harfbuzz-subset.wasm");
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file)));
  (exports as Subsetter)._initialize();
  return exports as Subsetter;
}

/** Names, features and metrics all stay, so that text is laid out as with the whole font. */
function createInput(hb: Subsetter, characters: Set<number>): number {
  const input = hb.hb_subset_input_create_or_fail();
  hb.hb_subset_input_keep_everything(input);
  hb.hb_set_clear(hb.hb_subset_input_glyph_set(input));
  const wanted = hb.hb_subset_input_unicode_set(input);
  hb.hb_set_clear(wanted);
  for (const character of characters) hb.hb_set_add(wanted, character);
  for (const [first, last] of COMMON_RANGES)
    for (let character = first; character <= last; character++) hb.hb_set_add(wanted, character);
  return input;
}

/** Undefined if HarfBuzz fails. */
function subsetFace(hb: Subsetter, input: number, { file, index }: InstalledFace) {
  const bytes = readFileSync(file);
  const address = hb.malloc(bytes.length);
  if (!address) return undefined;
  new Uint8Array(hb.memory.buffer).set(bytes, address);
  const source = hb.hb_blob_create(address, bytes.length, HB_MEMORY_MODE_WRITABLE, 0, 0);
  const face = hb.hb_face_create(source, index);
  const subset = hb.hb_subset_or_fail(face, input);
  const blob = subset && hb.hb_face_reference_blob(subset);
  const start = blob && hb.hb_blob_get_data(blob, 0);
  const result = start
    ? hb.memory.buffer.slice(start, start + hb.hb_blob_get_length(blob))
    : undefined;
  for (const used of [subset, face]) hb.hb_face_destroy(used);
  for (const used of [blob, source]) hb.hb_blob_destroy(used);
  hb.free(address);
  return result && new Uint8Array(result);
}

/** Cuts each large font down to these code points. */
export function subsetLargeFaces(characters: Set<number>) {
  const hb = loadSubsetter();
  const input = createInput(hb, characters);
  return findLargeFaces().flatMap((face) => {
    const bytes = subsetFace(hb, input, face);
    return bytes ? { bytes, languages: face.languages } : [];
  });
}
