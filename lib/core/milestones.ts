// The points on a run's way are named as they are typed after `wait --for`, so that messages can list them.
import { UserError } from "./errors.ts";

/** Which of a run's approvals is meant. */
export interface ApprovalChoice {
  /** The stage of the approval. Needed if the run has more than one. */
  readonly stage?: string | undefined;
  /** The approval before that stage, or the one after it. Needed if the stage has both. */
  readonly before?: boolean | undefined;
  readonly after?: boolean | undefined;
}

export const APPROVAL = "approval";

/** @throws UserError. An empty stage is a pipeline's unset variable, and must not mean "any". */
export function approvalName({ stage, before, after }: ApprovalChoice): string {
  if (stage === "") throw new UserError("--stage is empty. Name the stage of the approval.");
  if ((before || after) && !stage) throw new UserError("--before and --after need --stage.");
  return [APPROVAL, stage && `--stage ${stage}`, before && "--before", after && "--after"].filter(Boolean).join(" ");
}

/** The shortest name of each point, among those that start with `prefix` if there are any. */
export function choicesAmong(names: readonly string[], prefix: string): { choices: string[]; isAmbiguous: boolean } {
  const narrower = names.filter((name) => name.startsWith(`${prefix} `));
  const offered = narrower.length > 0 ? narrower : names;
  const choices = offered.filter((name) => !offered.some((other) => name.startsWith(`${other} `)));
  return { choices, isAmbiguous: narrower.length > 0 };
}
