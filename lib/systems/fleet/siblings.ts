// Most deployments of a bundle list the same resources and counts. One copy for them all is held, looked up and stored once.

import { LRUCache } from "lru-cache";
import { isFields } from "../../core/values.ts";
import type { Deployment } from "./deployment.ts";
import type { ResourceCounts, ResourceId } from "./schemas.ts";

type Common = Pick<Deployment, "resources" | "counts">;

const VARIANTS_PER_BUNDLE = 4;
/** By bundle, the latest first. It decides which of two equal values is used, and nothing else. */
const recent = new LRUCache<string, readonly Common[]>({ max: 2_000 });

/** `other` need not have been parsed. */
function isSameList(list: readonly ResourceId[], other: unknown): boolean {
  if (list === other) return true;
  if (!Array.isArray(other) || other.length !== list.length) return false;
  return list.every(({ name, kind, namespace, apiVersion }, index) => {
    const item: unknown = other[index];
    if (!isFields(item) || name !== item.name || kind !== item.kind) return false;
    return namespace === (item.namespace ?? "") && apiVersion === item.apiVersion;
  });
}

/** A sibling's list that says what this unparsed one does, which then need not be parsed. */
export function resourcesLike(bundle: string, unparsed: unknown): readonly ResourceId[] | undefined {
  return recent.get(bundle)?.find(({ resources }) => isSameList(resources, unparsed))?.resources;
}

function isSameCounts(a: ResourceCounts, b: ResourceCounts): boolean {
  return (Object.keys(a) as (keyof ResourceCounts)[]).every((name) => a[name] === b[name]);
}

export function sharedWithSiblings(bundle: string, { resources, counts }: Common): Common {
  const variants = recent.get(bundle) ?? [];
  const alike = variants.filter((variant) => isSameList(variant.resources, resources));
  const same = alike.find((variant) => isSameCounts(variant.counts, counts));
  if (same) return same;
  const variant = { resources: alike[0]?.resources ?? resources, counts };
  recent.set(bundle, [variant, ...variants.slice(0, VARIANTS_PER_BUNDLE - 1)]);
  return variant;
}
