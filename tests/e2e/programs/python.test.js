// What a Python program declares and hears, with Chromium as its viewer. tests/python has the rest.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { python, pythonEnvironment } from "../support/python.js";
import { launch } from "../support/shell.js";
import { ready, startHarness } from "../support/viewing.js";

const PROGRAM = `
import sys, paintwire
with paintwire.connect(sys.argv[1]) as session:
    canvas = session.create_canvas(800, 500)
    session.pages = [paintwire.Page(0, 0, 400, 500, "iv"), paintwire.Page(400, 0, 400, 500)]
    session.outline = [paintwire.OutlineEntry("Préface", "#page=1")]
    canvas.annotate_path(paintwire.Path([0, 200, 0], [0, 0, 200]), id=7)
    names = {"ids": [8, 9, 10], "tooltips": [None, "A\\0B", "Zürich"], "units": "screen"}
    canvas.fill_instances(paintwire.Path.circle(9), [300, 400, 500], [100] * 3, **names)
    session.commit()
    print("ready")
    for event in session.events():
        if event.type == "click":
            print("click", event.x, event.region_id, event.canvas is canvas)
        elif event.type == "view":
            print("view", event.view, event.zoom_x)`;

const harness = await startHarness();
after(() => harness.stop());

test("a Python program names shapes, instances and pages, and hears clicks and views", async (t) => {
  const env = { ...process.env, ...pythonEnvironment };
  const program = launch([python, "-uc", PROGRAM, harness.server.socketUrl("python")], { env });
  t.after(() => program.stop());
  await program.prints(/ready/);
  const page = await harness.open(t, "/s/python?bare#x=0&y=0&zoom=1");
  const at = (x, y) => page.evaluate((point) => viewer.camera.toWindow(point), { x, y });
  for (const [x, y, id] of [
    [50, 50, 7],
    [150, 150, 0],
    [500, 100, 10],
  ]) {
    const point = await at(x, y);
    await page.mouse.click(point.x, point.y);
    assert.equal((await program.prints(new RegExp(`click ${x}.0 (.*)\n`)))[1], `${id} True`);
  }
  await page.getByText("Zürich").waitFor();

  assert.deepEqual(await page.evaluate(() => viewer.pages.map(({ label }) => label)), ["iv", ""]);
  await page.evaluate(() => viewer.client.changeSettings({ outline: true }));
  await page.waitForFunction(() => viewer.client.scene.contents.outline[0]?.title === "Préface");

  await page.evaluate(() => viewer.setView({ x: 100, y: 50, zoom: 4 }));
  await ready(page);
  await program.prints(/view \(100\.0, 50\.0, [\d., ]+\) 4\.0/);
});
