import { Command } from "commander";
import { UserError } from "../../core/errors.ts";
import { groupBy } from "../../core/values.ts";
import { counted } from "../../core/words.ts";
import { select } from "../../engine/selection.ts";
import type { Level } from "../../views/doctor/diagnosis.ts";
import type { AreaDiagnosis } from "../../views/doctor/index.ts";
import {
  examples,
  onlyOption,
  type PartFlags,
  type StoreFlags,
  withClusterFlags,
  withStoreFlags,
  writeOption,
} from "../flags/options.ts";
import { say } from "../print/log.ts";
import { formatOption, printJson, printLines, style } from "../print/output.ts";
import { withProgress } from "../print/progress.ts";
import { connect } from "../wiring/connect.ts";
import { type HubFlags, hasSeveralHubs, onEachHub, withHubFlags } from "../wiring/hubs.ts";
import { kindsOption, loadSystems, rulesOption, type ServiceFlags } from "../wiring/services.ts";
import { openStoreOrEmpty } from "../wiring/store.ts";

interface DoctorFlags extends HubFlags, StoreFlags, PartFlags, Pick<ServiceFlags, "kinds" | "rules"> {
  readonly allNamespaces?: boolean;
  readonly queuePrefix?: string;
  readonly output: "text" | "json";
}

const MARKS: Readonly<Record<Level, string>> = {
  ok: style.ready("✓"),
  note: style.faint("-"),
  warning: style.waiting("!"),
  problem: style.failed("✗"),
};

export function doctorCommand(): Command {
  const command = new Command("doctor")
    .summary("check access, CRDs, other writers and the pipeline")
    .description("Check all that Rollcall depends on, give a remedy for each finding, and exit 1 on a problem.");
  const write = Object.assign(writeOption(), {
    description: "check as for run --write; doctor itself changes nothing",
  });
  return withStoreFlags(withClusterFlags(withHubFlags(command), "check as for run -n (default: all namespaces)"))
    .option("-A, --all-namespaces", "every namespace, which is the default")
    .option("--queue-prefix <name>", "with --table: queues are named PREFIX-FUNCTION.fifo (default: the table's name)")
    .addOption(onlyOption())
    .addOption(kindsOption())
    .addOption(rulesOption())
    .addOption(write)
    .addOption(formatOption())
    .addHelpText(
      "after",
      examples(
        "rollcall doctor",
        "rollcall doctor --write=bundle,gitrepo",
        "rollcall doctor --all-contexts",
        "rollcall doctor --table rollcall-prod --cluster-name hub",
      ),
    )
    .action(doctor);
}

/** `hub` is the kubeconfig's context. It is absent if even that could not be read. */
type HubDiagnosis = AreaDiagnosis & { readonly hub?: string | undefined };

async function examineHub(flags: DoctorFlags, onProgress: (doing: string) => void): Promise<HubDiagnosis[]> {
  const { examine } = await import("../../views/doctor/index.ts");
  const { table, queuePrefix, only = [], write } = flags;
  const systems = await loadSystems(flags);
  let hub = flags.context;
  const findings = await examine({
    systems,
    selection: select(systems, flags),
    named: new Set([...only, ...(Array.isArray(write) ? write : [])]),
    namespace: flags.allNamespaces ? undefined : flags.namespace,
    deployment: table ? { table, queuePrefix: queuePrefix ?? table } : undefined,
    nowMs: Date.now(),
    async connect() {
      const connected = await connect(flags);
      hub = connected.connection.context;
      return connected;
    },
    openStore: () => openStoreOrEmpty(flags),
    onProgress,
  });
  return findings.map((finding) => ({ hub, ...finding }));
}

async function examineHubs(flags: DoctorFlags, onProgress: (doing: string) => void): Promise<HubDiagnosis[]> {
  if (flags.table)
    throw new UserError("A table's queues and --cluster-name belong to one hub. Check each with --context.");
  const results = await onEachHub(flags, (one) => examineHub(one, onProgress));
  // A hub that is out of reach is a finding. What is thrown is a wrong flag, and the same for all.
  return results.flatMap(({ value, error }) => {
    if (error) throw error;
    return value;
  });
}

async function doctor(flags: DoctorFlags): Promise<void> {
  if (flags.queuePrefix && !flags.table)
    throw new UserError("Queues belong to a deployment. Name its table too, with --table.");
  const several = hasSeveralHubs(flags);
  const findings = await withProgress((onProgress) => (several ? examineHubs : examineHub)(flags, onProgress));
  const problems = findings.filter(({ level }) => level === "problem");
  const unreachable = problems.filter(({ area }) => area === "connection");
  if (problems.length > 0) process.exitCode = unreachable.length > 0 ? 2 : 1;
  await (flags.output === "json" ? printJson({ findings }) : printLines(linesOf(findings, several)));
  for (const { hub } of unreachable)
    say("error", `Nothing in ${several ? hub : "the cluster"} could be checked. Mend the connection first.`);
}

function* linesOf(findings: readonly HubDiagnosis[], several: boolean): Iterable<string> {
  for (const [heading, own] of groupBy(findings, ({ hub, area }) => (several ? `${hub}: ${area}` : area))) {
    yield style.strong(heading);
    for (const { level, message, remedy } of own) {
      yield `  ${MARKS[level]} ${style.plain(message)}`;
      if (remedy) yield `    ${style.faint(`→ ${remedy}`)}`;
    }
  }
  const countOf = (level: Level): string => counted(findings.filter((item) => item.level === level).length, level);
  yield `\n${countOf("problem")}, ${countOf("warning")}.`;
}
