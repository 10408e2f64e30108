// What Rollcall and the writer that it has yielded to each make of an object. One of the two is wrong.
import { UserError } from "../../core/errors.ts";
import { describe, groupKindOf, keyOf, refOf, type Target } from "../../core/objects.ts";
import { someOf } from "../../core/words.ts";
import { differencesOf, isStale, type MarkedDifference } from "../diff/differences.ts";
import { kindsOf } from "../truth/kinds.ts";
import type { Question } from "../truth/question.ts";
import { findTruth } from "../truth/truth.ts";

const LONGEST_VALUE = 80;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

function isCount({ stored, actual }: MarkedDifference): boolean {
  return typeof (stored ?? actual) === "number";
}

/** A sentence with the values as they are now, counts first. Empty for a kind that no system here knows. */
export async function bothValues(question: Question, target: Target): Promise<string> {
  const kind = question.systems.flatMap(kindsOf).find((candidate) => groupKindOf(candidate) === groupKindOf(target));
  if (!kind) return "";
  try {
    const { subjects } = await findTruth({
      ...question,
      namespace: target.namespace,
      named: { kind, name: target.name },
    });
    const subject = subjects.find(({ stored }) => keyOf(refOf(stored)) === keyOf(target));
    if (!subject || subject.problem) throw new UserError(subject?.problem ?? "it was not found");
    const values = (await differencesOf(subject))
      .filter(isStale)
      .toSorted((a, b) => Number(isCount(b)) - Number(isCount(a)))
      .map(({ path, stored, actual }) => `${path} is ${shown(stored)} where Rollcall has ${shown(actual)}`);
    return values.length > 0
      ? `On ${describe(target)}, ${someOf(values, 3)}.`
      : `On ${describe(target)} they now agree.`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return `The values of ${describe(target)} could not be compared: ${error.message}`;
  }
}
