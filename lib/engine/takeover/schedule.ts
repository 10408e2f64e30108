// The watcher's side of a takeover. It only asks for each renewal, by the way that every status takes (timer, queue,
// function), so that a fault anywhere on that way lets the Lease run out.

import type { Part, System } from "../../core/system.ts";
import { timestamp } from "../../core/values.ts";
import type { Outages } from "../outages.ts";
import type { Clock, Cluster, Reporter, Store } from "../ports.ts";
import { type Selection, selectedParts } from "../selection.ts";
import { setTimer } from "../state/timers.ts";
import type { Pulse } from "../watcher/pulse.ts";
import { canTakeOver, expiryOf, readTakeoverLease, type TakeoverLease } from "./hold.ts";
import { renewalTarget } from "./renewal.ts";

/** How soon newly applied manifests are noticed. */
const SEARCH_MS = 30_000;
const RETRY_MS = 2_000;

interface LookOptions {
  readonly cluster: Cluster;
  readonly clock: Pick<Clock, "now">;
  readonly report: Reporter;
}

interface ScheduleOptions extends LookOptions {
  readonly system: System;
  readonly store: Store;
  readonly clock: Clock;
  /** While the system's events do not get through, nothing is renewed. */
  readonly outages: Outages;
  readonly pulse?: Pulse;
  readonly namespace?: string | undefined;
  readonly signal: AbortSignal;
}

/** Reads a part's Lease, and reports when it ends, for the metrics. */
async function lookAtLease({ cluster, clock, report }: LookOptions, part: string): Promise<TakeoverLease | undefined> {
  const lease = await readTakeoverLease(cluster, part);
  const expiresAt = lease && expiryOf(lease);
  report({ level: "debug", event: "takeover", part, expiresAt, message: `looked at the Lease of ${part}` });
  if (expiresAt !== undefined && expiresAt <= clock.now()) {
    const message = `the Lease of ${part} ran out at ${timestamp(expiresAt)}, so its fields are not held`;
    report({ level: "debug", event: "takeover-lapsed", part, message });
  }
  return lease;
}

/** One look at every Lease, on behalf of a watcher whose own reports do not reach the alarms. */
export async function reportLeases(
  options: LookOptions,
  systems: readonly System[],
  selection: Selection,
): Promise<void> {
  const parts = systems.flatMap((system) => selectedParts(system, selection)).filter(canTakeOver);
  await Promise.allSettled(parts.map(({ name }) => lookAtLease(options, name)));
}

async function scheduleFor(options: ScheduleOptions, part: string): Promise<void> {
  const { system, store, clock, outages, namespace, signal } = options;
  const target = renewalTarget(part, namespace);
  /** Resolves to the time until the next look. */
  const look = async (): Promise<number> => {
    const lease = await lookAtLease(options, part);
    if (!lease || signal.aborted) return SEARCH_MS;
    const thirdMs = Math.max(1_000, (lease.spec.leaseDurationSeconds * 1000) / 3);
    if (outages.problem !== undefined) return Math.min(thirdMs, RETRY_MS);
    await setTimer(store, { system: system.name, target, at: clock.now(), rebuild: false });
    options.pulse?.stir();
    return thirdMs;
  };
  // The watches and the watcher's own lease already report a server or store that is down.
  while (!signal.aborted) await clock.sleep(await look().catch(() => RETRY_MS), signal);
}

/** Finds the Leases of `parts`, and asks for their renewal at a third of their duration, until the signal fires. */
export async function scheduleRenewals(options: ScheduleOptions, parts: readonly Part[]): Promise<void> {
  await Promise.all(parts.filter(canTakeOver).map(({ name }) => scheduleFor(options, name)));
}
