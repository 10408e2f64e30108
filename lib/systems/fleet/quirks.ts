// Where Fleet's own controller is known to depart from the right result. A difference is put down to a quirk only if
// imitating that quirk gives the very value that is stored.

import { type Fields, type KubeObject, keyOf } from "../../core/objects.ts";
import { findCondition, parseObject } from "../../core/schema.ts";
import type { ObjectReader } from "../../core/system.ts";
import type { Imitation } from "../../core/upstream.ts";
import { groupBy, isFields, sameValue, sortBy } from "../../core/values.ts";
import { storedDeployments } from "./all-deployments.ts";
import { bundleStatus } from "./bundle.ts";
import { deploymentWith, ownerOf, STATES } from "./deployment.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP, LABELS } from "./kinds.ts";
import { laggingCluster, laggingGroup } from "./lag.ts";
import { readyCondition, withReady } from "./ready.ts";
import { anyObject, bundle, conditioned, leanDeployment, member } from "./schemas.ts";
import type { Rollup } from "./summary.ts";

function itemsOf(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isFields) : [];
}

function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

function identityOf({ apiVersion, kind, namespace, name }: Fields): string {
  return [apiVersion, kind, namespace, name].join(" ");
}

/** Undefined if no deployment of the Bundle is held back, so that the quirk makes no difference. */
async function asIfReleased(object: KubeObject, reader: ObjectReader): Promise<Rollup | undefined> {
  const all = await storedDeployments(object, reader, leanDeployment);
  if (all.every(({ spec }) => spec.deploymentID === spec.stagedDeploymentID)) return undefined;
  const released = all.map((item) => ({ ...item, spec: { ...item.spec, deploymentID: item.spec.stagedDeploymentID } }));
  // Only the resource key would need their resources.
  return bundleStatus(
    parseObject(bundle, object),
    released.map((item) => deploymentWith(item, [])),
    0,
  );
}

const stagedAsWanted: Imitation["imitate"] = async ({ actual, reader, status }) => {
  if (actual.kind === BUNDLE.kind) {
    const rollup = await asIfReleased(actual, reader);
    return rollup && { ...rollup.fields, ...withReady(status, rollup.ready) };
  }
  // A GitRepo copies the condition of its first Bundle that is not ready.
  const { namespace, name } = actual.metadata;
  const bundles = await reader.list(BUNDLE, conditioned, {
    namespace,
    selector: { matchLabels: { [LABELS.gitRepo]: name } },
  });
  const first = sortBy(bundles, ({ metadata }) => metadata.uid).find(
    (item) => findCondition(item.status.conditions, "Ready")?.status === "False",
  );
  const rollup = first && (await asIfReleased(first.raw, reader));
  return rollup && withReady(status, rollup.ready);
};

const readyIfAny: Imitation["imitate"] = async ({ actual, reader }) => {
  const ready = (await storedDeployments(actual, reader, leanDeployment)).filter(
    (item) => deploymentWith(item, []).state === "Ready",
  );
  const owners = groupBy(
    ready.flatMap(({ raw }) => ownerOf(raw.metadata.labels) ?? []),
    keyOf,
  );
  const counts = { readyGitRepos: 0, readyHelmOps: 0 };
  for (const [owner] of owners.values()) {
    const [kind, field] =
      owner?.kind === GIT_REPO.kind ? [GIT_REPO, "readyGitRepos" as const] : [HELM_OP, "readyHelmOps" as const];
    if (owner && (await reader.get(kind, anyObject, owner, { metadataOnly: true, optional: true }))) counts[field]++;
  }
  return counts;
};

const stateFromListed: Imitation["imitate"] = async ({ status }) => {
  const display = fieldsOf(status.display);
  const listed = itemsOf(fieldsOf(status.summary).nonReadyResources);
  const state = STATES.find((candidate) => listed.some(({ bundleState }) => bundleState === candidate));
  return display.state === "WaitCheckIn" ? undefined : { display: { ...display, state } };
};

/** Whether two lists differ only in the order of items that are equal by `rankOf`. */
function differInTies(a: unknown, b: unknown, rankOf: (item: Fields) => string): boolean {
  const [first, second] = [itemsOf(a), itemsOf(b)];
  const tidy = (items: Fields[]): Fields[] => sortBy(items, identityOf);
  return sameValue(first.map(rankOf), second.map(rankOf)) && sameValue(tidy(first), tidy(second));
}

const otherTieBreak: Imitation["imitate"] = async ({ actual, stored, status }) => {
  if (actual.kind !== BUNDLE.kind) {
    const tied = differInTies(stored.resources, status.resources, ({ type, id }) => `${type}/${id}`);
    return tied ? { resources: stored.resources } : undefined;
  }
  const [{ nonReadyResources }, truth] = [fieldsOf(stored.summary), fieldsOf(status.summary)];
  const clusterName = ({ name }: Fields): string => String(name).replace(/.*\//, "");
  if (!differInTies(nonReadyResources, truth.nonReadyResources, clusterName)) return undefined;
  const summary = { ...truth, nonReadyResources };
  const parsed = parseObject(member, { ...actual, status: { summary } }).status.summary;
  const { conditions } = parseObject(conditioned, actual).status;
  return { summary, ...withReady(status, readyCondition(conditions, parsed, "Cluster", 0)) };
};

const repeatedKeys: Imitation["imitate"] = async ({ stored, status }) => {
  const [was, is] = [stored, status].map(({ resourceKey }) => itemsOf(resourceKey).map(identityOf));
  const distinct = [...new Set(was)];
  return was?.length !== distinct.length && sameValue(distinct.sort(), is?.sort())
    ? { resourceKey: stored.resourceKey }
    : undefined;
};

/** In the order in which they act on a status. */
export const IMITATIONS: readonly Imitation[] = [
  {
    quirk: { name: "resource-key-repeats", description: "Fleet v0.10 to v0.12 repeats resourceKey once per cluster." },
    kinds: [BUNDLE],
    imitate: repeatedKeys,
  },
  {
    quirk: { name: "resource-key-cleared", description: "Fleet v0.13 and later leaves resourceKey empty." },
    kinds: [BUNDLE],
    imitate: async ({ stored }) =>
      stored.summary && itemsOf(stored.resourceKey).length === 0 ? { resourceKey: [] } : undefined,
  },
  {
    quirk: {
      name: "ready-if-any",
      description: "Fleet counts a GitRepo or HelmOp as ready on a cluster once any of its bundles is.",
    },
    kinds: [CLUSTER],
    imitate: readyIfAny,
  },
  {
    quirk: {
      name: "cluster-lag",
      description:
        "Fleet's known lag: after drift, a missing resource or a failure to apply, it refreshes a Cluster and its groups only at the agent's next check-in.",
    },
    kinds: [CLUSTER, CLUSTER_GROUP],
    imitate: (comparison) => (comparison.actual.kind === CLUSTER.kind ? laggingCluster : laggingGroup)(comparison),
  },
  {
    quirk: {
      name: "staged-as-wanted",
      description:
        "On a Bundle, Fleet says WaitApplied of a deployment that maxUnavailable or a pause holds back, also in a Bundle that was created paused.",
    },
    kinds: [BUNDLE, GIT_REPO],
    imitate: stagedAsWanted,
  },
  {
    quirk: { name: "state-from-first-ten", description: "Fleet takes display.state from the listed entries alone." },
    kinds: [BUNDLE, CLUSTER, CLUSTER_GROUP],
    imitate: stateFromListed,
  },
  {
    quirk: { name: "tie-order", description: "Fleet has no fixed order for clusters or resources of equal names." },
    kinds: [BUNDLE, GIT_REPO, HELM_OP],
    imitate: otherTieBreak,
  },
];
