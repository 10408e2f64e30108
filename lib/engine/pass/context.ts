// What the steps of a pass are given.
import type { Kind, Target } from "../../core/objects.ts";
import type { Change } from "../../core/reader.ts";
import type { Declaration, System } from "../../core/system.ts";
import type { Message } from "../message.ts";
import type { Clock, Cluster, Incoming, Store } from "../ports.ts";
import type { ReadCache, Reducer } from "../read/cache.ts";
import type { Selection } from "../selection.ts";
import type { Checkpoints } from "../state/checkpoints.ts";

export interface JournalSettings {
  /** The cluster's name, as entries and events give it. */
  readonly hub: string;
  readonly silentAfterMs?: number | undefined;
}

/** The same for all passes of a worker. */
export interface Context {
  readonly system: System;
  readonly selection: Selection;
  readonly cluster: Cluster;
  readonly cache: ReadCache;
  /** The `reduce` functions that the running parts declare for a kind of child. */
  reducersOf(kind: Kind): readonly Reducer[];
  readonly store: Store;
  readonly checkpoints: Checkpoints;
  readonly clock: Clock;
  /** Without it no journal is kept. */
  readonly journal?: JournalSettings | undefined;
}

export interface Received extends Omit<Message, "target" | "changed">, Pick<Incoming, "again"> {
  readonly changed: readonly Change[];
}

/** One target, and the messages of a batch that name it. */
export interface Work {
  readonly declaration: Declaration;
  readonly target: Target;
  readonly messages: readonly Received[];
}
