// Reads the user's rules: a YAML list in the shape of Flux's `healthCheckExprs`. Import it only when there are some,
// since CEL and its regular expressions weigh on a cold start.
import { isNode, LineCounter, parseDocument } from "yaml";
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { groupOf } from "../../core/objects.ts";
import type { Rule } from "../../core/rules.ts";
import { firstIssue } from "../../core/schema.ts";
import { compile, type Expression } from "./expression.ts";
import { summaryOf, verdictBy } from "./verdict.ts";

const MAX_LENGTH = 1_000_000;

/** YAML reads a bare `true` as no text, though it is CEL. */
const source = z.union([z.string(), z.boolean().transform(String)], { error: "expected a CEL expression, as text" });
const entry = z.strictObject({
  apiVersion: z.string().regex(/^(?:[a-z\d.-]+\/[^/]+|v\d\w*)$/, "expected GROUP/VERSION, or v1 for the core group"),
  kind: z
    .string()
    .regex(/^(?:[A-Z][A-Za-z\d-]*|[a-z][a-z\d-]*)?$/, "expected a kind, such as Certificate")
    .nullish(),
  current: source,
  inProgress: source.nullish(),
  failed: source.nullish(),
  message: source.nullish(),
});

/** @throws UserError, with `name` and the line. */
export function parseRules(text: string, name: string): Rule[] {
  if (text.length > MAX_LENGTH)
    throw new UserError(`${name} is longer than ${MAX_LENGTH} characters, which no rules need.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const placeAt = (offset = 0): string => `${name}:${Math.max(1, lineCounter.linePos(offset).line)}`;
  const placeOf = (path: readonly PropertyKey[]): string => {
    const node = document.getIn(path, true);
    return isNode(node) || path.length === 0 ? placeAt(isNode(node) ? node.range?.[0] : 0) : placeOf(path.slice(0, -1));
  };
  const [flaw] = document.errors;
  if (flaw) {
    const problem =
      flaw.code === "MULTIPLE_DOCS"
        ? "a second document starts here. Put all rules in one list."
        : `this is not YAML: ${flaw.message}. Quote an expression that holds ": " or starts with "!".`;
    throw new UserError(`${placeAt(flaw.pos[0])}: ${problem}`);
  }
  const [tag] = document.warnings;
  if (tag) throw new UserError(`${placeAt(tag.pos[0])}: ${tag.message}. Quote an expression that starts with "!".`);

  let given: unknown;
  try {
    given = document.toJS();
  } catch (error) {
    throw new UserError(`${placeAt()}: this is not YAML: ${summaryOf(error)}.`);
  }
  if (!Array.isArray(given)) {
    throw new UserError(
      `${placeOf([])}: expected a list of rules, each with apiVersion and current, as in Flux's healthCheckExprs.`,
    );
  }
  const places = new Map<string, string>();
  return given.map((item, index): Rule => {
    const { data, error } = entry.safeParse(item);
    if (!data) {
      const [issue] = error.issues;
      const path = issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : (issue?.path ?? []);
      throw new UserError(`${placeOf([index, ...path])}: ${firstIssue(error)}.`);
    }
    const compiled = (key: "current" | "inProgress" | "failed" | "message"): Expression => {
      const node = document.getIn([index, key], true);
      if (isNode(node) && node.tag === "!") {
        throw new UserError(
          `${placeOf([index, key])}: YAML takes the "!" for a tag, and drops it. Quote the expression.`,
        );
      }
      try {
        return compile(data[key] ?? "", key === "message" ? "string" : "bool");
      } catch (cause) {
        throw new UserError(`${placeOf([index, key])}: ${key} does not parse as CEL: ${summaryOf(cause)}`);
      }
    };
    const [inProgress, failed, message] = (["inProgress", "failed", "message"] as const).map((key) =>
      data[key] ? compiled(key) : undefined,
    );
    const expressions = { current: compiled("current"), inProgress, failed, message };
    const [group, kind, place] = [groupOf(data.apiVersion), data.kind || undefined, placeOf([index])];
    const earlier = places.get(`${group} ${kind}`);
    if (earlier) throw new UserError(`${place}: the rule at ${earlier} is for the same kind. Keep one of them.`);
    places.set(`${group} ${kind}`, place);
    return { group, kind, place, verdict: (object) => verdictBy(expressions, place, object) };
  });
}
