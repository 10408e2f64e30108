// Each object's entries chain with no gap or repeat and end at its present verdict, and the sink has had every one.
import { isKind } from "../../../lib/core/objects.ts";
import { declarationsOf } from "../../../lib/core/system.ts";
import { groupBy, sortBy } from "../../../lib/core/values.ts";
import { type JournalEntry, notReadyClusters, subjectKey } from "../../../lib/engine/journal/entry.ts";
import { HEADS } from "../../../lib/engine/journal/layout.ts";
import { readEntries, readLatest, readSpan } from "../../../lib/engine/journal/read.ts";
import { statelessReader } from "../../../lib/engine/pass/plan.ts";
import { judgeObject } from "../../../lib/engine/verdicts.ts";
import { isStaged } from "../histories/fleet-partitions.ts";
import type { Settings } from "../installation.ts";
import type { World } from "../world.ts";

type Standing = Pick<JournalEntry, "health" | "state" | "revision">;

const gist = ({ health, state, revision }: Standing) => [health, state, revision ?? ""].join(" ");
const idsOf = (entries: readonly JournalEntry[]) => entries.map(({ id }) => id).join();

const keysOf = (causes: readonly { key: string }[] = []) =>
  causes
    .map(({ key }) => key)
    .sort()
    .join();

/** Whether the entry has a reason to exist beside the one before it. */
function tellsNews(last: JournalEntry, entry: JournalEntry): boolean {
  if (entry.milestones || entry.skipped || gist(last) !== gist(entry)) return true;
  if (keysOf(last.causes) !== keysOf(entry.causes) || last.moreCauses !== entry.moreCauses) return true;
  const [before, after] = [last, entry].map(({ counts, causes }) => [
    notReadyClusters(counts),
    ...sortBy(causes, ({ key }) => key).map(({ clusterCount }) => clusterCount),
  ]);
  return before.some((count, i) => count !== after[i] && Math.max(count, after[i]) >= 2 * Math.min(count, after[i]));
}

/** The verdict of every target, found with no checkpoint, by `subjectKey`. */
async function presentVerdicts(world: World, { systems }: Settings): Promise<Map<string, string>> {
  const verdicts = new Map<string, string>();
  for (const { parts } of systems) {
    for (const { judge, selects } of declarationsOf(parts)) {
      for (const object of world.cluster.objects()) {
        if (!judge || !isKind(object, judge.kind) || selects?.(object) === false) continue;
        const reader = statelessReader(world.cluster, world.store);
        // A Cluster's pass does not read its Bundles, so its journal cannot show values that partitions hold back.
        const brief = judge.isCluster === true && isStaged(object);
        const { verdict } = await judgeObject(judge, object, reader, { nowMs: world.time.now(), brief });
        if (verdict) verdicts.set(subjectKey({ ...judge.kind, ...object.metadata }), gist(verdict));
      }
    }
  }
  return verdicts;
}

/** Returns the check for when everything has come to rest. */
export function checkJournal(world: World, settings: Settings): () => Promise<void> {
  const violate = (detail: string) => world.violate("journal", detail);
  /** Every entry that was ever committed, oldest first, by object. */
  const committed = new Map<string, JournalEntry[]>();
  /** In the order in which the sink first had them. */
  const received = new Map<string, JournalEntry>();

  world.on("notified", (entry) => {
    world.count(received.has(entry.id) ? "event sent again" : "event sent");
    received.set(entry.id, entry);
  });

  world.on("stored", ({ partition, id: key }, head) => {
    if (partition !== HEADS) return;
    const entry: JournalEntry = head.entry;
    const chain = committed.get(key) ?? [];
    const last = chain.at(-1);
    if (last?.id === entry.id) return;
    committed.set(key, [...chain, entry]);
    world.count(`entry: ${entry.event}`);
    world.count("entry");
    if (entry.previous?.time !== last?.time) violate(`an entry of ${key} does not follow the one before`);
    if (last && entry.time <= last.time) violate(`an entry of ${key} is no later than the one before`);
    if (last && !tellsNews(last, entry)) violate(`${key} has ${gist(entry)} twice in a row`);
  });

  return async () => {
    const verdicts = await presentVerdicts(world, settings);
    const latest = await readLatest(world.store);
    for (const key of new Set([...verdicts.keys(), ...latest.keys()])) {
      const entry = latest.get(key);
      const [is, told] = [verdicts.get(key) ?? "gone", !entry || entry.event === "gone" ? "gone" : gist(entry)];
      if (is !== told) violate(`${key} is ${is}, but its journal says ${told}`);
    }

    const timeline = groupBy((await readSpan(world.store)).reverse(), subjectKey);
    const sent = groupBy(received.values(), subjectKey);
    for (const [key, chain] of committed) {
      const listed = (await readEntries(world.store, chain[0] as JournalEntry)).reverse();
      if (idsOf(listed) !== idsOf(chain)) violate(`the entries of ${key} have a gap`);
      if (idsOf(timeline.get(key) ?? []) !== idsOf(chain)) violate(`the timeline lacks an entry of ${key}`);
      const owed = chain[0]?.health === "ready" ? chain.slice(1) : chain;
      if (idsOf(sent.get(key) ?? []) !== idsOf(owed)) violate(`the sink has not had the events of ${key} in order`);
    }
  };
}
