// Reads each parent's children, as links.ts declares them.
import { type KubeObject, keyOf, type Name, pathOf, type Ref, refTo } from "../../core/objects.ts";
import type { Checkpoint } from "../../core/plan.ts";
import type { Reader } from "../../core/reader.ts";
import { groupBy } from "../../core/values.ts";
import type { Children } from "./children.ts";
import type { ClusterDeployment } from "./cluster.ts";
import type { BundleEntry, ClusterEntry, DeploymentEntry, Reported } from "./entries.ts";
import type { Member } from "./group.ts";
import { BUNDLE_DEPLOYMENT, GIT_REPO, HELM_OP } from "./kinds.ts";
import { type Ledger, readLedger } from "./ledger.ts";
import { CLUSTER_DEPLOYMENTS, type Ledgered, MEMBER_DEPLOYMENTS, MEMBERS } from "./links.ts";
import { readNamed } from "./named.ts";

const DETAILS = ["message", "modifiedStatus", "nonReadyStatus"] as const;

/** Where one parent's children are, by their link. */
function childrenOf<Entry extends Name>(
  { kind, link, reduce }: Ledgered<Entry>,
  parent: KubeObject,
): Omit<Children<Entry>, "copied"> {
  const query = link.query?.(parent);
  if (!query) return { kind, reduce, namespaces: new Set() };
  return {
    kind,
    reduce,
    selector: query.selector,
    namespaces: query.namespace ? new Set([query.namespace]) : undefined,
  };
}

export function deploymentsOf(
  reader: Reader,
  child: Ledgered<DeploymentEntry>,
  parent: KubeObject,
): Promise<Ledger<DeploymentEntry>> {
  return readLedger(reader, { ...childrenOf(child, parent), copied: DETAILS });
}

function changedAmong<T extends Name>(reader: Reader, deployments: readonly T[]): T[] {
  const changed = reader.changed.filter(({ kind }) => kind === BUNDLE_DEPLOYMENT.kind);
  const [namespaces, paths] = [new Set(changed.map(({ namespace }) => namespace)), new Set(changed.map(pathOf))];
  return deployments.filter((deployment) => namespaces.has(deployment.namespace) && paths.has(pathOf(deployment)));
}

export function bundlesOf(
  reader: Reader,
  child: Ledgered<BundleEntry>,
  source: KubeObject,
  deployments: readonly DeploymentEntry[] = [],
): Promise<Ledger<BundleEntry>> {
  // The Bundle of a changed deployment is being written about now. Catching that saves a second write of the GitRepo.
  const suspects = changedAmong(reader, deployments).flatMap(({ bundle }) =>
    bundle ? { namespace: source.metadata.namespace, name: bundle } : [],
  );
  return readLedger(reader, { ...childrenOf(child, source), suspects, copied: ["unready"] });
}

export function deploymentsIn(reader: Reader, cluster: KubeObject): Promise<Ledger<ClusterDeployment & Reported>> {
  return readLedger(reader, { ...childrenOf(CLUSTER_DEPLOYMENTS, cluster), copied: DETAILS });
}

export function membersOf(reader: Reader, group: KubeObject): Promise<Ledger<Member & ClusterEntry>> {
  return readLedger(reader, { ...childrenOf(MEMBERS, group), copied: ["summary"] });
}

/** One ledger holds the deployments of all members. */
export function deploymentsOfMembers(
  reader: Reader,
  members: readonly ClusterEntry[],
  sharesList: boolean,
): Promise<Ledger<Reported>> {
  const { kind, reduce } = MEMBER_DEPLOYMENTS;
  const namespaces = new Set(members.map(({ deploymentNamespace }) => deploymentNamespace).filter(Boolean));
  return readLedger(reader, { kind, reduce, namespaces, sharesList, copied: [] });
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
