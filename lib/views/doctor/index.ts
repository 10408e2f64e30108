// Every check, in the order in which one depends on another. None of them changes anything.

import type { NoStore } from "../../adapters/disk/errors.ts";
import type { ApiCluster } from "../../adapters/kube/cluster.ts";
import type { ContextConnection } from "../../adapters/kube/kubeconfig.ts";
import type { Target } from "../../core/objects.ts";
import type { Part, System } from "../../core/system.ts";
import type { Store } from "../../engine/ports.ts";
import { type Selection, selectedParts } from "../../engine/selection.ts";
import { checkAdmission } from "./admission.ts";
import { checkConnection } from "./connection.ts";
import { checkCrds, type Installed } from "./crds.ts";
import { AREAS, type Area, type Diagnosis, failedCheck, ok } from "./diagnosis.ts";
import { checkIncidents } from "./incidents.ts";
import { checkEvents } from "./journal.ts";
import { checkPermissions } from "./permissions.ts";
import { checkTargets, checkWatcher } from "./pipeline.ts";
import { checkTakeover } from "./takeover.ts";
import { checkWriters } from "./writers.ts";
import { bothValues } from "./yields.ts";

export interface DoctorOptions {
  readonly systems: readonly System[];
  readonly selection: Selection;
  /** The parts that the user has asked for by name. */
  readonly named: ReadonlySet<string>;
  readonly namespace: string | undefined;
  /** Absent in local mode. */
  readonly deployment: { readonly table: string; readonly queuePrefix: string } | undefined;
  readonly nowMs: number;
  connect(): Promise<{ cluster: ApiCluster; connection: ContextConnection }>;
  openStore(): Promise<{
    store: Store;
    clusterName: string;
    missing?: NoStore;
    verify?(): Promise<number>;
    close(): Promise<void>;
  }>;
  onProgress(doing: string): void;
}

export type AreaDiagnosis = Diagnosis & { readonly area: Area };

/** Resolves to whether the check found no problem. */
type Check = (area: Area, run: () => Promise<Diagnosis[]>) => Promise<boolean>;

/** Resolves to the cluster, if it could be reached. */
async function examineCluster(options: DoctorOptions, check: Check): Promise<ApiCluster | undefined> {
  const { systems, selection, named, namespace } = options;
  let cluster!: ApiCluster;
  const reached = await check("connection", async () => {
    const connected = await options.connect();
    cluster = connected.cluster;
    return checkConnection(cluster, connected.connection);
  });
  if (!reached) return undefined;

  let installed: Installed[] = [];
  await check("crds", async () => {
    installed = await Promise.all(systems.map((system) => checkCrds(cluster, system, selection, named)));
    return installed.flatMap(({ findings }) => findings);
  });
  const parts = installed.flatMap((system) => system.parts);
  const scope = { selection, namespace, absent: installed.flatMap(({ absent }) => absent) };
  await check("permissions", () => checkPermissions(cluster, parts, scope));
  const isDeployed = options.deployment !== undefined;
  await check("permissions", () => checkAdmission(cluster, parts, { ...scope, isDeployed }));
  let held: readonly Part[] = [];
  await check("takeover", async () => {
    const takeover = await checkTakeover(cluster, parts, options);
    held = takeover.held;
    return takeover.findings;
  });
  const exposed = parts.filter((part) => !held.includes(part));
  await check("writers", () => checkWriters(cluster, exposed, scope));
  return cluster;
}

async function examineStore(options: DoctorOptions, check: Check, source: ApiCluster | undefined): Promise<void> {
  const { systems, deployment, namespace, nowMs, openStore } = options;
  await check("store", async () => {
    const { store, clusterName, missing, verify, close } = await openStore();
    try {
      await verify?.();
      await check("watcher", () => checkWatcher(store, deployment !== undefined, nowMs));
      const compare = source && ((target: Target) => bothValues({ source, store, systems, nowMs }, target));
      await check("targets", () => checkTargets(store, namespace, nowMs, compare));
      await check("events", () => checkEvents(store, nowMs));
      await check("incidents", () => checkIncidents(store, nowMs));
    } finally {
      await close();
    }
    if (missing) {
      const level = missing.hubs.length > 0 ? "warning" : "note";
      return failedCheck(missing).map(({ message, remedy = "" }) => ({ level, message, remedy }));
    }
    return deployment ? [] : [ok(`The state folder can be used; it knows this cluster as ${clusterName}.`)];
  });
}

export async function examine(options: DoctorOptions): Promise<AreaDiagnosis[]> {
  const { systems, selection, deployment } = options;
  const results: AreaDiagnosis[] = [];
  const check: Check = async (area, run) => {
    options.onProgress(`Checking ${area}`);
    const findings = await run().catch(failedCheck);
    results.push(...findings.map((finding) => ({ area, ...finding })));
    return !findings.some(({ level }) => level === "problem");
  };

  const cluster = await examineCluster(options, check);
  if (deployment) {
    const { checkQueues, checkTable } = await import("./aws.ts");
    const functions = systems.filter((system) => selectedParts(system, selection).length > 0).map(({ name }) => name);
    await check("queues", () => checkQueues(deployment.queuePrefix, functions));
    if (await check("store", () => checkTable(deployment.table))) await examineStore(options, check, cluster);
  } else if (cluster) await examineStore(options, check, cluster);
  return AREAS.flatMap((area) => results.filter((result) => result.area === area));
}
