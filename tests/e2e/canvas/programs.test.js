// Whole programs: one that records, and paintwire-draw.
import assert from "node:assert/strict";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { zipSync } from "fflate";
import { recordLottie } from "paintwire/documents";
import { PNG } from "pngjs";
import { render, root, snapshot, temporaryFolder } from "../support/paintwire.js";
import { writePng } from "../support/pictures.js";
import { execute, pixelAt, sharedServer } from "./support/helpers.js";
import { lottie, writeInputs } from "./support/inputs.js";

const [RED, BLUE, WHITE, CLEAR] = [
  [255, 0, 0, 255],
  [0, 0, 255, 255],
  [255, 255, 255, 255],
  [0, 0, 0, 0],
];

describe("programs", { concurrency: 2 }, () => {
  const shared = sharedServer();
  const folder = writeInputs(temporaryFolder());
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  const draw = (...args) =>
    execute(process.execPath, [join(root, "web-client/dist/draw.js"), ...args], folder);

  async function drawn(name, file, ...options) {
    const url = shared.server.socketUrl(name);
    assert.deepEqual(await draw(file, url, ...options), { code: 0, stdout: "", stderr: "" });
    return snapshot(url);
  }

  test("a program that ends without closing its recording still leaves it", async () => {
    const code = `import { connect } from "paintwire";
      const session = await connect({ record: "open.pwr" });
      session.createCanvas(4, 4).getContext("2d").fillRect(0, 0, 2, 2);
      await session.commit();`;
    await execute(process.execPath, ["--input-type=module", "--eval", code], folder);
    assert.deepEqual(pixelAt(await render(join(folder, "open.pwr")), 1, 1), [0, 0, 0, 255]);
  });

  test("paintwire-draw puts a PDF's pages one under another, soft masks included", async () => {
    const picture = await drawn("pdf", "input.pdf");
    assert.deepEqual([picture.width, picture.height], [100, 216]);
    assert.deepEqual(
      [
        [20, 50],
        [70, 50],
        [20, 170],
        [70, 170],
      ].map((at) => pixelAt(picture, ...at)),
      [RED, WHITE, BLUE, WHITE],
    );
  });

  test("paintwire-draw sizes an SVG by its viewBox, and can write a recording", async () => {
    assert.equal((await draw("input.svg", "svg.pwr")).code, 0);
    const picture = await render(join(folder, "svg.pwr"));
    assert.deepEqual(
      [picture.width, picture.height, pixelAt(picture, 39, 49), pixelAt(picture, 40, 0)],
      [100, 50, RED, CLEAR],
    );
  });

  test("paintwire-draw plays a Lottie file to its last frame, or shows the one asked for", async () => {
    const redAt = (picture) =>
      [10, 30, 50, 70, 90].filter((x) => pixelAt(picture, x, 10)[3] === 255);
    assert.deepEqual(redAt(await drawn("played", "input.json")), [90]);
    assert.deepEqual(redAt(await drawn("still", "input.json", "--frame", "1")), [30]);
  });

  test("paintwire-draw runs a Lottie file's expressions, where they cannot reach the process", async () => {
    writePng(join(folder, "blue.png"), {
      width: 20,
      height: 20,
      data: Buffer.alloc(1600, Buffer.from(BLUE)),
    });
    const expression = `var $bm_rt = [typeof Function("return this")().process === "object" ? 0 : 40, 0, 0];`;
    writeFileSync(join(folder, "coded.json"), lottie({ expression, image: "blue.png" }));
    assert.deepEqual(pixelAt(await drawn("guarded", "coded.json"), 50, 10), BLUE);
    assert.deepEqual(pixelAt(await drawn("trusted", "coded.json", "--trusted"), 10, 10), BLUE);
  });

  test("paintwire-draw plays the animation that a .lottie archive starts with, to OUT.PWR", async () => {
    const image = PNG.sync.write({
      width: 20,
      height: 20,
      data: Buffer.alloc(1600, Buffer.from(BLUE)),
    });
    for (const [animations, images, manifest] of [
      ["animations", "images", { activeAnimationId: "blue" }],
      ["a", "i", { initial: { animation: "blue" } }],
    ]) {
      const archive = zipSync({
        "manifest.json": Buffer.from(JSON.stringify(manifest)),
        [`${animations}/red.json`]: Buffer.from(lottie()),
        [`${animations}/blue.json`]: Buffer.from(lottie({ image: "dot.png" })),
        [`${images}/dot.png`]: image,
      });
      writeFileSync(join(folder, "two.lottie"), archive);
      assert.equal((await draw("two.lottie", "OUT.PWR", "--frame", "0")).stderr, "");
      assert.deepEqual(pixelAt(await render(join(folder, "OUT.PWR")), 10, 10), BLUE);
    }
  });

  test("a malformed Lottie file is refused with the place of its fault", async (t) => {
    const session = await shared.open(t);
    for (const [change, message] of [
      [({ ks }) => Object.assign(ks, { p: { a: 0, k: [null, 0] } }), "layers[0].ks.p.k[0] is null"],
      [({ ks }) => delete ks.s.k, "layers[0].ks.s.k is missing"],
      [(layer) => Object.assign(layer, { ty: 4 }), "layers[0].shapes is missing"],
    ]) {
      const data = JSON.parse(lottie());
      change(data.layers[0]);
      await assert.rejects(recordLottie(session, data), {
        message: `the animation is malformed: ${message}`,
      });
    }
  });

  test("paintwire-draw says in one line what is wrong, and leaves no recording", async () => {
    writeFileSync(join(folder, "notes.txt"), "hello");
    writeFileSync(
      join(folder, "prying.svg"),
      `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href=".." width="9" height="9"/></svg>`,
    );
    for (const [args, code, message] of [
      [["notes.txt", "none.pwr"], 1, /not a web page, a PDF, an SVG or a Lottie file/],
      [["prying.svg", "none.pwr"], 1, /refers to \/.*, which is not in its folder/],
      [["absent.pdf", "none.pwr"], 1, /no such file.*absent\.pdf/],
      [["input.svg"], 2, /an input and a target/],
    ]) {
      const result = await draw(...args);
      assert.equal(result.code, code);
      assert.match(result.stderr, /^paintwire-draw: .*\n$/);
      assert.match(result.stderr, message);
    }
    assert.ok(!existsSync(join(folder, "none.pwr")));
  });
});
