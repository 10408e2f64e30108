import { isInView, type JudgeRules, judge } from "../../core/judge.ts";
import { readChildren } from "../../core/links.ts";
import { withObjections } from "../../core/objections.ts";
import { keyOf, pathOf, refTo } from "../../core/objects.ts";
import type { Reader } from "../../core/reader.ts";
import { type Condition, findCondition, type Metadata, type Seen } from "../../core/schema.ts";
import { type Cause, DELETING, plainVerdict, type Verdict } from "../../core/verdict.ts";
import { collectionOf, identityOf } from "./archive.ts";
import { faultsIn, pauseIn, standstillIn, teardownIn } from "./conditions.ts";
import { historyOf, listComponents } from "./control-plane.ts";
import { failedRecovery } from "./etcd.ts";
import {
  type ClusterVersion,
  type ControlPlane,
  clusterOf,
  controlPlane,
  controlPlaneOf,
  HOSTED_CLUSTER,
  type HostedCluster,
  hostedCluster,
  imageOf,
} from "./kinds.ts";
import { PLANE, reportsOf } from "./links.ts";
import { currentRelease, lookUpFor, type ReleaseSources } from "./release.ts";
import { type Upgrade, upgradeVerdict } from "./verdict.ts";

type SeenUpgrade = Upgrade & { readonly plane: Seen<ControlPlane> };

async function gatherUpgrade(sources: ReleaseSources, plane: Seen<ControlPlane>, reader: Reader): Promise<SeenUpgrade> {
  const isStored = plane.status.controlPlaneVersion.history.length > 0;
  const history = historyOf(plane, isStored ? new Map() : await reader.archived(collectionOf(identityOf(plane))));
  // Where the status already names the release, a verdict needs neither the registry nor the pull secret.
  const lookup = await lookUpFor(currentRelease(plane) ? { releases: sources.releases } : sources, plane, reader);
  return { plane, history, lookup, components: await listComponents(plane, reader) };
}

/** The verdict with causes that explain why it waits, the first of them in its message. */
function explained(verdict: Verdict, causes: readonly Cause[]): Verdict {
  const [first] = causes;
  if (!first) return verdict;
  const message = `${verdict.message}; ${first.subject}: ${first.message}`;
  return { ...verdict, message, causes: [...causes, ...verdict.causes] };
}

function deleting({ deletionTimestamp }: Metadata, conditions: readonly Condition[]): Verdict {
  return explained({ ...DELETING, since: deletionTimestamp }, teardownIn(conditions));
}

function withConditions(verdict: Verdict, conditions: readonly Condition[], { history }: ClusterVersion): Verdict {
  const hasHadWorkers = history.some(({ state }) => state === "Completed");
  const faults = faultsIn(conditions, hasHadWorkers);
  if (verdict.health === "ready") return withObjections(verdict, faults);
  const holdUps = standstillIn(conditions, Boolean(verdict.counts.components)).filter(
    ({ subject }) => !faults.some((fault) => fault.subject === subject),
  );
  return withObjections(explained(verdict, holdUps), [...faults, ...pauseIn(conditions)]);
}

function planeMissing({ metadata }: HostedCluster, how: string): Verdict {
  return plainVerdict(
    "waiting",
    "ControlPlaneMissing",
    `HostedControlPlane ${pathOf(controlPlaneOf(metadata))} ${how}`,
  );
}

/** Why the HostedCluster's spec has not reached its control plane, if it has not. */
function notPassedOn(cluster: Seen<HostedCluster>, plane: ControlPlane): Verdict | undefined {
  const { metadata, spec } = cluster;
  if (plane.metadata.deletionTimestamp) return planeMissing(cluster, "is being deleted");
  const image = spec.controlPlaneRelease.image || spec.release.image;
  if (imageOf(plane) !== image) {
    const message = `the HostedControlPlane still names ${imageOf(plane)}, not ${image}`;
    return plainVerdict("waiting", "ReleaseNotPropagated", message);
  }
  const seen = findCondition(reportsOf(cluster).conditions, "ReconciliationSucceeded")?.observedGeneration;
  if (!seen || seen >= metadata.generation) return undefined;
  return plainVerdict(
    "waiting",
    "GenerationNotObserved",
    `HyperShift has seen generation ${seen} of ${metadata.generation}`,
  );
}

interface Hosted {
  readonly cluster: Seen<HostedCluster>;
  readonly upgrade: SeenUpgrade | undefined;
  readonly etcdFaults: readonly Cause[];
}

function clusterVerdict({ cluster, upgrade, etcdFaults }: Hosted, nowMs: number): Verdict {
  const own = reportsOf(cluster);
  // Without a control plane, the cluster's own copy is the last word.
  const versions = upgrade?.history ?? own.controlPlaneVersion.history;
  const conditions = [...own.conditions, ...(upgrade ? reportsOf(upgrade.plane).conditions : [])];
  if (cluster.metadata.deletionTimestamp) return { ...deleting(cluster.metadata, conditions), versions };

  const verdict = upgrade
    ? (notPassedOn(cluster, upgrade.plane) ?? upgradeVerdict(upgrade, own.version, nowMs))
    : planeMissing(cluster, "does not exist");
  return withObjections(withConditions({ versions, ...verdict }, conditions, own.version), etcdFaults);
}

function planeVerdict(upgrade: SeenUpgrade, nowMs: number): Verdict {
  const { plane, history } = upgrade;
  const { conditions, versionStatus } = reportsOf(plane);
  if (plane.metadata.deletionTimestamp) return { ...deleting(plane.metadata, conditions), versions: history };
  return withConditions(upgradeVerdict(upgrade, versionStatus, nowMs), conditions, versionStatus);
}

/** Ready once the release in the spec is complete on the control plane, and no condition tells of a fault. */
export function hostedJudges(sources: ReleaseSources): Record<"cluster" | "plane", JudgeRules> {
  return {
    cluster: judge({
      schema: hostedCluster,
      async gather(cluster, reader): Promise<Hosted> {
        const [plane] = await readChildren(reader, PLANE, cluster.raw, controlPlane);
        const upgrade = plane && (await gatherUpgrade(sources, plane, reader));
        const { conditions } = reportsOf(cluster);
        const etcdFaults = upgrade
          ? await failedRecovery(conditions, upgrade.plane.metadata.namespace, upgrade.components, reader)
          : [];
        return { cluster, upgrade, etcdFaults };
      },
      verdict: (hosted, viewpoint) =>
        isInView(viewpoint, pathOf(hosted.cluster.metadata)) ? clusterVerdict(hosted, viewpoint.nowMs) : undefined,
    }),
    plane: judge<ControlPlane, SeenUpgrade>({
      schema: controlPlane,
      gather: (plane, reader) => gatherUpgrade(sources, plane, reader),
      verdict(upgrade, viewpoint) {
        const cluster = clusterOf(upgrade.plane.metadata);
        if (!isInView(viewpoint, pathOf(cluster))) return undefined;
        return { ...planeVerdict(upgrade, viewpoint.nowMs), explainedBy: [keyOf(refTo(HOSTED_CLUSTER, cluster))] };
      },
    }),
  };
}
