// What a Flux object says of itself, before its source and its dependencies are looked at.
import { byCondition, deletion, isFalse, isTrue, pauseInSpec, staleness } from "../../core/findings.ts";
import { findCondition } from "../../core/schema.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { type FluxObject, HELM_RELEASE, HELM_REPOSITORY, KUSTOMIZATION } from "./kinds.ts";

export const DEPENDENCY_NOT_READY = "DependencyNotReady";

/** The commit in `main@sha1:HEX`, or in the `main/HEX` of older releases. A digest or a chart's version stays whole. */
function plainRevision(revision: string): string | undefined {
  return /(?:(?:^|@)sha1:|\/)([\da-f]{40})$/.exec(revision)?.[1] ?? (revision || undefined);
}

/** What runs or is stored. An object that is not ready is told with what it has tried, which is what is wrong. */
export function revisionOf({ raw, status }: FluxObject, isReady: boolean): string | undefined {
  const { artifact, history, lastAppliedRevision, lastAppliedOriginRevision, lastAttemptedRevision } = status;
  const runs = raw.kind === HELM_RELEASE.kind ? (history[0]?.chartVersion ?? "") : lastAppliedRevision;
  if (!isReady && lastAttemptedRevision !== runs) return plainRevision(lastAttemptedRevision);
  // A source that cannot fetch has failed at no revision: its artifact is the last good one.
  return plainRevision(lastAppliedOriginRevision || runs || (isReady ? artifact.revision : ""));
}

function readyVerdict({ raw, spec, status }: FluxObject, ready: Verdict): Verdict {
  const drift = findCondition(status.conditions, "Drifted");
  if (drift && isTrue(drift) && /^(?:enabled|warn)$/.test(spec.driftDetection.mode))
    return byCondition("drifted", drift);
  if (raw.kind !== KUSTOMIZATION.kind || spec.wait || spec.healthChecks.length > 0) return { ...ready, state: "Ready" };
  const message = `${ready.message}; it is only known to be applied, since it has neither spec.wait nor spec.healthChecks`;
  return { ...ready, state: "Applied", message };
}

export function haltOf({ raw }: FluxObject): Verdict | undefined {
  return deletion(raw) ?? pauseInSpec(raw);
}

export function ownVerdict(object: FluxObject): Verdict {
  const { raw, spec, status } = object;
  if (raw.kind === HELM_REPOSITORY.kind && spec.type === "oci") {
    return plainVerdict("ready", "Ready", "an OCI repository has no status: its charts are fetched from it directly");
  }
  const [ready, stalled, reconciling] = ["Ready", "Stalled", "Reconciling"].map((type) =>
    findCondition(status.conditions, type),
  );
  if (stalled && isTrue(stalled)) return byCondition("failed", stalled);
  if (!ready) return plainVerdict("waiting", "NotReconciled", "Flux has not reported on it");
  if (!isTrue(ready)) {
    // A failure can leave observedGeneration behind, so it is read only afterwards.
    const hasFailed = isFalse(ready) && ready.reason !== "Progressing" && ready.reason !== DEPENDENCY_NOT_READY;
    return byCondition(hasFailed ? "failed" : "waiting", ready, "NotReady");
  }
  return (
    staleness(raw, status.observedGeneration, ready.observedGeneration) ??
    (reconciling && isTrue(reconciling)
      ? byCondition("waiting", reconciling)
      : readyVerdict(object, byCondition("ready", ready)))
  );
}
