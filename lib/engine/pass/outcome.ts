import type { Target } from "../../core/objects.ts";
import type { Finding } from "../../core/plan.ts";
import type { JournalEntry } from "../journal/entry.ts";
import type { Action } from "./writer.ts";
import type { Yielded } from "./yielding.ts";

export interface Failure {
  readonly message: string;
  /** How many passes in a row. */
  readonly failures: number;
  /** Absent if no timer could be saved: the messages must then come again. */
  readonly retryAt?: number | undefined;
}

/** What came of a target's messages. */
export interface PassOutcome {
  readonly system: string;
  readonly target: Target;
  readonly actions: readonly Action[];
  /** The target does not exist. */
  readonly missing?: boolean | undefined;
  readonly findings?: readonly Finding[] | undefined;
  readonly yielded?: readonly Yielded[] | undefined;
  readonly archived?: readonly string[] | undefined;
  readonly shed?: string | undefined;
  readonly wakeAt?: number | undefined;
  /** What the pass has added to the journal. */
  readonly entry?: JournalEntry | undefined;
  readonly failure?: Failure | undefined;
}
