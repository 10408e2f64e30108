// Why one pod keeps its workload from being ready, by what the pod itself tells.
import * as z from "zod";
import { withoutCredentials } from "../../core/credentials.ts";
import {
  count,
  findCondition,
  flag,
  listOf,
  optional,
  parseObject,
  type Seen,
  struct,
  text,
} from "../../core/schema.ts";
import { timestamp } from "../../core/values.ts";
import type { Standing } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import type { Pod } from "./kinds.ts";

/** Every other reason for a container to wait is an error, and runtimes keep adding to those. */
const STARTING = new Set(["", "ContainerCreating", "PodInitializing"]);
const PULL_FAILURES = new Set(["ErrImagePull", "ImagePullBackOff"]);
/** A container that has restarted so often has to run so long before it counts as recovered. */
const CRASH_LOOP = { restarts: 3, recoveryMs: 60_000 };
/** A termination message may be the last 4 KiB of a log, whose end tells most. */
const ENDING_LINES = 5;

const ending = z.object({ exitCode: count, reason: text, message: text });
type Ending = z.output<typeof ending>;
const container = z.object({
  name: text,
  image: text,
  ready: flag,
  restartCount: count,
  state: struct({
    waiting: optional(z.object({ reason: text, message: text })),
    running: optional(z.object({ startedAt: text })),
    terminated: optional(ending),
  }),
  lastState: struct({ terminated: optional(ending) }),
});
type Container = z.output<typeof container> & { readonly title: string };

/** Parsed apart from `pod`, so that a flaw in it keeps no condition from being written. */
const details = z.object({
  metadata: z.object({ deletionGracePeriodSeconds: count }),
  spec: struct({ nodeName: text }),
  status: struct({
    reason: text,
    message: text,
    startTime: text,
    initContainerStatuses: listOf(container),
    containerStatuses: listOf(container),
  }),
});

export interface Trouble extends Standing {
  /** The pod does not say why. Its Node or its Events may. */
  readonly isVague?: boolean;
  /** Epoch milliseconds at which it ends by time alone. */
  readonly endsAt?: number;
}

export function nodeOf(pod: Seen<Pod>): string {
  return parseObject(details, pod.raw).spec.nodeName;
}

function containersOf(pod: Seen<Pod>): { inits: Container[]; all: Container[] } {
  const { initContainerStatuses, containerStatuses } = parseObject(details, pod.raw).status;
  const inits = initContainerStatuses.map((item) => ({ ...item, title: `init container ${item.name}` }));
  return { inits, all: [...inits, ...containerStatuses.map((item) => ({ ...item, title: `container ${item.name}` }))] };
}

function isBad(end: Ending | undefined): end is Ending {
  return end !== undefined && (end.exitCode !== 0 || end.reason === "OOMKilled");
}

function outcome({ reason, exitCode }: Ending): string {
  return `${reason || "Error"}, exit code ${exitCode}`;
}

function endingText(end: Ending): string {
  // Cleaned before it is cut, as what marks a credential may stand lines above it.
  const said = withoutCredentials(end.message).trim().split("\n").slice(-ENDING_LINES).join("\n");
  return outcome(end) + (said ? `: ${said}` : "");
}

function history({ lastState: { terminated }, restartCount }: Container): string {
  const last = terminated ? `; last ended with ${endingText(terminated)}` : "";
  return last + (restartCount > 0 ? ` (${counted(restartCount, "restart")})` : "");
}

function failureOf(item: Container): Trouble | undefined {
  const { title, state, lastState } = item;
  const { waiting, terminated } = state;
  const crash = (end: Ending | undefined): string | undefined => end && `${title} ends with ${outcome(end)}`;
  if (waiting && !STARTING.has(waiting.reason)) {
    const message = `${title} is in ${waiting.reason}${waiting.message ? `: ${waiting.message}` : ""}${history(item)}`;
    const pull = PULL_FAILURES.has(waiting.reason) ? `${title} cannot pull ${item.image || "its image"}` : undefined;
    const fault = waiting.reason === "CrashLoopBackOff" ? crash(lastState.terminated) : pull;
    return { health: "failed", state: waiting.reason, message, fault };
  }
  // Between two back-offs, a crashing container shows only how it ended.
  if (!terminated?.exitCode) return undefined;
  const message = `${title} ended with ${endingText(terminated)}`;
  return { health: "failed", state: "Crashed", message, fault: crash(terminated) };
}

/** Without a readiness probe, a pod in a crash loop is Ready in each moment that its container runs. */
function restartOf(item: Container, nowMs: number): Trouble | undefined {
  const { title, ready, restartCount, state, lastState } = item;
  if (!state.running || !isBad(lastState.terminated)) return undefined;
  const restarting = { health: "waiting", state: "Restarting" } as const;
  if (!ready) return { ...restarting, message: `${title} runs again and is not ready${history(item)}` };
  const endsAt = Date.parse(state.running.startedAt) + CRASH_LOOP.recoveryMs;
  if (restartCount < CRASH_LOOP.restarts || !(nowMs < endsAt)) return undefined;
  const message = `${title} has run for under a minute${history(item)}`;
  return { ...restarting, message, since: state.running.startedAt, endsAt };
}

function holdUpOf(pod: Seen<Pod>, inits: readonly Container[], all: readonly Container[]): Trouble {
  const { conditions } = pod.status;
  const waitingFor = (state: string, message: string): Trouble => ({ health: "waiting", state, message });
  const scheduled = findCondition(conditions, "PodScheduled");
  if (scheduled?.status === "False") {
    const trouble = waitingFor(scheduled.reason || "Unschedulable", scheduled.message || "it has no node yet");
    return { ...trouble, since: scheduled.lastTransitionTime || undefined };
  }
  // They start in order, and a sidecar among them goes on running. So the last that runs holds up the rest.
  const isInitializing = all.some(({ state }) => state.waiting?.reason === "PodInitializing");
  const holding = isInitializing && inits.findLast(({ state }) => state.running);
  const startedLast = holding && inits.slice(inits.indexOf(holding) + 1).every(({ state }) => !state.terminated);
  if (holding && startedLast) {
    const trouble = waitingFor("Initializing", `${holding.title} is still running`);
    return { ...trouble, since: holding.state.running?.startedAt || undefined, isVague: true };
  }
  const starting = all.find(({ state }) => state.waiting?.reason);
  if (starting?.state.waiting) {
    const { reason, message } = starting.state.waiting;
    return {
      ...waitingFor(reason, `${starting.title} is in ${reason}${message ? `: ${message}` : ""}`),
      isVague: true,
    };
  }
  const said = findCondition(conditions, "Ready")?.message;
  // The node controller takes Ready from the pods of a node that has gone silent, and touches nothing else.
  const node = !said && findCondition(conditions, "ContainersReady")?.status === "True" && nodeOf(pod);
  const message = node ? `its containers show as ready, so its node ${node} may be lost` : said;
  return { ...waitingFor("NotReady", message || "of the current revision"), isVague: true };
}

function aliveTrouble(pod: Seen<Pod>, nowMs: number): Trouble | undefined {
  const { inits, all } = containersOf(pod);
  const ready = findCondition(pod.status.conditions, "Ready");
  const isReady = ready?.status === "True";
  const trouble =
    all.map(failureOf).find(Boolean) ??
    all.map((item) => restartOf({ ...item, ready: item.ready || isReady }, nowMs)).find(Boolean) ??
    (isReady ? undefined : holdUpOf(pod, inits, all));
  const since = (!isReady && (ready?.lastTransitionTime || pod.metadata.creationTimestamp)) || undefined;
  return trouble && { ...trouble, since: trouble.since ?? since };
}

/** A pod's deletionTimestamp is its deadline, one grace period after it was deleted. */
function termination(pod: Seen<Pod>, revision: string, nowMs: number): Trouble {
  const { deletionTimestamp, finalizers } = pod.metadata;
  const deadlineMs = Date.parse(deletionTimestamp);
  const deleted = new Date(deadlineMs - parseObject(details, pod.raw).metadata.deletionGracePeriodSeconds * 1000);
  return {
    health: "waiting",
    state: "Terminating",
    message: finalizers.length > 0 ? `${revision}, with the finalizers ${finalizers.join(", ")}` : revision,
    since: Number.isNaN(deleted.getTime()) ? undefined : timestamp(deleted.getTime()),
    ...(nowMs >= deadlineMs ? { isVague: true } : { endsAt: deadlineMs }),
  };
}

const CONDEMNED: Trouble = {
  health: "waiting",
  state: "OutsideOrdinals",
  message: "its ordinal is no longer wanted, and it stays until the wanted pods are ready",
};

/** What a pod's controller means to do with it. */
export interface Prospect {
  readonly isCurrent: boolean;
  /** Its controller replaces pods in order, and waits for an old one to be ready first. */
  readonly blocksIfBroken?: boolean;
  /** If it is old, it may stay for long, so its own trouble matters. */
  readonly mayLinger?: boolean;
  /** Its ordinal is outside the range of its StatefulSet, whose status counts it all the same. */
  readonly isCondemned?: boolean;
}

/** Undefined for a pod that is current and ready. A pod that is on its way out is no failure, whatever it does. */
export function podTrouble(
  pod: Seen<Pod>,
  { isCurrent, blocksIfBroken, mayLinger, isCondemned }: Prospect,
  nowMs: number,
): Trouble | undefined {
  const revision = `of the ${isCurrent ? "current" : "old"} revision`;
  if (pod.metadata.deletionTimestamp) return termination(pod, revision, nowMs);
  if (isCurrent) return aliveTrouble(pod, nowMs) ?? (isCondemned ? CONDEMNED : undefined);
  const broken = mayLinger ? aliveTrouble(pod, nowMs) : undefined;
  if (!broken) return { health: "waiting", state: pod.status.phase || "Running", message: revision };
  const why = broken.message?.replace("of the current revision", "it is not ready");
  if (!blocksIfBroken) return { ...broken, health: "waiting", state: "OldPodNotReady", message: `${revision}: ${why}` };
  const message = `${revision}, holds up the update until it is ready or deleted: ${why}`;
  return { ...broken, health: "waiting", state: "BlockingUpdate", message };
}

/** Why a pod has failed for good: its node refused or evicted it, say. `since` is the last time that it shows. */
export function endOf(pod: Seen<Pod>): Trouble {
  const { reason, message, startTime } = parseObject(details, pod.raw).status;
  const disruption = findCondition(pod.status.conditions, "DisruptionTarget");
  const state = reason || disruption?.reason || "PodFailed";
  const said = message || disruption?.message || containersOf(pod).all.map(failureOf).find(Boolean)?.message;
  const times = [
    pod.metadata.creationTimestamp,
    startTime,
    ...pod.status.conditions.map((at) => at.lastTransitionTime),
  ];
  const [since] = times.flatMap((time) => time || []).sort((a, b) => Date.parse(b) - Date.parse(a));
  return { health: "waiting", state, message: said ? `${state}: ${said}` : state, since };
}
