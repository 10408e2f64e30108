import { setTimeout as sleep } from "node:timers/promises";
import prettyMs from "pretty-ms";
import { UserError } from "../../../core/errors.ts";
import { GLYPHS } from "../../../core/health.ts";
import { describe, groupOf, refOf } from "../../../core/objects.ts";
import { counted } from "../../../core/words.ts";
import { type JournalEntry, subjectKey } from "../../../engine/journal/entry.ts";
import { readEntries } from "../../../engine/journal/read.ts";
import type { Sink, Store } from "../../../engine/ports.ts";
import { withDurations } from "../../../views/history/changes.ts";
import { gitRepo } from "../shop.ts";
import type { Scene } from "../stage.ts";

const TIMEOUT_MS = 60_000;
const subject = { group: groupOf(gitRepo.apiVersion), ...refOf(gitRepo) };

/** Looks back on the earlier scenes. Its `sink` stands in for a webhook, and must be given to the pipeline. */
export function journalScene(store: Store): Scene & { readonly sink: Sink } {
  const sent: JournalEntry[] = [];

  /** The GitRepo's entries, newest first, once they end in the fault that was left and that has been sent. */
  async function entriesUpToFault(): Promise<JournalEntry[]> {
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(25)) {
      const entries = await readEntries(store, subject);
      if (entries[0]?.health !== "ready" && sent.some(({ id }) => id === entries[0]?.id)) return entries;
    }
    throw new UserError(`The demo stopped: the fault of ${describe(subject)} was never sent.`);
  }

  return {
    title: "The journal: what changed, when and why",
    sink: { name: "the demo", send: async (entry) => void sent.push(entry) },
    async play(stage) {
      const changes = withDurations(await entriesUpToFault(), Date.now()).filter(({ event }) => event !== "milestone");
      stage.narrate("Rollcall has noted each change of verdict, as it does when it only observes. For GitRepo shop:");
      for (const { time, health, state, cause = "", until, durationSeconds = 0 } of changes.reverse()) {
        const lasted = until ? `for ${prettyMs(durationSeconds * 1000)}` : "still";
        const columns = [
          time.slice(11, 19),
          GLYPHS[health],
          health.padEnd(7),
          state.padEnd(11),
          lasted.padEnd(9),
          cause,
        ];
        stage.narrate(`  ${columns.join(" ").trimEnd()}`);
      }
      const objects = new Set(sent.map(subjectKey)).size;
      stage.narrate(
        `It has sent ${counted(sent.length, "event")} about ${counted(objects, "object")}, as --notify would.`,
      );
    },
  };
}
