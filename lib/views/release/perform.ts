// Carries out a system's procedure through the engine's writer, deciding again whenever someone else was faster.
import { MemoryStore } from "../../adapters/memory/store.ts";
import { UserError } from "../../core/errors.ts";
import { parseKindName } from "../../core/names.ts";
import type { Kind } from "../../core/objects.ts";
import type { Write } from "../../core/plan.ts";
import { backoffMs } from "../../engine/clock.ts";
import { carryOut } from "../../engine/pass/writer.ts";
import { type Clock, type Cluster, failedWith } from "../../engine/ports.ts";
import { createReader } from "../../engine/read/reader.ts";
import {
  type Catalog,
  type Decision,
  type Procedure,
  type Releasing,
  releasing,
  type Subject,
} from "../../systems/commands.ts";

const MAX_CONFLICTS = 8;
const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 2_000;

export interface Setting {
  readonly cluster: Cluster;
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly dryRun?: boolean | undefined;
}

/** The procedure of this name for the object that `KIND/NAME` names. */
export function findProcedure<Name extends keyof Releasing>(
  procedureName: Name,
  argument: string,
): { procedure: Releasing[Name]; kind: Kind; name: string } {
  const procedure = releasing[procedureName];
  return { procedure, ...parseKindName(argument, procedure.kinds) };
}

export async function perform<Request extends Subject, Result>(
  procedure: Procedure<Request, Result>,
  request: Request,
  { cluster, catalog, clock, dryRun }: Setting,
): Promise<Decision<Result>> {
  const reader = createReader(cluster);
  for (let conflicts = 1; ; conflicts++) {
    const nowMs = clock.now();
    const decision = procedure.decide(await procedure.gather(request, { reader, catalog, nowMs }));
    if (dryRun) return decision;
    const parts = new Set(decision.writes.map(({ part }) => part));
    const writing = { cluster, store: new MemoryStore(), selection: { parts, write: parts }, state: {}, nowMs };
    let isDone = false;
    const cleanup = (): readonly Write[] => {
      isDone = true;
      return decision.cleanup ?? [];
    };
    try {
      await carryOut({ steps: [...decision.writes, cleanup] }, { ...writing, onAction: () => {} });
      return decision;
    } catch (error) {
      if (isDone) return decision;
      if (!failedWith(error, "Conflict")) throw error;
      if (conflicts === MAX_CONFLICTS) throw new UserError(`${error.message} Something keeps changing it: try again.`);
      await clock.sleep(backoffMs(clock, conflicts, FIRST_PAUSE_MS, MAX_PAUSE_MS));
    }
  }
}
