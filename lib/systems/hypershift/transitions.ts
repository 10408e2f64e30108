import { findCondition } from "../../core/schema.ts";
import { sortBy } from "../../core/values.ts";
import type { Component, HistoryEntry, Release } from "./kinds.ts";
import { prune } from "./prune.ts";

/** A component that keeps an upgrade from completing. */
export interface Holdout {
  readonly name: string;
  readonly why: string;
}

function whyNotDone({ status }: Component, version: string, generation: number): string | undefined {
  if (status.version !== version) return status.version ? `is at ${status.version}` : "reports no version";
  const rollout = findCondition(status.conditions, "RolloutComplete");
  if (rollout?.status !== "True") return `is rolling out${rollout?.reason ? ` (${rollout.reason})` : ""}`;
  // It counts the control plane's generations, not the component's own. Older operators leave it out.
  if (status.observedGeneration && status.observedGeneration < generation) {
    return `has not seen generation ${generation}`;
  }
  return undefined;
}

/** The components that are not done with `version` at the control plane's `generation`, by name. */
export function holdouts(components: readonly Component[], version: string, generation: number): Holdout[] {
  return sortBy(components, ({ metadata }) => metadata.name).flatMap((component) => {
    const why = whyNotDone(component, version, generation);
    return why ? [{ name: component.metadata.name, why }] : [];
  });
}

export function isEntryOf(entry: HistoryEntry | undefined, { version, image }: Release): boolean {
  return entry?.version === version && entry.image === image;
}

/** The history with `desired` in front, pruned. A superseded entry gets an end time and keeps its state. */
export function started(history: readonly HistoryEntry[], desired: Release, now: string): HistoryEntry[] {
  const [newest, ...older] = history;
  if (isEntryOf(newest, desired)) return prune(history);
  const superseded = newest ? [{ ...newest, completionTime: newest.completionTime ?? now }] : [];
  const { version, image } = desired;
  return prune([{ state: "Partial", startedTime: now, version, image }, ...superseded, ...older]);
}

export function completed(history: readonly HistoryEntry[], now: string): HistoryEntry[] {
  return history.map((entry, index) =>
    index === 0 && entry.state === "Partial" ? { ...entry, state: "Completed", completionTime: now } : entry,
  );
}
