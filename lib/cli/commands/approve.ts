import { Command } from "commander";
import { examples, withClusterFlags } from "../flags/options.ts";
import { formatOption } from "../print/output.ts";
import { asArgument, runStep, type StepFlags } from "../wiring/release-steps.ts";

interface ApproveFlags extends StepFlags {
  readonly message?: string;
}

export function approveCommand(): Command {
  const command = new Command("approve")
    .summary("approve what a staged run waits for")
    .description(
      "Approve the request that the run now waits for. With none pending it exits 2 and says what the run is doing. " +
        "Changes the cluster, with your own credentials.",
    )
    .argument("<kind/name>", "the run")
    .option("--message <text>", "why, to be kept on the request")
    .addOption(formatOption())
    .addHelpText("after", examples('rollcall approve csur/web-42 --message "smoke tests passed"'))
    .action(approve);
  return withClusterFlags(command);
}

function approve(run: string, flags: ApproveFlags): Promise<void> {
  return runStep("approve", run, flags, { message: flags.message }, ({ request }) => [
    `${asArgument(request)} approved`,
  ]);
}
