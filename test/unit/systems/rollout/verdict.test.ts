import { describe, expect, test } from "vitest";
import { judgesOf } from "../../../../lib/core/system.ts";
import { rolloutGate } from "../../../../lib/systems/rollout/index.ts";
import { asDump, judged } from "../../../support/judged.ts";
import { passesOf } from "../../../support/passes.ts";
import {
  controllerRevision,
  daemonSet,
  deployment,
  edited,
  endpointSlice,
  kueue,
  NOT_READY,
  pod,
  replicaSet,
  stampedBy,
  statefulSet,
  TERMINATING,
  template,
} from "../../../support/rollout.ts";

function check(cases) {
  test.each(cases)("%s: %s", async (reason, _, objects) => {
    const health = { Settled: "ready", ProgressDeadlineExceeded: "failed" }[reason] ?? "waiting";
    expect(await judged(judgesOf(rolloutGate), objects)).toMatchObject({ state: reason, health });
  });
}

const web = deployment("web", 2);
const [oldSet, newSet] = [replicaSet(web, 1, 0), replicaSet(web, 2)];
const [oldPod, newPod] = [pod(oldSet), pod(newSet)];
const done = [oldSet, newSet, newPod];

describe("a Deployment", () => {
  const stalled = { conditions: [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }] };
  const paused = edited(web, { spec: { paused: true } });
  const editedTemplate = { spec: { template: template("web", 3) } };
  check([
    ["Settled", "only the new pod is left", [web, ...done]],
    ["Settled", "an old pod has failed", [web, ...done, edited(oldPod, { status: { phase: "Failed" } })]],
    [
      "Settled",
      "a foreign pod matches the selector",
      [web, ...done, edited(oldPod, { metadata: { ownerReferences: null } })],
    ],
    ["Settled", "it is paused with nothing to do", [paused, ...done]],
    ["Settled", "it is scaled to zero", [deployment("web", 2, 0), replicaSet(web, 2, 0)]],
    ["Deleting", "it is being deleted", [edited(web, TERMINATING), ...done]],
    ["GenerationNotObserved", "it was just edited", [edited(web, { metadata: { generation: 3 } }), ...done]],
    ["Paused", "the annotation still names the old template", [edited(paused, editedTemplate), ...done]],
    ["ProgressDeadlineExceeded", "it has stalled", [edited(web, { status: stalled }), ...done, oldPod]],
    ["OldPodsRunning", "an old pod runs", [web, ...done, oldPod]],
    [
      "OldPodsRunning",
      "an old pod has lost its labels",
      [web, ...done, edited(oldPod, { metadata: { labels: null } })],
    ],
    ["OldPodsRunning", "an old set still asks for one", [web, replicaSet(web, 1), newSet, newPod]],
    [
      "OldPodsRunning",
      "false and absent differ in a template",
      [edited(web, { spec: { template: { spec: { automountServiceAccountToken: false } } } }), ...done],
    ],
    ["OldPodsTerminating", "an old pod terminates", [web, ...done, edited(oldPod, TERMINATING)]],
    ["OldPodsTerminating", "and its set is already gone", [web, newSet, newPod, edited(oldPod, TERMINATING)]],
    ["RevisionPending", "there is no set", [web]],
    ["PodsNotReady", "the pod is not ready", [web, newSet, edited(newPod, NOT_READY)]],
    ["PodsNotReady", "it is not available yet", [web, edited(newSet, { status: { availableReplicas: 0 } }), newPod]],
    ["ExcessPods", "a current pod terminates", [web, ...done, edited(pod(newSet, 1), TERMINATING)]],
  ]);
});

describe("a StatefulSet", () => {
  const db = statefulSet("db", 2, 2);
  const halfWay = (start = 0) => [pod(db, start, 1), pod(db, start + 1, 2)];
  const partitioned = edited(db, { spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } });
  check([
    ["Settled", "both are current", [db, pod(db, 0, 2), pod(db, 1, 2)]],
    ["OldPodsRunning", "one is to go", [db, ...halfWay()]],
    ["UpdateHeld", "a partition has finished", [partitioned, ...halfWay()]],
    [
      "UpdateHeld",
      "the partition counts from the first ordinal",
      [edited(partitioned, { spec: { ordinals: { start: 5 } } }), ...halfWay(5)],
    ],
    ["UpdateHeld", "OnDelete", [edited(db, { spec: { updateStrategy: { type: "OnDelete" } } }), ...halfWay()]],
    ["RevisionPending", "it has no updateRevision", [edited(db, { status: { updateRevision: null } })]],
  ]);
});

describe("a DaemonSet", () => {
  const agent = daemonSet("agent", 2);
  const revisions = [controllerRevision(agent, 1), controllerRevision(agent, 2)];
  check([
    ["Settled", "its pod is current", [agent, ...revisions, pod(agent, 0, 2)]],
    [
      "Settled",
      "a rollback has renumbered the first revision",
      [agent, edited(revisions[0], { revision: 3 }), revisions[1], pod(agent, 0, 1)],
    ],
    [
      "OldPodsTerminating",
      "an old pod terminates",
      [agent, ...revisions, pod(agent, 0, 2), edited(pod(agent, 1, 1), TERMINATING)],
    ],
    ["RevisionPending", "there is no revision", [agent]],
  ]);
});

describe("the Service check", () => {
  const served = [edited(web, { metadata: { annotations: { "kube-rollcall/service": "front" } } }), ...done];
  const namesake = edited(newPod, { metadata: { uid: "earlier" } });
  check([
    ["Settled", "the slice holds the new pod", [...served, endpointSlice("front", [newPod])]],
    ["EndpointsStale", "there is no slice", served],
    ["EndpointsStale", "it still holds the old pod", [...served, endpointSlice("front", [newPod, oldPod])]],
    ["EndpointsStale", "it holds an earlier pod of that name", [...served, endpointSlice("front", [namesake])]],
    ["EndpointsStale", "the endpoint is not ready", [...served, endpointSlice("front", [newPod], false)]],
  ]);
});

describe("the Kueue check", () => {
  const manager = edited(deployment("kueue-controller-manager", 4), stampedBy(kueue(2)));
  const rollout = [manager, replicaSet(manager, 4), pod(replicaSet(manager, 4))];
  check([
    ["ConfigNotApplied", "the stamp is behind", [...rollout, kueue(3)]],
    ["ConfigNotApplied", "the Kueue object is gone", rollout],
    ["ConfigNotApplied", "it has been replaced", [...rollout, edited(kueue(2), { metadata: { uid: "new" } })]],
    ["ConfigNotApplied", "it is being deleted", [...rollout, edited(kueue(2), TERMINATING)]],
    ["ConfigNotApplied", "kueue/cluster has no Deployment", [kueue(2)]],
    ["PodsNotReady", "kueue/cluster follows its Deployment in any namespace", [kueue(2), ...rollout.slice(0, 2)]],
  ]);

  test("the message carries both generations", async () => {
    expect((await judged(judgesOf(rolloutGate), [kueue(2), ...rollout])).message).toBe(
      "generation 4, Kueue generation 2",
    );
  });
});

describe("beyond the gate's reasons", () => {
  const SINCE = "2026-03-01T00:00:00Z";
  const condition = (type, status, message = "") => ({ type, status, message, lastTransitionTime: SINCE });
  const unready = (status, of = newPod) =>
    edited(of, { status: { conditions: [condition("Ready", "False")], ...status } });
  const waiting = (reason, more = {}) => [
    { name: "main", state: { waiting: { reason, message: "says why" } }, ...more },
  ];
  const crashing = { containerStatuses: waiting("CrashLoopBackOff") };
  const withConditions = (object, ...conditions) => edited(object, { status: { conditions } });
  const verdictWith = (...pods) => judged(judgesOf(rolloutGate), [web, newSet, ...pods]);

  test.each([
    "CrashLoopBackOff",
    "ImagePullBackOff",
    "ErrImagePull",
    "ErrImageNeverPull",
    "InvalidImageName",
    "CreateContainerConfigError",
    "RunContainerError",
    "SignatureValidationFailed",
  ])("a container or init container in %s fails it, though not for good", async (reason) => {
    for (const field of ["containerStatuses", "initContainerStatuses"]) {
      expect(await verdictWith(unready({ [field]: waiting(reason) }))).toMatchObject({
        health: "failed",
        state: "PodsNotReady",
        message: expect.stringContaining(`container main is in ${reason}: says why`),
        final: undefined,
        since: SINCE,
        revision: "2",
        counts: { pods: 1, podsReady: 0, podsFailed: 1, podsDesired: 1 },
      });
    }
  });

  test("a crash loop tells how the container ended, also between two back-offs", async () => {
    const killed = { terminated: { exitCode: 137, reason: "OOMKilled" } };
    for (const containerStatuses of [
      waiting("CrashLoopBackOff", { lastState: killed }),
      [{ name: "main", state: killed }],
    ]) {
      const message = expect.stringContaining("OOMKilled, exit code 137");
      expect(await verdictWith(unready({ containerStatuses }))).toMatchObject({ health: "failed", message });
    }
  });

  test.each([
    ["is being created", { containerStatuses: waiting("ContainerCreating") }, "ContainerCreating"],
    ["has no node", { conditions: [condition("PodScheduled", "False", "0/3 nodes fit")] }, "0/3 nodes fit"],
    ["has run its init container", { initContainerStatuses: [{ state: { terminated: { exitCode: 0 } } }] }, "0 of 1"],
  ])("a pod that %s is waited for", async (_, status, words) => {
    const message = expect.stringContaining(words);
    expect(await verdictWith(unready(status))).toMatchObject({ health: "waiting", message, since: SINCE });
  });

  test("an old or terminating pod's crash is no failure, nor one that an unseen edit may mend", async () => {
    const justEdited = edited(web, { metadata: { generation: 3 } });
    for (const objects of [
      [web, ...done, unready(crashing, oldPod)],
      [web, newSet, edited(unready(crashing), TERMINATING)],
      [justEdited, newSet, unready(crashing)],
    ]) {
      expect((await judged(judgesOf(rolloutGate), objects)).health).toBe("waiting");
    }
  });

  test("a pod whose owner cannot be told makes it unknown", async () => {
    const garbled = edited(oldPod, { metadata: { ownerReferences: "web" } });
    const message = expect.stringContaining("Pod shop/web-r1-0 is malformed");
    expect(await verdictWith(newPod, garbled)).toMatchObject({ health: "unknown", message });
  });

  test("pods that fail alike are one cause", async () => {
    const pods = [0, 1, 2].map((ordinal) => unready(crashing, pod(newSet, ordinal)));
    expect((await verdictWith(...pods)).causes).toMatchObject([{ subject: "3 pods", state: "CrashLoopBackOff" }]);
  });

  const refusal = condition("ReplicaFailure", "True", "exceeded quota");
  const manager = edited(deployment("kueue-controller-manager"), stampedBy(kueue()));
  const managed = (...conditions) => [
    withConditions(kueue(), ...conditions),
    manager,
    replicaSet(manager),
    pod(replicaSet(manager)),
  ];
  test.each([
    ["failed", "PodsNotReady", [withConditions(web, refusal), newSet]],
    ["failed", "PodsNotReady", [web, withConditions(newSet, refusal)]],
    ["failed", "ReplicaFailure", [withConditions(web, refusal), ...done]],
    ["failed", "RevisionPending", [withConditions(web, condition("Progressing", "False"))]],
    ["waiting", "Unavailable", [withConditions(web, condition("Available", "False")), ...done]],
    ["ready", "Settled", [withConditions(web, condition("ReplicaFailure", "False")), ...done]],
    ["failed", "Degraded", managed(condition("Degraded", "True"))],
    ["failed", "Degraded", managed(condition("CertManagerAvailable", "False"))],
    ["ready", "Settled", managed(condition("Degraded", "False"), condition("Available", "True"))],
  ])("conditions make it %s, %s", async (health, state, objects) => {
    expect(await judged(judgesOf(rolloutGate), objects)).toMatchObject({ health, state });
  });

  test("a dump that lacks a kind makes it unknown, unless its status shows none of that kind", async () => {
    const counted = edited(web, { status: { replicas: 1 } });
    const verdictIn = (...objects) => judged(judgesOf(rolloutGate), objects, asDump(objects));
    expect(await verdictIn(counted, newSet)).toMatchObject({
      health: "unknown",
      message: expect.stringContaining("Pod"),
    });
    expect((await verdictIn(daemonSet("agent"), pod(daemonSet("agent")))).message).toContain("ControllerRevision");
    expect((await verdictIn(deployment("web", 2, 0), replicaSet(web, 2, 0))).health).toBe("ready");
  });

  test("the written condition knows nothing of all this", async () => {
    const world = passesOf(rolloutGate);
    world.apply(deployment("web"), replicaSet(deployment("web")));
    world.apply(unready({ containerStatuses: "garbled" }, pod(replicaSet(deployment("web")))));
    await world.pass(SINCE);
    expect(world.find("Deployment").status.conditions).toMatchObject([{ message: "0 of 1 pod ready, 1 available" }]);
  });
});

test("the condition keeps its time while its status holds, goes with the label, and leaves others alone", async () => {
  const world = passesOf(rolloutGate);
  const available = { type: "Available", status: "True" };
  const conditions = () => world.find("Deployment").status.conditions;
  const [T1, T2, T3] = [1, 2, 3].map((hour) => `2026-03-01T0${hour}:00:00Z`);
  world.apply(edited(web, { status: { conditions: [available] } }), newSet);
  await world.pass(T1);
  world.apply(oldPod, newPod);
  await world.pass(T2);
  expect(conditions()[1]).toMatchObject({ status: "False", reason: "OldPodsRunning", lastTransitionTime: T1 });

  world.apply(edited(oldPod, { status: { phase: "Succeeded" } }));
  await world.pass(T3);
  const settled = { type: "RolloutSettled", status: "True", reason: "Settled", message: "generation 1" };
  expect(conditions()).toEqual([available, { ...settled, lastTransitionTime: T3 }]);
  expect((await world.pass(T3)).patched).toEqual([]);

  world.apply(edited(world.find("Deployment"), { metadata: { labels: { "kube-rollcall/gate": "True" } } }));
  await world.pass(T3);
  expect(conditions()).toEqual([available]);
});
