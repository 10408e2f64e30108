// Surveys a hub again and again. Verdicts are made each time. The comparison with the stored status costs as much
// again, so on a large hub it is made less often and carried over.
import type { Store } from "../../engine/ports.ts";
import { type Details, readDetails } from "../report/extras.ts";
import type { HubFindings } from "../report/hub.ts";
import { type Latest, survey } from "../status/survey.ts";
import { type Coverage, together } from "../truth/coverage.ts";
import { nextChangeOf } from "../truth/looks.ts";
import type { Question } from "../truth/question.ts";

/** The pause after a comparison, as a multiple of the time that it took. */
const PAUSE_PER_COMPARISON = 10;
const MAX_PAUSE_MS = 30_000;

export type HubQuestion = Question & Pick<HubFindings, "title" | "timeFrom">;

export interface Surveyed extends HubFindings, Pick<Question, "source"> {
  readonly details: Details;
  /** Epoch milliseconds at which another survey would differ although no object has changed. */
  readonly changesAt: number;
}

export class Surveyor {
  #compared: (Coverage & { readonly details: Details; readonly dueAt: number }) | undefined;

  /** `archive` is where the versions are that objects no longer list. */
  async survey(question: HubQuestion, archive: Store | undefined, latest: Latest = new Map()): Promise<Surveyed> {
    const startedAt = Date.now();
    const carried = this.#compared && startedAt < this.#compared.dueAt ? this.#compared : undefined;
    // The source is a copy already, or a dump.
    const found = await survey({ ...question, inMemory: true, verdictsOnly: Boolean(carried) }, question.title, latest);
    const details = carried?.details ?? (await readDetails(found, archive));
    const pauseMs = Math.min(MAX_PAUSE_MS, (Date.now() - startedAt) * PAUSE_PER_COMPARISON);
    const { warnings, complete, assessments } = found;
    this.#compared = carried ?? { warnings, complete, details, dueAt: Date.now() + pauseMs };
    return {
      ...question,
      ...together(found, ...(carried ? [carried] : [])),
      // They hold a second copy of every status.
      subjects: [],
      assessments,
      details,
      changesAt: Math.min(nextChangeOf(assessments), carried?.dueAt ?? Infinity),
    };
  }
}
