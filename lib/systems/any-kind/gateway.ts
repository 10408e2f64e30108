// Gateway API. A route or a policy has no conditions of its own: each parent that it attaches to reports apart.
import { conditionsIn, fieldsOf } from "../../core/conventions/evidence.ts";
import { asCause, byCondition, isFalse, isTrue, staleness } from "../../core/findings.ts";
import { worstFirst } from "../../core/health.ts";
import { type Fields, type KubeObject, pathOf } from "../../core/objects.ts";
import type { Condition } from "../../core/schema.ts";
import { type Cause, plainVerdict, type Verdict } from "../../core/verdict.ts";

const GOALS = ["Accepted", "ResolvedRefs", "Programmed"];
const FAULTS = ["Conflicted", "PartiallyInvalid"];
const ON_ITS_WAY = /^(?:Pending|Waiting|NotReconciled|AddressNotAssigned|ParentNotProgrammed)$/;

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

function wordOf(value: unknown, otherwise = ""): string {
  return typeof value === "string" && value ? value : otherwise;
}

function byConditions(object: KubeObject, conditions: readonly Condition[], required: readonly string[]): Verdict {
  const goals = conditions.filter(({ type }) => GOALS.includes(type));
  const stale = staleness(object, ...goals.map(({ observedGeneration }) => observedGeneration));
  if (stale) return stale;
  const fault = conditions.find((one) =>
    GOALS.includes(one.type)
      ? isFalse(one) && !ON_ITS_WAY.test(one.reason ?? "")
      : FAULTS.includes(one.type) && isTrue(one),
  );
  if (fault) return byCondition("failed", fault);
  const pending = goals.find((one) => !isTrue(one));
  if (pending) return byCondition("waiting", pending);
  const absent = required.find((type) => !goals.some((one) => one.type === type));
  if (absent) return plainVerdict("waiting", "NotReported", `it has no condition ${absent} yet`);
  return plainVerdict("ready", "Ready", goals.map(({ type }) => `${type}=True`).join(", "));
}

/** The worst of its parts, or `otherwise` if all are ready. */
function byParts(parts: readonly Cause[], otherwise: Verdict): Verdict {
  const causes = worstFirst(parts).filter(({ health }) => health !== "ready");
  const [worst] = causes;
  if (!worst) return otherwise;
  return {
    ...plainVerdict(worst.health, worst.state, `${worst.subject}: ${worst.message}`),
    since: worst.since,
    causes: causes.slice(1),
  };
}

function gateway(object: KubeObject): Verdict {
  const own = byConditions(object, conditionsIn(object.status), ["Accepted", "Programmed"]);
  const listeners = listOf(fieldsOf(object.status).listeners).map((listener) =>
    asCause(`listener ${wordOf(listener.name)}`, byConditions(object, conditionsIn(listener), [])),
  );
  return own.health === "ready" ? byParts(listeners, own) : own;
}

/** Equal for references that differ only in the defaults that are spelt out. */
function parentName(reference: unknown, { metadata }: KubeObject): string {
  const { kind, namespace, name, sectionName, port } = fieldsOf(reference);
  const path = pathOf({ namespace: wordOf(namespace, metadata.namespace), name: wordOf(name) });
  return `${wordOf(kind, "Gateway")} ${path}${wordOf(sectionName) && ` (${sectionName})`}${typeof port === "number" ? ` port ${port}` : ""}`;
}

function attached(object: KubeObject, reports: readonly Fields[], field: string): Verdict {
  const wanted = listOf(fieldsOf(object.spec).parentRefs).map((reference) => parentName(reference, object));
  const reported = reports.map((report) =>
    asCause(parentName(report[field], object), byConditions(object, conditionsIn(report), ["Accepted"])),
  );
  const silent = plainVerdict("waiting", "NotReported", "no controller has reported on it");
  const names = new Set(reported.map(({ subject }) => subject));
  // A controller that has gone leaves its entry behind, also for a parent that the spec no longer names.
  const asked = new Set(wanted);
  const parts = [
    ...reported.filter(({ subject }) => asked.size === 0 || asked.has(subject)),
    ...wanted.filter((name) => !names.has(name)).map((name) => asCause(name, silent)),
  ];
  if (parts.length === 0) return silent;
  return byParts(
    parts,
    plainVerdict("ready", "Accepted", `Accepted=True for ${parts.map(({ subject }) => subject).join(", ")}`),
  );
}

/** Undefined for a kind that is none of Gateway API's, or that it gives no status. */
export function gatewayVerdict(object: KubeObject): Verdict | undefined {
  const { apiVersion, kind } = object;
  if (!/^gateway\.networking\.(?:x-)?k8s\.io\//.test(apiVersion)) return undefined;
  const status = fieldsOf(object.status);
  if (kind === "GatewayClass") return byConditions(object, conditionsIn(status), ["Accepted"]);
  if (kind === "Gateway" || kind.endsWith("ListenerSet")) return gateway(object);
  if (kind.endsWith("Route")) return attached(object, listOf(status.parents), "parentRef");
  return kind.endsWith("Policy") ? attached(object, listOf(status.ancestors), "ancestorRef") : undefined;
}
