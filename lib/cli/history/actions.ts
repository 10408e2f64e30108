import { UserError } from "../../core/errors.ts";
import { sameKind } from "../../core/objects.ts";
import { readDocument } from "../../offline/files/document.ts";
import { subjectOf } from "../../views/history/changes.ts";
import {
  exportDocument,
  exportSchema,
  type Imported,
  importContents,
  isEmpty,
  readContents,
} from "../../views/history/transfer.ts";
import { say } from "../print/log.ts";
import { printJson, printLines } from "../print/output.ts";
import { loadSystems } from "../wiring/services.ts";
import { openStore } from "../wiring/store.ts";
import { showChanges } from "./changes.ts";
import { archivesOf, type HistoryFlags, scopeOf, using, warnOfOtherHubs } from "./request.ts";
import { showVersions } from "./versions.ts";

export async function show(object: string | undefined, flags: HistoryFlags): Promise<void> {
  const systems = await loadSystems(flags, {});
  const scope = await scopeOf(systems, object, flags);
  const wantsJournal = flags.changes || flags.commits || flags.flapping;
  const archive = wantsJournal
    ? undefined
    : archivesOf(systems).find(({ kind }) => scope.kind && sameKind(kind, scope.kind));
  if (flags.id !== undefined && !(archive && subjectOf(scope))) {
    throw new UserError(
      "--id picks among the archived namesakes of one object. Name it as KIND/NAME, or leave --id out.",
    );
  }
  await (archive ? showVersions(archive, scope, flags) : showChanges(scope, flags));
}

/** A backup that is silently partial is worse than none. */
function refuseNarrowing({ since, changes, commits, flapping }: HistoryFlags, command: string): void {
  const [given] = Object.entries({ since, changes, commits, flapping }).find(([, value]) => value !== undefined) ?? [];
  if (given) throw new UserError(`history ${command} takes everything, so --${given} does not apply. Leave it out.`);
}

export async function exportAll(object: string | undefined, flags: HistoryFlags): Promise<void> {
  refuseNarrowing(flags, "export");
  const systems = await loadSystems({});
  const scope = object === undefined ? {} : await scopeOf(systems, object, flags);
  if (object !== undefined && !subjectOf(scope)) {
    throw new UserError("Name one object as KIND/NAME with its namespace, or none to export everything.");
  }
  await using(await openStore(flags, "read"), async (opened) => {
    const contents = await readContents(opened.store, archivesOf(systems), scope);
    if (isEmpty(contents)) {
      say("warn", "This store holds no history. Check --state, --table and --cluster-name.");
      warnOfOtherHubs(opened);
    }
    await printJson(exportDocument(contents));
  });
}

export async function importAll(file: string, flags: HistoryFlags): Promise<void> {
  refuseNarrowing(flags, "import");
  const contents = await readDocument(file, exportSchema(archivesOf(await loadSystems({}))));
  await using(await openStore(flags, "write"), async ({ store }) => {
    const { versions, journal } = await importContents(store, contents);
    const line = (what: string, { added, known }: Imported): string =>
      `${what} imported: ${added}. Already recorded: ${known}.`;
    await printLines([
      line("Entries", versions),
      ...(contents.journal.length > 0 ? [line("Journal entries", journal)] : []),
    ]);
  });
}
