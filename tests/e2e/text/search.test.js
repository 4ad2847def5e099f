// Search, the text that viewers get, and the tokens that withhold it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connect } from "paintwire";
import { assertRefused, Code, envelope } from "../support/network/socket.js";
import { KEY } from "../support/network/token.js";
import { paintwire, temporaryFolder } from "../support/paintwire.js";
import { assertNear, EVERYWHERE, startTextServer } from "./support.js";

const { server, show } = await startTextServer();
after(() => server.stop());

const lines =
  (...texts) =>
  (c) => {
    for (const [at, text] of texts.entries()) c.fillText(text, 50, 100 + 30 * at);
  };
const textsOf = (items) => items.map(({ text }) => text);

test("a match has the box of its characters, its page and the scene's own spelling", async (t) => {
  const scene = await show(t, (c, session) => {
    session.pages = [0, 300].map((y) => ({ x: 0, y, width: 800, height: 290 }));
    c.fillText("Hello wide World", 50, 400);
  });
  const [match, ...others] = await scene.search("world");
  const widthOf = (text) => scene.context.measureText(text).width;
  assert.deepEqual([match.text, match.page, others], ["World", 2, []]);
  assertNear(match.rects.flat(), [50 + widthOf("Hello wide "), 382.5, widthOf("World"), 22.5]);
});

test("search ignores case and accents, and crosses ligatures, line ends and hyphens", async (t) => {
  const scene = await show(
    t,
    lines(
      "Crème BRÛLÉE in the o\ufb03ce, Straße",
      "Łódź is a well-",
      "known exam-",
      "ple, isn’t it",
      "cafe\u0301 1-2 e-mail extra\u00ad\u2010",
      "ordinary",
    ),
  );
  const found = {
    "creme brulee": "Crème BRÛLÉE",
    CRÈME: "Crème",
    office: "office",
    fic: "fic",
    "strasse  lodz": "Straße\nŁódź",
    "well-known": "well-\nknown",
    example: "exam-\nple",
    "isn't": "isn’t",
    café: "cafe\u0301",
    email: "e-mail",
    extraordinary: "extra\u00ad\u2010\nordinary",
  };
  for (const [query, text] of Object.entries(found))
    assert.deepEqual(textsOf(await scene.search(query)), [text], query);
  for (const query of ["12", "theoffice", "cremes", " ", ""])
    assert.deepEqual(await scene.search(query), [], query);
  assert.equal((await scene.search("example"))[0].rects.length, 2);
});

test("glyphs that are drawn one by one, out of order or twice, read as words", async (t) => {
  const scene = await show(t, (c) => {
    const spell = (text, y, spacing) => {
      let x = 50;
      for (const letter of text) {
        if (letter !== " ") c.fillText(letter, x, y);
        x += c.measureText(letter).width + spacing;
      }
    };
    spell("still, little words", 40, 0);
    spell("SPACED OUT", 70, 5);
    c.fillText("right", 300, 100);
    c.fillText("left", 50, 100);
    for (const draw of ["strokeText", "fillText"]) {
      c[draw]("Halo", 50, 130);
      c[draw]("Other", 50, 160);
    }
    c.fillText("bold", 50, 190);
    c.fillText("bold", 50.5, 190);
    c.fillText("caf", 50, 220);
    c.fillText("´", 79, 220);
    c.fillText("e", 77, 220);
  });
  assert.equal(
    await scene.text(),
    "still, little words\nSPACED OUT\nleft right\nHalo\nOther\nbold\ncafe\u0301\n",
  );
});

test("a word after a gap of any width has its own box", async (t) => {
  const gaps = [10, 25, 35, 41, 60];
  const scene = await show(t, (c) => {
    for (const [at, gap] of gaps.entries()) {
      c.fillText("cell", 50, 100 + 30 * at);
      c.fillText("next", 50 + c.measureText("cell").width + gap, 100 + 30 * at);
    }
  });
  const end = 50 + scene.context.measureText("cell").width;
  assertNear(
    (await scene.search("next")).map(({ rects }) => rects[0][0] - end),
    gaps,
  );
});

test("right-to-left text, Chinese and emoji are found as they are typed", async (t) => {
  const texts = ["שלום עולם 2024 טוב", "say مرحبا بالعالم now", "party 🎉😀🟥 time"];
  const scene = await show(t, (c) => {
    c.direction = "rtl";
    c.fillText(texts[0], 500, 100);
    c.direction = "ltr";
    c.fillText(texts[1], 50, 130);
    c.fillText(texts[2], 50, 160);
    c.annotateText(50, 200, 60, 20, "我爱北");
    c.annotateText(50, 230, 20, 20, "京");
    c.annotateText(50, 260, 40, 20, "2008");
  });
  assert.equal(await scene.text(), `${texts.join("\n")}\n我爱北\n京\n2008\n`);
  const [x, , width] = (await scene.search("שלום"))[0].rects[0];
  assertNear([x + width, width], [500, scene.context.measureText("שלום").width]);
  assert.deepEqual(textsOf(await scene.search("北京2008")), ["北\n京\n2008"]);
});

test("turned text on a moved, scaled layer has its box in the scene", async (t) => {
  const scene = await show(t, (_, session) => {
    const canvas = session.createCanvas(200, 200);
    Object.assign(canvas.layer, { x: 100, y: 50, scale: 2 });
    const c = Object.assign(canvas.getContext("2d"), { font: "20px Arial" });
    c.translate(40, 10);
    c.rotate(Math.PI / 2);
    c.fillText("Danube", 0, 0);
  });
  const length = 2 * scene.context.measureText("Danube").width;
  assertNear((await scene.search("danube"))[0].rects[0], [170, 70, 45, length]);
  const [span] = (await (await scene.view()).ask("text", { area: EVERYWHERE })).spans;
  const width = (span.widths.reduce((sum, each) => sum + each) * span.height) / 64;
  assertNear([span.x, span.y, span.angle * 100, width], [215, 70, 50 * Math.PI, length]);
});

const drawRows = (c) => {
  for (let row = 0; row < 1500; row++) c.fillText(`row ${row}`, 50, 30 * row + 25);
  c.annotate(50, 15000, 100, 20, { link: "https://example.com/near" });
  c.annotate(50, 30000, 100, 20, { link: "https://example.com/far" });
};

test("matches come in pages, from an index or from where the window is", async (t) => {
  const scene = await show(t, drawRows, { height: 45000 });
  const all = await scene.answer("row");
  assert.deepEqual([all.total, all.matches.length, all.matches[0].page], [1500, 1000, null]);
  const some = await scene.answer("row", { offset: 999, limit: 2 });
  assert.deepEqual([some.matches.length, some.matches[0]], [2, all.matches[999]]);

  const viewer = await scene.view();
  const from = (y) => viewer.ask("search", { query: "row", count: 2, from: { y, height: 600 } });
  const { first, total, matches } = await from(15005);
  assert.deepEqual([first, total, matches.length], [500, 1500, 2]);
  assert.equal((await viewer.ask("copy", { ...matches[0], $typeName: undefined })).text, "row");
  assert.equal((await from(50000)).first, 0);
});

test("a viewer gets the text and links of its area alone, and again only if they change", async (t) => {
  const scene = await show(t, drawRows, { height: 45000 });
  const viewer = await scene.view();
  const area = { x: 0, y: 15005, width: 800, height: 50 };
  const { spans, links, digest } = await viewer.ask("text", { id: 1, area });
  assert.deepEqual(textsOf(spans), ["row 500", "row 501"]);
  assert.deepEqual(
    links.map(({ link }) => link),
    ["https://example.com/near"],
  );
  const copied = await viewer.ask("copy", { start: spans[0].start + 4, end: spans[1].start + 11 });
  assert.equal(copied.text, "500\nrow 501\nrow");

  const askAfterDrawing = async (y) => {
    scene.context.fillText("more", 300, y);
    await scene.session.commit();
    return viewer.ask("text", { id: 2, area, digest });
  };
  const same = await askAfterDrawing(200);
  assert.deepEqual([same.unchanged, same.spans], [true, []]);
  assert.deepEqual(textsOf((await askAfterDrawing(15030)).spans), ["row 500", "row 501", "more"]);
});

test("a viewer that scrolls is sent only the text that it lacks", async (t) => {
  const scene = await show(t, drawRows, { height: 45000 });
  const viewer = await scene.view();
  const heldArea = { x: 0, y: 15005, width: 800, height: 50 };
  const { digest } = await viewer.ask("text", { area: heldArea });
  const area = { ...heldArea, y: 14975, height: 110 };
  const runsOf = (kept) => kept.map(({ from, count, to }) => [from, count, to]);

  const moved = await viewer.ask("text", { area, heldArea, digest });
  assert.deepEqual(textsOf(moved.spans), ["row 499", "row 502"]);
  assert.deepEqual(runsOf(moved.keptSpans), [[0, 2, 1]]);
  assert.deepEqual([moved.links, runsOf(moved.keptLinks)], [[], [[0, 1, 0]]]);
  assert.equal(moved.digest, (await viewer.ask("text", { area })).digest);

  scene.context.fillText("more", 300, 15030);
  await scene.session.commit();
  const outdated = await viewer.ask("text", { area, heldArea, digest });
  assert.deepEqual([outdated.spans.length, outdated.keptSpans, outdated.keptLinks], [5, [], []]);
});

test("a long selection comes in parts, and a large area is cut short", async (t) => {
  const line = "0123456789".repeat(100);
  const scene = await show(t, (c) => {
    for (let row = 0; row < 300; row++) c.annotateText(0, 2 * row, 800, 1, line);
  });
  const viewer = await scene.view();
  const first = await viewer.ask("copy", { end: 1e6 });
  const second = await viewer.ask("copy", { start: first.end, end: 1e6 });
  assert.deepEqual([first.end, first.more, second.more], [2 ** 18, true, false]);
  assert.ok(first.text + second.text === `${line}\n`.repeat(300));
  const { spans, truncated, length } = await viewer.ask("text", { area: EVERYWHERE });
  assert.deepEqual([truncated, length], [true, 300 * 1001]);
  assert.ok(textsOf(spans).join("").length <= 2 ** 15);
});

test("a bad search gets an error that names the cause", async (t) => {
  const scene = await show(t, lines("a"));
  const refusals = {
    "search.json": /q=WORDS/,
    "search.json?q=%ff": /not UTF-8/,
    "search.json?q=a&limit=1001": /limit must be/,
  };
  for (const [route, pattern] of Object.entries(refusals)) {
    const response = await scene.get(route);
    assert.equal(response.status, 400);
    assert.match(await response.text(), pattern);
  }
  const viewer = await scene.view();
  assert.equal((await viewer.ask("search", { query: "a".repeat(1024) })).error, "");
  assert.match((await viewer.ask("search", { query: "a".repeat(1025) })).error, /1024 bytes/);
  viewer.send(envelope("view", { text: { area: { x: NaN } } }));
  await assertRefused(viewer, Code.MALFORMED, /not finite/);
});

test("a token can withhold text, which leaves links and pictures", async (t) => {
  const scene = await show(t, (c) => {
    c.fillText("private", 50, 100);
    c.annotate(0, 0, 9, 9, { link: "#page=1" });
  });
  const claims = { text: false };
  assert.equal((await scene.get("search.json?q=private", claims)).status, 403);
  assert.equal((await scene.get("image.png", claims)).status, 200);
  const viewer = await scene.view(claims);
  assert.deepEqual([viewer.welcome.noText, viewer.welcome.noExport], [true, false]);
  const { spans, links, length } = await viewer.ask("text", { area: EVERYWHERE });
  assert.deepEqual([spans, links.length, length], [[], 1, 0]);
  const { total, error } = await viewer.ask("search", { query: "private", count: 1 });
  assert.deepEqual([total, error], [0, "the token withholds the scene's text"]);
  assert.equal((await viewer.ask("copy", { end: 99 })).text, "");
});

test("a token can withhold export, which leaves search and the thumbnail", async (t) => {
  const scene = await show(t, lines("public"));
  const claims = { export: false };
  const routes = ["image.png", "tiles/0/0/0.png", "thumbnail.png", "search.json?q=public"];
  const statuses = routes.map(async (route) => (await scene.get(route, claims)).status);
  assert.deepEqual(await Promise.all(statuses), [403, 403, 200, 200]);
  const viewer = await scene.view(claims);
  assert.deepEqual([viewer.welcome.noText, viewer.welcome.noExport], [false, true]);
  viewer.send(envelope("view", { settings: { snapshot: true } }));
  await assertRefused(viewer, Code.FORBIDDEN, /exporting/);
});

test("a token's largest scale withholds the text that is too small to read at it", async (t) => {
  const scene = await show(t, (c) => {
    c.fillText("large print", 50, 100);
    Object.assign(c, { font: "6px Arial" }).fillText("small print", 50, 200);
  });
  const claims = { max_scale: 0.5 };
  assert.equal((await scene.answer("print")).total, 2);
  assert.equal((await scene.answer("print", {}, claims)).total, 1);
  assert.equal((await scene.answer("print small", {}, claims)).total, 0);
  const viewer = await scene.view(claims);
  assert.equal((await viewer.ask("copy", { end: 99 })).text, "large print\n");
  assert.deepEqual(textsOf((await viewer.ask("text", { area: EVERYWHERE })).spans), [
    "large print",
  ]);
});

test("paintwire token writes --no-text and --no-export as claims", async () => {
  const env = { PAINTWIRE_SECRET: KEY };
  const { stdout } = await paintwire(["token", "a", "--no-text", "--no-export"], { env });
  const claims = JSON.parse(Buffer.from(stdout.split(".")[1], "base64url"));
  assert.deepEqual([claims.text, claims.export], [false, false]);
  await assert.rejects(paintwire(["token", "a", "--role=draw", "--no-text"], { env }), /role view/);
});

test("a stored scene can be searched by the next server", async (t) => {
  const args = ["--state-dir", temporaryFolder()];
  const first = await startTextServer(args);
  t.after(() => first.server.stop());
  const session = await connect(`${first.server.socketUrl("kept")}#token=${first.token}`);
  const c = session.createCanvas(200, 50).getContext("2d");
  c.fillText("lasting words", 10, 30);
  for (const x of [100, 105]) c.pinned(x, 30, () => c.fillText("label", 0, 0), { priority: -x });
  await session.commit();
  await session.close();
  await first.server.stop();
  const second = await startTextServer(args);
  t.after(() => second.server.stop());
  const kept = second.reader(t, "kept");
  assert.deepEqual(textsOf(await kept.search("words")), ["words"]);
  assert.deepEqual(
    (await kept.search("label")).map(({ zoom }) => zoom > 1),
    [false, true],
  );
});
