// `history export` and `history import`. Both stream, so their memory does not follow the size of the record.
import type * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { compiled } from "../../core/schema.ts";
import { incidentSchema } from "../../engine/incidents/incident.ts";
import { importIncident } from "../../engine/incidents/record.ts";
import { entrySchema, entryTime, type JournalEntry } from "../../engine/journal/entry.ts";
import { describeRetention, readRetention } from "../../engine/journal/expiry.ts";
import { importJournal } from "../../engine/journal/transfer.ts";
import type { Store } from "../../engine/ports.ts";
import { shaped } from "../../offline/files/document.ts";
import { partsOf, withRereadable } from "../../offline/files/long-document.ts";
import type { Source } from "../../offline/files/sources.ts";
import { keepHeapSmall } from "../../process/v8-settings.ts";
import type { VersionArchive } from "../../systems/commands.ts";
import { versionArchives } from "../../systems/commands.ts";
import { subjectOf } from "../../views/history/changes.ts";
import {
  exportKey,
  HEADER,
  historySchema,
  type Imported,
  INCIDENTS,
  importHistories,
  JOURNAL,
  listsOf,
  outlineSchema,
} from "../../views/history/transfer.ts";
import { say } from "../print/log.ts";
import { jsonText, printLines } from "../print/output.ts";
import { loadSystems } from "../wiring/services.ts";
import { openStore } from "../wiring/store.ts";
import type { ShowFlags } from "./actions.ts";
import { type HistoryFlags, scopeOf, using, warnOfOtherHubs } from "./request.ts";
import { printJsonList } from "./table.ts";

/** A backup that is silently partial is worse than none. */
function refuseNarrowing(flags: ShowFlags, command: string): void {
  const narrowing = ["since", "until", "at", "summary", "changes", "commits", "flapping"] as const;
  const given = narrowing.find((name) => flags[name] !== undefined);
  if (given) throw new UserError(`history ${command} takes everything, so --${given} does not apply. Leave it out.`);
}

/** An export that fails midway ends without its closing bracket, so no import takes it for a whole one. */
export async function exportAll(object: string | undefined, flags: HistoryFlags): Promise<void> {
  refuseNarrowing(flags, "export");
  keepHeapSmall();
  const systems = await loadSystems({});
  const scope = object === undefined ? {} : await scopeOf(systems, object, flags);
  if (object !== undefined && !subjectOf(scope)) {
    throw new UserError("Name one object as KIND/NAME with its namespace, or none to export everything.");
  }
  await using(await openStore(flags, "read"), async (opened) => {
    const lists = [...(await listsOf(opened.store, versionArchives(), scope))];
    let items = 0;
    for (const [index, [key, list]] of lists.entries()) {
      const header = index === 0 ? jsonText(HEADER).replace(/\n\}$/, ",\n") : "";
      const after = index === lists.length - 1 ? "\n}" : ",";
      items += await printJsonList(list, { before: `${header}  "${key}": `, after, indent: "  " });
    }
    if (items > 0) return;
    say("warn", "This store holds no history. Check --state, --table and --cluster-name.");
    warnOfOtherHubs(opened);
  });
}

/** Reads the whole file, and resolves to the length of each list. A wrong sort of file is told before a wrong item. */
async function check(source: Source, archives: readonly VersionArchive[]): Promise<Map<string, number>> {
  const schemas = new Map<string, z.ZodType>(archives.map((archive) => [exportKey(archive), historySchema(archive)]));
  schemas.set(JOURNAL, compiled(entrySchema)).set(INCIDENTS, incidentSchema);
  const lengths = new Map<string, number>();
  let firstError: unknown;
  for await (const part of partsOf(source)) {
    if ("rest" in part) {
      shaped(part.rest, outlineSchema(archives), source.name);
      continue;
    }
    const [schema, offset] = [schemas.get(part.list), lengths.get(part.list) ?? 0];
    lengths.set(part.list, offset + part.items.length);
    if (!schema || firstError) continue;
    try {
      for (const [index, item] of part.items.entries()) shaped(item, schema, source.name, [part.list, offset + index]);
    } catch (error) {
      firstError = error;
    }
  }
  if (firstError) throw firstError;
  return lengths;
}

/** Stops reading once it has `length` items. */
async function* itemsOf<T>(source: Source, list: string, schema: z.ZodType<T>, length = 0): AsyncIterable<T> {
  let left = length;
  for await (const part of left > 0 ? partsOf(source) : []) {
    if ("rest" in part || part.list !== list) continue;
    for (const item of part.items) yield shaped(item, schema, source.name);
    left -= part.items.length;
    if (left <= 0) return;
  }
}

async function* warningOfExpiry(store: Store, entries: AsyncIterable<JournalEntry>): AsyncIterable<JournalEntry> {
  const retainMs = (await readRetention(store)) ?? Infinity;
  const limit = entryTime(Math.max(0, Date.now() - retainMs));
  let old = 0;
  for await (const entry of entries) {
    if (entry.time < limit) old++;
    yield entry;
  }
  if (old === 0) return;
  const remedy = "To keep them, start the watcher with a longer --retain, and import again.";
  say("warn", `This store keeps entries ${describeRetention(retainMs)}, so it will delete ${old} of these. ${remedy}`);
}

export async function importAll(file: string, flags: HistoryFlags): Promise<void> {
  refuseNarrowing(flags, "import");
  keepHeapSmall();
  const archives = versionArchives();
  const tell = (what: string, { added, known }: Imported): Promise<void> =>
    printLines([`${what} imported: ${added}. Already recorded: ${known}.`]);
  await withRereadable(file, async (source) => {
    const lengths = await check(source, archives);
    const read = <T>(list: string, schema: z.ZodType<T>): AsyncIterable<T> =>
      itemsOf(source, list, schema, lengths.get(list));
    await using(await openStore(flags, "write"), async ({ store }) => {
      const versions = { added: 0, known: 0 };
      for (const archive of archives) {
        const { added, known } = await importHistories(
          { archive, store },
          read(exportKey(archive), historySchema(archive)),
        );
        versions.added += added;
        versions.known += known;
      }
      await tell("Entries", versions);
      const entries = lengths.get(JOURNAL) ?? 0;
      const added = await importJournal(store, warningOfExpiry(store, read(JOURNAL, compiled(entrySchema))));
      if (entries > 0) await tell("Journal entries", { added, known: entries - added });
      const incidents = { added: 0, known: 0 };
      for await (const incident of read(INCIDENTS, incidentSchema)) {
        incidents[(await importIncident(store, incident)) ? "added" : "known"]++;
      }
      if (lengths.get(INCIDENTS)) await tell("Incidents", incidents);
    });
  });
}
