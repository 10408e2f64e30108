// What `status` prints, once or at every change.
import { UserError } from "../../core/errors.ts";
import { worstFirst } from "../../core/health.ts";
import { parseSelector, type Selector } from "../../core/selector.ts";
import { timestamp } from "../../core/values.ts";
import { counted } from "../../core/words.ts";
import { systemClock } from "../../engine/clock.ts";
import { withToldBy } from "../../views/status/assess.ts";
import type { Assessment } from "../../views/status/assessment.ts";
import { groupByCause } from "../../views/status/by-cause.ts";
import { isUnready } from "../../views/status/deliveries.ts";
import { statusItemOf } from "../../views/status/json.ts";
import { recent, selected } from "../../views/status/narrow.ts";
import { type Survey, survey } from "../../views/status/survey.ts";
import { FollowedCopy } from "../../views/truth/followed-copy.ts";
import { keepLooking, nextChangeOf } from "../../views/truth/looks.ts";
import type { StatusFlags } from "../flags/status.ts";
import { hubLine, inspect, type Summary, withHub } from "../wiring/inspect.ts";
import { say } from "./log.ts";
import { printJson, printLines, style } from "./output.ts";
import { printCausesCsv, printItemsCsv } from "./status-csv.ts";
import { layoutFor } from "./status-layout.ts";
import { causeLines, listLines, totalLines, treeLines } from "./status-text.ts";

const CLEAR_SCREEN = "\u001b[H\u001b[2J";

interface Findings {
  readonly summary: Summary;
  readonly target: string | undefined;
  /** Before `-l`. */
  readonly all: readonly Assessment[];
  /** After it. */
  readonly items: readonly Assessment[];
}

function selectorOf({ selector }: StatusFlags): Selector | undefined {
  return selector === undefined ? undefined : parseSelector(selector);
}

function itemsOf(all: readonly Assessment[], selector: Selector | undefined): readonly Assessment[] {
  return worstFirst(selector ? all.flatMap((item) => selected(item, selector) ?? []) : all);
}

async function print({ summary, target, all, items }: Findings, flags: StatusFlags): Promise<void> {
  const { by, since, cluster, output } = flags;
  const nowMs = Date.parse(summary.time ?? "");
  const kept = withToldBy(since === undefined ? items : items.flatMap((item) => recent(item, nowMs - since) ?? []));
  const causes = by === "cause" ? groupByCause(kept, all) : undefined;
  if (output === "json") return printJson({ ...summary, causes, items: kept.map(statusItemOf) });
  if (output === "csv") return causes ? printCausesCsv(causes) : printItemsCsv(kept);

  const layout = layoutFor(all, { nowMs, isWide: output === "wide", namesHubs: !summary.hub });
  const shown = kept.filter((item) => !item.toldBy && (target || cluster || isUnready(item)));
  const hidden = since === undefined ? 0 : groupByCause(withToldBy(items)).length - groupByCause(kept).length;
  await printLines([
    ...(causes ? causeLines(causes, layout) : (target && !target.includes("/") ? listLines : treeLines)(shown, layout)),
    ...(hidden > 0
      ? [`--since leaves out ${counted(hidden, "cause")} that began earlier, or at an unknown time.`]
      : []),
    ...summary.hubs.map((hub) => style.faint(hubLine(hub))),
    ...totalLines(items, layout),
  ]);
}

export async function showStatus(argument: string | undefined, flags: StatusFlags): Promise<void> {
  const selector = selectorOf(flags);
  const [hubs, summary] = await inspect(flags, argument, async ({ assessments, target }) => ({ assessments, target }));
  const all = hubs.flatMap(({ assessments }) => assessments);
  const target = hubs[0]?.target;
  if (flags.cluster !== undefined && all.length === 0) {
    throw new UserError(
      `${target ?? "What was found"} has nothing on a cluster named ${flags.cluster}. Check --cluster.`,
    );
  }
  const items = itemsOf(all, selector);
  if (items.length === 0 && all.length > 0) say("warn", `Nothing has the labels ${flags.selector}. Check -l.`);
  // Nothing at all is no proof of health.
  if (flags.exitCode && (items.length === 0 || items.some(isUnready))) process.exitCode ??= 1;
  await print({ summary, target, all, items }, flags);
}

/** Runs until it is interrupted. */
export async function watchStatus(argument: string | undefined, flags: StatusFlags): Promise<void> {
  if (flags.output === "csv")
    throw new UserError("A table has one header and one time. Leave out --watch, or use -o json.");
  const selector = selectorOf(flags);
  const over = new AbortController();
  const clears = process.stdout.isTTY && process.env.TERM !== "dumb" && flags.output !== "json";
  await withHub(flags, argument, async (question, given) => {
    const { hub, namespace, named, target } = question;
    const copy = new FollowedCopy(
      question.source,
      { namespace, isNarrow: named?.name !== undefined },
      systemClock,
      over.signal,
    );
    let printed = "";
    const isNews = (text: string): boolean => {
      const differs = text !== printed;
      printed = text;
      return differs;
    };
    await keepLooking<Survey & { nowMs: number }>({
      copy,
      clock: systemClock,
      signal: over.signal,
      async look() {
        const nowMs = Date.now();
        return {
          ...(await survey(
            { ...question, source: copy, inMemory: true, cluster: flags.cluster, countsQuirks: flags.quirks, nowMs },
            hub,
          )),
          nowMs,
        };
      },
      isLast: () => false,
      // Ages move on, and causes grow too old for --since.
      changesAt: ({ assessments, nowMs }) => Math.min(nextChangeOf(assessments), nowMs + 60_000),
      async onFinding({ assessments: all, complete, nowMs, ...found }) {
        const warnings = [...given.warnings, ...found.warnings];
        const items = itemsOf(all, selector);
        if (!isNews(JSON.stringify([items.map(statusItemOf), warnings])) && !clears) return;
        if (clears) process.stdout.write(CLEAR_SCREEN);
        for (const warning of warnings) say("warn", warning);
        const time = timestamp(nowMs);
        const hubs = [{ hub, time, timeFrom: "clock", complete } as const];
        await print({ summary: { complete, warnings, hub, time, hubs }, target, all, items }, flags);
        if (!clears && flags.output !== "json") await printLines([""]);
      },
      onOutage({ message }) {
        if (isNews(message)) say("warn", `What was printed last may be out of date. ${message}`);
      },
    }).finally(() => over.abort());
  });
}
