import { Command, Option } from "commander";
import { age, examples } from "../flags/options.ts";
import type { StatusFlags } from "../flags/status.ts";
import { formatOption } from "../print/output.ts";
import { withInspectFlags } from "../wiring/inspect.ts";
import { allKindsOption, kindsOption, rulesOption } from "../wiring/services.ts";

export function statusCommand(): Command {
  const command = new Command("status")
    .summary("show what is not ready, where and why")
    .description("Judge a cluster or a dump, and show what is not ready, worst first. Changes nothing.")
    .argument("[KIND[/NAME]]", "one kind or one object, of any kind, ready or not (default: all that is not ready)")
    .addOption(
      new Option("--by <what>", "one entry for each object, or for each cause")
        .choices(["object", "cause"])
        .default("object"),
    )
    .option("--cluster <name>", "only what concerns this downstream cluster")
    .option("-l, --selector <labels>", "only the downstream clusters, and other objects, with these labels")
    .option("--since <duration>", "only the causes that began in this time", age)
    .addOption(
      new Option("-w, --watch", "print again whenever something changes").conflicts([
        "filename",
        "now",
        "contexts",
        "allContexts",
        "exitCode",
      ]),
    )
    .option("--quirks", "say that a stored status disagrees also where it is only in the stock controller's wording")
    .option("--exit-code", "exit 1 unless all is ready")
    .addOption(kindsOption())
    .addOption(allKindsOption())
    .addOption(rulesOption())
    .addOption(formatOption("wide", "csv"))
    .addHelpText(
      "after",
      examples(
        "rollcall status -A",
        "rollcall status -A --by cause --since 1h",
        "rollcall status gitrepo/shop -n fleet-default --cluster edge-12",
        "rollcall status clusters -l env=prod --exit-code",
        "rollcall status certificates -A",
        "rollcall status -n shop --all-kinds --rules rules.yaml",
        "rollcall status -f must-gather/",
      ),
    )
    .action(async (target: string | undefined, flags: StatusFlags) => {
      const { showStatus, watchStatus } = await import("../print/status-show.ts");
      await (flags.watch ? watchStatus : showStatus)(target, flags);
    });
  return withInspectFlags(command);
}
