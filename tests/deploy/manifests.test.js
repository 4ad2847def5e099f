// The files in deploy/, as Kubernetes and Compose read them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { paintwire, root } from "../e2e/support/paintwire.js";
import { shell } from "../e2e/support/shell.js";
import { startApiServer } from "./support/api-server.js";

const deploy = join(root, "deploy");

/** The server would ignore a variable whose name is misspelt. */
async function assertAreOptions(variables) {
  const { stdout: help } = await paintwire(["serve", "--help"]);
  for (const variable of variables) {
    const option = variable.replace("PAINTWIRE_", "--").replaceAll("_", "-").toLowerCase();
    assert.match(help, new RegExp(`^ +${option}[= ]`, "m"));
  }
}

const selects = (selector, { metadata }) =>
  Object.entries(selector).every(([name, value]) => metadata.labels[name] === value);

describe("Kubernetes", () => {
  let api;
  before(async () => {
    api = await startApiServer();
    await api.kubectl("apply", "-f", join(deploy, "kubernetes/base/namespace.yaml"));
    // In a whole cluster, a controller makes this.
    await api.kubectl("create", "serviceaccount", "default", "--namespace", "paintwire");
  });
  after(() => api?.stop());

  const dryRun = async (...source) =>
    JSON.parse(await api.kubectl("apply", "--dry-run=server", "--output=json", ...source));

  /** A pod, as its StatefulSet would make it. Only pods are held to the namespace's standard. */
  function admitPod({ metadata, spec: { template } }) {
    const pod = { ...template, apiVersion: "v1", kind: "Pod" };
    pod.metadata = { ...pod.metadata, name: `${metadata.name}-0`, namespace: metadata.namespace };
    return dryRun("-f", api.write("pod.json", JSON.stringify(pod)));
  }

  async function objectsOf(folder) {
    const { items } = await dryRun("-k", join(deploy, "kubernetes", folder));
    const all = (kind) => items.filter((item) => item.kind === kind);
    const servers = all("StatefulSet").find(({ metadata }) => metadata.name === "paintwire");
    return { all, servers, container: servers.spec.template.spec.containers[0] };
  }

  for (const folder of ["base", "nvidia"]) {
    test(`${folder} passes a server's dry run, and its pods the restricted standard`, async () => {
      const { all, container } = await objectsOf(folder);
      for (const set of all("StatefulSet")) await admitPod(set);
      await assertAreOptions(container.env.map(({ name }) => name));
    });
  }

  test("this API server refuses a pod that may gain privileges", async () => {
    const { servers, container } = await objectsOf("base");
    container.securityContext.allowPrivilegeEscalation = true;
    await assert.rejects(admitPod(servers), /violates PodSecurity "restricted/);
  });

  test("the overlay adds a GPU to the base's server", async () => {
    const { container } = await objectsOf("nvidia");
    assert.equal(container.resources.limits["nvidia.com/gpu"], "1");
    const names = container.env.map(({ name }) => name);
    assert.ok(names.includes("PAINTWIRE_REQUIRE_GPU") && names.includes("PAINTWIRE_SECRET"));
  });

  test("every selector finds its pods, and the proxy lists every server that may start", async () => {
    const { all, container } = await objectsOf("base");
    const pods = [];
    for (const set of all("StatefulSet")) {
      for (const ordinal of [0, 1]) {
        const name = { "statefulset.kubernetes.io/pod-name": `${set.metadata.name}-${ordinal}` };
        pods.push({ metadata: { labels: { ...set.spec.template.metadata.labels, ...name } } });
      }
    }
    for (const selector of [
      ...all("Service").map(({ spec }) => spec.selector),
      ...all("PodDisruptionBudget").map(({ spec }) => spec.selector.matchLabels),
      ...all("NetworkPolicy").map(({ spec }) => spec.podSelector.matchLabels),
    ]) {
      assert.ok(
        pods.some((pod) => selects(selector, pod)),
        JSON.stringify(selector),
      );
    }
    const listed = all("ConfigMap")[0].data["nodes.cfg"].match(/server paintwire-\d+ /g);
    assert.equal(listed.length, all("HorizontalPodAutoscaler")[0].spec.maxReplicas);
    assert.equal(container.image, (await paintwire(["--version"])).stdout.trim().replace(" ", ":"));
  });
});

describe("Compose", () => {
  async function serviceOf(files, env = {}) {
    const args = ["compose.yaml", ...files].flatMap((file) => ["-f", join(deploy, file)]);
    const text = await shell(["docker-compose", ...args, "config", "--format=json"], {
      env: { PATH: process.env.PATH, ...env },
    });
    const service = JSON.parse(text).services.paintwire;
    await assertAreOptions(Object.keys(service.environment));
    return service;
  }

  test("one server is published on loopback, with the image's volume kept", async () => {
    const { ports, volumes } = await serviceOf([]);
    assert.deepEqual(
      ports.map((port) => port.host_ip),
      ["127.0.0.1"],
    );
    const [, volume] = /^VOLUME (.*)/m.exec(readFileSync(join(root, "Dockerfile"), "utf8"));
    assert.equal(volumes[0].target, volume);
  });

  test("NVIDIA's file asks for the runtime and the capabilities that Vulkan needs", async () => {
    const service = await serviceOf(["compose.nvidia.yaml"]);
    assert.equal(service.runtime, "nvidia");
    const [{ capabilities }] = service.deploy.resources.reservations.devices;
    assert.ok(capabilities.includes("graphics") && capabilities.includes("compute"));
  });

  test("the file for /dev/dri needs the render group, and says how to find it", async () => {
    const service = await serviceOf(["compose.dri.yaml"], { RENDER_GROUP: "105" });
    assert.deepEqual(service.group_add, ["105"]);
    await assert.rejects(serviceOf(["compose.dri.yaml"]), /stat -c %g/);
  });
});
