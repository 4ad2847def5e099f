// A Kubernetes API server and its etcd, on loopback. No node joins it, so it runs nothing.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../e2e/support/paintwire.js";
import { freePort, launch, shell } from "../../e2e/support/shell.js";
import { eventually } from "../../e2e/support/viewing.js";

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export async function startApiServer() {
  const folder = temporaryFolder();
  const write = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  // Nothing of the user's is read, so that no real cluster can be reached.
  const options = { env: { PATH: process.env.PATH, HOME: folder } };

  const [clients, peers, port] = [await freePort(), await freePort(), await freePort()];
  const [clientUrl, peerUrl] = [clients, peers].map((number) => `http://127.0.0.1:${number}`);
  const etcdFlags = flags({
    "data-dir": join(folder, "etcd"),
    "listen-client-urls": clientUrl,
    "advertise-client-urls": clientUrl,
    "listen-peer-urls": peerUrl,
    "initial-advertise-peer-urls": peerUrl,
    "initial-cluster": `default=${peerUrl}`,
  });
  const etcd = launch(["etcd", ...etcdFlags], options);

  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = write("accounts.key", privateKey.export({ type: "pkcs1", format: "pem" }));
  const serverFlags = flags({
    "etcd-servers": clientUrl,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "cert-dir": folder,
    "token-auth-file": write("tokens.csv", `${token},tester,1,system:masters\n`),
    "service-account-issuer": `https://127.0.0.1:${port}`,
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
  });
  const server = launch(["kube-apiserver", ...serverFlags], options);
  await server.prints(/Serving securely/);

  const access = flags({
    kubeconfig: write("kubeconfig", ""),
    server: `https://127.0.0.1:${port}`,
    "certificate-authority": join(folder, "apiserver.crt"),
    token,
  });
  const kubectl = (...args) =>
    shell(["kubectl", ...access, "--warnings-as-errors", ...args], options);
  await eventually(() => kubectl("get", "--raw", "/readyz").catch(() => false), "the API server");
  return {
    kubectl,
    write,
    stop: () => Promise.all([server.stop("SIGKILL"), etcd.stop("SIGKILL")]),
  };
}
