import { cleanVerdict } from "../../../core/credentials.ts";
import { UserError } from "../../../core/errors.ts";
import { APPROVAL, approvalName, choicesAmong } from "../../../core/milestones.ts";
import { describe, refOf, refTo } from "../../../core/objects.ts";
import type { Finding } from "../../../core/plan.ts";
import type { Verdict } from "../../../core/verdict.ts";
import { stamped } from "../conditions.ts";
import type { RunEvidence } from "../run/evidence.ts";
import { gatherEvidence } from "../run/judge.ts";
import { approvalsOf } from "../run/milestones.ts";
import { runSchema } from "../run/schema.ts";
import { runVerdict } from "../run/verdict.ts";
import type { ApprovalRequest, ApprovalResult, Decision, Hub } from "./procedure.ts";
import { PART, readSubject, scopeOf } from "./subject.ts";

interface ApprovalInputs {
  readonly asked: ApprovalRequest;
  readonly evidence: RunEvidence;
  readonly nowMs: number;
}

export async function gatherApproval(asked: ApprovalRequest, { reader, nowMs }: Hub): Promise<ApprovalInputs> {
  const run = await readSubject(reader, asked, runSchema);
  return { asked, nowMs, evidence: await gatherEvidence(scopeOf(asked), run, reader, { nowMs }) };
}

export function decideApproval({ asked, evidence, nowMs }: ApprovalInputs): Decision<ApprovalResult> {
  const run = refOf(evidence.run.raw);
  const { health, state, message: doing } = cleanVerdict(runVerdict(evidence, { nowMs }) as Verdict);
  const [name, approvals] = [approvalName(asked), approvalsOf(evidence)];
  const approval = approvals.get(name);
  if (!approval && approvals.size > 0) {
    const { choices, isAmbiguous } = choicesAmong(
      [...approvals.keys()].filter((it) => it !== APPROVAL),
      name,
    );
    const flags = choices.map((choice) => choice.slice(APPROVAL.length + 1)).join(", or ");
    throw new UserError(`${describe(run)} has ${isAmbiguous ? "more than one" : "no such"} approval. Give ${flags}.`);
  }
  const kind = scopeOf(asked).request;
  if (!approval || !(approval.pending || approval.isPassed)) {
    const where = approval ? ` ${approval.when} stage ${approval.stage.stageName}` : "";
    const blind = evidence.unreadable ? ` that can be seen (${evidence.unreadable})` : "";
    throw new UserError(`${describe(run)} waits for no approval${where}${blind}. ${state}: ${doing}`);
  }
  const { stage, when, requestName, pending: request } = approval;
  const ref = refTo(kind, { namespace: run.namespace, name: requestName });
  const result = { run, request: ref, stage: stage.stageName, when, changed: request !== undefined };
  const findings: Finding[] = health === "failed" ? [{ level: "warn", message: `The run is not well: ${doing}` }] : [];
  if (!request) return { writes: [], findings, result };
  const statement = { type: "Approved", status: "True", reason: "Approved", message: asked.message ?? "" };
  const conditions = { Approved: stamped(statement, { generation: request.metadata.generation, nowMs }) };
  return {
    writes: [{ verb: "update", part: PART, kind, object: request.raw, section: "status", conditions }],
    findings,
    result,
  };
}
