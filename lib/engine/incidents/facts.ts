// What incidents need to know of one object. It lies in the journal's head, since it changes without an entry.
import * as z from "zod";
import { digestOf } from "../../core/digest.ts";
import { HEALTHS } from "../../core/health.ts";
import { type KubeObject, pathOf } from "../../core/objects.ts";
import type { Delivery, Verdict } from "../../core/verdict.ts";
import { cutText } from "../../core/words.ts";
import { causesOf, type FlatCause } from "../journal/causes.ts";
import { MAX_TEXT_LENGTH, MAX_WORD_LENGTH } from "../journal/entry.ts";
import { SILENCE_ANNOTATION } from "./silence.ts";

const MAX_FAULTS = 100;
const MAX_LABELS = 64;
/** A first sight that is further ahead came from a clock that was wrong, and would put its incident off. */
const CLOCK_SLACK_MS = 60_000;

const words = z.array(z.string());
const labels = z.record(z.string(), z.string());

const faultSchema = z.object({
  /** Equal across objects for one cause. */
  key: z.string(),
  health: z.enum(HEALTHS),
  state: z.string(),
  message: z.string(),
  /** It is the object's own, and no delivery's. */
  own: z.literal(true).optional(),
  symptom: z.literal(true).optional(),
  deliberate: z.literal(true).optional(),
  /** By ID. */
  clusters: words,
  /** Those that its clusters share and its object's ready ones lack, where the verdict tells. */
  labels: labels.optional(),
  /** The revision with which it came. Absent if the object was well at that revision before. */
  revision: z.string().optional(),
  /** Of an object's own wait: it changes whenever the object gets on. */
  progress: z.string().optional(),
  /** Epoch milliseconds at which it began. For an object's first sight that is the verdict's own time. */
  beganMs: z.number(),
  /** Epoch milliseconds from which its hold counts: its first sight or, of a wait, its last progress. */
  seenMs: z.number(),
  /** Beside `revision`: the last one at which the object was well. */
  lastGood: z.string().optional(),
});
/** One cause, as far as one object has it. */
export type Fault = z.output<typeof faultSchema>;

export const factsSchema = z.object({
  faults: z.array(faultSchema),
  /** How many clusters it reaches. */
  reach: z.number().optional(),
  /** Present if the object is itself a downstream cluster. */
  clusterLabels: labels.optional(),
  /** The annotation as it is written. */
  silence: z.string().optional(),
  /** The verdict's `explainedBy`. */
  parents: words.optional(),
  /** The last revision that came to rest on nine clusters of ten, or ran on so many until another replaced it. */
  goodRevision: z.string().optional(),
  /** The latest revision to have run on nine clusters of ten. */
  fairRevision: z.string().optional(),
});
export type Facts = z.output<typeof factsSchema>;

/** What a verdict does not tell of its object. */
export interface Traits {
  /** Absent if it could not be read. */
  readonly metadata?: KubeObject["metadata"] | undefined;
  readonly isCluster?: boolean | undefined;
}

/** An object without parts is one cause: the worst of those that are its own doing, or else its whole verdict. */
function wholeCause(verdict: Verdict): FlatCause[] {
  const { health, symptom, deliberate } = verdict;
  const alike = causesOf(verdict).filter((cause) => cause.health === health);
  const cause =
    alike.find((one) => !one.symptom && !one.deliberate) ?? alike[0] ?? causesOf({ ...verdict, causes: [] })[0];
  return cause ? [{ ...cause, symptom: symptom ?? cause.symptom, deliberate: deliberate ?? cause.deliberate }] : [];
}

/** A repo, a cluster and a group all repeat a bundle's deliveries, which count for the bundle alone. */
function firstHandCauses(verdict: Verdict, { metadata }: Traits): readonly FlatCause[] {
  const { deliveries, ownCauses, counts } = verdict;
  if (verdict.health === "ready") return [];
  if (!deliveries && !ownCauses) return counts.clusters === undefined ? wholeCause(verdict) : causesOf(verdict);
  const path = metadata && pathOf(metadata);
  const isOwn = ({ bundle }: Delivery): boolean => !bundle || bundle === path;
  if (deliveries?.every(isOwn)) return causesOf(verdict);
  const own = deliveries?.filter(isOwn) ?? [];
  const hasAny = [...own, ...(ownCauses ?? [])].some(({ health }) => health !== "ready");
  return hasAny ? causesOf({ ...verdict, deliveries: own }) : [];
}

/** What waits in a paused object waits for a person, and an object's own waits follow from its own failure. */
function withExcuses(causes: readonly FlatCause[], { deliberate }: Verdict): FlatCause[] {
  const hasFailed = causes.some(
    ({ health, clusters, symptom }) => health === "failed" && clusters.length === 0 && !symptom,
  );
  return causes.map((cause) => {
    if (cause.health !== "waiting") return cause;
    if (deliberate) return { ...cause, deliberate };
    return hasFailed && cause.clusters.length === 0 ? { ...cause, symptom: true } : cause;
  });
}

/** For a system whose clusters are no objects with a verdict, and so have no facts of their own. */
function labelsOf(clusters: readonly string[], deliveries: readonly Delivery[] = []): Fault["labels"] {
  if (clusters.length < 2 || !deliveries.every(({ clusterLabels }) => clusterLabels)) return undefined;
  const ids = new Set(clusters);
  const telling = Object.entries(deliveries.find(({ cluster }) => ids.has(cluster))?.clusterLabels ?? {}).filter(
    ([key, value]) =>
      deliveries.every(({ cluster, health, clusterLabels }) =>
        ids.has(cluster) ? clusterLabels?.[key] === value : health !== "ready" || clusterLabels?.[key] !== value,
      ),
  );
  return Object.fromEntries(telling.slice(0, MAX_LABELS));
}

type Timeless = Omit<Facts, "faults"> & { faults: Omit<Fault, "beganMs" | "seenMs">[] };

/** The facts as far as one sighting tells them. */
export function timelessFacts(verdict: Verdict, traits: Traits): Timeless {
  const { metadata, isCluster } = traits;
  const { counts, revision, explainedBy } = verdict;
  const rootsFirst = withExcuses(firstHandCauses(verdict, traits), verdict).toSorted(
    (a, b) => Number(a.symptom ?? 0) - Number(b.symptom ?? 0),
  );
  const faults = rootsFirst
    .slice(0, MAX_FAULTS)
    .map(({ key, health, state, message, symptom, deliberate, clusters }) => ({
      key,
      health,
      state: cutText(state, MAX_WORD_LENGTH),
      message: message === state ? "" : cutText(message, MAX_TEXT_LENGTH),
      own: clusters.length === 0 || undefined,
      symptom,
      deliberate,
      clusters: clusters.filter(Boolean),
      labels: symptom || deliberate ? undefined : labelsOf(clusters, verdict.deliveries),
      progress:
        health === "waiting" && clusters.length === 0 ? digestOf(JSON.stringify([revision, counts])) : undefined,
    }));
  const silence = metadata?.annotations?.[SILENCE_ANNOTATION];
  return {
    faults,
    reach: faults.length > 0 ? counts.clusters : undefined,
    clusterLabels: isCluster
      ? Object.fromEntries(Object.entries(metadata?.labels ?? {}).slice(0, MAX_LABELS))
      : undefined,
    silence: silence === undefined ? undefined : cutText(silence, MAX_WORD_LENGTH),
    parents: isCluster || faults.length === 0 ? undefined : explainedBy?.slice(0, MAX_FAULTS),
  };
}

function hasProgressed(before: Fault, { clusters, progress }: Timeless["faults"][number]): boolean {
  const still = new Set(clusters);
  return before.progress !== progress || before.clusters.some((id) => !still.has(id));
}

/** The facts after a sighting. A fault that goes on keeps its times and its revision. */
export function factsAfter(before: Facts | undefined, verdict: Verdict, traits: Traits, nowMs: number): Facts {
  const { health, state, since, counts } = verdict;
  const revision = verdict.revision && cutText(verdict.revision, MAX_WORD_LENGTH);
  const present = timelessFacts(verdict, traits);
  const isReplaced = revision && before?.fairRevision && before.fairRevision !== revision;
  const lastGood = isReplaced ? before.fairRevision : before?.goodRevision;
  const former = new Map(before?.faults.map((fault) => [fault.key, fault]));
  const faults = present.faults.map((fault): Fault => {
    const known = former.get(fault.key);
    if (known && known.symptom === fault.symptom && known.deliberate === fault.deliberate) {
      const startsAnew =
        known.seenMs > nowMs + CLOCK_SLACK_MS || (fault.health === "waiting" && hasProgressed(known, fault));
      const [seenMs, beganMs] = startsAnew ? [nowMs, nowMs] : [known.seenMs, known.beganMs];
      return { ...fault, seenMs, beganMs, revision: known.revision, lastGood: known.lastGood };
    }
    // An agent is found to be silent long after its last word.
    const toldMs = (!before || state === "Offline") && fault.state === state ? Date.parse(since ?? "") : Number.NaN;
    const isBrought = revision && revision !== lastGood && fault.health !== "unknown";
    return {
      ...fault,
      seenMs: nowMs,
      beganMs: toldMs > 0 && toldMs < nowMs ? toldMs : nowMs,
      ...(isBrought && { revision, lastGood }),
    };
  });
  const { clusters = 0, clustersAtRevision = 0, clustersWaiting = 0 } = counts;
  const isFair = revision && (health === "ready" || (clusters > 0 && clustersAtRevision * 10 >= clusters * 9));
  return {
    ...present,
    // An object that may not be read for a while is still the cluster that it was, and as silenced.
    ...(!traits.metadata && {
      clusterLabels: before?.clusterLabels,
      silence: before?.silence,
      parents: before?.parents,
    }),
    faults,
    goodRevision: isFair && clustersWaiting === 0 ? revision : lastGood,
    fairRevision: isFair ? revision : before?.fairRevision,
  };
}
