import { type Command, Option } from "commander";

/** The flags of an `ApprovalChoice`. */
export function withApprovalFlags(command: Command): Command {
  return command
    .option("--stage <name>", "the stage of the approval; needed if the run has more than one")
    .addOption(new Option("--before", "the approval before that stage, if it has two").conflicts("after"))
    .option("--after", "the approval after that stage, if it has two");
}
