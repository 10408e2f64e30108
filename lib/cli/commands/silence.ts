import { Command, Option } from "commander";
import { UserError } from "../../core/errors.ts";
import { describe } from "../../core/objects.ts";
import { parseSelector } from "../../core/selector.ts";
import { timestamp } from "../../core/values.ts";
import { SILENCE_ANNOTATION } from "../../engine/incidents/silence.ts";
import { age, type ClusterFlags, examples, instant, withClusterFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { formatOption, printJson, printLines, style } from "../print/output.ts";
import { connect } from "../wiring/connect.ts";
import { withHub } from "../wiring/inspect.ts";
import { loadSystems } from "../wiring/services.ts";

/** A longer one is a slip, and would hide a cluster for good. */
const MAX_SILENCE_MS = 366 * 24 * 3_600_000;

interface SilenceFlags extends ClusterFlags {
  readonly for?: number;
  readonly until?: number;
  readonly lift?: boolean;
  readonly selector?: string;
  readonly allNamespaces?: boolean;
  readonly dryRun?: boolean;
  readonly output: "text" | "json";
}

export function silenceCommand(): Command {
  const command = new Command("silence")
    .summary("keep a cluster or an object out of incidents for a while")
    .description(
      `Set the annotation ${SILENCE_ANNOTATION}. Until then the object counts towards no incident, through any parent, and what is still broken afterwards opens then. Changes the cluster, with your own credentials.`,
    )
    .argument("<kind[/name]>", "one object, or all of a kind")
    .option("-l, --selector <labels>", "only the objects with these labels")
    .option("-A, --all-namespaces", "in every namespace")
    .addOption(new Option("--for <duration>", "how long, from now").argParser(age).conflicts(["until", "lift"]))
    .addOption(new Option("--until <time>", "up to this time").argParser(instant).conflicts("lift"))
    .option("--lift", "end the silence now")
    .option("--dry-run", "name the objects, and change nothing")
    .addOption(formatOption())
    .addHelpText(
      "after",
      examples(
        "rollcall silence cluster/shop-17 -n fleet-default --for 2h",
        "rollcall silence cluster -l region=r3 -A --until 2026-03-07T06:00:00Z",
        "rollcall silence gitrepo/apps -n fleet-default --lift",
      ),
    )
    .action(run);
  return withClusterFlags(command);
}

function endOf({ for: lengthMs, until, lift }: SilenceFlags): string | null {
  if (lift) return null;
  const nowMs = Date.now();
  const endMs = lengthMs === undefined ? until : nowMs + lengthMs;
  if (endMs === undefined)
    throw new UserError("Say how long with --for 2h or --until TIME, or end a silence with --lift.");
  if (endMs <= nowMs) throw new UserError("That silence would be over already. To end one, use --lift.");
  if (endMs > nowMs + MAX_SILENCE_MS) throw new UserError("A silence lasts a year at most.");
  return timestamp(Math.ceil(endMs / 1000) * 1000);
}

async function run(target: string, flags: SilenceFlags): Promise<void> {
  const { silence } = await import("../../views/incidents/silence.ts");
  const { judgeOf } = await import("../../engine/verdicts.ts");
  const { dryRun = false, selector: query } = flags;
  const until = endOf(flags);
  if (query !== undefined && target.includes("/")) throw new UserError("Give a name or -l, not both.");
  // An unset variable in `-l "$LABELS"` would otherwise silence every object of the kind.
  if (query?.trim() === "") throw new UserError("-l is empty. Leave it out to mean every object of the kind.");
  const selector = query === undefined ? undefined : parseSelector(query);
  const { cluster } = await connect(flags);
  const results = await withHub(flags, target, async ({ named, ...question }) => {
    if (!named) return [];
    if (!judgeOf(await loadSystems({}), named.kind)) {
      say("warn", `Rollcall follows ${named.kind.plural} only if --kinds names them. Otherwise this silences nothing.`);
    }
    return silence(question, cluster, { ...named, selector, until, dryRun });
  });
  for (const { error } of results) if (error) say("error", error);
  if (results.some(({ error }) => error)) process.exitCode = 2;
  if (flags.output === "json") return printJson(results.map((result) => ({ ...result, dryRun })));
  const outcome = `${dryRun ? "would be" : "is"} ${until ? `silenced until ${until}` : "no longer silenced"}`;
  const lines = results.flatMap((result) => (result.error ? [] : style.plain(`${describe(result)} ${outcome}`)));
  await printLines(results.length > 0 ? lines : ["Nothing of that was silenced."]);
}
