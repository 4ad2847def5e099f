// A seeded model test: producers, cut links, slow viewers, unloading, drains and crashes, over two
// servers on one folder. PAINTWIRE_SEEDS=N tries more seeds than usual.
//
// Each commit is stamped with its producer's number and its own, as both its size and its colour.
// Producers connect one at a time, so of two stamps of one name the greater is the newer.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, ErrorCode } from "paintwire";
import { startRelay } from "../support/network/relay.js";
import { envelope, sayHello } from "../support/network/socket.js";
import { temporaryFolder } from "../support/paintwire.js";
import { seededRandom } from "../support/random.js";
import { pictureOf, pixel, serve } from "../support/storage.js";

const SEEDS = Number(process.env.PAINTWIRE_SEEDS ?? 4);
const STEPS = 70;
const NAMES = ["a", "b"];
const SETTLE_MS = 30_000;
const TRAILER_FROM_END = 40;

const stampOf = (producer, commit) => 1000 * producer + commit;

class Model {
  state = temporaryFolder();
  servers = [];
  /** For each server, the ports to try: its own first. The relays read them at each connection. */
  routes = [[], []];
  producers = [];
  calls = [];
  faults = [];
  crashes = 0;
  scenes = NAMES.map((name) => ({
    name,
    attempts: 0, // to connect
    owner: 0, // the newest producer that has connected
    finishing: new Set(), // the stamps that close() was called on
    finished: 0, // the newest that it resolved for
    onDisk: 0,
    committed: { stamp: 0, crashes: 0 },
  }));

  constructor(t, seed) {
    this.t = t;
    this.random = seededRandom(seed);
  }

  pick(items) {
    return items[Math.floor(this.random(items.length))];
  }

  updateRoutes() {
    const ports = this.servers.map((server) => server?.port);
    this.routes[0].splice(0, 2, ...ports.filter(Boolean));
    this.routes[1].splice(0, 2, ...ports.filter(Boolean).reverse());
  }

  async start(index) {
    const times = ["--unload-after", "20ms", "--store-every", this.pick(["30ms", "1h"])];
    this.servers[index] = await serve(this.t, this.state, "--threads", 1, ...times);
    this.updateRoutes();
  }

  async stop(index, signal) {
    const server = this.servers[index];
    this.servers[index] = undefined;
    this.updateRoutes();
    for (const viewer of server.viewers ?? []) viewer.resume();
    // It counts on both sides, since a commit may be acknowledged just before the crash.
    this.crashes += signal === "SIGKILL";
    const { code } = await server.stop(signal);
    this.crashes += signal === "SIGKILL";
    if (signal === "SIGTERM") assert.equal(code, 0);
    assert.doesNotMatch(server.log(), /error {3}|time to drain is over/);
  }

  async restart(signal) {
    const index = this.pick([0, 1]);
    await this.stop(index, signal);
    await this.start(index);
  }

  /** One that is `fragile` does not reconnect, so a cut link leaves its scene unfinished. */
  async connect() {
    const scene = this.pick(this.scenes);
    const [route, fragile] = [this.pick(this.routes), this.random() < 0.25];
    const relay = await startRelay(route);
    this.t.after(() => relay.close());
    const number = ++scene.attempts;
    try {
      const options = { reconnectFor: fragile ? 0 : SETTLE_MS };
      const session = await connect(`${relay.origin}/s/${scene.name}`, options);
      const context = session.createCanvas(256, 256).getContext("2d");
      scene.owner = number;
      this.producers.push({ scene, number, fragile, relay, session, context, commits: 0 });
      this.commit(this.producers.at(-1));
    } catch (error) {
      assert.match(error.message, /a producer on another server/);
    }
  }

  /** Only a newer producer may make a call fail, and no call may succeed once there is one. */
  track(producer, call, succeeded) {
    const { scene, number, fragile } = producer;
    const wasReplaced = scene.owner > number;
    const settled = call.then(
      () => {
        assert.ok(!wasReplaced, `producer ${number} of ${scene.name} came back over a newer one`);
        succeeded();
      },
      (error) => {
        producer.done = true;
        if (!fragile && (error.code !== ErrorCode.Replaced || scene.attempts === number))
          throw error;
      },
    );
    this.calls.push(settled.catch((fault) => this.faults.push(fault)));
  }

  commit(producer) {
    const { scene, number, session, context } = producer;
    const commit = ++producer.commits;
    session.size = { width: number, height: commit };
    Object.assign(context, { fillStyle: `rgb(${number} ${commit} 0)` }).fillRect(0, 0, 256, 256);
    const committed = { stamp: stampOf(number, commit), crashes: this.crashes };
    this.track(producer, session.commit(), () => {
      if (committed.stamp > scene.committed.stamp) scene.committed = committed;
    });
  }

  close(producer) {
    const { scene } = producer;
    const stamp = stampOf(producer.number, producer.commits);
    producer.done = true;
    scene.finishing.add(stamp);
    this.track(producer, producer.session.close(), () => {
      scene.finished = Math.max(scene.finished, stamp);
    });
  }

  /** It asks for tiles, and then reads nothing. */
  async addSlowViewer() {
    const server = this.pick(this.servers);
    const viewer = await sayHello(server.socketUrl(this.pick(NAMES)), { viewer: true });
    viewer.on("error", () => {});
    viewer.send(envelope("view", { viewport: { width: 256, height: 256, scale: 8 } }));
    viewer.pause();
    server.viewers = [...(server.viewers ?? []), viewer];
    setTimeout(() => viewer.terminate(), this.random(1500));
  }

  async look(server, scene, oldest = scene.finished) {
    const picture = await pictureOf(server, scene.name);
    const stamp = picture ? stampOf(picture.width, picture.height) : 0;
    assert.ok(stamp >= oldest, `${scene.name} shows ${stamp}, which is older than ${oldest}`);
    if (picture) assert.deepEqual(pixel(picture), [picture.width, picture.height, 0, 255]);
  }

  checkFiles() {
    if (this.faults.length > 0) throw this.faults[0];
    for (const scene of this.scenes) {
      const path = join(this.state, `scenes/${scene.name}.pwr`);
      const trailer = existsSync(path) && readFileSync(path).subarray(-TRAILER_FROM_END);
      const stamp = trailer ? stampOf(trailer.readDoubleLE(0), trailer.readDoubleLE(8)) : 0;
      const oldest = Math.max(scene.finished, scene.onDisk);
      assert.ok(stamp >= oldest, `${scene.name}.pwr has ${stamp}, which is older than ${oldest}`);
      assert.ok(!stamp || scene.finishing.has(stamp), `nobody finished ${stamp}`);
      scene.onDisk = stamp;
    }
  }

  async step() {
    const producer = this.pick(this.producers.filter(({ done }) => !done));
    const cut = this.pick(this.producers.filter(({ relay }) => relay.down));
    const actions = [
      [4, () => this.connect()],
      [6, () => producer && this.commit(producer)],
      [2, () => producer && this.close(producer)],
      [4, () => producer?.relay.cut()],
      [2, () => cut && Object.assign(cut.relay, { down: false })],
      [1, () => this.addSlowViewer()],
      [4, () => this.look(this.pick(this.servers), this.pick(this.scenes))],
      [1, () => this.restart("SIGTERM")],
      [1, () => this.restart("SIGKILL")],
    ];
    await this.pick(actions.flatMap(([weight, act]) => Array(weight).fill(act)))();
    await sleep(this.pick([0, 0, 0, 2, 10, 60]));
    this.checkFiles();
  }

  /** Unless a crash came after it, the last commit that was acknowledged outlives both servers. */
  async drainAll() {
    for (const index of [0, 1]) await this.stop(index, "SIGTERM");
    await this.start(0);
    for (const scene of this.scenes) {
      const { stamp, crashes } = scene.committed;
      await this.look(this.servers[0], scene, crashes === this.crashes ? stamp : scene.finished);
    }
  }

  async settle() {
    for (const producer of this.producers) {
      producer.relay.down = false;
      if (!producer.done) this.close(producer);
    }
    const timeout = sleep(SETTLE_MS, "a call has not settled", { ref: false });
    assert.equal(await Promise.race([Promise.all(this.calls).then(() => ""), timeout]), "");
    this.checkFiles();
    for (const scene of this.scenes) await this.look(this.servers[0], scene);
  }
}

// A run spends most of its time waiting, so several go at once.
describe("two servers on one folder", { concurrency: 4 }, () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    test(`no finished scene is lost or goes back, and every call settles: seed ${seed}`, async (t) => {
      const model = new Model(t, seed);
      await Promise.all([model.start(0), model.start(1)]);
      for (let step = 0; step < STEPS; step++) await model.step();
      await model.drainAll();
      await model.settle();
      t.diagnostic(`${model.producers.length} producers made ${model.calls.length} calls`);
    });
  }
});
