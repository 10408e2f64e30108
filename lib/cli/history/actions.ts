import { UserError } from "../../core/errors.ts";
import { sameKind } from "../../core/objects.ts";
import { subjectOf } from "../../views/history/changes.ts";
import { loadSystems } from "../wiring/services.ts";
import { showChanges } from "./changes.ts";
import { archivesOf, type HistoryFlags, scopeOf } from "./request.ts";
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
