// How long each revision took to reach half, nearly all and all of its clusters.
import { compareText } from "../../core/values.ts";
import { type JournalEntry, type Subject, seenAtOf } from "../../engine/journal/entry.ts";
import type { Head } from "../../engine/journal/layout.ts";
import { readEntries, readFiled } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";
import { secondsBetween } from "./answers.ts";
import { entriesByObject, type Scope } from "./changes.ts";

/** How many of its latest entries tell whether an object rolls out revisions. */
const LOOK_BACK = 10;

export interface Commit extends Subject {
  readonly revision: string;
  /** Of its first entry that was read. */
  readonly time: string;
  /** False if it had begun before the object was first seen, or before the span. It then has no durations. */
  readonly startSeen: boolean;
  /** `Abandoned`: the object went away first. */
  readonly outcome: "Complete" | "Superseded" | "Abandoned" | "Running";
  readonly secondsTo50?: number | undefined;
  readonly secondsTo95?: number | undefined;
  readonly secondsToAll?: number | undefined;
}

interface RevisionEntries {
  /** Oldest first. */
  readonly entries: [JournalEntry, ...JournalEntry[]];
  readonly startSeen: boolean;
  endedAs?: "Superseded" | "Abandoned";
}

function rollsOut({ counts }: JournalEntry): boolean {
  return counts.clustersAtRevision !== undefined;
}

function isLandmark({ revision, event }: JournalEntry): boolean {
  return revision !== undefined || event === "seen" || event === "gone";
}

/** An entry without a revision, such as one that is unknown for a while, does not end the revision before it. */
function byRevision(oldestFirst: readonly JournalEntry[], before: JournalEntry | undefined): RevisionEntries[] {
  const revisions: RevisionEntries[] = [];
  let open: RevisionEntries | undefined;
  let previous = before;
  for (const entry of oldestFirst) {
    if (entry.event === "gone") {
      if (open) open.endedAs = "Abandoned";
      open = undefined;
    } else if (open && entry.revision === open.entries[0].revision) {
      open.entries.push(entry);
    } else if (entry.revision) {
      if (open) open.endedAs = "Superseded";
      const startSeen = entry.event !== "seen" && previous !== undefined && previous.revision !== entry.revision;
      open = { entries: [entry], startSeen };
      revisions.push(open);
    }
    if (isLandmark(entry)) previous = entry;
  }
  return revisions;
}

function commitOf({ entries, startSeen, endedAs }: RevisionEntries): Commit {
  const { group, kind, namespace, name, revision = "" } = entries[0];
  const time = seenAtOf(entries[0]);
  const secondsTo = (percent: number): number | undefined => {
    const reached = entries.find(({ milestones }) => milestones?.includes(percent));
    return startSeen && reached ? secondsBetween(time, Date.parse(seenAtOf(reached))) : undefined;
  };
  const isComplete = entries.some(({ counts }) => counts.clusters && counts.clustersAtRevision === counts.clusters);
  return {
    group,
    kind,
    namespace,
    name,
    revision,
    time,
    startSeen,
    outcome: isComplete ? "Complete" : (endedAs ?? "Running"),
    secondsTo50: secondsTo(50),
    secondsTo95: secondsTo(95),
    secondsToAll: secondsTo(100),
  };
}

/** The nearest earlier entry that tells which revision was running, if any. Without it no start is known. */
async function landmarkBefore(store: Store, entry: JournalEntry): Promise<JournalEntry | undefined> {
  for (let later = entry; ; ) {
    const [earlier] = await readEntries(store, entry, { untilMs: Date.parse(later.time), limit: 1 });
    if (!earlier || isLandmark(earlier)) return earlier;
    later = earlier;
  }
}

/** A head keeps its rollout until the object is gone, and an imported one may never have had it. */
async function mayRollOut(store: Store, { entry, rollout }: Head): Promise<boolean> {
  if (rollout || rollsOut(entry)) return true;
  return entry.health !== "ready" && (await readFiled(store, entry, { limit: LOOK_BACK })).some(rollsOut);
}

/** From one object's entries, which are newest first. Its commits are oldest first. */
export async function commitsOf(store: Store, own: readonly JournalEntry[]): Promise<Commit[]> {
  const oldest = own.at(-1);
  if (!oldest || !own.some(rollsOut)) return [];
  return byRevision(own.toReversed(), await landmarkBefore(store, oldest)).map(commitOf);
}

/** Newest first. Objects that roll out no revisions to clusters have none. */
export async function commitsIn(store: Store, scope: Scope): Promise<Commit[]> {
  const commits: Commit[][] = [];
  for await (const own of entriesByObject(store, scope, (head) => mayRollOut(store, head))) {
    commits.push(await commitsOf(store, own));
  }
  return commits.flat().sort((a, b) => compareText(b.time, a.time));
}
