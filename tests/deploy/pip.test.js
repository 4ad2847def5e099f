// The Python package, installed outside the checkout and with no package index.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { stepsOf } from "../e2e/support/guide.js";
import { root, snapshot, temporaryFolder } from "../e2e/support/paintwire.js";
import { python } from "../e2e/support/python.js";
import { launch, shell } from "../e2e/support/shell.js";
import { pixelAt } from "../e2e/support/viewing.js";
import { originOf } from "./support/job.js";

const SHOW = `
import subprocess, paintwire, matplotlib.pyplot as plt
plt.figure(facecolor="red")
url = paintwire.show().url
subprocess.run(["bin/paintwire", "snapshot", url, "-o", "shown.png"], check=True)
print(plt.imread("shown.png")[0, 0], open("/proc/self/maps").read())`;

/** Runs the guide's first example against the installed server. Resolves to what SHOW prints. */
async function assertInstalls(t, requirement) {
  const cwd = temporaryFolder();
  await shell([python, "-m", "venv", "--system-site-packages", cwd]);
  await shell(["bin/pip", "install", "--no-index", requirement], { cwd });

  const serve = ["serve", "--listen", "127.0.0.1:0", "--state-dir", temporaryFolder()];
  const server = launch([join(cwd, "bin/paintwire"), ...serve]);
  t.after(() => server.stop());
  const origin = await originOf(server);
  const [{ file, code, session }] = stepsOf("python.md");
  writeFileSync(join(cwd, file), code.replace("ws://127.0.0.1:7878", origin));
  await shell(["bin/python", file], { cwd });
  assert.deepEqual(pixelAt(await snapshot(`${origin}/s/${session}`), 200, 40), [0x66, 0x33, 0x99]);

  const env = { PATH: process.env.PATH, HOME: cwd };
  const output = await shell(["bin/python", "-c", SHOW], { cwd, env });
  assert.match(output, /^\[1\. 0\. 0\. 1\.\]/);
  return output;
}

test("the wheel draws, with the libraries that it carries", async (t) => {
  const packages = join(root, "build/packages");
  const wheel = readdirSync(packages).find((name) => name.endsWith(".whl"));
  const mapped = await assertInstalls(t, join(packages, wheel));
  assert.match(mapped, /site-packages\/paintwire\/native\/lib\/paintwire\/libglib-2.0-paintwire/);
  assert.doesNotMatch(mapped, /\/usr\/lib\S*\/lib(glib|websockets)/);
});

test("pip builds a working package from Git", (t) =>
  assertInstalls(t, `git+${pathToFileURL(root)}`));
