// Two warm workers, each with a cache of its own, share one store. The simulation seldom draws this order of messages.
import { expect, test } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { refOf } from "../../../../lib/core/objects.ts";
import { systemClock } from "../../../../lib/engine/clock.ts";
import { encodeMessage } from "../../../../lib/engine/message.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { createWorker } from "../../../../lib/engine/worker.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { BUNDLE } from "../../../../lib/systems/fleet/kinds.ts";
import { readiness, workspace } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";
import type { Json } from "../../../support/sandbox.ts";
import { NOW_MS } from "./support.ts";

test("a late message does not bring back a worker's copy of a recovery that has since failed", async () => {
  const fleet = workspace("ws", NOW_MS);
  const [bundle, deployment] = [fleet.bundle("b0"), fleet.deployment("b0", "c0")];
  const clock = { ...systemClock, now: () => NOW_MS };
  const [cluster, store] = [new MemoryCluster(clock), new MemoryStore()];
  for (const object of fleet.all(2, 1)) cluster.apply(object);
  const selection = select([fleetStatus], { write: true });
  const [first, second] = [1, 2].map(() => {
    const work = createWorker({ system: fleetStatus, selection, cluster, store, clock, report: () => {} });
    return (target: Json, ...changed: Json[]) => {
      const messages = encodeMessage(fleetStatus.name, { target: refOf(target), rebuild: !changed[0], changed });
      return work(messages.map((message) => ({ ...message, id: "1" })));
    };
  });
  const report = (ready: boolean) => {
    cluster.apply(edited(deployment, readiness(ready)));
    return { ...refOf(deployment), resourceVersion: cluster.version };
  };
  report(false);
  await first(bundle);

  const recovery = report(true);
  await first(fleet.cluster("c0"), recovery);
  await second(bundle, report(false));
  await first(bundle, recovery);

  expect((await cluster.get(BUNDLE, bundle.metadata))?.status).toMatchObject({ summary: { ready: 1, notReady: 1 } });
});
