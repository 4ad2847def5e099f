// Libraries, unpatched, draw the same on our canvas as on @napi-rs/canvas, which is Skia.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { describe, test } from "node:test";
import { needsCorpus } from "../support/corpus.js";
import { corpusDocuments } from "./support/documents.js";
import { assertAlike, sharedServer } from "./support/helpers.js";
import {
  charts,
  lottiePlayer,
  paintwireKit,
  pdfScene,
  pixelsOf,
  referenceKit,
  svgScene,
} from "./support/libraries.js";

/** The reference hints its text, and Skia's thin lines are not of exact coverage. */
const TOLERANCE = { off: 64, percent: 1 };

describe("libraries", () => {
  const shared = sharedServer();

  async function onBoth(t, draw) {
    const session = await shared.open(t);
    const results = [];
    for (const kit of [paintwireKit(session), referenceKit]) {
      kit.activate();
      results.push(await draw(kit, session));
    }
    return results;
  }

  function matches(name, draw) {
    test(`${name} matches the reference`, async (t) => {
      const [actual, expected] = await onBoth(t, async (...values) =>
        pixelsOf(await draw(...values)),
      );
      assertAlike(t, actual, expected, TOLERANCE);
    });
  }

  for (const [name, draw] of Object.entries(charts)) matches(name, (kit) => draw(kit));
  for (const file of corpusDocuments("pdf"))
    matches(`pdf.js on ${basename(file)}`, (kit, session) => pdfScene(kit, file, session));
  for (const file of corpusDocuments("svg"))
    matches(`canvg on ${basename(file)}`, (kit) => svgScene(kit, file));
  for (const file of corpusDocuments("lottie"))
    matches(`lottie-web on ${basename(file)}`, (kit) => lottiePlayer(kit, file)(0.6));

  test("Konva's hit tests find the same shapes", async (t) => {
    const [actual, expected] = await onBoth(
      t,
      async (kit) => (await charts.Konva(kit, { hitTests: true })).hits,
    );
    assert.ok(expected.filter(Boolean).length > 50);
    // A point on an antialiased edge can go either way.
    const differing = actual.filter((name, at) => name !== expected[at]);
    assert.ok(differing.length <= 2, `${differing}`);
  });

  test("pdf.js's glyphs hit the paint cache", needsCorpus, async (t) => {
    const file = corpusDocuments("pdf").find((name) => name.endsWith("f1040.pdf"));
    const session = await shared.open(t);
    const kit = paintwireKit(session);
    let fills = 0;
    const createCanvas = (...size) => {
      const canvas = kit.createCanvas(...size);
      const context = canvas.getContext("2d");
      const fill = context.fill.bind(context);
      context.fill = (...values) => {
        fills++;
        fill(...values);
      };
      return canvas;
    };
    pixelsOf(await pdfScene({ ...kit, createCanvas }, file, session));
    // A matrix, a paint and an id take 76 bytes, and a glyph's outline some hundreds more.
    assert.ok(fills > 3000);
    assert.ok(
      session.stats.bytesSent / fills < 130,
      `${session.stats.bytesSent} bytes for ${fills} fills`,
    );
  });
});
