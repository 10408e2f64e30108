import { Command } from "commander";
import { senderName } from "../../adapters/aws/sender.ts";
import { systemClock as clock, DEFAULT_RESYNC_MS } from "../../engine/clock.ts";
import { processHolder } from "../../process/lifetime.ts";
import { type KeeperFlags, keeperSettings, withKeeperFlags } from "../flags/journal.ts";
import { examples, resyncOption } from "../flags/options.ts";
import { type Role, runOnSqs, type SqsConnections, type SqsFlags, withSqsFlags } from "../wiring/sqs-process.ts";

interface WatchFlags extends SqsFlags, KeeperFlags {
  readonly resync: number;
}

export function watchCommand(): Command {
  const command = new Command("watch")
    .summary("send a cluster's changes to the functions' SQS queues")
    .description("Run the watcher against SQS and DynamoDB. Start any number: one is active, the others stand by.")
    .addOption(resyncOption(DEFAULT_RESYNC_MS))
    .addHelpText("after", examples("rollcall watch --table rollcall-prod --cluster-name hub --health 8080"))
    .action((flags: WatchFlags) => runOnSqs(flags, (connections) => watcher(connections, flags)));
  return withSqsFlags(withKeeperFlags(command), "only targets in this namespace (default: all)");
}

async function watcher(connections: SqsConnections, flags: WatchFlags): Promise<Role> {
  const { namespace, resync: resyncMs } = flags;
  const { createSqsQueue } = await import("../../adapters/aws/sqs-queue.ts");
  const { watcherIsReady } = await import("../../process/readiness.ts");
  const { runWatcher } = await import("../../engine/watcher/watcher.ts");
  const journal = { ...(await keeperSettings(flags)), hub: flags.clusterName, onRoll: connections.metrics?.onRoll };
  const holder = processHolder();
  const queue = createSqsQueue({
    sender: senderName(flags.table, flags.clusterName),
    client: connections.sqs,
    prefix: connections.prefix,
    clock,
  });
  return {
    run: () =>
      runWatcher({
        ...connections,
        systems: [...connections.queues.keys()],
        queue,
        clock,
        holder,
        namespace,
        resyncMs,
        journal,
      }),
    isReady: () => watcherIsReady(connections.store, holder, clock),
  };
}
