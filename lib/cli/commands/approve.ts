import { Command } from "commander";
import type { ApprovalChoice } from "../../core/milestones.ts";
import { withApprovalFlags } from "../flags/approval.ts";
import { examples, withClusterFlags } from "../flags/options.ts";
import { formatOption } from "../print/output.ts";
import { asArgument, runStep, type StepFlags } from "../wiring/release-steps.ts";

interface ApproveFlags extends StepFlags, ApprovalChoice {
  readonly message?: string;
}

export function approveCommand(): Command {
  const command = new Command("approve")
    .summary("approve what a staged run waits for")
    .description(
      "Give one approval of the run. If the run has more than one, say which, so that a retry cannot give the next. " +
        "One that has been given is a success that changes nothing. One that the run has not reached exits 2. " +
        "Changes the cluster, with your own credentials.",
    )
    .argument("<kind/name>", "the run")
    .option("--message <text>", "why, to be kept on the request")
    .addOption(formatOption())
    .addHelpText("after", examples('rollcall approve csur/web-42 --stage canary --message "smoke tests passed"'))
    .action(approve);
  return withClusterFlags(withApprovalFlags(command));
}

function approve(run: string, flags: ApproveFlags): Promise<void> {
  const { message, stage, before, after } = flags;
  return runStep("approve", run, flags, { message, stage, before, after }, ({ request, changed }) => [
    `${asArgument(request)} ${changed ? "approved" : "unchanged: the run no longer waits for it"}`,
  ]);
}
