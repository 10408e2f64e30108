// What Nodes and Events add where a workload's own objects do not say why it is not ready. They are read only then,
// and a verdict does without them.
import * as z from "zod";
import { InvalidObject } from "../../core/errors.ts";
import type { Kind } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { conditions, findCondition, type Metadata, struct, text } from "../../core/schema.ts";
import type { Read } from "../../core/system.ts";

const NODE: Kind = { group: "", version: "v1", kind: "Node", plural: "nodes", namespaced: false };
const EVENT: Kind = { group: "", version: "v1", kind: "Event", plural: "events", namespaced: true };

export const CLUE_READS: readonly Read[] = [
  { kind: NODE, verbs: ["get"], auxiliary: true },
  { kind: EVENT, verbs: ["list"], auxiliary: true },
];

/** A DaemonSet may have a pod that is not ready on each of thousands of nodes. */
const MOST_NODES = 20;

const node = z.object({ status: struct({ conditions }) });
const event = z.object({
  metadata: struct({ creationTimestamp: text }),
  involvedObject: struct({ kind: text, name: text, uid: text }),
  type: text,
  reason: text,
  message: text,
  firstTimestamp: text,
  lastTimestamp: text,
  eventTime: text,
  series: struct({ lastObservedTime: text }),
});
type Event = z.output<typeof event>;

export interface Clue {
  readonly state: string;
  readonly message: string;
  readonly since: string | undefined;
}

export interface Suspect {
  readonly kind: string;
  readonly metadata: Metadata;
}

function withoutClue(error: { reason?: string }): undefined {
  if (error instanceof InvalidObject || error?.reason === "Forbidden") return undefined;
  throw error;
}

/** Those of these nodes that are not Ready, by name. */
export async function readLostNodes(reader: ObjectReader, names: readonly string[]): Promise<Map<string, Clue>> {
  const read = async (name: string): Promise<[string, Clue][]> => {
    const found = await reader.get(NODE, node, { name }, { optional: true }).catch(withoutClue);
    const ready = found && findCondition(found.status.conditions, "Ready");
    if (!ready || ready.status === "True") return [];
    const how = ready.status === "False" ? "is not ready" : "has stopped reporting";
    const message = `its node ${name} ${how}${ready.message ? `: ${ready.message}` : ""}`;
    return [[name, { state: "NodeLost", message, since: ready.lastTransitionTime ?? undefined }]];
  };
  const asked = [...new Set(names)].filter(Boolean).sort().slice(0, MOST_NODES);
  return new Map((await Promise.all(asked.map(read))).flat());
}

function lastSeenMs({ series, lastTimestamp, eventTime, metadata }: Event): number {
  return Date.parse(series.lastObservedTime || lastTimestamp || eventTime || metadata.creationTimestamp) || 0;
}

/** The newest Warning about each of these objects, which share a namespace. */
export async function readWarnings(reader: ObjectReader, suspects: readonly Suspect[]): Promise<Map<Metadata, Clue>> {
  const byName = new Map(suspects.map(({ kind, metadata }) => [`${kind} ${metadata.name}`, metadata]));
  const newest = new Map<Metadata, Event>();
  const keep = (one: Event): void => {
    const { kind, name, uid } = one.involvedObject;
    const about = byName.get(`${kind} ${name}`);
    // A StatefulSet's pod inherits its predecessor's name. While a pod has no node, its own condition says why.
    if (!about || (uid && uid !== about.uid) || one.type !== "Warning" || one.reason === "FailedScheduling") return;
    const known = newest.get(about);
    if (!known || lastSeenMs(one) >= lastSeenMs(known)) newest.set(about, one);
  };
  const namespace = suspects[0]?.metadata.namespace;
  if (namespace !== undefined) await reader.scan(EVENT, event, { namespace, optional: true }, keep).catch(withoutClue);
  return new Map(
    [...newest].map(([about, { reason, message, firstTimestamp, eventTime }]) => [
      about,
      {
        state: reason || "Warning",
        message: [reason, message].filter(Boolean).join(": "),
        since: firstTimestamp || eventTime || undefined,
      },
    ]),
  );
}
