// The viewer's tile decoder in WebAssembly, held to the same vectors as the native one.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../support/paintwire.js";
import { seededRandom } from "../support/random.js";

const { outputFiles } = await build({
  stdin: {
    contents: `export * from "./store.ts"; export * from "./codec.ts"; export * from "zstddec";`,
    resolveDir: join(root, "web-client/src/viewer/tiles"),
  },
  bundle: true,
  format: "esm",
  target: "es2022",
  loader: { ".wasm": "binary" },
  write: false,
});
const { TileStore, TileCodec, ZSTDDecoder } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);
const zstd = new ZSTDDecoder();
await zstd.init();
const codec = await TileCodec.create((frame, size) => zstd.decode(frame, size));

const decodeJpeg = () => Promise.reject(new Error("a tile has a JPEG that does not decode"));

/** Premultiplies, as a browser does. */
function createImage({ width, height, data }) {
  const pixels = data.map((value, at) => (at % 4 === 3 ? value : (value * data[at | 3]) / 255));
  return { width, height, pixels };
}

const vectors = JSON.parse(readFileSync(join(root, "tests/vectors/tiles.json"), "utf8"));
const bytesOf = (base64) => Uint8Array.from(Buffer.from(base64, "base64"));
const digestOf = ({ pixels }) => createHash("sha256").update(pixels).digest("hex");

/** A store that has the series' masks and tiles. Tile `n` has the id `n + 1`. */
async function load({ masks, tiles }) {
  const store = new TileStore(codec, { createImage, decodeJpeg });
  const maskIds = store.addMasks(bytesOf(masks));
  const decoded = [];
  for (const [at, { data }] of tiles.entries()) {
    decoded.push(await store.addTile({ id: at + 1, data: bytesOf(data), baseId: at }));
  }
  return { store, maskIds, decoded };
}

test("the shared vectors decode to their pixels", async () => {
  for (const series of vectors) {
    assert.deepEqual(
      (await load(series)).decoded.map(digestOf),
      series.tiles.map(({ sha256 }) => sha256),
    );
  }
});

test("any version in a long chain of deltas can be a base, after its masks have gone", async () => {
  const { tiles } = vectors[1];
  const { store, maskIds } = await load(vectors[1]);
  store.release([1, 2], maskIds);
  // The last delta is a pure XOR, so each use of it undoes the one before.
  const toggle = async (id, baseId) => {
    const tile = await store.addTile({ id, data: bytesOf(tiles[3].data), baseId });
    assert.equal(digestOf(tile), tiles[2 + (baseId % 2)].sha256);
  };
  for (let id = 5; id < 50; id++) await toggle(id, id - 1);
  for (let baseId = 3; baseId < 50; baseId++) await toggle(100 + baseId, baseId);
});

test("a tile is refused without its masks or its base", async () => {
  const { store, maskIds } = await load(vectors[0]);
  const [, text, , delta] = vectors[0].tiles.map(({ data }) => bytesOf(data));
  store.release([3], maskIds);
  await assert.rejects(store.addTile({ id: 9, data: text }), /names mask \d+, which is not held/);
  await assert.rejects(store.addTile({ id: 9, data: delta, baseId: 3 }), /not held/);
});

test("each channel at each alpha survives the browser's premultiplying", async () => {
  const pixels = Uint8Array.from({ length: 4 * 256 * 256 }, (_, at) => {
    const [value, alpha] = [(at >> 2) & 255, at >> 10];
    return at % 4 === 3 ? alpha : Math.min(value, alpha);
  });
  codec.restore({ width: 256, height: 256, bytes: pixels });
  assert.equal(Buffer.compare(Buffer.from(createImage(codec.takeImage()).pixels), pixels), 0);
});

test("a cut tile is an error, and a damaged one an error or a whole tile", async () => {
  const random = seededRandom(1);
  for (const series of vectors) {
    const { store } = await load(series);
    assert.throws(() => store.addMasks(bytesOf(series.masks).subarray(0, 99)), /masks is damaged/);
    for (let round = 0; round < 200; round++) {
      const data = bytesOf(series.tiles[round % 4].data);
      const at = Math.floor(random(data.length));
      const add = (bytes) => store.addTile({ id: 9, data: bytes, baseId: round % 4 });
      await assert.rejects(add(data.subarray(0, at)), /a tile/);
      data[at] ^= 1 << (round % 7);
      await add(data).then(
        ({ width, height, pixels }) => assert.equal(pixels.length, 4 * width * height),
        ({ message }) => assert.match(message, /^a tile/),
      );
    }
  }
});
