import { expect, test } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../lib/adapters/memory/store.ts";
import { systemClock } from "../../../lib/engine/clock.ts";
import { ClusterError } from "../../../lib/engine/ports.ts";
import { LEASE, leaseName } from "../../../lib/engine/takeover/hold.ts";
import { renewalTarget, renewLease } from "../../../lib/engine/takeover/renewal.ts";
import type { Json } from "../../support/sandbox.ts";

test.each([
  ["is no fault if the part has just been handed back", true, []],
  ["is told while the Lease is still there", false, ["warn"]],
])("a renewal that fails %s", async (_, isHandedBack, levels) => {
  const cluster = new MemoryCluster();
  const lease = cluster.apply({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: leaseName("lamps") });
  cluster.patch = async () => {
    if (isHandedBack) await cluster.delete(LEASE, lease);
    throw new ClusterError("Conflict", "refused");
  };
  const reported: string[] = [];
  const report = ({ level }: Json) => reported.push(level);
  const context = { system: "lighting", cluster, store: new MemoryStore(), clock: systemClock, report };

  await renewLease(context, { name: "lamps", owns: [] } as Json, renewalTarget("lamps", undefined));

  expect(reported).toEqual(levels);
});
