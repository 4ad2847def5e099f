import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join as joinPath } from "node:path";
import { after, before, describe, test } from "node:test";
import { connect } from "paintwire";
import { launchChromium } from "../support/browser.js";
import { runLoad } from "../support/load.js";
import { connectProducer, ops } from "../support/network/producer.js";
import { assertRefused, Code, envelope, join, sayHello } from "../support/network/socket.js";
import { KEY, mint } from "../support/network/token.js";
import {
  paintwire,
  root,
  run,
  snapshot,
  startServer,
  temporaryFolder,
} from "../support/paintwire.js";
import { readPng } from "../support/pictures.js";

const OLD_KEY = "o".repeat(32);
const RED = [255, 0, 0, 255];
const [POINTER_LEAVE, CLICK, KEY_DOWN] = [4, 5, 7];

async function statusOf(url, headers) {
  const [response] = await once(request(url, { headers }).end(), "response");
  return response.resume().statusCode;
}

async function assertFails(args, pattern, options) {
  const { code, stderr } = await run(args, options);
  assert.notEqual(code, 0);
  assert.match(stderr, pattern);
}

async function paintRed(session) {
  const context = session.createCanvas(8, 8).getContext("2d");
  context.fillStyle = "red";
  context.fillRect(0, 0, 8, 8);
  await session.commit();
}

const firstPixel = ({ data }) => [...data.subarray(0, 4)];
const output = () => ["-o", joinPath(temporaryFolder(), "out.png")];

describe("a server with a secret", () => {
  let server;
  const producers = {};
  const get = (path, token) =>
    fetch(server.origin + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  const address = (name, token) => `${server.socketUrl(name)}#token=${token}`;

  before(async () => {
    const file = joinPath(temporaryFolder(), "keys");
    writeFileSync(file, `\ufeff${KEY} \r\n\r\n${OLD_KEY}`);
    server = await startServer(["--secret-file", file]);
    const whole = [0, 0, 600, 600];
    for (const name of ["app.a", "app.b", "apple"]) {
      producers[name] = await connectProducer(server.socketUrl(name), mint(name, "draw"));
      const layer = { ops: [ops.rect(whole, RED), ops.tooltip(whole, "tip")] };
      await producers[name].commit({ width: 600, height: 600 }, layer);
    }
  });
  after(async () => {
    const { code, stderr } = await server.stop();
    assert.equal(code, 0);
    assert.doesNotMatch(stderr, /eyJ|kkkk/);
  });

  test("guards every route but the health checks and the static files", async () => {
    for (const path of ["/healthz", "/readyz", "/static/viewer.js", "/", "/s/app.a"]) {
      assert.equal((await get(path)).status, 200, path);
    }
    const pictures = ["image.png", "thumbnail.png", "tiles/0/0/0.png"].map(
      (end) => `/s/app.a/${end}`,
    );
    for (const path of ["/metrics", "/sessions.json", "/s/none/image.png", ...pictures]) {
      assert.equal((await get(path)).status, 401, path);
      assert.equal((await get(path, mint("*", "admin", { key: "x".repeat(32) }))).status, 401);
    }
    for (const path of pictures) {
      assert.equal((await get(path, mint("app.b", "admin"))).status, 403);
      assert.equal((await get(path, mint("app.a", "view", { key: OLD_KEY }))).status, 200);
      assert.equal((await get(`${path}?token=${mint("app.*")}`)).status, 200);
    }
    assert.equal((await get("/metrics", mint("*", "draw"))).status, 403);
    assert.equal((await get("/metrics", mint("app.*", "admin"))).status, 403);
    assert.equal((await get("/metrics", mint("*", "admin"))).status, 200);
  });

  test("lists only what the token allows", async () => {
    const { sessions } = await (await get("/sessions.json", mint("app.*"))).json();
    assert.deepEqual(
      sessions.map(({ name }) => name),
      ["app.a", "app.b"],
    );
  });

  test("takes any Host and a proxy's headers, but no foreign Origin", async () => {
    const url = `${server.origin}/sessions.json?token=${mint("*")}`;
    const headers = { host: "maps.example", "x-forwarded-for": "192.0.2.1" };
    assert.equal(await statusOf(url, { ...headers, origin: "https://maps.example" }), 200);
    assert.equal(await statusOf(url, { ...headers, origin: "https://other.example" }), 403);
  });

  test("refuses a hello that its token does not allow, and keeps the producer", async () => {
    const refusals = [
      [{ viewer: true }, Code.UNAUTHENTICATED, /needs a token/],
      [
        { viewer: true, token: mint("*", "view", { seconds: -1 }) },
        Code.UNAUTHENTICATED,
        /expired/,
      ],
      [{ viewer: true, token: mint("app.*") }, Code.FORBIDDEN, /view for apple/],
      [{ producer: true, viewer: true, token: mint("apple") }, Code.FORBIDDEN, /role draw/],
    ];
    await Promise.all(
      refusals.map(async ([hello, ...refusal]) =>
        assertRefused(await sayHello(server.socketUrl("apple"), hello), ...refusal),
      ),
    );
    const { sessions } = await (await get("/sessions.json", mint("apple"))).json();
    assert.equal(sessions[0].producer, true);
  });

  test("closes a socket when its token expires", async () => {
    // A busy machine may need a longer life to get in at all.
    let socket;
    for (let seconds = 0.5; (await socket?.next())?.case !== "welcome"; seconds *= 2) {
      assert.ok(seconds < 60, "no token was accepted");
      const token = mint("unused", "view", { seconds });
      socket = await sayHello(server.socketUrl("unused"), { viewer: true, token });
    }
    await assertRefused(socket, Code.UNAUTHENTICATED, /expired/);
  });

  test("caps the scale of pictures and snapshots", async () => {
    const token = mint("apple", "view", { max_scale: 0.5 });
    const statuses = {
      "image.png?scale=.5": 200,
      "image.png?scale=.501": 403,
      "tiles/1/0/0.png": 200,
      "tiles/2/0/0.png": 403,
    };
    for (const [path, status] of Object.entries(statuses)) {
      assert.equal((await get(`/s/apple/${path}`, token)).status, status, path);
    }
    const lower = mint("apple", "view", { max_scale: 0.25 });
    const thumbnail = await (await get("/s/apple/thumbnail.png", lower)).arrayBuffer();
    assert.equal(readPng(Buffer.from(thumbnail)).width, 150);
    assert.equal((await snapshot(address("apple", token), ["--scale=.5"])).width, 300);
    await assertFails(["snapshot", address("apple", token), ...output()], /at most 0\.5/);
  });

  test("sends a viewer no tile past the cap, even in a gesture", async () => {
    const token = mint("apple", "view", { max_scale: 0.75 });
    for (const viewport of [{ scale: 9 }, { scale: 0.74, gesture: true }]) {
      const socket = await join(server.socketUrl("apple"), { viewer: true, token });
      socket.send(envelope("view", { viewport: { width: 200, height: 200, ...viewport } }));
      let frame;
      while (!frame?.tilings.length) frame = (await socket.next()).value.frame;
      const finest = Math.max(...frame.tilings.map(({ scale }) => scale));
      assert.equal(finest, Math.min(viewport.scale, 0.75));
      socket.terminate();
    }
  });

  test("withholds input from the producer, but still shows tooltips", async () => {
    for (const input of [false, true]) {
      const token = mint("app.b", "view", { input });
      const socket = await join(server.socketUrl("app.b"), { viewer: true, token });
      socket.send(envelope("view", { viewport: { scale: 1, width: 9, height: 9 } }));
      while (!(await socket.next()).value.frame);
      socket.send(
        envelope("view", {
          events: [
            { kind: KEY_DOWN, key: `${input}` },
            { kind: CLICK, x: 1, y: 1 },
          ],
        }),
      );
      while ((await socket.next()).value.hit?.tooltip !== "tip");
      socket.terminate();
    }
    const { inputs } = producers["app.b"];
    while (inputs.at(-1)?.kind !== POINTER_LEAVE)
      await producers["app.b"].commit({ width: 1, height: 1 });
    assert.deepEqual(
      inputs.map(({ kind, key }) => key || kind),
      ["true", CLICK, POINTER_LEAVE],
    );
  });

  test("imports a mailbox only with the right to view its session", async () => {
    const exporter = await connect(address("box.out", mint("box.out", "draw")));
    await paintRed(exporter);
    const mailbox = await exporter.exportMailbox();
    const importWith = async (scope) => {
      const session = await connect(address("box.in", mint(scope, "draw")));
      const image = await session.importMailbox(mailbox, { width: 8, height: 8 });
      session.createCanvas(8, 8).getContext("2d").drawImage(image, 0, 0);
      await session.commit();
      await session.close();
    };
    await assert.rejects(importWith("box.in"), { code: Code.FORBIDDEN });
    await importWith("box.*");
    await exporter.close();
  });

  test("a producer outlasts its token with a callback", async () => {
    let seconds = 3;
    const session = await connect(server.socketUrl("long"), {
      token: async () => mint("long", "draw", { seconds }),
    });
    seconds = 600;
    await once(session, "statechange");
    await paintRed(session);
    await session.close();
    assert.deepEqual(firstPixel(await snapshot(address("long", mint("long")))), RED);
  });

  test("a producer calls a token's callback again when it hangs", async () => {
    const hang = () => new Promise(() => {});
    const mintFor = (seconds) => () => mint("hung", "draw", { seconds });
    const answers = [hang, mintFor(4), hang, mintFor(600)];
    const url = server.socketUrl("hung");
    const session = await connect(url, { token: () => answers.shift()(), reconnectFor: 1500 });
    await once(session, "statechange");
    await paintRed(session);
    await session.close();
    await assert.rejects(connect(url, { token: hang, reconnectFor: 50 }), /does not answer/);
  });

  test("a link opens the list and its sessions", async (t) => {
    const browser = await launchChromium();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(server.origin);
    await page.getByText("needs a token").waitFor();
    const { stdout } = await paintwire(
      ["token", "app.*", "--max-scale=2", "--link", server.origin],
      { env: { PAINTWIRE_SECRET: KEY } },
    );
    await page.goto(stdout.trim());
    await page.locator("img.loaded").first().click();
    await page.waitForFunction(() => window.viewer?.state === "ready");
    await page.evaluate(() => viewer.setView({ zoom: 50 }));
    assert.equal(await page.evaluate(() => viewer.view.zoom), 2);
    assert.doesNotMatch(page.url(), /eyJ/);
  });
});

test("metrics need no token on their own port alone, whatever the request's Host", async (t) => {
  const server = await startServer(["--secret", KEY, "--metrics-listen", "127.0.0.1:0"]);
  t.after(() => server.stop());
  for (const Host of ["127.0.0.1", "default", "metrics"]) {
    assert.equal(await statusOf(`${server.metricsOrigin}/metrics`, { Host }), 200, Host);
    assert.equal(await statusOf(`${server.metricsOrigin}/`, { Host }), 404, Host);
    assert.equal(await statusOf(`${server.origin}/metrics`, { Host }), 401, Host);
  }
});

describe("a server that is given no secret", () => {
  test("on loopback needs no token, and refuses forwarded requests", async (t) => {
    const server = await startServer();
    t.after(() => server.stop());
    assert.equal(await statusOf(`${server.origin}/metrics`), 200);
    const names = [
      "Forwarded",
      "Via",
      "X-Real-IP",
      "X-Forwarded-For",
      "X-Forwarded-Host",
      "X-Forwarded-Proto",
    ];
    for (const name of names) {
      assert.equal(await statusOf(`${server.origin}/metrics`, { [name]: "a" }), 403, name);
    }
  });

  test("elsewhere makes one, keeps it, and says how to get a link", async (t) => {
    const state = ["--state-dir", joinPath(temporaryFolder(), "new")];
    const first = await startServer(state, { listen: "0.0.0.0" });
    const { stderr } = await first.stop();
    const file = joinPath(state[1], "secret");
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.match(stderr, /paintwire token '\*' --link http:\/\/localhost:\d+ --state-dir/);
    assert.ok(!stderr.includes(readFileSync(file, "utf8").trim()));

    const { stdout } = await paintwire(["token", "a", ...state]);
    const server = await startServer(state, { listen: "0.0.0.0" });
    t.after(() => server.stop());
    assert.equal(await statusOf(`${server.origin}/sessions.json`), 401);
    assert.equal(await statusOf(`${server.origin}/sessions.json?token=${stdout.trim()}`), 200);
  });

  test("wrong options for tokens are named", async () => {
    await assertFails(["serve", "--listen=127.0.0.1:0", "--secret=short"], /5 bytes, but needs 32/);
    await assertFails(["serve", "--listen=127.0.0.1:0", "--secret="], /secret is empty/);
    await assertFails(["token", "app*"], /SESSION must be/);
    await assertFails(["token", "a", "--expires=soon"], /a time such as/);
    await assertFails(["token", "a", "--role=draw", "--no-input"], /for the role view/);
  });
});

describe("TLS", () => {
  function certify(name) {
    const [certificate, key] = ["cert", "key"].map((file) => joinPath(temporaryFolder(), file));
    const request = `req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=${name}`;
    execFileSync("openssl", [...request.split(" "), "-out", certificate, "-keyout", key], {
      stdio: "ignore",
    });
    return { certificate, key };
  }
  const serving = ({ certificate, key }) => ["--tls-cert", certificate, "--tls-key", key];
  const trusting = ({ certificate }) => ({ env: { SSL_CERT_FILE: certificate } });
  const [ours, foreign] = ["IP:127.0.0.1", "DNS:other.example"].map(certify);

  test("carries the load harness's viewers, which also answer pings", async (t) => {
    const server = await startServer([...serving(ours), "--idle-time=2s"]);
    t.after(() => server.stop());
    const options = "--scenario dashboard --viewers 6 --rate 0 --seconds 3 --exact";
    const { code, stderr, report } = await runLoad(server.origin, options, trusting(ours));
    assert.equal(code, 0, stderr);
    assert.ok(report.checked_tiles > 0);
  });

  test("carries a scene, for clients that trust the certificate and no others", async (t) => {
    const server = await startServer(serving(ours));
    t.after(() => server.stop());
    const url = server.socketUrl("a");
    const script = `import { connect } from "paintwire";
      const session = await connect("${url}");
      await (${paintRed})(session);
      await session.close();`;
    execFileSync(process.execPath, ["--input-type=module", "-e", script], {
      env: { NODE_EXTRA_CA_CERTS: ours.certificate },
      cwd: new URL(".", import.meta.url),
    });
    assert.deepEqual(firstPixel(await snapshot(url, [], trusting(ours))), RED);
    await assert.rejects(connect(url), /self.signed/);
    await assertFails(["snapshot", url, ...output()], /cannot trust .*self.signed/);
    await assertFails(["snapshot", url.replace("wss", "ws"), ...output()], /without TLS/);
  });

  test("a trusted certificate for another name is refused", async (t) => {
    const server = await startServer(serving(foreign));
    t.after(() => server.stop());
    await assertFails(
      ["snapshot", server.socketUrl("a"), ...output()],
      /mismatch/,
      trusting(foreign),
    );
  });

  test("an IPv6 address needs a trusted certificate that names it as an address", async (t) => {
    const scene = joinPath(root, "tests/fixtures/version-1.pwr");
    const publishTo = async (files) => {
      const server = await startServer(serving(files), { listen: "[::1]" });
      t.after(() => server.stop());
      return ["publish", scene, `wss://[::1]:${server.port}/s/a`];
    };
    const [right, wrong] = ["IP:::1", "IP:::2,IP:127.0.0.1,DNS:::1"].map(certify);
    const command = await publishTo(right);
    await paintwire(command, trusting(right));
    await assertFails(command, /cannot trust \[::1\].*self.signed/);
    await assertFails(await publishTo(wrong), /IP address mismatch/, trusting(wrong));
  });

  test("a host's name is checked against the certificate's names", async (t) => {
    const named = certify("DNS:localhost");
    const visit = async (files) => {
      const server = await startServer(serving(files));
      t.after(() => server.stop());
      return ["remove", `wss://localhost:${server.port}/s/a`];
    };
    await assertFails(await visit(named), /has no scene/, trusting(named));
    await assertFails(await visit(ours), /hostname mismatch/i, trusting(ours));
  });

  test("carries the load harness, which needs a token like any client", async (t) => {
    const server = await startServer(serving(ours), { env: { PAINTWIRE_SECRET: KEY } });
    t.after(() => server.stop());
    const token = mint("app.*", "draw");
    const url = server.socketUrl("app.load");
    const options = "--scenario sessions --viewers 8 --seconds 200ms";
    const admitted = await runLoad(`${url}#token=${token}`, options, trusting(ours));
    assert.equal(admitted.code, 0, admitted.stderr);
    assert.ok(!JSON.stringify(admitted).includes(token));
    assert.match((await runLoad(url, options, trusting(ours))).stderr, /a producer: .*token/);
    assert.match((await runLoad(`${url}#token=${token}`, options)).stderr, /cannot trust/);
  });

  test("a key that is missing, or is another certificate's, is named", async () => {
    await assertFails(["serve", "--tls-cert", ours.certificate], /both/);
    await assertFails(["serve", ...serving({ ...ours, key: "none" })], /none as .*No such file/);
    await assertFails(["serve", ...serving({ ...ours, key: foreign.key })], /mismatch/);
  });
});
