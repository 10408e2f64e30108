// How a system gives the verdict of one kind: gather (reads), then verdict (pure).
import type * as z from "zod";
import { type Child, descendantsOf, type Watched } from "./links.ts";
import type { Kind, KubeObject } from "./objects.ts";
import type { Remembered } from "./plan.ts";
import type { Reader } from "./reader.ts";
import type { Seen } from "./schema.ts";
import { timestamp } from "./values.ts";
import type { Verdict } from "./verdict.ts";

/** Agents check in every 15 minutes, so this is three missed in a row. */
export const DEFAULT_SILENT_AFTER_MS = 45 * 60_000;

export interface Viewpoint {
  readonly nowMs: number;
  /** Of a dump whose agents' clocks disagree: the other time at which it may have been taken. An agent must be alive at both. */
  readonly rivalNowMs?: number | undefined;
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
  /** The input is a dump that lacks, or may lack, some of this very object's children. */
  readonly hasGap?: boolean;
}

/** Of a kind whose objects are the node pools of another's, in the same namespace, and are shown with them. */
export interface Pooling {
  readonly owner: Pick<Kind, "group" | "kind">;
  ownerOf(pool: KubeObject): string | undefined;
  versionOf(pool: KubeObject): string | undefined;
  /** The version that an owner runs by its own status, for those that are not judged. */
  storedVersionOf(owner: KubeObject): string | undefined;
}

/**
 * A judge is shown the objects as they are stored. It trusts no status that Rollcall would recompute, so it gives the
 * same verdict whether or not Rollcall writes, and needs no store. In a dump with a gap its failures stand, so
 * there it must fail only on what it sees, never for what is missing.
 */
export interface JudgeRules<T extends object = object, Inputs = unknown> {
  readonly schema: z.ZodType<T>;
  readonly pooling?: Pooling;
  /** In a pass it is handed the reader that the reconciler has used, which does not make the same read twice. */
  gather(target: Seen<T>, reader: Reader, viewpoint: Viewpoint): Promise<Inputs>;
  /** Undefined if the object has nothing to do with the viewpoint's cluster. */
  verdict(inputs: Inputs, viewpoint: Viewpoint): Verdict | undefined;
  /** What to add to the target's checkpoint, so that the next pass reads only what has changed. */
  remember?(inputs: Inputs): Remembered;
}

/** The rules, with what their declaration says of the kind. */
export interface Judge extends JudgeRules, Pick<Watched, "kind" | "children"> {
  readonly isCluster?: boolean | undefined;
}

/** The kinds of child without which a dump cannot show a verdict. */
export function expectedChildren(judge: Judge): (Child & Required<Pick<Child, "isExpected">>)[] {
  return descendantsOf(judge).flatMap(({ isExpected, ...child }) => (isExpected ? { ...child, isExpected } : []));
}

/** Infers a judge's types from its schema and `gather`. */
export function judge<T extends object, Inputs>(rules: JudgeRules<T, Inputs>): JudgeRules<T, Inputs> {
  return rules;
}

/** Why an agent that seems alive by its check-in may not be, in a dump whose time is in doubt. */
export function clockDoubt(checkIn: string, viewpoint: Viewpoint): string | undefined {
  const { nowMs, rivalNowMs, silentAfterMs = DEFAULT_SILENT_AFTER_MS } = viewpoint;
  if (rivalNowMs === undefined || !(Math.abs(rivalNowMs - Date.parse(checkIn)) > silentAfterMs)) return undefined;
  const times = [nowMs, rivalNowMs].sort((a, b) => a - b).map((time) => timestamp(time));
  return `the files may be of ${times.join(" or of ")}: either one agent's clock is ahead, or the others are silent. Give --now, or dump with --show-managed-fields`;
}

export function isInView({ cluster }: Viewpoint, id: string, displayName?: string): boolean {
  return cluster === undefined || id === cluster || id.endsWith(`/${cluster}`) || displayName === cluster;
}
