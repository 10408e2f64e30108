// The watcher's side of a takeover. It only asks for each renewal, by the way that every status takes (timer, queue,
// function), so that a fault anywhere on that way lets the Hold run out.

import type { Part, System } from "../../core/system.ts";
import { timestamp } from "../../core/values.ts";
import type { Outages } from "../outages.ts";
import type { Clock, Cluster, Reporter, Store } from "../ports.ts";
import { type Selection, selectedParts } from "../selection.ts";
import { setTimer } from "../state/timers.ts";
import type { Pulse } from "../watcher/pulse.ts";
import { canTakeOver, expiryOf } from "./hold.ts";
import { readTakeover, type Takeover } from "./policies.ts";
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

/** The parts that each watcher, known by its reporter, last found taken over. It outlasts the watcher's resyncs. */
const takenOver = new WeakMap<Reporter, Set<string>>();

/** Reads a part's takeover, and reports when its Hold ends, for the metrics. */
async function lookAt({ cluster, clock, report }: LookOptions, owner: Part): Promise<Takeover | undefined> {
  const [part, takeover] = [owner.name, await readTakeover(cluster, owner)];
  const expiresAt = takeover?.hold && expiryOf(takeover.hold);
  report({ level: "debug", event: "takeover", part, expiresAt, message: `looked at the Hold of ${part}` });
  if (expiresAt !== undefined && expiresAt <= clock.now()) {
    const message = `the Hold of ${part} ran out at ${timestamp(expiresAt)}, so its fields are not held`;
    report({ level: "debug", event: "takeover-lapsed", part, message });
  }
  return takeover;
}

function reportHandBack({ system, report }: ScheduleOptions, part: string, takeover: Takeover | undefined): void {
  const known = takenOver.get(report) ?? new Set();
  takenOver.set(report, known);
  if (takeover) known.add(part);
  else if (known.delete(part)) {
    const message = `${part} is handed back: its takeover is gone, so Rollcall only mends what other writers leave stale`;
    report({ level: "info", event: "lease", system: system.name, part, message });
  }
}

/** One look at every Hold, on behalf of a watcher whose own reports do not reach the alarms. */
export async function reportHolds(
  options: LookOptions,
  systems: readonly System[],
  selection: Selection,
): Promise<void> {
  const parts = systems.flatMap((system) => selectedParts(system, selection)).filter(canTakeOver);
  await Promise.allSettled(parts.map((part) => lookAt(options, part)));
}

async function scheduleFor(options: ScheduleOptions, part: Part): Promise<void> {
  const { system, store, clock, outages, namespace, signal } = options;
  const target = renewalTarget(part.name, namespace);
  /** Resolves to the time until the next look. */
  const look = async (): Promise<number> => {
    const takeover = await lookAt(options, part);
    reportHandBack(options, part.name, takeover);
    if (!takeover || signal.aborted) return SEARCH_MS;
    const thirdMs = takeover.durationMs / 3;
    if (outages.problem !== undefined) return Math.min(thirdMs, RETRY_MS);
    await setTimer(store, { system: system.name, target, at: clock.now(), rebuild: false });
    options.pulse?.stir();
    return thirdMs;
  };
  // The watches and the watcher's own lease already report a server or store that is down.
  while (!signal.aborted) await clock.sleep(await look().catch(() => RETRY_MS), signal);
}

/** Finds the takeovers of `parts`, and asks for a renewal at each third of their duration, until the signal fires. */
export async function scheduleRenewals(options: ScheduleOptions, parts: readonly Part[]): Promise<void> {
  await Promise.all(parts.filter(canTakeOver).map((part) => scheduleFor(options, part)));
}
