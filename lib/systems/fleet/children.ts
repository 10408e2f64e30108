// A parent's children: which they are, and how they are read without the values of Secrets.
import pLimit from "p-limit";
import type { Fields, Kind, KubeObject, Name } from "../../core/objects.ts";
import { type Change, PASS_START, type Reader } from "../../core/reader.ts";
import { matches, type Selector } from "../../core/selector.ts";
import { indexedList } from "./once.ts";
import { unparsed } from "./schemas.ts";
import { withoutSecrets } from "./secrets.ts";

/** Measured: a cached list returns this many objects for the price of one GET. */
export const ITEMS_PER_GET = 12;
const PARALLEL_READS = 8;
/** Past this many namespaces, one list of the whole kind is cheaper than a list of each. */
const MAX_NAMESPACE_LISTS = 32;

export interface Children<Entry extends Name> {
  readonly kind: Kind;
  /** Default: any. */
  readonly namespaces?: ReadonlySet<string> | undefined;
  readonly selector?: Selector | undefined;
  /** Other parents are read through the same reader, so a list of the whole kind is worth keeping for them. */
  readonly sharesList?: boolean;
  /** Children that have probably changed, though no message has said so yet. */
  readonly suspects?: readonly Name[];
  /** The fields of an entry that are copied into status, and may hold the values of Secrets. */
  readonly copied: readonly (keyof Entry & string)[];
  /** Plain JSON. */
  reduce(child: KubeObject): Entry;
}

/** The entries that concealed ones were made from, for as long as this process holds them. */
const originals = new WeakMap<Name, Name>();

function concealedEntry<Entry extends Name>({ copied }: Children<Entry>, entry: Entry): Entry {
  let concealed = entry;
  for (const field of copied) {
    const value = entry[field];
    // Most of them are empty.
    const shown = value && !(Array.isArray(value) && value.length === 0) ? withoutSecrets(value) : value;
    if (shown !== value) concealed = { ...concealed, [field]: shown, concealed: true };
  }
  if (concealed !== entry) originals.set(concealed, entry);
  return concealed;
}

export function readEach<T, Result>(items: readonly T[], read: (item: T) => Promise<Result>): Promise<Result[]> {
  if (items.length <= PARALLEL_READS) return Promise.all(items.map((item) => read(item)));
  const limit = pLimit(PARALLEL_READS);
  return Promise.all(items.map((item) => limit(read, item)));
}

/** Resolves to the entries, and to the resourceVersion of each list that it took. */
export async function listChildren<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  notOlderThan: string | undefined,
): Promise<{ entries: Entry[]; versions: string[] }> {
  const { kind, namespaces, selector } = children;
  const isWide = !namespaces || namespaces.size > MAX_NAMESPACE_LISTS;
  if (namespaces && isWide && children.sharesList) {
    const { byKey, version } = await indexedList(reader, kind, undefined, ({ namespace = "" }) => namespace);
    const own = [...namespaces].flatMap((namespace) => byKey.get(namespace) ?? []);
    return { entries: own.map((child) => concealedEntry(children, children.reduce(child))), versions: [version] };
  }
  const entries: Entry[] = [];
  const visit = ({ raw }: { raw: KubeObject }): void => {
    if (namespaces && !namespaces.has(raw.metadata.namespace ?? "")) return;
    entries.push(concealedEntry(children, children.reduce(raw)));
  };
  const lists = isWide ? [undefined] : [...namespaces];
  const versions = await readEach(lists, (namespace) =>
    reader.scan(kind, unparsed, { namespace, selector, notOlderThan, heavy: !namespace || Boolean(selector) }, visit),
  );
  return { entries, versions };
}

export interface Reading<Entry> {
  readonly name: Name;
  /** Undefined if it is no child any more. */
  readonly entry: Entry | undefined;
  readonly version: string;
}

function readingOf<Entry extends Name>(
  children: Children<Entry>,
  { namespace, name }: Name,
  child: KubeObject | undefined,
): Reading<Entry> {
  const isChild = child && matches(children.selector ?? {}, child.metadata.labels);
  const entry = isChild ? concealedEntry(children, children.reduce(child)) : undefined;
  return { name: { namespace, name }, entry, version: child?.metadata.resourceVersion ?? "" };
}

/** The child as a change has left it, if another pass has read or written that. */
export function cachedChild<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  change: Change,
): Reading<Entry> | undefined {
  const found = reader.cached?.(change, children.reduce);
  if (!found) return undefined;
  const entry = matches(children.selector ?? {}, found.labels) ? concealedEntry(children, found.value) : undefined;
  return { name: { namespace: change.namespace, name: change.name }, entry, version: change.resourceVersion };
}

export function getChildren<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  names: readonly Name[],
): Promise<Reading<Entry>[]> {
  const { kind, namespaces } = children;
  return readEach(names, async ({ namespace, name }) => {
    const isInScope = !namespaces || namespaces.has(namespace ?? "");
    const child = isInScope
      ? await reader.get(kind, unparsed, { namespace, name }, { notOlderThan: PASS_START })
      : undefined;
    return readingOf(children, { namespace, name }, child?.raw);
  });
}

function isConcealed(entry: Name): boolean {
  return (entry as unknown as Fields).concealed === true;
}

function originalOf<Entry extends Name>(entry: Entry): Entry {
  return (originals.get(entry) as Entry | undefined) ?? entry;
}

/** The entries as a status needs them: those that it quotes, which are few, are read again if they were concealed. */
export async function revealed<Entry extends Name>(
  reader: Reader,
  children: Children<Entry>,
  concealed: readonly Entry[],
  quotedOf: (entries: readonly Entry[]) => readonly Entry[],
): Promise<readonly Entry[]> {
  let entries = concealed.some(isConcealed) ? concealed.map(originalOf) : concealed;
  // A child may have changed meanwhile, and another is then quoted in its place.
  while (entries.some(isConcealed)) {
    const missing = new Set(quotedOf(entries).filter(isConcealed));
    if (missing.size === 0) break;
    const fresh = (await getChildren(reader, children, [...missing])).flatMap(({ entry }) => entry ?? []);
    entries = [...entries.filter((entry) => !missing.has(entry)), ...fresh.map(originalOf)];
  }
  return entries;
}
