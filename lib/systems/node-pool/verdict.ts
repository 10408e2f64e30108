// The verdict of HyperShift's NodePool. Only its conditions carry a generation.
import * as z from "zod";
import { byCondition, deletion, isFalse, isTrue, staleness, suspended } from "../../core/findings.ts";
import { conditionCause } from "../../core/objections.ts";
import {
  type Condition,
  conditions,
  count,
  findCondition,
  metadata,
  optional,
  type Seen,
  struct,
  text,
} from "../../core/schema.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";

export const nodePool = z.object({
  metadata,
  spec: struct({
    clusterName: text,
    pausedUntil: text,
    replicas: count,
    autoScaling: optional(z.object({ min: count })),
  }),
  status: struct({ conditions, replicas: count, version: text }),
});
export type NodePool = Seen<z.output<typeof nodePool>>;

const VALIDATIONS = [
  "ValidReleaseImage",
  "ValidMachineConfig",
  "ValidTuningConfig",
  "ValidArchPlatform",
  "ValidPlatformImage",
  "ValidPlatformConfig",
  "ValidMachineTemplate",
  "SupportedVersionSkew",
  "UpdateManagementEnabled",
];
const UPDATES = ["UpdatingVersion", "UpdatingConfig", "UpdatingPlatformMachineTemplate"];
const PREREQUISITES = ["ValidGeneratedPayload", "AWSSecurityGroupAvailable", "IgnitionEndpointAvailable"];
/** The most telling first: `Ready` only sums the others up. */
const OF_NODES = ["AllMachinesReady", "AllNodesHealthy", "ReachedIgnitionEndpoint", "Ready"];

function isFailure(condition: Condition): boolean {
  const { type, status, reason } = condition;
  if (type === "ValidGeneratedPayload") return !status;
  if (type === "AutoscalingEnabled") return reason === "ValidationFailed";
  if (UPDATES.includes(type)) return reason === "InplaceUpgradeFailed";
  return VALIDATIONS.includes(type) && isFalse(condition);
}

/** `pausedUntil` is `true`, or a time. */
function pause({ spec: { pausedUntil } }: NodePool, nowMs: number): Verdict | undefined {
  if (/^(?:1|t|T|true|True|TRUE)$/.test(pausedUntil)) return suspended("spec.pausedUntil is true");
  const untilMs = /^\d{4}-/.test(pausedUntil) ? Date.parse(pausedUntil) : 0;
  return untilMs > nowMs ? { ...suspended(`spec.pausedUntil is ${pausedUntil}`), changesAt: untilMs } : undefined;
}

function byStatus({ raw, spec, status }: NodePool): Verdict {
  const among = (types: readonly string[]): Condition[] =>
    types.flatMap((type) => findCondition(status.conditions, type) ?? []);
  const failure = status.conditions.find(isFailure);
  if (failure) return byCondition("failed", failure, "Failed");

  const wanted = spec.autoScaling?.min ?? spec.replicas;
  const hasNoMachines = spec.autoScaling
    ? among(["AllMachinesReady"])[0]?.reason === "NotFound"
    : status.replicas === 0;
  const wantsNone = wanted === 0 && hasNoMachines;
  const unwell = wantsNone ? [] : among(OF_NODES).filter(isFalse);
  const causes = unwell.map((one) => conditionCause("waiting", "NotReady", one));
  const nodes =
    spec.autoScaling && status.replicas >= wanted
      ? counted(status.replicas, "node")
      : `${status.replicas} of ${counted(wanted, "node")}`;

  const pending = among(UPDATES).find(isTrue) ?? among(PREREQUISITES).find(isFalse);
  if (pending) return { ...byCondition("waiting", pending), causes };
  if (status.replicas < wanted) {
    const why = unwell.find(({ message }) => message)?.message;
    return { ...plainVerdict("waiting", "TooFewNodes", `${nodes} available${why ? `: ${why}` : ""}`), causes };
  }
  if (unwell[0]) return { ...byCondition("waiting", unwell[0], "NotReady"), causes: causes.slice(1) };

  const [ready] = among(["Ready"]);
  if (wantsNone ? status.conditions.length === 0 : !isTrue(ready)) {
    return plainVerdict("waiting", "NotReported", "HyperShift has not called it Ready");
  }
  const newest = status.conditions.reduce((most, one) => Math.max(most, one.observedGeneration ?? 0), 0);
  return (
    staleness(raw, wantsNone ? newest : (ready?.observedGeneration ?? 0)) ??
    plainVerdict(
      "ready",
      "Ready",
      wantsNone ? "it wants no nodes" : `${nodes} ready${status.version && ` at ${status.version}`}`,
    )
  );
}

export function nodePoolVerdict(pool: NodePool, nowMs: number): Verdict {
  return deletion(pool.raw) ?? pause(pool, nowMs) ?? byStatus(pool);
}
