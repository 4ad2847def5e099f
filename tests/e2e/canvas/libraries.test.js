// Libraries, unpatched, draw the same on our canvas as on @napi-rs/canvas, which is Skia.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { describe, test } from "node:test";
import { needsCorpus } from "../support/corpus.js";
import { localError } from "../support/pictures.js";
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

/**
 * The largest `localError` that passes. Antialiasing and hinting give up to 92 in these scenes,
 * and a chart that lacks any one of its labels gives at least 140.
 */
const MAX_LOCAL_ERROR = 112;
/** Skia measures curves by chords, so its dashes fall behind ours along Chart.js's long line. */
const SHIFTS = { "Chart.js": 2 };

function assertMatches(t, actual, expected, shift = 1) {
  assertAlike(t, actual, expected, TOLERANCE);
  const { error, x, y } = localError(actual, expected, shift);
  assert.ok(error <= MAX_LOCAL_ERROR, `only one picture has a mark at ${x}, ${y}: off by ${error}`);
}

/** A kit whose contexts call `replacement(call, context, values)` in place of `method`. */
function intercepting(kit, method, replacement) {
  const createCanvas = (...size) => {
    const canvas = kit.createCanvas(...size);
    const context = canvas.getContext("2d");
    const original = context[method].bind(context);
    context[method] = (...values) => replacement(() => original(...values), context, values);
    return canvas;
  };
  return { ...kit, createCanvas };
}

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
      assertMatches(t, actual, expected, SHIFTS[name]);
    });
  }

  for (const [name, draw] of Object.entries(charts)) matches(name, (kit) => draw(kit));
  for (const file of corpusDocuments("pdf"))
    matches(`pdf.js on ${basename(file)}`, (kit, session) => pdfScene(kit, file, session));
  for (const file of corpusDocuments("svg"))
    matches(`canvg on ${basename(file)}`, (kit) => svgScene(kit, file));
  for (const file of corpusDocuments("lottie"))
    matches(`lottie-web on ${basename(file)}`, (kit) => lottiePlayer(kit, file)(0.6));

  for (const name of ["Chart.js", "ECharts", "Konva"]) {
    test(`${name} fails the comparison if one label is missing`, async (t) => {
      referenceKit.activate();
      const expected = pixelsOf(await charts[name](referenceKit));
      const kit = paintwireKit(await shared.open(t));
      kit.activate();

      // To keep this quick, one label stands for all of its font, colour and length.
      const samples = new Map();
      const drawWithout = async (dropped) => {
        let index = 0;
        const fillText = (call, { font, fillStyle }, [text]) => {
          samples.set(`${font} ${fillStyle} ${`${text}`.length}`, { index, text });
          if (index++ !== dropped) call();
        };
        return pixelsOf(await charts[name](intercepting(kit, "fillText", fillText)));
      };
      assertMatches(t, await drawWithout(-1), expected, SHIFTS[name]);
      assert.ok(samples.size >= 5);
      for (const { index, text } of [...samples.values()]) {
        const { error } = localError(await drawWithout(index), expected, SHIFTS[name] ?? 1);
        assert.ok(error > MAX_LOCAL_ERROR, `without "${text}", the error is only ${error}`);
      }
    });
  }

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
    let fills = 0;
    const kit = intercepting(paintwireKit(session), "fill", (call) => {
      fills++;
      call();
    });
    pixelsOf(await pdfScene(kit, file, session));
    // A matrix, a paint and an id take 76 bytes, and a glyph's outline some hundreds more.
    assert.ok(fills > 3000);
    assert.ok(
      session.stats.bytesSent / fills < 130,
      `${session.stats.bytesSent} bytes for ${fills} fills`,
    );
  });
});
