// What `history` shows of a HostedCluster: its archive, what it holds now, and its NodePools.

import { type Name, pathOf } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { sortBy } from "../../core/values.ts";
import { archiveSteps, type ClusterHistory, collectionOf, DIRECTORY, historiesIn, idOf } from "./archive.ts";
import {
  CONTROL_PLANE,
  type ControlPlane,
  controlPlane,
  controlPlaneOf,
  type HistoryEntry,
  HOSTED_CLUSTER,
  type HostedCluster,
  historyEntry,
  hostedCluster,
  imageOf,
  isStorable,
  NODE_POOL,
  nodePool,
} from "./kinds.ts";
import { currentRelease, lookUp, type ReleaseSources, recorded, unresolved } from "./release.ts";
import { mayBeRunning, type Skew, skewOf } from "./skew.ts";
import type { VersionArchive } from "./versions.ts";

const OPTIONAL = { optional: true } as const;

function readPair(reader: ObjectReader, name: Name): Promise<[HostedCluster | undefined, ControlPlane | undefined]> {
  return Promise.all([
    reader.get(HOSTED_CLUSTER, hostedCluster, name, OPTIONAL),
    reader.get(CONTROL_PLANE, controlPlane, controlPlaneOf(name), OPTIONAL),
  ]);
}

function heldBy({ namespace, name }: Name, holder: HostedCluster | ControlPlane): ClusterHistory {
  const history = "status" in holder ? holder.status.controlPlaneVersion.history : [];
  return { namespace, name, id: idOf(holder), history };
}

async function readLive(reader: ObjectReader, name: Name): Promise<ClusterHistory | undefined> {
  const [cluster, plane] = await readPair(reader, name);
  const holder = plane ?? cluster;
  return holder && heldBy(name, holder);
}

async function listLive(reader: ObjectReader, namespace: string | undefined): Promise<ClusterHistory[]> {
  const clusters = await reader.list(HOSTED_CLUSTER, hostedCluster, { namespace, ...OPTIONAL });
  // Each control plane has a namespace of its own, and one namespace's user may not list across them.
  const all = namespace ? undefined : await reader.list(CONTROL_PLANE, controlPlane, OPTIONAL);
  const planes = all && new Map(all.map((plane) => [pathOf(plane.metadata), plane]));
  const histories: ClusterHistory[] = [];
  for (const cluster of clusters) {
    const name = controlPlaneOf(cluster.metadata);
    const plane = planes ? planes.get(pathOf(name)) : await reader.get(CONTROL_PLANE, controlPlane, name, OPTIONAL);
    histories.push(heldBy(cluster.metadata, plane ?? cluster));
  }
  return histories;
}

function skewText({ supported, message }: Skew): string {
  const word = supported === undefined ? "unknown" : supported ? "supported" : "unsupported";
  return message ? `${word}: ${message}` : word;
}

/** Each NodePool of the cluster, against the versions that may be running. */
async function poolRows(sources: ReleaseSources, reader: ObjectReader, of: ClusterHistory): Promise<string[][]> {
  const { namespace, name, history } = of;
  const [cluster, plane] = await readPair(reader, of);
  const pullSecret = { namespace, name: cluster?.spec.pullSecret.name ?? "" };
  const all = await reader.list(NODE_POOL, nodePool, { namespace, ...OPTIONAL });
  const own = all.filter(({ spec }) => spec.clusterName === name);
  const rows: string[][] = [];
  for (const { metadata, spec } of sortBy(own, ({ metadata }) => metadata.name)) {
    const { image } = spec.release;
    const lookup = await lookUp(sources, image, pullSecret, reader);
    const shared = plane && imageOf(plane) === image ? currentRelease(plane) : undefined;
    const version = (lookup.release ?? shared ?? recorded(image, history))?.version;
    const skew = version
      ? skewOf(version, mayBeRunning(history))
      : { supported: undefined, message: unresolved(image, lookup) };
    rows.push([metadata.name, version ?? "unknown", skewText(skew)]);
  }
  return rows;
}

export function versionArchive(sources: ReleaseSources): VersionArchive<HistoryEntry> {
  return {
    kind: HOSTED_CLUSTER,
    noun: "cluster",
    directory: DIRECTORY,
    // An imported entry may one day be written back to a cluster, so it must be one that the CRD accepts.
    version: historyEntry.refine(isStorable, "its version or image does not fit a history entry"),
    collectionOf,
    historiesIn,
    steps: archiveSteps,
    mayBeRunning,
    readLive,
    listLive,
    dependents: {
      plural: "NodePools",
      columns: ["NODEPOOL", "VERSION", "SKEW"],
      rows: (reader, of) => poolRows(sources, reader, of),
    },
  };
}
