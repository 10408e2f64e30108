// Keeps one system watched: a new session after each gap, resync and change of installed kinds.

import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../core/errors.ts";
import { resourceOf } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { groupBy } from "../../core/values.ts";
import { type Watch, watchesOf } from "../../core/watches.ts";
import { counted } from "../../core/words.ts";
import type { Store } from "../ports.ts";
import { type Discovery, discover, servedWatches } from "../read/discovery.ts";
import { FurtherKinds } from "../read/further.ts";
import { type Selection, selectedParts } from "../selection.ts";
import { scheduleRenewals } from "../takeover/schedule.ts";
import type { Pulse } from "./pulse.ts";
import type { Router } from "./router.ts";
import { Session, type SessionOptions, type Start, scopeOf } from "./session.ts";
import { needsRelist, retryDelayMs } from "./stream.ts";

const DISCOVERY_MS = 15_000;
/** At a resync the old watches stay open this long after the new list, to deliver what happened before it. */
const OVERLAP_MS = 2_000;

export interface FollowOptions extends Omit<SessionOptions, "onListed"> {
  /** Told after each list, of the system with the further kinds that have been found. */
  onListed?(router: Pick<Router, "holds">, system: System): void;
  readonly system: System;
  readonly selection: Selection;
  readonly store: Store;
  readonly pulse: Pulse;
}

/** Resolves when the signal fires. */
export async function followSystem(options: FollowOptions): Promise<void> {
  const { selection, cluster, clock, outages, outbox, signal } = options;
  const further = new FurtherKinds(options.system, cluster);
  const announce = announcer(options);
  const noteLostParts = lossDetector(options);
  let start: Start = outbox.position ? { from: "cursors", position: outbox.position } : { from: "gap" };
  let previous: Session | undefined;
  let failures = 0;

  while (!signal.aborted) {
    let session: Session | undefined;
    const startedAt = clock.now();
    try {
      await further.refresh();
      const { system } = further;
      const discovery = await discover(cluster, system, selection);
      if (start.from === "cursors" && start.position.scope !== scopeOf(discovery, options.namespace))
        start = { from: "gap" };
      noteLostParts(discovery);
      session = new Session({ ...options, onListed: (router) => options.onListed?.(router, system) }, discovery);
      announce(discovery, await session.load(start), session.refused, further.problems);
      outages.recovered("list", ...watchesOf(selectedParts(system, selection)).map(({ kind }) => resourceOf(kind)));

      const retired = previous;
      retired?.retire();
      if (retired) void clock.sleep(OVERLAP_MS, session.signal).then(() => retired.close());
      // With nothing installed there is nothing to follow, and that is no reason to start again.
      const next = nextStart({ ...options, system }, session, discovery.served, further);
      const following = session.follow(start);
      // After the start's rebuilds, so that a Rollcall which keeps dying before it has done them holds nothing.
      void scheduleRenewals({ ...options, signal: session.signal }, discovery.parts);
      start = { from: await Promise.race([next, following.then(() => next)]) };
      previous = start.from === "resync" ? session : undefined;
      if (!previous) session.close();
      failures = 0;
    } catch (error) {
      session?.close();
      previous?.close();
      previous = undefined;
      if (signal.aborted) return;
      const expired = needsRelist(error);
      if (expired || start.from === "resync") start = { from: "gap" };
      if (!expired) outages.failed("list", error);
      failures = clock.now() - startedAt > DISCOVERY_MS && expired ? 1 : failures + 1;
      await clock.sleep(retryDelayMs(clock, failures, error), signal);
    }
  }
}

/** Resolves when the session has had its time, or the kinds that it can follow are no longer those it started with. */
async function nextStart(
  options: FollowOptions,
  session: Session,
  served: readonly Watch[],
  further: FurtherKinds,
): Promise<"resync" | "gap"> {
  const { system, selection, cluster, clock } = options;
  while (!session.signal.aborted) {
    await clock.sleep(Math.max(0, Math.min(DISCOVERY_MS, session.resyncAt - clock.now())), session.signal);
    if (session.signal.aborted) break;
    // If the server cannot be asked, the watches say so. They also tell when their own kind has gone.
    const now = await servedWatches(cluster, selectedParts(system, selection), session.followed).catch(() => served);
    if (!isDeepStrictEqual(now, served) || (await session.hasGainedAccess())) break;
    if (await further.refresh().catch(() => false)) break;
    if (clock.now() >= session.resyncAt) return "resync";
  }
  return "gap";
}

/** A part that has run and has lost a CRD is an outage: its objects' series and alerts are gone, and nobody asked for that. */
function lossDetector({ outages }: FollowOptions): (discovery: Discovery) => void {
  const ran = new Set<string>();
  return ({ parts, off }) => {
    for (const { name } of parts) ran.add(name);
    const lost = off.find(({ part }) => ran.has(part));
    if (!lost) return outages.recovered("crds");
    const remedy = "Install it again, or restart Rollcall if it was removed on purpose.";
    outages.failed("crds", new UserError(`${lost.part} has stopped, because ${lost.reason}. ${remedy}`));
  };
}

/** Says what runs and what does not, whenever that changes. */
function announcer({
  system,
  report,
}: FollowOptions): (
  discovery: Discovery,
  targets: number,
  refused: readonly Watch[],
  problems: readonly string[],
) => void {
  let said: string | undefined;
  return ({ parts, off }, targets, refused, problems) => {
    const lacking = refused.map(({ kind }) => resourceOf(kind)).sort();
    if (said === JSON.stringify([off, lacking, problems])) return;
    said = JSON.stringify([off, lacking, problems]);
    if (lacking.length > 0) {
      const message = `${system.name} may not get, list and watch ${lacking.join(", ")}. What needs them is unknown, and all else goes on. Apply infra/rbac/read again; no restart is needed.`;
      report({ level: "warn", event: "part-off", system: system.name, message });
    }
    for (const message of problems) report({ level: "warn", event: "part-off", system: system.name, message });
    // The parts of the system that only judges are separate products, and few hubs have them all.
    const installed = !system.further && (parts.length > 0 || off.some((part) => part.installed));
    for (const [reason, group] of groupBy(off, (part) =>
      installed || system.further ? part.reason : off[0]?.reason,
    )) {
      const part = group.map((member) => member.part).join(", ");
      const message = `${part} off: ${reason}. Install or upgrade the CRDs to use it; no restart is needed.`;
      report({ level: installed ? "warn" : "info", event: "part-off", system: system.name, part, message });
    }
    if (parts.length === 0) return;
    const message = `watching ${counted(targets, "target")} for ${parts.map(({ name }) => name).join(", ")}`;
    report({ level: "info", event: "watching", system: system.name, message });
  };
}
