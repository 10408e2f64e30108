// A takeover's Holds, for tests and benchmarks that make them in Rollcall's place.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOLD_CRD } from "../../lib/views/takeover/crd.ts";
import type { Json, TestSandbox } from "./sandbox.ts";

export const holdOf = (part: string) => ({
  apiVersion: "takeover.kube-rollcall.io/v1",
  kind: "Hold",
  metadata: { name: part },
});

export const bindingOf = (part: string, plural: string) => ({
  apiVersion: "admissionregistration.k8s.io/v1beta1",
  kind: "MutatingAdmissionPolicyBinding",
  metadata: { name: `rollcall-${part}.${plural}` },
});

/** A server that meets a policy before the CRD of its parameter takes up to 30 s to look again. */
export async function installHoldCrd(sandbox: TestSandbox) {
  const file = join(sandbox.folder, "hold-crd.json");
  writeFileSync(file, JSON.stringify(HOLD_CRD));
  await sandbox.installCrds([file]);
}

/** As Rollcall does. */
export async function createHold(sandbox: TestSandbox, part: string, plural: string, spec: Json) {
  const { apiVersion, kind, metadata } = await sandbox.get(bindingOf(part, plural));
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  await sandbox.apply({ ...holdOf(part), metadata: { name: part, ownerReferences }, spec });
}
