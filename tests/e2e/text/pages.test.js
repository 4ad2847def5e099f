// The text of web pages and SVG files, which the importer reads back from their fonts.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { draw, startCommand, startSite, writeFile, writePage } from "../pages/support/pages.js";
import { eventually } from "../support/viewing.js";
import { assertNear, startTextServer } from "./support.js";

const { server, token, reader } = await startTextServer();
after(() => server.stop());

async function publish(t, name, file) {
  const { code, stderr } = await draw([file, `${server.socketUrl(name)}#token=${token}`]);
  assert.equal(code, 0, stderr);
  return reader(t, name);
}

test("a page's text has its ligatures, spacing and scripts, and not what it hides", async (t) => {
  const page = writePage(`<style>body { font: 20px "DejaVu Sans" } p { margin: 0 }</style>
    <p>An efficient <b>of</b>fice waffle 🎉😀
    <p style="letter-spacing: 0.5em">WIDE APART
    <p style="font-family: Inter; font-feature-settings: 'tnum', 'zero'">Room 101 (LEFT)
    <p dir="rtl">السلام (عليكم)
    <p style="width: 170px">un&shy;broken extra&shy;ordinary
    <p style="text-shadow: 1px 1px gray, 0 0 5px red">Shadowed
    <p>Agent <span style="background: black">Highlighted</span>
      <span style="filter: blur(5px)">Blurred</span>
      <span style="position: relative">Covered<i style="position: absolute; inset: 0; background: red"></i></span>
      <span style="opacity: 0">Faded</span> left
    <p style="height: 24px; overflow: hidden">Shown<br>Overflowing`);
  const scene = await publish(t, "page", page);
  assert.deepEqual((await scene.text()).split("\n"), [
    "An efficient office waffle 🎉😀",
    "WIDE APART",
    "Room 101 (LEFT)",
    "السلام (عليكم)",
    "unbroken extra‐",
    "ordinary",
    "Shadowed",
    "Agent left",
    "Shown",
    "",
  ]);
});

test("an SVG file's text is found where it is drawn, also along a path", async (t) => {
  const file = writeFile(
    "labels.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300" font-size="20" font-family="Liberation Mono">
      <text x="30" y="50" stroke="white" paint-order="stroke">Lake Eyre</text>
      <path id="river" d="M20 250Q150 100 380 250" fill="none"/>
      <text><textPath href="#river">The winding Darling River</textPath></text>
    </svg>`,
  );
  const scene = await publish(t, "svg", file);
  assert.equal(await scene.text(), "Lake Eyre\nThe winding Darling River\n");
  assertNear((await scene.search("eyre"))[0].rects[0], [90, 32.5, 48, 22.5]);
});

test("a live page's text follows the page", async (t) => {
  let change;
  const changed = new Promise((resolve) => {
    change = resolve;
  });
  const site = await startSite({
    "/": `<p id="news">First <b>edition</b></p>
      <script>fetch("/next").then(() => news.firstChild.data = "Second ")</script>`,
    "/next": async (_, response) => response.end(await changed),
  });
  t.after(site.stop);
  const target = `${server.socketUrl("live")}#token=${token}`;
  const command = startCommand("draw", [site.origin, target, "--live"]);
  t.after(() => command.child.kill("SIGINT") && command.finished);
  const scene = reader(t, "live");
  const finds = async (q) => {
    const response = await scene.get(`search.json?q=${q}`);
    return response.ok && (await response.json()).total === 1;
  };
  await eventually(() => finds("first edition"), "the first text");
  change();
  await eventually(() => finds("second edition"), "the second text");
  assert.equal(await scene.text(), "Second edition\n");
});
