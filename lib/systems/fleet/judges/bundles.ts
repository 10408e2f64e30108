// How Bundles fare on their clusters. A Bundle's verdict is made of one, and a GitRepo's or HelmOp's of all that it has.
import type { Health } from "../../../core/health.ts";
import { isInView, type Viewpoint } from "../../../core/judge.ts";
import { type KubeObject, pathOf, resourceOf } from "../../../core/objects.ts";
import type { Remembered } from "../../../core/plan.ts";
import type { Reader } from "../../../core/reader.ts";
import { groupBy, sortBy, upsert } from "../../../core/values.ts";
import { type Cause, type Counts, type Delivery, type Standing, tally } from "../../../core/verdict.ts";
import { counted, shortRevision } from "../../../core/words.ts";
import { type Lag, lagsOf } from "../behind.ts";
import { pendingTargets } from "../bundle.ts";
import { isOutsideRange } from "../chart.ts";
import { type CheckIns, nextSilence, readCheckIns } from "../check-ins.ts";
import type { BundleEntry, DeploymentEntry, Obstacle } from "../entries.ts";
import { superseded } from "../failure-age.ts";
import { CLUSTER, CLUSTER_GROUP } from "../kinds.ts";
import { readTargets, TARGETS_UNREADABLE } from "../read-targets.ts";
import { behindOf, PENDING } from "../standing.ts";
import { usesGroups } from "../targeting.ts";
import {
  causesOf,
  deliveryOf,
  notInFiles,
  type Site,
  showsChildren,
  siteOf,
  standingOf,
  unready,
  worseOf,
} from "./deliveries.ts";

/** One Bundle with its deployments. They may outlast it, and `entry` is then undefined. */
interface Spread {
  readonly name: string;
  readonly path: string;
  readonly entry: BundleEntry | undefined;
  readonly deployments: readonly DeploymentEntry[];
  /** Undefined if its targets may not be read. */
  readonly pending: ReturnType<typeof pendingTargets> | undefined;
  /** By cluster ID, those that its rollout has not reached. */
  readonly lags: ReadonlyMap<string, Lag>;
}

export interface Family {
  readonly spreads: readonly Spread[];
  /** Undefined if Clusters may not be read. */
  readonly checkIns: CheckIns | undefined;
  readonly remembered: readonly Remembered[];
}

export async function gatherFamily(
  reader: Reader,
  bundles: readonly BundleEntry[],
  deployments: readonly DeploymentEntry[],
  viewpoint: Viewpoint,
): Promise<Family> {
  const targets = await readTargets(reader, bundles);
  const entries = new Map(bundles.map((entry) => [pathOf(entry), entry]));
  const byBundle = groupBy(deployments, ({ bundlePath }) => bundlePath);
  const spreads = sortBy(new Set([...entries.keys(), ...byBundle.keys()]), String).map((path): Spread => {
    const [entry, own = []] = [entries.get(path), byBundle.get(path)];
    const targeted = targets.of(entry?.targeting ?? null);
    const partitioned = entry?.partitioned ?? { named: [], count: 0 };
    const pending = targeted === undefined ? undefined : pendingTargets(partitioned, targeted?.ids ?? [], own);
    const lags = entry && pending ? lagsOf(entry.rollout, own, targeted ?? undefined) : new Map();
    return { name: path.slice(path.indexOf("/") + 1), path, entry, deployments: own, pending, lags };
  });
  const ids = new Set<string>();
  for (const { cluster } of deployments) ids.add(cluster);
  for (const { pending } of spreads) for (const id of pending?.clusters ?? []) ids.add(id);
  const checkIns = await readCheckIns(reader, [...ids], viewpoint);
  return { spreads, checkIns, remembered: checkIns ? [targets, checkIns] : [targets] };
}

/** Whatever is deployed comes from the first generation or a later one. */
export function unobserved(what: string, generation: number, observed: number, isDeployed: boolean): Cause[] {
  const seen = Math.max(observed, isDeployed ? 1 : 0);
  if (seen >= generation) return [];
  const message = `Fleet has seen generation ${seen} of ${generation} of ${what}`;
  return [{ health: "waiting", subject: "generation", state: "GenerationNotObserved", message }];
}

function otherCommit(what: string, carried: string, wanted: string): Standing | undefined {
  if (!carried || !wanted || carried === wanted) return undefined;
  const message = `${what} is at commit ${shortRevision(carried)}, and the GitRepo at ${shortRevision(wanted)}`;
  return { health: "waiting", state: "OldCommit", message, revision: carried, symptom: true };
}

function ownCausesOf({ name, entry, deployments, pending }: Spread, commit: string, viewpoint: Viewpoint): Cause[] {
  if (!entry) return [];
  const behind = otherCommit(`Bundle ${name}`, entry.commit, commit);
  const causes: Cause[] = [
    ...entry.failures,
    ...unobserved(`Bundle ${name}`, entry.generation, entry.observedGeneration, deployments.length > 0),
    ...(behind ? [{ ...behind, subject: "commit" }] : []),
  ].map((cause) => ({ ...cause, revision: entry.commit || undefined }));
  if (!pending) causes.push({ health: "unknown", subject: "targets", state: "Unknown", message: TARGETS_UNREADABLE });
  if (entry.targeting && usesGroups(entry.targeting) && viewpoint.lacks?.(CLUSTER_GROUP))
    causes.push(notInFiles(CLUSTER_GROUP, `the targets of Bundle ${name} cannot be worked out`));
  return causes;
}

export interface JudgedBundle {
  readonly name: string;
  readonly own: readonly Cause[];
  readonly deliveries: readonly Delivery[];
}

/** What the GitRepo or HelmOp of some Bundles asks for. */
export interface Wanted {
  readonly commit?: string;
  /** A chart's version, or a range. */
  readonly versions?: string | undefined;
  readonly paused?: boolean;
  /** It has a commit or an edit that its Bundles have yet to get. */
  readonly isChanging?: boolean;
}

const PAUSED: Obstacle = { message: "its Bundle is paused", deliberate: true };
/** The states of a deployment that waits for Fleet or the agent to act. */
const UNTOUCHED = new Set(["WaitApplied", "OutOfSync", "Pending"]);

/** Names the cause of a wait in place of the symptom. */
function explained(standing: Standing, obstacle: Obstacle | undefined): Standing {
  const { health, state, causes } = standing;
  return obstacle && health === "waiting" && UNTOUCHED.has(state) ? { health, state, causes, ...obstacle } : standing;
}

function otherVersion({ revision }: DeploymentEntry, versions = ""): Standing | undefined {
  if (!isOutsideRange(revision, versions)) return undefined;
  const message = `it runs version ${revision}, and the HelmOp asks for ${versions}`;
  return { health: "waiting", state: "OldVersion", message, symptom: true };
}

/**
 * The clusters whose last reports count for nothing, since the Cluster has been deleted. Files that lack most of the
 * Clusters are more likely to be incomplete, so there they are only `unproven`.
 */
function missingClusters({ checkIns }: Family, { lacks }: Viewpoint): Record<"gone" | "unproven", ReadonlySet<string>> {
  const [none, absent] = [new Set<string>(), new Set(lacks?.(CLUSTER) ? [] : checkIns?.absent)];
  const isPartial = lacks && absent.size * 2 > Object.keys(checkIns?.lastSeen ?? {}).length;
  return isPartial ? { gone: none, unproven: absent } : { gone: absent, unproven: none };
}

const UNPROVEN: Standing = {
  health: "unknown",
  state: "Unknown",
  message: "the files do not hold its Cluster, which may be gone, so its last report counts for nothing",
};

/** Those that reach the viewpoint's cluster. */
export function judgeBundles(family: Family, viewpoint: Viewpoint, wanted: Wanted = {}): JudgedBundle[] {
  const { spreads, checkIns } = family;
  const { commit = "" } = wanted;
  const { gone, unproven } = missingClusters(family, viewpoint);
  const sites = new Map<string, Site>();
  const siteAt = (id: string): Site =>
    upsert(sites, id, () => siteOf(id, checkIns?.lastSeen[id], checkIns?.clusters.get(id), viewpoint));
  return spreads.flatMap((spread) => {
    const { path: bundle, entry, lags } = spread;
    const pause = entry?.paused || wanted.paused ? PAUSED : undefined;
    const versions = entry?.isCustomized ? undefined : wanted.versions;
    const deliver = (deployment: DeploymentEntry): Delivery => {
      const { cluster, trouble, revision } = deployment;
      const [site, lag, obstacle] = [siteAt(cluster), lags.get(cluster), checkIns?.obstacles[cluster]];
      if (unproven.has(cluster)) return deliveryOf(site, UNPROVEN, bundle);
      const reported = lag && !site.silence ? behindOf(lag, trouble) : standingOf(site, deployment);
      const standing =
        reported.health === "ready"
          ? (otherCommit("it", revision, commit) ?? otherVersion(deployment, versions) ?? reported)
          : explained(reported, obstacle ?? pause);
      if (lag) return deliveryOf(site, standing, bundle, { ...deployment, revision: "", reported: "earlier" });
      const isOfCluster = standing !== reported && standing.message === obstacle?.message;
      return deliveryOf(site, standing, bundle, isOfCluster ? { ...deployment, revision: "" } : deployment);
    };
    const all = spread.deployments.filter(({ cluster }) => !gone.has(cluster)).map(deliver);
    const { clusters = [], count = 0 } = spread.pending ?? {};
    for (let index = 0; index < count; index++) {
      const id = clusters[index] ?? "";
      const message = checkIns?.obstacles[id]?.message ?? PENDING.message;
      all.push(deliveryOf(siteAt(id), { ...PENDING, message }, bundle));
    }
    const inView = all.filter(({ cluster, displayName }) => isInView(viewpoint, cluster, displayName));
    if (viewpoint.cluster !== undefined && inView.length === 0) return [];
    const deliveries = viewpoint.brief ? inView : sortBy(inView, ({ cluster }) => cluster);
    const own = ownCausesOf(spread, commit, viewpoint);
    const isOld = (carried: string | undefined): boolean => Boolean(carried && commit && carried !== commit);
    const isOutdated = wanted.isChanging || isOld(entry?.commit);
    const isRestaging = isOutdated || (entry && entry.generation > Math.max(1, entry.observedGeneration));
    return {
      name: spread.name,
      own: isOutdated ? own.map(superseded) : own,
      deliveries: deliveries.map((one) => (isRestaging || isOld(one.revision) ? superseded(one) : one)),
    };
  });
}

/** One Bundle's unready clusters. */
export function clusterCauses(deliveries: readonly Delivery[], viewpoint: Viewpoint): Cause[] {
  const behind = unready(deliveries);
  const named = behind.filter(({ cluster }) => cluster);
  const unnamed = behind.length - named.length;
  const causes = causesOf("cluster", named, ({ cluster }) => cluster, viewpoint);
  return unnamed > 0 ? [...causes, { ...PENDING, subject: counted(unnamed, "unnamed cluster") }] : causes;
}

export const CLUSTERS_FORBIDDEN: Cause = {
  health: "unknown",
  subject: "permissions",
  state: "Unknown",
  message: `nothing tells whether the agents still report. Add the permission to get, list and watch ${resourceOf(CLUSTER)}`,
};

function whyNothing({ spreads }: Family): string {
  if (spreads.some(({ deployments }) => deployments.length > 0)) return "every cluster that it was deployed to is gone";
  const targets = [...new Set(spreads.flatMap(({ entry }) => (entry?.observedGeneration && entry.targets) || []))];
  if (targets.length > 0)
    return `there is no BundleDeployment, since no cluster matches its targets (${targets.join("; ")})`;
  return "there is no BundleDeployment yet";
}

/** What keeps a Bundle or a source from being ready although nothing in it is unready. */
export function gapsOf(
  target: KubeObject,
  family: Family,
  deliveries: readonly Delivery[],
  viewpoint: Viewpoint,
): Cause[] {
  if (deliveries.length === 0)
    return [{ health: "waiting", subject: "deployments", state: "NothingDeployed", message: whyNothing(family) }];
  if (!family.checkIns) return [CLUSTERS_FORBIDDEN];
  const isBlind = viewpoint.lacks?.(CLUSTER) && showsChildren(target);
  return isBlind ? [notInFiles(CLUSTER, "nothing tells whether the agents still report")] : [];
}

/** A cluster is as healthy as its least healthy delivery. Each Bundle's unnamed targets may be the same clusters. */
export function clusterCounts(bundles: readonly JudgedBundle[], revision: string | undefined): Counts {
  const healths = new Map<string, Health>();
  const behind = new Set<string>();
  let unnamed = 0;
  for (const { deliveries } of bundles) {
    for (const delivery of deliveries) {
      const { cluster, health } = delivery;
      if (cluster) healths.set(cluster, worseOf(healths.get(cluster), health));
      if (health !== "ready" || (delivery.revision ?? revision) !== revision) behind.add(cluster);
    }
    unnamed = Math.max(unnamed, deliveries.filter(({ cluster }) => !cluster).length);
  }
  behind.delete("");
  const all = [...healths.values(), ...Array.from({ length: unnamed }, () => PENDING.health)];
  const counts = tally(
    "clusters",
    all.map((health) => ({ health })),
  );
  return revision ? { ...counts, clustersAtRevision: healths.size - behind.size } : counts;
}

/** What a verdict says of its clusters' agents. */
export function agentsOf(family: Family, viewpoint: Viewpoint): { note: string; changesAt: number | undefined } {
  const { gone } = missingClusters(family, viewpoint);
  const left = new Set(
    family.spreads.flatMap(({ deployments }) => (gone.size > 0 ? deployments : []).map(({ cluster }) => cluster)),
  );
  const count = [...gone].filter((id) => left.has(id)).length;
  return {
    note: count > 0 ? ` (not counting ${counted(count, "deleted cluster")})` : "",
    changesAt: nextSilence(Object.values(family.checkIns?.lastSeen ?? {}), viewpoint),
  };
}
