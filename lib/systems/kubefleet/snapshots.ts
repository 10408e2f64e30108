// Resource snapshots. Their metadata says which exist; content is large, and is read only for the indexes in use.

import * as z from "zod";
import { byLabel, type LabelLink } from "../../core/links.ts";
import { apiVersionOf, groupOf, type Kind, type OwnerReference } from "../../core/objects.ts";
import type { ObjectReader, Query } from "../../core/reader.ts";
import { listOf, metadata, metadataOnly, type Seen, struct, text } from "../../core/schema.ts";
import { KEY, type Scope } from "./kinds.ts";
import { type Named, type PolicySnapshot, policySnapshotSchema } from "./schemas.ts";

export const manifestSchema = z.object({
  apiVersion: text,
  kind: text,
  metadata: struct({ name: text, namespace: text }),
  data: z.unknown().optional(),
});
export type Manifest = z.output<typeof manifestSchema>;

const partSchema = z.object({ metadata, spec: struct({ selectedResources: listOf(manifestSchema) }) });
/** One of the snapshots that together hold an index's content. */
export type SnapshotPart = Seen<z.output<typeof partSchema>>;

export interface Resource {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
}

export function resourceIn({ apiVersion, kind, metadata: { name, namespace } }: Manifest): Resource {
  return { group: groupOf(apiVersion), version: apiVersion.slice(apiVersion.indexOf("/") + 1), kind, name, namespace };
}

export function indexOf(snapshot: Named): string {
  return snapshot.metadata.labels[KEY.resourceIndex] ?? "";
}

export function isLatest(snapshot: Named): boolean {
  return snapshot.metadata.labels[KEY.latest] === "true";
}

export function isMaster(snapshot: Named): boolean {
  return Boolean(snapshot.metadata.annotations[KEY.resourceHash]);
}

/** Should two claim to be the latest, the higher index is. */
export function latestMaster(snapshots: readonly Named[]): Named | undefined {
  const masters = snapshots.filter((snapshot) => isLatest(snapshot) && isMaster(snapshot));
  return masters.sort((a, b) => Number(indexOf(b)) - Number(indexOf(a)))[0];
}

export function masterName(placementName: string, index: string | number): string {
  return `${placementName}-${index}-snapshot`;
}

/** Has the garbage collector remove an object with its placement. */
export function controllerReference(kind: Kind, { metadata: { name, uid } }: Named): OwnerReference {
  return { apiVersion: apiVersionOf(kind), kind: kind.kind, name, uid, controller: true, blockOwnerDeletion: true };
}

/** The snapshots of one index: the master, then the other parts by subindex. */
export function partsOf<T extends Named>(snapshots: readonly T[], index: string): T[] {
  const position = (part: Named): number => (isMaster(part) ? -1 : Number(part.metadata.annotations[KEY.subindex]));
  return snapshots.filter((part) => indexOf(part) === index).sort((a, b) => position(a) - position(b));
}

export function contentOf(parts: readonly SnapshotPart[], index: string): Manifest[] {
  return partsOf(parts, index).flatMap((part) => part.spec.selectedResources);
}

export interface PlacementName {
  readonly namespace: string;
  readonly name: string;
}

/** Snapshots and bindings name their placement in a label. */
export const OF_PLACEMENT: LabelLink = byLabel(KEY.placement);

/** Selects what belongs to a placement, optionally narrowed by further labels. */
export function childrenOf({ namespace, name }: PlacementName, labels: Record<string, string> = {}): Query {
  const { selector } = OF_PLACEMENT.query({ metadata: { namespace, name } });
  return { namespace, selector: { matchLabels: { ...selector?.matchLabels, ...labels } } };
}

export function readLatestPolicies(reader: ObjectReader, scope: Scope, of: PlacementName): Promise<PolicySnapshot[]> {
  return reader.list(scope.policySnapshot, policySnapshotSchema, childrenOf(of, { [KEY.latest]: "true" }));
}

export function readSnapshotNames(reader: ObjectReader, scope: Scope, of: PlacementName): Promise<Named[]> {
  return reader.list(scope.resourceSnapshot, metadataOnly, { ...childrenOf(of), metadataOnly: true });
}

export async function readContent(
  reader: ObjectReader,
  scope: Scope,
  of: PlacementName,
  indexes: readonly string[],
): Promise<SnapshotPart[]> {
  const values = [...new Set(indexes)].filter(Boolean);
  if (values.length === 0) return [];
  const { namespace, selector } = childrenOf(of);
  const matchExpressions = [{ key: KEY.resourceIndex, operator: "In", values }];
  return reader.list(scope.resourceSnapshot, partSchema, { namespace, selector: { ...selector, matchExpressions } });
}
