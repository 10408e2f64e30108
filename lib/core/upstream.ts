// What `diff` must know of the controller that a system stands beside.
import type { Fields, Kind, KubeObject } from "./objects.ts";
import type { ObjectReader } from "./reader.ts";

export interface Quirk {
  readonly name: string;
  readonly description: string;
  /** The stored value is out of date: upstream itself would compute another now. */
  readonly isStale?: boolean;
}

export interface Comparison {
  /** The object with its true status. */
  readonly actual: KubeObject;
  /** Reads the system's objects as they truly are. */
  readonly reader: ObjectReader;
  /** Reads them as they are stored. */
  readonly storedReader: ObjectReader;
  readonly stored: Fields;
  /** The true status, with the earlier quirks imitated. */
  readonly status: Fields;
}

/** A difference is put down to a quirk only if imitating that quirk gives the very value that is stored. */
export interface Imitation {
  readonly quirk: Quirk;
  readonly kinds: readonly Kind[];
  /** The status fields that upstream would write otherwise. */
  imitate(comparison: Comparison): Promise<Fields | undefined>;
}

export interface Upstream {
  /** In the order in which they act on a status. */
  readonly quirks?: readonly Imitation[];
  /** Each controller words its messages in its own way, so they are no difference. */
  readonly freeMessages?: boolean;
  /** The true status without what the inputs cannot tell, where the stored value is therefore not called wrong. */
  knowable?(comparison: Comparison): Promise<Fields>;
  /** A status, or a patch of one, as it may be shown: without the values of Secrets. */
  redact?(status: Fields): Fields;
}
