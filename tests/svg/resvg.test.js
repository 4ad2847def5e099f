// `./dev test svg`: a seeded sample of linebender/resvg-test-suite, against Chromium's own pictures.
// PAINTWIRE_RESVG names a clone of it. PAINTWIRE_SEED and PAINTWIRE_SAMPLE choose the files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { connect } from "paintwire";
import { drawSvg } from "paintwire/documents";
import { mismatch, openReference } from "../e2e/pages/support/svg-reference.js";
import { render, temporaryFolder } from "../e2e/support/paintwire.js";
import { seededRandom } from "../e2e/support/random.js";

const {
  PAINTWIRE_RESVG: suite,
  PAINTWIRE_SEED = 1,
  PAINTWIRE_SAMPLE = 200,
  PAINTWIRE_ONLY = "",
} = process.env;
const PASSED = "1";

function sample() {
  const rows = readFileSync(join(suite, "results.csv"), "utf8")
    .split("\n")
    .map((row) => row.split(","));
  const random = seededRandom(Number(PAINTWIRE_SEED));
  return rows
    .filter(([name, chrome]) => chrome === PASSED && new RegExp(PAINTWIRE_ONLY).test(name))
    .map(([name]) => ({ name, key: random() }))
    .sort((a, b) => a.key - b.key)
    .slice(0, Number(PAINTWIRE_SAMPLE))
    .map(({ name }) => join(suite, "tests", name));
}

async function drawn(file) {
  const record = join(temporaryFolder(), "drawing.pwr");
  const session = await connect({ record });
  // The files share their images, so each is drawn as if it lay at the top of the suite.
  const text = readFileSync(file, "utf8").replaceAll(`${relative(dirname(file), suite)}/`, "");
  try {
    await drawSvg(session, text, { folder: suite });
    await session.commit();
  } finally {
    await session.close();
  }
  return render(record);
}

test("98% of the files that Chromium passes look as in Chromium", async (t) => {
  assert.ok(suite, "set PAINTWIRE_RESVG to a clone of linebender/resvg-test-suite");
  const reference = await openReference();
  t.after(() => reference.close());
  const files = sample();
  let right = 0;
  for (const file of files) {
    const fault = await drawn(file).then(
      async (picture) => mismatch(picture, await reference.picture(file, picture)),
      (error) => error.message,
    );
    if (fault) console.log(`${relative(suite, file)}: ${fault}`);
    else right++;
  }
  t.diagnostic(`${right} of ${files.length} match`);
  assert.ok(right >= 0.98 * files.length);
});
