// What the page tells of an object besides its verdict: how its stored status differs, and its past.

import { groupOf, refOf, sameKind } from "../../core/objects.ts";
import type { Version } from "../../core/verdict.ts";
import { subjectKey } from "../../engine/journal/entry.ts";
import type { Store } from "../../engine/ports.ts";
import { versionArchives } from "../../systems/commands.ts";
import { differencesOf } from "../diff/differences.ts";
import { historiesOf } from "../history/versions.ts";
import type { Assessment } from "../status/assessment.ts";
import type { Survey } from "../status/survey.ts";
import type { Subject } from "../truth/truth.ts";
import type { Change, Staleness } from "./data.ts";
import type { Extras } from "./matrix.ts";
import type { Past } from "./past.ts";

/** These keep the page small. `rollcall diff` has the rest. */
const MOST = { explainedObjects: 200, differences: 8, valueLength: 160 };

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

/** By `subjectKey`. The archive reaches further back than the objects, whose history is pruned. */
async function archivedVersions({ subjects }: Survey, store: Store): Promise<Map<string, readonly Version[]>> {
  const archives = versionArchives();
  const found = new Map<string, readonly Version[]>();
  for (const subject of subjects) {
    const {
      kind,
      stored: { metadata },
      storedReader,
      problem,
    } = subject;
    const archive = archives.find((one) => sameKind(one.kind, kind));
    if (problem || !archive) continue;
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

/** What is slow to find out and changes little, so that a live page need not find it for every change. */
export interface Details {
  readonly stale: ReadonlyMap<string, Staleness>;
  readonly archived: ReadonlyMap<string, readonly Version[]> | undefined;
}

export async function readDetails(survey: Survey, store: Store | undefined): Promise<Details> {
  const differences = await firstDifferences(survey);
  const stale = new Map<string, Staleness>();
  for (const item of survey.assessments.filter(({ staleFields }) => staleFields.length > 0)) {
    stale.set(keyOfItem(item), { fields: item.staleFields, differences: differences.get(keyOfItem(item)) ?? [] });
  }
  return { stale, archived: store && (await archivedVersions(survey, store)) };
}

/** Where the verdict is not the journal's last word, nobody recorded how the one led to the other. */
function upToPresent(changes: readonly Change[] | undefined, item: Assessment, nowMs: number): Change[] | undefined {
  const last = changes?.at(-1);
  if (!changes || !last) return undefined;
  const { health, state, since } = item;
  const agrees = last.standing.health === health && last.standing.state === state;
  // A dump may be older than the journal.
  if (agrees || Date.parse(last.time) > nowMs) return [...changes];
  const isDated = since !== undefined && Date.parse(since) > Date.parse(last.time);
  const present = {
    time: since ?? "",
    standing: { health, state, message: "as the object tells; not in the journal" },
  };
  return [...changes.slice(0, -1), { ...last, isGap: true }, ...(isDated ? [present] : [])];
}

/** Objects for which `mayRecall` is false get nothing that comes from the store. */
export function extrasFrom(
  { stale, archived }: Details,
  past: Pick<Past, "changes"> | undefined,
  nowMs: number,
  mayRecall: (item: Assessment) => boolean = () => true,
): Extras {
  return (item) => {
    const key = keyOfItem(item);
    if (!mayRecall(item)) return { stale: stale.get(key), versions: withArchived(item.versions) };
    return {
      stale: stale.get(key),
      changes: upToPresent(past?.changes.get(key), item, nowMs),
      versions: withArchived(item.versions, archived?.get(key)),
    };
  };
}
