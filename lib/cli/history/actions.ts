import { UserError } from "../../core/errors.ts";
import { sameKind } from "../../core/objects.ts";
import { versionArchives } from "../../systems/commands.ts";
import { subjectOf } from "../../views/history/changes.ts";
import { checkSpan, type SpanFlags } from "../flags/span.ts";
import { loadServices, loadSystems } from "../wiring/services.ts";
import { showChanges } from "./changes.ts";
import { showStandings, showSummary } from "./look-back.ts";
import { type HistoryFlags, scopeOf } from "./request.ts";
import { showVersions } from "./versions.ts";

export interface ShowFlags extends HistoryFlags, SpanFlags {
  /** Epoch milliseconds. */
  readonly at?: number;
  readonly summary?: boolean;
}

export async function show(object: string | undefined, flags: ShowFlags): Promise<void> {
  checkSpan(flags);
  const systems = await loadSystems(flags);
  const scope = { ...(await scopeOf(systems, object, flags)), untilMs: flags.until };
  const wantsJournal = flags.changes || flags.commits || flags.flapping || flags.summary || flags.at !== undefined;
  const archive = wantsJournal
    ? undefined
    : versionArchives(await loadServices(flags, {})).find(({ kind }) => scope.kind && sameKind(kind, scope.kind));
  if (flags.id !== undefined && !(archive && subjectOf(scope))) {
    throw new UserError(
      "--id picks among the archived namesakes of one object. Name it as KIND/NAME, or leave --id out.",
    );
  }
  if (flags.at !== undefined) return showStandings(scope, flags.at, flags);
  if (flags.summary) return showSummary(scope, flags);
  await (archive ? showVersions(archive, scope, flags) : showChanges(scope, flags));
}
