// The README's two commands, in a clone on a bare Debian 12 that has been given only git.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, snapshot, temporaryFolder } from "../e2e/support/paintwire.js";
import { freePort, shell } from "../e2e/support/shell.js";
import { BASE, createContainer, ensureBase } from "./support/bare.js";
import { originOf } from "./support/job.js";

test("./dev demo serves its scenes, and ./dev test passes", async (t) => {
  await ensureBase();
  const remote = temporaryFolder();
  await shell(["git", "clone", "--bare", root, remote]);
  const container = await createContainer(t, BASE, [`${remote}:/paintwire.git:ro`]);
  const git = "apt-get update && apt-get install -y --no-install-recommends git";
  await container.run(["sh", "-c", `${git} && git clone file:///paintwire.git /paintwire`]);

  const demo = await container.launch(["/paintwire/dev", "demo", `127.0.0.1:${await freePort()}`]);
  const origin = await originOf(demo);
  for (const name of ["dashboard", "drawing", "plot", "world", "chart"]) {
    const { data } = await snapshot(`${origin}/s/${name}`, ["--wait", 300, "--scale", 0.25]);
    assert.ok(new Set(data).size > 16, `${name} is blank`);
  }
  await demo.stop();

  const tests = await container.launch(["/paintwire/dev", "test"]);
  const code = await tests.ended;
  const log = join(root, "build-bare/readme.log");
  writeFileSync(log, demo.log() + tests.log());
  assert.equal(code, 0, `./dev test failed; see ${log}`);
  for (const line of tests.log().match(/^(\d+% tests passed|. (pass|fail|skipped) \d).*/gm)) {
    t.diagnostic(line);
  }
});
