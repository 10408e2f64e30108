import { Command, InvalidArgumentError } from "commander";
import { onlyFrom, senderName } from "../../adapters/aws/sender.ts";
import { UserError } from "../../core/errors.ts";
import { systemClock as clock } from "../../engine/clock.ts";
import { describeSelection } from "../../engine/selection.ts";
import { silentAfterOption } from "../flags/inspect.ts";
import { examples, writeOption } from "../flags/options.ts";
import { openRecorder, type RecordFlags, recordOption } from "../wiring/event-recorder.ts";
import { withServiceFlags } from "../wiring/services.ts";
import { type Role, runOnSqs, type SqsConnections, type SqsFlags, withSqsFlags } from "../wiring/sqs-process.ts";

interface WorkFlags extends SqsFlags, RecordFlags {
  readonly concurrency: number;
  readonly silentAfter: number;
}

const MAX_CONCURRENCY = 50;

function concurrency(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_CONCURRENCY) return Number(text);
  throw new InvalidArgumentError(`Give a number from 1 to ${MAX_CONCURRENCY}.`);
}

export function workCommand(): Command {
  const command = new Command("work")
    .summary("run the functions on their SQS queues")
    .description(
      "Do what Lambda does, in a process. Start any number, with the same --only and --write for each function's " +
        "parts. Without --write it only logs what it would change.",
    )
    .addOption(writeOption())
    .option("--concurrency <n>", "batches in work at once, for each function", concurrency, 5)
    .addOption(silentAfterOption())
    .addOption(recordOption())
    .addHelpText("after", examples("rollcall work --table rollcall-prod --cluster-name hub --write=bundle,gitrepo"))
    .action(async (flags: WorkFlags) => {
      if (flags.namespace) throw new UserError("A worker takes whatever is queued. Give -n to rollcall watch instead.");
      await runOnSqs(flags, (connections) => workers(connections, flags));
    });
  return withSqsFlags(withServiceFlags(command), "not for workers: give it to rollcall watch");
}

async function workers(connections: SqsConnections, flags: WorkFlags): Promise<Role> {
  const { consume } = await import("../../adapters/aws/sqs-consumer.ts");
  const { Outages } = await import("../../engine/outages.ts");
  const { createWorker } = await import("../../engine/worker.ts");
  const { queues, selection, sqs: client, report, metrics, signal } = connections;
  const journal = { hub: flags.clusterName, silentAfterMs: flags.silentAfter };
  const record = openRecorder(flags, report);
  const outages = new Outages("the worker", report);
  return {
    async run() {
      report({ level: "info", event: "watching", message: describeSelection(selection) });
      const consumers = [...queues].flatMap(([system, url]) => {
        const work = createWorker({ ...connections, system, clock, journal, onOutcome: metrics?.onOutcome });
        const handle = onlyFrom(senderName(flags.table, flags.clusterName), system.name, report, (batch) => {
          record?.(system.name, batch);
          return work(batch);
        });
        const polled = (problem?: string): void => (problem ? outages.failed(url, problem) : outages.recovered(url));
        return Array.from({ length: flags.concurrency }, () => consume({ client, url, clock, signal, handle, polled }));
      });
      await Promise.all(consumers);
    },
    isReady: async () => outages.problem === undefined,
  };
}
