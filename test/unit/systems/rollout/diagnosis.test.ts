import { expect, test } from "vitest";
import { SnapshotCluster } from "../../../../lib/adapters/memory/snapshot-cluster.ts";
import { causeKey } from "../../../../lib/core/causes.ts";
import { judgesOf } from "../../../../lib/core/system.ts";
import { createReader } from "../../../../lib/engine/read/reader.ts";
import { judgeObject } from "../../../../lib/engine/verdicts.ts";
import { rolloutGate } from "../../../../lib/systems/rollout/index.ts";
import { asDump, judged } from "../../../support/judged.ts";
import {
  controllerRevision,
  daemonSet,
  deployment,
  edited,
  NOT_READY,
  pod,
  replicaSet,
  statefulSet,
  TERMINATING,
} from "../../../support/rollout.ts";

const nowMs = Date.parse("2026-03-06T12:00:00Z");
const ago = (seconds) => new Date(nowMs - seconds * 1000).toISOString();
const verdictOf = (...objects) => judged(judgesOf(rolloutGate), objects, { nowMs });
const web = deployment("web");
const set = replicaSet(web);
const withMain = (main, ...more) =>
  edited(pod(set), { status: { containerStatuses: [{ name: "main", ...main }] } }, ...more);
const crashed = { terminated: { reason: "StartError", exitCode: 128, message: "no /srv/web" } };
const creating = withMain({ state: { waiting: { reason: "ContainerCreating" } } }, NOT_READY);

function warning({ kind, metadata: { name, uid } }, message, seconds = 5, more = {}) {
  const metadata = { namespace: "shop", name: `${name}.${seconds}` };
  const about = { involvedObject: { kind, name, uid }, type: "Warning", reason: "Failed" };
  return edited({ apiVersion: "v1", kind: "Event", metadata, ...about, message, lastTimestamp: ago(seconds) }, more);
}

test.each([
  [3, 59, crashed, "waiting"],
  [3, 60, crashed, "ready"],
  [2, 1, crashed, "ready"],
  [9, 1, { terminated: { exitCode: 0 } }, "ready"],
])("a ready pod with %i restarts that has run for %i s", async (restartCount, seconds, lastState, health) => {
  const running = withMain({ ready: true, restartCount, lastState, state: { running: { startedAt: ago(seconds) } } });
  const verdict = await verdictOf(web, set, running);
  expect([verdict.health, verdict.changesAt]).toEqual([health, health === "ready" ? undefined : nowMs + 1000]);
});

test("a crash and its back-off are one cause, with the runtime's message", async () => {
  const backOff = { lastState: crashed, state: { waiting: { reason: "CrashLoopBackOff" } } };
  const [one, other] = await Promise.all(
    [backOff, { state: crashed }].map((main) => verdictOf(web, set, withMain(main, NOT_READY))),
  );
  expect(one.message).toContain("no /srv/web");
  expect(causeKey(one)).toBe(causeKey(other));
});

test("the init container that hangs is named, and not the sidecar before it", async () => {
  const initContainerStatuses = ["proxy", "await-db"].map((name) => ({ name, state: { running: {} } }));
  const hanging = withMain({ state: { waiting: { reason: "PodInitializing" } } }, NOT_READY, {
    status: { initContainerStatuses },
  });
  expect((await verdictOf(web, set, hanging)).message).toContain("init container await-db is still running");
});

test("a lost node is named", async () => {
  const status = { conditions: [{ type: "Ready", status: "Unknown" }] };
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: "n1" }, status };
  const stranded = edited(pod(set), NOT_READY, { spec: { nodeName: "n1" } });
  expect((await verdictOf(web, set, stranded, node)).message).toContain("its node n1 has stopped reporting");
});

test("an evicted pod explains a missing one, and counts for nothing beside a ready one", async () => {
  const evicted = edited(pod(set, 1), { status: { phase: "Failed", reason: "Evicted", message: "low on disk" } });
  expect((await verdictOf(web, set, evicted)).message).toContain("Evicted: low on disk");
  expect(await verdictOf(web, set, evicted, pod(set))).toMatchObject({ health: "ready", causes: [] });
});

test("the broken old pod that wedges a StatefulSet is named", async () => {
  const db = statefulSet("db", 2);
  const containerStatuses = [{ name: "main", state: { waiting: { reason: "ImagePullBackOff" } } }];
  const { health, message } = await verdictOf(db, edited(pod(db, 0, 1), NOT_READY, { status: { containerStatuses } }));
  expect([health, message]).toEqual(["waiting", expect.stringMatching(/db-0: .*holds up.*ImagePullBackOff/)]);
});

test("the newest Warning about that very object tells what nothing else does", async () => {
  const events = [
    warning(creating, "older", 90),
    warning(creating, "secret tls not found", 60),
    warning(creating, "of a namesake", 2, { involvedObject: { uid: "other" } }),
    warning(creating, "all is well", 1, { type: "Normal" }),
  ];
  expect((await verdictOf(web, set, creating, ...events)).message).toMatch(/secret tls not found$/);
  const db = statefulSet("db");
  expect((await verdictOf(db, warning(db, "exceeded quota"))).message).toContain("exceeded quota");
});

test("Events and Nodes are read only for what is not ready, and may be forbidden", async () => {
  const asked: string[] = [];
  const judge = async (one) => {
    const source = createReader(new SnapshotCluster([web, set, edited(one, { spec: { nodeName: "n1" } })]));
    const guarded =
      (read) =>
      async (kind, ...rest) => {
        if (kind.kind !== "Event" && kind.kind !== "Node") return read(kind, ...rest);
        asked.push(kind.kind);
        throw Object.assign(new Error("no"), { reason: "Forbidden" });
      };
    const reads = { get: guarded(source.get), scan: guarded(source.scan), list: guarded(source.list) };
    const reader = { ...reads, checkpoint: undefined, changed: [], archived: async () => new Map() };
    return (await judgeObject(judgesOf(rolloutGate)[0], web, reader, { nowMs })).verdict;
  };
  expect([(await judge(pod(set)))?.health, asked]).toEqual(["ready", []]);
  expect([(await judge(creating))?.health, asked]).toEqual(["waiting", ["Node", "Event"]]);
});

test("a DaemonSet's pod on a tainted node is no excess, unless it is terminating", async () => {
  const agent = edited(daemonSet("agent"), { status: { numberMisscheduled: 1 } });
  const withSecond = (second) => verdictOf(agent, controllerRevision(agent), pod(agent), second);
  expect((await withSecond(pod(agent, 1))).state).toBe("Settled");
  expect((await withSecond(edited(pod(agent, 1), TERMINATING))).state).toBe("ExcessPods");
});

test("a Deployment that has failed has failed, also in a dump without its pods", async () => {
  const conditions = [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }];
  const alone = [edited(web, { status: { replicas: 1, conditions } })];
  expect(await judged(judgesOf(rolloutGate), alone, asDump(alone))).toMatchObject({
    health: "failed",
    state: "ProgressDeadlineExceeded",
  });
});

test("a deletion names its finalizers", async () => {
  const held = edited(web, TERMINATING, { metadata: { finalizers: ["example.com/backup"] } });
  expect((await verdictOf(held)).message).toBe("it is being deleted; held by the finalizer example.com/backup");
});

test("a StatefulSet whose ordinals have shifted is not ready on the pods that it had", async () => {
  const db = edited(statefulSet("db", 1, 2), { spec: { ordinals: { start: 1 } } });
  expect(await verdictOf(db, pod(db, 0), pod(db, 1), warning(db, "exceeded quota"))).toMatchObject({
    health: "waiting",
    causes: [{ state: "OutsideOrdinals" }, { message: expect.stringContaining("exceeded quota") }],
  });
  expect((await verdictOf(db, pod(db, 1), pod(db, 2))).health).toBe("ready");
});

test("a broken old pod that may stay for long tells why it is broken", async () => {
  const containerStatuses = [{ name: "main", state: { waiting: { reason: "ImagePullBackOff" } } }];
  const db = edited(statefulSet("db", 2), { spec: { podManagementPolicy: "Parallel" } });
  const agent = edited(daemonSet("agent", 2), { spec: { updateStrategy: { type: "OnDelete" } } });
  for (const owner of [db, agent]) {
    const old = edited(pod(owner, 0, 1), NOT_READY, { status: { containerStatuses } });
    const { health, message } = await verdictOf(owner, controllerRevision(owner, 2), old);
    expect([health, message]).toEqual(["waiting", expect.stringContaining("ImagePullBackOff")]);
  }
});
