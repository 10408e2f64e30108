// The verdict of a GitRepo or HelmOp: whether what it asks for now runs on every cluster that it targets.
import type * as z from "zod";
import { worstFirst } from "../../../core/health.ts";
import { type JudgeRules, judge, type Viewpoint } from "../../../core/judge.ts";
import { findCondition, parseObject, type Seen, struct, text } from "../../../core/schema.ts";
import { type Cause, type Standing, tally, type Verdict } from "../../../core/verdict.ts";
import { counted, shortRevision } from "../../../core/words.ts";
import { chartOf, isOutsideRange } from "../chart.ts";
import { changedAt, failedConditions } from "../conditions.ts";
import type { BundleEntry } from "../entries.ts";
import { dated, hasSeenSpec, superseded } from "../failure-age.ts";
import { bundlesOf, deploymentsOf } from "../gather.ts";
import { remembering } from "../ledger.ts";
import { OF_GIT_REPO, OF_HELM_OP, type SourceChildren } from "../links.ts";
import { anyObject, type Observed, observed } from "../schemas.ts";
import {
  agentsOf,
  CLUSTERS_FORBIDDEN,
  clusterCauses,
  clusterCounts,
  type Family,
  gapsOf,
  gatherFamily,
  type JudgedBundle,
  judgeBundles,
  unobserved,
} from "./bundles.ts";
import { DELETION, overall, readyOf, unready } from "./deliveries.ts";

const source = anyObject.extend({
  status: struct({
    commit: text,
    pollingCommit: text,
    webhookCommit: text,
    lastWebhookTime: text,
    gitJobStatus: text,
    version: text,
  }),
});

/** A late webhook can leave an old commit in `webhookCommit` for good, so it is believed only for so long. */
const WEBHOOK_BELIEVED_MS = 10 * 60_000;

interface Source {
  readonly target: Seen<z.output<typeof source>>;
  readonly progress: Observed;
  readonly bundles: readonly BundleEntry[];
  readonly family: Family;
}

const GIT_JOB = "git job";

function reasonOf({ subject, state }: Cause): string {
  if (subject === GIT_JOB) return "GitUpdating";
  return state === "Error" ? "BundleFailed" : state;
}

/** What `wait` is told. It names an object's own trouble first, since its deployments may then be those of yesterday. */
export function waitingOf({ state }: Standing, own: readonly Cause[]): Pick<Verdict, "reason" | "final"> {
  const [first] = own;
  if (first === DELETION || own.includes(CLUSTERS_FORBIDDEN)) return { final: true };
  const reason = first && first.health !== "unknown" ? reasonOf(first) : state;
  return reason === state ? {} : { reason };
}

/** Until when a webhook's commit is awaited. Undefined if none is. */
function webhookAwaitedUntil({ target: { status } }: Source, { nowMs }: Viewpoint): number | undefined {
  const until = Date.parse(status.lastWebhookTime) + WEBHOOK_BELIEVED_MS;
  return status.webhookCommit && status.webhookCommit !== status.commit && nowMs < until ? until : undefined;
}

/** A commit that Fleet has heard of and not begun to deploy. */
function announced(source: Source, viewpoint: Viewpoint): Cause[] {
  const { commit, pollingCommit, webhookCommit, lastWebhookTime } = source.target.status;
  const cause = (by: string, revision: string, since?: string): Cause => {
    const message = `${by} commit ${shortRevision(revision)}, and Fleet has not begun to deploy it`;
    return { health: "waiting", subject: "commit", state: "CommitAnnounced", message, revision, since };
  };
  const isHooked = webhookAwaitedUntil(source, viewpoint) !== undefined;
  const isPolled = pollingCommit && pollingCommit !== commit && !(isHooked && pollingCommit === webhookCommit);
  return [
    ...(isHooked ? [cause("a webhook has announced", webhookCommit, lastWebhookTime)] : []),
    ...(isPolled ? [cause("polling has found", pollingCommit)] : []),
  ];
}

function gitRepoCauses(source: Source, viewpoint: Viewpoint): Cause[] {
  const coming = announced(source, viewpoint);
  const isMovingOn = coming.length > 0 || !hasSeenSpec(source.progress);
  return [...progressCauses(source).map((cause) => withAge(cause, source, isMovingOn)), ...coming];
}

/** What polling reports until the first commit of a repository or a branch is pushed. */
const NO_COMMIT_YET = /commit not found for branch|remote repository is empty/;

/** Marks a GitRepo's own failure if the commit or the edit that is on its way may mend it. */
function withAge(cause: Cause, { target: { raw, status }, progress }: Source, isMovingOn: boolean): Cause {
  if (cause.health !== "failed") return cause;
  if (cause.subject !== GIT_JOB && cause.state !== "Stalled") {
    const isUnborn = NO_COMMIT_YET.test(cause.message ?? "");
    return isUnborn ? { ...cause, reported: "unsure" } : dated(cause, raw, hasSeenSpec(progress));
  }
  // Fleet writes the commit and its job's status at once. Beside any job but a failed one, Stalled is left from an
  // earlier job or from a failed poll: a poll that succeeds clears only its own condition.
  const isBeforePush =
    status.webhookCommit === status.commit && Date.parse(cause.since ?? "") < Date.parse(status.lastWebhookTime);
  return isMovingOn || isBeforePush || status.gitJobStatus !== "Failed" ? superseded(cause) : cause;
}

function progressCauses({ target: { metadata, status }, progress, family }: Source): Cause[] {
  const { conditions, observedGeneration } = progress.status;
  const failures = failedConditions(conditions);
  const isDeployed = family.spreads.some(({ deployments }) => deployments.length > 0);
  const unseen = unobserved(`GitRepo ${metadata.name}`, progress.metadata.generation, observedGeneration, isDeployed);
  const running = findCondition(conditions, "Reconciling");
  const isRunning = running?.status === "True";
  if (status.gitJobStatus === "Current" && !isRunning) return [...failures, ...unseen];

  // Until its job has read the repository, the Bundles may be those of an older commit. A job that fails sets Stalled.
  const stalled = failures.find(({ state }) => state === "Stalled");
  const state = status.gitJobStatus === "Current" ? "InProgress" : status.gitJobStatus || "NotStarted";
  const job: Cause = {
    health: stalled || state === "Failed" ? "failed" : "waiting",
    subject: GIT_JOB,
    state,
    message: stalled?.message ?? `its Git job is ${status.gitJobStatus ? state : "not started"}`,
    since: stalled?.since ?? (isRunning ? changedAt(running) : undefined),
    revision: status.commit || undefined,
  };
  return [...failures.filter((cause) => cause !== stalled), ...unseen, job];
}

/** A HelmOp has no observedGeneration. Fleet copies its chart settings to its Bundle, with a range resolved. */
function helmOpCauses({ target, progress, bundles }: Source): Cause[] {
  const range = progress.spec.helm?.version ?? "";
  const wanted = chartOf(progress);
  const isCopied = ({ chart }: BundleEntry): boolean =>
    !wanted ||
    (chart?.settings === wanted.settings &&
      chart.values === wanted.values &&
      (!wanted.version || chart.version === wanted.version));
  const isSeen = bundles.every(isCopied);
  const failures = failedConditions(progress.status.conditions).map((cause) => dated(cause, target.raw, isSeen));
  if (isSeen) {
    const resolved = bundles.map(({ chart }) => chart?.version || target.status.version);
    const outside = resolved.find((version) => isOutsideRange(version, range));
    if (!outside) return failures;
    const message = `its Bundle has version ${outside}, which is outside the range ${range}`;
    return [...failures, { health: "waiting", subject: "chart", state: "OldVersion", message, revision: outside }];
  }
  const message = "its Bundle still has other chart settings";
  return [...failures, { health: "waiting", subject: "chart", state: "GenerationNotObserved", message }];
}

function bundleCause({ name, own, deliveries }: JudgedBundle, viewpoint: Viewpoint): Cause {
  const standing = overall(own, deliveries, readyOf(deliveries, "cluster"));
  const [first] = worstFirst(own);
  // A Bundle's own trouble is the line itself, and only any further one goes below it.
  const causes = [...own.filter((cause) => cause !== first), ...clusterCauses(deliveries, viewpoint)];
  const message = first?.health === standing.health ? first.message : standing.message;
  const isSymptom = [...own, ...deliveries].every(({ health, symptom }) => health !== standing.health || symptom);
  const subject = `bundle ${name}`;
  return { ...standing, subject, message, revision: first?.revision, causes, symptom: isSymptom || undefined };
}

function sourceVerdict(inputs: Source, ownCauses: readonly Cause[], viewpoint: Viewpoint): Verdict | undefined {
  const { target, progress, family } = inputs;
  const { commit, version } = target.status;
  const bundles = judgeBundles(family, viewpoint, {
    commit,
    versions: progress.spec.helm?.version,
    paused: progress.spec.paused,
    isChanging: ownCauses.some(
      ({ health, reported, subject }) => health === "waiting" || (reported && subject === GIT_JOB),
    ),
  });
  if (viewpoint.cluster !== undefined && bundles.length === 0) return undefined;

  const deliveries = bundles.flatMap((bundle) => bundle.deliveries);
  const ofBundles = bundles.flatMap(({ name, own }) => own.map((cause) => ({ ...cause, subject: `bundle ${name}` })));
  const first = [...(target.metadata.deletionTimestamp ? [DELETION] : []), ...ownCauses];
  const isExplained = deliveries.length === 0 && first.length + ofBundles.length > 0;
  const gaps = isExplained ? [] : gapsOf(target.raw, family, deliveries, viewpoint);
  const own = [...first, ...ofBundles, ...gaps];

  const revision = commit || version || chartOf(progress)?.version || undefined;
  const counts = { ...clusterCounts(bundles, revision), ...tally("deployments", deliveries) };
  const { note, changesAt: silentAt = Infinity } = agentsOf(family, viewpoint);
  const changesAt = Math.min(silentAt, webhookAwaitedUntil(inputs, viewpoint) ?? Infinity);
  const clusters = `${counts.clustersReady} of ${counted(counts.clusters ?? 0, "cluster")} ready`;
  const summed = overall(own, deliveries, `${clusters}, ${readyOf(deliveries, "deployment")}${note}`);
  // As in Fleet's own display, a running Git job hides how the deployments of the commit before are doing.
  const hasJob = first.some(({ subject }) => subject === GIT_JOB);
  const isWorse = first.some((cause) => cause === DELETION || (cause.health === "failed" && cause.subject !== GIT_JOB));
  const standing = hasJob && !isWorse ? { ...summed, state: "GitUpdating" } : summed;
  const bundleCauses = bundles.map((bundle) => bundleCause(bundle, viewpoint));
  return {
    ...standing,
    ...waitingOf(standing, own),
    revision,
    changesAt: changesAt === Infinity ? undefined : changesAt,
    counts: { ...counts, ...tally("bundles", bundleCauses) },
    causes: worstFirst([...first, ...gaps, ...unready(bundleCauses)]),
    ownCauses: own,
    deliveries,
  };
}

function sourceJudge(
  children: SourceChildren,
  causesOf: (source: Source, viewpoint: Viewpoint) => Cause[],
): JudgeRules {
  return judge({
    schema: source,
    // From parent to child: Fleet updates the children before it says that it has seen the parent.
    async gather(target: Seen<z.output<typeof source>>, reader, viewpoint) {
      const bundles = await bundlesOf(reader, children.bundles, target.raw);
      const deployments = await deploymentsOf(reader, children.deployments, target.raw);
      const family = await gatherFamily(reader, bundles.entries, deployments.entries, viewpoint);
      const progress = parseObject(observed, target.raw);
      return { target, progress, bundles: bundles.entries, family, ledgers: [bundles, deployments] };
    },
    remember: ({ ledgers, family }) => remembering([...ledgers, ...family.remembered], {}),
    verdict: (inputs, viewpoint) => sourceVerdict(inputs, causesOf(inputs, viewpoint), viewpoint),
  });
}

export const gitRepoJudge: JudgeRules = sourceJudge(OF_GIT_REPO, gitRepoCauses);
export const helmOpJudge: JudgeRules = sourceJudge(OF_HELM_OP, helmOpCauses);
