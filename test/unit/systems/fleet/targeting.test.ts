import { describe, expect, test } from "vitest";
import { SnapshotCluster } from "../../../../lib/adapters/memory/snapshot-cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { planFor } from "../../../../lib/engine/pass/plan.ts";
import { reconcilersOf } from "../../../../lib/engine/selection.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { names, workspace } from "../../../support/live-fleet.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";
import { managed, pipeline } from "./pipeline.ts";
import { fleet, NOW_MS, refusing, verdictOf } from "./support.ts";

const labelled = (object, labels) => edited(object, { metadata: { labels } });
const rolloutStrategy = { partitions: [{ name: "first", clusterGroup: "canary" }] };
const partitioned = (spec) => managed(edited(fleet.bundle("web"), { spec: { rolloutStrategy, ...spec } }));
const all = { clusterSelector: {} };
const env = (value) => ({ clusterSelector: { matchLabels: { env: value } } });

const far = workspace("far", NOW_MS);
const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "far", labels: { shared: "yes" } } };
const mapping = {
  apiVersion: "fleet.cattle.io/v1alpha1",
  kind: "BundleNamespaceMapping",
  metadata: { namespace: "ws", name: "out" },
  bundleSelector: {},
  namespaceSelector: { matchLabels: { shared: "yes" } },
};

describe("which clusters are targeted", () => {
  const hub = [
    labelled(fleet.cluster("a"), { "management.cattle.io/cluster-display-name": "tills" }),
    fleet.cluster("b", "test"),
    fleet.cluster("c", "lab"),
    labelled(fleet.group("prod"), { tier: "1" }),
    fleet.group("test"),
    far.cluster("x"),
    namespace,
  ];
  const targets = async (spec, ...more) =>
    (await verdictOf([partitioned(spec), ...hub, ...more])).deliveries.map(({ cluster }) => cluster).join(" ");
  const no = (entry) => ({ ...entry, doNotDeploy: true });
  const invalid = { matchExpressions: [{ key: "env", operator: "NotIn" }] };

  test.each([
    ["an empty selector", "ws/a ws/b ws/c", { targets: [all] }],
    ["no criterion", "", { targets: [{ name: "nothing" }] }],
    ["a name or a display name", "ws/a ws/b", { targets: [{ clusterName: "tills" }, { clusterName: "b" }] }],
    ["a group", "ws/b", { targets: [{ clusterGroup: "test" }] }],
    ["a group's labels", "ws/a", { targets: [{ clusterGroupSelector: { matchLabels: { tier: "1" } } }] }],
    ["any group, also none", "ws/a ws/b ws/c", { targets: [{ clusterGroupSelector: {} }] }],
    ["all criteria at once", "", { targets: [{ clusterGroup: "test", ...env("prod") }] }],
    ["an invalid selector", "", { targets: [{ clusterSelector: invalid }] }],
    ["doNotDeploy in the first match", "ws/a ws/c", { targets: [no(env("test")), all, no(all)] }],
    ["a restriction", "ws/a", { targets: [all], targetRestrictions: [{ clusterGroup: "prod" }] }],
    ["a customization alone", "ws/a", { targets: [env("lab"), env("prod")], targetRestrictions: [all] }],
    ["the first customization", "ws/a", { targets: [env("prod"), no(all), all], targetRestrictions: [all] }],
    [
      "every customization",
      "",
      { targets: [env("prod"), no(all), all], targetRestrictions: [all], targetCustomizationMode: "AllMatches" },
    ],
  ])("%s", async (_, expected, spec) => {
    expect(await targets(spec)).toBe(expected);
  });

  test.each([
    ["far/x ws/a", {}],
    ["ws/a", { bundleSelector: { matchLabels: { other: "yes" } } }],
    ["ws/a", { bundleSelector: null }],
    ["ws/a", { namespaceSelector: null }],
    ["ws/a", { namespaceSelector: invalid }],
  ])("a mapping gives %s with %j", async (expected, patch) => {
    expect(await targets({ targets: [env("prod")] }, edited(mapping, patch))).toBe(expected);
  });
});

describe("a Bundle on 16 clusters whose partitions cover 2", () => {
  const web = edited(partitioned({ targets: [{ clusterGroup: "prod" }] }), { status: { partitions: [{ count: 2 }] } });
  const plain = managed(fleet.bundle("plain"));
  const objects = [
    fleet.gitRepo(),
    web,
    plain,
    fleet.group(),
    ...names("c", 16).map((name) => fleet.cluster(name)),
    ...names("c", 2).map((name) => fleet.deployment("web", name)),
    fleet.deployment("plain", "c0"),
    far.cluster("x"),
    far.group(),
    namespace,
  ];

  test("reads 2/16, and follows clusters, groups, mappings and namespaces without waking other Bundles", async () => {
    const { stored, change, remove, told } = await pipeline(objects);
    expect((await stored(web)).status).toMatchObject({
      summary: { pending: 14 },
      display: { readyClusters: "2/16", state: "Pending" },
    });
    const steps = [
      ["2/17", () => change(fleet.cluster("new"))],
      ["2/16", () => change(fleet.cluster("c9"), { metadata: { labels: { env: "lab" } } })],
      ["2/17", () => change(mapping)],
      ["2/16", () => remove(far.cluster("x"))],
      ["2/17", () => change(far.cluster("y"))],
      ["2/16", () => change(namespace, { metadata: { labels: { shared: "no" } } })],
      ["2/2", () => remove(fleet.group())],
    ] as const;
    for (const [expected, step] of steps) {
      expect(await told(fleet.gitRepo())).toBe("Pending");
      expect((await step()).woken).not.toContain("Bundle ws/plain");
      expect((await stored(web)).status.display.readyClusters).toBe(expected);
    }
    expect(await told(fleet.gitRepo())).toBe("Ready");
  });

  test("does not work its targets out again for an agent's report", async () => {
    const { change } = await pipeline(objects);
    const { reads } = await change(fleet.deployment("web", "c0"), { status: { ready: false } });
    expect(reads.filter((read) => /^list (?!BundleDeployment)/.test(read))).toEqual([]);
  });

  test("names the permissions that it lacks, while other Bundles go on", async () => {
    const { stored, reports, told } = await pipeline(objects, { forbidden: ["BundleNamespaceMapping", "Namespace"] });
    expect(reports.filter(({ event }) => event === "failed")).toMatchObject([
      {
        object: "Bundle ws/web",
        message: expect.stringMatching(/bundlenamespacemappings.fleet.cattle.io, namespaces/),
      },
    ]);
    expect((await stored(web)).status.summary).toBeUndefined();
    expect((await stored(plain)).status.display.readyClusters).toBe("1/1");
    expect([await told(web), await told(fleet.gitRepo()), await told(plain)]).toEqual(["Unknown", "Unknown", "Ready"]);
  });
});

const failure = { type: "Ready", status: "False", reason: "Error", message: "targeting error" };

test.each([
  ...[fleet.bundle("web"), fleet.gitRepo(), fleet.helmOp("chart"), fleet.cluster("c0")].flatMap((object) => [
    [false, object.kind, object],
    [true, `terminating ${object.kind}`, edited(object, TERMINATING)],
  ]),
  [true, "GitRepo without a repository", edited(fleet.gitRepo(), { spec: { repo: "" } })],
  [true, "Cluster without a namespace", edited(fleet.cluster("c0"), { status: { namespace: "" } })],
  [true, "group with an invalid selector", edited(fleet.group(), { spec: { selector: { matchExpressions: [{}] } } })],
  [true, "Bundle whose targets may not be read", partitioned({})],
  [false, "Bundle in Fleet's own failure", edited(fleet.bundle("web"), { status: { conditions: [failure] } })],
])("left alone: %s for a %s", async (expected, _, object) => {
  const cluster = refusing(new SnapshotCluster([object]), ["BundleNamespaceMapping"]);
  const reconciler = reconcilersOf(fleetStatus.parts).find(({ kind }) => kind.kind === object.kind);
  const plan = await planFor(reconciler, object.metadata, {
    cluster,
    store: new MemoryStore(),
    clock: { now: () => 0 },
  });
  expect(plan.leftAlone === true).toBe(expected);
});
