// The watcher, as a process and as a scheduled function: holds the lease, follows each system, sweeps the timers.

import type { System } from "../../core/system.ts";
import { JournalKeeper, type KeeperSettings } from "../journal/keeper.ts";
import { Outages } from "../outages.ts";
import { type Cluster, NewerFormat, type Queue, type Reporter } from "../ports.ts";
import { type Selection, selectedParts } from "../selection.ts";
import { childOf } from "../signals.ts";
import { sweepTimers } from "../state/timers.ts";
import { followSystem } from "./follow-system.ts";
import { LEASE_MS, Lease, type LeaseOptions, type LeaseRecord } from "./lease.ts";
import { Outbox } from "./outbox.ts";
import { Pulse } from "./pulse.ts";

const RENEW_MS = LEASE_MS / 3;
const STANDBY_MS = 1_000;
const SWEEP_MS = 1_000;

export interface WatcherOptions extends LeaseOptions {
  readonly systems: readonly System[];
  readonly selection: Selection;
  readonly cluster: Cluster;
  readonly queue: Queue;
  readonly report: Reporter;
  /** Only targets of this namespace. */
  readonly namespace?: string | undefined;
  /** Infinity turns the periodic resync off. */
  readonly resyncMs: number;
  /** The queue dies with the process, so saved cursors promise nothing and each start is a rebuild. */
  readonly volatileQueue?: boolean;
  /** Without it, nothing is done about the journal. */
  readonly journal?: KeeperSettings | undefined;
  readonly signal: AbortSignal;
}

/**
 * Runs until the signal fires, then sends what it holds, saves its cursors and hands the lease on.
 * It outlives every outage, and rejects only for a store that a later release has written.
 */
export async function runWatcher(options: WatcherOptions): Promise<void> {
  const { clock, report, signal, holder } = options;
  const lease = new Lease(options);
  const outages = new Outages("the watcher", report);
  let standingBy = false;
  while (!signal.aborted) {
    const attempt = await lease.acquire().catch((error) => {
      if (error instanceof NewerFormat) throw error;
      outages.failed("lease", error);
    });
    if (attempt) outages.recovered("lease");
    if (attempt && "positions" in attempt) {
      report({ level: standingBy ? "info" : "debug", event: "lease", message: `${holder} is the active watcher` });
      standingBy = false;
      await lead(options, lease, outages, options.volatileQueue ? {} : attempt.positions);
    } else if (attempt && !standingBy) {
      report({ level: "info", event: "lease", message: `standing by: ${attempt.heldBy} is watching this cluster` });
      standingBy = true;
    }
    await clock.sleep(STANDBY_MS, signal);
  }
}

/** One term as the active watcher. */
async function lead(
  options: WatcherOptions,
  lease: Lease,
  outages: Outages,
  saved: LeaseRecord["positions"],
): Promise<void> {
  const { clock, report, selection, store, queue } = options;
  const term = childOf(options.signal);
  const { signal } = term;
  const pulse = new Pulse(clock);
  const followers = options.systems
    .filter((system) => selectedParts(system, selection).length > 0)
    .map((system) => {
      const outages = new Outages(system.name, report);
      return {
        system,
        outages,
        outbox: new Outbox({ system: system.name, queue, clock, outages, pulse, signal }, saved[system.name]),
      };
    });
  const progress = (): Pick<LeaseRecord, "positions" | "failing"> => ({
    positions: Object.fromEntries(
      followers.flatMap(({ system, outbox }) => (outbox.accepted ? [[system.name, outbox.accepted]] : [])),
    ),
    failing: Object.fromEntries(
      followers.flatMap(({ system, outages }) => (outages.problem ? [[system.name, outages.problem]] : [])),
    ),
  });
  const every = async (ms: number, activity: string, step: () => Promise<void>): Promise<void> => {
    for (await clock.sleep(ms, signal); !signal.aborted; await clock.sleep(ms, signal)) {
      await step().then(
        () => outages.recovered(activity),
        (error) => outages.failed(activity, error),
      );
    }
  };

  const problems = (): LeaseRecord["failing"] => progress().failing;
  const keeper = options.journal && new JournalKeeper({ ...options, ...options.journal, pulse, problems, signal });
  const keeping = keeper?.run();
  for (const follower of followers) {
    void followSystem({
      ...options,
      ...follower,
      pulse,
      signal,
      onListed: (router, system) => keeper?.follow({ ...follower, system, router }),
    });
  }
  const names = followers.map(({ system }) => system.name);
  void every(
    SWEEP_MS,
    "timers",
    pulse.paced(() => sweepTimers(store, queue, names, clock.now())),
  );
  await every(RENEW_MS, "lease", async () => {
    const current = progress();
    if (await lease.renew(current)) {
      report({
        level: "debug",
        event: "heartbeat",
        message: "heartbeat",
        failures: Object.keys(current.failing).length,
      });
    } else {
      report({ level: "warn", event: "lease", message: `${options.holder} has lost the lease` });
      term.abort();
    }
  });
  if (!options.signal.aborted) return;
  await Promise.all(followers.map(({ outbox }) => outbox.flush()));
  await keeping;
  await lease.renew(progress(), true).catch((error) => outages.failed("lease", error));
}
