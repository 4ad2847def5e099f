import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { after, before, describe, test } from "node:test";
import { create, toBinary } from "@bufbuild/protobuf";
import { CommandListSchema } from "../../../web-client/src/generated/paintwire_pb.js";
import { PAGE, writeSmallPage } from "../support/content/small-page.js";
import { connectProducer, ops } from "../support/network/producer.js";
import { assertRefused, Code, envelope, openSocket } from "../support/network/socket.js";
import { render, startServer } from "../support/paintwire.js";
import { compare, readPng } from "../support/pictures.js";
import { eventually } from "../support/viewing.js";

const FRIEND = "http://localhost:5173";
const { MALFORMED, LIMIT, REPLACED } = Code;
const page = writeSmallPage();
let server;

async function open(path, options = {}) {
  const [response] = await once(request(server.origin + path, options).end(), "response");
  return response;
}

async function get(path, options) {
  const response = await open(path, options);
  const body = Buffer.concat(await response.toArray());
  return { status: response.statusCode, headers: response.headers, body };
}

const statusOf = async (path, options) => (await get(path, options)).status;

async function metric(name) {
  const { body } = await get("/metrics");
  return Number(new RegExp(`^paintwire_${name} (\\d+)$`, "m").exec(body)[1]);
}

async function assertPicture(path, options) {
  const { status, headers, body } = await get(path);
  assert.deepEqual([status, headers["content-type"]], [200, "image/png"]);
  const expected = await render(page, ["--backend", "cpu", ...options]);
  assert.equal(compare(readPng(body), expected).largest, 0);
}

const connect = (name, options) => openSocket(server.socketUrl(name), options);

async function greet(name) {
  const socket = await connect(name);
  socket.send(envelope("hello", { version: 1, producer: true }));
  socket.limits = (await socket.next()).value.limits;
  return socket;
}

describe("the server's sockets", () => {
  before(async () => {
    server = await startServer([
      page,
      "--allow-origin",
      `${FRIEND}/`,
      "--allow-origin",
      "http://second.test",
    ]);
  });
  after(async () => assert.equal((await server.stop()).code, 0));

  test("health checks, pages and the list of sessions answer", async () => {
    for (const path of ["/healthz", "/readyz"]) assert.equal(await statusOf(path), 200);
    for (const path of ["/", "/s/page", "/s/not-yet?bare"]) {
      assert.match((await get(path)).body.toString(), /^<!doctype html>/i);
    }
    const { sessions } = JSON.parse((await get("/sessions.json")).body);
    const listed = { name: "page", ...PAGE, producer: false, viewers: 0, commit: 1 };
    assert.deepEqual(sessions, [{ ...listed, native_zoom: 2 }]);
  });

  test("other addresses and methods are refused", async () => {
    for (const path of ["/s/", "/s/-a", "/s/page/x", "/s/none/image.png", "/static/none.js"]) {
      assert.equal(await statusOf(path), 404, path);
    }
    assert.equal(await statusOf("/s/page", { method: "POST" }), 405);
    await assert.rejects(connect("page/more"), /404/);
  });

  test("a foreign Host or Origin is refused, except by the health checks", async () => {
    for (const headers of [{ host: "other.example" }, { origin: "http://other.example" }]) {
      for (const path of ["/", "/metrics", "/sessions.json", "/s/page/image.png"]) {
        assert.equal(await statusOf(path, { headers }), 403);
      }
      assert.equal(await statusOf("/healthz", { headers }), 200);
      await assert.rejects(connect("page", { headers }), /403/);
    }
    for (const origin of ["null", "http://127.0.0.1:1", `${FRIEND}0`]) {
      await assert.rejects(connect("page", { origin }), /403/);
    }
    assert.match(server.log(), /Refused Host "other\.example"/);
  });

  test("its own pages, loopback names and listed origins are admitted", async () => {
    for (const headers of [
      { origin: server.origin },
      { origin: FRIEND },
      { host: "localhost:9", origin: "http://localhost:9" },
      { host: "[::1]:9" },
    ]) {
      (await connect("page", { headers })).terminate();
    }
    const { headers } = await get("/sessions.json", { headers: { origin: FRIEND } });
    assert.equal(headers["access-control-allow-origin"], FRIEND);
  });

  test("image.png equals render, whole or cropped, and says what is wrong", async () => {
    await assertPicture("/s/page/image.png", []);
    await assertPicture("/s/page/image.png?scale=4", ["--scale", 4]);
    await assertPicture("/s/page/image.png?rect=9%2C8,70,60&scale=.5", [
      "--rect=9,8,70,60",
      "--scale=.5",
    ]);
    const { status, body } = await get("/s/page/image.png?scale=<b>");
    assert.deepEqual(
      [status, `${body}`],
      [400, "the scale must be a positive number, or two as SXxSY, not '<b>'\n"],
    );
    assert.equal(await statusOf("/s/page/image.png?scale=1000"), 400);
  });

  test("zoom 0 is one tile, and each level doubles it", async () => {
    await assertPicture("/s/page/tiles/0/0/0.png", ["--scale=.25", "--rect=0,0,1024,1024"]);
    await assertPicture("/s/page/tiles/2/1/1.png", ["--rect=256,256,256,256"]);
    await assertPicture("/s/page/tiles/5/3/4.png", ["--scale=8", "--rect=96,128,32,32"]);
    for (const tile of ["0/1/0", "2/0/-1", "31/0/0", "1/0", "a/0/0"]) {
      assert.equal(await statusOf(`/s/page/tiles/${tile}.png`), 404, tile);
    }
  });

  test("tiles are right down to level 30, however small the scene", async (t) => {
    const producer = await connectProducer(server.socketUrl("deep"));
    t.after(producer.close);
    const halves = [
      ops.rect([0, 0, 100, 200], [255, 0, 0]),
      ops.rect([100, 0, 200, 200], [0, 0, 255]),
    ];
    await producer.commit({ width: 200, height: 200 }, { ops: halves });
    for (const zoom of [20, 25, 30]) {
      const edge = (100 * 2 ** zoom) / 256;
      const colorAt = async (column, x) => {
        const { body } = await get(`/s/deep/tiles/${zoom}/${column}/${edge}.png`);
        return [...readPng(body).data.subarray(4 * x, 4 * x + 4)];
      };
      assert.deepEqual(await colorAt(edge - 1, 255), [255, 0, 0, 255], `level ${zoom}`);
      assert.deepEqual(await colorAt(edge, 0), [0, 0, 255, 255], `level ${zoom}`);
    }
  });

  test("a thumbnail is the whole scene, or the top of a long page", async (t) => {
    await assertPicture("/s/page/thumbnail.png", ["--scale=0.5"]);
    const producer = await connectProducer(server.socketUrl("long"));
    t.after(producer.close);
    await producer.commit({ width: 960, height: 9000 }, { ops: [] });
    const { width, height } = readPng((await get("/s/long/thumbnail.png")).body);
    assert.deepEqual([width, height], [480, 300]);
  });

  test("an ETag holds until the next commit", async (t) => {
    const producer = await connectProducer(server.socketUrl("live"));
    t.after(producer.close);
    const paint = (color) =>
      producer.commit({ width: 9, height: 9 }, { ops: [ops.rect([0, 0, 9, 9], color)] });
    const path = "/s/live/tiles/0/0/0.png";
    await paint([255, 0, 0]);
    const headers = { "if-none-match": (await get(path)).headers.etag };
    assert.equal(await statusOf(path, { headers }), 304);
    assert.equal((await get(path, { method: "HEAD" })).headers.etag, headers["if-none-match"]);
    await paint([0, 0, 255]);
    const { body } = await get(path, { headers });
    assert.deepEqual([...readPng(body).data.subarray(0, 4)], [0, 0, 255, 255]);
  });

  test("a huge image starts at once, and is dropped when its reader leaves", async () => {
    const response = await open("/s/page/image.png?scale=100");
    assert.equal(response.headers["transfer-encoding"], "chunked");
    const busy = await metric("memory_bytes");
    response.destroy();
    await eventually(async () => (await metric("memory_bytes")) < busy / 2, "it is dropped");
  });

  test("a picture is dropped when its reader leaves before the first byte", async (t) => {
    const producer = await connectProducer(server.socketUrl("slow"));
    t.after(producer.close);
    const size = { width: 2000, height: 2000 };
    const veils = Array(100000).fill(ops.rect([0, 0, 2000, 2000], [9, 9, 9, 9]));
    await producer.commit(size, { ops: veils });

    // Drawing all of it would take minutes.
    const idle = await metric("memory_bytes");
    const reader = request(`${server.origin}/s/slow/image.png?scale=4`).end();
    reader.on("error", () => {});
    // A band of its tiles takes 8 MB.
    await eventually(async () => (await metric("memory_bytes")) > idle + 8e6, "the picture starts");
    reader.destroy();
    await eventually(async () => (await metric("memory_bytes")) < idle + 8e6, "it is dropped");
  });

  test("a text message is refused, and the socket closed", async () => {
    const socket = await connect("a");
    socket.send("hello");
    await assertRefused(socket, MALFORMED, /binary/);
  });

  test("a message at the limit is read, and one byte more is refused", async () => {
    const socket = await greet("a");
    const ofSize = (size) => {
      const build = (length) => {
        const entry = { id: 1, content: { case: "memory", value: new Uint8Array(length) } };
        const commands = [{ acknowledge: 1n, action: { case: "createEntry", value: entry } }];
        const data = toBinary(CommandListSchema, create(CommandListSchema, { commands }));
        return envelope("commands", { data });
      };
      const bytes = build(size - 100 + (size - build(size - 100).length));
      assert.equal(bytes.length, size);
      return bytes;
    };
    socket.send(ofSize(Number(socket.limits.message_bytes)));
    assert.equal((await socket.next()).case, "replies");
    socket.send(ofSize(Number(socket.limits.message_bytes) + 1));
    await assertRefused(socket, LIMIT, /message is over the limit/);
  });

  test("a flood of commands is all applied, through the backpressure", async () => {
    const socket = await greet("flood");
    const send = (...commands) => {
      const data = toBinary(CommandListSchema, create(CommandListSchema, { commands }));
      socket.send(envelope("commands", { data }));
    };
    const rects = Buffer.concat(Array(30000).fill(ops.rect([0, 0, 9, 9], [1, 2, 3])));
    for (let id = 1; id <= 50; id++) {
      send(
        { action: { case: "record", value: { id, begin: true, ops: rects, end: true } } },
        { action: { case: "deleteRecords", value: { ids: [id] } } },
      );
    }
    send({ acknowledge: 1n, action: { case: "wait", value: {} } });
    assert.equal((await socket.next()).case, "replies");
    socket.terminate();
  });

  test("a replaced producer is told so", async () => {
    const refused = assertRefused(await greet("taken"), REPLACED, /newer producer/);
    await server.publish(page, "taken");
    await refused;
  });
});
