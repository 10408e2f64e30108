// One object that is waited for, and what earlier looks have shown of it.
import { UserError } from "../../core/errors.ts";
import type { Judge } from "../../core/judge.ts";
import { describe, type KubeObject, pathOf, refOf, refTo } from "../../core/objects.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { failedWith } from "../../engine/ports.ts";
import { assessmentOf } from "../status/assess.ts";
import type { Assessment } from "../status/assessment.ts";
import { findNamed } from "../truth/kinds.ts";
import { judgeOnce, judgeReader, type Question } from "../truth/question.ts";
import { FailureWatch } from "./failure-watch.ts";
import { carries, type Gate, throughGate } from "./gate.ts";

const DELETED: Verdict = { ...plainVerdict("failed", "Deleted", "it has been deleted"), final: true };

export type Look = Omit<Question, "systems"> & { readonly hub: string };

export class Awaited {
  #lastSeen: KubeObject | undefined;
  #hasShownCommit = false;
  readonly #failures = new FailureWatch();

  constructor(
    private readonly judge: Judge,
    private readonly name: string,
    private readonly gate: Gate,
  ) {}

  describe(namespace: string | undefined): string {
    const { kind } = this.judge;
    return describe(refTo(kind, { namespace: kind.namespaced ? namespace : undefined, name: this.name }));
  }

  /** Its verdict, through the gate. A child that may not be read makes it unknown, and any other failure is thrown. */
  async look(look: Look): Promise<Assessment> {
    const { judge, gate } = this;
    const seen = this.#lastSeen;
    const object = seen ? await look.source.get(judge.kind, seen.metadata) : await this.#find(look);
    if (!object) return assessmentOf(seen as KubeObject, judge, { verdict: DELETED }, look.hub);
    this.#lastSeen = object;
    const { verdict, problem } = await judgeOnce(judge, object, judgeReader(look.source), look);
    if (verdict && failedWith(problem, "Forbidden"))
      return assessmentOf(object, judge, { verdict: { ...verdict, final: true }, problem }, look.hub);
    if (problem || !verdict) throw problem ?? new Error(`${describe(refOf(object))} has no verdict.`);
    this.#hasShownCommit ||= gate.commit !== undefined && carries(verdict, gate.commit);
    const watched = gate.failFast ? this.#failures.see(verdict) : verdict;
    try {
      return assessmentOf(object, judge, { verdict: throughGate(watched, gate, this.#hasShownCommit) }, look.hub);
    } catch (error) {
      throw error instanceof UserError ? new UserError(`${describe(refOf(object))} ${error.message}`) : error;
    }
  }

  async #find(look: Look): Promise<KubeObject> {
    const found = await findNamed(look, this.judge.kind, this.name, this.judge);
    if (found.length > 1) {
      const names = found.map(({ metadata }) => pathOf(metadata)).join(", ");
      throw new UserError(`${this.describe(look.namespace)} may be any of ${names}. Name one, with -n.`);
    }
    if (found[0]) return found[0];
    throw new UserError(`${this.describe(look.namespace)} does not exist. Check its name, and -n.`);
  }
}
