// What one of the user's rules says of an object.
import { fieldsOf, wholeNumberOf } from "../../core/conventions/evidence.ts";
import { messageOf } from "../../core/errors.ts";
import { deletion, pauseInSpec, staleness } from "../../core/findings.ts";
import type { KubeObject } from "../../core/objects.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { type Expression, variablesOf, within } from "./expression.ts";

/** For all the expressions of a rule together, on one object. */
const TIME_LIMIT_MS = 500;

export interface Expressions {
  readonly inProgress?: Expression | undefined;
  readonly failed?: Expression | undefined;
  readonly current: Expression;
  readonly message?: Expression | undefined;
}

const OUTCOMES = [
  ["inProgress", "waiting", "InProgress"],
  ["failed", "failed", "Failed"],
  ["current", "ready", "Current"],
] as const;

/** The library's errors go on to draw the expression. */
export function summaryOf(error: unknown): string {
  return messageOf(error).split("\n")[0] ?? "";
}

function hasConditions(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const { conditions } = fieldsOf(value);
  return conditions === undefined ? Object.values(value).some(hasConditions) : Object.keys(conditions ?? {}).length > 0;
}

function evaluate(expressions: Expressions, name: string, object: KubeObject, onStep: (key: string) => void): Verdict {
  const variables = variablesOf(object);
  const lacksConditions = !hasConditions(object.status);
  let isVacuous = false;
  const outcome = OUTCOMES.find(([key]) => {
    const expression = expressions[key];
    if (!expression) return false;
    onStep(key);
    const result = expression.evaluate(variables);
    if (typeof result !== "boolean") throw new Error("it gives neither true nor false");
    // `conditions.filter(…).all(…)` is true of an empty list.
    const { words } = expression;
    const isIdle = result && lacksConditions && words.has("conditions") && (key === "current" || words.has("all"));
    isVacuous ||= isIdle;
    return result && !isIdle;
  });
  if (!outcome && isVacuous)
    return plainVerdict("waiting", "InProgress", `it has no conditions yet, which ${name} reads`);
  onStep("message");
  const said = expressions.message?.evaluate(variables) ?? "";
  if (typeof said !== "string") throw new Error("it gives no string");
  const [key, health, state] = outcome ?? [undefined, "waiting", "InProgress"];
  return plainVerdict(health, state, said || (key ? `${key} is true in ${name}` : `current is false in ${name}`));
}

export function verdictBy(expressions: Expressions, place: string, object: KubeObject): Verdict {
  const halted =
    deletion(object) ??
    pauseInSpec(object) ??
    staleness(object, wholeNumberOf(fieldsOf(object.status).observedGeneration));
  if (halted) return halted;
  const name = `the rule at ${place}`;
  let step = "current";
  try {
    return within(TIME_LIMIT_MS, () =>
      evaluate(expressions, name, object, (key) => {
        step = key;
      }),
    );
  } catch (error) {
    return plainVerdict("unknown", "RuleFailed", `${step} has failed in ${name}: ${summaryOf(error)}`);
  }
}
