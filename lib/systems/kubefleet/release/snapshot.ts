// Taking a resource snapshot. The name of the next master is the lock: of two takers only one can create it, and only
// that write makes a snapshot the latest. So the old one is never promoted again, and nothing is pruned before it.
import { apiVersionOf, type KubeObject } from "../../../core/objects.ts";
import type { Finding, Write } from "../../../core/plan.ts";
import { parseObject } from "../../../core/schema.ts";
import { KEY } from "../kinds.ts";
import { pinnedIndex } from "../run/progress.ts";
import { controllerReference, isLatest, masterName } from "../snapshots.ts";
import { changesBetween } from "./changes.ts";
import { type Content, contentFrom } from "./content.ts";
import {
  type History,
  isWhole,
  partCount,
  type Revision,
  readHistory,
  readManifests,
  readUsers,
  type Users,
  unfinishedRuns,
} from "./history.ts";
import type { Decision, Hub, SnapshotResult, Subject } from "./procedure.ts";
import { readSelection, type Selection, selectingSchema } from "./select.ts";
import { PART } from "./subject.ts";

const DEFAULT_HISTORY_LIMIT = 10;

export interface SnapshotInputs {
  readonly history: History;
  /** The content of the newest snapshot that is whole. */
  readonly previous: readonly KubeObject[];
  readonly selection: Selection;
  readonly users: Users;
}

/** The history is read before the live objects, so that a later index never holds older content. */
export async function gatherSnapshot(subject: Subject, hub: Hub): Promise<SnapshotInputs> {
  const history = await readHistory(subject, hub);
  const previous = await readManifests(hub.reader, history, history.revisions.find(isWhole));
  const selection = await readSelection(history.placement, hub);
  return { history, previous, selection, users: await readUsers(hub.reader, history) };
}

function snapshotObjects({ scope, placement }: History, index: number, content: Content): KubeObject[] {
  const { name, namespace } = placement.metadata;
  const labels = { [KEY.placement]: name, [KEY.resourceIndex]: String(index) };
  const master = {
    name: masterName(name, index),
    labels: { ...labels, [KEY.latest]: "true" },
    annotations: {
      [KEY.resourceHash]: content.hash,
      [KEY.partCount]: String(content.parts.length),
      [KEY.envelopeCount]: String(content.envelopes),
    },
  };
  const further = (subindex: number): KubeObject["metadata"] => ({
    name: `${name}-${index}-${subindex}`,
    labels,
    annotations: { [KEY.subindex]: String(subindex) },
  });
  return content.parts.map((selectedResources, position) => ({
    apiVersion: apiVersionOf(scope.resourceSnapshot),
    kind: scope.resourceSnapshot.kind,
    metadata: {
      ...(position === 0 ? master : further(position - 1)),
      ...(namespace && { namespace }),
      ownerReferences: [controllerReference(scope.placement, placement)],
    },
    spec: { selectedResources },
  }));
}

/** Whether the newest revision is the latest and holds this content, or will once its missing parts are there. */
function serves(revision: Revision, { placement }: History, content: Content, unchanged: boolean): boolean {
  const { master, objects } = revision;
  if (!master || !isLatest(master) || objects.some(({ metadata }) => metadata.deletionTimestamp)) return false;
  // What a deleted namesake of the placement has left is about to be collected.
  if (master.metadata.ownerReferences.some(({ uid }) => uid !== placement.metadata.uid)) return false;
  if (isWhole(revision)) return unchanged;
  return master.metadata.annotations[KEY.resourceHash] === content.hash && partCount(revision) === content.parts.length;
}

/** The revisions beyond the limit that neither a binding nor an unfinished run names. */
function surplus({ history, users }: SnapshotInputs, latest: number): Revision[] {
  const limit = parseObject(selectingSchema, history.placement.raw).spec.revisionHistoryLimit || DEFAULT_HISTORY_LIMIT;
  const bound = new Set(users.bindings.map(({ spec }) => spec.resourceSnapshotName));
  const pinned = new Set(unfinishedRuns(history, users).map(pinnedIndex));
  return history.revisions
    .filter(({ index }) => index !== latest)
    .slice(limit - 1)
    .filter(({ index }) => !pinned.has(String(index)) && !bound.has(masterName(history.placement.metadata.name, index)))
    .reverse();
}

export function decideSnapshot(inputs: SnapshotInputs): Decision<SnapshotResult> {
  const { history, previous, selection } = inputs;
  const { revisions } = history;
  const content = contentFrom(selection.objects);
  const changes = changesBetween(previous, content.manifests);
  const [newest] = revisions;
  const reused = newest && serves(newest, history, content, changes.length === 0) ? newest : undefined;
  const index = reused?.index ?? (newest?.index ?? -1) + 1;

  const write = { part: PART, kind: history.scope.resourceSnapshot };
  const demotions = revisions
    .flatMap((revision) => (revision === reused ? [] : revision.objects.filter(isLatest)))
    .map(({ raw, metadata }): Write => {
      const labels = { ...metadata.labels, [KEY.latest]: "false" };
      return { ...write, verb: "update", object: raw, section: "metadata", fields: { labels } };
    });
  const existing = new Set(reused?.objects.map(({ metadata }) => metadata.name));
  const creations = (reused && isWhole(reused) ? [] : snapshotObjects(history, index, content))
    .filter(({ metadata }) => !existing.has(metadata.name))
    .map((object): Write => ({ ...write, verb: "create", object }));
  const pruned = surplus(inputs, index);
  // The master goes first: parts without one are never taken for a snapshot.
  const deletions = pruned
    .flatMap(({ objects }) => objects.filter(({ metadata }) => !metadata.deletionTimestamp))
    .map(({ raw }): Write => ({ ...write, verb: "delete", object: raw }));

  return {
    writes: [...demotions, ...creations, ...deletions],
    findings: selection.idle.map(
      (what): Finding => ({ level: "warn", message: `The selector of ${what} picks nothing that can be placed.` }),
    ),
    result: {
      index,
      name: masterName(history.placement.metadata.name, index),
      created: creations.length > 0,
      resources: content.manifests.length,
      parts: reused ? partCount(reused) : content.parts.length,
      previousIndex: revisions.find(isWhole)?.index,
      changes,
      pruned: pruned.map(({ index }) => index),
    },
  };
}
