// `status -o csv`: flat rows for a spreadsheet.
import { pathOf } from "../../core/objects.ts";
import type { Standing } from "../../core/verdict.ts";
import type { Assessment } from "../../views/status/assessment.ts";
import { type CauseGroup, wordsOf } from "../../views/status/by-cause.ts";
import { printCsv } from "./output.ts";

const COLUMNS = [
  "hub",
  "kind",
  "namespace",
  "name",
  "cluster",
  "displayName",
  "bundle",
  "health",
  "state",
  "since",
  "revision",
  "message",
] as const;
const CAUSE_COLUMNS = [
  "hub",
  "health",
  "state",
  "since",
  "commits",
  "clusters",
  "bundles",
  "objects",
  "labels",
  "message",
  "latestSince",
  "variants",
] as const;

/** A spreadsheet's cell holds 32,767 characters, and what is beyond spills into rows of its own, where it could start a formula. */
const CELL_LENGTH = 32_000;

function cell(text: string): string {
  return text.length > CELL_LENGTH ? `${text.slice(0, CELL_LENGTH)}…` : text;
}

type Row = Partial<Record<(typeof COLUMNS)[number], string | undefined>>;

function standingCells(standing: Standing): Row {
  const { health, state, since, revision } = standing;
  return { health, state, since, revision, message: cell(wordsOf(standing)) };
}

/** Each object, then its deployments. One that several objects report stands under the first, and under no cluster if it can. */
function* rowsOf(items: readonly Assessment[]): Iterable<Row> {
  const printed = new Set<string>();
  const ofBundles = (item: Assessment): boolean => !item.isCluster && !item.toldBy;
  for (const item of [...items.filter(ofBundles), ...items.filter((item) => !ofBundles(item))]) {
    const { hub, kind, namespace, name, displayName, deliveries = [] } = item;
    yield { hub, kind, namespace, name, displayName, ...standingCells(item) };
    const before = new Set<string>();
    for (const delivery of deliveries) {
      const { cluster, displayName, bundle } = delivery;
      const key = `${hub}\n${cluster}\n${bundle ?? pathOf(item)}`;
      if (printed.has(key)) continue;
      before.add(key);
      yield {
        hub,
        kind,
        namespace,
        name,
        cluster: cluster || "(unnamed)",
        displayName,
        bundle,
        ...standingCells(delivery),
      };
    }
    for (const key of before) printed.add(key);
  }
}

export function printItemsCsv(items: readonly Assessment[]): Promise<void> {
  return printCsv(COLUMNS, rowsOf(items));
}

export function printCausesCsv(groups: readonly CauseGroup[]): Promise<void> {
  const list = (names: readonly string[]): string => cell(names.join(", "));
  const rows = groups.map((group) => ({
    ...group,
    message: cell(group.message),
    // Above 1, the message is an example.
    variants: String(group.variants?.length ?? 1),
    commits: list(group.commits),
    clusters: list(group.clusters),
    bundles: list(group.bundles),
    objects: list(group.objects),
    labels: list(Object.entries(group.labels).map((pair) => pair.join("="))),
  }));
  return printCsv(CAUSE_COLUMNS, rows);
}
