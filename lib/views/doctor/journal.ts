// Whether the journal's events reach their sink.
import prettyMs from "pretty-ms";
import { describe } from "../../core/objects.ts";
import { counted, someOf } from "../../core/words.ts";
import { seenAtOf } from "../../engine/journal/entry.ts";
import { readSinkRecord, readUnsent } from "../../engine/journal/unsent.ts";
import type { Store } from "../../engine/ports.ts";
import { type Diagnosis, ok, problem, warning } from "./diagnosis.ts";

/** A younger event may simply be on its way. */
const OVERDUE_MS = 60_000;

/** Finds nothing where no sink was ever set. */
export async function checkEvents(store: Store, nowMs: number): Promise<Diagnosis[]> {
  const [current, unsent] = [await readSinkRecord(store), await readUnsent(store)];
  const sent = current && !unsent.has(current.name) ? [ok(`Every event has been sent to ${current.name}.`)] : [];
  const waiting = [...unsent].map(([sink, events]) => {
    const waitMs = nowMs - events.reduce((oldest, event) => Math.min(oldest, Date.parse(seenAtOf(event))), nowMs);
    const objects = someOf([...new Set(events.map(describe))], 5);
    const backlog = `Not yet sent to ${sink}: ${counted(events.length, "event")} of ${objects}, the oldest from ${prettyMs(waitMs, { compact: true })} ago.`;
    if (sink !== current?.name) {
      return warning(
        backlog,
        'The watcher has another sink now. Drop or redirect them with "rollcall history unsent".',
      );
    }
    if (current.problem) {
      const remedy = "Mend the sink. The events are kept, and the watcher keeps trying.";
      return problem(`${backlog} The last attempt failed: ${current.problem}`, remedy);
    }
    const remedy = `Check that a watcher runs, with --notify, or end that with "rollcall history unsent --drop ${sink}".`;
    return waitMs < OVERDUE_MS ? ok(backlog) : warning(backlog, remedy);
  });
  return [...sent, ...waiting];
}
