import { describe, expect, test, vi } from "vitest";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { placementStatus } from "../../../../lib/systems/kubefleet/index.ts";
import { approved, condition, hub, member, stage } from "../../../support/kubefleet.ts";
import { memoryHub, START_MS, settledHub } from "../../../support/memory-hub.ts";
import type { Json } from "../../../support/sandbox.ts";

const web = hub();
const [run, placement] = [web.run(), web.placement()];
const [ams, ber] = [web.binding("ams"), web.binding("ber")];
const scheduled = web.scheduled({ ams: "canary", ber: "prod" });
const APPROVAL = { type: "Approval" };
const LONG_AGO = "2026-04-28T08:00:00Z";
const CHAIN = ["RolloutStarted", "Overridden", "WorkSynchronized", "Applied", "Available"];

type World = ReturnType<typeof memoryHub>;

const staged = (canary: Json = {}, prod: Json = {}) => [
  ...scheduled,
  web.strategy(stage("canary", canary), stage("prod", prod)),
  run,
];

/** The member's agent gets as far as `type`, and says there what is given. */
function reports(world: World, binding: Json, type: string, last: Json, lists: Json = {}) {
  const { generation } = world.get(binding).metadata;
  const conditions = CHAIN.slice(0, CHAIN.indexOf(type) + 1).map((step) => ({
    ...condition(step, "True", generation),
    ...(step === type && last),
  }));
  world.patch(binding, { status: { conditions, ...lists } });
}

const NOT_APPLIED = { status: "False", reason: "NotAllWorkHaveBeenApplied", message: "Work web-work is not applied" };
const failure = (message: string, kind = "Deployment", reason = "ManifestApplyFailed") => ({
  failedPlacements: [{ kind, namespace: "web", name: "api", condition: { reason, message } }],
});

function agent(name: string, lastReceivedHeartbeat: string, ...conditions: Json[]) {
  const agentStatus = [{ type: "MemberAgent", lastReceivedHeartbeat, conditions }];
  return { ...member(name, { env: name === "ams" ? "canary" : "prod" }), status: { agentStatus } };
}

function forbid(world: World, kind: string) {
  for (const verb of ["get", "list"] as const) {
    const real: Json = world.cluster[verb].bind(world.cluster);
    vi.spyOn(world.cluster, verb).mockImplementation((asked: Json, ...rest: Json[]) =>
      asked.kind === kind ? Promise.reject(new ClusterError("Forbidden", "forbidden")) : real(asked, ...rest),
    );
  }
}

describe("a run that no controller has touched", () => {
  test("is not ready even if every cluster already has its snapshot", async () => {
    const world = await settledHub(...staged());
    await world.report(ams);
    await world.report(ber);
    const [again] = world.applyAll([web.run({}, "again")]);

    const verdict = await world.verdict(again);

    expect(verdict).toMatchObject({ health: "waiting", state: "NotInitialized", milestones: undefined });
    expect(verdict.stages.map(({ message }: Json) => message)).toEqual(["1 of 1 cluster done", "1 of 1 cluster done"]);
  });

  test("names every cluster that is in no stage, and can still be mended", async () => {
    const strays = Array.from({ length: 150 }, (_, index) => `lab-${index}`);
    const hubObjects = web.scheduled(Object.fromEntries(strays.map((name) => [name, "lab"])));
    const verdict = await memoryHub(...hubObjects, web.strategy(stage("prod")), run).verdict(run);

    expect(verdict).toMatchObject({ health: "failed", state: "Rejected", causes: [{ members: strays.sort() }] });
    expect(verdict.final).toBeUndefined();
  });

  test("names the command that takes the snapshot it lacks", async () => {
    const cart = hub("cart", "team");
    const objects = cart.scheduled({ ams: "prod" }).filter(({ kind }) => kind !== "ResourceSnapshot");
    expect(await memoryHub(...objects, cart.strategy(stage("prod")), cart.run()).verdict(cart.run())).toMatchObject({
      reason: "WaitingForSnapshot",
      message: expect.stringContaining("rollcall snapshot rp/cart -n team"),
    });
  });

  test("is unknown in a dump that lacks its placement", async () => {
    const lacks = ({ kind }: Json) => kind !== run.kind;
    expect(await memoryHub(run).verdict(run, { lacks })).toMatchObject({
      health: "unknown",
      message: expect.stringContaining("ClusterResourcePlacement"),
    });
  });
});

test("in a dump that lacks its placement, a run that was rejected has failed, and one that was not is unknown", async () => {
  const lacks = ({ kind }: Json) => kind !== run.kind;
  const healthOf = async (...conditions: Json[]) =>
    (await memoryHub({ ...run, status: { conditions } }).verdict(run, { lacks, mayLack: () => true })).health;
  expect([await healthOf(condition("Initialized", "False", 1)), await healthOf()]).toEqual(["failed", "unknown"]);
});

test("a namespaced placement is unknown, too, to one who may not read its members", async () => {
  const team = hub("web", "team");
  const world = await settledHub(...team.scheduled({ ams: "canary" }));
  forbid(world, "MemberCluster");
  expect(await world.verdict(team.placement())).toMatchObject({ health: "unknown", final: true });
});

describe("a run under way", () => {
  test("names the clusters that KubeFleet's own rejection leaves out", async () => {
    const refusal = { ...condition("Initialized", "False"), message: "some clusters are not placed in any stage" };
    const world = memoryHub(...scheduled, web.strategy(stage("lab")), { ...run, status: { conditions: [refusal] } });
    expect(await world.verdict(run)).toMatchObject({ final: true, causes: [{ members: ["ams", "ber"] }] });
  });

  test("is told to fail before a controller has stored that", async () => {
    const world = await settledHub(...staged());
    world.patch(ams, { spec: { resourceSnapshotName: "web-9-snapshot" } });
    const verdict = await world.verdict(run);
    expect(verdict).toMatchObject({ health: "failed", state: "Failed", message: expect.stringContaining("web-ams") });
    expect(verdict.final).toBeUndefined();
  });

  test("gives a failing cluster's cause on its own line, long before it is stuck", async () => {
    const world = await settledHub(...staged());
    reports(world, ams, "Applied", NOT_APPLIED, failure("exceeded quota"));

    expect(await world.verdict(run)).toMatchObject({
      health: "failed",
      message: "0 of 2 clusters updated; stage canary: updating ams; cluster ams: Deployment web/api: exceeded quota",
      counts: { clusters: 2, clustersReady: 0, clustersFailed: 1, clustersWaiting: 1 },
      deliveries: [{ cluster: "ams", revision: "0", clusterLabels: { env: "canary" } }, { state: "Queued" }],
      changesAt: START_MS + 300_001,
    });
  });

  test.each([
    ["Applied", { status: "False", reason: "ApplyInProgress" }, {}],
    ["Applied", { ...NOT_APPLIED, message: "Work object web-work has not yet completed the apply op" }, {}],
    ["Available", { status: "False", reason: "NotAllWorkAreAvailable" }, failure("", "Job", "ManifestNotAvailableYet")],
  ])("only waits while %s is %j", async (type, last, lists) => {
    const world = await settledHub(...staged());
    reports(world, ams, type, last, lists);
    expect(await world.verdict(run)).toMatchObject({ health: "waiting", state: "Progressing" });
  });

  test("is stuck by the clock alone, and says so if the agent is gone", async () => {
    const world = await settledHub(...staged(), agent("ams", LONG_AGO));
    world.advance(300_001);
    expect(await world.verdict(run)).toMatchObject({
      health: "failed",
      state: "Stuck",
      message: expect.stringContaining(`cluster ams: Offline: its agent was last heard from at ${LONG_AGO}`),
    });
  });

  test("tells the approver of a canary that has broken since it was updated", async () => {
    const world = await settledHub(...staged({ afterStageTasks: [APPROVAL] }));
    await world.report(ams);
    reports(world, ams, "Applied", NOT_APPLIED, failure("webhook denied"));
    expect(await world.verdict(run)).toMatchObject({
      health: "failed",
      reason: "WaitingForApproval",
      message: expect.stringContaining("webhook denied"),
    });
  });

  test("names an approval that does not count, with its observedGeneration", async () => {
    const world = await settledHub(...staged({ beforeStageTasks: [APPROVAL] }));
    world.patch(web.request("before", "canary"), { status: { conditions: [condition("Approved", "True", 0)] } });
    expect((await world.verdict(run)).ownCauses).toMatchObject([
      {
        subject: "ClusterApprovalRequest web-before-canary",
        message: expect.stringMatching(/observedGeneration is 0/),
      },
    ]);
  });

  test("passes its milestones one by one, and an approval that is given stays reached", async () => {
    const wait = { type: "TimedWait", waitTime: "1h" };
    const world = await settledHub(...staged({ afterStageTasks: [wait, APPROVAL] }, { beforeStageTasks: [APPROVAL] }));
    const reached = async () =>
      Object.entries((await world.verdict(run)).milestones).flatMap(([name, is]) => (is ? name : []));
    const canary = ["approval --stage canary", "approval --stage canary --after"];
    const prod = ["approval --stage prod", "approval --stage prod --before"];
    expect(await reached()).toEqual([]);

    await world.report(ams);
    expect(await reached()).toEqual([...canary, "stage=canary"]);
    world.applyAll([approved(world.get(web.request("after", "canary")))]);
    expect(await reached()).toEqual([...canary, "stage=canary"]);
    expect(await world.verdict(run)).toMatchObject({ reason: "TimedWait", changesAt: START_MS + 3_600_000 });

    world.advance(3_600_000);
    await world.settle();
    expect(await reached()).toEqual([...canary, ...prod, "stage=canary"]);
    world.applyAll([approved(world.get(web.request("before", "prod")))]);
    await world.report(ber);
    expect(await reached()).toEqual([...canary, ...prod, "stage=canary", "stage=prod"]);
    expect(await world.verdict(run)).toMatchObject({
      health: "ready",
      since: "2026-05-01T09:00:00Z",
      revision: "0",
      counts: { clustersAtRevision: 2 },
      stages: [{ startedTime: "2026-05-01T08:00:00Z", completionTime: "2026-05-01T09:00:00Z" }, { state: "Succeeded" }],
    });
  });

  test.each([
    ["MemberCluster", "waiting"],
    ["ClusterResourceBinding", "unknown"],
  ])("is not said to fail by someone who may not read a %s", async (kind, health) => {
    const world = await settledHub(...staged());
    forbid(world, kind);
    expect(await world.verdict(run)).toMatchObject({ health, reason: "Progressing" });
  });
});

describe("a placement whose clusters have all reported Available", () => {
  async function released(): Promise<World> {
    const world = await settledHub(...staged());
    await world.report(ams);
    await world.report(ber);
    return world;
  }
  const own = (type: string, reason: string) => ({
    status: { conditions: [{ ...condition(`ClusterResourcePlacement${type}`, "False"), reason }] },
  });
  const drift = { driftedPlacements: [{ kind: "ConfigMap", name: "x", observedDrifts: [{ path: "/data/a" }] }] };
  const NOW = "2026-05-01T08:00:00Z";

  test("is ready until its agents have been silent for too long", async () => {
    const world = await released();
    world.applyAll([agent("ams", NOW)]);
    expect(await world.verdict(placement)).toMatchObject({
      state: "Ready",
      message: "2 of 2 clusters ready, on resource snapshot 0",
      counts: { clusters: 2, clustersReady: 2, clustersAtRevision: 2 },
      changesAt: START_MS + 45 * 60_000 + 1,
    });
  });

  test.each<[string, string, (world: World) => unknown]>([
    ["Offline", "unknown", (world) => world.applyAll([agent("ams", LONG_AGO)])],
    ["Offline", "unknown", (world) => world.applyAll([agent("ams", "2027-05-01T08:00:00Z")])],
    ["Unhealthy", "unknown", (world) => world.applyAll([agent("ams", NOW, condition("Healthy", "False"))])],
    ["NotJoined", "unknown", (world) => world.applyAll([agent("ams", NOW, condition("Joined", "False"))])],
    ["Drifted", "drifted", (world) => reports(world, ams, "Available", {}, drift)],
    ["ApplyFailed", "failed", (world) => reports(world, ams, "Applied", NOT_APPLIED, failure("denied"))],
    [
      "InvalidResourceSelectors",
      "failed",
      (world) => world.patch(placement, own("Scheduled", "InvalidResourceSelectors")),
    ],
  ])("is not ready once it is %s", async (state, health, change) => {
    const world = await released();
    change(world);
    expect(await world.verdict(placement)).toMatchObject({ health, state });
    expect(await world.verdict(placement, { cluster: "ber" })).toMatchObject({ health: "ready" });
    expect(await world.verdict(placement, { cluster: "elsewhere" })).toBeUndefined();
  });

  test("waits for the clusters that lack an override's newest snapshot, unless only a run would bring it", async () => {
    const world = await released();
    const clusterSelectorTerms = [{ labelSelector: { matchLabels: { env: "prod" } } }];
    const overrideSpec = {
      clusterResourceSelectors: [{ group: "", version: "v1", kind: "Namespace", name: "web" }],
      policy: { overrideRules: [{ clusterSelector: { clusterSelectorTerms } }] },
    };
    const metadata = { name: "tier-1", labels: { "kubernetes-fleet.io/is-latest-snapshot": "true" } };
    const kind = "ClusterResourceOverrideSnapshot";
    world.applyAll([{ apiVersion: placement.apiVersion, kind, metadata, spec: { overrideSpec } }]);
    expect(await world.verdict(placement)).toMatchObject({
      health: "ready",
      message: expect.stringContaining("1 cluster would get newer overrides"),
    });

    world.patch(placement, { spec: { strategy: { type: "RollingUpdate" } } });
    const observedCRPGeneration = world.get(placement).metadata.generation;
    world.patch(web.policy([]), { status: { observedCRPGeneration } });
    expect(await world.verdict(placement)).toMatchObject({
      health: "waiting",
      message: '1 of 2 clusters ready; cluster ber: its binding lacks the override snapshot "tier-1"',
    });
    forbid(world, kind);
    expect(await world.verdict(placement)).toMatchObject({ health: "ready" });
  });

  test("says that it has not checked the agents where it may not", async () => {
    const world = await released();
    forbid(world, "MemberCluster");
    expect(await world.verdict(placement)).toMatchObject({
      health: "unknown",
      final: true,
      message: expect.stringContaining("Add the permission to get and list memberclusters"),
    });
  });

  test("shows no credential in its status", () => {
    const told = (one) => ({
      message: `https://a:${one}@b`,
      observedDrifts: [{ path: "/data/apiKey", valueInHub: one }],
    });
    expect(placementStatus.upstream?.redact?.(told("s3cr3t"))).toEqual(told("(hidden)"));
  });

  test("shows no value of a Secret, in its verdict or its status", async () => {
    const world = await released();
    const observedDrifts = [{ path: "/data/key", valueInHub: "aHVudGVyMg==", valueInMember: "aHVudGVyMw==" }];
    const lists = {
      ...failure('cannot apply patch {"data":{"key":"aHVudGVyMg=="}}', "Secret"),
      driftedPlacements: [{ kind: "Secret", name: "api", observedDrifts }],
    };
    reports(world, ams, "Applied", NOT_APPLIED, lists);
    await world.settle();

    for (const shown of [
      await world.verdict(placement),
      placementStatus.upstream?.redact?.(world.get(placement).status),
    ]) {
      expect(JSON.stringify(shown)).toMatch(/cannot apply patch.*\/data\/key|\/data\/key.*cannot apply patch/);
      expect(JSON.stringify(shown)).not.toContain("aHVudGVy");
    }
  });
});
