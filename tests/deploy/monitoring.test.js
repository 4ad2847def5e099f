// The alert rules and the Grafana dashboard, against Prometheus itself.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, snapshot, startServer, temporaryFolder } from "../e2e/support/paintwire.js";
import { freePort, launch, shell } from "../e2e/support/shell.js";
import { eventually } from "../e2e/support/viewing.js";

const read = (name) => readFileSync(join(root, "deploy/monitoring", name), "utf8");
const all = (pattern, text) => new Set([...text.matchAll(pattern)].map((match) => match[1]));

/** Starts a Prometheus that scrapes `origin`, and returns a function that asks it for series. */
async function startPrometheus(t, origin) {
  const folder = temporaryFolder();
  const job = { job_name: "paintwire", static_configs: [{ targets: [new URL(origin).host] }] };
  const configuration = { global: { scrape_interval: "1s" }, scrape_configs: [job] };
  writeFileSync(join(folder, "prometheus.yml"), JSON.stringify(configuration));
  const host = `127.0.0.1:${await freePort()}`;
  const options = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=${host}`,
  ];
  const prometheus = launch(["prometheus", ...options], { cwd: folder });
  t.after(() => prometheus.stop());
  await prometheus.prints(/ready to receive/);
  return async (query) => {
    const response = await fetch(`http://${host}/api/v1/query?${new URLSearchParams({ query })}`);
    const { data, error } = await response.json();
    assert.equal(error, undefined, query);
    return data.result;
  };
}

test("the alert rules pass their tests, which try every one", async () => {
  await shell(["promtool", "test", "rules", join(root, "deploy/monitoring/alerts.test.yaml")]);
  const tried = all(/alertname[=:] ?"?(\w+)/g, read("alerts.test.yaml"));
  assert.deepEqual(tried, all(/alert: (\w+)/g, read("alerts.yaml")));
});

test("every series in the rules and the dashboard comes from a real server", async (t) => {
  // Some exist only on Vulkan.
  const server = await startServer(["--backend", "vulkan", "--metrics-listen", "127.0.0.1:0"]);
  t.after(() => server.stop());
  await server.publish(join(root, "tests/fixtures/version-1.pwr"), "scene");
  await snapshot(server.socketUrl("scene"));
  const ask = await startPrometheus(t, server.metricsOrigin);
  await eventually(async () => (await ask("rate(up[1m])")).length, "two scrapes");

  const selectors = all(/\b((?:paintwire|process)_\w+(?:\{.*?\})?)/g, read("alerts.yaml"));
  const queries = JSON.parse(read("dashboard.json"))
    .panels.flatMap(({ targets = [] }) => targets)
    .map(({ expr }) => expr.replaceAll("$instance", ".*").replaceAll("$__rate_interval", "1m"));
  for (const query of [...selectors, ...queries]) assert.ok((await ask(query)).length, query);
  t.diagnostic(`${selectors.size} selectors of rules, and ${queries.length} queries of panels`);
});
