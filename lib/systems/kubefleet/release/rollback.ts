// Releasing a snapshot that exists. It reads no live object, and leaves the latest snapshot the latest.
import { UserError } from "../../../core/errors.ts";
import { describe, type KubeObject, refOf } from "../../../core/objects.ts";
import { someOf } from "../../../core/words.ts";
import { masterName } from "../snapshots.ts";
import { changesBetween } from "./changes.ts";
import {
  type History,
  isWhole,
  partCount,
  type Revision,
  readHistory,
  readManifests,
  readUsers,
  type Users,
} from "./history.ts";
import type { Decision, Hub, SnapshotResult, Subject } from "./procedure.ts";

const NAMED_INDEXES = 20;

export interface RollbackInputs {
  readonly history: History;
  readonly users: Users;
  readonly revision: Revision;
  readonly manifests: readonly KubeObject[];
  /** The newest snapshot that a cluster has now, and its content. */
  readonly deployed: Revision | undefined;
  readonly previous: readonly KubeObject[];
}

export async function gatherRollback(subject: Subject, index: number, hub: Hub): Promise<RollbackInputs> {
  const history = await readHistory(subject, hub);
  const whole = history.revisions.filter(isWhole);
  const revision = whole.find((candidate) => candidate.index === index);
  if (!revision) {
    const known = someOf(
      whole.map((other) => String(other.index)),
      NAMED_INDEXES,
    );
    const remedy = known ? `It has ${known}.` : "Leave --index out to take its first.";
    throw new UserError(`${describe(refOf(history.placement.raw))} has no whole snapshot ${index}. ${remedy}`);
  }
  const users = await readUsers(hub.reader, history);
  const bound = new Set(users.bindings.map(({ spec }) => spec.resourceSnapshotName));
  const deployed = whole.find((candidate) => bound.has(masterName(subject.name, candidate.index)));
  const manifests = await readManifests(hub.reader, history, revision);
  return {
    history,
    users,
    revision,
    manifests,
    deployed,
    previous: await readManifests(hub.reader, history, deployed),
  };
}

export function decideRollback({
  history,
  revision,
  manifests,
  deployed,
  previous,
}: RollbackInputs): Decision<SnapshotResult> {
  const result = {
    index: revision.index,
    name: masterName(history.placement.metadata.name, revision.index),
    created: false,
    resources: manifests.length,
    parts: partCount(revision),
    previousIndex: deployed?.index,
    changes: changesBetween(previous, manifests),
    pruned: [],
  };
  return { writes: [], findings: [], result };
}
