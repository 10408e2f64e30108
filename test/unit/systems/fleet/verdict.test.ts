import { describe, expect, test } from "vitest";
import { troubles } from "../../../support/estate.ts";
import { fleetLabels, names } from "../../../support/live-fleet.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";
import { ago, condition, fleet, NOW_MS, verdictOf } from "./support.ts";

const [OLD, NEW] = ["1".repeat(40), "2".repeat(40)];
const at = (commit) => ({ metadata: { labels: fleetLabels({ commit }) } });
const withStatus = (object, status) => edited(object, { status });
const withConditions = (object, ...conditions) => withStatus(object, { conditions });
const seen = (name, minutes) => withStatus(fleet.cluster(name), { agent: { lastSeen: ago(minutes) } });

const ofChart = { metadata: { labels: fleetLabels({ "fleet-helm-name": "chart" }) } };
const helm = (version, values = { replicas: 1 }, more = {}) => ({
  spec: { helm: { chart: "chart", version, values, ...more } },
});
const repo = withStatus(fleet.gitRepo(), { commit: NEW });
const helmOp = (...settings) => edited(fleet.helmOp("chart"), helm(...settings));
const bundle = edited(fleet.bundle("web"), ofChart, helm("1.2.3"), at(NEW));
const deployed = (cluster, ...patches) => edited(fleet.deployment("web", cluster), ofChart, at(NEW), ...patches);
const [ready, c0, group] = [deployed("c0"), seen("c0", 5), fleet.group()];
const edit = { metadata: { generation: 2 }, status: { observedGeneration: 1 } };
const refusal = { type: "Ready", status: "False", reason: "Error", message: "targeting error" };

describe("health, state and the word for wait", () => {
  test.each([
    ["ready Ready", "a GitRepo", [repo, bundle, ready, c0]],
    ["ready Ready", "a Bundle", [bundle, ready, c0]],
    ["ready Ready", "a Cluster", [c0, ready]],
    ["ready Ready", "a group", [group, c0, ready]],
    ["ready Ready", "a HelmOp with a range", [helmOp("1.x"), bundle, ready]],
    ["ready Ready", "a HelmOp's setting that Go drops", [helmOp("1.2.3", undefined, { atomic: false }), bundle, ready]],
    [
      "ready Ready",
      "old words in a condition that is well",
      [
        withConditions(repo, condition("GitPolling", "True", "denied"), condition("Stalled", "False", "denied")),
        bundle,
        ready,
      ],
    ],
    ["waiting NothingDeployed", "a stored Ready", [withConditions(repo, condition("Ready", "True"))]],
    ["waiting GenerationNotObserved", "an edited GitRepo", [edited(repo, edit), bundle, ready]],
    ["waiting GenerationNotObserved", "its edited Bundle", [repo, edited(bundle, edit), ready]],
    [
      "waiting GenerationNotObserved",
      "a new Bundle beside a ready one",
      [repo, bundle, ready, edited(bundle, { metadata: { name: "new", generation: 1 }, status: null })],
    ],
    ["waiting GenerationNotObserved", "a HelmOp's new version", [helmOp("1.3.0"), bundle, ready]],
    ...[0, false, ""].map((zero) => [
      "waiting GenerationNotObserved",
      `a HelmOp's new value ${JSON.stringify(zero)}`,
      [helmOp("1.2.3", { replicas: 1, zero }), bundle, ready],
    ]),
    ["waiting GenerationNotObserved", "a HelmOp's removed value", [helmOp("1.2.3", {}), bundle, ready]],
    ["waiting GitUpdating", "a running Git job", [withStatus(repo, { gitJobStatus: "InProgress" }), bundle, ready]],
    ["failed GitUpdating", "a failed Git job", [withStatus(repo, { gitJobStatus: "Failed" }), bundle, ready]],
    ["waiting OldCommit", "a Bundle on another commit", [repo, edited(bundle, at(OLD)), ready]],
    ["waiting OldCommit", "a deployment on another commit", [repo, bundle, deployed("c0", at(OLD))]],
    [
      "failed PollingFailed",
      "Git out of reach",
      [withConditions(repo, condition("GitPolling", "False")), bundle, ready],
    ],
    [
      "failed Stalled",
      "a stalled HelmOp",
      [withConditions(helmOp("1.2.3"), condition("Stalled", "True")), bundle, ready],
    ],
    [
      "failed NotAccepted",
      "a refused HelmOp",
      [withConditions(helmOp("1.2.3"), condition("Accepted", "False")), bundle, ready],
    ],
    [
      "failed PollingFailed",
      "a chart out of reach",
      [withConditions(helmOp("1.x"), condition("Polled", "False")), bundle, ready],
    ],
    ["failed NotImported", "a Cluster", [withConditions(c0, condition("Imported", "False")), ready]],
    ["failed NotProcessed", "a group", [withConditions(group, condition("Processed", "False")), c0]],
    ["failed NotProcessed", "a member", [group, withConditions(c0, condition("Processed", "False"))]],
    [
      "failed ConditionFailed",
      "another handler's error",
      [withConditions(c0, { ...condition("Reconciled", "False"), reason: "Error" })],
    ],
    ["failed Error BundleFailed", "Fleet's own error", [repo, withConditions(bundle, refusal), ready]],
    [
      "failed ErrApplied GenerationNotObserved",
      "an edit over a failure",
      [edited(repo, edit), bundle, deployed("c0", troubles.failed())],
    ],
    [
      "waiting Pending",
      "a target without a deployment",
      [repo, withStatus(bundle, { partitions: [{ count: 2 }] }), ready],
    ],
    ["waiting WaitApplied", "a new deployment ID", [bundle, deployed("c0", { spec: { deploymentID: "b" } })]],
    [
      "waiting WaitApplied",
      "values that Fleet cannot read",
      [bundle, deployed("c0", { spec: { waitingForValues: true } })],
    ],
    [
      "failed NotReady",
      "a failed Helm install",
      [bundle, withStatus(ready, { ready: false, conditions: [condition("Installed", "False")] })],
    ],
    ["failed ErrApplied", "a failed redeployment", [bundle, withConditions(ready, condition("Deployed", "False"))]],
    [
      "waiting ErrApplied",
      "a wait for dependsOn",
      [
        bundle,
        withStatus(ready, {
          appliedDeploymentID: "",
          conditions: [condition("Deployed", "False", "dependent bundle(s) are not ready: [db]")],
        }),
      ],
    ],
    [
      "unknown Unmonitored",
      "an agent that cannot check",
      [bundle, withConditions(ready, condition("Monitored", "False"))],
    ],
    ["waiting Terminating", "a deployment that is being deleted", [bundle, deployed("c0", TERMINATING)]],
    ["waiting Deleting", "deletion", [edited(repo, TERMINATING), bundle, ready]],
    ["waiting WaitCheckIn", "a member that never checked in", [group, withStatus(c0, { agent: null }), ready]],
    [
      "drifted Modified",
      "a member whose stored status lags",
      [group, withStatus(c0, { summary: { ready: 1, desiredReady: 1 } }), deployed("c0", troubles.drifted())],
    ],
    [
      "failed InvalidSelector",
      "a group",
      [edited(group, { spec: { selector: { matchExpressions: [{ key: "a", operator: "Is" }] } } })],
    ],
  ])("%s: %s", async (expected, _, objects) => {
    for (const brief of [false, true]) {
      const { health, state, reason } = await verdictOf([...objects, c0], { brief });
      expect([health, state, reason].filter(Boolean).join(" ")).toBe(expected);
    }
  });
});

describe("a silent agent", () => {
  const parents = [repo, helmOp("1.2.3"), bundle, group];
  const others = [bundle, deployed("c0", troubles.failed())];

  test.each([...parents, seen("c0", 46)])("makes a $kind unknown, whatever it last reported", async (target) => {
    expect(await verdictOf([target, seen("c0", 46), ...others])).toMatchObject({
      health: "unknown",
      state: "Offline",
      since: ago(46),
      changesAt: undefined,
    });
  });

  test.each([...parents, c0])("is expected by a $kind at the limit", async (target) => {
    const objects = [target, c0, bundle, ready];
    const { changesAt } = await verdictOf(objects);
    expect(changesAt).toBe(NOW_MS + 40 * 60_000 + 1);
    expect((await verdictOf(objects, { nowMs: changesAt - 1 })).health).toBe("ready");
    expect((await verdictOf(objects, { nowMs: changesAt })).health).toBe("unknown");
    expect((await verdictOf(objects, { silentAfterMs: 60_000 })).health).toBe("unknown");
  });

  test.each([repo, helmOp("1.2.3"), bundle])(
    "cannot be ruled out for a $kind without the right to list Clusters",
    async (target) => {
      expect(await verdictOf([target, bundle, ready, c0], {}, ["Cluster"])).toMatchObject({
        health: "unknown",
        final: true,
        message: expect.stringContaining("Add the permission to get, list and watch clusters.fleet.cattle.io"),
      });
    },
  );
});

test("a GitRepo counts its clusters, and tells of each delivery", async () => {
  const rancher = { metadata: { labels: { "management.cattle.io/cluster-display-name": "tills" } } };
  const failure = {
    status: { appliedDeploymentID: "", conditions: [condition("Deployed", "False", "quota", ago(22))] },
  };
  const objects = [
    repo,
    bundle,
    ready,
    deployed("c1", at(OLD)),
    deployed("c2", failure),
    c0,
    seen("c1", 1),
    edited(seen("c2", 1), rancher),
  ];
  expect(await verdictOf(objects)).toMatchObject({
    since: ago(22),
    revision: NEW,
    counts: {
      clusters: 3,
      clustersReady: 1,
      clustersWaiting: 1,
      clustersFailed: 1,
      clustersAtRevision: 1,
      deployments: 3,
      bundles: 1,
    },
    ownCauses: [],
    deliveries: [
      { cluster: "ws/c0", bundle: "ws/web", health: "ready", clusterLabels: { env: "prod" }, resources: { ready: 2 } },
      { cluster: "ws/c1", state: "OldCommit", revision: OLD },
      { cluster: "ws/c2", displayName: "tills", message: "quota", since: ago(22), revision: NEW },
    ],
  });
  expect((await verdictOf(objects, { cluster: "tills" })).deliveries).toMatchObject([{ cluster: "ws/c2" }]);
  expect(await verdictOf(objects, { cluster: "other" })).toBeUndefined();
});

test.each([repo, bundle, c0, group])("a malformed deployment makes a $kind unknown", async (target) => {
  expect(await verdictOf([target, bundle, c0, withStatus(ready, { ready: "yes" })])).toMatchObject({
    health: "unknown",
    message: expect.stringContaining("BundleDeployment ws-c0/web is malformed at status.ready"),
  });
});

test("a large group is not troubled by a deployment outside it", async () => {
  const members = names("c", 40).flatMap((name) => [seen(name, 1), deployed(name)]);
  const verdict = await verdictOf([group, ...members, deployed("stray", { status: { ready: "yes" } })]);
  expect(verdict).toMatchObject({ health: "ready", counts: { clusters: 40 } });
  expect(verdict.deliveries).toHaveLength(40);
});

test.each([
  [repo, "BundleDeployment"],
  [repo, "Bundle"],
  [repo, "Cluster"],
  [bundle, "Cluster"],
  [c0, "BundleDeployment"],
  [group, "Cluster"],
  [group, "BundleDeployment"],
])("a $kind is unknown in a dump that lacks a kind (%#)", async (target, lacking) => {
  const counted = [target, bundle, c0].map((object) => withStatus(object, { summary: { desiredReady: 1 } }));
  const objects = [...counted, ready].filter(({ kind }) => kind !== lacking);
  expect(await verdictOf(objects, { lacks: ({ kind }) => kind === lacking })).toMatchObject({
    health: "unknown",
    message: expect.stringContaining(`no ${lacking},`),
  });
});
