// What `status`, `diff` and `report` share: their flags, and the way from those to each hub's answer.
import { type Command, Option } from "commander";
import { UserError } from "../../core/errors.ts";
import { splitKindName } from "../../core/names.ts";
import { timestamp } from "../../core/values.ts";
import { select } from "../../engine/selection.ts";
import type { Survey } from "../../views/status/survey.ts";
import { type Coverage, together } from "../../views/truth/coverage.ts";
import type { Origin } from "../../views/truth/origin.ts";
import type { Question } from "../../views/truth/question.ts";
import { type SourceFlags, silentAfterOption, splitTargets, timeOption } from "../flags/inspect.ts";
import {
  filesOption,
  onlyOption,
  type PartFlags,
  type StoreFlags,
  withClusterFlags,
  withStoreFlags,
} from "../flags/options.ts";
import { say } from "../print/log.ts";
import { withProgress } from "../print/progress.ts";
import { connect } from "./connect.ts";
import { type HubFlags, type HubResult, hasSeveralHubs, onEachHub, withHubFlags } from "./hubs.ts";
import { loadSystems, type ServiceFlags, withServiceFlags } from "./services.ts";
import { openStoreOrEmpty } from "./store.ts";

export interface InspectFlags extends SourceFlags, HubFlags, StoreFlags, PartFlags, ServiceFlags {
  readonly allNamespaces?: boolean;
  readonly allKinds?: boolean;
}

export function withInspectFlags(command: Command): Command {
  command.addOption(filesOption().conflicts(["kubeconfig", "context"]));
  withHubFlags(withClusterFlags(command, "only this namespace (default: the context's if it sets one, else all)"))
    .addOption(new Option("-A, --all-namespaces", "every namespace"))
    .addOption(onlyOption())
    .addOption(timeOption())
    .addOption(silentAfterOption());
  return withStoreFlags(withServiceFlags(command));
}

/** What one hub is asked. Its store is open until the answer is there. */
interface HubQuestion extends Question, Pick<Origin, "hub" | "timeFrom"> {
  /** What is looked at, in a few words. */
  readonly title: string;
  /** The KIND or KIND/NAME that was asked for, as it was typed. */
  readonly target: string | undefined;
}

/** A hub as the JSON names it. */
export interface HubSummary extends Partial<Pick<Origin, "timeFrom">> {
  readonly hub: string;
  readonly time?: string;
  readonly complete: boolean;
  /** Why it gave nothing. */
  readonly error?: string;
}

export interface Summary extends Coverage {
  /** The only hub. Absent with `--contexts` and `--all-contexts`. */
  readonly hub?: string | undefined;
  readonly time: string | undefined;
  readonly hubs: readonly HubSummary[];
}

/** `given` is what was missing or doubtful in the files before any question was asked. */
type Ask<T> = (question: HubQuestion, given: Coverage) => Promise<T>;

/** Opens one hub, or the files, for as long as `ask` takes. */
export async function withHub<T>(
  flags: InspectFlags,
  argument: string | undefined,
  ask: Ask<T>,
  onProgress: (doing: string) => void = () => undefined,
): Promise<T> {
  const { kindsOf } = await import("../../views/truth/kinds.ts");
  const { fromCluster, fromFiles } = await import("../../views/truth/origin.ts");
  const { resolveKinds } = await import("../../views/truth/resolve.ts");
  const { readOnly } = await import("../../views/truth/question.ts");
  const { filename, only, silentAfter: silentAfterMs } = flags;
  const opened = flags.state || flags.table ? await openStoreOrEmpty(flags) : undefined;
  try {
    const store = opened && readOnly(opened.store);
    const systems = await loadSystems(flags, filename ? undefined : { store });
    select(systems, { only });
    const kinds = systems.flatMap(kindsOf);
    const { paths, targets } = splitTargets(filename ?? [], kinds);
    const [target, ...more] = argument === undefined ? targets : [argument, ...targets];
    if (more.length > 0) throw new UserError(`Name one kind or object, not ${target} and ${more[0]}.`);
    const isObject = Boolean(target?.includes("/"));
    const [spelling, name] = target && isObject ? splitKindName(target) : [target];
    const naming = { targets: spelling === undefined ? [] : [spelling], allKinds: flags.allKinds };
    const { warnings, complete, ...origin } = filename
      ? await fromFiles(paths, flags, systems, naming, onProgress)
      : fromCluster(await connect(flags), flags, isObject);
    const {
      targets: [kind],
      ...resolved
    } = await resolveKinds(origin, systems, naming);
    const named = kind && { kind, name };
    const namespace = flags.allNamespaces ? undefined : origin.namespace;
    const title = namespace ? `${origin.hub}, namespace ${namespace}` : origin.hub;
    const question = {
      ...origin,
      ...resolved,
      namespace,
      title,
      target,
      store,
      only,
      named,
      silentAfterMs,
      onProgress,
    };
    const missing = opened?.missing ? [opened.missing.message] : [];
    return await ask(question, { warnings: [...missing, ...warnings], complete });
  } finally {
    await opened?.close();
  }
}

export interface Answered<T> extends Coverage {
  readonly result: T;
  /** The hub holds none of the objects that were asked for. */
  readonly isEmpty: boolean;
}

type Asked<T> = Answered<T> & Pick<HubQuestion, "hub" | "title" | "nowMs" | "timeFrom">;

function summaryOf<T>(outcomes: readonly HubResult<Asked<T>>[], several: boolean): Summary {
  const hubs = outcomes.map(({ context, value, error }): HubSummary => {
    if (error) return { hub: context, complete: false, error: error.message };
    return { hub: value.hub, time: timestamp(value.nowMs), timeFrom: value.timeFrom, complete: value.complete };
  });
  const warnings = outcomes.flatMap(({ context, value, error }) =>
    (error ? [error.message] : value.warnings).map((warning) => (several ? `${context}: ${warning}` : warning)),
  );
  return {
    complete: hubs.every(({ complete }) => complete),
    warnings,
    hub: several ? undefined : hubs[0]?.hub,
    time: hubs.find(({ time }) => time)?.time,
    hubs,
  };
}

/** An object is usually on one of several hubs, so it is missed only if none has it. */
async function askSeveral<T>(flags: InspectFlags, ask: (flags: InspectFlags) => Promise<T>): Promise<HubResult<T>[]> {
  const { NoSuchObject } = await import("../../views/truth/truth.ts");
  const outcomes = await onEachHub(flags, ask);
  return outcomes.some(({ value }) => value)
    ? outcomes.filter(({ error }) => !(error instanceof NoSuchObject))
    : outcomes;
}

/**
 * Asks each hub that the flags name, and resolves to the results of those that answered. Prints the warnings, and sets
 * exit code 2 if something is missing.
 */
export async function askHubs<T>(
  flags: InspectFlags,
  target: string | undefined,
  ask: Ask<Answered<T>>,
): Promise<[T[], Summary]> {
  const several = hasSeveralHubs(flags);
  const askOne: Ask<Asked<T>> = async (question, given) => {
    const { hub, title, nowMs, timeFrom } = question;
    return { ...(await ask(question, given)), hub, title, nowMs, timeFrom };
  };
  const outcomes = await withProgress(async (tell): Promise<HubResult<Asked<T>>[]> => {
    if (!several) return [{ context: "", value: await withHub(flags, target, askOne, tell) }];
    return askSeveral(flags, (own) => withHub(own, target, askOne, (doing) => tell(`${own.context}: ${doing}`)));
  });
  const summary = summaryOf(outcomes, several);
  const answers = outcomes.flatMap(({ value }) => value ?? []);
  for (const warning of summary.warnings) say("warn", warning);
  if (answers.length === 0) throw new UserError("No hub gave an answer.");
  for (const { title } of answers.filter(({ isEmpty }) => isEmpty)) {
    say("warn", `Found nothing that Rollcall keeps the status of in ${title}. Check -n, -A and --only.`);
  }
  if (!summary.complete) process.exitCode = 2;
  return [answers.map(({ result }) => result), summary];
}

export type Inspection = HubQuestion & Survey;

/** Judges `target`, or everything, on each hub, and hands what it finds there to `digest`. Otherwise as `askHubs`. */
export async function inspect<T>(
  flags: InspectFlags & { readonly cluster?: string; readonly quirks?: boolean },
  target: string | undefined,
  digest: (inspection: Inspection) => Promise<T>,
): Promise<[T[], Summary]> {
  const { survey } = await import("../../views/status/survey.ts");
  return askHubs(flags, target, async (question, given) => {
    const found = await survey({ ...question, cluster: flags.cluster, countsQuirks: flags.quirks }, question.hub);
    const coverage = together(given, found);
    const result = await digest({ ...question, ...found, ...coverage });
    return { result, isEmpty: found.subjects.length === 0, ...coverage };
  });
}

/** `sandbox, as of 2026-03-06T12:00:00Z` */
export function hubLine({ hub, time, timeFrom }: Omit<HubSummary, "complete">): string {
  if (!time) return `${hub} could not be read`;
  return `${hub}, as of ${time}${timeFrom === "files" ? " (the newest time in the files)" : ""}`;
}
