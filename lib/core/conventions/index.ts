// The verdict of an object that no rule and no system knows, from the ways in which controllers commonly report.
// It is ready only on evidence.
import { byCondition, deletion, isFalse, isTrue, pauseInSpec, quote, staleness, suspended } from "../findings.ts";
import type { Fields, KubeObject } from "../objects.ts";
import type { Condition } from "../schema.ts";
import { plainVerdict, type Verdict } from "../verdict.ts";
import { type Counted, countsOf } from "./counts.ts";
import {
  componentPhasesIn,
  currentConditions,
  errorsIn,
  type Field,
  fieldsOf,
  type Phase,
  phasesIn,
  readyFlagIn,
  remarkIn,
  wholeNumberOf,
} from "./evidence.ts";
import { endsWell, type Tone, tellsOfFault, toneOf, toneOfType, wordsOf } from "./wording.ts";

const SUMMARY = /^(?:ready|available|healthy|succeeded|complete)$/i;
/** Kinds that run to an end, so that `Running` is not yet success. */
const ONE_OFF =
  /(?<!\b(?:cron|scheduled|scaled) )\b(?:job|run|task|workflow|build|backup|restore|migration|experiment|test|scan|request|operation)$/;

interface Evidence {
  readonly object: KubeObject;
  readonly status: Fields;
  readonly conditions: readonly Condition[];
  readonly summaries: readonly Condition[];
  readonly phases: readonly (Phase & { readonly tone: Tone | undefined })[];
  readonly flag: Field | undefined;
  readonly counts: Counted | undefined;
}

function evidenceOf(object: KubeObject): Evidence {
  const status = fieldsOf(object.status);
  const conditions = currentConditions(status);
  const summaries = conditions.filter(({ type }) => SUMMARY.test(type));
  // What has a time of ending, or may have one, is a run too.
  const isOneOff = ONE_OFF.test(wordsOf(object.kind)) || "terminationTime" in status || "finishedAt" in status;
  const phases = phasesIn(status, object.kind).map((phase) => ({
    ...phase,
    tone: isOneOff && /^(?:running|active)$/i.test(phase.value) ? "busy" : toneOf(phase.value),
  }));
  const flag = readyFlagIn(status);
  const isVouchedFor = summaries.some(isTrue) || flag?.value === "true" || phases.some(({ tone }) => tone === "good");
  return {
    object,
    status,
    conditions,
    summaries,
    phases,
    flag,
    counts: countsOf(fieldsOf(object.spec), status, isVouchedFor),
  };
}

function quoteField({ path, value }: Field, status: Fields): string {
  const remark = remarkIn(status);
  return `status.${path} is ${value}${remark && remark !== value ? `: ${remark}` : ""}`;
}

function paused({ object, status, conditions, phases }: Evidence): Verdict | undefined {
  const annotation = Object.entries(fieldsOf(object.metadata.annotations)).find(
    ([key, value]) => value === "true" && /(?:^|[/.])(?:paused?|suspend(?:ed)?|pause-reconcil[a-z]+)$/.test(key),
  );
  if (annotation) return suspended(`the annotation ${annotation[0]} is true`);
  const strategy = Object.entries(fieldsOf(object.spec)).find(
    ([key, value]) =>
      /strategy$/i.test(key) && [value, ...Object.values(fieldsOf(value))].some((one) => fieldsOf(one).paused === true),
  );
  if (strategy) return suspended(`spec.${strategy[0]} says so`);
  const condition = conditions.find((one) => {
    const tone = toneOfType(one.type);
    if (isTrue(one)) return tone === "paused";
    return (tone === "good" || one.type === "Progressing") && toneOf(one.reason ?? "") === "paused";
  });
  if (condition) return suspended(quote(condition), condition.lastTransitionTime);
  const phase = phases.find(({ tone, isOverall }) => isOverall && tone === "paused");
  return phase && suspended(quoteField(phase, status));
}

function stale({ object, status, summaries }: Evidence): Verdict | undefined {
  return staleness(object, wholeNumberOf(status.observedGeneration), ...summaries.map((one) => one.observedGeneration));
}

function isFault(condition: Condition): boolean {
  const { type, status, reason, message, severity } = condition;
  const [named, why] = [toneOfType(type), toneOf(reason ?? "")];
  // `NotReady=True` is a false summary in other words.
  if (named === "bad") return isTrue(condition) && !(why === "busy" && /^(?:NotReady|Unavailable)$/.test(type));
  if (isTrue(condition) || (named !== "good" && type !== "Progressing")) return false;
  if (why === "bad" || toneOf(status ?? "") === "bad") return SUMMARY.test(type) || status !== "Unknown";
  if (!isFalse(condition) || named !== "good") return false;
  return severity === "Error" || (severity !== "Info" && tellsOfFault(message ?? ""));
}

function wrong({ status, conditions, summaries, phases }: Evidence): Verdict | undefined {
  const isWell = summaries.length > 0 && summaries.every(isTrue);
  const condition = [...summaries, ...conditions].find(isFault);
  if (condition) return byCondition("failed", condition, "Failed");
  const [error] = errorsIn(status).filter(
    ({ path }) => !(path.startsWith("last") && (isWell || phases[0]?.tone === "good")),
  );
  const phase = phases.find(({ tone }) => tone === "bad");
  const said = [phase && quoteField(phase, error ? {} : status), error && `status.${error.path} says: ${error.value}`];
  return phase || error ? plainVerdict("failed", "Failed", said.filter(Boolean).join("; ")) : undefined;
}

function isUnderWay(condition: Condition, { counts }: Evidence): boolean {
  const { type, reason } = condition;
  const named = toneOfType(type);
  if (type === "Progressing" && condition.status === "Unknown") return true;
  if (!isTrue(condition))
    return (
      named === "good" &&
      isFalse(condition) &&
      !/disabled|not (?:required|needed|configured|enabled|applicable)/.test(wordsOf(reason ?? ""))
    );
  // A Deployment keeps `Progressing=True` when it has finished, and so do the kinds that copy it.
  if (type === "Progressing") return reason ? !endsWell(reason) : !counts?.isFull;
  return named === "busy" || named === "bad";
}

function onItsWay(evidence: Evidence): Verdict | undefined {
  const { status, conditions, summaries, phases, flag } = evidence;
  const condition = summaries.find((one) => !isTrue(one)) ?? conditions.find((one) => isUnderWay(one, evidence));
  if (condition) return byCondition("waiting", condition, "Progressing");
  const field = phases.find(({ tone }) => tone === "busy") ?? (flag?.value === "false" ? flag : undefined);
  return field && plainVerdict("waiting", "Progressing", quoteField(field, status));
}

function short({ counts }: Evidence): Verdict | undefined {
  return counts && !counts.isFull ? plainVerdict("waiting", "TooFewReady", counts.message) : undefined;
}

function ready({ summaries, phases, flag, counts }: Evidence): Verdict | undefined {
  const [summary] = summaries;
  if (summary) return { ...byCondition("ready", summary), state: "Ready" };
  const overall = phases.filter(({ isOverall }) => isOverall);
  // A phase that is not understood may mean anything, and outweighs what else looks well.
  if (overall.some(({ tone }) => tone !== "good")) return undefined;
  const field = overall[0] ?? flag;
  const message = field ? quoteField(field, {}) : counts?.message;
  return message ? plainVerdict("ready", "Ready", message) : undefined;
}

/** A controller's summary may mean only that it has done its own part, so a component that is not well has a say. */
function byComponents(evidence: Evidence): Verdict | undefined {
  const components = componentPhasesIn(evidence.status);
  const broken = components.find(({ value }) => toneOf(value) === "bad");
  if (!broken) {
    const busy = components.find(({ value }) => toneOf(value) === "busy");
    return busy && plainVerdict("waiting", "Progressing", quoteField(busy, {}));
  }
  const summary = ready(evidence);
  return summary
    ? plainVerdict("unknown", "MixedEvidence", `${quoteField(broken, {})}, although ${summary.message}`)
    : plainVerdict("failed", "Failed", quoteField(broken, {}));
}

function withoutEvidence({ status, conditions, phases }: Evidence): Verdict {
  const found = [
    ...phases.map(({ path, value }) => `${path} ${value}`),
    ...conditions.map(({ type, status }) => `${type}=${status ?? ""}`),
  ].slice(0, 3);
  const seen = Object.keys(status).length === 0 ? "it has no status" : "nothing says that it is ready";
  return plainVerdict(
    "unknown",
    "NoEvidence",
    `${seen}${found.length > 0 ? ` (only ${found.join(", ")})` : ""}: no condition Ready, Available, Healthy, Succeeded or Complete, no plain phase and no full counts. Say what ready means for this kind with --rules FILE`,
  );
}

const STEPS = [paused, stale, wrong, onItsWay, short, byComponents, ready];

export function byConventions(object: KubeObject): Verdict {
  const halted = deletion(object) ?? pauseInSpec(object);
  if (halted) return halted;
  const evidence = evidenceOf(object);
  for (const step of STEPS) {
    const verdict = step(evidence);
    if (verdict) return verdict;
  }
  return withoutEvidence(evidence);
}
