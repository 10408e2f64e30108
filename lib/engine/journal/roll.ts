// The present health of every object, held in memory so that a scrape reads nothing.
import type { Health } from "../../core/health.ts";
import { groupKindOf, type Kind } from "../../core/objects.ts";
import type { Counts } from "../../core/verdict.ts";
import type { Facts } from "../incidents/facts.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Key, Store } from "../ports.ts";
import { type Census, censusSchema } from "./census.ts";
import { notReadySinceOf, type Subject } from "./entry.ts";
import { type Head, presentEntry } from "./layout.ts";

export interface Present extends Subject {
  readonly health: Health;
  /** When that health began, in epoch milliseconds. */
  readonly sinceMs: number;
  /** When it was last ready. Undefined while it is. */
  readonly notReadySinceMs: number | undefined;
  readonly clusters: Counts;
  /** The namespace that `-n` knows it by. */
  readonly home: string | undefined;
  readonly facts?: Facts | undefined;
}

/** What the active watcher knows of the journal. */
export interface Roll {
  objects(): Iterable<Present>;
  unsentEvents(): number;
  /** Absent from a watcher that keeps no incidents. */
  readonly incidents?: { readonly open: readonly Incident[]; readonly unsent: ReadonlyMap<string, number> } | undefined;
}

/** Undefined for an object that is gone. */
export function presentOf(head: Head): Present | undefined {
  const { clusters, home, facts } = head;
  const entry = presentEntry(head);
  const { group, kind, namespace, name, health } = entry;
  if (entry.event === "gone") return undefined;
  const sinceMs = Date.parse(entry.healthSince);
  const notReadySinceMs = Date.parse(notReadySinceOf(entry) ?? "") || undefined;
  return { group, kind, namespace, name, health, sinceMs, notReadySinceMs, clusters, home: home ?? namespace, facts };
}

const CENSUS: Key = { partition: "watcher", id: "census" };

/** For a scheduled watcher that stands by, and reports in place of one whose output does not reach CloudWatch. */
export async function saveCensus(store: Store, census: Census): Promise<void> {
  await store.put(CENSUS, census);
}

export async function readCensus(store: Store): Promise<Census | undefined> {
  return censusSchema.safeParse((await store.get(CENSUS))?.value).data;
}

/** Of `kinds` that share a name, the first goes by it, and the others by `Kind.group`. */
export function censusOf(roll: Roll, kinds: readonly Kind[]): Census {
  const firstGroups = new Map(kinds.toReversed().map(({ kind, group }) => [kind, group]));
  const objects: Census["objects"] = {};
  for (const object of roll.objects()) {
    const { group, health } = object;
    const kind = (firstGroups.get(object.kind) ?? group) === group ? object.kind : groupKindOf(object);
    objects[kind] = { ...objects[kind], [health]: (objects[kind]?.[health] ?? 0) + 1 };
  }
  const { open = [], unsent } = roll.incidents ?? {};
  const critical = open.filter(({ severity }) => severity === "critical").length;
  const incidents = unsent && {
    critical,
    warning: open.length - critical,
    unsent: [...unsent.values()].reduce((a, b) => a + b, 0),
  };
  return { objects, unsentEvents: roll.unsentEvents(), incidents };
}
