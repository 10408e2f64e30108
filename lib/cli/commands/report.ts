import { resolve } from "node:path";
import { Command } from "commander";
import { examples } from "../flags/options.ts";
import { formatOption, printJson, printLines, style } from "../print/output.ts";
import { type InspectFlags, inspect, withInspectFlags } from "../wiring/inspect.ts";
import { allKindsOption, kindsOption, rulesOption } from "../wiring/services.ts";

interface ReportFlags extends InspectFlags {
  readonly out: string;
  readonly output: "text" | "json";
}

export function reportCommand(): Command {
  const command = new Command("report")
    .summary("write the state of the fleet as one HTML page")
    .description("Write one self-contained page, which uses no network, and print its path. Changes nothing else.")
    .requiredOption("--out <file>", "the page to write")
    .addOption(formatOption())
    .addHelpText(
      "after",
      examples(
        "rollcall report -A --out fleet.html",
        "rollcall report -f must-gather.tgz --out dump.html",
        "rollcall report --contexts east,west --out hubs.html",
      ),
    )
    .action(report);
  return withPageFlags(command);
}

/** What the page shows, whether it is saved or served. */
export function withPageFlags(command: Command): Command {
  return withInspectFlags(command.addOption(kindsOption()).addOption(allKindsOption()).addOption(rulesOption()));
}

async function report(flags: ReportFlags): Promise<void> {
  const { checkDestination, writeReport } = await import("../../views/report/index.ts");
  const { hubPage } = await import("../../views/report/hub.ts");
  const file = resolve(flags.out);
  await checkDestination(file);
  const [hubs, summary] = await inspect(flags, undefined, hubPage);
  const failures = summary.hubs.flatMap(({ hub, error }) => (error ? { name: hub, error } : []));
  await writeReport(file, { hubs, failures });
  await (flags.output === "json" ? printJson({ ...summary, file }) : printLines([style.plain(file)]));
}
