// Open incidents, silences, and whether alerts reach their sinks.
import { describe } from "../../core/objects.ts";
import { counted, someOf } from "../../core/words.ts";
import { SINKS, type SinkRecord, sinkRecordSchema } from "../../engine/incidents/layout.ts";
import { type Backlog, readBacklogs, readOpenIncidents } from "../../engine/incidents/read.ts";
import { badSilence, SILENCE_ANNOTATION, silenceEnd } from "../../engine/incidents/silence.ts";
import { durationWords, timelineCommand } from "../../engine/incidents/wording.ts";
import { readHeads } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";
import { type Diagnosis, note, ok, problem, warning } from "./diagnosis.ts";

/** A younger alert may simply be on its way. */
const OVERDUE_MS = 60_000;
const REFUSAL_SHOWN_MS = 7 * 24 * 3_600_000;
const MAX_LISTED = 10;

async function checkOpen(store: Store): Promise<Diagnosis[]> {
  const open = await readOpenIncidents(store);
  const listed = open
    .slice(0, MAX_LISTED)
    .map(({ id, severity, summary }) => note(`Open, ${severity}: ${summary}.`, `See ${timelineCommand(id)}.`));
  const more = open.length - listed.length;
  return more > 0 ? [...listed, note(`${more} more are open.`, "See rollcall incidents.")] : listed;
}

async function checkSilences(store: Store, nowMs: number): Promise<Diagnosis[]> {
  const marked = (await readHeads(store, { onDamaged: () => undefined })).flatMap(({ entry, facts }) =>
    facts?.silence === undefined
      ? []
      : { object: describe(entry), text: facts.silence, endMs: silenceEnd(facts.silence) },
  );
  const silenced = marked.filter(({ endMs = 0 }) => endMs > nowMs).map(({ object, text }) => `${object} until ${text}`);
  const bad = marked.filter(({ endMs }) => endMs === undefined).slice(0, MAX_LISTED);
  return [
    ...(silenced.length > 0
      ? [note(`Silenced: ${someOf(silenced, 5)}.`, "rollcall silence KIND/NAME --lift ends a silence early.")]
      : []),
    ...bad.map(({ object, text }) =>
      warning(
        `${badSilence(object, text)}.`,
        `Set it with rollcall silence, or remove the annotation ${SILENCE_ANNOTATION}.`,
      ),
    ),
  ];
}

function checkBacklog({ name, problem: failure }: SinkRecord, backlog: Backlog | undefined, nowMs: number): Diagnosis {
  if (!backlog && !failure) return ok(`No alert waits for ${name}.`);
  const waitMs = backlog ? nowMs - Date.parse(backlog.oldest) : 0;
  const unsent = backlog
    ? `Not yet sent to ${name}: ${counted(backlog.count, "alert")}, the oldest from ${durationWords(waitMs)} ago.`
    : `Open incidents are not renewed in ${name}.`;
  if (failure) {
    return problem(
      `${unsent} The last attempt failed: ${failure}`,
      "Mend the sink or its URL, and try it with rollcall alert test. The alerts are kept.",
    );
  }
  return waitMs < OVERDUE_MS ? ok(unsent) : warning(unsent, "Check that a watcher runs, with this sink in --alert.");
}

async function checkSinks(store: Store, nowMs: number): Promise<Diagnosis[]> {
  const backlogs = await readBacklogs(store);
  const records = new Map(
    (await store.query(SINKS)).map(({ id, value }) => [id, sinkRecordSchema.safeParse(value).data]),
  );
  return [...new Set([...records.keys(), ...backlogs.keys()])].flatMap((id) => {
    const record = records.get(id) ?? { name: id };
    const { refusal } = record;
    const found = checkBacklog(record, backlogs.get(id), nowMs);
    if (!refusal || nowMs - Date.parse(refusal.time) > REFUSAL_SHOWN_MS) return found;
    const lost = `At ${refusal.time} the alert of ${refusal.about} was refused and passed over: ${refusal.answer}`;
    return [found, warning(lost, `Check that the URL of ${id} is one of that kind of sink, with rollcall alert test.`)];
  });
}

/** An open incident is the fleet's trouble and not Rollcall's, so it is a note. */
export async function checkIncidents(store: Store, nowMs: number): Promise<Diagnosis[]> {
  const [open, sinks] = [await checkOpen(store), await checkSinks(store, nowMs)];
  const calm = open.length === 0 && sinks.length > 0 ? [ok("No incident is open.")] : [];
  return [...calm, ...open, ...(await checkSilences(store, nowMs)), ...sinks];
}
