import { describe, expect, test, vi } from "vitest";
import { refOf } from "../../../../lib/core/objects.ts";
import { encodeMessage } from "../../../../lib/engine/message.ts";
import type { Outgoing } from "../../../../lib/engine/ports.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { sweepTimers } from "../../../../lib/engine/state/timers.ts";
import { createWorker } from "../../../../lib/engine/worker.ts";
import { updateRun } from "../../../../lib/systems/kubefleet/index.ts";
import { killDrill } from "../../../support/kill-drill.ts";
import { approved, condition, conditionOf, hub, isRollingOut, member, stage } from "../../../support/kubefleet.ts";
import { memoryHub, START_MS, settledHub } from "../../../support/memory-hub.ts";
import type { Json } from "../../../support/sandbox.ts";

const web = hub();
const run = web.run();
const clusters = ["ams", "ber", "cph"];
const [ams, ber, cph] = clusters.map((name) => web.binding(name));
const APPROVAL = { type: "Approval" };

type World = ReturnType<typeof memoryHub>;

/** A run over three clusters in one stage, as far as it gets alone. */
function start(more: Json = {}, ...objects: Json[]): Promise<World> {
  const scheduled = web.scheduled({ ams: "prod", ber: "prod", cph: "prod" });
  return settledHub(...scheduled, web.strategy(stage("prod", more)), run, ...objects);
}

/** The same, once every cluster has reported. */
async function updated(more: Json = {}, ...objects: Json[]): Promise<World> {
  const world = await start({ maxConcurrency: 3, ...more }, ...objects);
  await world.report(ams, ber, cph);
  return world;
}

const progress = (world: World) => conditionOf(world.get(run), "Progressing").reason;
const rollingOut = (world: World) => clusters.filter((name) => isRollingOut(world.get(web.binding(name))));

async function setState(world: World, state: string) {
  world.patch(run, { spec: { state } });
  await world.settle();
}

describe("starting clusters", () => {
  test.each([
    [undefined, 1],
    [2, 2],
    [50, 3],
    ["1%", 1],
    ["66%", 1],
    ["67%", 2],
    ["100%", 3],
  ])("maxConcurrency %s starts %i of three", async (maxConcurrency, count) => {
    expect(rollingOut(await start({ maxConcurrency }))).toEqual(clusters.slice(0, count));
  });

  test("a cluster that finishes out of turn frees its slot", async () => {
    const world = await start({ maxConcurrency: 2 });
    await world.report(ber);
    expect(rollingOut(world)).toEqual(["ams", "cph"]);
  });

  test("replaces five fields whole and one condition, and the previous release's Available counts for nothing", async () => {
    const old = {
      state: "Bound",
      clusterResourceOverrideSnapshots: ["old"],
      applyStrategy: { allowCoOwnership: true },
    };
    const world = await start(
      {},
      web.binding("ams", old, { conditions: [condition("RolloutStarted"), condition("Available")] }),
    );

    const { spec, status } = world.get(ams);
    const applyStrategy = world.get(run).status.appliedStrategy;
    expect(spec).toEqual({ ...ams.spec, state: "Bound", resourceSnapshotName: "web-0-snapshot", applyStrategy });
    expect(status.conditions).toEqual([
      expect.objectContaining({
        type: "RolloutStarted",
        observedGeneration: 2,
        lastTransitionTime: "2026-05-01T08:00:00Z",
      }),
      condition("Available"),
    ]);
    expect(rollingOut(world)).toEqual(["ams"]);
  });

  test("a second run of the same snapshot writes no binding", async () => {
    const world = await updated();
    const before = world.get(ams);

    const [again] = world.applyAll([web.run({}, "again")]);
    await world.settle();

    expect(await world.verdict(again)).toMatchObject({ settled: true, message: "3 of 3 clusters updated" });
    expect(world.get(ams)).toBe(before);
  });

  test("a reported diff finishes a cluster", async () => {
    const world = await updated(
      {},
      web.placement({ strategy: { type: "External", applyStrategy: { type: "ReportDiff" } } }),
    );
    expect(conditionOf(world.get(ams), "Available")).toBeUndefined();
    expect(progress(world)).toBe("UpdateRunSucceeded");
  });

  test("a cluster that fails to apply makes the run stuck after five minutes, but never fails it", async () => {
    const world = await start();
    world.patch(ams, {
      status: { conditions: [...world.get(ams).status.conditions, condition("Applied", "False", 2)] },
    });

    world.advance(300_000);
    await world.settle();
    expect(progress(world)).toBe("UpdateRunProgressing");
    expect((await world.plan(run))?.wakeAt).toBe(START_MS + 301_000);

    world.advance(1000);
    await world.settle();
    expect(await world.verdict(run)).toMatchObject({
      settled: false,
      reason: "Stuck",
      message: expect.stringContaining("ams"),
    });
    expect(await world.plan(run)).toEqual({ steps: [] });

    await world.report(ams);
    expect(progress(world)).toBe("UpdateRunProgressing");
  });
});

describe("re-validation", () => {
  const strategy = { type: "External", applyStrategy: { whenToApply: "IfNotDrifted" } };
  const newPolicy = { metadata: { labels: { "kubernetes-fleet.io/policy-index": "1" } } };
  const inFlight = ["ams", "ber", "cph"].map((clusterName) => ({ clusterName, conditions: [condition("Started")] }));
  const stageIs = (entry: Json) => ({
    status: { stagesStatus: [{ stageName: "prod", clusters: inFlight, ...entry }] },
  });

  test.each<[string, (world: World) => unknown, RegExp]>([
    ["a deleted placement", (world) => world.remove(web.placement()), /does not exist/],
    ["another apply strategy", (world) => world.patch(web.placement(), { spec: { strategy } }), /apply strategy/],
    ["another policy", (world) => world.patch(web.policy([]), newPolicy), /policy snapshot 1 has replaced 0/],
    [
      "a further cluster",
      (world) => world.applyAll([member("dub", { env: "prod" }), web.binding("dub")]),
      /have changed/,
    ],
    ["a relabelled cluster", (world) => world.applyAll([member("cph", { env: "lab" })]), /no stage selects it/],
    ["an unscheduled cluster", (world) => world.patch(cph, { spec: { state: "Unscheduled" } }), /cph was unscheduled/],
    ["too many clusters in flight", (world) => world.patch(run, stageIs({})), /over its limit of 1/],
    ["an unknown state", (world) => world.patch(run, { spec: { state: "Hurry" } }), /"Hurry" is unknown/],
    [
      "a binding taken over",
      (world) => world.patch(ams, { spec: { resourceSnapshotName: "web-9-snapshot" } }),
      /Someone else/,
    ],
  ])("%s fails the run, and nothing more is started", async (_, change, why) => {
    const world = await start();

    await change(world);
    await world.settle();

    expect(await world.verdict(run)).toMatchObject({
      final: true,
      reason: "Failed",
      message: expect.stringMatching(why),
    });
    expect(world.get(ber).spec.state).toBe("Scheduled");
  });

  test("a later snapshot, a deleted strategy and a cluster without binding change nothing", async () => {
    const world = await start();

    world.applyAll([web.snapshot(0, { isLatest: false }), web.snapshot(1), member("dub", { env: "prod" })]);
    await world.remove(web.strategy());
    await world.report(ams);

    expect(world.get(ber).spec.resourceSnapshotName).toBe("web-0-snapshot");
  });

  test("a binding that names another policy snapshot only holds the run", async () => {
    const world = await start();
    const { status } = world.get(run);

    world.patch(cph, { spec: { schedulingPolicySnapshotName: "web-old" } });
    await world.report(ams);

    expect(world.get(run).status).toEqual(status);
  });
});

describe("an approval", () => {
  const request = web.request("before", "prod");

  test.each([
    ["refused", condition("Approved", "False")],
    ["for another generation", condition("Approved", "True", 0)],
  ])("that is %s starts nothing", async (_, answer) => {
    const world = await start({ beforeStageTasks: [APPROVAL] });

    world.patch(request, { status: { conditions: [answer] } });
    await world.settle();

    expect(rollingOut(world)).toEqual([]);
    expect((await world.verdict(run))?.message).toContain(
      "0 of 3 clusters updated; stage prod: waiting for approval of web-before-prod",
    );
  });

  test("is asked for again if its request is deleted, but not once it has been given", async () => {
    const world = await start({ beforeStageTasks: [APPROVAL] });
    await world.remove(request);
    await world.settle();

    world.applyAll([approved(world.get(request))]);
    await world.settle();
    expect(conditionOf(world.get(request), "ApprovalAccepted").status).toBe("True");

    await world.remove(request);
    await world.report(ams);
    expect(world.get(request)).toBeUndefined();
    expect(rollingOut(world)).toEqual(["ber"]);
  });

  test("for another run aborts this one", async () => {
    const foreign = approved({ ...request, spec: { parentStageRollout: "other", targetStage: "prod" } });
    const world = await start({ beforeStageTasks: [APPROVAL] }, foreign);

    expect(progress(world)).toBe("UpdateRunFailed");
    expect(rollingOut(world)).toEqual([]);
  });
});

describe("a timed wait", () => {
  const waiting = (waitTime: string) => updated({ afterStageTasks: [{ type: "TimedWait", waitTime }] });

  test.each([
    ["1h30m", 5_400_000],
    ["1.5m", 90_000],
    [".5h", 1_800_000],
    ["1h0m0s", 3_600_000],
    ["2m500ms", 120_500],
    ["3000000us", 3000],
    ["3000000\u00b5s", 3000],
    ["3000000\u03bcs", 3000],
  ])("of %s ends after %i ms", async (waitTime, ms) => {
    const world = await waiting(waitTime);

    world.advance(ms - 1);
    expect(await world.plan(run)).toEqual({ steps: [], wakeAt: START_MS + ms });
    expect(await world.verdict(run)).toMatchObject({ reason: "TimedWait" });

    world.advance(1);
    await world.settle();
    expect(progress(world)).toBe("UpdateRunSucceeded");
  });

  test("starts afresh from a stop", async () => {
    const world = await waiting("10m");

    world.advance(540_000);
    await setState(world, "Stop");
    world.advance(120_000);
    await setState(world, "Run");

    expect((await world.plan(run))?.wakeAt).toBe(START_MS + 540_000 + 600_000);
  });

  test("that a stop has restarted after it had elapsed is still what the run waits for", async () => {
    const world = await updated({ afterStageTasks: [{ type: "TimedWait", waitTime: "10m" }, APPROVAL] });
    world.advance(600_000);
    await world.settle();
    await setState(world, "Stop");
    world.applyAll([approved(world.get(web.request("after", "prod")))]);
    await setState(world, "Run");

    const message = expect.stringContaining("waiting for 10m to pass, until 2026-05-01T08:20:00Z");
    expect(await world.verdict(run)).toMatchObject({ reason: "TimedWait", message });
  });

  test("is ended by a process that shares only the store with the one that began it", async () => {
    const world = await waiting("1h");
    const selection = select([updateRun], { write: ["update-run"] });
    const send = async (messages: readonly Outgoing[]) => {
      const worker = createWorker({ ...world, system: updateRun, selection, report: () => {} });
      await worker(messages.map((message) => ({ ...message, id: "1" })));
    };
    const stageEnd = async (afterMs: number) => {
      world.advance(afterMs);
      await sweepTimers(world.store, { send }, [updateRun.name], world.clock.now());
      return world.get(run).status.stagesStatus[0].endTime;
    };
    await send(encodeMessage(updateRun.name, { target: refOf(run), rebuild: true, changed: [] }));

    expect(await stageEnd(3_599_000)).toBeUndefined();
    expect(await stageEnd(1000)).toBe("2026-05-01T09:00:00Z");
  });
});

test("a stop lets clusters in flight finish, starts no other, and then is quiet", async () => {
  const world = await start();

  await setState(world, "Stop");
  expect(await world.verdict(run)).toMatchObject({ reason: "Stopping" });
  await world.report(ams);
  expect(progress(world)).toBe("UpdateRunStopped");
  expect(rollingOut(world)).toEqual([]);
  world.advance(3_600_000);
  expect(await world.plan(run)).toEqual({ steps: [] });

  await setState(world, "Run");
  expect(rollingOut(world)).toEqual(["ber"]);
  expect(conditionOf(world.get(run).status.stagesStatus[0].clusters[0], "Started").observedGeneration).toBe(3);
});

describe("a stop that arrives during a pass", () => {
  /** The stop is stored right after the pass's first write to a binding. */
  function stopAtFirstWrite(world: World, verb: "patch" | "delete") {
    const write: Json = world.cluster[verb].bind(world.cluster);
    vi.spyOn(world.cluster, verb).mockImplementation(async (kind: Json, ...rest: Json[]) => {
      const answer = await write(kind, ...rest);
      if (kind.kind === ams.kind) world.patch(run, { spec: { state: "Stop" } });
      return answer;
    });
  }

  async function pass(world: World) {
    const selection = select([updateRun], { write: ["update-run"] });
    const worker = createWorker({ ...world, system: updateRun, selection, report: () => {} });
    const messages = encodeMessage(updateRun.name, { target: refOf(run), rebuild: true, changed: [] });
    await worker(messages.map((message) => ({ ...message, id: "1" })));
  }

  test("lets it start no further cluster, and waits for the one that it has started", async () => {
    const world = await start({ maxConcurrency: 3 }, web.run({ state: "Initialize" }));
    world.patch(run, { spec: { state: "Run" } });
    stopAtFirstWrite(world, "patch");

    await pass(world);
    expect(rollingOut(world)).toEqual(["ams"]);
    expect(progress(world)).toBe("UpdateRunStopping");

    await world.report(ams);
    expect(progress(world)).toBe("UpdateRunStopped");
    expect(world.get(ber).spec.state).toBe("Scheduled");
  });

  test("lets it delete no further binding", async () => {
    const leaving = ["yul", "zrh"].map((name) => web.binding(name, { state: "Unscheduled" }));
    const world = await updated({ afterStageTasks: [APPROVAL] }, ...leaving);
    world.applyAll([approved(world.get(web.request("after", "prod")))]);
    stopAtFirstWrite(world, "delete");

    await pass(world);
    await pass(world);

    expect(leaving.map((binding) => world.get(binding) !== undefined)).toEqual([false, true]);
  });

  test.each([
    [{ maxConcurrency: 2 }, ["ams", "ber"]],
    [{ beforeStageTasks: [APPROVAL] }, []],
  ])("counts bindings that already roll its snapshot out as started, as far as %j allows", async (more, started) => {
    const world = await start({ maxConcurrency: 3 });
    await world.remove(run);
    await world.settle();
    world.applyAll([web.strategy(stage("prod", more)), web.run({ state: "Stop" })]);
    await world.settle();

    const entries = world.get(run).status.stagesStatus[0].clusters.filter((at: Json) => conditionOf(at, "Started"));
    expect(entries.map(({ clusterName }: Json) => clusterName)).toEqual(started);
    await setState(world, "Run");
    expect(conditionOf(world.get(run), "Succeeded")).toBeUndefined();
  });
});

describe("the delete stage", () => {
  const leaving = web.binding("zrh", { state: "Unscheduled" });
  const slow = { ...leaving, metadata: { ...leaving.metadata, finalizers: ["kubernetes-fleet.io/work-cleanup"] } };

  test("waits for a binding's finalizers, without ever being stuck", async () => {
    const world = await updated({}, slow);
    world.advance(3_600_000);
    await world.settle();
    expect(await world.verdict(run)).toMatchObject({
      reason: "Progressing",
      message: expect.stringContaining("removing zrh"),
    });

    world.patch(slow, { metadata: { finalizers: null } });
    await world.settle();
    expect(progress(world)).toBe("UpdateRunSucceeded");
  });

  test("aborts rather than delete a binding that has come back", async () => {
    const world = await updated({}, slow);

    world.patch(slow, { metadata: { finalizers: null } });
    world.applyAll([leaving]);
    await world.settle();

    expect(progress(world)).toBe("UpdateRunFailed");
    expect(world.get(leaving)).toBeDefined();
  });

  test("may delete the last binding", async () => {
    const world = await settledHub(...web.scheduled({}), leaving, web.strategy(stage("prod")), run);
    expect(progress(world)).toBe("UpdateRunSucceeded");
    expect(world.get(leaving)).toBeUndefined();
  });
});

test("deleting a run removes its requests and leaves bindings and a namesake's request alone", async () => {
  const twin = hub("web", "team");
  const gated = stage("prod", { beforeStageTasks: [APPROVAL] });
  const world = await updated(
    { afterStageTasks: [APPROVAL] },
    ...twin.scheduled({ ams: "prod" }),
    twin.strategy(gated),
    twin.run(),
  );
  const before = world.get(ams);

  await world.remove(run);
  expect(await world.verdict(run)).toMatchObject({ final: true, reason: "Deleting" });
  await world.settle();

  expect([world.get(run), world.get(web.request("after", "prod"))]).toEqual([undefined, undefined]);
  expect(world.get(twin.request("before", "prod"))).toBeDefined();
  expect(world.get(ams)).toBe(before);
});

test("a run keeps its promises whichever one or two writes its workers die after", { timeout: 600_000 }, async () => {
  const drill = (...fatal: number[]) => {
    const world = memoryHub();
    return killDrill("web", world.cluster, world, (write) => fatal.includes(write));
  };
  const writes = await drill();
  expect(writes).toBeGreaterThan(20);

  for (let first = 1; first <= writes; first++) {
    for (let second = first; second <= Math.min(writes, first + 4); second++) await drill(first, second);
  }
});
