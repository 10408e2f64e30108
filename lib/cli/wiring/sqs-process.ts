// What `watch` and `work` share: their flags, their connections, and their life until a signal.
import type { SQSClient } from "@aws-sdk/client-sqs";
import type { Command } from "commander";
import type { Metrics } from "../../adapters/prometheus/metrics.ts";
import type { System } from "../../core/system.ts";
import { systemClock as clock } from "../../engine/clock.ts";
import type { Cluster, Reporter, Store } from "../../engine/ports.ts";
import { type Selection, select, selectedParts } from "../../engine/selection.ts";
import { childOf } from "../../engine/signals.ts";
import { stopSignal } from "../../process/lifetime.ts";
import { keepHeapSmall } from "../../process/v8-settings.ts";
import { type ClusterFlags, onlyOption, type PartFlags, withClusterFlags } from "../flags/options.ts";
import { connect } from "./connect.ts";
import { type MonitoringFlags, monitor, openLog, withMonitoringFlags } from "./monitoring.ts";
import { kindsOption, loadSystems, rulesOption, type ServiceFlags } from "./services.ts";
import { openStore } from "./store.ts";

export interface SqsFlags extends ClusterFlags, PartFlags, ServiceFlags, MonitoringFlags {
  readonly table: string;
  readonly clusterName: string;
  readonly queuePrefix?: string;
}

export interface SqsConnections {
  /** Those with a part that runs, and the URL of each one's queue. */
  readonly queues: ReadonlyMap<System, string>;
  readonly selection: Selection;
  readonly cluster: Cluster;
  readonly store: Store;
  readonly sqs: SQSClient;
  readonly prefix: string;
  readonly report: Reporter;
  readonly metrics: Metrics | undefined;
  readonly signal: AbortSignal;
}

export interface Role {
  /** Resolves after the signal has fired. */
  run(): Promise<void>;
  isReady(): Promise<boolean>;
}

export function withSqsFlags(command: Command, namespaceHelp: string): Command {
  withClusterFlags(command, namespaceHelp)
    .requiredOption("--table <name>", "the DynamoDB table")
    .requiredOption("--cluster-name <name>", "this cluster's name in the table")
    .option("--queue-prefix <name>", "queues are named PREFIX-FUNCTION.fifo (default: the table's name)")
    .addOption(onlyOption())
    .addOption(kindsOption())
    .addOption(rulesOption());
  return withMonitoringFlags(command);
}

/** Fails at once on a wrong cluster, table or queue. Once running, outages are waited out. */
export async function runOnSqs(flags: SqsFlags, roleOf: (connections: SqsConnections) => Promise<Role>): Promise<void> {
  keepHeapSmall();
  const term = childOf(stopSignal());
  const { signal } = term;
  const { cluster } = await connect(flags);
  const { preflight } = await import("../../process/preflight.ts");
  const { createSqsClient, queueUrl } = await import("../../adapters/aws/sqs-queue.ts");
  const { queueName } = await import("../../adapters/aws/names.ts");
  const { claimQueues, keepClaims, sharedStore } = await import("../../adapters/aws/queue-claims.ts");
  const { readLease } = await import("../../engine/watcher/lease.ts");
  const log = await openLog(flags);
  const { store, close } = await openStore(flags, "write");
  const sqs = createSqsClient();
  try {
    const systems = await loadSystems(flags, { store });
    const selection = select(systems, flags);
    const prefix = flags.queuePrefix ?? flags.table;
    await readLease(store);
    const queues = new Map<System, string>();
    for (const system of systems.filter((candidate) => selectedParts(candidate, selection).length > 0)) {
      queues.set(system, await queueUrl(sqs, queueName(prefix, system.name)));
    }
    await preflight(cluster, systems, selection, flags.namespace);
    const names = [...queues.keys()].map(({ name }) => queueName(prefix, name));
    const claimant = { shared: sharedStore(flags.table), clock, clusterName: flags.clusterName, queues: names };
    await claimQueues(claimant);
    const { report, metrics, during } = await monitor(flags, log, flags.clusterName, [...queues.keys()]);
    const role = await roleOf({ queues, selection, cluster, store, sqs, prefix, report, metrics, signal });
    const activities = [during(role.run, role.isReady), keepClaims(claimant, signal)];
    // When either ends, the other is stopped and waited for.
    await Promise.race(activities).finally(() => {
      term.abort();
      return Promise.allSettled(activities);
    });
  } finally {
    sqs.destroy();
    await close();
  }
  log({ level: "info", event: "watching", message: "stopped" });
}
