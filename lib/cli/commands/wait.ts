import { stripVTControlCharacters } from "node:util";
import { Command, Option } from "commander";
import { timestamp } from "../../core/values.ts";
import type { WaitReport } from "../../views/wait/index.ts";
import type { GateOptions } from "../../views/wait/options.ts";
import type { WaitVerdict } from "../../views/wait/until-settled.ts";
import { withApprovalFlags } from "../flags/approval.ts";
import { type SourceFlags, silentAfterOption, splitTargets, timeOption } from "../flags/inspect.ts";
import { duration, examples, filesOption, withClusterFlags } from "../flags/options.ts";
import { printable, say } from "../print/log.ts";
import { cut, formatOption, printJson, printLines } from "../print/output.ts";
import { hubLine } from "../wiring/inspect.ts";
import { loadSystems, rulesOption, type ServiceFlags, withServiceFlags } from "../wiring/services.ts";

interface WaitFlags extends SourceFlags, ServiceFlags, GateOptions {
  readonly timeout: number;
  readonly output: "text" | "markdown" | "json";
}

/** More than `status` shows, since the reader of a log cannot ask again with -o wide. */
const LOGGED_LENGTH = 4_000;

export function waitCommand(): Command {
  const command = new Command("wait")
    .summary("wait until objects are really ready")
    .description(
      "Wait until status would call every one of the objects ready. It needs no label, store or running Rollcall. " +
        "Exits 0 when they are, 1 on timeout, and 2 on an error or a final failure.",
    )
    .argument("[KIND/NAME...]", "objects of any kind, by the names that kubectl takes")
    .usage("[options] KIND/NAME...")
    .addOption(
      new Option("--timeout <duration>", "when to give up; 0 to look once")
        .argParser(duration)
        .default(duration("5m"), "5m"),
    )
    .option("--commit <sha>", "count only clusters that run this commit (seven or more digits)")
    .option("-l, --selector <labels>", "only the downstream clusters with these labels")
    .option("--min-ready <count|percent%>", "how many of the clusters must be ready (default: all)")
    .option("--fail-fast", "give up at a failure that could heal, once too few clusters are left")
    .option("--for <point>", "a point on the way, such as a staged run's approval or stage=NAME")
    .addOption(filesOption().conflicts(["kubeconfig", "context"]))
    .addOption(timeOption())
    .addOption(silentAfterOption())
    .addOption(rulesOption())
    .addOption(formatOption("markdown"))
    .addHelpText(
      "after",
      examples(
        "rollcall wait deploy/web deploy/api -n shop",
        "rollcall wait gitrepo/apps -n fleet-default --commit 3f9a1c0 -l env=prod --min-ready 95% --fail-fast",
        "rollcall wait appset/shop -n argocd --commit 3f9a1c0 --min-ready 90% -o markdown",
        "rollcall wait job/migrate -n shop",
        "rollcall wait hc/dune -n clusters --timeout 45m",
        "rollcall wait csur/web-42 --for approval --stage canary",
      ),
    )
    .action(wait);
  return withClusterFlags(withServiceFlags(withApprovalFlags(command)));
}

async function printAsJson({ result, hub, nowMs, warnings, items, failure }: WaitReport): Promise<void> {
  const { statusItemOf } = await import("../../views/status/json.ts");
  await printJson({
    ready: result === "ready",
    timedOut: result === "timedOut",
    hub,
    time: timestamp(nowMs),
    warnings,
    causes: failure?.causes ?? [],
    items: items.map((item) => ({ ...statusItemOf(item), reason: item.reason ?? item.state })),
  });
}

function settledLines({ items }: WaitReport, objects: readonly string[]): string[] {
  return items.map(({ message, revision, deliveries }, index) => {
    const isUnsaid = deliveries && revision && !message.includes(revision.slice(0, 7));
    const judged = isUnsaid ? ` (${/^[\da-f]{7,}$/i.test(revision) ? "commit" : "revision"} ${revision})` : "";
    return printable(`${objects[index]} has settled: ${cut(message, LOGGED_LENGTH)}${judged}`);
  });
}

/** A pipeline's log is all that its reader has. A cause that only repeats the error's line is left out. */
async function logCauses({ items, nowMs, failure }: WaitReport): Promise<void> {
  const { layoutFor } = await import("../print/status-layout.ts");
  const { causeLines } = await import("../print/status-text.ts");
  const untold = (failure?.causes ?? []).filter(
    ({ message, clusters, causes }) => message !== failure?.verdict.message || clusters.length + causes.length > 0,
  );
  const layout = layoutFor(items, { nowMs, isWide: false, namesHubs: false });
  for (const line of causeLines(untold, layout)) {
    // The colours were chosen for stdout.
    process.stderr.write(`${process.stderr.isTTY ? line : stripVTControlCharacters(line)}\n`);
  }
}

async function wait(named: string[], flags: WaitFlags): Promise<void> {
  const { waitAndReport } = await import("../../views/wait/index.ts");
  const systems = await loadSystems(flags, flags.filename ? undefined : {});
  const kinds = systems.flatMap(({ kinds }) => kinds.map(({ kind }) => kind));
  const { paths, targets } = splitTargets(flags.filename ?? [], kinds);
  const objects = [...named, ...targets];
  const onChange = ({ settled, final, reason, message }: WaitVerdict, object?: string): void => {
    if (settled || final || flags.filename) return;
    say("info", `${object && objects.length > 1 ? `${object}: ` : ""}${reason}: ${cut(message, LOGGED_LENGTH)}`);
  };
  const report = await waitAndReport(objects, systems, {
    ...flags,
    files: flags.filename && paths,
    now: flags.now === undefined ? undefined : new Date(flags.now),
    silentAfterMs: flags.silentAfter,
    timeoutMs: flags.timeout,
    onChange,
  });
  const { hub, nowMs, timeFrom, warnings, failure } = report;
  for (const warning of warnings) say("warn", warning);
  if (timeFrom === "files") say("info", hubLine({ hub, time: timestamp(nowMs), timeFrom }));
  const exitCode = !failure ? 0 : failure.timedOut ? 1 : 2;
  process.exitCode = exitCode;
  if (flags.output === "json") await printAsJson(report);
  else if (flags.output === "markdown")
    await printLines((await import("../print/wait-markdown.ts")).markdownLines(report));
  else if (!failure) await printLines(settledLines(report, objects));
  if (!failure) return;
  await logCauses(report);
  say("error", cut(failure.message, LOGGED_LENGTH));
  // A request may still be under way, and would outlast the timeout.
  process.stdout.write("", () => process.stderr.write("", () => process.exit(exitCode)));
}
