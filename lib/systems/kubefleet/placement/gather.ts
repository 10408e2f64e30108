import type { ObjectReader } from "../../../core/reader.ts";
import { metadataOnly } from "../../../core/schema.ts";
import { MIRROR, type Scope } from "../kinds.ts";
import { bindingSchema, isExternal, type Named, type Placement } from "../schemas.ts";
import {
  childrenOf,
  indexOf,
  latestMaster,
  readContent,
  readLatestPolicies,
  readSnapshotNames,
  type SnapshotPart,
} from "../snapshots.ts";
import { type Rollout, selectedClusters, sharedIndex } from "./clusters.ts";
import { isMirrored, targetNamespace } from "./mirror.ts";

export interface Observed {
  readonly rollout: Rollout;
  /** The snapshots of the latest index and, under External, of the one that all clusters share. */
  readonly parts: readonly SnapshotPart[];
  readonly mirror: Named | undefined;
}

export interface PlacementInputs {
  readonly scope: Scope;
  readonly placement: Placement;
  readonly observed?: Observed;
}

/** Undefined while the placement is being deleted, or KubeFleet has yet to take its snapshots. */
export async function readRollout(
  scope: Scope,
  placement: Placement,
  reader: ObjectReader,
): Promise<Rollout | undefined> {
  const { metadata } = placement;
  if (metadata.deletionTimestamp) return undefined;
  const [[policy, rival], snapshots] = await Promise.all([
    readLatestPolicies(reader, scope, metadata),
    readSnapshotNames(reader, scope, metadata),
  ]);
  if (!policy || rival || !(latestMaster(snapshots) || isExternal(placement))) return undefined;
  const bindings = await reader.list(scope.binding, bindingSchema, childrenOf(metadata));
  return { placement, policy, snapshots, bindings };
}

export async function gatherPlacement(
  scope: Scope,
  placement: Placement,
  reader: ObjectReader,
): Promise<PlacementInputs> {
  const rollout = await readRollout(scope, placement, reader);
  if (!rollout) return { scope, placement };
  const { metadata } = placement;
  const latest = latestMaster(rollout.snapshots);
  const indexes = [latest ? indexOf(latest) : "", isExternal(placement) ? sharedIndex(selectedClusters(rollout)) : ""];
  const namespace = isMirrored(placement) && targetNamespace(placement);
  const [parts, mirror] = await Promise.all([
    readContent(reader, scope, metadata, indexes),
    // Read whole, though only its metadata is parsed: whatever else it holds is compared and overwritten.
    namespace ? reader.get(MIRROR, metadataOnly, { namespace, name: metadata.name }, { optional: true }) : undefined,
  ]);
  return { scope, placement, observed: { rollout, parts, mirror } };
}
