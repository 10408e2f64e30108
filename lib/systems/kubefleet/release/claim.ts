// KubeFleet lets two runs of one placement start, and fails one of them midway. So before a release creates its run, it
// names that run in an annotation on the newest snapshots. The write is guarded by their resourceVersion, and snapshots
// are read before runs: a second release meets a conflict, the claim, or the run.
import { UserError } from "../../../core/errors.ts";
import type { KubeObject } from "../../../core/objects.ts";
import type { Write } from "../../../core/plan.ts";
import { timestamp } from "../../../core/values.ts";
import type { History, Users } from "./history.ts";
import type { Decision } from "./procedure.ts";
import { PART } from "./subject.ts";

const CLAIM = "kube-rollcall/starting-run";
/** After this, the claim is that of a release that was killed. */
const CLAIM_MS = 120_000;

/** @throws UserError if a release is about to create a run of another name. */
export function refuseIfClaimed({ revisions }: History, { runs }: Users, runName: string, nowMs: number): void {
  for (const { master } of revisions) {
    const [name, time = ""] = (master?.metadata.annotations[CLAIM] ?? "").split(" ");
    const isFresh = Math.abs(nowMs - Date.parse(time)) < CLAIM_MS;
    if (!isFresh || name === runName || runs.some(({ metadata }) => metadata.name === name)) continue;
    throw new UserError(
      `Another release of this placement is starting the run ${name}. If it was killed, give --name ${name}, or try again after ${timestamp(Date.parse(time) + CLAIM_MS)}.`,
    );
  }
}

function annotationsOf({ metadata }: KubeObject, claim?: string): Record<string, string> {
  const { [CLAIM]: _, ...others } = metadata.annotations ?? {};
  return claim ? { ...others, [CLAIM]: claim } : others;
}

/** A release's writes, with its claim made before them and dropped after them. */
export function underClaim(
  { scope, revisions }: History,
  writes: readonly Write[],
  { runName, masterName, nowMs }: { runName: string; masterName: string; nowMs: number },
): Pick<Decision<unknown>, "writes" | "cleanup"> {
  const claim = `${runName} ${timestamp(nowMs)}`;
  const annotate = (object: KubeObject, value?: string): Write => {
    const fields = { annotations: annotationsOf(object, value) };
    return { verb: "update", part: PART, kind: scope.resourceSnapshot, object, section: "metadata", fields };
  };
  // Two, so that releases still share one if a snapshot was taken between their reads.
  const masters = revisions.flatMap(({ master }) => (master && !master.metadata.deletionTimestamp ? master.raw : []));
  const claimed = masters.slice(0, 2).reverse();
  const creation = writes.find(
    ({ verb, kind, object }) =>
      verb === "create" && kind === scope.resourceSnapshot && object.metadata.name === masterName,
  );
  const withClaim = ({ object, ...write }: Write): Write => ({
    ...write,
    object: { ...object, metadata: { ...object.metadata, annotations: annotationsOf(object, claim) } },
  });
  const kept = claimed.filter((master) => !writes.some(({ verb, object }) => verb === "delete" && object === master));
  return {
    writes: [
      ...claimed.map((master) => annotate(master, claim)),
      ...writes.map((write) => (write === creation ? withClaim(write) : write)),
    ],
    cleanup: [...kept, ...(creation ? [creation.object] : [])].map((master) => annotate(master)),
  };
}
