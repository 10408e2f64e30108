import { Command, Option } from "commander";
import {
  examples,
  filesOption,
  nowOption,
  onlyOption,
  withClusterFlags,
  withStoreFlags,
  writeOption,
} from "../flags/options.ts";
import type { InvokeFlags } from "../invoke/world.ts";
import { rulesOption, withServiceFlags } from "../wiring/services.ts";

export function invokeCommand(): Command {
  const command = new Command("invoke")
    .summary("run a deployed function's handler once, and print its plan")
    .description(
      "Run the handler that is deployed to Lambda once, on an event or for one object, and print its plan. " +
        "Without --write, or with -f, it changes neither the cluster nor the store.",
    )
    .argument(
      "<function>",
      "fleet-status, control-plane-version, placement-status, update-run, rollout-gate, verdicts or watcher",
    )
    .argument("[KIND/NAME]", "the object to recompute")
    .option(
      "--event <file>",
      "in place of KIND/NAME: a Lambda event, a file of --record-events, or the output of aws sqs receive-message or aws logs filter-log-events",
    )
    .addOption(
      new Option("--sample", "use the sample event and objects that come with Rollcall").conflicts([
        "event",
        "filename",
      ]),
    )
    .addOption(nowOption())
    .addOption(filesOption())
    .addOption(writeOption())
    .addOption(onlyOption())
    .addOption(rulesOption())
    .addOption(new Option("-o, --output <format>", "the format").choices(["text", "json"]).default("text"))
    .addHelpText(
      "after",
      examples(
        "rollcall invoke fleet-status gitrepo/apps -n fleet-default",
        "rollcall invoke rollout-gate --sample",
        "rollcall invoke fleet-status --event events.jsonl -f dump.yaml --now 2026-03-06T12:00:00Z",
        "node --inspect-brk dist/rollcall.js invoke rollout-gate deploy/web -n shop    # then set a breakpoint in lib/",
      ),
    )
    .action(async (name: string, object: string | undefined, flags: InvokeFlags) => {
      const { invoke } = await import("../invoke/index.ts");
      await invoke(name, object, flags);
    });
  return withStoreFlags(withClusterFlags(withServiceFlags(command)));
}
