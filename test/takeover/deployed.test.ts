// The Hold on the deployed paths: `watch` with `work` on moto, and the Lambda handlers.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { handler as fleetStatus } from "../../functions/fleet-status/handler.ts";
import { handler as watcher } from "../../functions/watcher/handler.ts";
import { createCluster } from "../../lib/adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../../lib/adapters/kube/kubeconfig.ts";
import { MemoryStore } from "../../lib/adapters/memory/store.ts";
import { systemClock } from "../../lib/engine/clock.ts";
import { spawnCli } from "../support/cli.ts";
import { holdOf, installHoldCrd } from "../support/holds.ts";
import { contextFor, sqsEvent } from "../support/lambda.ts";
import { type Moto, startMoto } from "../support/moto.ts";
import { groupsOf, installRoles } from "../support/roles.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { HOLD_SECONDS, smallFleet, takeOver, untilHoldEnds } from "./rig.ts";

const sandbox = useSandbox({
  crds: crdFiles("fleet"),
  users: { watcher: ["rollcall:read:bundle"], worker: groupsOf("bundle") },
});
const kubeconfigOf = (user: string) => sandbox.kubeconfigFor({ token: sandbox.tokens[user] });

let moto: Moto;
beforeAll(async () => {
  [moto] = await Promise.all([startMoto(), installRoles(sandbox, "bundle"), installHoldCrd(sandbox)]);
  await moto.createStorage("takeover");
});
afterAll(() => moto?.stop());

test("watch and work hold a part, and a blocked queue hands it back within one Hold", async () => {
  const fleet = await smallFleet(sandbox, "queue");
  await takeOver(sandbox, "--only=bundle");
  const shared = ["--table=takeover", "--cluster-name=hub", "--only=bundle"];
  const processes = [
    spawnCli(["watch", ...shared], { kubeconfig: kubeconfigOf("watcher"), env: moto.env() }),
    spawnCli(["work", "--write", "--concurrency=1", ...shared], {
      kubeconfig: kubeconfigOf("worker"),
      env: moto.env(),
    }),
  ];
  onTestFinished(async () => void (await Promise.all(processes.map(({ stop }) => stop("SIGKILL")))));
  await expect.poll(fleet.held).toBe(true);
  const stock = fleet.startStock();
  expect((await stock.send()).display.readyClusters).toBe("2/2");

  moto.down.add("sqs");
  await processes[0].logged(/keeps trying/);
  await untilHoldEnds(sandbox, "bundle");
  expect((await stock.send()).display.readyClusters).toBe("9/9");
});

test("the handlers hold a part with a clock that is ahead, and failing functions hand it back and raise the alarm's metric", async () => {
  const fleet = await smallFleet(sandbox, "lambda");
  await takeOver(sandbox, "--only=bundle");
  const reports: Json[] = [];
  const runtimeOf = (user: string, aheadMs: number) => ({
    cluster: createCluster(connectByKubeconfig({ kubeconfig: kubeconfigOf(user) })),
    clock: { ...systemClock, now: () => Date.now() + aheadMs },
    choice: { only: ["bundle"], write: ["bundle"] },
    store,
    services: {},
    report: (report: Json) => void reports.push(report),
  });
  const store = new MemoryStore();
  const work = fleetStatus.on(runtimeOf("worker", 400_000));
  let [failing, invocations] = [false, Promise.resolve<unknown>(undefined)];
  const send = async (messages: readonly Json[]) => {
    const event = sqsEvent(Object.fromEntries(messages.map(({ body }, index) => [index, body])));
    invocations = invocations.then(() => failing || work(event, contextFor()));
  };
  const stop = new AbortController();
  const runtime = runtimeOf("watcher", 0);
  // The invocation lasts until the test ends.
  const untilStopped = (ms: number, signal?: AbortSignal) => systemClock.sleep(ms, ms > 40_000 ? stop.signal : signal);
  const clock = { ...runtime.clock, sleep: untilStopped };
  const watching = watcher.on({ ...runtime, clock, queue: { send }, resyncMs: Infinity })({}, contextFor(900_000));
  onTestFinished(async () => {
    stop.abort();
    await watching;
  });

  await expect.poll(fleet.held).toBe(true);
  const stock = fleet.startStock();
  failing = true;
  await invocations;
  expect(Date.parse((await sandbox.get(holdOf("bundle"))).spec.expiresAt)).toBeLessThanOrEqual(
    Date.now() + HOLD_SECONDS * 1000,
  );
  await untilHoldEnds(sandbox, "bundle");
  expect((await stock.send()).display.readyClusters).toBe("9/9");
  await expect
    .poll(() => reports)
    .toContainEqual(expect.objectContaining({ event: "takeover-lapsed", part: "bundle" }));
});
