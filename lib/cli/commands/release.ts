import { Command, InvalidArgumentError } from "commander";
import { describe } from "../../core/objects.ts";
import { someOf } from "../../core/words.ts";
import type { ReleaseResult } from "../../systems/commands.ts";
import { examples, withClusterFlags } from "../flags/options.ts";
import { printable, say } from "../print/log.ts";
import { formatOption } from "../print/output.ts";
import { asArgument, changeLines, runStep, type StepFlags, snapshotSummary } from "../wiring/release-steps.ts";

interface ReleaseFlags extends StepFlags {
  readonly strategy: string;
  readonly name?: string;
  readonly index?: number;
}

const NAMED_CLUSTERS = 10;

function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a snapshot's index, such as 0 or 41.");
}

export function releaseCommand(): Command {
  const command = new Command("release")
    .summary("take a snapshot and start a staged run of it")
    .description(
      "Check that a run can begin, take a snapshot of the placement, create a run that is pinned to it, and print the " +
        "run's name. Changes the cluster, with your own credentials.",
    )
    .argument("<kind/name>", "the placement")
    .requiredOption("--strategy <name>", "the staged update strategy")
    .option("--name <name>", "the run's name (default: the placement's, with the next free number)")
    .option("--index <n>", "release this earlier snapshot instead of taking one: a rollback", wholeNumber)
    .option("--dry-run", "only check, and show the changes and the stages")
    .addOption(formatOption())
    .addHelpText(
      "after",
      examples(
        "rollcall release crp/web --strategy canary-first --name web-42",
        "rollcall release rp/cart -n team --strategy all-at-once --index 7",
      ),
    )
    .action(release);
  return withClusterFlags(command);
}

function story({ run, created, snapshot, stages = [] }: ReleaseResult, dryRun: boolean | undefined): string[] {
  return [
    snapshotSummary(snapshot, dryRun),
    created ? `${dryRun ? "Would create" : "Created"} ${describe(run)}.` : `${describe(run)} is already this release.`,
    ...stages.map(({ name, clusters }) => `  stage ${name}: ${someOf(clusters, NAMED_CLUSTERS) || "no clusters"}`),
  ];
}

function release(placement: string, flags: ReleaseFlags): Promise<void> {
  const { strategy, name: runName, index, dryRun } = flags;
  return runStep("release", placement, flags, { strategy, runName, index }, (result) => {
    const lines = story(result, dryRun);
    if (dryRun) return [...changeLines(result.snapshot.changes), ...lines.map(printable)];
    for (const line of lines) say("info", line);
    return [asArgument(result.run)];
  });
}
