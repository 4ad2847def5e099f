// The viewer in other people's pages, the session list, and a map library on the HTTP tiles.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { create, toBinary } from "@bufbuild/protobuf";
import { build } from "esbuild";
import { WebSocketServer } from "ws";
import { ServerEnvelopeSchema } from "../../../web-client/src/generated/paintwire_pb.js";
import { needsChromium, screenshot, touchscreen } from "../support/browser.js";
import { ops } from "../support/network/producer.js";
import { root, temporaryFolder } from "../support/paintwire.js";
import { crop } from "../support/pictures.js";
import { shell } from "../support/shell.js";
import {
  assertRendered,
  eventually,
  jump,
  PHONE,
  pixelAt,
  ready,
  startHarness,
  viewOf,
  WINDOW,
} from "../support/viewing.js";

describe("in a browser", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  const script = () =>
    `<script type="module" src="${harness.server.origin}/static/viewer.js"></script>`;
  const sessions = async () =>
    (await (await fetch(`${harness.server.origin}/sessions.json`)).json()).sessions;

  test("<paintwire-view> fills its box, follows src, and disconnects when removed", async (t) => {
    const producer = await harness.produce(t, "plain");
    await producer.commit(WINDOW, { ops: [ops.rect([0, 0, 800, 600], [10, 200, 90])] });
    const page = await harness.openHost(
      t,
      `${script()}<paintwire-view src="${harness.server.socketUrl("document")}"
         style="width: 600px; height: 450px; margin: 40px 30px"></paintwire-view>`,
    );
    const view = page.locator("paintwire-view[state=ready]");
    await view.waitFor();
    await assertRendered(crop(await screenshot(page), 30, 40, 600, 450), harness.document, {
      scale: 0.5,
    });

    await view.evaluate(
      (element, src) => Object.assign(element, { src }).src,
      harness.server.socketUrl("plain"),
    );
    await view.waitFor();
    assert.deepEqual(pixelAt(await screenshot(page), 300, 300), [10, 200, 90]);

    await view.evaluate((element) => element.remove());
    await eventually(
      async () => (await sessions()).every(({ viewers }) => viewers === 0),
      "no viewers",
    );
    await eventually(() => page.workers().length === 0, "the worker to end");
  });

  test("<paintwire-view> keeps its view when its other attributes change", async (t) => {
    const page = await harness.openHost(
      t,
      `${script()}<paintwire-view src="${harness.server.socketUrl("document")}"></paintwire-view>`,
    );
    const view = page.locator("paintwire-view[state=ready]");
    const wanted = { x: 100, y: 3000, zoom: 2 };
    await view.evaluate(({ viewer }, to) => viewer.setView(to), wanted);
    const toggle = async (name) => {
      const isSameViewer = await view.evaluate((element, attribute) => {
        const before = element.viewer;
        element.toggleAttribute(attribute);
        return element.viewer === before;
      }, name);
      assert.deepEqual(await view.evaluate(({ viewer }) => viewer.view), wanted);
      return isSameViewer;
    };
    const zoomIn = page.getByRole("button", { name: "Zoom in" });
    assert.ok(await toggle("controls"));
    await zoomIn.waitFor();
    await page.locator(".thumb.y").waitFor();
    assert.ok(await toggle("controls"));
    await zoomIn.waitFor({ state: "detached" });
    await toggle("locked");
  });

  test("<paintwire-view> says what is wrong with a bad address, a refusal and a damaged tile", async (t) => {
    const replies = {
      "/s/refused": { case: "error", value: { code: 2, message: "<b>too old</b>" } },
      "/s/damaged": {
        case: "view",
        value: { sequence: 1, tiles: [{ id: 1, data: Uint8Array.of(2, 9, 9, 1, 2, 3) }] },
      },
    };
    const mock = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    mock.on("connection", (socket, { url }) => {
      socket.send(
        toBinary(ServerEnvelopeSchema, create(ServerEnvelopeSchema, { body: replies[url] })),
      );
    });
    await once(mock, "listening");
    t.after(() => mock.close());
    const views = ["/nowhere", ...Object.keys(replies)].map(
      (path) =>
        `<paintwire-view src="ws://127.0.0.1:${mock.address().port}${path}"></paintwire-view>`,
    );
    const page = await harness.openHost(t, script() + views.join(""));
    for (const complaint of [
      "looks like ws://HOST:PORT/s/NAME",
      "<b>too old</b>",
      "a tile is damaged: its zstd frame does not decode",
    ]) {
      await page.locator("paintwire-view[state=failed]").getByText(complaint).waitFor();
    }
  });

  test("<paintwire-view> has a width in a flex row, and shrinks to fit it", async (t) => {
    const row = (width) =>
      `<div style="display: flex; width: ${width}px"><div style="flex: 0 0 100px"></div>
       <paintwire-view></paintwire-view></div>`;
    const page = await harness.openHost(t, script() + row(800) + row(400));
    const widths = await page.evaluate(async () => {
      await customElements.whenDefined("paintwire-view");
      return [...document.querySelectorAll("paintwire-view")].map((view) => view.offsetWidth);
    });
    assert.deepEqual(widths, [640, 300]);
  });

  async function openBundle(t, contents) {
    const stdin = { contents, loader: "jsx", resolveDir: root };
    const bundle = await build({ stdin, bundle: true, write: false, jsx: "automatic" });
    const page = await harness.openHost(t, "<main></main>");
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    return page;
  }

  test("in React, a render with a new token callback leaves the view alone", async (t) => {
    const page = await openBundle(
      t,
      `import "paintwire/viewer";
       import { StrictMode, useState } from "react";
       import { createRoot } from "react-dom/client";
       function Page() {
         const [count, setCount] = useState(0);
         return <>
           <paintwire-view src="${harness.server.socketUrl("document")}" controls token={() => "t" + count}
             ref={(view) => { window.viewer = view?.viewer; }} onstatechange={() => {}} />
           <button id="render" onClick={() => setCount(count + 1)}>Rendered {count}</button>
         </>;
       }
       createRoot(document.querySelector("main")).render(<StrictMode><Page /></StrictMode>);`,
    );
    await ready(page);
    await jump(page, { x: 100, y: 900, zoom: 2 });
    await page.locator("#render").click();
    await page.getByText("Rendered 1").waitFor();
    assert.deepEqual(await viewOf(page), { x: 100, y: 900, zoom: 2 });
  });

  test("its types let React's JSX use <paintwire-view>, and check its properties", async () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, "node_modules/@types"), { recursive: true });
    symlinkSync(root, join(folder, "node_modules/paintwire"));
    symlinkSync(join(root, "node_modules/@types/react"), join(folder, "node_modules/@types/react"));
    writeFileSync(
      join(folder, "page.tsx"),
      `import "paintwire/viewer";
       <paintwire-view src="/s/a" controls className="map" style={{ height: 9 }} token={async () => ""}
         ref={(view) => view?.viewer?.focus()} onhit={({ detail }) => detail.tooltip.length} />;
       // @ts-expect-error
       <paintwire-view fit="everything" />;`,
    );
    const options =
      "--strict --noEmit --skipLibCheck --jsx react-jsx --module preserve --target es2022";
    await shell([join(root, "node_modules/.bin/tsc"), ...options.split(" "), "page.tsx"], {
      cwd: folder,
    });
  });

  test(
    "on a phone, a swipe scrolls the page unless the scene can follow it",
    needsChromium("touch"),
    async (t) => {
      const cases = [
        { attributes: "locked", scrollsPage: true },
        { attributes: 'fit="window"', scrollsPage: true },
        { attributes: "", scrollsPage: false },
        { attributes: 'locked class="keep"', scrollsPage: false },
      ];
      for (const { attributes, scrollsPage } of cases) {
        const page = await harness.openHost(
          t,
          `${script()}<meta name="viewport" content="width=device-width">
         <style>.keep { touch-action: none }</style>
         <paintwire-view src="${harness.server.socketUrl("document")}" ${attributes}
           style="margin-bottom: 3000px"></paintwire-view>`,
          PHONE,
        );
        await page.locator("paintwire-view[state=ready]").waitFor();
        const touch = await touchscreen(page);
        await touch("touchStart", [200, 350]);
        for (let y = 330; y > 100; y -= 40) await touch("touchMove", [200, y]);
        await touch("touchEnd");
        if (scrollsPage) await page.waitForFunction(() => scrollY > 100);
        else assert.equal(await page.evaluate(() => scrollY), 0, attributes);
      }
    },
  );

  test("the package, through a bundler, draws into the host's canvas when the host asks", async (t) => {
    const contents = `
      import { Viewer } from "paintwire/viewer";
      const context = document.querySelector("canvas").getContext("2d");
      window.viewer = new Viewer("${harness.server.socketUrl("document")}", { view: { x: 50, y: 900, zoom: 1.5 } });
      viewer.resize(500, 400);
      context.fillStyle = "rgb(255 0 255)";
      context.fillRect(0, 0, 800, 600);
      viewer.ready().then(() => {
        context.translate(100, 60);
        viewer.draw(context);
        window.drawn = true;
      });`;
    const bundle = await build({
      stdin: { contents, resolveDir: root },
      bundle: true,
      write: false,
    });
    const page = await harness.openHost(
      t,
      '<canvas width="800" height="600" style="display: block"></canvas>',
    );
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    await ready(page, () => window.drawn);
    const picture = await screenshot(page);
    await assertRendered(crop(picture, 100, 60, 500, 400), harness.document, {
      x: 50,
      y: 900,
      scale: 1.5,
    });
    for (const [x, y] of [
      [99, 200],
      [600, 200],
      [300, 59],
      [300, 460],
    ]) {
      assert.deepEqual(pixelAt(picture, x, y), [255, 0, 255]);
    }
  });

  test("the list shows sessions with thumbnails as they appear, and leads to their viewers", async (t) => {
    const page = await harness.newPage(t);
    await page.goto(harness.server.origin);
    await page.getByText("1,200 × 12,000").waitFor();
    assert.ok(await page.getByText("Nothing has been drawn").isHidden());
    const producer = await harness.produce(t, "a-new-one");
    await producer.commit(WINDOW, { ops: [ops.rect([0, 0, 800, 600], [200, 30, 90])] });
    const card = page.getByRole("link", { name: "a-new-one" });
    await card.getByText("Live").waitFor();
    const image = card.locator("img.loaded");
    await image.evaluate((loaded) =>
      Promise.all(loaded.getAnimations().map((fade) => fade.finished)),
    );
    const thumbnail = await screenshot(image);
    assert.deepEqual(pixelAt(thumbnail, 100, 100), [200, 30, 90]);
    const shape = thumbnail.width / thumbnail.height;
    assert.ok(Math.abs(shape - 800 / 600) < 0.03, `the scene is cropped to ${shape}`);

    await page.getByRole("searchbox").fill("DOC");
    await card.waitFor({ state: "detached" });
    await page.getByRole("listitem").click();
    await ready(page);
    assert.equal(await page.title(), "document · Paintwire");
  });

  test("Leaflet shows the scene from the HTTP tiles", async (t) => {
    const leaflet = (file) => readFileSync(join(root, "node_modules/leaflet/dist", file), "utf8");
    const page = await harness.openHost(
      t,
      '<div id="map" style="height: 100vh; background: white"></div>',
    );
    await page.addStyleTag({ content: leaflet("leaflet.css") });
    await page.addScriptTag({ content: leaflet("leaflet.js") });
    await page.evaluate(
      (template) => {
        const map = L.map("map", {
          crs: L.CRS.Simple,
          zoomControl: false,
          attributionControl: false,
          fadeAnimation: false,
        });
        // One tile holds the whole document at zoom 0, and a scene unit is a pixel at zoom 6.
        map.setView(map.unproject([300, 400], 6), 7);
        return new Promise((resolve) =>
          L.tileLayer(template)
            .on("load", () => resolve())
            .addTo(map),
        );
      },
      `${harness.server.pageUrl("document")}/tiles/{z}/{x}/{y}.png`,
    );
    await assertRendered(await screenshot(page), harness.document, { x: 100, y: 250, scale: 2 });
  });
});
