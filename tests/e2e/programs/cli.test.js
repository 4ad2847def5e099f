import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { image, record } from "../drawings/kit.js";
import { PAGE, writeSmallPage } from "../support/content/small-page.js";
import { corpusPages, needsCorpus } from "../support/corpus.js";
import {
  paintwire,
  program,
  render,
  run,
  snapshot,
  startServer,
  temporaryFolder,
} from "../support/paintwire.js";
import { compare, crop, readPng } from "../support/pictures.js";
import { seededRandom } from "../support/random.js";

const page = writeSmallPage();
const TINY_BUDGETS = {
  PAINTWIRE_PAINT_CACHE: "1K",
  PAINTWIRE_TRANSFER_CACHE: "1B",
  PAINTWIRE_STRIKE_CACHE: "1B",
  PAINTWIRE_GEOMETRY_CACHE: "1B",
};

function writeTemporary(name, contents) {
  const path = join(temporaryFolder(), name);
  fs.writeFileSync(path, contents);
  return path;
}

function assertSame(actual, expected) {
  assert.equal(compare(actual, expected).largest, 0);
}

async function assertFails(args, code, pattern, options) {
  const result = await run(args, options);
  assert.match(result.stderr, /^paintwire: [^\n]+\n$/);
  assert.match(result.stderr, pattern);
  assert.deepEqual([result.code, result.stdout], [code, ""]);
}

/** Also checks that the failure leaves an existing output as it was, and nothing beside it. */
async function assertHarmlessFailure(args, pattern) {
  const output = writeTemporary("out", "precious");
  await assertFails([...args, "-o", output], 1, pattern);
  assert.equal(fs.readFileSync(output, "utf8"), "precious");
  assert.deepEqual(fs.readdirSync(join(output, "..")), ["out"]);
}

describe("the command line", () => {
  const recording = join(temporaryFolder(), "page.pwr");
  let server;
  let expected;
  before(async () => {
    server = await startServer();
    expected = await render(page);
    await paintwire(["record", page, "-o", recording]);
  });
  after(() => server.stop());

  test("--version and each command's --help succeed", async () => {
    assert.match((await paintwire(["--version"])).stdout, /^paintwire \d+\.\d+\.\d+\n$/);
    const overview = (await paintwire(["--help"])).stdout;
    for (const command of ["serve", "publish", "snapshot", "render", "record", "devices"]) {
      assert.match(overview, new RegExp(`paintwire ${command} `));
      assert.match((await paintwire([command, "--help"])).stdout, /^Usage:/);
    }
    assert.match((await paintwire(["help", "render"])).stdout, /--repeat/);
  });

  test("wrong usage gets one line and exit code 2", async () => {
    const out = ["-o", join(temporaryFolder(), "out.png")];
    const url = server.socketUrl("a");
    for (const [args, pattern] of [
      [["draw"], /no command 'draw'/],
      [["render", ...out], /usage: paintwire render INPUT/],
      [["render", page], /with -o/],
      [["record", recording, "-o", recording], /names the input/],
      [["render", page, "-o", page], /only \.png files/],
      [["render", page, ...out, "--colour"], /--colour/],
      [["render", page, ...out, "--scale", "1,5"], /scale must be a positive number/],
      [["render", page, ...out, "--rect", "0,0,10"], /X,Y,W,H/],
      [["render", page, ...out, "--threads", "0"], /--threads must be/],
      [["render", page, ...out, "--backend", "metal"], /auto, vulkan or cpu/],
      [["render", page, ...out, "--backend", "cpu", "--device", "0"], /when a --device is given/],
      [["snapshot", url, ...out, "--quality", "best"], /lossless or auto/],
      [["publish", page, "127.0.0.1:7878"], /ws:\/\/HOST:PORT\/s\/NAME/],
      [["publish", page, server.socketUrl(".hidden")], /starts with a letter/],
      [["publish", page, server.socketUrl("a".repeat(129))], /up to 128/],
      [["serve", "--listen", "7878"], /HOST:PORT/],
      [["serve", "--memory", "lots"], /a size with a unit/],
      [["serve", "--memory", "512"], /a size with a unit/],
      [["render", page, "-o", join(temporaryFolder(), "out.JPG")], /only \.png files/],
      [["record", page, ...out], /only \.pwr files/],
      [["help", "draw"], /no command 'draw'/],
      [["serve", "--allow-origin", "*"], /list of origins/],
    ]) {
      await assertFails(args, 2, pattern);
    }
    await assertFails(["serve"], 2, /PAINTWIRE_THREADS/, { env: { PAINTWIRE_THREADS: "x" } });
  });

  test("a missing, truncated or wrong kind of file is named, and harms nothing", async () => {
    const half = (path) => fs.readFileSync(path).subarray(0, fs.statSync(path).size / 2);
    await server.publish(page, "kept");
    for (const [input, pattern] of [
      [join(temporaryFolder(), "absent.skp"), /absent\.skp: No such file/],
      [temporaryFolder(), /layers\.json/],
      [writeTemporary("page.html", "<p>Hello"), /page\.html: .*paintwire-draw/],
      [writeTemporary("report.PDF", "%PDF-1.7"), /report\.PDF: .*paintwire-draw/],
      [writeTemporary("cut.skp", half(page)), /cut\.skp: .*(truncated|ends)/],
      [writeTemporary("cut.pwr", half(recording)), /cut\.pwr: the recording is truncated/],
      [writeTemporary("empty.pwr", ""), /empty\.pwr: not a Paintwire recording/],
      [writeTemporary("two\nlines.txt", "some words, and some more words"), /two.lines\.txt: not/],
    ]) {
      await assertHarmlessFailure(["render", input], pattern);
      await assertHarmlessFailure(["record", input], pattern);
      await assertFails(["publish", input, server.socketUrl("kept")], 1, pattern);
      await assertFails(["serve", input, "--listen", "127.0.0.1:0"], 1, pattern);
    }
    assertSame(await snapshot(server.socketUrl("kept")), expected);
  });

  test("a recording with a flipped byte is refused", async () => {
    const bytes = fs.readFileSync(recording);
    bytes[bytes.length >> 1] ^= 1;
    await assertHarmlessFailure(["render", writeTemporary("bad.pwr", bytes)], /damaged/);
  });

  test("--paced keeps a recording's times", async () => {
    const bytes = fs.readFileSync(recording);
    const FIRST_TIME = 24;
    bytes.writeBigUInt64LE(500_000n, FIRST_TIME);
    const start = performance.now();
    await paintwire(["publish", "--paced", writeTemporary("a.pwr", bytes), server.socketUrl("a")]);
    assert.ok(performance.now() - start >= 500);
    assertSame(await snapshot(server.socketUrl("a")), expected);
  });

  test("a port in use is named", async () => {
    const address = `127.0.0.1:${server.port}`;
    await assertFails(["serve", "--listen", address], 1, new RegExp(`${address}: .*in use`));
  });

  test("a server that is not Paintwire, or not there, is named", async () => {
    const other = createServer((_, response) => response.writeHead(404).end());
    await once(other.listen(0, "127.0.0.1"), "listening");
    const address = `127.0.0.1:${other.address().port}`;
    const url = `ws://${address}/s/a#token=secret`;
    await assertHarmlessFailure(["snapshot", url], /HTTP status 404/);
    await new Promise((resolve) => other.close(resolve));
    await assertHarmlessFailure(["snapshot", url], new RegExp(`cannot connect to ${address}:`));
    await assertFails(["publish", page, url], 1, /cannot connect/);
  });

  test("a server that accepts and then says nothing is given up on", async (t) => {
    const silent = createServer().on("upgrade", (_, socket) => t.after(() => socket.destroy()));
    await once(silent.listen(0, "127.0.0.1"), "listening");
    t.after(() => silent.close());
    const url = `ws://127.0.0.1:${silent.address().port}/s/a`;
    await assertFails(["publish", page, url], 1, /no answer within 10 s/, { timeout: 60_000 });
  });

  test("snapshot waits for a first scene, but not for ever", async () => {
    const early = snapshot(server.socketUrl("late"), ["--wait", 60]);
    await assertHarmlessFailure(
      ["snapshot", server.socketUrl("late"), "--wait", "300ms"],
      /0\.3 s/,
    );
    await server.publish(recording, "late");
    assertSame(await early, expected);
  });

  test("an output that cannot be written is named", async () => {
    await assertFails(["render", page, "-o", join(temporaryFolder(), "no/out.png")], 1, /no\/out/);
    await assertFails(["render", page, "-o", temporaryFolder()], 1, /Is a directory/);
    await assertFails(["render", page, "-o", "/dev/full"], 1, /No space left/);
  });

  test("an interrupted render leaves the old file, and no other", async () => {
    const output = writeTemporary("out.png", "precious");
    const folder = join(output, "..");
    const child = spawn(program, ["render", page, "-o", output, "--repeat", "100000"]);
    while (fs.readdirSync(folder).length === 1) await setTimeout(10);
    child.kill("SIGINT");
    assert.deepEqual(await once(child, "close"), [null, "SIGINT"]);
    assert.deepEqual(fs.readdirSync(folder), ["out.png"]);
    assert.equal(fs.readFileSync(output, "utf8"), "precious");
  });

  test("an output keeps its mode and its symbolic link, and - is standard output", async () => {
    const target = writeTemporary("target.png", "old");
    const link = join(temporaryFolder(), "link.png");
    fs.chmodSync(target, 0o600);
    fs.symlinkSync(target, link);
    await paintwire(["render", page, "-o", link]);
    assert.ok(fs.lstatSync(link).isSymbolicLink());
    assert.equal(fs.statSync(target).mode & 0o777, 0o600);
    assert.deepEqual(execFileSync(program, ["render", page, "-o", "-"]), fs.readFileSync(target));
    assertSame(readPng(target), expected);
  });

  test("--rect crops and --scale scales, alike in render and snapshot", async () => {
    await server.publish(page, "cropped");
    const options = ["--scale", 2, "--rect", "100,50,300,200"];
    const part = crop(await render(recording, ["--scale", 2]), 200, 100, 600, 400);
    assertSame(await render(page, options), part);
    assertSame(await snapshot(server.pageUrl("cropped"), options), part);
  });

  test("--repeat prints its times, and draws the same picture", async () => {
    const output = join(temporaryFolder(), "out.png");
    const { stdout } = await paintwire(["render", page, "-o", output, "--repeat", 3]);
    assert.match(stdout, new RegExp(`^${PAGE.width}x${PAGE.height} .* runs 3: fastest [\\d.]+ ms`));
    assertSame(readPng(output), expected);
  });

  test("each instruction set that devices lists can be chosen", async () => {
    const sets = [...(await paintwire(["devices"])).stdout.matchAll(/^cpu +(\w+)/gm)];
    assert.equal(sets.at(-1)[1], "baseline");
    for (const [, set] of sets) {
      const options = ["--backend", "cpu", "--instruction-set", set, "--repeat", 1];
      const { stdout } = await paintwire(["render", page, "-o", "/dev/null", ...options]);
      assert.match(stdout, new RegExp(`cpu \\(${set}\\)`));
    }
  });

  test("serve names a session after each input, and stops cleanly", async () => {
    const own = await startServer([page, recording, writeSmallPage("_my map (1).skp")]);
    const { sessions } = await (await fetch(`${own.origin}/sessions.json`)).json();
    assert.deepEqual(
      sessions.map(({ name }) => name),
      ["my-map--1-", "page", "page-2"],
    );
    assertSame(await snapshot(own.socketUrl("page-2")), expected);
    assert.match(own.log(), /back end cpu/);
    assert.equal((await own.stop("SIGINT")).code, 0);
  });

  test("a scene over the server's budget is refused in the server's words", async (t) => {
    const own = await startServer(["--session-memory", "200K"]);
    t.after(() => own.stop());
    // The refusal comes while the client still has most of these megabytes to send.
    const random = seededRandom(1);
    const noise = image(1500, 1500, () => [random() * 256, random() * 256, random() * 256, 255]);
    const picture = record(9, 9, (canvas) => canvas.drawImage(noise, 0, 0));
    const large = writeTemporary("large.skp", picture.serialize());
    for (const input of [page, large, large, large]) {
      await assertFails(["publish", input, own.socketUrl("a")], 1, /session's memory budget/);
    }
  });

  test("real pages stay exact under tiny cache budgets", needsCorpus, async (t) => {
    const own = await startServer([], { env: TINY_BUDGETS });
    t.after(() => own.stop());
    const options = ["--rect", "0,0,1280,1000"];
    for (const { folder } of corpusPages().slice(0, 3)) {
      await own.publish(folder, "a");
      const reference = await render(folder, ["--backend", "cpu", ...options]);
      assertSame(await snapshot(own.socketUrl("a"), options), reference);
    }
    const metrics = await (await fetch(`${own.origin}/metrics`)).text();
    assert.match(metrics, /^paintwire_cache_evictions_total\{cache="strike"\} [1-9]/m);
  });
});
