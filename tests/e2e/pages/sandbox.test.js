// What a page may do in Chromium, and what the command says when it cannot run one safely.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { program, root, start, temporaryFolder } from "../support/paintwire.js";
import { descendants, draw, startSite, writeFile, writePage } from "./support/pages.js";

const isRoot = process.getuid() === 0;
const SPARE_USER = 54321;
const SANDBOXED = { PAINTWIRE_NO_SANDBOX: "" };

const statusOf = (pid, field) =>
  new RegExp(`^${field}:\\s*(.*)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

test("for an ordinary user, the renderer is sandboxed and the page cannot write files", async (t) => {
  const home = mkdtempSync(join(tmpdir(), "paintwire-user-"));
  chmodSync(home, 0o777);
  t.after(() => rmSync(home, { recursive: true }));
  // The page goes on loading until its report is answered.
  const reports = new EventTarget();
  const site = await startSite({
    "/": `<script>document.write('<img src="/report?' + typeof window.chrome?.gpuBenchmarking + '">')</script>`,
    "/report": ({ url }, response) =>
      reports.dispatchEvent(Object.assign(new Event("report"), { url, response })),
  });
  t.after(site.stop);
  const asUser = ["setpriv", `--reuid=${SPARE_USER}`, `--regid=${SPARE_USER}`, "--clear-groups"];
  const command = [
    process.execPath,
    join(root, "web-client/dist/draw.js"),
    site.origin,
    join(home, "page.pwr"),
  ];
  const [file, ...args] = [...(isRoot ? asUser : []), ...command];
  const env = {
    ...SANDBOXED,
    HOME: home,
    TMPDIR: home,
    XDG_RUNTIME_DIR: home,
    PAINTWIRE_PROGRAM: program,
  };
  const { child, finished } = start(args, { file, env, cwd: home });
  const failed = finished.then(({ stderr }) => assert.fail(stderr));
  const [{ url, response }] = await Promise.race([once(reports, "report"), failed]);

  assert.equal(url, "/report?undefined");
  const commandOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8");
  const renderers = descendants(child.pid).filter((pid) =>
    commandOf(pid).includes("--type=renderer"),
  );
  assert.ok(renderers.length > 0);
  for (const pid of renderers) {
    assert.equal(statusOf(pid, "Seccomp"), "2");
    assert.ok(
      statusOf(pid, "NSpid").split("\t").length > statusOf(child.pid, "NSpid").split("\t").length,
    );
    assert.doesNotMatch(commandOf(pid), /--no-sandbox|benchmarking/);
  }
  response.end();
  assert.equal((await finished).code, 0);
  assert.ok(existsSync(join(home, "page.pwr")));
  assert.deepEqual(
    readdirSync(home).filter((name) => name.includes("chromium")),
    [],
  );
});

test("root needs --no-sandbox", { skip: !isRoot && "this is not root" }, async () => {
  const args = [writeFile("a.svg", "<svg/>"), join(temporaryFolder(), "a.pwr")];
  const { code, stderr } = await draw(args, { env: SANDBOXED });
  assert.equal(code, 1);
  assert.match(stderr, /^paintwire-draw: .*no sandbox for root.*--no-sandbox.*\n$/);
  assert.equal((await draw([...args, "--no-sandbox"], { env: SANDBOXED })).code, 0);
});

test("a missing program gets a line that says what to install", async () => {
  const args = [writePage("Hello"), join(temporaryFolder(), "a.pwr")];
  const withoutChromium = await draw(args, { env: { PATH: temporaryFolder(), CHROMIUM: "" } });
  assert.match(withoutChromium.stderr, /^paintwire-draw: .*apt install chromium.*\n$/);
  const withoutPaintwire = await draw(args, { env: { PAINTWIRE_PROGRAM: "absent" } });
  assert.match(withoutPaintwire.stderr, /^paintwire-draw: .*need paintwire.*\.deb.*\n$/);
});
