// Published as `kubefleet`. A run's next steps and a placement's status depend on a dozen kinds: use `compute`.
import { cleanVerdict } from "../../core/credentials.ts";
import type { Settling } from "../../core/settling.ts";
import type { Verdict } from "../../core/verdict.ts";
import { snapshotWait } from "./run/judge.ts";
import type { Run } from "./run/schema.ts";
import { runVerdict as verdictOn } from "./run/verdict.ts";
import type { Named } from "./schemas.ts";

export { type Run, runSchema } from "./run/schema.ts";

/**
 * Where a run stands, by its stored status alone and without a clock. `snapshots` are its placement's: they only serve
 * to explain a run that is not initialized.
 */
export function runVerdict(run: Run, snapshots?: readonly Named[]): Settling {
  const verdict = verdictOn({ run, halt: snapshots && snapshotWait(run, snapshots) }, { nowMs: Number.NaN }) as Verdict;
  const { health, state, reason = state, message, final } = cleanVerdict(verdict);
  return { settled: health === "ready", reason, message, ...(final && { final }) };
}
