import { dump } from "js-yaml";
import { describe } from "../../core/objects.ts";
import { timestamp } from "../../core/values.ts";
import type { PassOutcome } from "../../engine/pass/outcome.ts";
import type { Action } from "../../engine/pass/writer.ts";

const DONE = { patch: "patched", create: "created", delete: "deleted" } as const;

function actionText({ verb, applied, object, subresource, summary, body }: Action): string[] {
  const what = `${describe(object)}${subresource ? ` (${subresource})` : ""}`;
  // A status patch's metadata is only its guard.
  const shown = subresource ? { [subresource]: body?.[subresource] } : body;
  const yaml = shown ? dump(shown, { noRefs: true, lineWidth: -1, skipInvalid: true }).trimEnd().split("\n") : [];
  return [`${applied ? DONE[verb] : `would ${verb}`} ${what}: ${summary}`, ...yaml.map((line) => `  ${line}`)];
}

/** A target's plan, line by line: each request with its body, then what else the pass decided. */
export function planText(outcome: PassOutcome): string[] {
  const {
    target,
    missing,
    failure,
    actions,
    archived = [],
    findings = [],
    yielded = [],
    shed,
    wakeAt,
    entry,
  } = outcome;
  const lines = [
    ...actions.flatMap(actionText),
    ...archived.map((id) => `for the archive: ${id}`),
    ...findings.map(({ level, message }) => `${level === "warn" ? "warning" : "note"}: ${message}`),
    ...yielded.map(({ object, manager, until }) => `leaves ${object} to ${manager} until ${timestamp(until)}`),
    ...(shed ? [`too large for the API server, so without ${shed}`] : []),
    ...(wakeAt === undefined ? [] : [`next pass at ${timestamp(wakeAt)}`]),
  ];
  const idle = missing ? "does not exist" : entry ? `${entry.health} (${entry.state}): ${entry.message}` : "up to date";
  const verdict = failure ? ": failed" : actions.length === 0 && yielded.length === 0 ? `: ${idle}` : "";
  return [describe(target) + verdict, ...lines.map((line) => `  ${line}`)];
}
