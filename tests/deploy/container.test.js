// The Dockerfile's image, built and run by buildah.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { chownSync, existsSync, readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { root, temporaryFolder } from "../e2e/support/paintwire.js";
import { freePort } from "../e2e/support/shell.js";
import { BASE, buildah, createContainer, ensureBase } from "./support/bare.js";
import { assertMainJob, assertViewed, jobFolder, originOf } from "./support/job.js";

const IMAGE = "localhost/paintwire";
const USER = 10001;
let config;

/** What an engine would start, on loopback. The host's folder `state` is the image's volume. */
async function startImage(t, state, folder) {
  const [volume] = Object.keys(config.Volumes);
  const container = await createContainer(t, IMAGE, [`${state}:${volume}`, `${folder}:/job`]);
  const env = {
    PAINTWIRE_LISTEN: "127.0.0.1:0",
    PAINTWIRE_METRICS_LISTEN: `127.0.0.1:${await freePort()}`,
    PAINTWIRE_SECRET: randomUUID(),
  };
  const server = await container.launch([...config.Entrypoint, ...config.Cmd], env);
  const paintwire = (...args) => container.run([...config.Entrypoint, ...args], env);
  const origin = await originOf(server);
  return {
    server,
    paintwire,
    origin,
    address: await paintwire("token", "page", "--role", "draw", "--link", origin),
    checkHealth: () => container.run(["sh", "-c", config.Healthcheck.Test[1]], env),
  };
}

describe("the image", () => {
  before(async () => {
    await ensureBase();
    // Only Docker's format keeps the health check.
    const options = ["--isolation", "chroot", "--format", "docker", "--pull-never"];
    await buildah("bud", ...options, "--build-arg", `BASE=${BASE}`, "--tag", IMAGE, root);
    config = JSON.parse(await buildah("inspect", "--type", "image", IMAGE)).Docker.config;
  });
  // The image stays, to be looked into, and the one before it goes.
  after(() => buildah("rmi", "--prune"));

  test("a page goes through the container, and outlives it in the volume", async (t) => {
    const [state, folder] = [temporaryFolder(), await jobFolder()];
    chownSync(state, USER, USER);
    const first = await startImage(t, state, folder);
    const status = readFileSync(`/proc/${first.server.pid}/status`, "utf8");
    assert.match(status, new RegExp(`^Uid:(\\s${USER}){4}$`, "m"));
    assert.equal(await first.checkHealth(), "ok");
    await assertMainJob({ ...first, folder, inside: "/job" });
    assert.equal(await first.server.stop(), 0);
    await assert.rejects(first.checkHealth(), /Failed to connect/);

    assert.ok(existsSync(`${state}/scenes/page.pwr`));
    await assertViewed(folder, (await startImage(t, state, folder)).address);
  });

  test("the image has what each kind of GPU needs", async (t) => {
    const container = await createContainer(t, IMAGE);
    const capabilities = await container.run(["printenv", "NVIDIA_DRIVER_CAPABILITIES"]);
    assert.match(capabilities, /\bcompute\b.*\bgraphics\b/);
    const libraries = await container.run(["/sbin/ldconfig", "--print-cache"]);
    for (const name of [
      "libEGL.so.1",
      "libXext.so.6",
      "libvulkan_radeon.so",
      "libvulkan_intel.so",
    ]) {
      assert.ok(libraries.includes(name), name);
    }
    assert.match(await container.run(["paintwire", "devices"]), /llvmpipe/);
  });

  test("with no GPU passed in, a server that requires one says so and ends", async (t) => {
    const container = await createContainer(t, IMAGE);
    // Mesa's software device alone, whatever this machine has.
    const env = {
      PAINTWIRE_REQUIRE_GPU: "true",
      PAINTWIRE_LISTEN: "127.0.0.1:0",
      PAINTWIRE_METRICS_LISTEN: "127.0.0.1:0",
      VK_LOADER_DRIVERS_SELECT: "lvp*",
    };
    await assert.rejects(
      container.run(["timeout", "60", "paintwire", "serve"], env),
      /paintwire: .*GPU/,
    );
  });
});
