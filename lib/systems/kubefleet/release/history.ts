// The resource snapshots that a placement has, by index, and what still needs them.
import * as z from "zod";
import { UserError } from "../../../core/errors.ts";
import { describe, type KubeObject, refOf } from "../../../core/objects.ts";
import type { ObjectReader } from "../../../core/reader.ts";
import { listOf, parseObject, struct } from "../../../core/schema.ts";
import { groupBy } from "../../../core/values.ts";
import { KEY, type Scope } from "../kinds.ts";
import { isFinal } from "../run/progress.ts";
import { type Run, runSchema } from "../run/schema.ts";
import { type Binding, bindingSchema, isExternal, type Named, type Placement, placementSchema } from "../schemas.ts";
import { childrenOf, indexOf, isMaster, partsOf, readContent, readSnapshotNames } from "../snapshots.ts";
import type { Hub, Subject } from "./procedure.ts";
import { readSubject, scopeOf } from "./subject.ts";

const manifest = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string() }),
});
const wholePart = z.object({ spec: struct({ selectedResources: listOf(manifest) }) });

/** The snapshot objects of one index, without their content. */
export interface Revision {
  readonly index: number;
  readonly master: Named | undefined;
  /** The master first. */
  readonly objects: readonly Named[];
}

export interface History {
  readonly scope: Scope;
  readonly placement: Placement;
  /** The newest first. */
  readonly revisions: readonly Revision[];
}

export interface Users {
  readonly bindings: readonly Binding[];
  /** Every run of the scope, of whichever placement. */
  readonly runs: readonly Run[];
}

export function partCount({ master }: Revision): number {
  return Number(master?.metadata.annotations[KEY.partCount]) || 1;
}

export function isWhole(revision: Revision): boolean {
  const live = revision.objects.filter(({ metadata }) => !metadata.deletionTimestamp);
  return revision.master !== undefined && live.length >= partCount(revision);
}

export async function readHistory(subject: Subject, { reader }: Hub): Promise<History> {
  const scope = scopeOf(subject);
  const placement = await readSubject(reader, subject, placementSchema);
  const name = describe(refOf(placement.raw));
  if (placement.metadata.deletionTimestamp) throw new UserError(`${name} is being deleted.`);
  if (!isExternal(placement)) {
    throw new UserError(
      `${name} is rolled out by KubeFleet itself. For staged runs, set spec.strategy.type to External.`,
    );
  }
  const snapshots = await readSnapshotNames(reader, scope, placement.metadata);
  const stray = snapshots.find((snapshot) => !/^\d{1,15}$/.test(indexOf(snapshot)));
  if (stray)
    throw new UserError(`${describe(refOf(stray.raw))} has no valid label ${KEY.resourceIndex}. Correct or delete it.`);
  const revisions = [...groupBy(snapshots, indexOf)].map(([index, objects]) => ({
    index: Number(index),
    master: objects.find(isMaster),
    objects: partsOf(objects, index),
  }));
  return { scope, placement, revisions: revisions.sort((a, b) => b.index - a.index) };
}

export async function readManifests(
  reader: ObjectReader,
  history: History,
  revision?: Revision,
): Promise<KubeObject[]> {
  if (!revision) return [];
  const index = String(revision.index);
  const parts = await readContent(reader, history.scope, history.placement.metadata, [index]);
  return partsOf(parts, index).flatMap(({ raw }) => parseObject(wholePart, raw).spec.selectedResources);
}

export async function readUsers(reader: ObjectReader, { scope, placement: { metadata } }: History): Promise<Users> {
  // Runs first: one that ends in between has left its index on the bindings.
  const runs = await reader.list(scope.run, runSchema, { namespace: metadata.namespace });
  return { runs, bindings: await reader.list(scope.binding, bindingSchema, childrenOf(metadata)) };
}

export function unfinishedRuns({ placement }: History, { runs }: Users): Run[] {
  return runs.filter(
    (run) => run.spec.placementName === placement.metadata.name && !isFinal(run) && !run.metadata.deletionTimestamp,
  );
}
