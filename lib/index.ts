// The library: the rules, `compute` and `status`, which do no I/O, and `waitFor`. docs/reference/library.md has examples.

import { groupKindOf, type Kind, type KubeObject } from "./core/objects.ts";
import { timestamp } from "./core/values.ts";
import { type Computed, computeFixedPoint } from "./offline/compute.ts";
import type { Release } from "./systems/hypershift/kinds.ts";
import { createSystems } from "./systems/index.ts";
import { type CauseGroup, groupByCause } from "./views/status/by-cause.ts";
import { type StatusItem, statusItemOf } from "./views/status/json.ts";
import { survey } from "./views/status/survey.ts";
import { fromDump } from "./views/truth/origin.ts";
import { resolveKinds, rulesIn } from "./views/truth/resolve.ts";

export { InvalidObject, UserError } from "./core/errors.ts";
export type { Health } from "./core/health.ts";
export type { KubeObject, Ref } from "./core/objects.ts";
export type { Condition } from "./core/schema.ts";
export type { Cause } from "./core/verdict.ts";
export type { Computed, Notice } from "./offline/compute.ts";
export * as fleet from "./systems/fleet/library.ts";
export * as hypershift from "./systems/hypershift/library.ts";
export * as kubefleet from "./systems/kubefleet/library.ts";
export * as rollout from "./systems/rollout/library.ts";
export type { CauseGroup } from "./views/status/by-cause.ts";
export type { StatusItem } from "./views/status/json.ts";
export { NotSettled, type WaitOptions, waitFor } from "./views/wait/index.ts";
export type { WaitVerdict as Verdict } from "./views/wait/until-settled.ts";

export interface ComputeOptions {
  /** Default: the present. */
  readonly now?: Date | undefined;
  /** The parts to run. Default: all. */
  readonly only?: readonly string[] | undefined;
  /** The versions of OpenShift release images, by image. */
  readonly releases?: Readonly<Record<string, Release>> | undefined;
}

/** Every rule, applied until nothing changes, as `rollcall compute` does. It does no I/O and mutates no object. */
export function compute(
  objects: Iterable<KubeObject>,
  { now, only, releases }: ComputeOptions = {},
): Promise<Computed> {
  return computeFixedPoint(objects, {
    systems: createSystems({ releases }),
    nowMs: now?.getTime() ?? Date.now(),
    only,
  });
}

export interface StatusOptions extends Omit<ComputeOptions, "now"> {
  /** Default: the newest time in the objects. */
  readonly now?: Date | undefined;
  /** How long a downstream cluster may be silent before it counts as offline. Default: 45 minutes. */
  readonly silentAfterMs?: number | undefined;
  /** Only what concerns this downstream cluster. */
  readonly cluster?: string | undefined;
  /** What the results call the hub. */
  readonly hub?: string | undefined;
  /** Further kinds to cover, by any name that kubectl takes. */
  readonly kinds?: readonly string[] | undefined;
  /** Covers every kind among the objects, except Secrets and Events. */
  readonly allKinds?: boolean | undefined;
  /** What ready means for a kind: the text of a file for `--rules`. */
  readonly rules?: string | undefined;
}

export interface Status {
  readonly hub: string;
  readonly time: string;
  /** False if an object is malformed. The warnings name it. */
  readonly complete: boolean;
  readonly warnings: readonly string[];
  readonly causes: readonly CauseGroup[];
  readonly items: readonly StatusItem[];
}

/** Every object's verdict, as `rollcall status -f FILE --by cause -o json` prints it. It does no I/O and mutates no object. */
export async function status(given: Iterable<KubeObject>, options: StatusOptions = {}): Promise<Status> {
  const { now, only, releases, silentAfterMs, cluster, kinds, allKinds, hub = "" } = options;
  const objects = [...given];
  const held = new Set(objects.map(groupKindOf));
  const lacks = (kind: Kind): boolean => !held.has(groupKindOf(kind));
  const origin = fromDump(hub, { objects, lacks, warnings: [], complete: true }, { now: now?.getTime() });
  const declared = createSystems({ releases, kinds, rules: await rulesIn(options.rules) });
  const { systems, whole } = await resolveKinds(origin, declared, { targets: [], allKinds });
  const { assessments, complete, warnings } = await survey(
    { ...origin, systems, whole, only, silentAfterMs, cluster },
    hub,
  );
  const time = timestamp(origin.nowMs);
  return { hub, time, complete, warnings, causes: groupByCause(assessments), items: assessments.map(statusItemOf) };
}
