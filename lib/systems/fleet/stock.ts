// Each status as Fleet's own controller words it. Rollcall writes this beside Fleet, so that neither undoes the other.
import type { Fields, KubeObject } from "../../core/objects.ts";
import { keyOf, type Ref } from "../../core/objects.ts";
import type { Stock } from "../../core/plan.ts";
import { groupBy, isFields, omitEmpty, sameValue, sortBy } from "../../core/values.ts";
import type { Lag } from "./behind.ts";
import type { ClusterDeployment } from "./cluster.ts";
import { type Deployment, STATES } from "./deployment.ts";
import { GIT_REPO, HELM_OP } from "./kinds.ts";
import { readyCondition } from "./ready.ts";
import { type Bundle, fieldAt, type Summary } from "./schemas.ts";
import { type Rollup, storedSummary } from "./summary.ts";

function itemsOf(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isFields) : [];
}

function identityOf({ apiVersion, kind, namespace, name }: Fields): string {
  return [apiVersion, kind, namespace, name].join(" ");
}

/** Fleet takes `display.state` from the entries that a summary lists, and not from its counts. */
export function listedDisplay({ display, summary }: Fields): Fields {
  const listed = itemsOf(fieldAt(summary, "nonReadyResources"));
  const state = STATES.find((candidate) => listed.some(({ bundleState }) => bundleState === candidate));
  return !isFields(display) || display.state === "WaitCheckIn" ? {} : { display: omitEmpty({ ...display, state }) };
}

/** Whether two lists differ at most in the order of items that are equal by `rankOf`. */
function differInTies(a: unknown, b: unknown, rankOf: (item: Fields) => string): boolean {
  const [first, second] = [itemsOf(a), itemsOf(b)];
  const tidy = (items: Fields[]): Fields[] => sortBy(items, identityOf);
  return sameValue(first.map(rankOf), second.map(rankOf)) && sameValue(tidy(first), tidy(second));
}

/** A source's `resources` in the stored order, where that is as good: Fleet has none for equal types and IDs. */
export function tiedResources(stored: unknown, { resources }: Fields): Fields {
  const was = fieldAt(stored, "resources");
  return resources && differInTies(was, resources, ({ type, id }) => `${type}/${id}`) ? { resources: was } : {};
}

/** A Bundle's summary in the stored order, where that is as good: Fleet has none for clusters of one name. */
export function tiedSummary(stored: unknown, summary: Summary): Summary {
  const was = fieldAt(stored, "summary", "nonReadyResources");
  const isTied = differInTies(was, summary.nonReadyResources, ({ name }) => String(name).replace(/.*\//, ""));
  return isTied ? { ...summary, nonReadyResources: itemsOf(was) } : summary;
}

/** Whether the stored keys are the true ones, each maybe several times. */
export function hasSameKeys(stored: unknown, truth: unknown): boolean {
  const [was, is] = [stored, truth].map((keys) => [...new Set(itemsOf(keys).map(identityOf))].sort());
  return sameValue(was, is);
}

/** On a Bundle, Fleet judges a deployment as if it had been given the newest version. */
export function asIfReleased(deployment: Deployment, lag?: Lag): Deployment {
  const { isHeld, isRefused, quotesInstall } = deployment.staged;
  if (!isHeld && !lag?.counts) return deployment;
  return {
    ...deployment,
    state: isRefused ? "ErrApplied" : "WaitApplied",
    message: quotesInstall ? "" : deployment.message,
  };
}

/** Fleet counts a GitRepo or HelmOp as ready on a cluster once any of its deployments is. */
export function readyIfAny(
  deployments: readonly Pick<ClusterDeployment, "state" | "owner">[],
  exists: (owner: Ref) => boolean,
): Fields {
  const owners = deployments.flatMap(({ state, owner }) => (state === "Ready" && owner && exists(owner) ? owner : []));
  const countOf = (kind: string): number =>
    groupBy(
      owners.filter((owner) => owner.kind === kind),
      keyOf,
    ).size;
  return { readyGitRepos: countOf(GIT_REPO.kind), readyHelmOps: countOf(HELM_OP.kind) };
}

/** `released` gives the Bundle's status from deployments that are `asIfReleased`. */
export function stockBundle(
  { raw, status }: Bundle & { raw: KubeObject },
  released: () => Rollup,
  nowMs: number,
): Stock {
  return {
    wording() {
      const rollup = released();
      const summary = tiedSummary(raw.status, rollup.summary);
      const fields = { ...rollup.fields, summary: storedSummary(summary) };
      const Ready = readyCondition(status.conditions, summary, "Cluster", nowMs);
      return { fields: { ...fields, ...listedDisplay(fields) }, conditions: { Ready } };
    },
  };
}

/** Fleet v0.13 and later leaves the keys out, and earlier ones repeat them. */
export function stockResourceKey({ status }: KubeObject): Stock {
  const stored = fieldAt(status, "resourceKey");
  return {
    wording: ({ fields }) =>
      sameValue(stored, undefined) || hasSameKeys(stored, fields?.resourceKey)
        ? { fields: { resourceKey: stored } }
        : {},
  };
}

export function stockSource({ status }: KubeObject): Stock {
  return { wording: ({ fields = {} }) => ({ fields: { ...fields, ...tiedResources(status, fields) } }) };
}

/** Of a Cluster or a group. Fleet writes these in a few milliseconds, from its cache. */
export function stockCounts(quirk: () => Fields = () => ({})): Stock {
  return {
    isQuicker: true,
    wording: ({ fields = {} }) => ({ fields: { ...fields, ...listedDisplay(fields), ...quirk() } }),
  };
}
