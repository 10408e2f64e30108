// What people are told of an object: is it ready, and if not, why. `status`, `wait`, `report`, the journal and the
// metrics all show this. It is data, and the report's page uses it in the browser.
import type { Health } from "./health.ts";

/** How something is doing. No text in it holds the value of a Secret. */
export interface Standing {
  readonly health: Health;
  /** One stable word, in the terms of the system that owns the thing. */
  readonly state: string;
  readonly message?: string | undefined;
  /** Where one fault shows in changing words, such as a crash and its back-off: words for it that stay the same. */
  readonly fault?: string | undefined;
  /** When that state began, in RFC 3339. Absent when nothing tells. */
  readonly since?: string | undefined;
  /** A commit or a version. */
  readonly revision?: string | undefined;
  readonly causes?: readonly Cause[] | undefined;
  /**
   * It only follows from a cause that is told elsewhere: a dependency or child that is not ready, a rollout that other
   * clusters hold up, a silent agent's deployment. It opens no incident while there is such a cause.
   */
  readonly symptom?: true | undefined;
  /** It waits for a person or a time, by design: a pause, an approval, a schedule. It never opens an incident. */
  readonly deliberate?: true | undefined;
  /**
   * Of a failure: it was reported of an `earlier` version than the one that is wanted now, or that is `unsure`.
   * `wait --fail-fast` counts neither.
   */
  readonly reported?: "earlier" | "unsure" | undefined;
}

export interface Cause extends Standing {
  /** The thing, such as `bundle web` or `412 clusters`. */
  readonly subject: string;
  /** Everything that a grouped cause stands for. */
  readonly members?: readonly string[] | undefined;
  /** Where its members' ages differ: the latest `since` among them. */
  readonly latestSince?: string | undefined;
  /** Where its members' texts differ: each text, with those that have it. Its own text is then only an example. */
  readonly variants?: readonly Variant[] | undefined;
}

/** The very words of some of a grouped cause's members. */
export interface Variant extends Pick<Standing, "message" | "causes" | "since"> {
  readonly members: readonly string[];
}

/** How one thing fares on one downstream cluster. Its causes are resources there. */
export interface Delivery extends Standing {
  /** The cluster's ID. Empty for a target that can be counted but not named. */
  readonly cluster: string;
  /** What people call the cluster, where that is not its name. */
  readonly displayName?: string | undefined;
  readonly clusterLabels?: Readonly<Record<string, string>> | undefined;
  /** What is delivered, as `namespace/name`. Absent where that is the judged object itself, or a group tells of the cluster as such. */
  readonly bundle?: string | undefined;
  /** The resources of this delivery, by state. */
  readonly resources?: Readonly<Record<string, number>> | undefined;
}

export interface Version {
  readonly state: string;
  readonly version: string;
  readonly image: string;
  readonly startedTime?: string | null | undefined;
  readonly completionTime?: string | null | undefined;
}

export interface Stage extends Cause {
  readonly begun: boolean;
  readonly startedTime?: string | undefined;
  readonly completionTime?: string | undefined;
}

/**
 * A total under its plural noun, and its shares under that noun and a health, as `tally` gives them: `clusters`,
 * `clustersReady`, `clustersFailed`. `clustersAtRevision` counts the clusters that are ready at the verdict's revision.
 */
export type Counts = Readonly<Record<string, number>>;

export interface Verdict extends Standing {
  /** Free text with counts. */
  readonly message: string;
  /** The tree that people read, with equal causes told once. */
  readonly causes: readonly Cause[];
  readonly counts: Counts;
  /** What `wait` calls the state, where that is another word. */
  readonly reason?: string | undefined;
  /** Waiting will not help. A failure without this may heal. */
  readonly final?: boolean | undefined;
  /** Epoch milliseconds at which time alone changes the verdict. */
  readonly changesAt?: number | undefined;
  /** Of an object that reaches downstream clusters: one for each cluster and bundle, the ready ones too. */
  readonly deliveries?: readonly Delivery[] | undefined;
  /** Beside `deliveries`: the causes that are no one cluster's, such as a Git repository that cannot be reached. */
  readonly ownCauses?: readonly Cause[] | undefined;
  /** Of an object that is a cluster: what people call it, where that is not its name. */
  readonly displayName?: string | undefined;
  /** Objects of the same system whose causes include all of this one's, such as a Bundle's GitRepo, by `keyOf`. */
  readonly explainedBy?: readonly string[] | undefined;
  /** The points on the way that `wait --for` can name, and whether the object is at or past each. */
  readonly milestones?: Readonly<Record<string, boolean>> | undefined;
  /** Of something that is upgraded, newest first. */
  readonly versions?: readonly Version[] | undefined;
  /** Of something that goes in stages. */
  readonly stages?: readonly Stage[] | undefined;
}

/** `clustersReady` from `clusters` and `ready`. */
export function countKey(plural: string, health: Health): string {
  return `${plural}${health[0]?.toUpperCase()}${health.slice(1)}`;
}

/** The total and the ready share are always there, the other shares when above zero. */
export function tally(plural: string, items: Iterable<{ readonly health: Health }>): Counts {
  const shares = new Map<Health, number>([["ready", 0]]);
  let total = 0;
  for (const { health } of items) {
    total++;
    shares.set(health, (shares.get(health) ?? 0) + 1);
  }
  return Object.fromEntries([[plural, total], ...[...shares].map(([health, n]) => [countKey(plural, health), n])]);
}

/** A verdict that its message says all of. */
export function plainVerdict(health: Health, state: string, message: string): Verdict {
  return { health, state, message, causes: [], counts: {} };
}

export const DELETING: Verdict = { ...plainVerdict("waiting", "Deleting", "it is being deleted"), final: true };
