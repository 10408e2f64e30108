// Questions to the journal: what changed, for how long, and what changed most often.
import { describe, groupKindOf, type Kind, type Name, refTo } from "../../core/objects.ts";
import { compareText, groupBy, sortBy } from "../../core/values.ts";
import { type JournalEntry, type Subject, seenAtOf, subjectKey } from "../../engine/journal/entry.ts";
import type { Head } from "../../engine/journal/layout.ts";
import { pagesOfHeads, readEntries, readFiled, readSpan } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";
import { type NotRecorded, notRecorded, secondsBetween } from "./answers.ts";

/** A span with fewer entries than this is cheaper to read from the timeline than object by object. */
const SHORT_SPAN = 1_000;
const OBJECTS_AT_ONCE = 8;

/** What is absent does not narrow. */
export interface Scope {
  readonly kind?: Kind | undefined;
  readonly name?: string | undefined;
  /** Objects without a namespace are in every one. */
  readonly namespace?: string | undefined;
  readonly sinceMs?: number | undefined;
  readonly untilMs?: number | undefined;
}

export interface Change extends JournalEntry {
  /** When the next change came. Absent for the present state. */
  readonly until?: string | undefined;
  /** How long it lasted, or has so far. Absent for a milestone and for an object's end, which are no states. */
  readonly durationSeconds?: number | undefined;
}

export interface Flapper extends Subject, Pick<JournalEntry, "health" | "state"> {
  /** Of its health or state. A new revision alone is none. */
  readonly changes: number;
  /** How often it went from another health to `failed`. */
  readonly failures: number;
  /** Within the span. */
  readonly notReadySeconds: number;
  readonly lastChange: string;
  /** The cause of its latest entry that is not ready. */
  readonly lastCause?: string | undefined;
}

/** The one object that a scope names, if it does. */
export function subjectOf({ kind, name, namespace }: Scope): Subject | undefined {
  if (!kind || !name || (kind.namespaced && !namespace)) return undefined;
  return { group: kind.group, ...refTo(kind, { namespace: kind.namespaced ? namespace : undefined, name }) };
}

export function isIn({ kind, name, namespace }: Scope, entry: Subject): boolean {
  return (
    (!kind || (entry.kind === kind.kind && entry.group === kind.group)) &&
    (!name || entry.name === name) &&
    (!namespace || !entry.namespace || entry.namespace === namespace)
  );
}

export async function notJournaled(store: Store, { kind }: Scope, subject: Subject): Promise<NotRecorded> {
  const known: Name[] = [];
  for await (const heads of pagesOfHeads(store, kind && `${groupKindOf(kind)} `)) {
    for (const { entry } of heads) known.push({ namespace: entry.namespace, name: entry.name });
  }
  return notRecorded(describe(subject), subject, known);
}

/** Picks the objects whose entries are worth reading. */
type HeadFilter = (head: Head) => Promise<boolean>;

async function entriesOfOne(store: Store, scope: Scope, subject: Subject): Promise<JournalEntry[]> {
  const entries = await readEntries(store, subject, scope);
  if (entries.length > 0 || (await readEntries(store, subject, { limit: 1 })).length > 0) return entries;
  throw await notJournaled(store, scope, subject);
}

/**
 * The entries of each object in the scope, newest first. Objects come in no order.
 * @throws NotRecorded if the scope names one object, and the journal has never known it.
 */
export async function* entriesByObject(
  store: Store,
  scope: Scope,
  isWanted?: HeadFilter,
): AsyncIterable<JournalEntry[]> {
  const subject = subjectOf(scope);
  if (subject) return yield await entriesOfOne(store, scope, subject);
  const { kind, sinceMs = -Infinity } = scope;
  const recent = scope.sinceMs === undefined ? undefined : await readSpan(store, { ...scope, limit: SHORT_SPAN });
  if (recent && recent.length < SHORT_SPAN) {
    return yield* groupBy(
      recent.filter((entry) => isIn(scope, entry)),
      subjectKey,
    ).values();
  }
  for await (const page of pagesOfHeads(store, kind && `${groupKindOf(kind)} `)) {
    const heads = page.filter(({ entry }) => isIn(scope, entry) && Date.parse(entry.time) >= sinceMs);
    for (let next = 0; next < heads.length; next += OBJECTS_AT_ONCE) {
      const reads = heads
        .slice(next, next + OBJECTS_AT_ONCE)
        .map(async (head) => ((await isWanted?.(head)) === false ? [] : readFiled(store, head.entry, scope)));
      yield* (await Promise.all(reads)).filter(({ length }) => length > 0);
    }
  }
}

/** Newest first. */
export async function entriesIn(store: Store, scope: Scope): Promise<JournalEntry[]> {
  if (!scope.kind && !scope.namespace) return readSpan(store, scope);
  const lists: JournalEntry[][] = [];
  for await (const own of entriesByObject(store, scope)) lists.push(own);
  return sortBy(
    lists.flat(),
    ({ time }) => time,
    ({ id }) => id,
  ).reverse();
}

/** Each entry with its end. The entries are newest first, and of any number of objects. */
export function withDurations(entries: readonly JournalEntry[], nowMs: number): Change[] {
  const nextChange = new Map<string, string>();
  return entries.map((entry) => {
    if (entry.event === "milestone") return entry;
    const until = nextChange.get(subjectKey(entry));
    nextChange.set(subjectKey(entry), seenAtOf(entry));
    if (entry.event === "gone") return entry;
    return { ...entry, until, durationSeconds: secondsBetween(seenAtOf(entry), until ? Date.parse(until) : nowMs) };
  });
}

/** The part of the span before the object's first entry in it, if the object was not ready then. */
function secondsUnreadyBefore(own: readonly Change[], sinceMs = Infinity): number {
  const first = own.findLast(({ event }) => event !== "milestone");
  const wasUnready = first?.previous && first.event !== "seen" && first.previous.health !== "ready";
  return wasUnready ? Math.max(0, Date.parse(seenAtOf(first)) - sinceMs) / 1000 : 0;
}

function flapperOf(own: readonly Change[], sinceMs?: number): Flapper | undefined {
  const changes = own.filter(
    ({ health, state, previous }) => previous && (previous.health !== health || previous.state !== state),
  );
  const [latest] = own;
  const lastChange = own.find((change) => change === changes[0] || change.skipped);
  if (!latest || !lastChange) return undefined;
  const { group, kind, namespace, name, health, state } = latest;
  const unwell = own.filter((change) => change.health !== "ready" && change.durationSeconds !== undefined);
  return {
    group,
    kind,
    namespace,
    name,
    changes: changes.length + own.reduce((sum, { skipped = 0 }) => sum + skipped, 0),
    failures: changes.filter((change) => change.health === "failed" && change.previous?.health !== "failed").length,
    notReadySeconds: Math.round(
      unwell.reduce((sum, { durationSeconds = 0 }) => sum + durationSeconds, secondsUnreadyBefore(own, sinceMs)),
    ),
    lastChange: seenAtOf(lastChange),
    health,
    state,
    lastCause: unwell[0] && (unwell[0].cause ?? unwell[0].message),
  };
}

/** The objects that have changed at all, the most often first. */
export async function flappersIn(store: Store, scope: Scope, nowMs: number): Promise<Flapper[]> {
  const found: Flapper[] = [];
  for await (const own of entriesByObject(store, scope)) {
    const flapper = flapperOf(withDurations(own, nowMs), scope.sinceMs);
    if (flapper) found.push(flapper);
  }
  return found.sort(
    (a, b) => b.changes - a.changes || b.failures - a.failures || compareText(subjectKey(a), subjectKey(b)),
  );
}
