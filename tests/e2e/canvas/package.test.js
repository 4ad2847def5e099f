// The packed tarball, installed in an empty folder: in Node, and in Chromium through a bundler.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { build } from "esbuild";
import { launchChromium, screenshot } from "../support/browser.js";
import { root, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";
import { compare } from "../support/pictures.js";
import { eventually } from "../support/viewing.js";
import { assertAlike, examplesIn, execute, pixelAt } from "./support/helpers.js";
import { writeInputs } from "./support/inputs.js";

// npm installs a git repository by its root manifest, and a folder or a tarball by web-client's.
test("the root manifest describes the same package as web-client's", () => {
  const read = (path) => readFileSync(join(root, path), "utf8");
  const outer = JSON.parse(read("package.json"));
  const inner = JSON.parse(
    read("web-client/package.json").replace(/"(\.\/)?dist\//g, '"$1web-client/dist/'),
  );
  const published = ({ private: _, workspaces, scripts, devDependencies, ...rest }) => rest;
  assert.deepEqual(published(outer), published(inner));
});

describe("the package", () => {
  const folder = writeInputs(temporaryFolder());
  const files = new Map([["/", "<body style='margin: 0'>"]]);
  const site = createServer(({ url }, response) => {
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(files.get(url));
  });
  let server;
  let browser;
  let origin;

  const npm = async (cwd, ...args) => {
    const { code, stdout, stderr } = await execute("npm", args, cwd);
    assert.equal(code, 0, stderr);
    return stdout.trim();
  };
  const example = (name) => {
    const [code] = examplesIn(join(folder, "node_modules/paintwire/README.md")).values();
    return code.replace("ws://127.0.0.1:7878/s/hello", server.socketUrl(name));
  };

  async function bundle(path, contents) {
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: folder },
      bundle: true,
      format: "esm",
      write: false,
    });
    files.set(path, outputFiles[0].text);
  }

  async function newPage(t) {
    const page = await browser.newPage();
    t.after(() => page.close());
    await page.goto(origin);
    return page;
  }

  /** A page with `paintwire`, a `session` of the given name, and the context `c` of its one canvas. */
  async function producingPage(t, name) {
    const page = await newPage(t);
    await page.evaluate(async (url) => {
      window.paintwire = await import("/all.js");
      window.session = await paintwire.connect(url, { view: true });
      window.c = session.createCanvas(400, 200).getContext("2d");
    }, server.socketUrl(name));
    return page;
  }

  before(async () => {
    const tarball = await npm(
      join(root, "web-client"),
      "pack",
      "--silent",
      "--pack-destination",
      folder,
    );
    writeFileSync(join(folder, "package.json"), "{}");
    await npm(folder, "install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`);
    await once(site.listen(0, "127.0.0.1"), "listening");
    origin = `http://127.0.0.1:${site.address().port}`;
    [server, browser] = await Promise.all([
      startServer(["--allow-origin", origin]),
      launchChromium({ args: ["--font-render-hinting=none"] }),
    ]);
    await bundle(
      "/all.js",
      `export * from "paintwire"; export { Viewer } from "paintwire/viewer";`,
    );
  });
  after(async () => {
    site.close();
    await Promise.all([browser?.close(), server?.stop()]);
  });

  test("the README's example draws the same from Node and from Chromium", async (t) => {
    writeFileSync(join(folder, "example.mjs"), example("node"));
    assert.deepEqual(await execute(process.execPath, ["example.mjs"], folder), {
      code: 0,
      stdout: "",
      stderr: "",
    });
    await bundle("/example.js", example("browser"));
    await (await newPage(t)).evaluate(() => import("/example.js").then(() => {}));
    const picture = await snapshot(server.socketUrl("node"));
    assert.deepEqual(pixelAt(picture, 40, 40), [102, 51, 153, 255]);
    assertAlike(t, await snapshot(server.socketUrl("browser")), picture, { off: 32, percent: 0.1 });
  });

  test("its types check in a strict project", async () => {
    writeFileSync(
      join(folder, "example.mts"),
      `import "paintwire/viewer";\n${example("types")}session.addEventListener("click", ({ x }) => x.toFixed());`,
    );
    const options = [
      "--strict",
      "--noEmit",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "example.mts",
    ];
    assert.equal((await execute(join(root, "node_modules/.bin/tsc"), options, folder)).stdout, "");
  });

  test("paintwire-draw gives the line that installs a missing library", async () => {
    const { code, stderr } = await execute(
      join(folder, "node_modules/.bin/paintwire-draw"),
      ["input.json", "out.pwr"],
      folder,
    );
    assert.equal(code, 1);
    assert.match(stderr, /npm install lottie-web\n$/);
  });

  test("a browser reads pixels only asynchronously, and its own canvases and paths can be drawn", async (t) => {
    const page = await producingPage(t, "native");
    const { errors, row, type } = await page.evaluate(async () => {
      paintwire.installGlobals(session);
      const path = new Path2D("M0 0h1v1H0z");
      const native = document.createElement("canvas").getContext("2d");
      native.fillStyle = "red";
      native.fill(path);
      c.drawImage(native.canvas, 1, 0);
      c.fill(path);
      const errors = [
        () => c.getImageData(0, 0, 1, 1),
        () => c.canvas.toDataURL(),
        () => c.canvas.toBuffer(),
      ].map((read) => {
        try {
          return read();
        } catch ({ message }) {
          return message.split(" ").at(-1);
        }
      });
      const { data } = await c.getImageDataAsync(0, 0, 3, 1);
      return { errors, row: [...data], type: (await c.canvas.toDataURLAsync()).slice(0, 27) };
    });
    assert.deepEqual(errors, ["getImageDataAsync", "toDataURLAsync", "toBufferAsync"]);
    assert.deepEqual(row, [0, 0, 0, 255, 255, 0, 0, 255, 0, 0, 0, 0]);
    assert.equal(type, "data:image/png;base64,iVBOR");
  });

  test("in a browser, text that no loaded font covers, and a COLR font, look as they do natively", async (t) => {
    files.set(
      "/spice.woff2",
      readFileSync(
        join(
          root,
          "node_modules/@fontsource/bungee-spice/files/bungee-spice-latin-400-normal.woff2",
        ),
      ),
    );
    const page = await producingPage(t, "fallback");
    const pictures = await page.evaluate(async () => {
      await paintwire.registerFont("/spice.woff2", { family: "Spice" });
      document.fonts.add(await new FontFace("Spice", "url(/spice.woff2)").load());
      const native = new OffscreenCanvas(400, 200).getContext("2d");
      for (const context of [c, native]) {
        Object.assign(context, { font: "40px Arial", fillStyle: "navy" }).fillText(
          "a مرحبا b ∀ 😀",
          10,
          50,
        );
        Object.assign(context, { font: "90px Spice" }).fillText("Spice", 10, 170);
      }
      return [await c.getImageDataAsync(0, 0, 400, 200), native.getImageData(0, 0, 400, 200)].map(
        ({ data }) => [...data],
      );
    });
    const [actual, expected] = pictures.map((data) => ({
      width: 400,
      height: 200,
      data: Buffer.from(data),
    }));
    assertAlike(t, actual, expected, { off: 96, percent: 1 });
  });

  test("in a browser, text that no loaded font covers takes strokes, gradients and spacing", async (t) => {
    const page = await producingPage(t, "styled");
    const pictures = await page.evaluate(async () => {
      const native = new OffscreenCanvas(400, 200).getContext("2d");
      for (const context of [c, native]) {
        const fillStyle = context.createLinearGradient(0, 0, 400, 0);
        for (const [at, color] of ["red", "blue"].entries()) fillStyle.addColorStop(at, color);
        Object.assign(context, { font: "bold 70px Arial", fillStyle, lineWidth: 2 });
        context.fillText("Жизнь سلام", 5, 70);
        Object.assign(context, { strokeStyle: fillStyle, letterSpacing: "9px" });
        context.strokeText("ШЖΩ سلام", 5, 170);
      }
      const images = [
        await c.getImageDataAsync(0, 0, 400, 200),
        native.getImageData(0, 0, 400, 200),
      ];
      return images.map(({ data }) => [...data]);
    });
    const [actual, expected] = pictures.map((data) => ({
      width: 400,
      height: 200,
      data: Buffer.from(data),
    }));
    assertAlike(t, actual, expected, { off: 96, percent: 1 });
  });

  test("in a browser, a JPEG without its end marker is drawn to its last row", async (t) => {
    const page = await producingPage(t, "unended");
    const corner = await page.evaluate(async () => {
      const blob = await new OffscreenCanvas(64, 64)
        .getContext("2d")
        .canvas.convertToBlob({ type: "image/jpeg" });
      c.drawImage(await paintwire.loadImage(await blob.slice(0, -2).arrayBuffer()), 0, 0);
      return [...(await c.getImageDataAsync(63, 63, 1, 1)).data];
    });
    assert.deepEqual(corner, [0, 0, 0, 255]);
  });

  test("one connection produces and views, and hears the pointer on an annotated region", async (t) => {
    const page = await producingPage(t, "both");
    let sockets = 0;
    page.on("websocket", () => sockets++);
    await page.evaluate(async () => {
      c.canvas.layer.x = 20;
      c.fillStyle = "lime";
      c.fillRect(100, 50, 100, 100);
      c.annotate(100, 50, 100, 100, { id: 42 });
      await session.commit();
      const container = document.body.appendChild(document.createElement("div"));
      container.style.cssText = "width: 420px; height: 200px";
      window.viewer = new paintwire.Viewer(session, { container, view: { x: 0, y: 0, zoom: 1 } });
      c.canvas.addEventListener("click", ({ regionId, x, offsetX }) => {
        window.clicked = { regionId, x, offsetX };
      });
    });
    await page.waitForFunction(() => viewer.state === "ready");
    assert.deepEqual(pixelAt(await screenshot(page), 150, 80), [0, 255, 0, 255]);
    await page.mouse.click(150, 80);
    assert.deepEqual(await (await page.waitForFunction(() => window.clicked)).jsonValue(), {
      regionId: 42,
      x: 150,
      offsetX: 130,
    });
    assert.equal(sockets, 0);
  });

  test("a session takes a new viewer in place of one that was closed", async (t) => {
    const page = await producingPage(t, "remounted");
    await page.evaluate(async () => {
      c.fillStyle = "lime";
      c.fillRect(100, 50, 100, 100);
      await session.commit();
      const container = document.body.appendChild(document.createElement("div"));
      container.style.cssText = "width: 400px; height: 200px";
      const mount = () => new paintwire.Viewer(session, { container });
      mount().close();
      await mount().ready();
    });
    assert.deepEqual(pixelAt(await screenshot(page), 150, 80), [0, 255, 0, 255]);
  });

  test("the demo draws a map, answers the pointer on its chart, and ends with the server", async (t) => {
    const own = await startServer();
    const demo = spawn(
      process.execPath,
      [join(root, "examples/js/canvas.js"), `ws://127.0.0.1:${own.port}`],
      { stdio: "inherit" },
    );
    t.after(() => Promise.all([demo.kill(), own.stop()]));
    const ended = once(demo, "close");
    const page = await newPage(t);
    await page.goto(`${own.pageUrl("chart")}?bare`);
    await page.waitForFunction(() => window.viewer?.state === "ready");
    const headroom = () => snapshot(own.socketUrl("chart"), ["--rect", "300,102,200,8"]);
    const plain = await headroom();
    await page.mouse.move(320, 300);
    await eventually(async () => compare(await headroom(), plain).largest > 0, "the crosshair");
    const pacific = await snapshot(own.socketUrl("world"), ["--rect", "290,650,1,1"]);
    assert.deepEqual(pixelAt(pacific, 0, 0), [0x27, 0x55, 0x7f, 255]);
    await own.stop();
    assert.deepEqual(await ended, [0, null]);
  });
});
