// Incidents as part of the record: imported and expired with the journal.
import { entryTime } from "../journal/entry.ts";
import type { Store } from "../ports.ts";
import type { Incident } from "./incident.ts";
import { CURSORS, placeOf, RESOLVED, type StoredTrack, storedTrackSchema, TRACKS, UNSENT } from "./layout.ts";
import { readIncident } from "./read.ts";

const PAGE_SIZE = 50;

/** Deletes those that resolved before a time. An open incident never expires. */
export async function expireIncidents(store: Store, beforeMs: number, signal?: AbortSignal): Promise<void> {
  for (let more = beforeMs > 0; more; ) {
    const items = await store.query(RESOLVED, "", { before: entryTime(beforeMs), limit: PAGE_SIZE });
    for (const { id } of items) {
      if (signal?.aborted) return;
      await store.delete({ partition: UNSENT, id });
      const cursors = await store.query(CURSORS, `${id.slice(id.indexOf("/") + 1)}/`);
      for (const cursor of cursors) await store.delete({ partition: CURSORS, id: cursor.id });
      // Last, so that the next round finds it again if this one is cut short.
      await store.delete({ partition: RESOLVED, id });
    }
    more = items.length === PAGE_SIZE;
  }
}

/**
 * Resolves to whether the store lacked it. An open one goes on from where it was, unless the store has an incident of
 * that cause already. No sink is sent the steps that it has had.
 */
export async function importIncident(store: Store, incident: Incident): Promise<boolean> {
  const key = { partition: TRACKS, id: incident.cause.key };
  const item = await store.get(key);
  const tracked = storedTrackSchema.safeParse(item?.value).data?.incident;
  if (incident.resolved) {
    const isNew = (await store.put(placeOf(incident), incident, { expect: null })) !== undefined;
    if (tracked?.id === incident.id) await store.delete(key, item?.revision);
    return isNew;
  }
  if (tracked || (await readIncident(store, incident.id))) return false;
  const track: StoredTrack = {
    beganMs: Date.parse(incident.began),
    spentMs: 0,
    incident,
    sinks: [],
    imported: incident.steps.length,
  };
  return (await store.put(key, track, { expect: item?.revision ?? null })) !== undefined;
}
