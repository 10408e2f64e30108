// What `snapshot`, `release` and `approve` share: reaching the cluster, and telling of a snapshot.
import { describe, type Ref } from "../../core/objects.ts";
import { counted } from "../../core/words.ts";
import type { Procedure, Releasing, ResourceChange, SnapshotResult, Subject } from "../../systems/commands.ts";
import type { ClusterFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { printJson, printLines, style } from "../print/output.ts";
import { connect } from "./connect.ts";

export interface StepFlags extends ClusterFlags {
  readonly dryRun?: boolean;
  readonly output: "text" | "json";
}

type RequestOf<Name extends keyof Releasing> = Parameters<Releasing[Name]["gather"]>[0];
type ResultOf<Name extends keyof Releasing> = ReturnType<Releasing[Name]["decide"]>["result"];

/** Performs a procedure on the object that `argument` names, and prints its result. */
export async function runStep<Name extends keyof Releasing>(
  name: Name,
  argument: string,
  flags: StepFlags,
  details: Omit<RequestOf<Name>, keyof Subject>,
  linesOf: (result: ResultOf<Name>) => Iterable<string>,
): Promise<void> {
  const { systemClock } = await import("../../engine/clock.ts");
  const { discoverCatalog } = await import("../../views/release/catalog.ts");
  const { findProcedure, perform } = await import("../../views/release/perform.ts");
  const { procedure, ...subject } = findProcedure(name, argument);
  const { cluster, connection } = await connect(flags);
  const namespace = subject.kind.namespaced ? flags.namespace || connection.namespace : undefined;
  const { dryRun = false } = flags;
  const { result, findings } = await perform(
    procedure as Procedure<Subject, ResultOf<Name>>,
    { ...details, ...subject, namespace },
    { cluster, catalog: discoverCatalog(cluster), clock: systemClock, dryRun },
  );
  for (const { level, message } of findings) say(level, message);
  if (flags.output === "text") return printLines(linesOf(result));
  return printJson({ ...result, dryRun, warnings: findings.map(({ message }) => message) });
}

/** `KIND/NAME`, as kubectl prints it and as every command takes it. */
export function asArgument({ kind, name }: Ref): string {
  return style.plain(`${kind.toLowerCase()}/${name}`);
}

export function snapshotSummary(snapshot: SnapshotResult, dryRun: boolean | undefined): string {
  const { index, created, resources, previousIndex, changes, pruned } = snapshot;
  const shares = (["added", "changed", "removed"] as const).map(
    (word) => `${changes.filter(({ change }) => change === word).length} ${word}`,
  );
  const what = created ? `${dryRun ? "Would take" : "Took"} snapshot ${index} of` : `Snapshot ${index} already holds`;
  const since =
    previousIndex === undefined || previousIndex === index
      ? ""
      : `: ${shares.join(", ")} against snapshot ${previousIndex}`;
  const deleted = pruned.length > 0 ? ` ${dryRun ? "Would prune" : "Pruned"} ${pruned.join(", ")}.` : "";
  return `${what} ${counted(resources, "resource")}${since}.${deleted}`;
}

const SIGNS = { added: style.ready("+"), changed: style.waiting("~"), removed: style.failed("-") } as const;
/** JSON has them all. */
const SHOWN_FIELDS = 20;

export function* changeLines(changes: readonly ResourceChange[]): Iterable<string> {
  for (const { change, fields = [], ...resource } of changes) {
    yield `${SIGNS[change]} ${style.plain(describe(resource))}`;
    for (const { path, from, to } of fields.slice(0, SHOWN_FIELDS)) {
      yield `    ${style.plain(from || to ? `${path}: ${from ?? "(none)"} → ${to ?? "(none)"}` : path)}`;
    }
    if (fields.length > SHOWN_FIELDS) yield `    and ${fields.length - SHOWN_FIELDS} more fields`;
  }
}
