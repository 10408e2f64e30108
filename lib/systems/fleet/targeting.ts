// Which clusters a Bundle targets, and which of them are in each of the user's rollout partitions.
import * as z from "zod";
import type { KubeObject } from "../../core/objects.ts";
import { flag, listOf, optional, parseObject, struct, text, textMap } from "../../core/schema.ts";
import { labelSelector, matches, type Selector, selectorProblem, selectorQuery } from "../../core/selector.ts";
import { sameValue } from "../../core/values.ts";
import { DISPLAY_NAME } from "./kinds.ts";

type Labels = Readonly<Record<string, string>>;

const criteria = z.object({
  clusterName: text,
  clusterSelector: optional(labelSelector),
  clusterGroup: text,
  clusterGroupSelector: optional(labelSelector),
});
type Criteria = z.output<typeof criteria>;

// Any further field is an option for the clusters that the entry matches. It may hold a password, so it is not kept.
const target = z
  .looseObject({ ...criteria.shape, name: text, doNotDeploy: flag })
  .transform(({ clusterName, clusterSelector, clusterGroup, clusterGroupSelector, name, doNotDeploy, ...options }) => ({
    ...{ clusterName, clusterSelector, clusterGroup, clusterGroupSelector, doNotDeploy },
    hasOptions: Object.entries(options).some(([key, value]) => key === "helm" || !sameValue(value, undefined)),
  }));
type Target = z.output<typeof target>;

const targeted = z.object({
  metadata: z.object({ namespace: text, labels: textMap }),
  spec: struct({
    targets: listOf(target),
    targetRestrictions: listOf(criteria),
    targetCustomizationMode: text,
    rolloutStrategy: struct({ partitions: listOf(criteria) }),
  }),
});

/** All of a Bundle that decides its targets and their partitions. */
export type Targeting = z.output<typeof targeted>["metadata"] & z.output<typeof targeted>["spec"];

/** The clusters of a Bundle with rollout partitions of its own, by ID. */
export interface Targeted {
  readonly ids: readonly string[];
  /** The members of each partition. They may overlap, and leave targets out. */
  readonly partitions: readonly (readonly string[])[];
  /** Of the clusters that get options of their own: equal where the same entries of `targets` give them. */
  readonly variants: Readonly<Record<string, string>>;
}

export function targetingOf(bundle: KubeObject): Targeting {
  const { metadata, spec } = parseObject(targeted, bundle);
  return { ...metadata, ...spec };
}

/** `clusterGroup prod; clusterSelector env=lab` */
export function describeTargets({ targets, targetRestrictions }: Targeting): string {
  const wordsOf = ({ clusterName, clusterSelector, clusterGroup, clusterGroupSelector }: Criteria): string =>
    Object.entries({ clusterName, clusterSelector, clusterGroup, clusterGroupSelector })
      .filter(([, value]) => value)
      .map(
        ([key, value = ""]) =>
          `${key} ${typeof value === "string" ? value : selectorQuery(value) || JSON.stringify(value)}`,
      )
      .join(" and ");
  return (targetRestrictions.length > 0 ? targetRestrictions : targets).map(wordsOf).filter(Boolean).join("; ");
}

export const mapping = z.object({
  bundleSelector: optional(labelSelector),
  namespaceSelector: optional(labelSelector),
});

export interface Labelled {
  readonly name: string;
  readonly labels: Labels;
}

export interface Group extends Labelled {
  readonly selector: Selector | undefined;
}

/** A cluster in no group is tried with this one. */
const NO_GROUP: Labelled = { name: "", labels: {} };

/** An absent or invalid selector selects nothing. */
function selects(selector: Selector | undefined, labels: Labels | undefined): boolean {
  return selector !== undefined && !selectorProblem(selector) && matches(selector, labels);
}

/** What selects the namespaces, besides its own, whose clusters the Bundle may target. */
export function mappedNamespaces({ labels }: Targeting, mappings: readonly z.output<typeof mapping>[]): Selector[] {
  return mappings.flatMap(({ bundleSelector, namespaceSelector }) =>
    selects(bundleSelector, labels) && namespaceSelector && !selectorProblem(namespaceSelector)
      ? namespaceSelector
      : [],
  );
}

export function usesGroups({ targets, targetRestrictions, rolloutStrategy }: Targeting): boolean {
  return [...targets, ...targetRestrictions, ...rolloutStrategy.partitions].some(
    (entry) => entry.clusterGroup || entry.clusterGroupSelector,
  );
}

function fits(entry: Criteria, cluster: Labelled, group: Labelled): boolean {
  const { clusterName, clusterSelector, clusterGroup, clusterGroupSelector } = entry;
  return (
    Boolean(clusterName || clusterSelector || clusterGroup || clusterGroupSelector) &&
    (!clusterName || clusterName === cluster.name || clusterName === cluster.labels[DISPLAY_NAME]) &&
    (!clusterSelector || selects(clusterSelector, cluster.labels)) &&
    (!clusterGroup || clusterGroup === group.name) &&
    (!clusterGroupSelector || selects(clusterGroupSelector, group.labels))
  );
}

function groupsOf(cluster: Labelled, groups: readonly Group[]): Labelled[] {
  const joined = groups.filter(({ selector }) => selects(selector, cluster.labels));
  return joined.length > 0 ? joined : [NO_GROUP];
}

/** The places of the user's partitions that have the cluster. `groups` are those of its namespace. */
export function partitionsOf({ rolloutStrategy }: Targeting, cluster: Labelled, groups: readonly Group[]): number[] {
  const tried = groupsOf(cluster, groups);
  return rolloutStrategy.partitions.flatMap((entry, index) =>
    tried.some((group) => fits(entry, cluster, group)) ? index : [],
  );
}

/** The entries of `targets` that apply to the cluster. None if it is not targeted. */
export function targetsFor(targeting: Targeting, cluster: Labelled, groups: readonly Group[]): Target[] {
  const { targets, targetRestrictions: restrictions, targetCustomizationMode } = targeting;
  const tried = groupsOf(cluster, groups);
  const allowed = tried.filter(
    (group) => restrictions.length === 0 || restrictions.some((entry) => fits(entry, cluster, group)),
  );
  // Fleet puts the customizations of fleet.yaml first, then the GitRepo's targets, which it repeats as restrictions.
  const customizations = restrictions.length > 0 ? Math.max(0, targets.length - restrictions.length) : 0;
  const chosen = targets.slice(customizations).find((entry) => allowed.some((group) => fits(entry, cluster, group)));
  if (!chosen || chosen.doNotDeploy) return [];
  const applying = targets
    .slice(0, customizations)
    .filter((entry) => tried.some((group) => fits(entry, cluster, group)))
    .slice(0, targetCustomizationMode === "AllMatches" ? undefined : 1);
  return applying.some(({ doNotDeploy }) => doNotDeploy) ? [] : [chosen, ...applying];
}
