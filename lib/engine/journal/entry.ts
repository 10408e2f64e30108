// One entry of the journal, as it is stored, exported, printed and sent. Later releases must go on reading it.
import * as z from "zod";
import { withoutCredentials } from "../../core/credentials.ts";
import { HEALTHS } from "../../core/health.ts";
import { groupKindOf, keyOf, type Ref } from "../../core/objects.ts";
import type { Counts } from "../../core/verdict.ts";
import { cutText } from "../../core/words.ts";

/** The shares of its clusters, in percent, at which the rollout of a revision gets an entry. */
export const MILESTONES = [50, 95, 100] as const;
export const MAX_TEXT_LENGTH = 1_000;
export const MAX_WORD_LENGTH = 253;
export const MAX_COUNTS = 32;
export const MAX_CAUSES = 10;
export const MAX_CAUSE_LENGTH = 300;
export const MAX_NAMED_CLUSTERS = 5;

/** Always in UTC with milliseconds, so that times sort as text. */
const time = z.iso.datetime({ precision: 3 });
const word = z.string().max(MAX_WORD_LENGTH);
const text = z.string().max(MAX_TEXT_LENGTH);
const health = z.enum(HEALTHS);

const causeSchema = z.object({
  /** Equal wherever and whenever this cause occurs. */
  key: word,
  health,
  state: word,
  message: text,
  /** 0 for a cause that is the object's own. */
  clusterCount: z.number(),
  /** The IDs of the first few. */
  clusters: z.array(word).max(MAX_NAMED_CLUSTERS),
  symptom: z.literal(true).optional(),
  deliberate: z.literal(true).optional(),
});

export const entrySchema = z.object({
  id: z.string().regex(/^[\w-]{1,64}$/),
  /** Later than that of the object's previous entry, even if the writer's clock says otherwise. */
  time,
  /** What the writer's clock said, where `time` had to be much later because an earlier clock was ahead. */
  seenAt: time.optional(),
  hub: text,
  group: word,
  kind: word.min(1),
  namespace: word.optional(),
  name: word.min(1),
  /**
   * `seen`: the object's first entry, or its first since it was gone. `changed`: a new health, state, revision
   * or set of causes, or twice or half as many clusters that are not ready.
   * `milestone`: nothing but `milestones` is new. `gone`: the state is `Deleted`, or `Untracked` if it still exists.
   */
  event: z.enum(["seen", "changed", "milestone", "gone"]),
  health,
  state: word,
  message: text,
  /** The verdict's worst cause, from the outermost subject to the innermost message. */
  cause: text.optional(),
  /** The worst first. Absent from the entries of releases that did not keep them. */
  causes: z.array(causeSchema).max(MAX_CAUSES).optional(),
  /** How many causes did not fit. */
  moreCauses: z.number().optional(),
  counts: z.record(word, z.number()).refine((counts) => Object.keys(counts).length <= MAX_COUNTS, "too many counts"),
  revision: word.optional(),
  /** The object that this one belongs to, such as a Bundle's GitRepo, as `KIND NAMESPACE/NAME`. */
  partOf: text.optional(),
  /** Those of `MILESTONES` that `revision` has reached with this entry. A `changed` entry may have some too. */
  milestones: z.array(z.number()).max(MILESTONES.length).optional(),
  /** When this health began. At first sight that is the verdict's own `since`, if it has one. */
  healthSince: time,
  /** When this health and state began. */
  stateSince: time,
  /** When it was last ready, however its health has changed since. */
  notReadySince: time.optional(),
  /** The most clusters that were not ready at once since then. The entry that ends such a stretch has its final peak. */
  peakNotReady: z.number().optional(),
  /** How many changes since the previous entry have no entry, because the object flapped. */
  skipped: z.number().optional(),
  previous: z.object({ health, state: word, time }).optional(),
});
export type JournalEntry = z.output<typeof entrySchema>;

/** An object of any system. */
export interface Subject extends Ref {
  readonly group: string;
}

/** An object's key across systems: `Bundle.fleet.cattle.io fleet-default/web`. Stored keys hold it. */
export function subjectKey({ group, kind, namespace, name }: Subject): string {
  return keyOf({ kind: groupKindOf({ group, kind }), namespace, name });
}

/** The first sight of a ready object is neither logged nor sent, so that a first start is no flood. */
export function isNews({ event, health, previous }: JournalEntry): boolean {
  return event !== "seen" || health !== "ready" || previous !== undefined;
}

export function entryTime(epochMs: number): string {
  return new Date(epochMs).toISOString();
}

/** When the change was seen. Ages and durations go by this, and order by `time`. */
export function seenAtOf({ time, seenAt }: JournalEntry): string {
  return seenAt ?? time;
}

/** Undefined if it is ready. An entry of a release without `notReadySince` tells only when its health began. */
export function notReadySinceOf({ health, notReadySince, healthSince }: JournalEntry): string | undefined {
  return health === "ready" ? undefined : (notReadySince ?? healthSince);
}

export function notReadyClusters({ clusters = 0, clustersReady = clusters }: Counts): number {
  return clusters - clustersReady;
}

/** Earlier releases stored messages with the credentials in them, so every entry is cleaned when it is read. */
export function cleanEntry<T extends JournalEntry>(entry: T): T {
  const clean = (text: string): string => cutText(withoutCredentials(text), MAX_TEXT_LENGTH);
  return { ...entry, message: clean(entry.message), ...(entry.cause && { cause: clean(entry.cause) }) };
}
