// Anchored and named layers: in pictures, on the disk and in a browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { connect, Path2D } from "paintwire";
import { needsChromium, screenshot } from "../support/browser.js";
import { render, snapshot, temporaryFolder } from "../support/paintwire.js";
import { eventually, jump, PHONE, pixelAt, ready, startHarness } from "../support/viewing.js";
import { boundsOfColor, fetchPicture, solidCanvas } from "./support.js";

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];

describe("anchored and named layers", () => {
  let harness;
  before(async () => {
    harness = await startHarness();
  });
  after(() => harness.stop());

  /** A blue map under a red legend of 300 by 40, and green roads that hide the map's top left. */
  async function drawMap(session, size = 2000) {
    const canvases = {
      map: solidCanvas(session, BLUE, size, size),
      roads: solidCanvas(session, GREEN, size / 2, size / 2, { name: "Roads, major" }),
      grid: solidCanvas(session, [0, 0, 0], 20, 20, { name: "Grid", hidden: true }),
      legend: solidCanvas(session, RED, 300, 40, { x: 12, y: 8, anchor: "top-right" }),
    };
    await session.commit();
    return canvases;
  }

  test("each anchor puts a layer at its place of a picture, with margins inward", async (t) => {
    const session = await harness.connect(t, "places");
    solidCanvas(session, BLUE, 200, 100);
    const { layer } = solidCanvas(session, RED, 20, 10, { x: 3, y: 2, scale: 2 });
    const rows = { top: 2, "": 42 + 50, bottom: 178 };
    const columns = { left: 3, "": 83 + 100, right: 357 };
    for (const [row, y] of Object.entries(rows)) {
      for (const [column, x] of Object.entries(columns)) {
        layer.anchor = [row, column].filter(Boolean).join("-") || "center";
        await session.commit();
        const picture = await fetchPicture(harness, "places/image.png?scale=2");
        assert.deepEqual([picture.width, picture.height], [400, 200]);
        assert.deepEqual(boundsOfColor(picture, RED), [x, y, 40, 20], layer.anchor);
      }
    }
    for (const route of ["tiles/0/0/0.png", "thumbnail.png"])
      assert.equal(boundsOfColor(await fetchPicture(harness, `places/${route}`), RED), undefined);
    layer.anchor = "north";
    await assert.rejects(session.commit(), /anchor is one of top-left, .*not "north"/);
  });

  test("render, snapshot and HTTP agree, through a stored file and with hidden layers", async () => {
    const file = join(temporaryFolder(), "map.pwr");
    const recording = await connect({ record: file });
    const { legend } = await drawMap(recording);
    legend.layer.anchor = "right";
    await recording.commit();
    await recording.close();
    await harness.server.publish(file, "stored");
    // A snapshot of this size takes several bands.
    const crop = ["--scale", 1.5, "--rect", "0,0,2000,1800"];
    const options = [...crop, "--hide", "Roads, major", "--show", "Grid"];
    const rendered = await render(file, options);
    assert.deepEqual(boundsOfColor(rendered, RED), [2688, 1338, 300, 40]);
    assert.deepEqual([pixelAt(rendered, 9, 9), pixelAt(rendered, 99, 99)], [[0, 0, 0], BLUE]);
    const query = "scale=1.5&rect=0,0,2000,1800&hide=Roads,%20major&show=Grid";
    const others = [
      await snapshot(harness.server.socketUrl("stored"), options),
      await fetchPicture(harness, `stored/image.png?${query}`),
    ];
    for (const other of others) assert.ok(Buffer.compare(other.data, rendered.data) === 0);
    const plain = await fetchPicture(harness, "stored/image.png?rect=0,0,400,400");
    assert.deepEqual(pixelAt(plain, 9, 9), GREEN);
    const refusal = await fetch(`${harness.server.origin}/s/stored/image.png?hide=Grid,Rivers`);
    assert.equal(refusal.status, 400);
    assert.match(await refusal.text(), /no layer named 'Rivers'/);
  });

  for (const [name, screen, needs] of [
    ["desktop", { viewport: { width: 800, height: 600 } }, {}],
    ["phone", PHONE, needsChromium("touch")],
  ]) {
    test(
      `a legend keeps its place and size on a ${name}, and gets its clicks`,
      needs,
      async (t) => {
        const session = await harness.connect(t, name);
        const { legend } = await drawMap(session);
        legend.getContext("2d").annotate(0, 0, 50, 40, { id: 5, tooltip: "Key" });
        await session.commit();
        const clicks = [];
        session.addEventListener("click", (event) => clicks.push(event));
        const page = await harness.open(t, `/s/${name}?bare`, screen);
        const ratio = screen.deviceScaleFactor ?? 1;
        const left = screen.viewport.width - 312;
        // The last leaves the legend beside the scene.
        for (const view of [{ x: 700.3, y: 900, zoom: 37 }, { zoom: 0.125 }]) {
          await jump(page, view);
          const expected = [left, 8, 300, 40].map((length) => length * ratio);
          assert.deepEqual(boundsOfColor(await screenshot(page), RED), expected);
          if (screen.hasTouch) await page.touchscreen.tap(left + 30, 28);
          else await page.mouse.click(left + 30, 28);
          const click = await eventually(() => clicks.shift(), "the click");
          assert.deepEqual([click.canvas === legend, click.regionId], [true, 5]);
          assert.ok(Math.hypot(click.offsetX - 30, click.offsetY - 20) < 1);
        }
      },
    );
  }

  test("a hidden layer uncovers those below, for the eye and the pointer, until it is shown", async (t) => {
    const session = await harness.connect(t, "hiding");
    const { map, roads } = await drawMap(session);
    const clicked = [];
    session.addEventListener("click", ({ canvas }) => clicked.push(canvas));
    const page = await harness.open(t, "/s/hiding?bare");
    const check = async (color, canvas) => {
      await ready(page);
      assert.deepEqual(pixelAt(await screenshot(page), 300, 300), color);
      await page.mouse.click(300, 300);
      assert.ok((await eventually(() => clicked.shift(), "the click")) === canvas);
    };
    await check(GREEN, roads);
    await page.evaluate(() => viewer.setLayerVisible("Roads, major", false));
    await check(BLUE, map);

    roads.remove();
    const newer = solidCanvas(session, GREEN, 900, 900, { name: "Roads, major" });
    await session.commit();
    await ready(page, () => viewer.layers[0].name === "Grid");
    await check(BLUE, map);
    await page.evaluate(() => viewer.setLayerVisible("Roads, major", true));
    await check(GREEN, newer);
    assert.deepEqual(await page.evaluate(() => viewer.layers), [
      { name: "Grid", visible: false },
      { name: "Roads, major", visible: true },
    ]);
  });

  test("the toolbar lists the layers, and leaves room for one at its corner", async (t) => {
    const session = await harness.connect(t, "menu");
    const { legend, roads } = await drawMap(session, 600);
    roads.getContext("2d").annotate(0, 0, 99, 99, { link: "https://example.org/roads" });
    legend.layer.anchor = "bottom-right";
    await session.commit();
    const page = await harness.open(t, "/s/menu");
    const toolbar = await page.locator(".toolbar").boundingBox();
    const [, top, width, height] = boundsOfColor(await screenshot(page), RED);
    assert.deepEqual([top + height + 8, width, height], [toolbar.y, 300, 40]);

    const link = page.locator('a[href$="/roads"]');
    await link.waitFor({ state: "attached" });
    await page.getByRole("button", { name: "Layers" }).click();
    assert.equal(await page.getByLabel("Grid").isChecked(), false);
    await page.getByLabel("Roads, major").uncheck();
    await link.waitFor({ state: "detached" });
    await ready(page);
    assert.equal(boundsOfColor(await screenshot(page), GREEN), undefined);
  });

  test(
    "a tap beside a dot of a stored scene shows its tooltip",
    needsChromium("touch"),
    async (t) => {
      const session = await connect(harness.server.socketUrl("dots"));
      const dot = new Path2D("M-2-2h4v4h-4z");
      const instances = {
        positions: [50, 50, 200, 300],
        units: "screen",
        tooltips: ["Near", "Far"],
      };
      solidCanvas(session, BLUE, 1000, 1000).getContext("2d").fillInstances(dot, instances);
      await session.commit();
      await session.close();
      const page = await harness.open(t, "/s/dots?bare", PHONE);
      await page.touchscreen.tap(208, 306);
      await page.getByRole("tooltip").getByText("Far").waitFor();
      await page.touchscreen.tap(100, 500);
      await page.getByRole("tooltip").waitFor({ state: "hidden" });
    },
  );
});
