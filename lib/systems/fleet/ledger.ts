// A parent's record of what it needs from each child, kept as its checkpoint, so that one change costs one read.
import pLimit from "p-limit";
import type * as z from "zod";
import { isNewer, type Kind, type Name, newerVersion, pathOf } from "../../core/objects.ts";
import type { Checkpoint, Plan } from "../../core/plan.ts";
import type { Seen } from "../../core/schema.ts";
import { matches, type Selector } from "../../core/selector.ts";
import type { Reader } from "../../core/system.ts";
import { groupBy } from "../../core/values.ts";
import { ENTRIES_PER_PAGE, Pool, pack, pageCount, pageOf, unpack } from "./ledger-pages.ts";

/** Raise it when entries or pages change shape: older ledgers are then rebuilt. */
const FORMAT = 1;
/** Measured: a cached list returns this many objects for the price of one GET. */
const ITEMS_PER_GET = 12;
/** And a selector, which the server tries on every object of the kind, costs a few more. */
const GETS_PER_SELECTOR = 3;
const PARALLEL_GETS = 8;

export interface Children<T extends object, Entry extends Name> {
  readonly kind: Kind;
  readonly schema: z.ZodType<T>;
  readonly namespace?: string;
  readonly selector?: Selector;
  /** Children that have probably changed, though no message has said so yet. */
  readonly suspects?: readonly Name[];
  /** Plain JSON. */
  entryOf(child: Seen<T>): Entry;
}

export interface Ledger<Entry> {
  /** In no particular order. */
  readonly entries: readonly Entry[];
  readonly checkpoint: Checkpoint;
  readonly covers: Plan["covers"];
}

interface Head {
  /** A ledger of other children, or in another format, is none. */
  readonly scope: string;
  /** None if the children are so few that listing them is always cheaper. */
  readonly pages: number;
  /** Every change up to this resourceVersion is included. */
  readonly listed: string;
  /** The newest resourceVersion seen. An older list could undo an entry. */
  readonly seen: string;
}

/** Brings the ledger up to date, by reading the children that have changed or, if that is cheaper, all of them. */
export async function readLedger<T extends object, Entry extends Name>(
  reader: Reader,
  children: Children<T, Entry>,
): Promise<Ledger<Entry>> {
  const { kind } = children.kind;
  const head = reader.checkpoint?.[kind] as Head | undefined;
  if (head?.scope !== scopeOf(children)) return listAll(reader, children, undefined);

  const changes = reader.changed.filter(
    (change) => change.kind === kind && isNewer(change.resourceVersion, head.listed),
  );
  const seen = changes.map((change) => change.resourceVersion).reduce(newerVersion, head.seen);
  const names = [...new Map([...changes, ...(children.suspects ?? [])].map((name) => [pathOf(name), name])).values()];
  const pages = Array.from({ length: head.pages }, (_, index) => reader.checkpoint?.[`${kind}/${index}`]);
  const size = pages.reduce((sum: number, page) => sum + unpack(page).length, 0);
  const isOutgrown = size > 2 * head.pages * ENTRIES_PER_PAGE;
  if (head.pages === 0 || isOutgrown || names.length > listCost(children, size)) return listAll(reader, children, seen);
  return getNamed(reader, children, names, { ...head, seen }, pages);
}

/** In GETs. */
function listCost({ selector }: Pick<Children<object, Name>, "selector">, size: number): number {
  return size / ITEMS_PER_GET + (selector ? GETS_PER_SELECTOR : 0);
}

function scopeOf({ namespace, selector }: Pick<Children<object, Name>, "namespace" | "selector">): string {
  return JSON.stringify([FORMAT, namespace, selector]);
}

async function listAll<T extends object, Entry extends Name>(
  reader: Reader,
  children: Children<T, Entry>,
  notOlderThan: string | undefined,
): Promise<Ledger<Entry>> {
  const { kind, schema, namespace, selector, entryOf } = children;
  const pool = new Pool();
  const entries: Entry[] = [];
  const query = { namespace, selector, notOlderThan, heavy: selector !== undefined };
  const listed = await reader.scan(kind, schema, query, (child) => entries.push(pool.share(entryOf(child))));
  const count = listCost(children, entries.length) < 1 ? 0 : pageCount(entries.length, pool.bytes);
  const byPage = groupBy(entries, (entry) => pageOf(entry, count));
  const pages = Array.from({ length: count }, (_, index) => pack(byPage.get(index) ?? []));
  return { ...ledgerOf(kind, { scope: scopeOf(children), pages: count, listed, seen: listed }, pages), entries };
}

async function getNamed<T extends object, Entry extends Name>(
  reader: Reader,
  { kind, schema, namespace, selector = {}, entryOf }: Children<T, Entry>,
  names: readonly Name[],
  head: Head,
  pages: readonly unknown[],
): Promise<Ledger<Entry>> {
  let { seen } = head;
  const limit = pLimit(PARALLEL_GETS);
  const readOne = async (name: Name): Promise<{ name: Name; entries: Entry[] }> => {
    const child = (!namespace || name.namespace === namespace) && (await reader.get(kind, schema, name));
    if (child) seen = newerVersion(seen, child.raw.metadata.resourceVersion ?? "");
    return { name, entries: child && matches(selector, child.raw.metadata.labels) ? [entryOf(child)] : [] };
  };
  const read = await Promise.all(names.map((name) => limit(readOne, name)));
  const byPage = groupBy(read, ({ name }) => pageOf(name, head.pages));
  const updated = pages.map((page, index) => {
    const fresh = byPage.get(index);
    if (!fresh) return page;
    const replaced = new Set(fresh.map(({ name }) => pathOf(name)));
    const kept = unpack<Entry>(page).filter((entry) => !replaced.has(pathOf(entry)));
    return pack([...kept, ...fresh.flatMap(({ entries }) => entries)]);
  });
  return ledgerOf(kind, { ...head, seen }, updated);
}

function ledgerOf<Entry extends Name>({ kind }: Kind, head: Head, pages: readonly unknown[]): Ledger<Entry> {
  return {
    entries: pages.flatMap((page) => unpack<Entry>(page)),
    covers: { [kind]: head.listed },
    checkpoint: Object.fromEntries([[kind, head], ...pages.map((page, index) => [`${kind}/${index}`, page])]),
  };
}
