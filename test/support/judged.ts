import { SnapshotCluster } from "../../lib/adapters/memory/snapshot-cluster.ts";
import type { Judge, Viewpoint } from "../../lib/core/judge.ts";
import { isKind } from "../../lib/core/objects.ts";
import { createReader } from "../../lib/engine/read/reader.ts";
import { judgeObject } from "../../lib/engine/verdicts.ts";
import type { Json } from "./sandbox.ts";

/** The verdict on the first of these objects, with nothing archived. */
export async function judged(judges: readonly Judge[], objects: Json[], viewpoint?: Partial<Viewpoint>): Promise<Json> {
  const judge = judges.find(({ kind }) => isKind(objects[0], kind)) as Judge;
  const reader = createReader(new SnapshotCluster(objects, 0));
  const sources = { ...reader, checkpoint: undefined, changed: [], archived: async () => new Map() };
  return (await judgeObject(judge, objects[0], sources, { nowMs: 0, ...viewpoint })).verdict;
}

/** The viewpoint of files that hold just these objects. */
export function asDump(objects: Json[]): Partial<Viewpoint> {
  return { lacks: (kind) => !objects.some((object) => isKind(object, kind)) };
}
