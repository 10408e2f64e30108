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
/** A revision often looks well for a moment before its pods fail, so a fault this soon after it is put down to it. */
const PROBATION_MS = 30 * 60_000;
/** A wait that is younger than this may be that of the next rollout. */
const LASTING_MS = 2 * 60_000;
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
  /** Its clusters differ in their words, and `message` is that of one. */
  varies: z.literal(true).optional(),
  /** It is the object's own, and no delivery's. */
  own: z.literal(true).optional(),
  symptom: z.literal(true).optional(),
  deliberate: z.literal(true).optional(),
  /** By ID. */
  clusters: words,
  /** Those that its clusters share and its object's ready ones lack, where the verdict tells. */
  labels: labels.optional(),
  /** The revision with which it came. Absent if the object had long been well at that revision. */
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
  /** Its latest revision. */
  release: z
    .object({
      revision: z.string(),
      /** Epoch milliseconds at which it first ran on nine clusters of ten. 0 if it did so at first sight. */
      runningMs: z.number().optional(),
      /** The last one before it that ran so widely, and left no fault of its own. */
      lastGood: z.string().optional(),
      /** The one before it, if that never ran so widely. */
      unproven: z.string().optional(),
    })
    .optional(),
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
    .map(({ key, health, state, message, varies, symptom, deliberate, clusters }) => ({
      key,
      health,
      state: cutText(state, MAX_WORD_LENGTH),
      message: message === state ? "" : cutText(message, MAX_TEXT_LENGTH),
      varies,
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

function releaseAfter(before: Facts | undefined, verdict: Verdict, nowMs: number): Facts["release"] {
  const former = before?.release;
  if (!verdict.revision) return former;
  const revision = cutText(verdict.revision, MAX_WORD_LENGTH);
  const { clusters = 0, clustersAtRevision = 0 } = verdict.counts;
  const isRunning = verdict.health === "ready" || (clusters > 0 && clustersAtRevision * 10 >= clusters * 9);
  const runningMs = isRunning ? (before ? nowMs : 0) : undefined;
  if (former?.revision === revision) return { ...former, runningMs: former.runningMs ?? runningMs };
  const leftFault = before?.faults.some(
    (fault) => fault.revision === former?.revision && (fault.health === "failed" || nowMs - fault.seenMs > LASTING_MS),
  );
  return {
    revision,
    runningMs,
    lastGood: former?.runningMs === undefined || leftFault ? former?.lastGood : former.revision,
    unproven: former?.runningMs === undefined ? former?.revision : undefined,
  };
}

/** The revision that a new fault is put down to, if any. */
function originOf(
  { health, state, own }: Timeless["faults"][number],
  verdict: Verdict,
  release: Facts["release"],
  nowMs: number,
): Pick<Fault, "revision" | "lastGood"> {
  if (!release || !verdict.revision || health === "unknown") return {};
  // A judge stamps those of an object's own causes that a revision can bring. A failed fetch is not one.
  if (own && verdict.ownCauses?.some((cause) => cause.state === state && !cause.revision)) return {};
  const { revision, lastGood, runningMs = nowMs } = release;
  return nowMs - runningMs <= (health === "drifted" ? 0 : PROBATION_MS) ? { revision, lastGood } : {};
}

/** The facts after a sighting. A fault that goes on keeps its times and its revision. */
export function factsAfter(before: Facts | undefined, verdict: Verdict, traits: Traits, nowMs: number): Facts {
  const { state, since } = verdict;
  const present = timelessFacts(verdict, traits);
  const release = releaseAfter(before, verdict, nowMs);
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
    return {
      ...fault,
      seenMs: nowMs,
      beganMs: toldMs > 0 && toldMs < nowMs ? toldMs : nowMs,
      ...originOf(fault, verdict, release, nowMs),
    };
  });
  return {
    ...present,
    // An object that may not be read for a while is still the cluster that it was, and as silenced.
    ...(!traits.metadata && {
      clusterLabels: before?.clusterLabels,
      silence: before?.silence,
      parents: before?.parents,
    }),
    faults,
    release,
  };
}
