// Where Fleet's own controller is known to depart from the right result. A difference is put down to a quirk only if
// imitating that quirk gives the very value that is stored.

import { type KubeObject, keyOf } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { findCondition, parseObject } from "../../core/schema.ts";
import type { Imitation } from "../../core/upstream.ts";
import { groupBy, sameValue, sortBy } from "../../core/values.ts";
import { storedDeployments } from "./all-deployments.ts";
import { lagsOf, rolloutOf } from "./behind.ts";
import { bundleStatus } from "./bundle.ts";
import { deploymentWith, ownerOf } from "./deployment.ts";
import { BUNDLE, CLUSTER, CLUSTER_GROUP, GIT_REPO, HELM_OP, LABELS } from "./kinds.ts";
import { laggingCluster, laggingGroup } from "./lag.ts";
import { readyCondition, withReady } from "./ready.ts";
import { anyObject, bundle, conditioned, leanDeployment, member } from "./schemas.ts";
import { asIfReleased, hasSameKeys, listedDisplay, readyIfAny, tiedResources, tiedSummary } from "./stock.ts";
import type { Rollup } from "./summary.ts";

/** Undefined if no deployment of the Bundle is held back, so that the quirk makes no difference. */
async function releasedStatus(object: KubeObject, reader: ObjectReader): Promise<Rollup | undefined> {
  // Only the resource key would need their resources.
  const all = (await storedDeployments(object, reader, leanDeployment)).map((item) => deploymentWith(item, []));
  const parsed = parseObject(bundle, object);
  const lags = lagsOf(rolloutOf(parsed), all);
  if (!all.some(({ staged, cluster }) => staged.isHeld || (staged.quotesInstall && lags.has(cluster))))
    return undefined;
  return bundleStatus(
    parsed,
    all.map((item) => asIfReleased(item, lags.get(item.cluster))),
    0,
  );
}

const stagedAsWanted: Imitation["imitate"] = async ({ actual, reader, status }) => {
  if (actual.kind === BUNDLE.kind) {
    const rollup = await releasedStatus(actual, reader);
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
  const rollup = first && (await releasedStatus(first.raw, reader));
  return rollup && withReady(status, rollup.ready);
};

const readySources: Imitation["imitate"] = async ({ actual, reader }) => {
  const deployments = (await storedDeployments(actual, reader, leanDeployment)).map((item) => ({
    state: deploymentWith(item, []).state,
    owner: ownerOf(item.metadata.labels) ?? null,
  }));
  const found = new Set<string>();
  for (const [key, [owner]] of groupBy(
    deployments.flatMap(({ owner }) => owner ?? []),
    keyOf,
  )) {
    const kind = owner?.kind === GIT_REPO.kind ? GIT_REPO : HELM_OP;
    if (owner && (await reader.get(kind, anyObject, owner, { metadataOnly: true, optional: true }))) found.add(key);
  }
  return readyIfAny(deployments, (owner) => found.has(keyOf(owner)));
};

const otherTieBreak: Imitation["imitate"] = async ({ actual, stored, status }) => {
  if (actual.kind !== BUNDLE.kind) return tiedResources(stored, status);
  const summary = tiedSummary(stored, parseObject(member, { ...actual, status }).status.summary);
  const { conditions } = parseObject(conditioned, actual).status;
  const isReordered = !sameValue(summary, status.summary);
  return isReordered ? { summary, ...withReady(status, readyCondition(conditions, summary, "Cluster", 0)) } : undefined;
};

const repeatedKeys: Imitation["imitate"] = async ({ stored: { resourceKey }, status }) => {
  const isLonger =
    Array.isArray(resourceKey) && Array.isArray(status.resourceKey) && resourceKey.length > status.resourceKey.length;
  return isLonger && hasSameKeys(resourceKey, status.resourceKey) ? { resourceKey } : undefined;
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
      stored.summary && sameValue(stored.resourceKey, undefined) ? { resourceKey: [] } : undefined,
  },
  {
    quirk: {
      name: "ready-if-any",
      description: "Fleet counts a GitRepo or HelmOp as ready on a cluster once any of its bundles is.",
    },
    kinds: [CLUSTER],
    imitate: readySources,
  },
  {
    quirk: {
      name: "cluster-lag",
      isStale: true,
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
    imitate: async ({ status }) => listedDisplay(status),
  },
  {
    quirk: { name: "tie-order", description: "Fleet has no fixed order for clusters or resources of equal names." },
    kinds: [BUNDLE, GIT_REPO, HELM_OP],
    imitate: otherTieBreak,
  },
];
