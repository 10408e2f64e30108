// What `snapshot`, `release` and `approve` do. Each is gather (reads), then decide (pure), like a pass.
import type { ApprovalChoice } from "../../../core/milestones.ts";
import type { Kind, Name, Ref } from "../../../core/objects.ts";
import type { Finding, Write } from "../../../core/plan.ts";
import type { ObjectReader } from "../../../core/reader.ts";

/** The kinds that a server has and that can be listed and watched. What cannot be discovered is an error. */
export interface Catalog {
  /** Each kind of these groups once, at its preferred version. */
  preferred(isWanted: (group: string) => boolean): Promise<Kind[]>;
  at(group: string, version: string): Promise<Kind[]>;
}

export interface Hub {
  readonly reader: ObjectReader;
  readonly catalog: Catalog;
  readonly nowMs: number;
}

/** The object that a command names. */
export interface Subject extends Name {
  readonly kind: Kind;
}

export interface Decision<Result> {
  /** Made in order. Whichever of them is the last to be made, gathering and deciding again finishes the work. */
  readonly writes: readonly Write[];
  /** Tried after `writes`. The work is done whether or not these succeed. */
  readonly cleanup?: readonly Write[];
  readonly findings: readonly Finding[];
  readonly result: Result;
}

export interface Procedure<Request extends Subject, Result, Inputs = unknown> {
  /** Those that its subject may have. */
  readonly kinds: readonly Kind[];
  gather(request: Request, hub: Hub): Promise<Inputs>;
  /** @throws UserError if it must not be done. */
  decide(inputs: Inputs): Decision<Result>;
}

export interface FieldChange {
  readonly path: string;
  /** As JSON, cut short. Absent where there is no value, and wherever it may be a Secret's. */
  readonly from?: string | undefined;
  readonly to?: string | undefined;
}

export interface ResourceChange extends Ref {
  readonly change: "added" | "changed" | "removed";
  readonly apiVersion: string;
  readonly fields?: readonly FieldChange[];
}

export interface SnapshotResult {
  readonly index: number;
  readonly name: string;
  /** False if an existing snapshot serves. */
  readonly created: boolean;
  readonly resources: number;
  readonly parts: number;
  /** The index that `changes` are counted from. */
  readonly previousIndex?: number | undefined;
  readonly changes: readonly ResourceChange[];
  /** The indexes that are deleted, being beyond the history's limit. */
  readonly pruned: readonly number[];
}

export interface ReleaseRequest extends Subject {
  readonly strategy: string;
  readonly runName?: string | undefined;
  /** An existing snapshot to release, instead of taking one. */
  readonly index?: number | undefined;
}

export interface ReleaseResult {
  readonly run: Ref;
  /** False if this very release had been started before. */
  readonly created: boolean;
  readonly snapshot: SnapshotResult;
  /** Absent if the clusters may not be read. */
  readonly stages?: readonly { readonly name: string; readonly clusters: readonly string[] }[] | undefined;
}

export interface ApprovalRequest extends Subject, ApprovalChoice {
  readonly message?: string | undefined;
}

export interface ApprovalResult {
  readonly run: Ref;
  readonly request: Ref;
  readonly stage: string;
  readonly when: "before" | "after";
  /** False if the run had passed this approval, or it had been given before. */
  readonly changed: boolean;
}

/** They change the cluster with their user's own credentials, so they belong to no part and are in no role. */
export interface Releasing {
  readonly snapshot: Procedure<Subject, SnapshotResult>;
  readonly release: Procedure<ReleaseRequest, ReleaseResult>;
  readonly approve: Procedure<ApprovalRequest, ApprovalResult>;
}
