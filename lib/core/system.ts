// The contract between the engine and a system: one declaration for each kind, grouped into parts.
import type * as z from "zod";
import type { Judge, JudgeRules } from "./judge.ts";
import type { Watched } from "./links.ts";
import type { Declared } from "./naming.ts";
import type { Kind, KubeObject } from "./objects.ts";
import type { Ownership } from "./ownership.ts";
import type { Plan } from "./plan.ts";
import type { ObjectReader, Reader } from "./reader.ts";
import type { Seen } from "./schema.ts";
import type { Selector } from "./selector.ts";
import type { Upstream } from "./upstream.ts";

/** One function, with its own queue. */
export interface System {
  readonly name: string;
  /** In the order in which equally unwell kinds are shown. */
  readonly kinds: readonly Declaration[];
  readonly parts: readonly Part[];
  readonly upstream?: Upstream;
  /** Of the one system that only judges, and takes on whichever kinds it is told. */
  readonly further?: Further;
  /** Why parts cannot work on this cluster although their kinds exist, by part name. */
  unsupported?(reader: ObjectReader): Promise<Readonly<Record<string, string>>>;
}

interface Further {
  /** As they were typed for `--kinds`. Only a server's discovery or a dump can tell what they mean. */
  readonly spellings: readonly string[];
  /** The kinds that all the systems know without discovery. */
  readonly declared: Declared;
  /** The same system, judging these kinds too. */
  with(kinds: readonly Kind[]): System;
}

/** What can be switched on alone. */
export interface Part extends Ownership {
  readonly name: string;
  /** The kinds whose objects are its targets, children before their parents. Parts may share one. */
  readonly kinds: readonly Declaration[];
  /** Kinds that are read but not watched. */
  readonly reads?: readonly Read[];
  /** What it changes besides the status that it owns. */
  readonly writes?: readonly Access[];
  /** Its writes cannot be undone, so it writes only when named in `--write`. */
  readonly irreversible?: boolean;
}

export interface Read {
  readonly kind: Kind;
  readonly verbs: readonly ("get" | "list")[];
  readonly names?: readonly string[];
  /** Only verdicts need it, so the part runs without it. */
  readonly auxiliary?: boolean;
  /** The part works without this access, which RBAC therefore grants apart (Secrets). */
  readonly optIn?: boolean;
}

export interface Access {
  readonly kind: Kind;
  readonly subresource?: string;
  readonly verbs: readonly ("patch" | "update" | "create" | "delete")[];
}

/** A kind whose objects are targets. Its watches, routing, RBAC and a dump's gaps follow from this. */
interface TargetKind extends Watched {
  /** Narrows the watch. */
  readonly selector?: Selector;
  /** Whether an object, as its watch shows it, is a target. One that stops being so gets a last pass. Default: all. */
  readonly selects?: ((object: KubeObject) => boolean) | undefined;
  /** The namespace that `-n` knows a target by, if not its own. */
  readonly home?: ((object: KubeObject) => string | undefined) | undefined;
  /** Its objects are the downstream clusters themselves: a delivery's `cluster` is the `namespace/name` of one. */
  readonly isCluster?: boolean;
}

/** All that a system says of one kind. Without a reconciler the kind is only judged, and nothing is written. */
export interface Declaration extends TargetKind {
  readonly judge?: Judge | undefined;
  readonly reconciler?: Reconciler | undefined;
}

/** How a target is kept true: gather (reads), then decide (pure). */
export interface ReconcilerRules<T extends object = object, Inputs = unknown> {
  /** Apart from the judge's, so that a flaw in a field that only one of them reads does not stop the other. */
  readonly schema: z.ZodType<T>;
  /** One pass always reaches the fixed point, so the event caused by its own write needs none. */
  readonly ignoresEcho?: boolean;
  /** The only step that reads. The target is fresh from the server; a missing one gets no pass. */
  gather(target: Seen<T>, reader: Reader): Promise<Inputs>;
  decide(inputs: Inputs, nowMs: number): Plan;
}

/** The rules, with what their declaration says of the kind. */
export type Reconciler = ReconcilerRules & Pick<TargetKind, "kind" | "selects" | "home">;

/** Infers a reconciler's types from its schema and `gather`. */
export function reconciler<T extends object, Inputs>(rules: ReconcilerRules<T, Inputs>): ReconcilerRules<T, Inputs> {
  return rules;
}

/** Makes a kind's declaration. The judge and the reconciler learn their kind from it. */
export function declareKind(
  definition: TargetKind & { readonly judge?: JudgeRules; readonly reconciler?: ReconcilerRules },
): Declaration {
  const { kind, children, isCluster, selects, home, judge, reconciler } = definition;
  return {
    ...definition,
    judge: judge && { ...judge, kind, children, isCluster },
    reconciler: reconciler && { ...reconciler, kind, selects, home },
  };
}

export function declarationsOf(parts: readonly Part[]): Declaration[] {
  return [...new Set(parts.flatMap(({ kinds }) => kinds))];
}

/** In the order in which their kinds are shown. */
export function judgesOf({ kinds }: System): Judge[] {
  return kinds.flatMap(({ judge }) => judge ?? []);
}
