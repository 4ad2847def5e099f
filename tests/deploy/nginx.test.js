// The pages and the commands behind real nginx, with deploy/nginx, under a prefix and on its own port.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { connect } from "paintwire";
import { runLoad } from "../e2e/support/load.js";
import { KEY, mint } from "../e2e/support/network/token.js";
import {
  paintwire,
  root,
  snapshot,
  startServer,
  temporaryFolder,
} from "../e2e/support/paintwire.js";
import { answers, freePort, launch } from "../e2e/support/shell.js";
import { assertShows, DOCUMENT, ready, startHarness } from "../e2e/support/viewing.js";

const recipe = readFileSync(join(root, "deploy/nginx/paintwire.conf"), "utf8");

/** Runs nginx on loopback for the length of the test. Gives the address of the prefix. */
async function startNginx(t, server, location = recipe) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
     http {
       access_log off;
       ${paths.map((name) => `${name}_temp_path ${name};`).join(" ")}
       server { listen 127.0.0.1:${port}; ${location.replace(":7878", `:${server.port}`)} }
     }`,
  );
  const nginx = launch(["nginx", "-p", folder, "-c", "nginx.conf"]);
  t.after(() => nginx.stop());
  const address = `http://127.0.0.1:${port}/render`;
  await answers(`${address}/healthz`);
  return address;
}

describe("behind nginx", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness({ tokens: true });
  });
  after(() => harness.stop());

  async function link(address, ...args) {
    const env = { PAINTWIRE_SECRET: KEY };
    return (await paintwire(["token", ...args, "--link", address], { env })).stdout.trim();
  }

  test("the pages work, and ask for nothing outside the prefix", async (t) => {
    const address = await startNginx(t, harness.server);
    const page = await harness.newPage(t);
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(await link(address, "*"));
    await page.locator("img.loaded").click();
    await ready(page);
    await page.getByTitle("All sessions").click();
    await page.locator("img.loaded").waitFor();

    await page.goto(`${address}/s/document/?bare`);
    await ready(page);
    await assertShows(page, harness.document);
    await page.goto(`${address}/no/such/page`);
    await page.getByText("All sessions").click();
    await page.locator("img.loaded").waitFor();
    const outside = requests.filter((url) => url.startsWith("http") && !url.startsWith(address));
    assert.deepEqual(outside, []);
  });

  test("the commands, the npm package and the load harness take the prefix", async (t) => {
    const address = await startNginx(t, harness.server);
    const url = await link(address, "copy", "--role", "draw");
    await paintwire(["publish", harness.document, url]);
    assert.equal((await snapshot(url, ["--scale", 0.1])).width, DOCUMENT.width / 10);
    const session = await connect(url);
    session.createCanvas(33, 10);
    await session.commit();
    await session.close();
    assert.equal((await snapshot(url)).width, 33);
    await paintwire(["remove", url]);
    const options = "--scenario dashboard --viewers 2 --seconds 1";
    const load = await runLoad(`${address}#token=${mint("*", "draw")}`, options);
    assert.equal(load.report.viewers, 2, load.stderr);
    assert.ok(load.report.latency_ms.count > 0);
  });

  test("the usual `Host $host` works too", async (t) => {
    const address = await startNginx(t, harness.server, recipe.replace("$http_host;", "$host;"));
    await harness.open(t, await link(address, "document"));
  });

  test("the page explains a proxy that drops Upgrade, and a server without a secret", async (t) => {
    const open = await startServer();
    t.after(() => open.stop());
    const without = (header) => recipe.replace(new RegExp(`proxy_set_header ${header}.*`), "");
    const page = await harness.newPage(t);
    for (const [server, location, explanation] of [
      [harness.server, without("Upgrade"), "must pass on the Upgrade header"],
      [open, recipe, "has no secret for tokens"],
      [open, without("X-Forwarded-For").replace("$http_host;", "$host;"), "pass Host on whole"],
    ]) {
      await page.goto(`${await startNginx(t, server, location)}/s/document`);
      await page.getByText(explanation).waitFor();
    }
  });
});
