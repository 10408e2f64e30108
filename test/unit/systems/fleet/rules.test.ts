import { describe, expect, test } from "vitest";
import { applyMergePatch } from "../../../../lib/core/values.ts";
import { computeFixedPoint } from "../../../../lib/offline/compute.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { fleetLabels, names, workspace } from "../../../support/live-fleet.ts";
import type { Json } from "../../../support/sandbox.ts";

const NOW = "2026-05-01T08:00:00Z";
const EARLIER = "2026-04-01T08:00:00Z";
const { gitRepo, helmOp, bundle, cluster, group, deployment } = workspace("shop");
const changed = (object: Json, patch: Json): Json => applyMergePatch(object, patch);
const web = (clusterName: string, patch: Json = {}) => changed(deployment("web", clusterName), patch);
const config = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", namespace: "web", name });
const unapplied = { spec: { deploymentID: "s-2", stagedDeploymentID: "s-2" } };
const notReady = { status: { ready: false } };

/** The first object's true status. */
async function statusOf(...objects: Json[]): Promise<Json> {
  const computed = await computeFixedPoint(objects, { systems: [fleetStatus], nowMs: Date.parse(NOW) });
  return computed.objects[0]?.status;
}
const readyOf = (status: Json) => status.conditions.find(({ type }: Json) => type === "Ready");

describe("a BundleDeployment", () => {
  test.each([
    ["ErrApplied", { ...unapplied, status: { conditions: [{ type: "Deployed", status: "False" }] } }],
    ["WaitApplied", { ...unapplied, status: { ready: false } }],
    ["NotReady", { spec: { stagedDeploymentID: "s-2" }, status: { ready: false, nonModified: false } }],
    ["OutOfSync", { spec: { stagedDeploymentID: "s-2" }, status: { nonModified: false } }],
    ["Modified", { status: { nonModified: false } }],
    [undefined, { status: { display: { state: "NotReady" }, conditions: [{ type: "Deployed", status: "False" }] } }],
  ])("is %s", async (state, patch) => {
    expect((await statusOf(bundle("web"), web("c0", patch))).display.state).toBe(state);
  });

  test("gives its Installed message only once it is applied", async () => {
    const conditions = ["Monitored", "Installed"].map((type) => ({ type, status: "True", message: type }));
    const applied = web("c0", { status: { ready: false, conditions } });
    const { summary } = await statusOf(bundle("web"), applied, web("c1", { ...unapplied, status: { conditions } }));
    expect(summary.nonReadyResources.map(({ message }: Json) => message)).toEqual(["Installed", "Monitored"]);
  });
});

describe("the Ready condition", () => {
  test("words each kind of detail, in sorted order", async () => {
    const modifiedStatus = [
      { ...config("a"), missing: true, exist: true },
      { ...config("b"), missing: true },
      { kind: "Node", name: "c", delete: true },
      { apiVersion: "apps/v1", kind: "Deployment", name: "d", patch: "{}" },
      { ...config("fifth"), missing: true },
    ];
    const nonReadyStatus = [
      { ...config("e"), summary: { state: "odd", message: ["unsaid"] } },
      { ...config("f"), summary: { transitioning: true, message: ["one", "two"] } },
      { ...config("g"), summary: { transitioning: true, error: true } },
      { ...config("h"), summary: { error: true } },
    ];
    const status = await statusOf(
      bundle("web"),
      web("c0", { status: { ready: false, modifiedStatus, nonReadyStatus } }),
    );
    expect(readyOf(status).message.split("; ")).toEqual([
      "NotReady(1) [Cluster shop/c0]",
      "configmap.v1 web/a is not owned by us",
      "configmap.v1 web/b missing",
      "configmap.v1 web/e odd",
      "configmap.v1 web/f [progressing] one, two",
      "configmap.v1 web/g [progressing,error]",
      "configmap.v1 web/h error]",
      "deployment.apps d modified {}",
      "node c extra",
    ]);
  });

  test("keeps its time and place while it says the same, and loses its reason when True", async () => {
    const conditions = [{ type: "Ready", status: "True", reason: "Old", lastUpdateTime: EARLIER }, { type: "Other" }];
    const stored = changed(bundle("web"), { status: { conditions } });
    expect((await statusOf(stored, web("c0"))).conditions).toEqual([
      { type: "Ready", status: "True", lastUpdateTime: EARLIER },
      { type: "Other" },
    ]);
    expect(readyOf(await statusOf(stored, web("c0", notReady)))).toMatchObject({
      status: "False",
      reason: "Old",
      lastUpdateTime: NOW,
    });
  });
});

describe("a Bundle", () => {
  test("lists ten clusters in byte order, and shows the worst state of all", async () => {
    const status = await statusOf(
      bundle("web"),
      ...names("c", 11).map((name) => web(name, name === "c9" ? unapplied : notReady)),
    );
    expect(status.summary.nonReadyResources.map(({ name }: Json) => name.slice(5)).join()).toBe(
      "c0,c1,c10,c2,c3,c4,c5,c6,c7,c8",
    );
    expect(status.display).toEqual({ readyClusters: "0/11", state: "WaitApplied" });
    expect(status.resourceKey).toEqual([config("config0"), config("config1")]);
  });

  test("orders its resources by the first cluster that has them, whichever deployment is read first", async () => {
    const having = (name: string, ...list: string[]) => web(name, { status: { resources: list.map(config) } });
    const deployments = [having("c2", "z", "b", "y"), having("c0", "b", "a"), having("c1", "y", "a")];
    for (const order of [deployments, deployments.toReversed()])
      expect((await statusOf(bundle("web"), ...order)).resourceKey).toEqual(["b", "a", "y", "z"].map(config));
  });

  test.each([
    ["automatic partitions", {}, 3],
    ["partitions that may overlap", { rolloutStrategy: { partitions: [{}] } }, 1],
  ])("finds its pending targets in %s", async (_, spec, pending) => {
    const nonReadyResources = ["shop/c0", "shop/c1"].map((name) => ({ name, bundleState: "Pending" }));
    const stored = changed(bundle("web"), {
      spec,
      status: { partitions: [{ count: 4, summary: { nonReadyResources } }] },
    });
    expect((await statusOf(stored, web("c0"))).summary).toEqual({
      ready: 1,
      pending,
      desiredReady: 1 + pending,
      nonReadyResources: [{ name: "shop/c1", bundleState: "Pending" }],
    });
  });
});

test.each([
  [
    "a Bundle on which Fleet reports its own failure",
    changed(bundle("web"), {
      status: { conditions: [{ type: "Ready", status: "False", reason: "Error", message: "no targets" }] },
    }),
  ],
  ["a terminating Bundle", changed(bundle("web"), { metadata: { deletionTimestamp: EARLIER } })],
  ["a GitRepo without a URL", changed(gitRepo(), { spec: { repo: "" } })],
  ["a Cluster without a namespace", changed(cluster("c0"), { status: { namespace: "" } })],
  [
    "a group with an invalid selector",
    changed(group(), { spec: { selector: { matchExpressions: [{ key: "env", operator: "In" }] } } }),
  ],
])("%s is left alone", async (_, object) => {
  expect(await statusOf(object, web("c0"))).toEqual(object.status);
});

describe("a GitRepo", () => {
  test("gives each resource a state on each cluster, and drops clusters that are gone", async () => {
    const drifted = {
      nonModified: false,
      incompleteState: true,
      modifiedStatus: [{ ...config("config0"), missing: true }],
    };
    const stored = changed(gitRepo(), { status: { perClusterResourceCounts: { "shop/gone": { ready: 1 } } } });
    const status = await statusOf(
      stored,
      web("c0"),
      web("c1", { status: drifted }),
      web("c2", { spec: { stagedDeploymentID: "s-2" } }),
    );
    const common = { type: "configmap", incompleteState: true };
    expect(status.resources).toEqual([
      {
        ...config("config0"),
        ...common,
        id: "web/config0",
        state: "Missing",
        perClusterState: { ready: ["shop/c0"], missing: ["shop/c1"] },
      },
      {
        ...config("config1"),
        ...common,
        id: "web/config1",
        state: "Unknown",
        perClusterState: { ready: ["shop/c0"], unknown: ["shop/c1"] },
      },
    ]);
    expect(Object.keys(status.perClusterResourceCounts)).toEqual(["shop/c0", "shop/c1", "shop/c2"]);
    expect(status).toMatchObject({
      readyClusters: 1,
      desiredReadyClusters: 3,
      commit: "abc123",
      display: { state: "Modified" },
    });
  });

  test("takes the Ready condition of a Bundle that is not ready, which a HelmOp does not", async () => {
    const failing = web("c0", { ...notReady, metadata: { labels: fleetLabels({ "fleet-helm-name": "chart" }) } });
    expect(readyOf(await statusOf(gitRepo(), bundle("web"), failing)).message).toBe("NotReady(1) [Cluster shop/c0]");
    expect(readyOf(await statusOf(helmOp("chart"), bundle("web"), failing)).message).toBe("NotReady(1) [Bundle web]");
  });

  test("stops listing cluster IDs at 1 MiB, starting from the last resource", async () => {
    const clusters = names("x".repeat(56), 10);
    const { resources } = await statusOf(gitRepo(), ...clusters.map((name) => deployment("web", name, {}, 2000)));
    const listed = resources.flatMap(({ perClusterState }: Json) => perClusterState.ready ?? []);
    expect(listed).toHaveLength(Math.floor((2 ** 20 - 1) / listed[0].length));
    expect([resources[0].perClusterState, resources.at(-1).perClusterState.ready.length]).toEqual([{}, 10]);
  });
});

test("a Cluster counts a GitRepo that exists, as ready only if all of its deployments are", async () => {
  const orphan = deployment("old", "c0", { "repo-name": "gone" });
  const chart = deployment("db", "c0", { "repo-name": "", "fleet-helm-name": "chart" });
  const status = await statusOf(
    cluster("c0"),
    gitRepo(),
    helmOp("chart"),
    web("c0", notReady),
    deployment("api", "c0"),
    orphan,
    chart,
  );
  expect(status).toMatchObject({ desiredReadyGitRepos: 1, readyGitRepos: 0, desiredReadyHelmOps: 1, readyHelmOps: 1 });
  expect(status.display).toEqual({ readyBundles: "3/4", state: "NotReady" });
});

test("a ClusterGroup adds up its members, taking their lists whole", async () => {
  const failing = (name: string) => [
    cluster(name),
    ...names("b", 9).map((item) => changed(deployment(item, name), notReady)),
  ];
  const status = await statusOf(
    group(),
    ...["c0", "c1", "c2"].flatMap(failing),
    cluster("empty"),
    cluster("other", "dev"),
  );
  expect(status.display).toEqual({ readyClusters: "1/4 (c0,c1,c2)", readyBundles: "0/27", state: "NotReady" });
  expect(status.summary.nonReadyResources).toHaveLength(18);
});
