// `./dev bench [FILTER] [OPTION...]`; see docs/benchmarks.md.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { needsCorpus } from "../../tests/e2e/support/corpus.js";
import { paintwire, root } from "../../tests/e2e/support/paintwire.js";
import { buildTarget } from "./support/measure.js";
import { filter, instructionSet, seed, update } from "./support/options.js";
import { print, printHead, printRow, printTargets, takePrinted } from "./support/report.js";
import { updateDocs } from "./update.js";

/** Each suites/GROUP/NAME.js exports `rows` and `run`. */
function scripts() {
  const files = ["raster", "server", "clients"].flatMap((group) =>
    readdirSync(join(root, "tools/bench/suites", group)).map((file) => join(group, file)),
  );
  return Promise.all(
    files.map(async (file) => ({
      name: basename(file, ".js"),
      ...(await import(`./suites/${file}`)),
    })),
  );
}

/** Each programs/NAME_bench.c is a program that prints its own tables. */
function programs() {
  const names = readdirSync(join(root, "tools/bench/programs")).flatMap(
    (file) => /^(.*)_bench\.c$/.exec(file)?.[1] ?? [],
  );
  return names.map((name) => ({
    name,
    rows: () => [{ name: "" }],
    run() {
      buildTarget(`${name}_bench`);
      const options = { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] };
      print(`\n${execFileSync(join(root, "build", `${name}_bench`), options).trim()}`);
    },
  }));
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const suites = [...(await scripts()), ...programs()];
const chosen = suites
  .map(({ name: suite, rows, run }) => {
    const all = rows();
    const matches = all.filter(({ name }) => filter.test(`${suite}/${name}`));
    return { suite, run, rows: matches, whole: matches.length === all.length };
  })
  .filter(({ rows }) => rows.length > 0);

if (needsCorpus.skip) console.error(`Skipping the captured pages: ${needsCorpus.skip}`);
if (chosen.length === 0)
  refuse(`Nothing matches ${filter}. The suites are ${suites.map(({ name }) => name).join(", ")}.`);
if (update && (needsCorpus.skip || !chosen.every(({ whole }) => whole)))
  refuse("--update needs the corpus and whole suites, as with '^(native|pages)/'.");

printHead("Machine", "Program", "Processor", "Cores", "Raster's instructions", "Node", "Seed");
const version = (await paintwire(["--version"])).stdout.trim();
printRow(version, cpus()[0].model, cpus().length, instructionSet, process.versions.node, seed);
for (const { suite, run, rows } of chosen) {
  const start = performance.now();
  // One suite's failure does not cost the others' figures.
  try {
    await run(rows);
    printTargets();
    if (update) updateDocs(takePrinted());
  } catch (error) {
    printTargets();
    takePrinted();
    console.error(error);
    process.exitCode = 1;
  }
  console.error(`\n(${suite} took ${((performance.now() - start) / 1000).toFixed(0)} s)`);
}
// A suite that failed may have left a server or a browser open.
process.exit();
