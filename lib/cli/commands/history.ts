import { Command, Option } from "commander";
import { examples, withClusterFlags, withStoreFlags } from "../flags/options.ts";
import { pastTime } from "../flags/span.ts";
import { formatOption } from "../print/output.ts";
import { withServiceFlags } from "../wiring/services.ts";

export function historyCommand(): Command {
  const actions = (): Promise<typeof import("../history/actions.ts")> => import("../history/actions.ts");
  const transfer = (): Promise<typeof import("../history/transfer.ts")> => import("../history/transfer.ts");
  const command: Command = new Command("history")
    .summary("show what changed, why and for how long, and which versions ran")
    .description("Show the journal, or a kind's archive of versions, newest first. It also works for deleted objects.")
    .argument("[kind[/name]]", "one object, or all of a kind (default: every kind)")
    .addOption(formatOption("csv", "markdown"))
    .option("-A, --all-namespaces", "in every namespace")
    .option("--since <duration|time>", "only from then on", pastTime)
    .option("--until <duration|time>", "only up to then", pastTime)
    .addOption(
      new Option("--at <duration|time>", "how every object stood then")
        .argParser(pastTime)
        .conflicts(["since", "until", "summary", "flapping", "commits"]),
    )
    .addOption(
      new Option(
        "--summary",
        "for each source: its releases and incidents, how long both took, and its worst clusters",
      ).conflicts(["flapping", "commits"]),
    )
    .addOption(new Option("--flapping", "rank objects by how often they changed").conflicts("commits"))
    .option("--commits", "each commit's time to 50%, 95% and all of its clusters")
    .option("--changes", "the journal, of a kind that would show its versions")
    .option("--id <id>", "the id of an earlier object of this name, as its versions list it")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      "after",
      examples(
        "rollcall history gitrepo/apps -n fleet-default",
        "rollcall history -A --since 12h",
        "rollcall history -A --since 7d --flapping",
        "rollcall history -A --at 2026-03-06T03:15:00Z",
        "rollcall history -A --summary --since 30d -o markdown",
        "rollcall history hc/dune -n clusters",
        "rollcall history hc -A -o csv",
        "rollcall history export > history.json",
        "rollcall history import history.json --table rollcall --cluster-name prod",
      ),
    )
    .action(async (object?: string) => (await actions()).show(object, command.opts()));
  command
    .command("export")
    .description("print the archive, the journal and the incidents as JSON, for a backup or a move")
    .argument("[kind/name]", "only this object (default: all, in every namespace)")
    .action(async (object?: string) => (await transfer()).exportAll(object, command.opts()));
  command
    .command("import")
    .description("add an export to the store; importing it again changes nothing")
    .argument("<file>", "the export, or - for standard input")
    .action(async (file: string) => (await transfer()).importAll(file, command.opts()));
  command
    .command("unsent")
    .description("show the events that wait for each sink, or drop or redirect them")
    .addOption(
      new Option("--drop <sink>", "drop the events of this sink, and keep no more for it").conflicts("redirect"),
    )
    .option("--redirect <sink>", "give the events of this former sink to the present one")
    .action(async (_, unsent: Command) =>
      (await import("../history/unsent.ts")).manageUnsent(unsent.optsWithGlobals()),
    );
  // Subcommands are made before the program hands its settings down.
  for (const subcommand of command.commands) subcommand.exitOverride();
  return withStoreFlags(withClusterFlags(withServiceFlags(command)));
}
