import fc from "fast-check";
import { expect, test } from "vitest";
import { HEALTHS } from "../../../../lib/core/health.ts";
import { status } from "../../../../lib/index.ts";
import { BUILT_IN } from "../../../../lib/systems/any-kind/built-in.ts";
import {
  application,
  applicationSet,
  capi,
  conditions,
  crdOf,
  gitRepository,
  helmRelease,
  kiln,
  kustomization,
  nodePool,
} from "../../../support/kinds.ts";
import { expectVerdict, itemOf } from "../../../support/verdicts.ts";

function object(groupKind: string, status?: unknown, spec?: object) {
  const [kind, ...group] = groupKind.split(".");
  return {
    apiVersion: [group.join("."), "v1"].filter(Boolean).join("/"),
    kind,
    metadata: { name: "x", generation: 1 },
    spec,
    status,
  };
}
const saying = (...written: string[]) => ({ conditions: conditions(...written) });
const [GATEWAY, ROUTE] = ["Gateway", "HTTPRoute"].map((kind) => `${kind}.gateway.networking.k8s.io`);
const parents = (name: string, ...written: string[]) => ({
  parents: [{ parentRef: { kind: "Gateway", name }, ...saying(...written) }],
});
const EDGE = { parentRefs: [{ name: "edge" }] };
const RAN = { lastScheduleTime: "2026-03-06T11:00:00Z" };
const CRASHING = { name: "web", state: { waiting: { reason: "CrashLoopBackOff" } } };

test.each([
  [
    "waiting/Running",
    "1 of 3 completions, 1 active",
    object("Job.batch", { active: 1, succeeded: 1 }, { completions: 3 }),
  ],
  ["failed/DeadlineExceeded", '"final":true', object("Job.batch", saying("Failed=True/DeadlineExceeded"))],
  ["waiting/Suspended", "spec.suspend", object("CronJob.batch", RAN, { suspend: true })],
  [
    "failed/LastRunFailed",
    "without success",
    object("CronJob.batch", { ...RAN, lastSuccessfulTime: "2026-03-06T10:01:00Z" }),
  ],
  ["ready/Scheduled", "succeeded", object("CronJob.batch", { ...RAN, lastSuccessfulTime: "2026-03-06T11:01:00Z" })],
  ["ready/Succeeded", "ended well", object("Pod", { phase: "Succeeded", ...saying("Ready=False") })],
  ["failed/Failed", "Evicted", object("Pod", { phase: "Failed", reason: "Evicted" })],
  ["failed/CrashLoopBackOff", "container web", object("Pod", { phase: "Running", containerStatuses: [CRASHING] })],
  ["unknown/NodeStatusUnknown", "Ready=Unknown", object("Node", saying("Ready=Unknown/NodeStatusUnknown"))],
  ["failed/DiskPressure", "True", object("Node", saying("Ready=True", "DiskPressure=True"))],
  ["failed/Lost", "Lost", object("PersistentVolumeClaim", { phase: "Lost" })],
  ["ready/Exists", "LoadBalancer", object("Service", { loadBalancer: {} }, { type: "ClusterIP" })],
  ["waiting/NoAddress", "no address", object("Ingress.networking.k8s.io", { loadBalancer: {} })],
  ["ready/Active", "Active", object("Namespace", { phase: "Active" })],
  [
    "failed/KindConflict",
    "NamesAccepted",
    object("CustomResourceDefinition.apiextensions.k8s.io", saying("NamesAccepted=False/KindConflict")),
  ],
  [
    "failed/MissingEndpoints",
    "False",
    object("APIService.apiregistration.k8s.io", saying("Available=False/MissingEndpoints")),
  ],
  [
    "failed/FailedGetResourceMetric",
    "ScalingActive",
    object(
      "HorizontalPodAutoscaler.autoscaling",
      saying("AbleToScale=True", "ScalingActive=False/FailedGetResourceMetric"),
    ),
  ],
  [
    "ready/ScalingActive",
    "True",
    object(
      "HorizontalPodAutoscaler.autoscaling",
      saying("AbleToScale=True", "ScalingActive=True", "ScalingLimited=True"),
    ),
  ],
  ["waiting/NotReported", "Programmed", object(GATEWAY, saying("Accepted=True"))],
  [
    "failed/Conflicted",
    "listener https",
    object(GATEWAY, {
      ...saying("Accepted=True", "Programmed=True"),
      listeners: [{ name: "https", ...saying("Conflicted=True") }],
    }),
  ],
  ["ready/Accepted", "Gateway edge", object(ROUTE, parents("edge", "Accepted=True"), EDGE)],
  ["waiting/NotReported", "Gateway edge", object(ROUTE, parents("other", "Accepted=True"), EDGE)],
  ["ready/Exists", "no health", object("Role.rbac.authorization.k8s.io")],
  ["ready/Exists", "no health", kiln("north"), crdOf(kiln(""), [], { properties: { spec: {} } })],
  ["unknown/NoEvidence", "no status", kiln("north"), crdOf(kiln(""), [], { properties: { status: {} } })],
  ["unknown/NoEvidence", "no status", kiln("north"), crdOf(kiln(""))],
])("%s: %s", expectVerdict);

test("a rule outranks what Kubernetes documents, and is refused for a kind whose status Rollcall writes", async () => {
  const rules = "- {apiVersion: batch/v1, current: status.active > 0}";
  expect(await itemOf([object("Job.batch", { active: 1 })], { rules })).toMatchObject({ health: "ready" });
  await expect(status([], { rules: "\n- {apiVersion: apps/v1, kind: Deployment, current: true}" })).rejects.toThrow(
    "rules:2: Rollcall writes the status of a Deployment",
  );
});

const KEYS =
  `conditions type status reason message observedGeneration lastTransitionTime phase state health ready replicas
  readyReplicas error sync resources history operationState parents parentRef listeners loadBalancer ingress artifact
  helmChart containerStatuses active lastScheduleTime nodeRef version constructor __proto__ toString`.split(/\s+/);
const WORDS = [
  "Ready",
  "True",
  "False",
  "Failed",
  "Available",
  "Accepted",
  "Synced",
  "constructor",
  "",
  "2026-03-06T12:00:00Z",
];
const { anything } = fc.letrec((tie) => ({
  anything: fc.oneof(
    { maxDepth: 4, depthSize: "large" },
    fc.oneof(fc.constantFrom(...WORDS, null, true, -1, 0, 3, 1.5, 1e300), fc.string({ unit: "binary" })),
    fc.array(tie("anything"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie("anything"), { maxKeys: 6 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie("anything"), { maxKeys: 6 }),
  ),
}));
const EVERY_KIND = [
  ...[...BUILT_IN.keys(), "Pod", GATEWAY, ROUTE, "Loom.ruled.example"].map((kind) => object(kind, undefined, EDGE)),
  ...[kiln("north"), application("till", "lisbon", {}, "till"), applicationSet("till"), nodePool("general")],
  ...[gitRepository(), kustomization("apps"), helmRelease("queue")],
  ...[capi("Cluster", "arles"), capi("MachineDeployment", "general"), capi("Machine", "m1")],
];

test("a status of any shape gives a verdict, for every kind", async () => {
  const rules = "- {apiVersion: ruled.example/v1, current: status.ready, message: status.message}";
  const gives = fc.asyncProperty(anything, fc.boolean(), async (shape, isMerged) => {
    const objects = EVERY_KIND.map((one) => ({
      ...one,
      status: isMerged ? { ...one.status, ...Object(shape) } : shape,
    }));
    const { items } = await status(JSON.parse(JSON.stringify(objects)), { allKinds: true, rules });
    expect(items).toHaveLength(EVERY_KIND.length);
    for (const { health, state, message } of items) {
      expect([HEALTHS.includes(health), typeof state, typeof message]).toEqual([true, "string", "string"]);
    }
  });
  await fc.assert(gives, { seed: 27, numRuns: 300 });
});
