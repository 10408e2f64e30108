import { Command, Option } from "commander";
import { describe, refOf } from "../../core/objects.ts";
import { counted } from "../../core/words.ts";
import type { Disagreement, MarkedDifference } from "../../views/diff/differences.ts";
import { together, withProblems } from "../../views/truth/coverage.ts";
import { examples } from "../flags/options.ts";
import { formatOption, printJson, printLines, style } from "../print/output.ts";
import { askHubs, hubLine, type InspectFlags, withInspectFlags } from "../wiring/inspect.ts";

interface DiffFlags extends InspectFlags {
  readonly quirks?: boolean;
  readonly ignoreQuirks?: boolean;
  readonly output: "text" | "wide" | "json";
}

interface Limits {
  readonly differences: number;
  readonly characters: number;
}

const TEXT: Limits = { differences: 40, characters: 240 };
const WIDE: Limits = { differences: Infinity, characters: Infinity };

export function diffCommand(): Command {
  const command = new Command("diff")
    .summary("compare the stored status with the true one")
    .description("Compare stored and true status, field by field, and exit 1 if they differ. Changes nothing.")
    .argument("[KIND[/NAME]]", "one kind or one object (default: all)")
    .option("--quirks", "also count what is only the stock controller's wording, such as a cleared resourceKey")
    .addOption(
      new Option(
        "--ignore-quirks",
        "also leave out status that the stock controller is known to refresh late",
      ).conflicts("quirks"),
    )
    .addOption(formatOption("wide"))
    .addHelpText("after", examples("rollcall diff -A", "rollcall diff -f dump.yaml --quirks -o json"))
    .action(diff);
  return withInspectFlags(command);
}

async function diff(target: string | undefined, flags: DiffFlags): Promise<void> {
  const { findDisagreements, isStale } = await import("../../views/diff/differences.ts");
  const { findTruth } = await import("../../views/truth/truth.ts");
  const [hubs, summary] = await askHubs(flags, target, async (question, given) => {
    // What is only judged has no status of Rollcall's to compare with.
    const systems = question.systems.filter(({ further }) => !further);
    const { subjects, ...coverage } = await findTruth({ ...question, systems });
    const items = (await findDisagreements(subjects))
      .map((item) => ({
        ...item,
        hub: question.hub,
        differences: item.differences.filter(
          (difference) => flags.quirks || (flags.ignoreQuirks ? !difference.quirk : isStale(difference)),
        ),
      }))
      .filter(({ differences }) => differences.length > 0);
    const gaps = subjects.flatMap(({ stored, problem }) =>
      problem ? { target: refOf(stored), message: problem } : [],
    );
    return {
      result: { items, compared: subjects.length - gaps.length },
      isEmpty: subjects.length === 0,
      ...withProblems(together(given, coverage), gaps),
    };
  });
  const items = hubs.flatMap((hub) => hub.items);
  const compared = hubs.reduce((sum, hub) => sum + hub.compared, 0);
  if (items.length > 0) process.exitCode ??= 1;
  if (flags.output === "json") return printJson({ ...summary, compared, items });
  const limits = flags.output === "wide" ? WIDE : TEXT;
  const titleOf = (item: (typeof items)[number]): string => `${summary.hub ? "" : `${item.hub}: `}${describe(item)}`;
  await printLines([
    ...items.flatMap((item) => [style.strong(titleOf(item)), ...differenceLines(item, limits), ""]),
    ...summary.hubs.map((hub) => style.faint(hubLine(hub))),
    ...footer(items, compared),
  ]);
}

/** Long values are cut to the stretch where they begin to differ. */
function valuesOf({ stored, actual }: MarkedDifference, { characters }: Limits): string[] {
  const [was = "", is = ""] = [stored, actual].map((value) => JSON.stringify(value) ?? "(none)");
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  const start = same > characters / 2 ? same - characters / 4 : 0;
  return [was, is].map(
    (text) =>
      `${start > 0 ? "…" : ""}${text.slice(start, start + characters)}${text.length > start + characters ? "…" : ""}`,
  );
}

function* differenceLines(item: Disagreement, limits: Limits): Iterable<string> {
  // What no quirk explains comes first, so that it is never the part that is left out.
  const ordered = item.differences.toSorted((a, b) => Number(Boolean(a.quirk)) - Number(Boolean(b.quirk)));
  for (const difference of ordered.slice(0, limits.differences)) {
    const { path, quirk, reordered } = difference;
    const [stored = "", actual = ""] = valuesOf(difference, limits);
    const mark = quirk ? style.waiting(`  [known quirk: ${quirk.name}]`) : "";
    yield `  ${style.plain(path)}${reordered ? " (order)" : ""}${mark}`;
    yield `    ${style.failed(`stored: ${stored}`)}`;
    yield `    ${style.ready(`true:   ${actual}`)}`;
  }
  const left = ordered.length - limits.differences;
  if (left > 0) yield style.faint(`  and ${left} more, which -o wide shows`);
}

function* footer(items: readonly Disagreement[], compared: number): Iterable<string> {
  const differences = items.flatMap((item) => item.differences);
  const quirks = differences.flatMap(({ quirk }) => quirk ?? []);
  for (const { name, description } of new Set(quirks)) yield `${style.waiting(name)}: ${description}`;
  if (items.length === 0) yield `No differences in ${counted(compared, "object")}.`;
  else {
    const known = quirks.length > 0 ? `, ${quirks.length} of them known quirks` : "";
    yield `${counted(differences.length, "difference")} in ${items.length} of ${counted(compared, "object")}${known}.`;
  }
}
