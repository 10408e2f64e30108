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
  /** Invocations of the function. Lambda receives and deletes each one's messages with a call. */
  batches: number;
  /** DynamoDB requests, and their units of 4 KB and 1 KB. */
  reads: number;
  writes: number;
  readUnits: number;
  writeUnits: number;
  /** Of the function, not of the watcher. */
  cpuMs: number;
  logBytes: number;
}

/** The two minutes are the watcher's own: soon after a message it polls the store more often. */
export type Measured = Record<
  "change" | "rollout" | "checkIn" | "recheck" | "resync" | "handover" | "busyMinute" | "quietMinute",
  Usage
> & {
  /** The CloudFormation type of each resource in the packaged stack. */
  resourceTypes: string[];
};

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
/** An hour of five long polls of 20 s: with a concurrency cap, Lambda keeps them all. */
const EMPTY_POLLS_PER_QUEUE = 5 * 180;
/** About 25 metrics, and the dashboard. */
const METRICS_AND_DASHBOARD = 25 * 0.3 + 3;

export function sum(...terms: [times: number, usage: Usage][]): Usage {
  const names = Object.keys(terms[0][1]) as (keyof Usage)[];
  return Object.fromEntries(
    names.map((name) => [name, terms.reduce((total, [times, usage]) => total + times * usage[name], 0)]),
  ) as unknown as Usage;
}

/** Each of the five shifts starts with a quarter of a busy minute. */
export function idleHour({ busyMinute, quietMinute, resync, handover }: Measured): Usage {
  return sum([1.25, busyMinute], [58.75, quietMinute], [6, resync], [5, handover]);
}

/**
 * Each agent checks in every 15 minutes, which keeps every minute busy, and a timer asks twice an hour whether it has
 * fallen silent. A day has one lone change for each cluster, and five rollouts to all.
 */
function monthlyCost(clusters: number, measured: Measured): Record<string, number> {
  const { checkIn, recheck, change, rollout, resync, handover, busyMinute, resourceTypes } = measured;
  const count = (type: string): number => resourceTypes.filter((own) => own === type).length;
  // Dead-letter queues have no mapping, and nothing polls them.
  const emptyPolls = count("AWS::Lambda::EventSourceMapping") * EMPTY_POLLS_PER_QUEUE;
  const monitoring = count("AWS::CloudWatch::Alarm") * 0.1 + METRICS_AND_DASHBOARD;
  const passes = sum(
    [6, resync],
    [4 * clusters, checkIn],
    [2 * clusters, recheck],
    [clusters / 24, change],
    [5 / 24, rollout],
  );
  const used = sum([HOURS, passes], [HOURS * 5, handover], [HOURS * 60, busyMinute]);
  const ownRequests = HOURS * (passes.api + passes.reads + passes.writes);
  const functionSeconds = (used.cpuMs / CPU_SHARE + ownRequests * WAIT_MS_PER_REQUEST) / 1000;
  return {
    "Watcher, always on": 0.5 * HOURS * (3600 + STANDBY_SECONDS) * GB_SECOND,
    Functions: functionSeconds * GB_SECOND + (used.batches * 0.2) / MILLION,
    SQS: ((used.sends + 2 * used.batches + HOURS * emptyPolls) * 0.5) / MILLION,
    DynamoDB: ((used.readUnits + HOURS * STANDBY_SECONDS) * 0.125 + used.writeUnits * 0.625) / MILLION,
    // Lambda adds about 400 bytes of its own to the log of each invocation.
    CloudWatch: monitoring + ((used.logBytes + 400 * used.batches) / GB) * 0.5,
    // With its address, for a private endpoint only. SQS and DynamoDB pass through it, at about 3 KB a request.
    "One NAT gateway":
      (0.045 + 0.005) * HOURS +
      (0.045 * (3_000 * (used.sends + used.reads + used.writes) + 1_000 * used.writeUnits)) / GB,
    // Half of the API server's traffic crosses zones, which is billed at both ends.
    "Traffic between zones": (used.apiBytes / GB) * 0.01,
  };
}

type Result = readonly [clusters: number, measured: Measured];

export function printCosts(results: Result[]): void {
  const costs = results.map((result) => monthlyCost(...result));
  printTable(
    ["Dollars a month", ...results.map(([clusters]) => figure(clusters))],
    [
      ...Object.keys(costs[0]).map((line) => [line, ...costs.map((cost) => figure(cost[line]))]),
      ["Total", ...costs.map((cost) => figure(Object.values(cost).reduce((total, dollars) => total + dollars)))],
    ],
  );
}
