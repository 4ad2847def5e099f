// The two proxies of deploy/kubernetes. Loopback addresses stand in for pods, and dnsmasq for the
// cluster's DNS.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  addScenes,
  assertNewcomersMeet,
  startNode,
  startProxy,
  token,
} from "../e2e/support/cluster.js";
import { paintwire, root, temporaryFolder } from "../e2e/support/paintwire.js";
import { freePort, launch, shell } from "../e2e/support/shell.js";
import { eventually } from "../e2e/support/viewing.js";

const NODES = "paintwire-nodes.test";

async function startCluster(t) {
  const [state, folder] = [temporaryFolder(), temporaryFolder()];
  const [port, metricsPort, dnsPort, leaderPort, ...peerPorts] = await Promise.all(
    [1, 2, 3, 4, 5, 6].map(() => freePort()),
  );
  const hosts = join(folder, "hosts");
  writeFileSync(hosts, "");
  const alone = ["--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/test/"];
  const listen = ["--listen-address=127.0.0.1", "--bind-interfaces", `--port=${dnsPort}`];
  const dns = launch([
    "/usr/sbin/dnsmasq",
    "--no-daemon",
    ...alone,
    ...listen,
    `--addn-hosts=${hosts}`,
  ]);
  t.after(() => dns.stop());
  await dns.prints(/read .*hosts/);

  const addresses = [];
  let lastAddress = 1;
  return {
    async startPod(ordinal) {
      addresses[ordinal] = `127.0.0.${++lastAddress}`;
      const pod = await startNode(state, { listen: addresses[ordinal], port, metricsPort });
      t.after(() => pod.stop());
      const lines = addresses.map((address, at) => `${address} paintwire-${at}.${NODES}\n`);
      writeFileSync(hosts, lines.join(""));
      process.kill(dns.pid, "SIGHUP");
      return pod;
    },
    async startProxy(ordinal, env = {}) {
      const file = join(folder, `nodes-${ordinal}.cfg`);
      const text = readFileSync(join(root, "deploy/kubernetes/base/nodes.cfg"), "utf8")
        .replace("parse-resolv-conf", `nameserver test 127.0.0.1:${dnsPort}`)
        .replace("bind :7880", `bind 127.0.0.1:${peerPorts[ordinal]}`)
        .replace(/paintwire-proxy-(\d)-peer:7880/g, (_, at) => `127.0.0.1:${peerPorts[at]}`)
        .replace("paintwire-proxy-0-peer:8080", `127.0.0.1:${leaderPort}`)
        .replaceAll(':7878"', `:${port}" port ${metricsPort}`);
      writeFileSync(file, text);
      const args = ["-L", `paintwire-proxy-${ordinal}`];
      const proxy = await startProxy(file, {
        port: ordinal ? undefined : leaderPort,
        env: { NODES, ...env },
        args,
      });
      t.after(() => proxy.stop());
      return proxy;
    },
  };
}

test("clients meet through either proxy, as pods and proxies come and go", async (t) => {
  const cluster = await startCluster(t);
  const pods = [await cluster.startPod(0), await cluster.startPod(1)];
  let leader = await cluster.startProxy(0);
  const second = await cluster.startProxy(1);
  await Promise.all([leader.settled(), second.settled()]);

  // Sessions keep starting while the proxies find the pod, each in its own time.
  let rounds = 0;
  async function assertTakesSessions(pod) {
    await eventually(async () => {
      await assertNewcomersMeet(leader, await addScenes(t, second, `round-${++rounds}`));
      return pod.metric("producers");
    }, "the new pod to be used");
  }
  await pods[0].stop();
  await assertTakesSessions(await cluster.startPod(0));

  // These no longer all hash to their servers, once there is a third.
  const early = await addScenes(t, leader, "early");
  await assertTakesSessions(await cluster.startPod(2));
  await assertNewcomersMeet(second, early);
  await second.prints(/ paintwire-proxy-0 200 .*early-31/);

  const down = second.nextChange("paintwire-proxy-0", "DOWN");
  await leader.stop("SIGKILL");
  await down;
  await assertNewcomersMeet(second, early);
  const meanwhile = await addScenes(t, second, "meanwhile");

  leader = await cluster.startProxy(0);
  await assertNewcomersMeet(leader, [...early, ...meanwhile]);
});

test("given a certificate, the proxy speaks TLS", async (t) => {
  const cluster = await startCluster(t);
  await cluster.startPod(0);
  // HAProxy looks for the key under the certificate's name and `.key`.
  const certificate = join(temporaryFolder(), "proxy.pem");
  const subject = ["-subj", "/CN=proxy", "-addext", "subjectAltName=IP:127.0.0.1"];
  const files = ["-out", certificate, "-keyout", `${certificate}.key`];
  await shell(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", ...subject, ...files]);
  const proxy = await cluster.startProxy(0, { PAINTWIRE_PROXY_CERT: certificate });

  const publish = ["publish", join(root, "tests/fixtures/version-1.pwr")];
  const env = { SSL_CERT_FILE: certificate, PAINTWIRE_TOKEN: token };
  await paintwire([...publish, `wss://${proxy.host}/s/secure`], { env });
  await assert.rejects(paintwire([...publish, `ws://${proxy.host}/s/plain`], { env }));
});
