// Pages whose fonts, like those for Chinese and Japanese, are more than Chromium's trace can take.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { after, test } from "node:test";
import { temporaryFolder } from "../support/paintwire.js";
import { eventually } from "../support/viewing.js";
import { EVERYWHERE, startTextServer } from "../text/support.js";
import { draw, startCommand, startSite, writeFile, writePage } from "./support/pages.js";

const { server, token, reader } = await startTextServer();
after(() => server.stop());

/** An environment with two fonts: Liberation Sans, and DejaVu Serif padded to 64 MB. */
function withLargeFont() {
  const folder = temporaryFolder();
  const copy = (family) => {
    const source = execFileSync("fc-match", ["--format", "%{file}", family]);
    return writeFile(`${family}.ttf`, readFileSync(source), folder);
  };
  copy("Liberation Sans");
  truncateSync(copy("DejaVu Serif"), 64e6);
  const config = `<fontconfig><dir>${folder}</dir><cachedir>${temporaryFolder()}</cachedir></fontconfig>`;
  return { ...process.env, FONTCONFIG_FILE: writeFile("fonts.conf", config) };
}

const env = withLargeFont();
const target = (name) => `${server.socketUrl(name)}#token=${token}`;

test("a page and a drawing in a large font keep their text", async (t) => {
  const files = {
    page: writePage(`<p style="font-family: 'DejaVu Serif'">Ёлка fine`),
    drawing: writeFile(
      "drawing.svg",
      `<svg xmlns="http://www.w3.org/2000/svg"><text y="20" font-family="DejaVu Serif">Ёлка fine</text></svg>`,
    ),
  };
  for (const [name, file] of Object.entries(files)) {
    const { code, stderr } = await draw([file, target(name)], { env });
    assert.deepEqual([code, stderr], [0, ""]);
    assert.equal(await reader(t, name).text(), "Ёлка fine\n");
  }
});

test("a live page is pixels only while it is too large, and its links keep up", async (t) => {
  const waiting = [];
  const site = await startSite({
    "/": `<p style="font-family: 'DejaVu Serif'">Start <span id="rare"></span> <a id="link">here</a>
      <script type="module">
        await fetch("/step");
        rare.textContent = "\\u0416"; // which the subset lacks
        await fetch("/step");
        link.href = "#rare";
        await fetch("/step");
        rare.textContent = "again";
      </script>`,
    "/step": (_, response) => waiting.push(response),
  });
  t.after(site.stop);
  const command = startCommand("draw", [site.origin, target("live"), "--live"], { env });
  t.after(() => command.child.kill("SIGINT") && command.finished);
  const scene = reader(t, "live");
  const count = async (q) => {
    const response = await scene.get(`search.json?q=${q}`);
    return response.ok ? (await response.json()).total : undefined;
  };
  const step = async () => {
    await eventually(() => waiting.length > 0, "the page's request");
    for (const response of waiting.splice(0)) response.setHeader("Cache-Control", "no-store").end();
  };

  await eventually(async () => (await count("start here")) === 1, "the first text");
  await step();
  await eventually(async () => (await count("start")) === 0, "pixels");
  assert.match(command.log(), /too large to trace/);
  await step();
  const viewer = await scene.view();
  let id = 0;
  const links = async () => (await viewer.ask("text", { id: ++id, area: EVERYWHERE })).links;
  await eventually(async () => (await links()).length === 1, "the link");
  await step();
  await eventually(async () => (await count("start again")) === 1, "text once more");
});
