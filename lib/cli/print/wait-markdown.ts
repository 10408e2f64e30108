// `wait -o markdown`: a summary for a CI job's page.
import { GLYPHS } from "../../core/health.ts";
import { describe } from "../../core/objects.ts";
import { timestamp } from "../../core/values.ts";
import type { Cause, Standing } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import type { CauseGroup } from "../../views/status/by-cause.ts";
import type { WaitReport } from "../../views/wait/index.ts";
import { codeSpan } from "./markdown.ts";
import { cut } from "./output.ts";

/** Together these keep it far below the megabyte that GitHub takes of a job's summary. */
const MOST = { objects: 100, causes: 20, resources: 5, names: 20, characters: 1_000 };

const HEADINGS = { ready: "✓ Ready", timedOut: "… Not ready in time", failed: "✗ Failed" };

function code(text: string): string {
  return codeSpan(cut(text, MOST.characters));
}

function firstOf<T>(items: readonly T[], limit: number, show: (item: T) => string[], more: string): string[] {
  return [
    ...items.slice(0, limit).flatMap(show),
    ...(items.length > limit ? [`${more}and ${items.length - limit} more`] : []),
  ];
}

function names(noun: string, list: readonly string[]): string[] {
  return list.length > 0 ? [`  - ${noun}: ${firstOf(list, MOST.names, (name) => [code(name)], "").join(", ")}`] : [];
}

function told(subject: string, { health, state, message }: Standing): string {
  return `${GLYPHS[health]} ${subject}: **${health}**, ${code(state)}${message ? ` - ${code(message)}` : ""}`;
}

function groupLines(group: CauseGroup): string[] {
  const { clusters, bundles, objects, commits, causes, since } = group;
  const reach = clusters.length > 0 ? counted(clusters.length, "cluster") : counted(objects.length, "object");
  return [
    `- ${told(reach, group)}`,
    ...firstOf(causes, MOST.resources, (cause: Cause) => [`  - ${told(code(cause.subject), cause)}`], "  - "),
    ...names("Clusters", clusters),
    ...names("Bundles", bundles),
    ...names("Objects", objects),
    ...names("Revisions", commits),
    ...names("Since", since ? [since] : []),
  ];
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", `### ${title}`, "", ...lines] : [];
}

export function markdownLines({ result, hub, nowMs, warnings, items, failure }: WaitReport): string[] {
  const objects = firstOf(
    items,
    MOST.objects,
    (item) => [`- ${told(code(describe(item)), item)}`, ...names("Revision", item.revision ? [item.revision] : [])],
    "- ",
  );
  return [
    `## ${HEADINGS[result]}`,
    "",
    `${code(hub)}, as of ${timestamp(nowMs)}`,
    "",
    ...(objects.length > 0 ? objects : [code(failure?.message ?? "")]),
    ...section("Causes", firstOf(failure?.causes ?? [], MOST.causes, groupLines, "- ")),
    ...section(
      "Warnings",
      firstOf(warnings, MOST.causes, (warning) => [`- ${code(warning)}`], "- "),
    ),
    "",
  ];
}
