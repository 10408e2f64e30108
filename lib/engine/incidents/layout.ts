// Where incidents lie in the store. An open one is part of its cause's track, so one conditional write decides that it
// opens, and no cause can have two. The write that resolves it files it by time.
import * as z from "zod";
import type { Key, Write } from "../ports.ts";
import { trackSchema } from "./fold.ts";
import type { Incident } from "./incident.ts";

/** By the cause's key. */
export const TRACKS = "incidents/tracks";
/** By the time at which they resolved. */
export const RESOLVED = "incidents/resolved";
/** The same ids: resolved incidents of which some sink has yet to hear. */
export const UNSENT = "incidents/unsent";
/** By incident and sink: how many of its steps that sink has had. */
export const CURSORS = "incidents/cursors";
/** By sink, for `doctor`. */
export const SINKS = "incidents/sinks";

export const addressSchema = z.object({
  /** The sinks that it is meant for. What one of them has not had is kept, also by a watcher without that sink. */
  sinks: z.array(z.string()).default([]),
  /** So many of its steps came with an import, and are no news. */
  imported: z.number().optional(),
});
type Address = z.output<typeof addressSchema>;

export const storedTrackSchema = trackSchema.extend(addressSchema.shape);
export type StoredTrack = z.output<typeof storedTrackSchema>;

/** An incident that sinks may have yet to hear of. */
export interface Dispatch extends Address {
  readonly incident: Incident;
}

export const sinkRecordSchema = z.object({
  name: z.string(),
  /** Its last failure, while anything that failed is unsent. */
  problem: z.string().optional(),
  /** The last message that it refused for good. */
  refusal: z.object({ time: z.string(), about: z.string(), answer: z.string() }).optional(),
});
export type SinkRecord = z.output<typeof sinkRecordSchema>;

export function placeOf({ id, resolved }: Incident, partition: typeof RESOLVED | typeof UNSENT = RESOLVED): Key {
  return { partition, id: `${resolved}/${id}` };
}

export function cursorKey(incident: string, sink: string): Key {
  return { partition: CURSORS, id: `${incident}/${sink}` };
}

/** What is stored along with a track whose incident has resolved. */
export function filing({ incident, sinks, imported }: Dispatch): Write[] {
  const mark = { key: placeOf(incident, UNSENT), value: { sinks, imported } };
  return [{ key: placeOf(incident), value: incident }, ...(sinks.length > 0 ? [mark] : [])];
}
