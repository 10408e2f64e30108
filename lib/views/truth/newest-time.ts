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

/** When a dump was taken, in epoch milliseconds. */
export interface DumpTime {
  readonly nowMs: number;
  /** Set if one agent may be ahead, or all the others silent: the time that the other reading gives. */
  readonly rivalNowMs?: number | undefined;
}

/** Each agent's newest time. An agent that reports also checks in, so a lone report far ahead of all check-ins is wrong. */
function agentTimes(agents: readonly Stamps[]): number[] {
  const [latest = -Infinity, next = -Infinity] = agents.map(({ checkIn }) => checkIn).sort((a, b) => b - a);
  const ahead = latest - next <= SPREAD_MS ? agents.filter(({ other }) => other > latest + SPREAD_MS) : [];
  const wrong = ahead.length === 1 ? ahead[0] : undefined;
  return agents.map((agent) => (agent === wrong ? agent.checkIn : Math.max(agent.checkIn, agent.other)));
}

/** The newest of the agents' times, without those that stand alone ahead of the hub and of most other agents. */
function credible(agents: readonly number[], hub: number, presentMs: number): DumpTime {
  const all = agents.filter(Number.isFinite).sort((a, b) => b - a);
  // No dump is from the future, unless it is our own clock that is wrong.
  const past = all.filter((time) => time <= presentMs + SPREAD_MS);
  const times = past.length > 0 && hub <= presentMs + SPREAD_MS ? past : all;
  const after = (index: number): number => Math.max(times[index + 1] ?? hub, hub);
  const found = times.find((time, index) => {
    const isOutnumbered = times.length - index - 1 > index + 1;
    return !isOutnumbered || time - after(index) <= SPREAD_MS;
  });
  const [nowMs, newest = hub] = [Math.max(found ?? hub, hub), times[0]];
  if (times.length < 2 || newest - after(0) <= SPREAD_MS) return { nowMs };
  return { nowMs, rivalNowMs: nowMs === newest ? after(0) : newest };
}

function textAt(fields: unknown, key: string): string | undefined {
  const value = isFields(fields) ? fields[key] : undefined;
  return typeof value === "string" && value ? value : undefined;
}

/** The newest time of creation, of a write or in a status. Undefined if there is none. */
export function newestTime(objects: Iterable<KubeObject>, presentMs = Date.now()): DumpTime | undefined {
  const parsed = new Map<unknown, number>();
  const parse = (text: unknown): number => {
    if (!parsed.has(text))
      parsed.set(text, (typeof text === "string" && TIME.test(text) && Date.parse(text)) || -Infinity);
    return parsed.get(text) as number;
  };
  let hub = -Infinity;
  const byAgent = new Map<string, Stamps>();
  const reports: { agent: string; stamp: keyof Stamps; time: number; limit: number }[] = [];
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
      byAgent.set(agent, { checkIn: -Infinity, other: -Infinity });
      reports.push({ agent, stamp: "checkIn", time: checkIn, limit });
    }
    const node = textAt(spec, "nodeName");
    reports.push({
      agent: node ? `Node ${node}` : `Namespace ${metadata.namespace}`,
      stamp: "other",
      time: other,
      limit,
    });
  }
  for (const { agent, stamp, time, limit } of reports) {
    const known = byAgent.get(agent);
    if (known === undefined) hub = Math.max(hub, time);
    else if (time <= limit) known[stamp] = Math.max(known[stamp], time);
  }
  const time = credible(agentTimes([...byAgent.values()]), hub, presentMs);
  return time.nowMs === -Infinity ? undefined : time;
}
