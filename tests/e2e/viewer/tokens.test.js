// The viewer and its pages, on a server that asks for tokens.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { mint } from "../support/network/token.js";
import { assertShows, jump, startHarness, viewOf } from "../support/viewing.js";

describe("with tokens", { timeout: 240_000 }, () => {
  let harness;
  before(async () => {
    harness = await startHarness({ tokens: true });
  });
  after(() => harness.stop());

  test("a viewer on a dense screen stops zooming where it is still sharp", async (t) => {
    const token = mint("document", "view", { max_scale: 3 });
    const page = await harness.open(t, `/s/document?bare#token=${token}`, { deviceScaleFactor: 2 });
    await jump(page, { zoom: 10 });
    assert.equal((await viewOf(page)).zoom, 1.5);
    await assertShows(page, harness.document);
  });
});
