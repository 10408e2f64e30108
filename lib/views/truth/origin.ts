// Where a question's objects come from: a hub, or a dump of one.
import type { ContextConnection } from "../../adapters/kube/kubeconfig.ts";
import { SnapshotCluster } from "../../adapters/memory/snapshot-cluster.ts";
import { UserError } from "../../core/errors.ts";
import type { System } from "../../core/system.ts";
import type { Cluster } from "../../engine/ports.ts";
import type { Dump } from "../../offline/files/dump.ts";
import type { Coverage } from "./coverage.ts";
import { withStandardTimes } from "./dump-times.ts";
import { type DumpTime, newestTime } from "./newest-time.ts";
import type { Question } from "./question.ts";
import { type Naming, spellingsOf } from "./resolve.ts";

export interface Origin
  extends Coverage,
    Pick<Question, "source" | "inMemory" | "namespace" | "lacks" | "mayLack" | "nowMs" | "rivalNowMs"> {
  /** The kubeconfig context, or the files. */
  readonly hub: string;
  /** Where `nowMs` comes from: `--now`, the newest time in the files, or the present. */
  readonly timeFrom: "flag" | "files" | "clock";
}

interface Choice {
  readonly namespace?: string | undefined;
  /** Epoch milliseconds. */
  readonly now?: number | undefined;
}

/** A dump is judged as of its own time, or all its agents would look silent. */
export function fromDump(
  hub: string,
  { objects, warnings, complete, lacks, mayLack }: Dump,
  { namespace, now }: Choice,
): Origin {
  const standard = objects.map(withStandardTimes);
  const time: DumpTime | undefined = now === undefined ? newestTime(standard) : { nowMs: now };
  const timeFrom = now !== undefined ? "flag" : time !== undefined ? "files" : "clock";
  const source = new SnapshotCluster(standard);
  return {
    hub,
    source,
    inMemory: true,
    namespace,
    lacks,
    mayLack,
    nowMs: time?.nowMs ?? Date.now(),
    rivalNowMs: time?.rivalNowMs,
    timeFrom,
    warnings,
    complete,
  };
}

export async function fromFiles(
  paths: readonly string[],
  choice: Choice,
  systems: readonly System[],
  { targets, allKinds }: Naming,
  onProgress?: (doing: string) => void,
): Promise<Origin> {
  const { readDump } = await import("../../offline/files/dump.ts");
  const further = { spellings: [...targets, ...spellingsOf(systems)], all: allKinds };
  const dump = await readDump(paths, { systems, further, onFile: (file) => onProgress?.(`Reading ${file}`) });
  return fromDump(paths.map((path) => (path === "-" ? "standard input" : path)).join(", "), dump, choice);
}

/** A script that passes the present time as `--now` is a moment behind when the hub is read. */
const PRESENT_MS = 60_000;

/** `isNamed`: an object is asked for by name, which kubectl looks for in the context's namespace. */
export function fromCluster(
  { cluster, connection }: { readonly cluster: Cluster; readonly connection: ContextConnection },
  { namespace, now }: Choice,
  isNamed: boolean,
): Origin {
  if (now !== undefined && now < Date.now() - PRESENT_MS) {
    throw new UserError(
      "--now lies in the past, but a cluster shows only how it is at present. For an earlier time, use rollcall history, or a dump of that time (-f).",
    );
  }
  return {
    hub: connection.context,
    source: cluster,
    // Fleets are never in `default`, so a survey of it alone would pass for a clean bill of health.
    namespace: namespace ?? (isNamed || connection.setsNamespace ? connection.namespace : undefined),
    nowMs: now ?? Date.now(),
    timeFrom: now === undefined ? "clock" : "flag",
    warnings: [],
    complete: true,
  };
}
