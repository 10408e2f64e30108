// What `decide` returns. A plan is data: the engine carries it out, prints it or only reports it.
import type { Fields, Kind, KubeObject } from "./objects.ts";
import type { Condition } from "./schema.ts";

export interface Plan {
  /** Carried out in order, stopping at the first failure. */
  readonly steps?: readonly (Step | LaterSteps)[];
  /** Handed to the target's next pass. Absent means none. */
  readonly checkpoint?: Checkpoint | undefined;
  /** By `groupKindOf`, a resourceVersion up to which every change is accounted for. Messages about those need no pass. */
  readonly covers?: Readonly<Record<string, string>> | undefined;
  /** Epoch milliseconds at which time alone makes another pass necessary. */
  readonly wakeAt?: number | undefined;
  readonly findings?: readonly Finding[];
  /** The rules do not keep this target's status true, so a takeover must not hold it against other writers. */
  readonly leftAlone?: boolean;
  /** Why the work is incomplete. The steps run, then the target counts as failed and is tried again with back-off. */
  readonly retry?: string | undefined;
}

/** What a pass hands to the next. */
export type Remembered = Pick<Plan, "checkpoint" | "covers">;

export type Step = Write | Archive;
export type Write = Update | Create | Delete;

/**
 * Steps that depend on how earlier ones went. `written` gives the server's answer to this plan's last write to an
 * object, or undefined if none was made (nothing had changed, or the part only observes).
 */
export type LaterSteps = (written: (object: KubeObject) => KubeObject | undefined, refusal?: string) => readonly Step[];

interface WriteBase {
  /** The part that must be allowed to write. */
  readonly part: string;
  readonly kind: Kind;
  /** The object as it was read; for a create, the new object. */
  readonly object: KubeObject;
  /** A few words for the log, such as `2/3 clusters ready`. */
  readonly summary?: string;
  /** A refusal does not end the plan: later steps are told of it, and the target is tried again afterwards. */
  readonly mayBeRefused?: boolean;
  readonly premise?: Premise;
}

/** The object whose spec asks for a write. It is read again just before, and a new generation counts as a conflict. */
export interface Premise {
  readonly kind: Kind;
  readonly object: KubeObject;
}

/**
 * Sets owned fields, guarded by uid and resourceVersion. Nothing is sent if they already hold these values.
 * Neighbouring updates of one object's section are sent as one patch.
 */
export interface Update extends WriteBase {
  readonly verb: "update";
  /** `status` goes through the subresource; `root` is for fields at the object's top level. */
  readonly section: "status" | "spec" | "metadata" | "root";
  /** Each is replaced whole; undefined removes it. */
  readonly fields?: Fields;
  /** By type, within the section's `conditions`: replaced in place or appended; undefined removes one. */
  readonly conditions?: Readonly<Record<string, Condition | undefined>>;
  /** Ever smaller stand-ins for `fields`, for when the server refuses the object for its size. */
  readonly leaner?: readonly { readonly without: string; readonly fields: () => Fields }[];
  /** Others are expected to undo this write, so that is no reason to yield. */
  readonly uncontested?: boolean;
  /** Given for fields that a stock controller also writes, and cannot be told to leave. Beside it Rollcall only mends. */
  readonly stock?: Stock;
}

type Content = Pick<Update, "fields" | "conditions">;

export interface Stock {
  /** What the stock controller would write in place of this content, from the same inputs: its declared quirks. */
  wording?(content: Content): Content;
  /** It writes sooner than Rollcall can, when it runs at all. */
  readonly isQuicker?: boolean;
  /** The stored value is gone, and this puts it back. */
  readonly hasDropped?: boolean;
}

export interface Create extends WriteBase {
  readonly verb: "create";
}

export interface Delete extends WriteBase {
  readonly verb: "delete";
  /** Read again just before the delete, which is off unless this very object is still there and not terminating. */
  readonly survivor?: KubeObject;
}

/** Adds to the permanent record, also when observing. */
export interface Archive {
  readonly verb: "archive";
  readonly collection: string;
  readonly id: string;
  /** The value to keep, given the stored one. It must never lose anything. */
  readonly merge: (stored: unknown) => unknown;
}

/**
 * A cache in named pages of JSON, each under 350 KB compressed. It comes back whole and verified, or not at all.
 * Pages are immutable: hand back the same object for one that has not changed, and it is not stored again.
 * A page that is a bare string is a resourceVersion, and a resync saves nothing if only those have moved on.
 */
export type Checkpoint = Readonly<Record<string, unknown>>;

export interface Finding {
  readonly level: "info" | "warn";
  readonly message: string;
}
