import { Command } from "commander";
import { examples, withClusterFlags } from "../flags/options.ts";
import { say } from "../print/log.ts";
import { formatOption } from "../print/output.ts";
import { changeLines, runStep, type StepFlags, snapshotSummary } from "../wiring/release-steps.ts";

export function snapshotCommand(): Command {
  const command = new Command("snapshot")
    .summary("take a snapshot of what a placement selects")
    .description(
      "Take a resource snapshot of an External placement, and print its index. If nothing has changed, the latest one " +
        "serves. Changes the cluster, with your own credentials.",
    )
    .argument("<kind/name>", "the placement")
    .option("--dry-run", "only show what has been added, changed and removed since the last snapshot")
    .addOption(formatOption())
    .addHelpText("after", examples("rollcall snapshot crp/web --dry-run", "rollcall snapshot rp/cart -n team"))
    .action(snapshot);
  return withClusterFlags(command);
}

function snapshot(placement: string, flags: StepFlags): Promise<void> {
  return runStep("snapshot", placement, flags, {}, (result) => {
    const summary = snapshotSummary(result, flags.dryRun);
    if (flags.dryRun) return [...changeLines(result.changes), summary];
    say("info", summary);
    return [String(result.index)];
  });
}
