// Turns outcomes into log lines.
import { LRUCache } from "lru-cache";
import { describe, targetKey } from "../../core/objects.ts";
import { timestamp } from "../../core/values.ts";
import { isNews } from "../journal/entry.ts";
import type { Report, Reporter } from "../ports.ts";
import type { PassOutcome } from "./outcome.ts";

const REMEMBERED_TARGETS = 50_000;

function reportsOf({ target, actions, findings = [], yielded = [], shed, entry, failure }: PassOutcome): Report[] {
  const object = describe(target);
  const reports: Report[] = actions.map((action) => ({
    level: "info",
    event: action.applied ? "wrote" : "would-write",
    message: `${action.applied ? DONE[action.verb] : `would ${action.verb}`} ${describe(action.object)}: ${action.summary}`,
    object: describe(action.object),
    part: action.parts.join(","),
  }));
  for (const { level, message } of findings)
    reports.push({ level, event: "finding", object, message: `${object}: ${message}` });
  for (const { until, ...contested } of yielded) {
    const message = `${contested.object}: ${contested.manager} keeps replacing what part ${contested.part} writes, so it is left alone until ${timestamp(until)}. Stop one of the two writers.`;
    reports.push({ level: "warn", event: "yielded", message, ...contested });
  }
  if (shed) {
    const message = `${object} is too large for the API server, so its status leaves out ${shed}. The counts are complete.`;
    reports.push({ level: "warn", event: "shed", object, message });
  }
  if (entry && isNews(entry)) {
    const reached = entry.milestones ? `, ${entry.milestones.at(-1)}% of its clusters at ${entry.revision}` : "";
    const standing = entry.event === "gone" ? "gone" : entry.health;
    const message = `${object} is ${standing} (${entry.state}${reached}): ${entry.cause ?? entry.message}`;
    reports.push({ level: "info", event: "verdict", object, message });
  }
  if (failure) {
    const message = `${object} will be tried again (failure ${failure.failures}): ${failure.message}`;
    reports.push({ level: "warn", event: "failed", object, failures: failure.failures, message });
  }
  return reports;
}

const DONE = { patch: "patched", create: "created", delete: "deleted" } as const;

/** Reports every write, failure and new verdict. What merely still holds since the target's last pass is not said again. */
export function outcomeReporter(system: string, report: Reporter): (outcome: PassOutcome) => void {
  const said = new LRUCache<string, string[]>({ maxSize: REMEMBERED_TARGETS, sizeCalculation: () => 1 });
  return (outcome) => {
    const key = targetKey(outcome.target);
    const before = new Set(said.get(key));
    const standing: string[] = [];
    for (const line of reportsOf(outcome)) {
      const isEvent = line.event === "wrote" || line.event === "failed" || line.event === "verdict";
      if (!isEvent) standing.push(line.message);
      if (isEvent || !before.has(line.message)) report({ ...line, system });
    }
    if (standing.length > 0) said.set(key, standing);
    else said.delete(key);
  };
}
