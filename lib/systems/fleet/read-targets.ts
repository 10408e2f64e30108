// Reads what `targeting.ts` needs, for the Bundles that have rollout partitions of their own, and remembers the answer.

import { canonicalJson, digestOf } from "../../core/digest.ts";
import { unlessForbidden } from "../../core/errors.ts";
import { type Kind, pathOf, resourceOf } from "../../core/objects.ts";
import type { Checkpoint } from "../../core/plan.ts";
import type { Reader } from "../../core/reader.ts";
import { matches } from "../../core/selector.ts";
import { CLUSTER, CLUSTER_GROUP, MAPPING, NAMESPACE } from "./kinds.ts";
import { oncePerReader } from "./once.ts";
import { anyObject, clusterGroup } from "./schemas.ts";
import {
  type Group,
  mappedNamespaces,
  mapping,
  partitionsOf,
  type Targeted,
  type Targeting,
  targetsFor,
  usesGroups,
} from "./targeting.ts";

const KINDS: readonly Kind[] = [CLUSTER, CLUSTER_GROUP, MAPPING, NAMESPACE];

export const TARGETS_UNREADABLE =
  "it has rollout partitions of its own, and its targets cannot be worked out without permission to list and watch " +
  `${KINDS.map(resourceOf).join(", ")}. Apply this release's infra/rbac/read`;

export interface Targets {
  /** Null for a Bundle without such partitions. Undefined if they may not be read. */
  of(targeting: Targeting | null): Targeted | null | undefined;
  readonly checkpoint: Checkpoint;
}

/** By the digest of a Bundle's targeting. */
type Page = Readonly<Record<string, Targeted>>;

async function candidateNamespaces(reader: Reader, targeting: Targeting): Promise<Set<string>> {
  const { namespace } = targeting;
  const mappings = await oncePerReader(reader, `mappings ${namespace}`, () =>
    reader.list(MAPPING, mapping, { namespace, optional: true }),
  );
  const selectors = mappedNamespaces(targeting, mappings);
  if (selectors.length === 0) return new Set([namespace]);
  const all = await oncePerReader(reader, "namespaces", () =>
    reader.list(NAMESPACE, anyObject, { metadataOnly: true, heavy: true }),
  );
  const mapped = all.filter(({ metadata }) => selectors.some((selector) => matches(selector, metadata.labels)));
  return new Set([namespace, ...mapped.map(({ metadata }) => metadata.name)]);
}

function groupsIn(reader: Reader, namespace: string): Promise<Group[]> {
  return oncePerReader(reader, `groups ${namespace}`, async () =>
    (await reader.list(CLUSTER_GROUP, clusterGroup, { namespace })).map(({ metadata, spec }) => ({
      ...metadata,
      selector: spec.selector,
    })),
  );
}

async function findTargets(reader: Reader, targeting: Targeting): Promise<Targeted> {
  const ids: string[] = [];
  const partitions = targeting.rolloutStrategy.partitions.map((): string[] => []);
  const variants: Record<string, string> = {};
  for (const namespace of await candidateNamespaces(reader, targeting)) {
    const clusters = await oncePerReader(reader, `clusters ${namespace}`, () =>
      reader.list(CLUSTER, anyObject, { namespace, metadataOnly: true, heavy: true }),
    );
    const groups = clusters.length > 0 && usesGroups(targeting) ? await groupsIn(reader, namespace) : [];
    for (const { metadata } of clusters) {
      const entries = targetsFor(targeting, metadata, groups);
      if (entries.length === 0) continue;
      const id = pathOf(metadata);
      ids.push(id);
      for (const index of partitionsOf(targeting, metadata, groups)) partitions[index]?.push(id);
      const variant = entries.flatMap((entry) => (entry.hasOptions ? targeting.targets.indexOf(entry) : []));
      if (variant.length > 0) variants[id] = variant.join();
    }
  }
  return { ids, partitions, variants };
}

/** Reads nothing unless a Bundle has such partitions, and then only if something that decides its targets has changed. */
export async function readTargets(
  reader: Reader,
  bundles: readonly { readonly targeting: Targeting | null }[],
): Promise<Targets> {
  const isStale = reader.changed.some((change) => KINDS.some(({ kind }) => kind === change.kind));
  const before = (isStale ? undefined : (reader.checkpoint?.targets as Page | undefined)) ?? {};
  const byTargeting = new Map<Targeting | null, Targeted | null | undefined>([[null, null]]);
  const page: Record<string, Targeted> = {};
  for (const { targeting } of bundles) {
    if (!targeting) continue;
    const key = digestOf(canonicalJson(targeting));
    const found =
      before[key] ??
      (await oncePerReader(reader, `targets ${key}`, () => unlessForbidden(findTargets(reader, targeting))));
    byTargeting.set(targeting, found);
    if (found) page[key] = found;
  }
  return { of: (targeting) => byTargeting.get(targeting), checkpoint: byTargeting.size > 1 ? { targets: page } : {} };
}
