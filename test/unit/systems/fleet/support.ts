import { SnapshotCluster } from "../../../../lib/adapters/memory/snapshot-cluster.ts";
import { timestamp } from "../../../../lib/core/values.ts";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { createReader } from "../../../../lib/engine/read/reader.ts";
import { judgeObject } from "../../../../lib/engine/verdicts.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { workspace } from "../../../support/live-fleet.ts";
import type { Json } from "../../../support/sandbox.ts";

export const NOW_MS = Date.parse("2026-05-04T12:00:00Z");
export const fleet = workspace("ws", NOW_MS);

export const ago = (minutes: number) => timestamp(NOW_MS - minutes * 60_000);

export function condition(type: string, status: string, message?: string, lastUpdateTime?: string) {
  return { type, status, message, lastUpdateTime };
}

/** The cluster as a user sees it who may not read these kinds. */
export function refusing(cluster: Json, forbidden: readonly string[]): Json {
  const guarded =
    (verb: string) =>
    async (kind: Json, ...rest: unknown[]) => {
      if (forbidden.includes(kind.kind)) throw new ClusterError("Forbidden", `may not ${verb} ${kind.plural}`);
      return cluster[verb](kind, ...rest);
    };
  return { get: guarded("get"), list: guarded("list"), patch: guarded("patch"), serves: async () => true };
}

/** The verdict on the first of these objects. Of namesakes the first counts. */
export async function verdictOf(objects: Json[], viewpoint: object = {}, forbidden: string[] = []): Promise<Json> {
  const judge: Json = fleetStatus.kinds.find(({ kind }) => kind.kind === objects[0].kind)?.judge;
  const cluster = refusing(new SnapshotCluster(objects.toReversed(), 0), forbidden);
  const reader = { ...createReader(cluster), checkpoint: undefined, changed: [], archived: async () => new Map() };
  return (await judgeObject(judge, objects[0], reader, { nowMs: NOW_MS, ...viewpoint })).verdict;
}
