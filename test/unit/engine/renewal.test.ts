import { expect, test } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../lib/adapters/memory/store.ts";
import { systemClock } from "../../../lib/engine/clock.ts";
import { ClusterError } from "../../../lib/engine/ports.ts";
import { policyKinds } from "../../../lib/engine/takeover/policies.ts";
import { renewalTarget, renewHold } from "../../../lib/engine/takeover/renewal.ts";
import type { Json } from "../../support/sandbox.ts";

test.each([
  ["is no fault if the part has just been handed back", true, []],
  ["is told while the takeover is still there", false, ["warn"]],
])("a renewal that fails %s", async (_, isHandedBack, levels) => {
  const cluster = new MemoryCluster();
  const owned = { kind: { plural: "lamps" }, fields: ["lit"] };
  const annotations = { "kube-rollcall/hold-seconds": "60", "kube-rollcall/holds": "lit" };
  const [, binding] = ["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"].map((kind) =>
    cluster.apply({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind,
      metadata: { name: "rollcall-lamps.lamps", annotations },
    }),
  );
  cluster.create = async () => {
    if (isHandedBack) await cluster.delete(policyKinds("v1").binding, binding);
    throw new ClusterError("Conflict", "refused");
  };
  const reported: string[] = [];
  const report = ({ level }: Json) => reported.push(level);
  const context = { system: "lighting", cluster, store: new MemoryStore(), clock: systemClock, report };

  await renewHold(context, { name: "lamps", owns: [owned] } as Json, renewalTarget("lamps", undefined));

  expect(reported).toEqual(levels);
});
