import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { judgeOf } from "../../../../lib/engine/verdicts.ts";
import { BUNDLE_DEPLOYMENT, GIT_REPO } from "../../../../lib/systems/fleet/kinds.ts";
import { createSystems } from "../../../../lib/systems/index.ts";
import { DEPLOYMENT, POD } from "../../../../lib/systems/rollout/kinds.ts";
import { Awaited } from "../../../../lib/views/wait/awaited.ts";
import { waitFor } from "../../../../lib/views/wait/index.ts";
import { untilSettled, waitVerdictOf } from "../../../../lib/views/wait/until-settled.ts";
import { readiness, workspace } from "../../../support/live-fleet.ts";
import { deployment, edited, pod, replicaSet } from "../../../support/rollout.ts";

const web = deployment("web");
const down = new ClusterError("Unavailable", "no connection");
const forbidden = new ClusterError("Forbidden", "forbidden");
const seconds = (count) => vi.advanceTimersByTimeAsync(count * 1000);

const clock = {
  now: () => Date.now(),
  random: () => 0,
  sleep: (ms, signal) =>
    new Promise((resolve) => {
      setTimeout(resolve, ms);
      signal.addEventListener("abort", resolve);
    }),
};

let cluster: MemoryCluster;
let reasons: string[];

beforeEach(() => {
  vi.useFakeTimers();
  reasons = [];
  cluster = new MemoryCluster(clock);
  cluster.apply(web);
});
afterEach(() => vi.useRealTimers());

const awaited = (kind, name, gate = {}) => new Awaited(judgeOf(createSystems(), kind), name, gate);

/** Resolves to the result with the first object's verdict, or to the error. */
function start(options = {}) {
  const onChange = ({ reason }) => reasons.push(reason);
  const waiting = {
    source: cluster,
    hub: "hub",
    namespace: "shop",
    nowMs: Date.now(),
    clock,
    onChange,
    timeoutMs: 300_000,
  };
  return untilSettled({ ...waiting, awaited: [awaited(DEPLOYMENT, "web")], ...options }).then(
    ({ result, items }) => ({ result, verdict: waitVerdictOf(items[0]) }),
    (error) => error,
  );
}

async function finishRollout() {
  for (const object of [replicaSet(web), pod(replicaSet(web))]) {
    cluster.apply(object);
    await seconds(5);
  }
}

test("tells each reason once, and ends when settled", async () => {
  const outcome = start();
  await seconds(5);
  await finishRollout();
  expect((await outcome).verdict).toEqual({ settled: true, reason: "Settled", message: "generation 1" });
  expect(reasons).toEqual(["RevisionPending", "PodsNotReady", "Settled"]);
});

test("does not trust a stored condition, and looks once with a timeout of 0", async () => {
  cluster.apply(edited(web, { status: { conditions: [{ type: "RolloutSettled", status: "True" }] } }));
  const outcome = await start({ timeoutMs: 0 });
  expect(outcome).toMatchObject({ result: "timedOut", verdict: { reason: "RevisionPending" } });
});

test("outlives a long outage, and the refusals of a server that has just started", async () => {
  const outcome = start();
  await seconds(1);
  const get = vi.spyOn(cluster, "get").mockRejectedValue(down);
  await seconds(120);
  get.mockRejectedValue(forbidden);
  await seconds(5);
  get.mockRestore();
  await finishRollout();
  expect((await outcome).result).toBe("ready");
  expect(reasons).toEqual(["RevisionPending", "Reconnecting", "Reconnecting", "PodsNotReady", "Settled"]);
});

test("a refusal that lasts is an error", async () => {
  const outcome = start();
  await seconds(1);
  vi.spyOn(cluster, "get").mockRejectedValue(forbidden);
  await seconds(30);
  expect(await outcome).toBe(forbidden);
});

test("a server that is unreachable from the start is an error", async () => {
  vi.spyOn(cluster, "get").mockRejectedValue(down);
  expect(await start()).toBe(down);
});

test("a request that hangs does not outlast the timeout, which gives the last real reason", async () => {
  const outcome = start();
  await seconds(1);
  vi.spyOn(cluster, "get")
    .mockRejectedValueOnce(down)
    .mockReturnValue(new Promise(() => {}));
  await seconds(299);
  expect(await outcome).toMatchObject({ result: "timedOut", verdict: { reason: "RevisionPending" } });
});

test("a passed progress deadline is final", async () => {
  const conditions = [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }];
  cluster.apply(edited(web, { status: { conditions } }));
  expect(await start()).toMatchObject({ result: "failed", verdict: { reason: "ProgressDeadlineExceeded" } });
});

test("deletion is final, and a missing object is an error", async () => {
  const outcome = start();
  await seconds(1);
  await cluster.delete(DEPLOYMENT, web);
  await seconds(1);
  expect(await outcome).toMatchObject({ result: "failed", verdict: { reason: "Deleted" } });
  expect((await start()).message).toBe("Deployment shop/web does not exist. Check its name, and -n.");
});

test("the caller's signal ends it with its own reason", async () => {
  const stop = new AbortController();
  const outcome = start({ signal: stop.signal, timeoutMs: Infinity });
  await seconds(600);
  stop.abort("enough");
  expect(await outcome).toBe("enough");
});

test("several objects must be ready at one look", async () => {
  const api = deployment("api");
  const apiPod = pod(replicaSet(api));
  for (const object of [api, replicaSet(api), apiPod]) cluster.apply(object);
  const outcome = start({ awaited: [awaited(DEPLOYMENT, "web"), awaited(DEPLOYMENT, "api")], timeoutMs: 30_000 });
  await seconds(2);
  await cluster.delete(POD, apiPod);
  await finishRollout();
  await seconds(30);
  expect(await outcome).toMatchObject({ result: "timedOut", verdict: { settled: true } });
});

describe("a fleet", () => {
  const fleet = workspace("shop");
  const last = fleet.deployment("b0", "c0");
  const onRepo = (gate = {}, more = {}) => start({ awaited: [awaited(GIT_REPO, "apps", gate)], ...more });
  const listsOf = (spy) => spy.mock.calls.filter(([kind]) => kind === BUNDLE_DEPLOYMENT).length;

  function deploy(clusters) {
    vi.setSystemTime(fleet.cluster("c0").status.agent.lastSeen);
    for (const object of fleet.all(clusters, 1)) cluster.apply(object);
    cluster.apply(edited(last, readiness(false)));
  }

  test("is listed once, then watched, and listed once more to confirm", async () => {
    deploy(30);
    const list = vi.spyOn(cluster, "list");
    const outcome = onRepo();
    await seconds(120);
    expect(listsOf(list)).toBe(1);
    cluster.apply(last);
    await seconds(1);
    expect(await outcome).toMatchObject({ result: "ready", verdict: { revision: "abc123" } });
    expect(listsOf(list)).toBe(2);
  });

  test("that may not be watched is polled, the more slowly the larger it is", async () => {
    deploy(1_000);
    vi.spyOn(cluster, "watch").mockRejectedValue(forbidden);
    const list = vi.spyOn(cluster, "list");
    const outcome = onRepo();
    await seconds(11);
    expect(listsOf(list)).toBe(3);
    cluster.apply(last);
    await seconds(5);
    expect((await outcome).result).toBe("ready");
  });

  test("is never polled beyond its own deployments", async () => {
    deploy(2);
    vi.spyOn(cluster, "watch").mockRejectedValue(forbidden);
    const list = vi.spyOn(cluster, "list");
    onRepo();
    await seconds(60);
    expect(listsOf(list)).toBeGreaterThan(30);
    expect(list.mock.calls.filter(([kind, { selector }]) => kind === BUNDLE_DEPLOYMENT && !selector)).toEqual([]);
  });

  test("is not ready because a watch lags", async () => {
    deploy(2);
    const watch = cluster.watch.bind(cluster);
    const isLate = ({ object }) => object?.metadata.namespace === "shop-c1";
    vi.spyOn(cluster, "watch").mockImplementation((kind, options, visit) =>
      watch(kind, options, (event) => isLate(event) || visit(event)),
    );
    const outcome = onRepo({}, { timeoutMs: 10_000 });
    await seconds(2);
    cluster.apply(edited(fleet.deployment("b0", "c1"), readiness(false)));
    cluster.apply(last);
    await seconds(10);
    expect((await outcome).result).toBe("timedOut");
    expect(reasons).not.toContain("Ready");
  });

  test("goes offline by time alone", async () => {
    deploy(1);
    onRepo({}, { silentAfterMs: 60_000 });
    await seconds(65);
    expect(reasons).toEqual(["NotReady", "Offline"]);
  });

  test("that moves past the commit ends the wait", async () => {
    deploy(1);
    cluster.apply(edited(fleet.gitRepo(), { status: { commit: "3f9a1c0e" } }));
    const outcome = onRepo({ commit: "3f9a1c0" });
    await seconds(2);
    cluster.apply(edited(fleet.gitRepo(), { status: { commit: "b71e42d9" } }));
    await seconds(2);
    expect(await outcome).toMatchObject({ result: "failed", verdict: { reason: "Superseded" } });
  });
});

describe("waitFor", () => {
  const options = { kubeconfig: "/nonexistent/kubeconfig" };

  test.each(["deploy", "Deployment", "deployments.apps", "sts", "ds", "hc", "kueue", "gitrepo", "HelmOp", "bundles"])(
    "knows the kind %s",
    (kind) => expect(waitFor(`${kind}/x`, options)).rejects.toThrow("Cannot read kubeconfig"),
  );

  test("leaves any other kind to the server's discovery", () =>
    expect(waitFor("kiln/x", options)).rejects.toThrow("Cannot read kubeconfig"));

  test.each([
    ["web", {}, "not of the form KIND/NAME"],
    ["deploy/web", { timeoutMs: Number.NaN }, "timeoutMs is NaN"],
    ["deploy/web", { timeoutMs: 2 ** 31 }, "timeoutMs is"],
  ])("refuses %s %j", (object, more, message) =>
    expect(waitFor(object, { ...options, ...more })).rejects.toThrow(message),
  );
});
