// Every rule as shipped, at its real durations, evaluated by promtool on made-up series.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { tempFile } from "../support/cli.ts";
import type { Json } from "../support/sandbox.ts";
import { unpackPrometheus } from "./programs.ts";

const RULES = resolve("infra/monitoring/rules.yaml");
const UP = { 'up{job="rollcall"}': "1x800" };

const labelsOf = (kind: string, { group = "fleet.cattle.io", namespace = "n", home = "n" } = {}) =>
  `hub="h",group="${group}",kind="${kind}",namespace="${namespace}",object_namespace="${home}",name="a"`;

function object(kind: string, health: string, labels = labelsOf(kind)) {
  // Two instances, as for a moment when one watcher hands over to another.
  const series = ["one", "two"].flatMap((instance) => [
    [`rollcall_object_health{${labels},health="${health}",instance="${instance}"}`, "1x800"],
    [`rollcall_object_since_timestamp_seconds{${labels},instance="${instance}"}`, "0x800"],
    ...(health === "ready"
      ? []
      : [[`rollcall_object_not_ready_since_timestamp_seconds{${labels},instance="${instance}"}`, "0x800"]]),
  ]);
  return { ...UP, ...Object.fromEntries(series) };
}

/** An object that goes through these healths again and again for six hours, each for so many minutes. */
function cycling(minutes: Record<string, number>) {
  const cycle = Object.entries(minutes).flatMap(([health, length]) => Array(length).fill(health));
  const healths = Array.from({ length: 361 }, (_, minute) => cycle[minute % cycle.length]);
  const beganAt = (minute: number): number => (healths[minute - 1] === healths[minute] ? beganAt(minute - 1) : minute);
  const samples = (valueAt: (health: string, minute: number) => unknown) => healths.map(valueAt).join(" ");
  const labels = labelsOf("Bundle");
  const ofHealth = (own: string) => [
    `rollcall_object_health{${labels},health="${own}"}`,
    samples((health) => (health === own ? 1 : "stale")),
  ];
  return {
    ...UP,
    ...Object.fromEntries(Object.keys(minutes).map(ofHealth)),
    [`rollcall_object_since_timestamp_seconds{${labels}}`]: samples((_, minute) => 60 * beganAt(minute)),
    ...(!minutes.ready && { [`rollcall_object_not_ready_since_timestamp_seconds{${labels}}`]: "0x360" }),
  };
}

const own = (series: string, values: string) => ({ ...UP, [`rollcall_${series}`]: values });

/** The alert, the minute at which it must not fire yet, and series with a sample a minute. Two minutes on, it alone fires. */
const CASES: [string, number, Record<string, string>][] = [
  ["RollcallObjectFailed", 4, object("Bundle", "failed")],
  ["RollcallObjectDrifted", 29, object("Bundle", "drifted")],
  ["RollcallClusterOffline", 4, object("Cluster", "unknown")],
  ["RollcallObjectUnknown", 29, object("GitRepo", "unknown")],
  ["RollcallObjectUnknown", 29, object("Cluster", "unknown", labelsOf("Cluster", { group: "cluster.x-k8s.io" }))],
  ["RollcallObjectFlapping", 9, cycling({ failed: 4, waiting: 1 })],
  ["RollcallObjectFlapping", 9, cycling({ failed: 4, ready: 1 })],
  ["RollcallObjectNotReady", 59, cycling({ waiting: 40, unknown: 10 })],
  ["RollcallUpgradeStuck", 119, object("HostedCluster", "waiting")],
  ["RollcallRunStuck", 719, object("ClusterStagedUpdateRun", "waiting")],
  ["RollcallRolloutStuck", 59, object("Deployment", "waiting")],
  ["RollcallDown", 4, { 'up{job="rollcall"}': "0x9" }],
  ["RollcallDown", 4, { 'up{job="other"}': "1x9" }],
  ["RollcallNotWatching", 4, own('watcher_active{hub="h"}', "0x9")],
  ["RollcallNotWatching", 4, own('watcher_failing_systems{hub="h"}', "1x9")],
  ["RollcallNotWatching", 6, own('watcher_heartbeat_timestamp_seconds{hub="h"}', "0x9")],
  ["RollcallPassesFailing", 14, own('failing_objects{hub="h",system="s"}', "2x20")],
  ["RollcallBehind", 9, own('lag_seconds{hub="h"}', "200x20")],
  ["RollcallYielding", 2, own('yielded_objects{hub="h",part="p",manager="m"}', "_ _ _ 1 1")],
  ["RollcallLeaseExpired", 4, own('takeover_lease_expiry_timestamp_seconds{hub="h",part="p"}', "300x9")],
  [
    "RollcallIncidentOpen",
    2,
    own('incident_clusters{hub="h",incident="i",severity="critical",state="s"}', "_ _ _ 0 0"),
  ],
  ["RollcallAlertsUnsent", 4, own('unsent_alerts{hub="h",sink="slack"}', "1x20")],
  ["RollcallAlertRefused", 2, own('alerts_total{hub="h",sink="slack",outcome="refused"}', "0 0 0 1 1")],
  ["RollcallEventsUnsent", 14, own('unsent_events{hub="h"}', "3x20")],
];

function expectFiring(series: Record<string, string>, ...expected: [minute: number, alert?: string][]): void {
  const input_series = Object.entries(series).map(([series, values]) => ({ series, values }));
  const promql_expr_test = expected.map(([minute, alert]) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: `${minute}m`,
    exp_samples: alert ? [{ labels: `{alertname="${alert}"}`, value: 1 }] : [],
  }));
  expectOfPromtool({ input_series, promql_expr_test });
}

function expectOfPromtool(test: object): void {
  const file = tempFile("test.json", { rule_files: [RULES], tests: [{ interval: "1m", ...test }] });
  const { status, stdout, stderr } = spawnSync(join(unpackPrometheus(), "bin/promtool"), ["test", "rules", file]);
  expect(status, `${stdout}${stderr}`).toBe(0);
}

test.each(CASES)("%s is silent for %i minutes, and then fires alone", (alert, minute, series) => {
  expectFiring(series, [minute], [minute + 2, alert]);
});

test("an object that flaps for six hours has one alert throughout", () => {
  expectFiring(
    cycling({ failed: 4, waiting: 1 }),
    ...[355, 356, 357, 358, 359].map((minute): [number, string] => [minute, "RollcallObjectFlapping"]),
  );
});

test("where Prometheus replaces the namespace label, namesakes still have an alert each, which names their own", () => {
  const homes = ["team-a", "team-b"];
  const series = homes.flatMap((home) =>
    Object.entries(object("Bundle", "failed", labelsOf("Bundle", { namespace: "rollcall", home }))).slice(1),
  );
  const exp_alerts = homes.map((home) => ({
    exp_labels: {
      hub: "h",
      group: "fleet.cattle.io",
      kind: "Bundle",
      namespace: "rollcall",
      object_namespace: home,
      name: "a",
      health: "failed",
      severity: "critical",
    },
    exp_annotations: {
      summary: `Bundle ${home}/a has been failed for 6m 0s`,
      description: `For the cause: rollcall status Bundle.fleet.cattle.io/a -n ${home}`,
    },
  }));
  expectOfPromtool({
    input_series: series.map(([series, values]) => ({ series, values })),
    alert_rule_test: [{ eval_time: "6m", alertname: "RollcallObjectFailed", exp_alerts }],
  });
});

test("a ready object and a watcher that stands by beside an active one raise nothing", () => {
  const watchers = {
    'rollcall_watcher_active{hub="h",instance="one"}': "1x800",
    'rollcall_watcher_active{hub="h",instance="two"}': "0x800",
  };
  expectFiring({ ...object("Bundle", "ready"), ...watchers }, [790]);
});

test("a hub that sends its incidents to Alertmanager itself gets no second alert for them", () => {
  const series = own('incident_clusters{hub="h",incident="i",severity="critical",state="s"}', "40x9");
  expectFiring({ ...series, 'rollcall_unsent_alerts{hub="h",sink="alertmanager"}': "0x9" }, [5]);
});

test("every alert has a case here and a line in the manual", () => {
  const rules = (load(readFileSync(RULES, "utf8")) as Json).groups.flatMap(({ rules }) => rules);
  const alerts = rules.flatMap(({ alert }) => alert ?? []);
  expect(new Set(CASES.map(([alert]) => alert))).toEqual(new Set(alerts));
  for (const alert of alerts) expect(readFileSync("docs/reference/monitoring.md", "utf8")).toContain(`\`${alert}\``);
});
