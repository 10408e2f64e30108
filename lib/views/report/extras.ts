// What the page tells of an object besides its verdict: how its stored status differs, and its past.
import { groupOf, refOf, sameKind } from "../../core/objects.ts";
import { groupBy } from "../../core/values.ts";
import type { Version } from "../../core/verdict.ts";
import { type JournalEntry, subjectKey } from "../../engine/journal/entry.ts";
import { readLatest, readSpan } from "../../engine/journal/read.ts";
import type { Store } from "../../engine/ports.ts";
import { differencesOf } from "../diff/differences.ts";
import { historiesOf } from "../history/versions.ts";
import type { Assessment } from "../status/assessment.ts";
import type { Survey } from "../status/survey.ts";
import type { Subject } from "../truth/truth.ts";
import type { Change, Staleness } from "./data.ts";
import type { Extras } from "./matrix.ts";

/** These keep the page small. `rollcall diff` and `rollcall history` have the rest. */
const MOST = { explainedObjects: 200, differences: 8, valueLength: 160, entries: 20_000, changesEach: 30 };

function keyOfItem(item: Assessment): string {
  return subjectKey({ ...item, group: groupOf(item.apiVersion) });
}

function keyOfSubject({ stored, kind }: Subject): string {
  return subjectKey({ ...refOf(stored), group: kind.group });
}

function valueText(value: unknown): string {
  const text = JSON.stringify(value) ?? "absent";
  return text.length > MOST.valueLength ? `${text.slice(0, MOST.valueLength)}…` : text;
}

/** By `subjectKey`. Clusters come last, since they are many and alike. */
async function firstDifferences({ subjects, assessments }: Survey): Promise<Map<string, Staleness["differences"]>> {
  const stale = assessments.filter(({ staleFields }) => staleFields.length > 0);
  stale.sort((a, b) => Number(a.isCluster ?? false) - Number(b.isCluster ?? false));
  const wanted = new Set(stale.slice(0, MOST.explainedObjects).map(keyOfItem));
  const found = new Map<string, Staleness["differences"]>();
  for (const subject of subjects) {
    const key = keyOfSubject(subject);
    if (!wanted.has(key)) continue;
    const first = (await differencesOf(subject)).slice(0, MOST.differences);
    found.set(
      key,
      first.map(({ path, stored, actual, quirk }) => ({
        path,
        stored: valueText(stored),
        actual: valueText(actual),
        quirk: quirk?.description,
      })),
    );
  }
  return found;
}

function changeOf({ time, health, state, message, cause, revision, milestones = [] }: JournalEntry): Change {
  const reached = milestones.length > 0 && `reached ${Math.max(...milestones)}% of its clusters`;
  const words = [message, cause, reached].filter(Boolean).join("; ");
  return { time, standing: { health, state, revision, message: words } };
}

/** By `subjectKey`. An object with no entry among the hub's newest still has its latest one. */
async function recentChanges(store: Store, warnings: Set<string>): Promise<Map<string, Change[]>> {
  const onDamaged = ({ message }: Error): void => void warnings.add(message);
  const recent = groupBy(await readSpan(store, { limit: MOST.entries, onDamaged }), subjectKey);
  const changes = new Map<string, Change[]>();
  for (const [key, latest] of await readLatest(store, { onDamaged })) {
    const earlier = (recent.get(key) ?? []).filter(({ time }) => time < latest.time);
    changes.set(key, [latest, ...earlier].slice(0, MOST.changesEach).reverse().map(changeOf));
  }
  return changes;
}

/** By `subjectKey`. The archive reaches further back than the objects, whose history is pruned. */
async function archivedVersions({ subjects }: Survey, store: Store): Promise<Map<string, readonly Version[]>> {
  const found = new Map<string, readonly Version[]>();
  for (const subject of subjects) {
    const {
      system: { archive },
      kind,
      stored: { metadata },
      storedReader,
      problem,
    } = subject;
    if (problem || !archive || !sameKind(archive.kind, kind)) continue;
    const live = await archive.readLive(storedReader, metadata);
    const histories = live ? await historiesOf({ archive, store }, metadata, live) : [];
    found.set(keyOfSubject(subject), histories.find(({ id }) => id === live?.id)?.history ?? []);
  }
  return found;
}

/** The verdict has the last word on the entries that it has. */
function withArchived(versions: readonly Version[] = [], archived: readonly Version[] = []): Version[] | undefined {
  const keyOf = ({ startedTime, version }: Version): string => `${startedTime} ${version}`;
  const entries = [...new Map([...archived, ...versions].map((entry) => [keyOf(entry), entry])).values()];
  const isArchived = new Set(archived.map(keyOf));
  // What is not archived yet is the newest.
  entries.sort((a, b) => Number(isArchived.has(keyOf(a))) - Number(isArchived.has(keyOf(b))));
  return entries.length > 0 ? entries : undefined;
}

/** Damage in the journal is added to `warnings`. */
export async function readExtras(survey: Survey, store: Store | undefined, warnings: Set<string>): Promise<Extras> {
  const differences = await firstDifferences(survey);
  const changes = store && (await recentChanges(store, warnings));
  const archived = store && (await archivedVersions(survey, store));
  return (item) => {
    const [key, fields] = [keyOfItem(item), item.staleFields];
    return {
      stale: fields.length > 0 ? { fields, differences: differences.get(key) ?? [] } : undefined,
      changes: changes?.get(key),
      versions: withArchived(item.versions, archived?.get(key)),
    };
  };
}
