// The npm package, installed from the repository's last commit. npm builds it, which takes a while.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { writeInputs } from "../e2e/canvas/support/inputs.js";
import { root, snapshot, startServer, temporaryFolder } from "../e2e/support/paintwire.js";
import { shell } from "../e2e/support/shell.js";
import { pixelAt } from "../e2e/support/viewing.js";

const IMPORTS = `
import { drawSvg } from "paintwire/documents";
console.log(drawSvg.name);`;
const VIEWER = `
import { Viewer } from "paintwire/viewer";
console.log(Viewer.name);`;

test("npm installs a working package from git, with no other tools on the PATH", async (t) => {
  const project = writeInputs(temporaryFolder());
  const tools = join(project, "tools");
  mkdirSync(tools);
  // Git itself runs the last three.
  for (const name of ["node", "npm", "npx", "sh", "git", "basename", "sed", "uname"]) {
    symlinkSync(await shell(["which", name]), join(tools, name));
  }
  const run = (...command) =>
    shell(command, { cwd: project, env: { ...process.env, PATH: tools } });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await run("npm", "install", "--prefer-offline", `git+${pathToFileURL(root)}`, "lottie-web");

  const server = await startServer();
  t.after(() => server.stop());
  const readme = readFileSync(join(root, "web-client/README.md"), "utf8");
  const [, example] = /```js\n(.*?)```/s.exec(readme);
  const program =
    example.replace("ws://127.0.0.1:7878/s/hello", server.socketUrl("hello")) + IMPORTS;
  writeFileSync(join(project, "hello.js"), program);
  assert.equal(await run("node", "hello.js"), "drawSvg");
  // Without clang there is no viewer.
  writeFileSync(join(project, "view.js"), VIEWER);
  await assert.rejects(run("node", "view.js"), /needs clang and lld/);
  assert.deepEqual(pixelAt(await snapshot(server.socketUrl("hello")), 200, 40), [0x66, 0x33, 0x99]);

  writeFileSync(join(project, "typed.ts"), program + VIEWER);
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  await run(join(root, "node_modules/.bin/tsc"), ...options, "typed.ts");

  await run(
    "npx",
    "--no",
    "paintwire-draw",
    "input.json",
    server.socketUrl("lottie"),
    "--frame",
    "0",
  );
  assert.deepEqual(pixelAt(await snapshot(server.socketUrl("lottie")), 10, 10), [255, 0, 0]);
});
