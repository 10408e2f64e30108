// When a dump was taken, as far as its objects tell. Agents stamp their reports with their own clocks, and one that
// is ahead would make every other agent look silent.
import type { KubeObject } from "../../core/objects.ts";
import { isFields } from "../../core/values.ts";

const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;
/** Fields that hold a time still to come. */
const AHEAD = /expir|notafter|deadline|deletion|renewal|until|next/i;
const CHECK_INS = ["lastSeen", "lastReceivedHeartbeat", "lastHeartbeatTime"];
/** Agents check in every 15 minutes at the latest, so those that are alive are never further apart than this. */
const SPREAD_MS = 16 * 60_000;

/** The newest times in a status, in epoch milliseconds. */
interface Stamps {
  /** Of an agent's check-in, and of what stands beside it. */
  checkIn: number;
  other: number;
}

function stampsIn(status: unknown, parse: (text: string) => number): Stamps {
  const stamps = { checkIn: -Infinity, other: -Infinity };
  const visit = (value: unknown, key: string, stamp: keyof Stamps): void => {
    if (Array.isArray(value)) for (const item of value) visit(item, key, stamp);
    else if (isFields(value)) {
      const own = CHECK_INS.some((field) => field in value) ? "checkIn" : stamp;
      for (const field in value) visit(value[field], field, own);
    } else if (typeof value === "string" && value[10] === "T" && parse(value) > stamps[stamp] && !AHEAD.test(key)) {
      stamps[stamp] = parse(value);
    }
  };
  visit(status, "", "other");
  return stamps;
}

/** The newest of the agents' times, without those that stand alone ahead of the hub and of most other agents. */
function credible(agents: readonly number[], hub: number): number {
  const times = agents.toSorted((a, b) => b - a);
  const found = times.find((time, index) => {
    const isOutnumbered = times.length - index - 1 > index + 1;
    return !isOutnumbered || time - Math.max(times[index + 1] ?? hub, hub) <= SPREAD_MS;
  });
  return Math.max(found ?? hub, hub);
}

function textAt(fields: unknown, key: string): string | undefined {
  const value = isFields(fields) ? fields[key] : undefined;
  return typeof value === "string" && value ? value : undefined;
}

/** The newest time of creation, of a write or in a status, in epoch milliseconds. Undefined if there is none. */
export function newestTime(objects: Iterable<KubeObject>): number | undefined {
  const parsed = new Map<unknown, number>();
  const parse = (text: unknown): number => {
    if (!parsed.has(text))
      parsed.set(text, (typeof text === "string" && TIME.test(text) && Date.parse(text)) || -Infinity);
    return parsed.get(text) as number;
  };
  let hub = -Infinity;
  const byAgent = new Map<string, number>();
  const reports: { agent: string; time: number; limit: number }[] = [];
  for (const { kind, metadata, spec, status } of objects) {
    const writes = Array.isArray(metadata.managedFields) ? metadata.managedFields : [];
    const written = writes.reduce((last, entry) => Math.max(last, parse(entry?.time)), -Infinity);
    // The API server stamps each write of a status, which therefore holds no later time.
    const limit =
      written > -Infinity && writes.some((entry) => entry?.subresource === "status") ? written + SPREAD_MS : Infinity;
    const { checkIn, other } = stampsIn(status, parse);
    hub = Math.max(hub, parse(metadata.creationTimestamp), written);
    if (checkIn > -Infinity) {
      // An agent also writes in the namespace that its status names, and a kubelet in its node's pods.
      const home = textAt(status, "namespace");
      const agent = home ? `Namespace ${home}` : `${kind} ${metadata.name}`;
      byAgent.set(agent, -Infinity);
      reports.push({ agent, time: checkIn, limit });
    }
    const node = textAt(spec, "nodeName");
    reports.push({ agent: node ? `Node ${node}` : `Namespace ${metadata.namespace}`, time: other, limit });
  }
  for (const { agent, time, limit } of reports) {
    const known = byAgent.get(agent);
    if (known === undefined) hub = Math.max(hub, time);
    else if (time <= limit) byAgent.set(agent, Math.max(known, time));
  }
  const newest = credible([...byAgent.values()].filter(Number.isFinite), hub);
  return newest === -Infinity ? undefined : newest;
}
