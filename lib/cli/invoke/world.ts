// The cluster and store of an invocation by hand.

import { MemoryCluster } from "../../adapters/memory/cluster.ts";
import { SnapshotCluster } from "../../adapters/memory/snapshot-cluster.ts";
import { MemoryStore } from "../../adapters/memory/store.ts";
import { UserError } from "../../core/errors.ts";
import { isKind, type Kind, type KubeObject } from "../../core/objects.ts";
import type { Cluster } from "../../engine/ports.ts";
import { readDump } from "../../offline/files/dump.ts";
import { readOnly } from "../../views/truth/question.ts";
import type { ClusterFlags, PartFlags, StoreFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { connect } from "../wiring/connect.ts";
import type { ServiceFlags } from "../wiring/services.ts";
import { loadSystems } from "../wiring/services.ts";
import { type OpenStore, openStore, openStoreOrEmpty } from "../wiring/store.ts";

export interface InvokeFlags extends ClusterFlags, StoreFlags, PartFlags, ServiceFlags {
  readonly event?: string;
  readonly sample?: boolean;
  readonly now?: number;
  readonly filename?: string[];
  readonly output: "text" | "json";
}

export interface Source {
  readonly cluster: Cluster;
  namespaceOf(kind: Kind, name: string): string;
}

export async function openSource(flags: InvokeFlags, { watchable = false } = {}): Promise<Source> {
  if (!flags.filename) {
    const { cluster, connection } = await connect(flags);
    return { cluster, namespaceOf: () => flags.namespace ?? connection.namespace };
  }
  const { objects, warnings, complete } = await readDump(flags.filename, { systems: await loadSystems({}) });
  if (!complete) process.exitCode = 2;
  for (const warning of warnings) say("warn", warning);
  return {
    cluster: watchable ? served(objects) : new SnapshotCluster(objects),
    namespaceOf: (kind, name) => flags.namespace ?? onlyNamespace(objects, kind, name),
  };
}

function served(objects: readonly KubeObject[]): Cluster {
  const cluster = new MemoryCluster();
  for (const object of objects) cluster.apply(object);
  return cluster;
}

/** Files have no current namespace, but a name that occurs once needs none. */
function onlyNamespace(objects: readonly KubeObject[], kind: Kind, name: string): string {
  const found = objects.filter((object) => isKind(object, kind) && object.metadata.name === name);
  if (found.length <= 1) return found[0]?.metadata.namespace ?? "default";
  throw new UserError(`${found.length} namespaces have a ${kind.kind} named ${name}. Choose one with -n.`);
}

export async function openInvokeStore(flags: InvokeFlags): Promise<Pick<OpenStore, "store" | "close">> {
  if (flags.filename && !flags.state && !flags.table) return { store: new MemoryStore(), close: async () => {} };
  if (flags.write && !flags.filename) return openStore(flags, "write");
  const { store, close, missing } = await openStoreOrEmpty(flags);
  if (missing && (flags.state || missing.hubs.length > 0)) say("warn", missing.message);
  // The plan still rests on the stored history and checkpoints.
  return { store: readOnly(store), close };
}
