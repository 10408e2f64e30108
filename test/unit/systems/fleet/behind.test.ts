import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stageBundle } from "../../../../lib/sandbox/demo/stock-rollout.ts";
import { throughGate } from "../../../../lib/views/wait/gate.ts";
import { parseGate } from "../../../../lib/views/wait/options.ts";
import { computed } from "../../../support/inspect.ts";
import { edited } from "../../../support/rollout.ts";
import { applied, clustersRunning, commitOf, inEnv, pushed, stagedFleet } from "../../../support/staged-fleet.ts";
import { managed, pipeline } from "./pipeline.ts";
import { fleet, NOW_MS, verdictOf } from "./support.ts";

const FIRST = { content: 1, values: 1 };
const [NEW_CONTENT, NEW_VALUES] = [
  { content: 2, values: 1 },
  { content: 1, values: 2 },
];
const MANUAL = { partitions: [inEnv("canary", 1), inEnv("prod", 30)] };
const AUTOMATIC = { autoPartitionThreshold: 2, autoPartitionSize: 12, maxUnavailable: 1 };
const envs = (prod) => ["canary", "canary", ...Array(prod).fill("prod")];

/** A hub on which the first release has gone out whole. */
function hubOf(clusterEnvs, strategy, first = FIRST) {
  const hub = {
    ...stagedFleet("ws", NOW_MS, clusterEnvs, {}, first),
    deployments: [],
    objects: () => [hub.repo, hub.bundle, ...hub.clusters, ...hub.deployments],
    stage() {
      const { deployments, status } = stageBundle(hub.bundle, hub.clusters, hub.deployments);
      return Object.assign(hub, { deployments, bundle: edited(hub.bundle, { status }) });
    },
    apply(isReady = (_index) => true) {
      hub.deployments = hub.deployments.map((one, index) => edited(one, applied(one, isReady(index))));
      return hub;
    },
    push(release) {
      hub.repo = edited(hub.repo, { status: { commit: commitOf(release) } });
      hub.bundle = edited(hub.bundle, pushed(release), {
        metadata: { generation: hub.bundle.metadata.generation + 1 },
      });
      return hub;
    },
  };
  hub.stage().apply();
  hub.bundle = edited(hub.bundle, { spec: { rolloutStrategy: strategy } });
  return hub.stage();
}

const withBrokenCanary = (hub, release) =>
  hub
    .push(release)
    .stage()
    .apply((index) => index > 0)
    .stage();
const gate = async (hub, options) =>
  throughGate(await verdictOf(hub.objects()), parseGate({ commit: hub.repo.status.commit, ...options }));
const written = async (hub, kind) => (await computed(hub.objects(), NOW_MS)).find((one) => one.kind === kind).status;

describe.each([
  ["content", "own", NEW_CONTENT, MANUAL],
  ["values", "own", NEW_VALUES, MANUAL],
  ["content", "automatic", NEW_CONTENT, AUTOMATIC],
  ["values", "automatic", NEW_VALUES, AUTOMATIC],
])("new %s behind a broken canary, in %s partitions of more than ten", (_, __, release, strategy) => {
  const hub = withBrokenCanary(hubOf(envs(24), strategy), release);

  test("lets no cluster through the gate, and names the canary before those that wait for it", async () => {
    expect(await gate(hub, { selector: "env=prod", minReady: 1 })).toMatchObject({ health: "waiting" });
    const verdict = await verdictOf(hub.objects());
    expect(verdict).toMatchObject({ state: "NotReady", counts: { clustersReady: 0, clustersAtRevision: 0 } });
    expect(verdict.causes[0].causes[0].members).toEqual(["ws/c00"]);
    expect(verdict.deliveries.at(-1)).toMatchObject({
      state: "WaitApplied",
      symptom: true,
      revision: undefined,
      message: expect.stringMatching(/partition "(canary|Partition 0 - 12)" has too many unavailable/),
    });
  });

  test("is written on the Bundle, and copied to the GitRepo", async () => {
    const [bundle, repo] = [await written(hub, "Bundle"), await written(hub, "GitRepo")];
    expect(bundle.summary).toMatchObject({ ready: 0, notReady: 1, waitApplied: strategy === MANUAL ? 24 : 14 });
    expect(repo.conditions.at(-1)).toEqual(bundle.conditions.at(-1));
  });
});

test("a Cluster whose content is behind is not ready either", async () => {
  const hub = withBrokenCanary(hubOf(envs(1), MANUAL), NEW_CONTENT);
  expect(await verdictOf([hub.clusters[2], ...hub.objects()])).toMatchObject({ state: "WaitApplied" });
});

test("a Cluster or a group asks its Bundles whether new values have reached it, with a gate or without", async () => {
  const hub = withBrokenCanary(hubOf(envs(1), MANUAL), NEW_VALUES);
  const healths = async () => {
    const verdicts = await Promise.all(
      [hub.clusters[2], fleet.group()].map((target) => verdictOf([target, ...hub.objects()])),
    );
    return verdicts.flatMap((one) => [one.health, throughGate(one, { commit: hub.repo.status.commit }).health]);
  };
  expect(await healths()).toEqual(Array(4).fill("waiting"));
  for (let round = 0; round < 3; round++) hub.apply().stage();
  expect(await healths()).toEqual(Array(4).fill("ready"));

  const alone = await verdictOf([hub.clusters[2], ...hub.deployments]);
  expect(throughGate(alone, { commit: hub.repo.status.commit }).state).toBe("CommitPending");
});

test("where Fleet counts some clusters as behind and does not say which, none of them passes", async () => {
  const hub = withBrokenCanary(hubOf(envs(14), MANUAL), NEW_VALUES);
  Object.assign(hub.bundle.status.partitions[1].summary, { ready: 2, waitApplied: 12 });
  expect((await verdictOf(hub.objects())).counts).toMatchObject({ clustersReady: 0, clustersUnknown: 4 });
  expect((await written(hub, "Bundle")).summary).toMatchObject({ ready: 2, waitApplied: 12 });
});

describe("a cluster in no partition", () => {
  const rolledOut = (release, first = FIRST) =>
    hubOf(["canary", "lab"], MANUAL, first).push(release).stage().apply().stage();
  const lab = async (hub) => (await verdictOf(hub.objects())).deliveries[1];

  test("is ready while nothing has changed", async () => {
    expect((await lab(rolledOut(FIRST))).health).toBe("ready");
  });

  const template = ["$", "{ .ClusterLabels.env }"].join("");
  test.each([
    ["unknown", "a template", { helm: { values: { env: template } } }],
    ["unknown", "a label's value", { helm: { values: { env: "global.fleet.clusterLabels.env" } } }],
    ["unknown", "values in a Secret", { valuesHash: "abc" }],
    ["ready", "plain values", { helm: { values: { env: "any" } } }],
  ])("is %s with %s, where its deployment ID is that of a staged cluster", async (health, _, spec) => {
    const hub = rolledOut(FIRST);
    hub.bundle = edited(hub.bundle, { spec });
    expect((await lab(hub)).health).toBe(health);
  });

  test("is behind for good after new content, or new options", async () => {
    const moved = rolledOut(FIRST);
    moved.bundle = edited(moved.bundle, { spec: { defaultNamespace: "shop" } });
    for (const hub of [rolledOut(NEW_CONTENT), moved.stage().apply().stage()]) {
      expect(await lab(hub)).toMatchObject({ health: "waiting", message: expect.stringContaining("in no rollout") });
      expect((await written(hub, "Bundle")).display.readyClusters).toBe("1/2");
    }
  });

  test("is unknown after new values, and the Bundle's status is left to Fleet", async () => {
    const hub = rolledOut(NEW_VALUES);
    expect((await lab(hub)).health).toBe("unknown");
    expect((await written(hub, "Bundle")).summary).toBeUndefined();
  });
});

test("from ledgers, a change of values alone is held back and then let through", async () => {
  const hub = hubOf(envs(12), MANUAL);
  const { change, stored, told } = await pipeline([hub.repo, managed(hub.bundle), ...hub.clusters, ...hub.deployments]);
  const store = async () => {
    for (const deployment of hub.deployments) await change(deployment, deployment);
    const { metadata, spec, status } = hub.bundle;
    await change(hub.repo, { status: { commit: hub.repo.status.commit } });
    const observedGeneration = (await stored(hub.bundle)).metadata.generation + 1;
    await change(hub.bundle, {
      metadata: { labels: metadata.labels },
      spec,
      status: { ...status, observedGeneration },
    });
    return [(await stored(hub.bundle)).status.display.readyClusters, await told(fleet.gitRepo())];
  };
  withBrokenCanary(hub, NEW_VALUES);
  expect(await store()).toEqual(["0/14", "NotReady"]);
  for (let round = 0; round < 3; round++) hub.apply().stage();
  expect(await store()).toEqual(["14/14", "Ready"]);
});

test("in any rollout, only clusters that run the commit count, and the Bundle has Fleet's own count", async () => {
  const step = fc.record({ release: fc.constantFrom(NEW_CONTENT, NEW_VALUES, FIRST, undefined), broken: fc.nat(40) });
  const strategy = fc.constantFrom(MANUAL, AUTOMATIC, { ...AUTOMATIC, maxUnavailable: 6, maxUnavailablePartitions: 1 });
  const clusters = fc.array(fc.constantFrom("canary", "prod", "prod", "prod"), { minLength: 14, maxLength: 30 });
  const rollouts = fc.asyncProperty(
    clusters,
    strategy,
    fc.array(step, { maxLength: 5 }),
    async (all, chosen, steps) => {
      const hub = hubOf(all, chosen);
      for (const { release, broken } of steps) {
        if (release) hub.push(release).stage();
        hub.apply((index) => index !== broken).stage();
        const running = clustersRunning(hub.repo.status.commit, hub.deployments).map((name) => `ws/${name}`);
        const passed = (await gate(hub, {})).deliveries.filter(({ health }) => health === "ready");
        expect(running).toEqual(expect.arrayContaining(passed.map(({ cluster }) => cluster)));
      }
      const { summary } = stageBundle(hub.stage().bundle, hub.clusters, hub.deployments);
      expect((await written(hub, "Bundle")).summary.ready).toBe(summary.ready);
    },
  );
  await fc.assert(rollouts, { seed: 23, numRuns: 40 });
});
