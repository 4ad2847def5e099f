// What an operator reads: the log, the trace, and why a server will not start.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { writeSmallPage } from "../support/content/small-page.js";
import { assertRefused, Code, openSocket, sayHello } from "../support/network/socket.js";
import { paintwire, run, snapshot, startServer, temporaryFolder } from "../support/paintwire.js";

const page = writeSmallPage();
const parseLines = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Resolves once the server has refused a request with this Origin, given as Latin-1 bytes. */
function knock(server, origin) {
  return new Promise((resolve, reject) => {
    get(server.origin, { headers: { origin } }, (reply) => reply.resume().on("end", resolve)).on(
      "error",
      reject,
    );
  });
}

for (const [level, roles] of [
  ["info", ["producer"]],
  ["debug", ["producer", "viewer"]],
]) {
  test(`in JSON each line is an event with its fields, and ${level} tells of ${roles}`, async () => {
    const server = await startServer(["--log-format", "json", "--log-level", level]);
    await server.publish(page, "a");
    await snapshot(server.socketUrl("a"));
    const lines = parseLines((await server.stop()).stderr);
    const find = (name) => lines.filter(({ event }) => event === name);
    for (const { time, message } of lines) assert.ok(Date.parse(time) > 0 && message);
    assert.equal(find("listening")[0].url, `${server.origin}/`);
    assert.equal(typeof find("started")[0].threads, "number");
    for (const name of ["joined", "left"]) {
      assert.deepEqual(
        find(name).map(({ role, session, peer }) => [role, session, peer]),
        roles.map((role) => [role, "a", "127.0.0.1"]),
      );
    }
    assert.equal(lines.at(-1).event, "drained");
  });
}

test("in JSON a failure to start is an event too", async () => {
  const { code, stderr } = await run(["serve", "none.pwr", "--listen", "127.0.0.1:0"], {
    env: { PAINTWIRE_LOG_FORMAT: "json", PAINTWIRE_LOG_LEVEL: "error" },
  });
  const [{ level, event, message }, ...rest] = parseLines(stderr);
  assert.deepEqual([code, level, event, rest], [1, "error", "failed", []]);
  assert.match(message, /none\.pwr/);
});

test("a client's text stays text", async () => {
  // A tab, a quote, a terminal's CSI, a right-to-left override, and a byte that is not UTF-8.
  const text = 'http://a\tb"\u009b\u202e';
  const bytes = Buffer.concat([Buffer.from(text), Buffer.of(0xff)]).toString("latin1");
  const logs = {};
  for (const format of ["text", "json"]) {
    const server = await startServer(["--log-format", format]);
    await knock(server, bytes);
    logs[format] = (await server.stop()).stderr;
  }
  assert.ok(logs.text.includes('http://a\\u{9}b"\\u{9b}\\u{202e}\ufffd'), logs.text);
  assert.match(logs.json, /^[ -~\n]*$/);
  assert.equal(parseLines(logs.json).find(({ origin }) => origin).origin, `${text}\ufffd`);
});

test("no token reaches the log, wherever a client puts it", async () => {
  const secret = ["--secret", "s".repeat(32)];
  const token = (await paintwire(["token", "a", ...secret])).stdout.trim();
  const server = await startServer([...secret, "--log-format", "json", "--log-level", "debug"]);
  const socket = await sayHello(server.socketUrl("b"), { viewer: true, token });
  await assertRefused(socket, Code.FORBIDDEN, /token/);
  await knock(server, `http://other.example/#token=${token}`);
  await fetch(`${server.pageUrl("a")}/image.png?token=${token}`);
  const misplaced = await openSocket(server.socketUrl(token.slice(0, 128)));
  misplaced.send("text");
  await misplaced.closed;
  const { stderr } = await server.stop();
  assert.equal(parseLines(stderr).filter(({ event }) => event.endsWith("refused")).length, 3);
  for (const part of token.split(".")) assert.ok(!stderr.includes(part.slice(0, 12)), stderr);
});

test("the trace has each task on its thread, on SIGUSR1 and at the end", async () => {
  const file = joinPath(temporaryFolder(), "trace.json");
  const server = await startServer([page, "--trace", file]);
  const spans = () =>
    JSON.parse(readFileSync(file, "utf8")).traceEvents.filter(({ ph }) => ph === "X");
  const rasters = () =>
    spans().filter(({ name, args }) => name === "raster" && args.session === "page");
  await snapshot(server.socketUrl("page"));
  process.kill(server.pid, "SIGUSR1");
  await server.logged(/Wrote \d+ spans/);
  const early = rasters().length;
  assert.ok(early >= 9);

  await snapshot(server.socketUrl("page"), ["--scale", 2]);
  assert.equal((await server.stop()).code, 0);
  assert.ok(rasters().length >= early + 30);
  const ends = new Map();
  for (const { tid, ts, dur } of spans()) {
    assert.ok(ts >= (ends.get(tid) ?? 0) && dur >= 0, "a thread's spans overlap");
    ends.set(tid, ts + dur);
  }
});

test("a trace that cannot be written stops the start", async () => {
  const file = joinPath(temporaryFolder(), "none/trace.json");
  await assert.rejects(startServer(["--trace", file]), /cannot write the trace .*No such file/);
});

test("--require-gpu refuses a software device, and its variable can turn it off", async () => {
  const start = (value, args) => startServer(args, { env: { PAINTWIRE_REQUIRE_GPU: value } });
  await assert.rejects(
    start("", ["--require-gpu", "--backend", "vulkan", "--device", "llvmpipe"]),
    /a GPU is required, and Vulkan has none; \w+|no hardware Vulkan device matches/,
  );
  await assert.rejects(start("true"), /PAINTWIRE_BACKEND must be auto or vulkan/);
  await assert.rejects(start("maybe"), /PAINTWIRE_REQUIRE_GPU must be true or false/);
  assert.equal((await (await start("0")).stop()).code, 0);
});
