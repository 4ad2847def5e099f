// Paintwire installed outside the checkout: from its two packages, and from a clone.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root, snapshot, temporaryFolder } from "../e2e/support/paintwire.js";
import { launch, shell } from "../e2e/support/shell.js";
import { pixelAt } from "../e2e/support/viewing.js";
import { BASE, createContainer, ensureBase } from "./support/bare.js";
import { assertMainJob, jobFolder, originOf } from "./support/job.js";

const APT = "apt-get update && apt-get install -y --no-install-recommends";
const SERVE = ["serve", "--listen", "127.0.0.1:0"];

/** Builds the C example with nothing but a compiler added, and runs it. */
async function assertLibraryDraws(container, prefix, address) {
  const script = `${APT} gcc libc6-dev pkgconf && cd "$PREFIX" &&
    eval cc share/doc/paintwire/examples/hello.c -o /tmp/hello $(pkg-config --cflags --libs paintwire) &&
    /tmp/hello ${address}`;
  const lib = `${prefix}/lib`;
  const paths =
    prefix === "/usr" ? {} : { PKG_CONFIG_PATH: `${lib}/pkgconfig`, LD_LIBRARY_PATH: lib };
  await container.run(["sh", "-c", script], { PREFIX: prefix, ...paths });
  const { matches } = await (await fetch(`${address}/search.json?q=hello`)).json();
  assert.equal(matches.length, 1);
}

/** Runs the script `install` on a bare Debian, and then the programs that it left in `bin`. */
async function assertInstalls(t, install, bin) {
  await ensureBase();
  const folder = await jobFolder();
  const volumes = [`${root}/build/packages:/packages:ro`, `${folder}:/job`];
  const container = await createContainer(t, BASE, volumes);
  await container.run(["sh", "-c", install]);

  const origin = await originOf(await container.launch([`${bin}/paintwire`, ...SERVE]));
  const paintwire = (...args) => container.run([`${bin}/paintwire`, ...args]);
  await assertMainJob({ paintwire, address: `${origin}/s/page`, folder, inside: "/job" });
  const load = ["--scenario", "dashboard", "--viewers", "2", "--seconds", "1"];
  await container.run([`${bin}/paintwire-load`, `${origin}/s/load`, ...load]);
  await assertLibraryDraws(container, dirname(bin), `${origin}/s/hello`);
  return container;
}

test("the .deb brings what it needs to a bare Debian, and leaves nothing when purged", async (t) => {
  const container = await assertInstalls(t, `${APT} /packages/*.deb`, "/usr/bin");
  await container.run(["apt-get", "purge", "-y", "paintwire"]);
  assert.equal(await container.run(["find", "/usr", "/etc", "-name", "*paintwire*"]), "");
});

test("the tarball runs from any folder, with only OpenSSL and a font installed", async (t) => {
  const unpack = "tar -xf /packages/*.tar.gz -C /tmp && mv /tmp/paintwire-* '/opt/moved here'";
  await assertInstalls(t, `${APT} libssl3 fonts-liberation && ${unpack}`, "/opt/moved here/bin");
});

test("what a clone installs works once the clone has gone", async (t) => {
  const [clone, prefix, project] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  await shell(["git", "clone", pathToFileURL(root).href, clone]);
  await shell(["./dev", "build"], { cwd: clone });
  await shell(["cmake", "--install", "build", "--prefix", prefix], { cwd: clone });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await shell(["npm", "install", "--install-links", join(clone, "web-client")], { cwd: project });
  rmSync(clone, { recursive: true });

  const program = join(prefix, "bin/paintwire");
  const server = launch([program, ...SERVE, "--state-dir", temporaryFolder()]);
  t.after(() => server.stop());
  const origin = await originOf(server);
  const paintwire = (...args) => shell([program, ...args]);
  await assertMainJob({ paintwire, address: `${origin}/s/page`, folder: await jobFolder() });

  const readme = readFileSync(join(prefix, "share/doc/paintwire/README.md"), "utf8");
  const example = /```js\n(.*?)```/s.exec(readme)[1].replace("ws://127.0.0.1:7878", origin);
  writeFileSync(join(project, "hello.js"), example);
  await shell(["node", "hello.js"], { cwd: project });
  const rebeccaPurple = [0x66, 0x33, 0x99];
  assert.deepEqual(pixelAt(await snapshot(`${origin}/s/hello`), 200, 40), rebeccaPurple);

  const manual = await shell(["man", "--manpath", join(prefix, "share/man"), "paintwire"]);
  assert.match(manual, /paintwire serve .*--listen HOST:PORT.*paintwire token .*--expires TIME/s);
});
