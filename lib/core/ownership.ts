// What a part owns in the status of other people's objects. The writer, the takeover policy, `doctor` and RBAC all
// derive from this one declaration.
import type { Fields, Kind } from "./objects.ts";
import type { Selector } from "./selector.ts";

/** A failure that upstream's controller reports in a condition that Rollcall otherwise owns. */
export interface UpstreamFailure {
  /** The type of the condition, which is then False. */
  readonly condition: string;
  readonly reason: string;
  /** Text that shows a message to be a mere roll-up of the children. */
  readonly unlessMessageHas: string;
}

/**
 * What makes another writer's write news, which a takeover lets through whole: a held write is never sent again, so
 * news that came after Rollcall's death would be lost. Paths start below `status`, as in `history.0.state`.
 */
export interface News {
  /** Numbers. One that is absent is 0. */
  readonly counts?: readonly string[];
  /** Strings. Dropping one is no news. */
  readonly texts?: readonly string[];
  /** Lists, by the set of their items' names. */
  readonly lists?: readonly string[];
  /** The `status` of the conditions of these types. */
  readonly conditions?: readonly string[];
}

export interface Owned {
  readonly kind: Kind;
  /** The fields right below `status`. */
  readonly fields: readonly string[];
  /** Those of `fields` that a CRD may lack. The server then drops them, and the part works on. */
  readonly optionalFields?: readonly string[];
  /** By type, in a list of conditions that is shared with others. */
  readonly conditions?: readonly string[];
  /** The objects that are written, if not all of the kind. */
  readonly selector?: Selector;
  /** For a kind that `-n` knows by another object's namespace: the annotation that holds its `namespace/name`. */
  readonly homeAnnotation?: string;
  /** Under it the rules leave the status alone, so a takeover lets it in and out. */
  readonly upstreamFailure?: UpstreamFailure;
  /** Without it a takeover holds every change. */
  readonly news?: News;
  /** Valid values for `fields`, so that a takeover can be tried on an object that lacks them. */
  readonly sample?: Fields;
}

/** How Rollcall becomes the only writer of what a part owns. */
type HandOver =
  /** By the admission policy of `rollcall takeover`, since nothing upstream acts on these fields. */
  | { readonly by: "policy" }
  /** Without a policy. `how` is an instruction, in lower case. */
  | { readonly by: "switch"; readonly how: string }
  /** Upstream acts on these fields and cannot be told to stop writing them. */
  | { readonly by: "nothing"; readonly why: string };

export interface Ownership {
  readonly owns: readonly Owned[];
  readonly handOver: HandOver;
}

export function ownedNames({ fields, conditions = [] }: Owned): string[] {
  return [...fields, ...conditions];
}
