// What must hold beside Fleet whatever the speed, tried on a small workspace of its own.
import { setTimeout as sleep } from "node:timers/promises";
import type { Running } from "../test/support/cli.ts";
import type { OtherController } from "../test/support/other-controller.ts";
import type { TestSandbox } from "../test/support/sandbox.ts";
import { type Report, type StockHub, stockHub, until } from "../test/support/stock-hub.ts";
import { inMode, type Mode } from "./beside-rig.ts";

const CLUSTERS = { a0: "canary", a1: "canary", p0: "prod" };
const partitions = ["canary", "prod"].map((env) => ({
  name: env,
  maxUnavailable: 1,
  clusterSelector: { matchLabels: { env } },
}));
const STAGED = { rolloutStrategy: { partitions } };
/** Fleet alone is given this long to refresh a Cluster, which it does not. */
const STALE_AFTER_MS = 4_000;
const LATE_ROUNDS = 4;
const KILLS = 4;

/** How long after a report its Cluster and the group show `state`. Infinity if they stay stale. */
async function msUntilShown(hub: StockHub, outcome: Report, state: string | undefined): Promise<number> {
  const startedAt = performance.now();
  await hub.report("db", "a0", outcome);
  const isShown = async () => {
    const statuses = await Promise.all([hub.cluster("a0"), hub.allClusters].map(hub.statusOf));
    return statuses.every(({ display }) => display?.state === state);
  };
  return until("the state", isShown, STALE_AFTER_MS).then(
    () => performance.now() - startedAt,
    () => Infinity,
  );
}

async function mendingTimes(hub: StockHub) {
  const drift = await msUntilShown(hub, "drift", "Modified");
  await msUntilShown(hub, "ready", undefined);
  const missing = await msUntilShown(hub, "missing", "Modified");
  await msUntilShown(hub, "ready", undefined);
  await hub.commit("db", 2);
  await hub.given("db", "a0");
  await hub.untilAtRest();
  const failedApply = await msUntilShown(hub, "failedApply", "ErrApplied");
  for (const cluster of Object.keys(CLUSTERS)) await hub.report("db", cluster);
  return { drift, missing, failedApply };
}

/** The deployments' specs and labels at each step of a rollout whose canary fails and heals. */
async function rolloutSteps(hub: StockHub, namespace: string): Promise<string> {
  const steps: unknown[] = [];
  const note = async () => {
    await hub.untilAtRest(500);
    for (const cluster of Object.keys(CLUSTERS)) {
      const { metadata, spec } = await hub.stored("web", cluster);
      steps.push([metadata.labels, spec]);
    }
  };
  await hub.commit("web", 2, STAGED).then(note);
  await hub.report("web", "a0", "notReady").then(note);
  await hub.commit("web", 3, STAGED).then(note);
  for (const cluster of Object.keys(CLUSTERS)) await hub.report("web", cluster).then(note);
  return JSON.stringify(steps).replaceAll(namespace, "");
}

/** In how many rounds Fleet's gauge is wrong at rest, when Rollcall gets each change a second late. */
async function wrongGauges(hub: StockHub, namespace: string, other: OtherController, rollcall?: Running) {
  let wrong = 0;
  for (let round = 0; round < LATE_ROUNDS; round++) {
    rollcall?.signal("SIGSTOP");
    await hub.report("web", "p0", round % 2 ? "ready" : "notReady");
    await sleep(1000);
    rollcall?.signal("SIGCONT");
    await hub.untilAtRest();
    if ((await other.gauge("fleet_bundle_ready", namespace, "web")) !== 2 + (round % 2)) wrong++;
  }
  return wrong;
}

/** Kills Rollcall while a deployment recovers and fails again. Whether a status then calls it ready. */
async function isTooReadyAfterKill(hub: StockHub, rollcall: Running | undefined, afterMs: number): Promise<boolean> {
  await hub.report("web", "p0", "notReady");
  await hub.untilAtRest(500);
  await hub.report("web", "p0", "ready");
  await Promise.all([sleep(afterMs).then(() => rollcall?.stop("SIGKILL")), hub.report("web", "p0", "notReady")]);
  // Fleet is 3 s late on a GitRepo.
  await hub.untilAtRest(3500);
  const statuses = await Promise.all(
    [hub.bundle("web"), hub.gitRepo(), hub.cluster("p0"), hub.allClusters].map(hub.statusOf),
  );
  const tooReady = statuses.filter(
    ({ summary, conditions }) =>
      summary.ready === summary.desiredReady || conditions.find(({ type }) => type === "Ready").status === "True",
  );
  for (const status of tooReady) console.error(`Too ready after a kill at ${afterMs} ms:`, JSON.stringify(status));
  return tooReady.length > 0;
}

export async function check(sandbox: TestSandbox, mode: Mode, other: OtherController) {
  const namespace = `check-${mode}`;
  const hub = await stockHub(sandbox, namespace, CLUSTERS);
  await Promise.all([hub.rollOut("web", 1, STAGED), hub.rollOut("db", 1)]);
  return inMode(sandbox, mode, async (start) => {
    let rollcall = await start(namespace);
    const times = await mendingTimes(hub);
    const steps = await rolloutSteps(hub, namespace);
    const gauges = await wrongGauges(hub, namespace, other, rollcall);

    // A restart is a rebuild of every object, as a resync is. One deployment is not ready, so that the wordings differ.
    await hub.report("web", "p0", "notReady");
    await hub.untilAtRest(3500);
    const before = await hub.versions();
    const log = (await rollcall?.stop())?.stderr ?? "";
    rollcall = await start(namespace);
    await sleep(2000);
    const writesAtRest = (await hub.versions()).filter((version) => !before.includes(version)).length;

    let tooReady = 0;
    for (let kill = 0; kill < (rollcall ? KILLS : 0); kill++) {
      if (await isTooReadyAfterKill(hub, kill > 0 ? await start(namespace) : rollcall, kill * 15)) tooReady++;
    }
    return { ...times, steps, gauges, writesAtRest, tooReady, yields: log.match(/keeps replacing/g)?.length ?? 0 };
  });
}
