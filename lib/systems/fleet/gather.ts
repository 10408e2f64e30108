// Who each parent's children are.
import { keyOf, type Name, pathOf, type Ref, refTo } from "../../core/objects.ts";
import type { Checkpoint } from "../../core/plan.ts";
import type { Selector } from "../../core/selector.ts";
import type { Reader } from "../../core/system.ts";
import { groupBy } from "../../core/values.ts";
import type { ClusterDeployment } from "./cluster.ts";
import {
  type BundleEntry,
  bundleEntry,
  type ClusterEntry,
  clusterDeploymentEntry,
  type DeploymentEntry,
  deploymentEntry,
  deploymentStandIn,
  memberEntry,
  type Reported,
  reportedEntry,
} from "./entries.ts";
import type { Member } from "./group.ts";
import { BUNDLE, BUNDLE_DEPLOYMENT, CLUSTER, GIT_REPO, HELM_OP, LABELS } from "./kinds.ts";
import { type Ledger, readLedger } from "./ledger.ts";
import { readNamed } from "./named.ts";

const DETAILS = ["message", "modifiedStatus", "nonReadyStatus"] as const;

/** Selects, in any namespace, the BundleDeployments that name `parent` in `label`. */
export function deploymentSelector(label: string, { namespace = "", name }: Name): Selector {
  return { matchLabels: { [label]: name, [LABELS.bundleNamespace]: namespace } };
}

export function deploymentsOf(reader: Reader, label: string, parent: Name): Promise<Ledger<DeploymentEntry>> {
  const selector = deploymentSelector(label, parent);
  return readLedger(reader, {
    kind: BUNDLE_DEPLOYMENT,
    standInFor: deploymentStandIn,
    selector,
    entryOf: deploymentEntry,
    copied: DETAILS,
  });
}

function changedAmong<T extends Name>(reader: Reader, deployments: readonly T[]): T[] {
  const changed = reader.changed.filter(({ kind }) => kind === BUNDLE_DEPLOYMENT.kind);
  const [namespaces, paths] = [new Set(changed.map(({ namespace }) => namespace)), new Set(changed.map(pathOf))];
  return deployments.filter((deployment) => namespaces.has(deployment.namespace) && paths.has(pathOf(deployment)));
}

/** The Bundles that name `source` in `label`. */
export function bundlesOf(
  reader: Reader,
  label: string,
  { namespace = "", name }: Name,
  deployments: readonly DeploymentEntry[] = [],
): Promise<Ledger<BundleEntry>> {
  // The Bundle of a changed deployment is being written about now. Catching that saves a second write of the GitRepo.
  const suspects = changedAmong(reader, deployments).flatMap(({ bundle }) =>
    bundle ? { namespace, name: bundle } : [],
  );
  return readLedger(reader, {
    suspects,
    kind: BUNDLE,
    namespaces: new Set([namespace]),
    selector: { matchLabels: { [label]: name } },
    entryOf: bundleEntry,
    copied: ["unready"],
  });
}

export function deploymentsIn(reader: Reader, namespace: string): Promise<Ledger<ClusterDeployment & Reported>> {
  const namespaces = new Set(namespace ? [namespace] : []);
  return readLedger(reader, {
    kind: BUNDLE_DEPLOYMENT,
    standInFor: deploymentStandIn,
    namespaces,
    entryOf: clusterDeploymentEntry,
    copied: DETAILS,
  });
}

export function membersOf(
  reader: Reader,
  namespace: string,
  selector: Selector,
): Promise<Ledger<Member & ClusterEntry>> {
  const namespaces = new Set([namespace]);
  return readLedger(reader, { kind: CLUSTER, namespaces, selector, entryOf: memberEntry, copied: ["summary"] });
}

/** A group's status sums up its members' stored status, which may lag. Its verdict goes by their deployments. */
export function deploymentsOfMembers(
  reader: Reader,
  members: readonly ClusterEntry[],
  sharesList: boolean,
): Promise<Ledger<Reported>> {
  const namespaces = new Set(members.map(({ deploymentNamespace }) => deploymentNamespace).filter(Boolean));
  return readLedger(reader, {
    kind: BUNDLE_DEPLOYMENT,
    standInFor: deploymentStandIn,
    namespaces,
    sharesList,
    entryOf: reportedEntry,
    copied: [],
  });
}

export interface Owners {
  exists(owner: Ref): boolean;
  /** Whether all of them exist. */
  readonly complete: boolean;
  readonly checkpoint: Checkpoint;
}

/** Which GitRepos and HelmOps exist. The answer is remembered, since the server may have to read each of them whole. */
export async function findOwners(reader: Reader, deployments: readonly ClusterDeployment[]): Promise<Owners> {
  const owners = new Map(deployments.flatMap(({ owner }) => (owner ? [[keyOf(owner), owner]] : [])));
  const known = new Map(Object.entries(reader.checkpoint?.owners ?? {}));
  for (const change of reader.changed) known.delete(keyOf(change));
  // An owner that came before the watcher knew of its deployment here has woken nobody.
  for (const { owner } of changedAmong(reader, deployments))
    if (owner && known.get(keyOf(owner)) === false) known.delete(keyOf(owner));

  const unknown = [...owners].filter(([key]) => !known.has(key)).map(([, owner]) => owner);
  for (const kind of [GIT_REPO, HELM_OP]) {
    const ofKind = unknown.filter((owner) => owner.kind === kind.kind);
    for (const [namespace, wanted] of groupBy(ofKind, (owner) => owner.namespace)) {
      const names = new Set(wanted.map(({ name }) => name));
      const found = await readNamed(reader, kind, names, { namespace, metadataOnly: true, namesOnly: true });
      for (const { metadata } of found) known.set(keyOf(refTo(kind, metadata)), true);
    }
  }
  const existing = Object.fromEntries([...owners.keys()].sort().map((key) => [key, known.get(key) === true]));
  return {
    exists: (owner) => existing[keyOf(owner)] === true,
    complete: Object.values(existing).every(Boolean),
    checkpoint: { owners: existing },
  };
}
