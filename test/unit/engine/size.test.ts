import { expect, test } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../lib/adapters/memory/store.ts";
import { refOf } from "../../../lib/core/objects.ts";
import { systemClock } from "../../../lib/engine/clock.ts";
import { encodeMessage } from "../../../lib/engine/message.ts";
import { spacedUntil, spend } from "../../../lib/engine/pass/size.ts";
import { ClusterError } from "../../../lib/engine/ports.ts";
import { select } from "../../../lib/engine/selection.ts";
import { createWorker } from "../../../lib/engine/worker.ts";
import { fleetStatus } from "../../../lib/systems/fleet/index.ts";
import { workspace } from "../../support/live-fleet.ts";
import type { Json } from "../../support/sandbox.ts";

const MB = 1_000_000;
const FIVE_MINUTES = 300_000;

test("under sustained change a large object is written at most 100 MB in any five minutes, and never freezes", () => {
  const state = {};
  const writes: number[] = [];
  for (let now = 0; now < 4 * FIVE_MINUTES; now = spacedUntil(state, now + 100) ?? now + 100) {
    spend(state, 1.5 * MB, now);
    writes.push(now);
  }
  const busiest = Math.max(
    ...writes.map((start) => writes.filter((at) => at >= start && at < start + FIVE_MINUTES).length),
  );
  expect(busiest * 1.5).toBeLessThanOrEqual(100);
  expect(Math.max(...writes.slice(1).map((at, index) => at - (writes[index] as number)))).toBeLessThan(10_000);
});

test("changes ten seconds apart are never put off", () => {
  const state = {};
  for (let now = 0; now < 4 * FIVE_MINUTES; now += 10_000) {
    expect(spacedUntil(state, now)).toBeUndefined();
    spend(state, 1.5 * MB, now);
  }
});

test("detail that was shed comes back at the next rebuild once the server takes it", async () => {
  const [cluster, fleet] = [new MemoryCluster(), workspace("ws")];
  for (const object of fleet.all(3, 1)) cluster.apply(object);
  let refusing = true;
  const patch = cluster.patch.bind(cluster);
  cluster.patch = async (kind, name, body, ...rest) => {
    if (refusing && JSON.stringify(body).includes('["ws/c')) throw new ClusterError("TooLarge", "too large");
    return patch(kind, name, body, ...rest);
  };
  const selection = select([fleetStatus], { write: true });
  const worker = createWorker({
    system: fleetStatus,
    selection,
    cluster,
    store: new MemoryStore(),
    clock: systemClock,
    report() {},
  });
  const message = { target: refOf(fleet.gitRepo()), rebuild: true, changed: [] };
  const rebuild = () => worker(encodeMessage(fleetStatus.name, message).map((sent) => ({ ...sent, id: "1" })));
  const detail = () => (cluster.objects()[0] as Json).status.resources[0].perClusterState;

  await rebuild();
  expect(detail()).toEqual({});
  refusing = false;
  await rebuild();
  expect(detail()).toEqual({ ready: ["ws/c0", "ws/c1", "ws/c2"] });
});
