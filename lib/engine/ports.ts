// What the engine needs from the world. Lambda, the command line and tests differ only in what they hand it.
import { UserError } from "../core/errors.ts";
import type { Fields, Kind, KubeObject, Name } from "../core/objects.ts";
import type { Query, ReadOptions } from "../core/reader.ts";
import type { Census } from "./journal/census.ts";
import type { JournalEntry } from "./journal/entry.ts";

export type FailureReason =
  | "Conflict" // 409 of any sort, or a write to an object that is gone
  | "Expired" // 410
  | "VersionTooLarge" // a resourceVersion from the future
  | "NotInstalled" // the server has no such kind
  | "TooLarge" // refused for its size
  | "Unauthorized"
  | "Forbidden"
  | "Refused" // any other 4xx
  | "Unavailable"; // 429, 5xx, no connection, no answer in time

export class ClusterError extends UserError {
  constructor(
    readonly reason: FailureReason,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export function failedWith(error: unknown, ...reasons: FailureReason[]): error is ClusterError {
  return error instanceof ClusterError && reasons.includes(error.reason);
}

export interface ListOptions extends Omit<Query, "optional"> {
  /** The state at exactly this resourceVersion. */
  readonly exactly?: string | undefined;
  /** Only the list's resourceVersion is wanted. */
  readonly versionOnly?: boolean;
  readonly signal?: AbortSignal | undefined;
}

export interface WatchOptions extends Pick<Query, "namespace" | "selector" | "metadataOnly"> {
  readonly resourceVersion: string;
  /** The server ends the watch after this long. */
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

export type WatchEvent =
  | { readonly type: "ADDED" | "MODIFIED" | "DELETED"; readonly object: KubeObject; readonly resourceVersion: string }
  | { readonly type: "BOOKMARK"; readonly resourceVersion: string };

export interface PatchOptions {
  /** Stores nothing, and answers with what a writer of this name would have stored. */
  readonly dryRunAs?: string;
}

/** The API server. Every failure is a ClusterError. Objects always carry their real apiVersion and kind. */
export interface Cluster {
  /** With `lasting`, a kind whose CRD is being deleted does not count. */
  serves(kind: Kind, options?: { readonly lasting?: boolean }): Promise<boolean>;
  /** Every kind that can be listed. Absent from a view that holds only what has been asked for. */
  kinds?(): Promise<readonly Kind[]>;
  /** A consistent read. */
  get(kind: Kind, name: Name, options?: Omit<ReadOptions, "optional">): Promise<KubeObject | undefined>;
  /** Resolves to the list's resourceVersion once all of it has been visited. */
  list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string>;
  /** Resolves when the server ends the watch or the signal fires. */
  watch(kind: Kind, options: WatchOptions, visit: (event: WatchEvent) => void): Promise<void>;
  /** A JSON merge patch. A resourceVersion in its metadata is a precondition. So is a uid, but for a custom status. */
  patch(kind: Kind, name: Name, patch: Fields, subresource?: "status", options?: PatchOptions): Promise<KubeObject>;
  create(kind: Kind, object: KubeObject): Promise<KubeObject>;
  /** Deletes this very object: its uid and resourceVersion are preconditions. */
  delete(kind: Kind, object: KubeObject): Promise<void>;
}

export interface Key {
  readonly partition: string;
  readonly id: string;
}

export interface Item {
  readonly id: string;
  /** JSON. Undefined if the stored bytes are corrupt. */
  readonly value: unknown;
  /** Unique to the write that made this item. */
  readonly revision: string;
}

export interface Write {
  readonly key: Key;
  readonly value: unknown;
}

export interface PutOptions {
  /** The revision to replace, or null if there must be no item. Absent: whatever is there. */
  readonly expect?: string | null;
  /** Epoch milliseconds after which a cache item may vanish. It may also linger, and is then still returned. */
  readonly expiresAt?: number;
  /** What a restart needs of a cache item. A store whose cache dies with the process brings the item back as this. */
  readonly afterRestart?: unknown;
  /**
   * Further items that are stored if and only if this one is, in this order. A store without transactions completes
   * them after a crash, when this item is next read, so each must be safe to write twice. None may be a cache item.
   */
  readonly along?: readonly Write[];
}

/** Narrows a query, so that it reads no more than it returns. The ids of such a partition are short ASCII. */
export interface Range {
  /** Only ids above this one. */
  readonly after?: string | undefined;
  /** Only ids below this one. */
  readonly before?: string | undefined;
  /** The highest id first. */
  readonly descending?: boolean;
  readonly limit?: number | undefined;
}

/** A value that does not fit in one item. */
export class ItemTooLarge extends UserError {}

/** An item written by a later release. It is neither read, overwritten nor deleted. */
export class NewerFormat extends UserError {}

/** One cluster's items. Reads are consistent. */
export interface Store {
  get(key: Key): Promise<Item | undefined>;
  /** Every item of a partition whose id starts with `prefix`, by id. */
  query(partition: string, prefix?: string, range?: Range): Promise<Item[]>;
  /** Resolves to the new revision, or to undefined if `expect` did not hold. */
  put(key: Key, value: unknown, options?: PutOptions): Promise<string | undefined>;
  /** With `expect`, an item of another revision is left alone. */
  delete(key: Key, expect?: string): Promise<void>;
}

export interface Outgoing {
  /** The function whose queue it goes to. */
  readonly system: string;
  /** Messages of one group are delivered in order, to one worker at a time. Any text: the adapter makes it fit. */
  readonly group: string;
  readonly body: string;
}

export interface Queue {
  /** Resolves once all are accepted. After a rejection any of them may or may not have been. */
  send(messages: readonly Outgoing[]): Promise<void>;
}

export interface Incoming {
  readonly id: string;
  readonly group: string;
  readonly body: string;
  /** It has been delivered before, to a worker that may have got any way with it. */
  readonly again?: boolean;
}

/** A sink has not taken an event. */
export class SinkError extends UserError {
  constructor(
    message: string,
    readonly retryAfterMs?: number,
    /** The sink is up and has rejected this very event, so others are worth trying. */
    readonly refused = false,
  ) {
    super(message);
  }
}

/** Where events go. */
export interface Sink<Event = JournalEntry> {
  /** What logs call it, and what its unsent events are stored under. It holds no secret. */
  readonly name: string;
  /** Resolves once the sink has taken the event, and gives up by itself on one that does not answer. */
  send(event: Event, signal: AbortSignal): Promise<void>;
}

/** Time and chance, so that a simulation can own both. */
export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Resolves early, never rejects, when the signal fires. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** In [0, 1). */
  random(): number;
}

type ReportEvent =
  | "wrote"
  | "would-write"
  | "finding"
  | "shed"
  | "failed"
  | "yielded"
  | "malformed-message"
  | "part-off"
  | "watching"
  | "watch-failed"
  | "lease"
  | "takeover"
  | "takeover-lapsed"
  | "verdict"
  | "notified"
  | "notify-failed"
  | "incident"
  | "alerted"
  | "alert-failed"
  | "alert-refused"
  | "census"
  | "received"
  | "heartbeat";

/** One log line. `message` stands alone, and may hold text from the cluster. */
export interface Report {
  readonly level: "debug" | "info" | "warn" | "error";
  readonly event: ReportEvent;
  readonly message: string;
  readonly system?: string;
  readonly part?: string;
  /** As `describe` gives it. */
  readonly object?: string;
  /** On `failed`: how many passes in a row. */
  readonly failures?: number;
  /** On `yielded`: the other field manager. */
  readonly manager?: string;
  /** On `takeover`: when the part's Hold ends, in epoch milliseconds. Absent once the part is not taken over. */
  readonly expiresAt?: number | undefined;
  /** On `received`: the batch, as in an SQS event. */
  readonly Records?: readonly object[];
  /** On `alerted`, `alert-failed` and `alert-refused`: the sink's id. */
  readonly sink?: string;
  /** On `census`. */
  readonly census?: Census;
}

export type Reporter = (report: Report) => void;
