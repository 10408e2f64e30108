// One entry of the journal, as it is stored, exported, printed and sent. Later releases must go on reading it.
import * as z from "zod";
import { HEALTHS } from "../../core/health.ts";
import { groupKindOf, keyOf, type Ref } from "../../core/objects.ts";

/** The shares of its clusters, in percent, at which the rollout of a revision gets an entry. */
export const MILESTONES = [50, 95, 100] as const;
export const MAX_TEXT_LENGTH = 1_000;
export const MAX_WORD_LENGTH = 253;
export const MAX_COUNTS = 32;

/** Always in UTC with milliseconds, so that times sort as text. */
const time = z.iso.datetime({ precision: 3 });
const word = z.string().max(MAX_WORD_LENGTH);
const text = z.string().max(MAX_TEXT_LENGTH);
const health = z.enum(HEALTHS);

export const entrySchema = z.object({
  id: z.string().regex(/^[\w-]{1,64}$/),
  /** Later than that of the object's previous entry, even if the writer's clock says otherwise. */
  time,
  hub: text,
  group: word,
  kind: word.min(1),
  namespace: word.optional(),
  name: word.min(1),
  /**
   * `seen`: the object's first entry, or its first since it was gone. `changed`: a new health, state or revision.
   * `milestone`: nothing but `milestones` is new. `gone`: the state is `Deleted`, or `Untracked` if it still exists.
   */
  event: z.enum(["seen", "changed", "milestone", "gone"]),
  health,
  state: word,
  message: text,
  /** The verdict's worst cause, from the outermost subject to the innermost message. */
  cause: text.optional(),
  counts: z.record(word, z.number()).refine((counts) => Object.keys(counts).length <= MAX_COUNTS, "too many counts"),
  revision: word.optional(),
  /** Those of `MILESTONES` that `revision` has reached with this entry. A `changed` entry may have some too. */
  milestones: z.array(z.number()).max(MILESTONES.length).optional(),
  /** When this health began. At first sight that is the verdict's own `since`, if it has one. */
  healthSince: time,
  /** When this health and state began. */
  stateSince: time,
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
