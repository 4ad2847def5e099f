// `./dev bench [FILTER]`. FILTER is a regular expression over "SUITE/ROW"; see docs/performance.md.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { needsCorpus } from "../e2e/support/corpus.js";
import { paintwire, root } from "../e2e/support/paintwire.js";
import * as canvas from "./canvas.js";
import * as coding from "./coding.js";
import * as commands from "./commands.js";
import * as effects from "./effects.js";
import * as features from "./features.js";
import * as frames from "./frames.js";
import * as link from "./link.js";
import * as native from "./native.js";
import * as pages from "./pages.js";

/** Each NAME_bench.c here is a program that prints its own tables. */
function programs() {
  const names = readdirSync(join(root, "tests/bench")).flatMap(
    (file) => /^(.*)_bench\.c$/.exec(file)?.[1] ?? [],
  );
  const suite = (name) => ({
    rows: () => [{ name: "" }],
    run() {
      execFileSync("cmake", ["--build", "build", "--target", `${name}_bench`], { cwd: root });
      console.log();
      execFileSync(join(root, "build", `${name}_bench`), { stdio: "inherit" });
    },
  });
  return Object.fromEntries(names.map((name) => [name, suite(name)]));
}

const filter = new RegExp(process.argv[2] ?? "");
const suites = Object.entries({
  pages,
  native,
  commands,
  coding,
  link,
  ...programs(),
  features,
  effects,
  canvas,
  frames,
});
const chosen = suites
  .map(([suite, { rows, run }]) => ({
    run,
    rows: rows().filter(({ name }) => filter.test(`${suite}/${name}`)),
  }))
  .filter(({ rows }) => rows.length > 0);

if (needsCorpus.skip) console.error(`Skipping the captured pages: ${needsCorpus.skip}`);
if (chosen.length === 0) {
  console.error(
    `Nothing matches ${filter}. The suites are ${suites.map(([name]) => name).join(", ")}.`,
  );
  process.exit(2);
}

const version = (await paintwire(["--version"])).stdout.trim();
console.log(
  `${version} on ${cpus().length} cores of ${cpus()[0].model}, with Node ${process.version}`,
);
for (const { run, rows } of chosen) await run(rows);
