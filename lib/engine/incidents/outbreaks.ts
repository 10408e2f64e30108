// From what each object says to the hub's causes, each told once, without symptoms and what is silenced. Pure.
import type { Health } from "../../core/health.ts";
import { keyOf, pathOf } from "../../core/objects.ts";
import { groupBy, sortBy, upsert } from "../../core/values.ts";
import { type Subject, subjectKey } from "../journal/entry.ts";
import type { Facts, Fault } from "./facts.ts";
import { silenceEnd } from "./silence.ts";

export interface Observed {
  readonly subject: Subject;
  readonly facts: Facts;
}

/** One object's share in a cause. */
export interface Share {
  readonly object: Observed;
  readonly parents: readonly Observed[];
  readonly fault: Fault;
  readonly clusters: readonly string[];
}

/** One cause, wherever on the hub it is. */
export interface Outbreak {
  readonly key: string;
  readonly health: Health;
  readonly state: string;
  readonly message: string;
  readonly shares: readonly Share[];
  /** By ID, sorted. */
  readonly clusters: readonly string[];
  /** Epoch milliseconds from which its hold counts. Absent where only the time for which it is tracked counts. */
  readonly seenMs?: number | undefined;
  readonly beganMs?: number | undefined;
}

export interface Survey {
  /** By key. */
  readonly outbreaks: ReadonlyMap<string, Outbreak>;
  /** The keys of the causes that some silenced object has. */
  readonly silenced: ReadonlySet<string>;
  /** Objects, by `subjectKey`, and clusters, by ID, of which the truth cannot be found out. */
  readonly obscured: ReadonlySet<string>;
  /** The clusters, by ID, that have any cause at all. */
  readonly unwell: ReadonlySet<string>;
  /** The downstream clusters that are objects themselves, by ID. */
  readonly clusters: ReadonlyMap<string, Observed>;
  /** Epoch milliseconds at which the next silence ends, or Infinity. */
  readonly validUntilMs: number;
}

export function isCluster({ facts }: Observed): boolean {
  return facts.clusterLabels !== undefined;
}

/** `explainedBy` names no API group, so of two namesakes the one in the child's own group is meant. */
function parentFinder(objects: readonly Observed[]): (child: Observed) => Observed[] {
  const named = new Set(objects.flatMap(({ facts }) => facts.parents ?? []));
  const candidates = groupBy(
    named.size > 0 ? objects.filter(({ subject }) => named.has(keyOf(subject))) : [],
    (object) => keyOf(object.subject),
  );
  return ({ subject, facts }) =>
    (facts.parents ?? []).flatMap((key) => {
      const found = candidates.get(key) ?? [];
      return found.find((parent) => parent.subject.group === subject.group) ?? found[0] ?? [];
    });
}

/** A cause that a child and its parent both tell counts for the child. What a child says of itself in other words does not. */
function firstHand(objects: readonly Observed[]): Share[] {
  const parentsOf = parentFinder(objects);
  const repeated = new Map<Observed, Set<string>>();
  const shares = objects.flatMap((object) => {
    if (object.facts.faults.length === 0) return [];
    const parents = parentsOf(object);
    const theirs = parents.flatMap(({ facts }) => facts.faults);
    return object.facts.faults.flatMap((fault): Share[] => {
      for (const parent of parents) upsert(repeated, parent, () => new Set()).add(fault.key);
      const isRetold = fault.own && theirs.some(({ own }) => own) && !theirs.some(({ key }) => key === fault.key);
      const clusters = isCluster(object) ? [pathOf(object.subject)] : fault.clusters;
      return isRetold ? [] : [{ object, parents, fault, clusters }];
    });
  });
  return shares.filter(({ object, fault }) => !repeated.get(object)?.has(fault.key));
}

/**
 * Tells the symptoms of which no cause is in sight, such as two bundles that wait for each other. They would otherwise
 * wait for ever with nobody told.
 */
function orphanFinder(shares: readonly Share[]): (symptom: Share) => boolean {
  const roots = shares.filter(({ fault }) => !fault.symptom);
  const clusters = new Set(roots.flatMap((share) => share.clusters));
  const explained = new Set(
    shares
      .filter((share) => !share.fault.symptom || share.clusters.some((id) => clusters.has(id)))
      .map(({ object }) => object),
  );
  // One of an object's symptoms stands for the rest. Of one on no cluster, nothing tells where its cause may be.
  return ({ object, fault, clusters }) =>
    fault === object.facts.faults[0] && (clusters.length > 0 ? !explained.has(object) : roots.length === 0);
}

function outbreakOf(all: readonly Share[]): Outbreak {
  const roots = all.filter(({ fault }) => !fault.symptom);
  const shares = sortBy(roots.length > 0 ? roots : all, ({ object }) => subjectKey(object.subject));
  const { key, health, state, message } = (shares[0] as Share).fault;
  const clusters = [...new Set(shares.flatMap((share) => share.clusters))].sort();
  const least = (field: "seenMs" | "beganMs"): number =>
    shares.reduce((first, { fault }) => Math.min(first, fault[field]), Infinity);
  if (roots.length === 0) return { key, health: "waiting", state, message, shares, clusters };
  return { key, health, state, message, shares, clusters, seenMs: least("seenMs"), beganMs: least("beganMs") };
}

export function survey(objects: readonly Observed[], nowMs: number): Survey {
  const clusters = new Map(objects.filter(isCluster).map((object) => [pathOf(object.subject), object]));
  const quiet = new Set<Observed | undefined>();
  let validUntilMs = Infinity;
  for (const object of objects) {
    const endMs = (object.facts.silence && silenceEnd(object.facts.silence)) || 0;
    if (endMs <= nowMs) continue;
    quiet.add(object);
    validUntilMs = Math.min(validUntilMs, endMs);
  }

  const shares = firstHand(objects);
  const isOrphan = orphanFinder(shares);
  const [silenced, obscured] = [new Set<string>(), new Set<string>()];
  // Whatever waits on a cluster that has a cause of its own, such as an agent that never came, waits for that.
  const ailing = new Set(
    shares.flatMap(({ object, fault, clusters }) => (isCluster(object) && !fault.symptom ? clusters : [])),
  );
  const counting: Share[] = [];
  for (const share of shares) {
    const { object, parents, fault } = share;
    if (fault.health === "unknown") {
      for (const name of share.clusters.length > 0 ? share.clusters : [subjectKey(object.subject)]) obscured.add(name);
    }
    if (fault.deliberate || (fault.symptom && !isOrphan(share))) continue;
    const isWait = fault.health === "waiting" && !isCluster(object);
    const affected = isWait ? share.clusters.filter((id) => !ailing.has(id)) : share.clusters;
    if (affected.length === 0 && share.clusters.length > 0) continue;
    const isQuiet = quiet.has(object) || parents.some((parent) => quiet.has(parent));
    const heard = isQuiet ? [] : affected.filter((id) => !quiet.has(clusters.get(id)));
    if (isQuiet || (heard.length === 0 && affected.length > 0)) silenced.add(fault.key);
    else counting.push({ ...share, clusters: heard });
  }
  const outbreaks = new Map(
    [...groupBy(counting, ({ fault }) => fault.key)].map(([key, same]) => [key, outbreakOf(same)]),
  );
  const unwell = new Set(shares.flatMap((share) => share.clusters));
  return { outbreaks, silenced, obscured, unwell, clusters, validUntilMs };
}

export const BLINDNESS = "cannot-see";

/** Rollcall's own failure to follow the hub, as a cause like any other. */
export function blindness(problem: string): Outbreak {
  return { key: BLINDNESS, health: "unknown", state: "CannotSee", message: problem, shares: [], clusters: [] };
}

/** It opens after `--alert-after`, and may be critical. */
export function isUrgent({ key, health, state, seenMs }: Outbreak): boolean {
  return key === BLINDNESS || (seenMs !== undefined && (health === "failed" || state === "Offline"));
}
