// A parent's record of what it needs from each child, kept as its checkpoint, so that one change costs one read.

import { canonicalJson, digestOf } from "../../core/digest.ts";
import { groupKindOf, isNewer, type Name, newerVersion, pathOf } from "../../core/objects.ts";
import type { Checkpoint, Remembered } from "../../core/plan.ts";
import type { Change, Reader } from "../../core/reader.ts";
import { groupBy, upsert } from "../../core/values.ts";
import {
  type Children,
  cachedChild,
  getChildren,
  ITEMS_PER_GET,
  listChildren,
  type Reading,
  revealed,
} from "./children.ts";
import { ENTRIES_PER_PAGE, pack, packAll, pageOf, unpack } from "./ledger-pages.ts";
import { oncePerReader } from "./once.ts";

/** Raise it when entries or pages change shape: older ledgers are then rebuilt. */
const FORMAT = 4;
/** The server tries a selector on every object of the kind, which costs as much as a few GETs. */
const GETS_PER_SELECTOR = 3;

export interface Ledger<Entry> extends Remembered {
  /** In no particular order, and without the values of Secrets. */
  readonly entries: readonly Entry[];
  /** The entries for a status, which copies those that `quotedOf` picks, Secrets and all. */
  forStatus(quotedOf: (entries: readonly Entry[]) => readonly Entry[]): Promise<readonly Entry[]>;
}

interface Head {
  /** A ledger of other children, or in another format, is none. */
  readonly scope: string;
  readonly pages: number;
}

interface Versions {
  /** Every change up to this resourceVersion is included. */
  readonly listed: string;
  /** The newest resourceVersion seen. An older list could undo an entry. */
  readonly seen: string;
}

interface Contents<Entry> extends Versions {
  readonly entries: readonly Entry[];
  pages(): readonly unknown[];
}

class Joined implements Remembered {
  readonly covers: Remembered["covers"];
  readonly #parts: readonly Remembered[];

  constructor(parts: readonly Remembered[]) {
    this.covers = Object.assign({}, ...parts.map(({ covers }) => covers));
    this.#parts = parts;
  }

  get checkpoint(): Checkpoint {
    return Object.assign({}, ...this.#parts.map(({ checkpoint }) => checkpoint));
  }
}

/** `fields` with the checkpoints of all parts as one. Pages are packed when it is first asked for, which offline it is not. */
export function remembering<T extends object>(parts: readonly Remembered[], fields: T): T & Remembered {
  return Object.assign(new Joined(parts), fields);
}

/** Brings the ledger up to date, by reading the children that have changed or, if that is cheaper, all of them. */
export function readLedger<Entry extends Name>(reader: Reader, children: Children<Entry>): Promise<Ledger<Entry>> {
  const { kind } = children.kind;
  const scope = scopeOf(children);
  return oncePerReader(
    reader,
    `${kind} ${scope} ${children.copied}`,
    async () => new ReadLedger(reader, children, scope, await readContents(reader, children, scope)),
  );
}

// A class, since V8 gives each object literal that has a getter a slow shape of its own.
class ReadLedger<Entry extends Name> implements Ledger<Entry> {
  readonly entries: readonly Entry[];
  readonly covers: Remembered["covers"];
  #checkpoint: Checkpoint | undefined;

  constructor(
    private readonly reader: Reader,
    private readonly children: Children<Entry>,
    private readonly scope: string,
    private readonly contents: Contents<Entry>,
  ) {
    this.entries = contents.entries;
    this.covers = contents.listed ? { [groupKindOf(children.kind)]: contents.listed } : {};
  }

  forStatus(quotedOf: (entries: readonly Entry[]) => readonly Entry[]): Promise<readonly Entry[]> {
    return revealed(this.reader, this.children, this.entries, quotedOf);
  }

  get checkpoint(): Checkpoint {
    if (this.#checkpoint) return this.#checkpoint;
    const { kind } = this.children.kind;
    const { listed, seen, pages } = this.contents;
    const packed = pages().map((page, index) => [`${kind}/${index}`, page]);
    const head: Head = { scope: this.scope, pages: packed.length };
    const versions = { [`${kind}/listed`]: listed, [`${kind}/seen`]: seen };
    this.#checkpoint = { [kind]: head, ...versions, ...Object.fromEntries(packed) } as Checkpoint;
    return this.#checkpoint;
  }
}

function scopeOf({ namespaces = new Set(), selector }: Pick<Children<Name>, "namespaces" | "selector">): string {
  const where = [...namespaces].sort();
  return JSON.stringify([FORMAT, where.length > 1 ? digestOf(canonicalJson(where)) : where, selector]);
}

/** In GETs. */
function listCost({ namespaces, selector }: Pick<Children<Name>, "namespaces" | "selector">, size: number): number {
  const isNarrow = !selector && namespaces !== undefined && namespaces.size <= 1;
  return Math.max(1, size / ITEMS_PER_GET) + (isNarrow ? 0 : GETS_PER_SELECTOR);
}

async function readContents<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  scope: string,
): Promise<Contents<Entry>> {
  const { kind } = children.kind;
  const { checkpoint = {} } = reader;
  const stored = checkpoint[kind] as Head | undefined;
  if (stored?.scope !== scope) return listAll(reader, children, undefined);
  const head = { ...stored, listed: String(checkpoint[`${kind}/listed`]), seen: String(checkpoint[`${kind}/seen`]) };

  const changes = reader.changed.filter(
    (change) => change.kind === kind && isNewer(change.resourceVersion, head.listed),
  );
  const seen = changes.map((change) => change.resourceVersion).reduce(newerVersion, head.seen);
  const pages = Array.from({ length: head.pages }, (_, index) => checkpoint[`${kind}/${index}`]);
  const size = pages.reduce((sum: number, page) => sum + unpack(page).length, 0);
  const isOutgrown = size > 2 * head.pages * ENTRIES_PER_PAGE;
  const cached = fromCache(reader, children, changes, head, pages);
  const unread = [...changes, ...(children.suspects ?? [])].filter((name) => !cached.has(pathOf(name)));
  const names = [...new Map(unread.map((name) => [pathOf(name), name])).values()];
  if (isOutgrown || names.length > listCost(children, size)) return listAll(reader, children, seen);
  const read = await getChildren(reader, children, names);
  return updated([...cached.values(), ...read], { ...head, seen }, pages);
}

/**
 * By path, the changed children that need no request. A cached copy may be outdated, so it must not
 * undo anything: it has to be newer than all that the ledger has seen, and of a child that the ledger has not found gone.
 */
function fromCache<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  changes: readonly Change[],
  head: Head & Versions,
  pages: readonly unknown[],
): Map<string, Reading<Entry>> {
  const cached = new Map<string, Reading<Entry>>();
  const held = new Map<number, Set<string>>();
  for (const [path, own] of groupBy(changes, pathOf)) {
    const latest = own.reduce((a, b) => (isNewer(a.resourceVersion, b.resourceVersion) ? a : b));
    const reading = isNewer(latest.resourceVersion, head.seen) && cachedChild(reader, children, latest);
    if (!reading) continue;
    const page = pageOf(latest, head.pages);
    if (upsert(held, page, () => new Set(unpack(pages[page]).map(pathOf))).has(path)) cached.set(path, reading);
  }
  return cached;
}

async function listAll<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  notOlderThan: string | undefined,
): Promise<Contents<Entry>> {
  const { entries, versions } = await listChildren(reader, children, notOlderThan);
  const seen = versions.reduce(newerVersion, "");
  const listed = versions.reduce((oldest, version) => (isNewer(oldest, version) ? version : oldest), seen);
  return { entries, listed, seen, pages: () => packAll(entries) };
}

function updated<Entry extends Name>(
  read: readonly Reading<Entry>[],
  head: Head & Versions,
  pages: readonly unknown[],
): Contents<Entry> {
  const byPage = groupBy(read, ({ name }) => pageOf(name, head.pages));
  const next = pages.map((page, index) => {
    const fresh = byPage.get(index);
    if (!fresh) return page;
    const replaced = new Set(fresh.map(({ name }) => pathOf(name)));
    const kept = unpack<Entry>(page).filter((entry) => !replaced.has(pathOf(entry)));
    return pack([...kept, ...fresh.flatMap(({ entry }) => entry ?? [])]);
  });
  return {
    entries: ([] as Entry[]).concat(...next.map((page) => unpack<Entry>(page))),
    listed: head.listed,
    seen: read.map(({ version }) => version).reduce(newerVersion, head.seen),
    pages: () => next,
  };
}
