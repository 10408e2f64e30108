// From a broken deployment on a real API server to a webhook, through `rollcall run`, Prometheus and Alertmanager.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { spawnCli, tempFile } from "../support/cli.ts";
import { createHold, installHoldCrd } from "../support/holds.ts";
import { applied, fleet, healthyFleet } from "../support/journal.ts";
import { seed } from "../support/live-fleet.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { startWebhook } from "../support/webhook.ts";
import { takeOver } from "../takeover/rig.ts";
import { freeAddress, serve, startAlertmanager } from "./programs.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet") });
const rules = readFileSync("infra/monitoring/rules.yaml", "utf8");
const dashboard = JSON.parse(readFileSync("infra/monitoring/dashboard.json", "utf8"));

async function startMonitoring(target: string, webhookUrl: string): Promise<(query: string) => Promise<Json[]>> {
  const alertmanager = await startAlertmanager(webhookUrl);
  // Only the waits are shortened. rules.test.ts has them at full length.
  const quickRules = rules.replaceAll("> 5 * 60", "> 2").replaceAll("keep_firing_for: 2m", "keep_firing_for: 1s");
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: [tempFile("rules.yaml", quickRules)],
    alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager] }] }] },
    scrape_configs: [{ job_name: "rollcall", honor_labels: true, static_configs: [{ targets: [target] }] }],
  };
  const prometheus = await serve("prometheus", config, "--storage.tsdb.path=data", "--rules.alert.resend-delay=1s");
  return async (query) => {
    const response = await fetch(`http://${prometheus}/api/v1/query?${new URLSearchParams({ query })}`);
    const { error, data }: Json = await response.json();
    expect(error, query).toBeUndefined();
    return data.result;
  };
}

/** Each panel's queries, as Grafana sends them with every variable at All. */
function dashboardQueries(): string[] {
  const all = Object.fromEntries(dashboard.templating.list.map(({ name, allValue }) => [name, allValue]));
  const variables = { ...all, __rate_interval: "1m" };
  return dashboard.panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replace(/\$(\w+)/g, (_, name) => variables[name])),
  );
}

test("a fault raises an alert that its mending resolves, and each of the dashboard's queries has an answer", async () => {
  // A takeover's Hold that nobody renews, since Rollcall only observes.
  await installHoldCrd(sandbox);
  await takeOver(sandbox, "--only=bundle");
  await createHold(sandbox, "bundle", "bundles", { expiresAt: "2026-01-01T00:00:00Z" });
  await seed(sandbox, healthyFleet());
  const [hook, health] = [await startWebhook(), await freeAddress()];
  const running = spawnCli(["run", "--cluster-name=hub", `--health=${health}`, "--alert-after=1s"], {
    kubeconfig: sandbox.kubeconfig,
  });
  onTestFinished(async () => void (await running.stop()));
  const query = await startMonitoring(health, hook.url);
  const alerts = (alertname: string, name?: string) =>
    hook.requests
      .flatMap(({ json }) => json.alerts)
      .filter(({ labels }) => labels.alertname === alertname && labels.name === name);
  await expect.poll(() => query('rollcall_object_health{health="ready"}')).toHaveLength(6);

  await sandbox.patch(fleet.deployment("b0", "c0"), applied("the chart is broken"));
  await expect
    .poll(() => alerts("RollcallObjectFailed", "b0")[0])
    .toMatchObject({
      status: "firing",
      labels: { hub: "hub", kind: "Bundle", namespace: "fleet-default", severity: "critical" },
      annotations: {
        summary: expect.stringMatching(/^Bundle fleet-default\/b0 has been failed for [\d.]+s$/),
        description: "For the cause: rollcall status Bundle.fleet.cattle.io/b0 -n fleet-default",
      },
    });
  await expect
    .poll(() => alerts("RollcallIncidentOpen")[0])
    .toMatchObject({
      labels: { severity: "warning", state: "ErrApplied", object: "Bundle fleet-default/b0" },
      annotations: { summary: "ErrApplied in Bundle fleet-default/b0 on hub, on 1 of its clusters" },
    });
  await expect.poll(() => alerts("RollcallLeaseExpired")[0]).toMatchObject({ labels: { part: "bundle" } });

  for (const expression of dashboardQueries())
    await expect.poll(() => query(expression), { message: expression }).not.toEqual([]);
  for (const { query: source } of dashboard.templating.list.filter(({ type }) => type === "query")) {
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(source);
    expect(await query(`${metric}{${label}!=""}`), source).not.toEqual([]);
  }
  // A rule on a metric that does not exist would never fire.
  const metrics = new Set(rules.match(/rollcall_\w+/g));
  const served = await (await fetch(`http://${health}/metrics`)).text();
  for (const metric of metrics) expect(served).toContain(`# TYPE ${metric} `);

  await sandbox.patch(fleet.deployment("b0", "c0"), applied());
  await expect.poll(() => alerts("RollcallObjectFailed", "b0").at(-1)).toMatchObject({ status: "resolved" });
  expect(alerts("RollcallObjectFailed", "b1")).toEqual([]);
});
