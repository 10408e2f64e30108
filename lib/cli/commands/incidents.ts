import { Command } from "commander";
import { examples, withStoreFlags } from "../flags/options.ts";
import { pastTime } from "../flags/span.ts";
import { formatOption } from "../print/output.ts";

export function incidentsCommand(): Command {
  const command: Command = new Command("incidents")
    .summary("show what was broken and for how long, or one incident's timeline")
    .description(
      "List the incidents that a running Rollcall has recorded, newest first. With an ID, show that one with its timeline, for a post-mortem. It only reads the store.",
    )
    .argument("[id]", "one incident, by its ID or the ID's last six characters")
    .option("--since <duration|time>", "only those that were still open then, or opened later", pastTime)
    .option("--until <duration|time>", "only those that opened before then", pastTime)
    .option("--open", "only those that are open now")
    .addOption(formatOption("csv", "markdown"))
    .option("--kubeconfig <file>", "the kubeconfig, whose server names the hub unless --cluster-name does")
    .option("--context <name>", "the kubeconfig context")
    .addHelpText(
      "after",
      examples(
        "rollcall incidents --since 24h",
        "rollcall incidents 20260306-031400-7c41ab -o markdown > post-mortem.md",
        "rollcall incidents --since 2026-03-01T00:00:00Z --until 2026-04-01T00:00:00Z -o csv",
      ),
    )
    .action(async (id?: string) => (await import("../history/incidents.ts")).showIncidents(id, command.opts()));
  return withStoreFlags(command);
}
