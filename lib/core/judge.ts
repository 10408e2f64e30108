// How a system gives the verdict of one kind: gather (reads), then verdict (pure).
import type * as z from "zod";
import type { Kind } from "./objects.ts";
import type { Plan } from "./plan.ts";
import type { Seen } from "./schema.ts";
import type { Reader } from "./system.ts";
import type { Verdict } from "./verdict.ts";

/** Agents check in every 15 minutes, so this is three missed in a row. */
export const DEFAULT_SILENT_AFTER_MS = 45 * 60_000;

export interface Viewpoint {
  readonly nowMs: number;
  /** How long a downstream cluster may be silent before it counts as offline. */
  readonly silentAfterMs?: number | undefined;
  /** Only what concerns this downstream cluster, given as `name`, `namespace/name` or its display name. */
  readonly cluster?: string | undefined;
  /** For the journal, which is kept in every pass: `deliveries` may be left out, and every cause but the worst. */
  readonly brief?: boolean;
  /** Whether the input is a dump that lacks this whole kind. What is missing from a dump is not missing from the hub. */
  lacks?(kind: Kind): boolean;
  /** Whether the input is a dump with a file that was not read, and that may hold objects of this kind. */
  mayLack?(kind: Kind): boolean;
}

/** A kind of child that a verdict is made from. */
export interface Need<T> {
  readonly kind: Kind;
  /** Whether the target's stored status shows that it has such children. A dump without any then makes it unknown. */
  isExpected(target: Seen<T>): boolean;
}

/**
 * A judge is shown the objects as they are stored. It trusts no status that Rollcall would recompute, so it gives the
 * same verdict whether or not Rollcall writes, and needs no store.
 */
export interface Judge<T extends object = object, Inputs = unknown> {
  readonly kind: Kind;
  readonly schema: z.ZodType<T>;
  readonly needs: readonly Need<T>[];
  /** It fails only on what it sees, never for what is missing. So its failure stands in a dump that lacks a kind. */
  readonly failsOnEvidence?: boolean;
  /** Its objects are the downstream clusters themselves: a delivery's `cluster` is the `namespace/name` of one. */
  readonly isCluster?: boolean;
  /** In a pass it is handed the reader that the reconciler has used, which does not make the same read twice. */
  gather(target: Seen<T>, reader: Reader, viewpoint: Viewpoint): Promise<Inputs>;
  /** Undefined if the object has nothing to do with the viewpoint's cluster. */
  verdict(inputs: Inputs, viewpoint: Viewpoint): Verdict | undefined;
  /** What to add to the target's checkpoint, so that the next pass reads only what has changed. */
  remember?(inputs: Inputs): Pick<Plan, "checkpoint" | "covers">;
}

/** Infers a judge's types from its schema and `gather`. */
export function judge<T extends object, Inputs>(definition: Judge<T, Inputs>): Judge<T, Inputs> {
  return definition;
}

export function isInView({ cluster }: Viewpoint, id: string, displayName?: string): boolean {
  return cluster === undefined || id === cluster || id.endsWith(`/${cluster}`) || displayName === cluster;
}
