// The kinds that can be asked about, and the objects that a name stands for.
import type { Judge } from "../../core/judge.ts";
import type { Kind, KubeObject } from "../../core/objects.ts";
import type { Part, System } from "../../core/system.ts";
import { failedWith } from "../../engine/ports.ts";
import { judgeOnce, judgeReader, type Question } from "./question.ts";

/** Parts that keep the status of something, which leaves out those that only delete. */
export function statusParts(parts: readonly Part[]): Part[] {
  return parts.filter(({ owns }) => owns.length > 0);
}

/** In the order in which they are shown. */
export function kindsOf({ kinds }: System): Kind[] {
  return kinds.map(({ kind }) => kind);
}

type Search = Pick<Question, "source" | "namespace" | "nowMs">;

async function byName({ source, namespace }: Search, kind: Kind, name: string): Promise<KubeObject[]> {
  const places = namespace || !kind.namespaced ? [namespace] : [];
  if (places.length === 0) {
    await source.list(kind, { metadataOnly: true }, ({ metadata }) => {
      if (metadata.name === name) places.push(metadata.namespace);
    });
  }
  const found = await Promise.all(
    places.map((place) => source.get(kind, { namespace: kind.namespaced ? place : undefined, name })),
  );
  return found.flatMap((object) => object ?? []);
}

async function byDisplayName({ source, namespace, nowMs }: Search, judge: Judge, name: string): Promise<KubeObject[]> {
  const all: KubeObject[] = [];
  await source
    .list(judge.kind, { namespace }, (object) => all.push(object))
    .catch((error) => {
      if (!failedWith(error, "Forbidden")) throw error;
    });
  const reader = judgeReader(source);
  const found: KubeObject[] = [];
  for (const object of all) {
    const { verdict } = await judgeOnce(judge, object, reader, { nowMs, cluster: name });
    if (verdict?.displayName === name) found.push(object);
  }
  return found;
}

/** Without a namespace there may be several. A downstream cluster is also found by what people call it. */
export async function findNamed(search: Search, kind: Kind, name: string, judge?: Judge): Promise<KubeObject[]> {
  const found = await byName(search, kind, name);
  return found.length === 0 && judge?.isCluster ? byDisplayName(search, judge, name) : found;
}
