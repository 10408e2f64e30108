import { UserError } from "../../core/errors.ts";
import { APPROVAL, type ApprovalChoice, approvalName } from "../../core/milestones.ts";
import { parseSelector } from "../../core/selector.ts";
import type { Gate, Threshold } from "./gate.ts";

/** The gate as people write it. */
export interface GateOptions extends ApprovalChoice {
  /** Seven or more digits of the commit that every counted cluster must run. */
  readonly commit?: string | undefined;
  /** Only the clusters with these labels, as for kubectl: `env=prod,tier!=edge`. */
  readonly selector?: string | undefined;
  /** How many of the clusters must be ready: `12`, or `"95%"`, which is rounded up. Default: all. */
  readonly minReady?: number | string | undefined;
  /** Gives up at a failure that could heal, once too few clusters are left to reach `minReady`. */
  readonly failFast?: boolean | undefined;
  /** A point on the way in place of the end, such as a staged run's `approval` or `stage=canary`. */
  readonly for?: string | undefined;
}

function parseCommit(text: string): string {
  // `$(git rev-parse HEAD)` can keep a carriage return.
  const commit = text.trim().toLowerCase();
  if (/^[\da-f]{7,64}$/.test(commit)) return commit;
  throw new UserError(`"${text}" is no commit. Give seven or more of its hexadecimal digits, not a branch or a tag.`);
}

function parseThreshold(given: number | string): Threshold {
  const text = String(given).trim();
  const number = Number.parseFloat(text);
  if (/^\d+$/.test(text) && number > 0) return { count: number };
  if (/^\d+(\.\d+)?%$/.test(text) && number > 0 && number <= 100) return { percent: number };
  throw new UserError(`"${text}" is no least number of ready clusters. Give 1 or more, or a share such as 95%.`);
}

/** An empty value is refused, never ignored: it is a pipeline's unset variable, and would open the gate. */
export function parseGate({ commit, selector, minReady, failFast, for: point, ...choice }: GateOptions): Gate {
  const approval = approvalName(choice);
  if (approval !== APPROVAL && point !== APPROVAL) throw new UserError("--stage goes with --for approval.");
  const milestone = point === APPROVAL ? approval : point;
  if (milestone === "") throw new UserError("--for is empty. Name a point on the way, such as approval.");
  if (milestone && [commit, selector, minReady].some((option) => option !== undefined)) {
    throw new UserError("--for does not count clusters. Leave out --commit, -l and --min-ready.");
  }
  return {
    commit: commit === undefined ? undefined : parseCommit(commit),
    selector: selector === undefined ? undefined : parseSelector(selector),
    minReady: minReady === undefined ? undefined : parseThreshold(minReady),
    failFast,
    milestone,
  };
}
