// Whether each part is held, by a live Hold and by policies that match this release.

import type { Part } from "../../core/system.ts";
import { isFields, sameValue, timestamp } from "../../core/values.ts";
import { someOf } from "../../core/words.ts";
import { type Cluster, failedWith } from "../../engine/ports.ts";
import type { Selection } from "../../engine/selection.ts";
import { canTakeOver, expiryOf, HOLD, type Hold } from "../../engine/takeover/hold.ts";
import { readPolicy, readTakeover, servedPolicyVersion } from "../../engine/takeover/policies.ts";
import { serverHolds } from "../../engine/takeover/trial.ts";
import { POLICY_NEEDS } from "../takeover/index.ts";
import { policySpec } from "../takeover/policy.ts";
import { type Diagnosis, note, ok, problem, warning } from "./diagnosis.ts";

interface Scope {
  readonly selection: Selection;
  readonly nowMs: number;
}

/** The server fills in defaults elsewhere in a policy's spec. */
const COMPARED = ["failurePolicy", "paramKind", "matchConditions", "mutations"];

async function checkPolicies(cluster: Cluster, { name, owns }: Part): Promise<Diagnosis[]> {
  const remedy = `Apply the manifests of rollcall takeover --only ${name} again, with the flags that you gave it.`;
  const findings: Diagnosis[] = [];
  for (const owned of owns) {
    const [stored, wanted] = [(await readPolicy(cluster, name, owned))?.spec, policySpec(owned)];
    if (!isFields(stored)) {
      findings.push(
        problem(`${name} is taken over, but has no policy with a binding for ${owned.kind.plural}.`, remedy),
      );
    } else if (!COMPARED.every((key) => sameValue(stored[key], wanted[key]))) {
      findings.push(
        problem(`The policy of ${name} for ${owned.kind.plural} does not match this release's fields.`, remedy),
      );
    }
  }
  return findings;
}

function checkHold({ name }: Part, hold: Hold | undefined, { selection, nowMs }: Scope): Diagnosis {
  if (!hold) {
    const level = selection.write.has(name) ? warning : note;
    return level(`${name} is not held: Rollcall has yet to create its Hold.`, `Run Rollcall with --write=${name}.`);
  }
  const until = timestamp(expiryOf(hold));
  if (expiryOf(hold) <= nowMs) {
    const remedy = `See the log of the Rollcall that writes ${name}, or hand back by deleting the manifests.`;
    return problem(`${name} is not held: its Hold ran out at ${until}.`, remedy);
  }
  const { namespaces, letGo } = hold.spec;
  if (namespaces.length > 1) {
    const message = `${name} is not held: the takeover covers ${namespaces.join(", but Rollcall watches ")}.`;
    return problem(message, "Give takeover and run the same -n.");
  }
  const but = letGo.length > 0 ? `, but for ${someOf(letGo, 3)}` : "";
  return ok(`${name} is held${namespaces[0] ? ` in namespace ${namespaces[0]}` : ""} until ${until}${but}.`);
}

/** Undefined if the part is not taken over. */
async function checkPart(cluster: Cluster, part: Part, scope: Scope): Promise<Diagnosis[] | undefined> {
  const takeover = await readTakeover(cluster, part);
  if (!takeover) return undefined;
  const { hold } = takeover;
  const state = checkHold(part, hold, scope);
  try {
    const faults = await checkPolicies(cluster, part);
    if (faults.length > 0) return state.level === "ok" ? faults : [state, ...faults];
    if (hold && state.level === "ok" && (await serverHolds(cluster, part, hold)) === false) {
      const remedy =
        "An API server takes up to 30 s to act on new manifests. After that, apply those of rollcall takeover again.";
      return [
        problem(`${part.name} has a live Hold and its policy, yet the server lets another writer through.`, remedy),
      ];
    }
    return [{ ...state, message: `${state.message} Its policy matches this release.` }];
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    return [state, note(`The policy of ${part.name} was not tried.`, "Run doctor as the user that writes it.")];
  }
}

const UNREADABLE = Symbol("unreadable");
const UPGRADE_STEPS =
  "Apply the manifests of rollcall takeover again, with the flags that you gave it, or upgrade the chart. Then run kubectl delete lease,role,rolebinding -n kube-system -l app.kubernetes.io/component=takeover.";

/** The kind of the parameter of a part's bound policy, if this user can see one. */
async function parameterKind(cluster: Cluster, { name, owns: [owned] }: Part): Promise<unknown> {
  try {
    const spec = owned && (await readPolicy(cluster, name, owned))?.spec;
    return isFields(spec) && isFields(spec.paramKind) ? spec.paramKind.kind : undefined;
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    return UNREADABLE;
  }
}

async function notHeld(cluster: Cluster, parts: readonly Part[]): Promise<Diagnosis[]> {
  const kinds = await Promise.all(parts.map((part) => parameterKind(cluster, part)));
  const namesWith = (...wanted: unknown[]): string =>
    parts.flatMap(({ name }, index) => (wanted.includes(kinds[index]) ? name : [])).join(", ");
  const [outdated, broken, absent] = [namesWith("Lease"), namesWith(HOLD.kind), namesWith(undefined, UNREADABLE)];
  const findings: Diagnosis[] = [];
  if (outdated) {
    const message = `The takeover of ${outdated} is from an earlier release. Nothing renews its Leases, so it lets go, and Rollcall only mends.`;
    findings.push(warning(message, UPGRADE_STEPS));
  }
  if (broken) {
    const message = `The policies of ${broken} hold nothing: their CRD, their roles or their duration is gone.`;
    findings.push(problem(message, "Apply the manifests of rollcall takeover again."));
  }
  if (absent) {
    const remedy = (await servedPolicyVersion(cluster))
      ? "Rollcall mends without one. To keep its corrections beside a stock controller, apply the manifests of rollcall takeover."
      : `Rollcall mends without one. This server cannot do a takeover. ${POLICY_NEEDS}`;
    const unseen = kinds.includes(UNREADABLE) ? ", or by one that this user may not read" : "";
    findings.push(note(`Not held by a takeover${unseen}: ${absent}.`, remedy));
  }
  return findings;
}

export async function checkTakeover(
  cluster: Cluster,
  parts: readonly Part[],
  scope: Scope,
): Promise<{ findings: Diagnosis[]; held: Part[] }> {
  const candidates = parts.filter(canTakeOver);
  const results = await Promise.all(candidates.map((part) => checkPart(cluster, part, scope)));
  const without = candidates.filter((_, index) => !results[index]);
  return {
    findings: [...results.flatMap((findings) => findings ?? []), ...(await notHeld(cluster, without))],
    held: candidates.filter((_, index) => results[index]?.[0]?.level === "ok"),
  };
}
