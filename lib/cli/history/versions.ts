// `history` for a kind whose versions are archived.

import { UserError } from "../../core/errors.ts";
import type { Name } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { createReader } from "../../engine/read/reader.ts";
import type { VersionArchive, VersionHistory } from "../../systems/commands.ts";
import { type Scope, subjectOf } from "../../views/history/changes.ts";
import {
  allUpgrades,
  ranSince,
  type StoredArchive,
  selectHistory,
  type Upgrade,
  upgradesIn,
} from "../../views/history/versions.ts";
import { printable, say } from "../print/log.ts";
import { printJson, printLines } from "../print/output.ts";
import { connect } from "../wiring/connect.ts";
import { type OpenStore, openStoreOrEmpty } from "../wiring/store.ts";
import { type HistoryFlags, using, warnOfOtherHubs } from "./request.ts";
import { durationText, type Layout, printRows, tableLines, textLines } from "./table.ts";

function durationOf({ state, completionTime, durationSeconds }: Upgrade): string {
  if (durationSeconds === undefined) return "unknown";
  const ending = !completionTime ? " so far" : state === "Completed" ? "" : ", superseded";
  return durationText(durationSeconds) + ending;
}

const COMMON: Layout<Upgrade>["text"] = {
  VERSION: ({ version }) => version,
  STATE: ({ state }) => state,
  STARTED: ({ startedTime }) => startedTime,
  DURATION: durationOf,
};

const OF_ONE: Layout<Upgrade> = {
  text: { ...COMMON, IMAGE: ({ image }) => image.replace(/(@\w+:\w{12})\w+$/, "$1") },
  csvColumns: [
    "namespace",
    "name",
    "id",
    "from",
    "version",
    "state",
    "startedTime",
    "completionTime",
    "durationSeconds",
    "image",
  ],
  none: "No version is recorded yet.",
};

const OF_MANY: Layout<Upgrade> = {
  text: {
    NAMESPACE: ({ namespace = "" }) => namespace,
    NAME: ({ name }) => name,
    FROM: ({ from = "-" }) => from,
    ...COMMON,
  },
  csvColumns: OF_ONE.csvColumns,
  none: "No upgrade is recorded.",
};

/** The archive is worth showing even when the API server cannot add to it. */
function doingWithout(what: string): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof UserError)) throw error;
    say("warn", `${what}: ${error.message}`);
  };
}

/** Undefined if the API server cannot be asked. */
function ask<T>(
  flags: HistoryFlags,
  read: (reader: ObjectReader) => Promise<T>,
): Promise<{ reader: ObjectReader; live: T } | undefined> {
  return connect(flags)
    .then(({ cluster }) => createReader(cluster))
    .then(async (reader) => ({ reader, live: await read(reader) }))
    .catch(doingWithout("showing the archive alone"));
}

async function dependentLines(
  { dependents }: VersionArchive,
  reader: ObjectReader,
  shown: VersionHistory,
): Promise<string[]> {
  const rows = await dependents.rows(reader, shown).catch(doingWithout(`no ${dependents.plural} shown`));
  if (!rows) return [];
  return rows.length > 0 ? tableLines([dependents.columns, ...rows]) : [`It has no ${dependents.plural}.`];
}

function runningLines(archive: VersionArchive, { history }: VersionHistory, isGone: boolean): string[] {
  const versions = archive.mayBeRunning(history).join(", ");
  const lead = isGone
    ? `The ${archive.noun} no longer exists. When last seen, it may have run`
    : "May still be running";
  return versions ? [printable(`${lead}: ${versions}`)] : [];
}

function ranIn({ sinceMs, untilMs = Infinity }: Scope, version: Parameters<typeof ranSince>[0]): boolean {
  return ranSince(version, sinceMs) && !(Date.parse(version.startedTime) >= untilMs);
}

async function showOne(stored: StoredArchive, name: Name, scope: Scope, flags: HistoryFlags): Promise<void> {
  const { archive } = stored;
  const asked = await ask(flags, (reader) => archive.readLive(reader, name));
  const { shown, namesakes } = await selectHistory(stored, name, asked?.live, flags.id);
  if (flags.output === "json") return printJson(shown.history.filter((entry) => ranIn(scope, entry)));
  const exists = asked?.live?.id === shown.id;
  const upgrades = upgradesIn(shown, exists ? Date.now() : undefined).filter((entry) => ranIn(scope, entry));
  if (flags.output !== "text") return printRows(flags.output, OF_ONE, upgrades);
  const paragraphs = [
    textLines(shown.history.length > 0 ? { ...OF_ONE, none: "No upgrade ran in that time." } : OF_ONE, upgrades),
    runningLines(archive, shown, asked !== undefined && !exists),
    asked && exists ? await dependentLines(archive, asked.reader, shown) : [],
    namesakes.length > 0 ? [printable(`Other ${archive.noun}s of this name, for --id: ${namesakes.join(", ")}`)] : [],
  ];
  await printLines([paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")]);
}

async function showMany(stored: StoredArchive, opened: OpenStore, scope: Scope, flags: HistoryFlags): Promise<void> {
  const asked = await ask(flags, (reader) => stored.archive.listLive(reader, scope.namespace));
  const wanted = ({ namespace, name }: Name): boolean =>
    namespace === (scope.namespace ?? namespace) && name === (scope.name ?? name);
  const upgrades = await allUpgrades(stored, asked?.live ?? [], wanted, Date.now());
  if (upgrades.length === 0 && opened.missing) throw opened.missing;
  if (upgrades.length === 0) warnOfOtherHubs(opened);
  const shown = upgrades.filter((entry) => ranIn(scope, entry));
  await printRows(flags.output, OF_MANY, shown);
}

/** Without a store, it shows what the objects themselves hold. */
export async function showVersions(archive: VersionArchive, scope: Scope, flags: HistoryFlags): Promise<void> {
  await using(await openStoreOrEmpty(flags), async (opened) => {
    const { store, missing } = opened;
    const subject = subjectOf(scope);
    await (subject
      ? showOne({ archive, store }, subject, scope, flags)
      : showMany({ archive, store }, opened, scope, flags));
    // Having no store is usual. One that was named, or that holds other hubs, suggests a mistake.
    if (missing && (flags.state !== undefined || missing.hubs.length > 0)) {
      say("warn", `showing only what the cluster holds now: ${missing.message}`);
    }
  });
}
