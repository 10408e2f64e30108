import { Command } from "commander";
import { DEFAULT_RESYNC_MS, systemClock } from "../../engine/clock.ts";
import { describeSelection, select, selectedParts } from "../../engine/selection.ts";
import { holderIsGone, processHolder, stopSignal } from "../../process/lifetime.ts";
import { keepHeapSmall } from "../../process/v8-settings.ts";
import { silentAfterOption } from "../flags/inspect.ts";
import { type KeeperFlags, keeperSettings, withKeeperFlags } from "../flags/journal.ts";
import {
  type ClusterFlags,
  examples,
  onlyOption,
  type PartFlags,
  resyncOption,
  type StoreFlags,
  withClusterFlags,
  withStoreFlags,
  writeOption,
} from "../flags/options.ts";
import { connect } from "../wiring/connect.ts";
import { openRecorder, type RecordFlags, recordOption } from "../wiring/event-recorder.ts";
import { type MonitoringFlags, monitor, openLog, withMonitoringFlags } from "../wiring/monitoring.ts";
import { kindsOption, loadSystems, rulesOption, type ServiceFlags, withServiceFlags } from "../wiring/services.ts";
import { openStore } from "../wiring/store.ts";

interface RunFlags
  extends ClusterFlags,
    StoreFlags,
    PartFlags,
    ServiceFlags,
    KeeperFlags,
    MonitoringFlags,
    RecordFlags {
  readonly resync: number;
  readonly silentAfter: number;
}

export function runCommand(): Command {
  const command = new Command("run")
    .summary("watch a cluster and keep its status true")
    .description(
      "Run the watcher and every function in this process. Without --write it changes nothing in the cluster, and still keeps the journal, incidents, metrics and events.",
    )
    .addOption(writeOption())
    .addOption(onlyOption())
    .addOption(kindsOption())
    .addOption(rulesOption())
    .addOption(resyncOption(DEFAULT_RESYNC_MS))
    .addOption(silentAfterOption())
    .addOption(recordOption())
    .addHelpText(
      "after",
      examples(
        "rollcall run",
        "rollcall run --alert slack=https://hooks.slack.com/services/…",
        "rollcall run --health 8080 --notify https://hooks.example.com/fleet",
        "rollcall run --write=bundle,gitrepo",
        "rollcall run --kinds certificates,jobs --rules rules.yaml",
        "rollcall run --only rollout-gate --write -n shop",
      ),
    )
    .action(run);
  withMonitoringFlags(withKeeperFlags(command));
  return withStoreFlags(withClusterFlags(withServiceFlags(command), "only targets in this namespace (default: all)"));
}

async function run(flags: RunFlags): Promise<void> {
  keepHeapSmall();
  const signal = stopSignal();
  const log = await openLog(flags);
  const say = (message: string): void => log({ level: "info", event: "watching", message });
  const keeper = await keeperSettings(flags);
  const { cluster, connection } = await connect(flags);
  const { preflight } = await import("../../process/preflight.ts");
  const { runPipeline } = await import("../../process/pipeline.ts");
  const { watcherIsReady } = await import("../../process/readiness.ts");
  const { store, close, isFull, clusterName: hub } = await openStore(flags, "run");
  try {
    const systems = await loadSystems(flags, { store });
    const selection = select(systems, flags);
    const { namespace, resync: resyncMs } = flags;
    await preflight(cluster, systems, selection, namespace);
    const running = systems.filter((system) => selectedParts(system, selection).length > 0);
    const { report, metrics, during } = await monitor(flags, log, hub, running);
    const holder = processHolder();
    const work = (): Promise<void> => {
      say(`${connection.context} (${connection.server}): ${describeSelection(selection)}`);
      for (const { name } of keeper.incidents?.sinks ?? []) say(`sending alerts to ${name}`);
      if (keeper.sink) say(`sending events to ${keeper.sink.name}`);
      return runPipeline({
        systems,
        selection,
        cluster,
        store,
        clock: systemClock,
        report,
        namespace,
        resyncMs,
        signal,
        holder,
        isGone: holderIsGone,
        journal: { ...keeper, hub, silentAfterMs: flags.silentAfter, onRoll: metrics?.onRoll },
        onOutcome: metrics?.onOutcome,
        onBatch: openRecorder(flags, report),
        onBacklog: metrics?.onBacklog,
      });
    };
    await during(work, async () => !isFull?.() && watcherIsReady(store, holder, systemClock));
  } finally {
    await close();
  }
  say("stopped");
}
