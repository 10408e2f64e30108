import { Command, Option } from "commander";
import { examples, filesOption, onlyOption, withClusterFlags, withStoreFlags, writeOption } from "../flags/options.ts";
import type { InvokeFlags } from "../invoke/world.ts";
import { withServiceFlags } from "../wiring/services.ts";

export function invokeCommand(): Command {
  const command = new Command("invoke")
    .summary("run a deployed function's handler once, and print its plan")
    .description(
      "Run the handler that is deployed to Lambda once, on an event or for one object, and print its plan. " +
        "Without --write, or with -f, it changes neither the cluster nor the store.",
    )
    .argument("<function>", "a folder of functions/, such as fleet-status")
    .argument("[KIND/NAME]", "the object to recompute")
    .option("--event <file>", "a Lambda event, in place of KIND/NAME")
    .addOption(filesOption())
    .addOption(writeOption())
    .addOption(onlyOption())
    .addOption(new Option("-o, --output <format>", "the format").choices(["text", "json"]).default("text"))
    .addHelpText(
      "after",
      examples(
        "rollcall invoke fleet-status gitrepo/apps -n fleet-default",
        "rollcall invoke rollout-gate --event functions/rollout-gate/event.json -f functions/rollout-gate/objects.yaml",
        "node --inspect-brk dist/rollcall.js invoke rollout-gate deploy/web -n shop    # then set a breakpoint in lib/",
      ),
    )
    .action(async (name: string, object: string | undefined, flags: InvokeFlags) => {
      const { invoke } = await import("../invoke/index.ts");
      await invoke(name, object, flags);
    });
  return withStoreFlags(withClusterFlags(withServiceFlags(command)));
}
