// What the page is given. It holds no record with free keys, which packing.ts relies on.
import type { Health } from "../../core/health.ts";
import type { Cause, Stage, Standing, Version } from "../../core/verdict.ts";

/** Where an object's stored status is not the true one. */
export interface Staleness {
  readonly fields: readonly string[];
  /** The first few, with their values as text. Only the first stale objects of a hub have any. */
  readonly differences: readonly { path: string; stored: string; actual: string; quirk?: string | undefined }[];
}

/** An entry of the journal. */
export interface Change {
  readonly time: string;
  readonly standing: Standing;
  /** When it was last ready, if that is before the first entry that the page has. */
  readonly notReadySince?: string | undefined;
  /** How many changes just before this one have no entry. */
  readonly skipped?: number | undefined;
  /** The journal does not tell how the object was from here to the next entry, or to the present. */
  readonly isGap?: true | undefined;
}

/** A step of an incident, or an entry of one of its objects. */
export interface Moment {
  readonly time: string;
  readonly subject: string;
  readonly health?: Health | undefined;
  readonly state?: string | undefined;
  readonly message: string;
  readonly revision?: string | undefined;
}

export interface IncidentCard {
  readonly id: string;
  readonly severity: "warning" | "critical";
  readonly summary: string;
  readonly cause: Standing;
  readonly began: string;
  /** When its cause went. */
  readonly ended?: string | undefined;
  readonly isOpen: boolean;
  readonly members: readonly string[];
  readonly command: string;
  /** Oldest first. */
  readonly timeline: readonly Moment[];
}

/** Any object that has a verdict. */
export interface Judged {
  /** `namespace/name` */
  readonly id: string;
  readonly standing: Standing;
  readonly stale?: Staleness | undefined;
  /** Oldest first. */
  readonly changes?: readonly Change[] | undefined;
}

/** How many of an object's clusters, pods or the like have each health. */
export interface Tally {
  readonly noun: string;
  readonly total: number;
  readonly shares: readonly (readonly [Health, number])[];
}

export interface Card extends Judged {
  /** Another card tells all its causes. */
  readonly isTold?: true | undefined;
  readonly tallies: readonly Tally[];
  readonly versions?: readonly Version[] | undefined;
  readonly stages?: readonly Stage[] | undefined;
  /** Which version it is behind. */
  readonly lag?: string | undefined;
  readonly pools?: readonly Cause[] | undefined;
}

export interface Section {
  /** Names it in the URL. */
  readonly key: string;
  /** The API group. Its sections stand together. */
  readonly group: string;
  readonly title: string;
}

/** The objects of one kind. */
export interface Deck extends Section {
  readonly cards: readonly Card[];
}

export interface Cell extends Standing {
  /** An index into the matrix's columns. */
  readonly column: number;
  /** How many are in each state. */
  readonly resources: readonly (readonly [string, number])[];
}

/** A cluster. The causes in its standing are those that belong to no cell. */
export interface Row extends Judged {
  readonly displayName?: string | undefined;
  /** As `key=value`. */
  readonly labels: readonly string[];
  readonly cells: readonly Cell[];
  /** What it runs could not be read, so a missing cell is unknown, and does not mean "not targeted". */
  readonly isUnread?: true | undefined;
}

export interface Column {
  readonly id: string;
  /** Why its targets are not known. A missing cell is then unknown. */
  readonly problem?: string | undefined;
}

/** A heat map: clusters by what is delivered to them. */
export interface Matrix extends Section {
  /** What a column is, such as `bundle`. */
  readonly noun: string;
  readonly columns: readonly Column[];
  /** Worst first. */
  readonly rows: readonly Row[];
}

/** One cause, with the clusters that it touches as its members. */
export interface Trouble extends Cause {
  readonly bundles: readonly string[];
  readonly objects: readonly string[];
  /** As `key=value`: those that all its clusters share, and no ready cluster has. */
  readonly labels: readonly string[];
}

export interface Hub {
  readonly name: string;
  readonly isDump: boolean;
  /** The time that the verdicts hold for. */
  readonly time: string;
  readonly timeFrom: "flag" | "files" | "clock";
  readonly complete: boolean;
  readonly warnings: readonly string[];
  readonly troubles: readonly Trouble[];
  readonly matrices: readonly Matrix[];
  readonly decks: readonly Deck[];
  /** The open ones first. Absent without a store. */
  readonly incidents?: readonly IncidentCard[] | undefined;
}

export interface PageData {
  readonly hubs: readonly Hub[];
  /** The hubs that gave no answer. */
  readonly failures: readonly { readonly name: string; readonly error: string }[];
}

/** One hub, as `rollcall serve` tells the page of it. */
export interface HubUpdate {
  readonly name: string;
  /** The last time at which its data is known to have been true. */
  readonly time?: string | undefined;
  /** Of its data. Absent if there is none. */
  readonly version?: string | undefined;
  /** A packed `PageData` with this hub alone. Left out if the page has that version. */
  readonly packed?: string | undefined;
  /** Why its data is out of date, or why there is none. */
  readonly problem?: string | undefined;
  readonly needsSignIn?: true | undefined;
}

export interface Update {
  readonly hubs: readonly HubUpdate[];
  /** Given back with the next request, which is then held until there is news. */
  readonly mark: string;
  readonly isSignedIn: boolean;
}

/** The answer to someone who may see nothing. */
export interface Challenge {
  readonly needs: "link" | "sign-in";
  /** Those to choose from, if there are several. */
  readonly hubs: readonly string[];
}
