// A month of the stack on paper, from what bench/requests.ts has counted. List prices of us-east-1, in dollars.
import { figure, printTable } from "./rig.ts";

/** What one piece of work took. */
export interface Usage {
  /** Requests to the API server. */
  api: number;
  apiBytes: number;
  messages: number;
  /** SendMessageBatch calls. */
  sends: number;
  /** DynamoDB requests, and their units of 4 KB and 1 KB. */
  reads: number;
  writes: number;
  readUnits: number;
  writeUnits: number;
  /** Of the function, not of the watcher. */
  cpuMs: number;
  logBytes: number;
}

export type Measured = Record<"change" | "rollout" | "checkIn" | "resync" | "handover" | "quietMinute", Usage>;

const EXTRAPOLATED_SIZES = [1_000, 10_000];
const HOURS = 730;
const MILLION = 1e6;
const GB = 1e9;
const GB_SECOND = 0.0000133334;
/** Lambda gives a whole CPU at 1,769 MB, and fleet-status has 1,024. */
const CPU_SHARE = 1024 / 1769;
/** Assumed: the emulators say nothing of AWS's latency. */
const WAIT_MS_PER_REQUEST = 10;
/** Five shifts an hour, each relieved by runs that stand by for 110 s on average and read the lease every second. */
const STANDBY_SECONDS = 5 * 110;
/** Five queues, each with five long polls of 20 s: with a concurrency cap, Lambda keeps them all. */
const EMPTY_POLLS = 5 * 5 * 180;
/** 14 alarms, 9 metrics and the dashboard. */
const MONITORING = 14 * 0.1 + 9 * 0.3 + 3;

export function sum(...terms: [times: number, usage: Usage][]): Usage {
  const names = Object.keys(terms[0][1]) as (keyof Usage)[];
  return Object.fromEntries(
    names.map((name) => [name, terms.reduce((total, [times, usage]) => total + times * usage[name], 0)]),
  ) as unknown as Usage;
}

export function idleHour({ quietMinute, resync, handover }: Measured): Usage {
  return sum([60, quietMinute], [6, resync], [5, handover]);
}

/** Each agent checks in every 15 minutes. A day has one lone change for each cluster, and five rollouts to all. */
function monthlyCost(clusters: number, measured: Measured): Record<string, number> {
  const { checkIn, change, rollout } = measured;
  const hour = sum([1, idleHour(measured)], [4 * clusters, checkIn], [clusters / 24, change], [5 / 24, rollout]);
  const used = sum([HOURS, hour]);
  const requests = used.api + used.reads + used.writes;
  const ownRequests =
    requests - HOURS * 60 * (measured.quietMinute.api + measured.quietMinute.reads + measured.quietMinute.writes);
  const functionSeconds = (used.cpuMs / CPU_SHARE + ownRequests * WAIT_MS_PER_REQUEST) / 1000;
  // At worst each message is received, handled and deleted alone.
  return {
    "Watcher, always on": 0.5 * HOURS * (3600 + STANDBY_SECONDS) * GB_SECOND,
    Functions: functionSeconds * GB_SECOND + (used.messages * 0.2) / MILLION,
    SQS: ((used.sends + 2 * used.messages + HOURS * EMPTY_POLLS) * 0.5) / MILLION,
    DynamoDB: ((used.readUnits + HOURS * STANDBY_SECONDS) * 0.125 + used.writeUnits * 0.625) / MILLION,
    // Lambda adds about 400 bytes of its own to the log of each invocation.
    CloudWatch: MONITORING + ((used.logBytes + 400 * used.messages) / GB) * 0.5,
    // With its address, for a private endpoint only. SQS and DynamoDB pass through it, at about 3 KB a request.
    "One NAT gateway":
      (0.045 + 0.005) * HOURS +
      (0.045 * (3_000 * (used.sends + used.reads + used.writes) + 1_000 * used.writeUnits)) / GB,
    // Half of the API server's traffic crosses zones, which is billed at both ends.
    "Traffic between zones": (used.apiBytes / GB) * 0.01,
  };
}

type Result = readonly [clusters: number, measured: Measured];

/** Along the line through two sizes, but never below the larger. */
function extrapolate([small, few]: Result, [large, many]: Result, clusters: number): Result {
  const steps = (clusters - large) / (large - small);
  const measured = structuredClone(many);
  for (const [name, usage] of Object.entries(measured)) {
    for (const field in usage) usage[field] += steps * Math.max(0, usage[field] - few[name][field]);
  }
  return [clusters, measured];
}

export function printCosts(results: Result[]): void {
  const [before, last] = results.slice(-2);
  const beyond = EXTRAPOLATED_SIZES.filter((clusters) => last && clusters > last[0]);
  const all = [...results, ...beyond.map((clusters) => extrapolate(before, last, clusters))];
  const costs = all.map((result) => monthlyCost(...result));
  printTable(
    ["Dollars a month", ...all.map(([clusters]) => figure(clusters))],
    [
      ...Object.keys(costs[0]).map((line) => [line, ...costs.map((cost) => figure(cost[line]))]),
      ["Total", ...costs.map((cost) => figure(Object.values(cost).reduce((total, dollars) => total + dollars)))],
    ],
  );
}
