// A heat map's data, from the deliveries in the verdicts of one API group.
import { HEALTHS, worstFirst, worstOf } from "../../core/health.ts";
import { pathOf } from "../../core/objects.ts";
import { sortBy, upsert } from "../../core/values.ts";
import type { Delivery, Standing } from "../../core/verdict.ts";
import type { Assessment } from "../status/assessment.ts";
import { isUnready } from "../status/deliveries.ts";
import type { Card, Cell, Column, Matrix, Row, Section } from "./data.ts";
import { inNaturalOrder } from "./order.ts";

/** What the page has of an object besides its verdict. */
export type Extras = (item: Assessment) => Pick<Card, "stale" | "changes" | "versions">;

/** By cluster, then by column. */
type Deliveries = Map<string, Map<string, Delivery>>;

export function asPairs(labels: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** Several objects report one delivery. The worst counts: only its repo knows that a ready one runs an old commit. */
function deliveriesIn(items: readonly Assessment[], clusters: ReadonlyMap<string, Assessment>): Deliveries {
  const found: Deliveries = new Map([...clusters.keys()].map((id) => [id, new Map()]));
  // The deliveries of what goes in stages tell how far it has come, not how the clusters are.
  for (const item of items.filter(({ stages }) => !stages)) {
    for (const delivery of item.deliveries ?? []) {
      // Of a cluster that lists what it runs, a delivery without a bundle is its own trouble, told again by a group.
      if (!delivery.cluster || (!delivery.bundle && clusters.get(delivery.cluster)?.deliveries)) continue;
      // What is one of a set has its cell in the set's column.
      if (!delivery.bundle && item.toldBy) continue;
      const cells = upsert(found, delivery.cluster, () => new Map());
      const column = delivery.bundle ?? pathOf(item);
      const other = cells.get(column);
      if (!other || HEALTHS.indexOf(delivery.health) < HEALTHS.indexOf(other.health)) cells.set(column, delivery);
    }
  }
  return found;
}

function isUnread({ health, deliveries }: Assessment): boolean {
  return health === "unknown" && !deliveries;
}

/** Those that reach a single cluster come last, since a fleet may have one such for every cluster. */
function columnsOf(deliveries: Deliveries, items: readonly Assessment[]): Column[] {
  const reach = new Map<string, number>();
  for (const cells of deliveries.values()) for (const id of cells.keys()) reach.set(id, (reach.get(id) ?? 0) + 1);
  const unread = items.filter((item) => isUnread(item) && !item.isCluster);
  const problems = new Map(unread.map((item) => [pathOf(item), item.message]));
  const ids = sortBy(inNaturalOrder(reach.keys(), String), (id) => String(reach.get(id) === 1));
  return ids.map((id) => ({ id, problem: problems.get(id) }));
}

/** The time is left out of what is ready, so that the ready cells of a column are equal and stored once. */
function standingOf({ health, state, message, since, revision, causes }: Standing): Standing {
  return { health, state, message, since: health === "ready" ? undefined : since, revision, causes };
}

function rowOf(id: string, deliveries: readonly Delivery[], cells: Cell[], item: Assessment | undefined): Row {
  const [worst] = worstFirst(deliveries);
  const own = item && { ...item, causes: item.ownCauses };
  // The cluster's own verdict does not know of a bundle that is still to come.
  const leading = own && worstOf([own, ...deliveries]) === own.health ? own : worst;
  const { health = "unknown", state = "Unknown", since } = leading ?? {};
  const message = item && isUnread(item) ? item.message : undefined;
  return {
    id,
    standing: standingOf({ health, state, since, message, causes: own?.causes }),
    displayName: item?.displayName ?? worst?.displayName,
    labels: asPairs(item?.labels ?? worst?.clusterLabels),
    cells,
    isUnread: (item && isUnread(item)) || undefined,
  };
}

export function buildMatrix(items: readonly Assessment[], extras: Extras): Omit<Matrix, keyof Section> {
  const clusters = new Map(items.flatMap((item) => (item.isCluster ? [[pathOf(item), item]] : [])));
  const deliveries = deliveriesIn(items, clusters);
  const columns = columnsOf(deliveries, items);
  const positions = new Map(columns.map(({ id }, index) => [id, index]));
  const rows = inNaturalOrder(deliveries, ([id]) => id).map(([id, own]): Row => {
    const cells = [...own].map(
      ([column, delivery]): Cell => ({
        ...standingOf(delivery),
        column: positions.get(column) ?? 0,
        resources: Object.entries(delivery.resources ?? {}).filter(([, count]) => count > 0),
      }),
    );
    cells.sort((a, b) => a.column - b.column);
    const item = clusters.get(id);
    return { ...rowOf(id, [...own.values()], cells, item), ...(item && extras(item)) };
  });
  const ranked = rows.map((row) => ({ row, health: row.standing.health, unready: row.cells.filter(isUnready).length }));
  const hasBundles = items.some(({ isCluster, deliveries }) => isCluster || deliveries?.some(({ bundle }) => bundle));
  return {
    noun: hasBundles ? "bundle" : (items.find(({ deliveries, stages }) => deliveries && !stages)?.kind ?? ""),
    columns,
    rows: worstFirst(ranked.sort((a, b) => b.unready - a.unready)).map(({ row }) => row),
  };
}
