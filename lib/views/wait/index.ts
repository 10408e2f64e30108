import { createCluster } from "../../adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../../adapters/kube/kubeconfig.ts";
import { MemoryStore } from "../../adapters/memory/store.ts";
import { createRegistry, registrySettings } from "../../adapters/registry/index.ts";
import { UserError } from "../../core/errors.ts";
import { splitKindName } from "../../core/names.ts";
import { describe, type Kind } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { systemClock } from "../../engine/clock.ts";
import { judgeOf } from "../../engine/verdicts.ts";
import { createSystems, type Services } from "../../systems/index.ts";
import { type CauseGroup, groupByCause } from "../status/by-cause.ts";
import { isUnready } from "../status/deliveries.ts";
import { fromCluster, fromFiles, type Origin } from "../truth/origin.ts";
import { type Naming, resolveKinds, rulesIn } from "../truth/resolve.ts";
import { Awaited } from "./awaited.ts";
import { type GateOptions, parseGate } from "./options.ts";
import { type Ending, untilSettled, type WaitVerdict, waitVerdictOf } from "./until-settled.ts";

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
/** A Node timer holds no more. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export interface WaitOptions extends GateOptions {
  /** Default: KUBECONFIG, then ~/.kube/config, then the pod's service account. */
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  /** Default: the context's, or with `files` whichever holds the object. */
  readonly namespace?: string | undefined;
  /** Files or folders to look at once, in place of a cluster. */
  readonly files?: readonly string[] | undefined;
  /** With `files`: the time to judge at. Default: the newest time in them. */
  readonly now?: Date | undefined;
  /** How long a downstream cluster may be silent before it counts as offline. Default: 45 minutes. */
  readonly silentAfterMs?: number | undefined;
  /** Default: five minutes. 0 means one look, and Infinity no limit. */
  readonly timeoutMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Called with the first verdict and with each one that differs from the one before. `object` tells several apart. */
  readonly onChange?: ((verdict: WaitVerdict, object?: string) => void) | undefined;
  /** Where a HostedCluster's release image is looked up. Default: its registry, as the environment configures it. */
  readonly services?: Pick<Services, "releases" | "registry"> | undefined;
  /** What ready means for a kind: the text of a file for `--rules`. */
  readonly rules?: string | undefined;
}

/** An object did not settle: it has failed for good, or the time ran out. */
export class NotSettled extends UserError {
  override readonly name = "NotSettled";

  constructor(
    object: string,
    /** The last one. */
    readonly verdict: WaitVerdict,
    readonly timedOut: boolean,
    /** Of all the objects that were not ready. */
    readonly causes: readonly CauseGroup[] = [],
  ) {
    super(
      `${object} ${timedOut ? "has not settled in time" : "will not settle"}. ${verdict.reason}: ${verdict.message}`,
    );
  }
}

export interface WaitReport extends Ending, Pick<Origin, "hub" | "timeFrom" | "warnings"> {
  /** Why the wait has not succeeded, if it has not. */
  readonly failure: NotSettled | undefined;
}

async function originOf(options: WaitOptions, systems: readonly System[], naming: Naming): Promise<Origin> {
  const { files, namespace, now } = options;
  if (!files) {
    if (now) throw new UserError("A cluster is judged at the present. Give a time only with files (-f).");
    const connection = connectByKubeconfig(options);
    return fromCluster({ connection, cluster: createCluster(connection) }, { namespace: namespace || undefined }, true);
  }
  const origin = await fromFiles(files, { namespace, now: now?.getTime() }, systems, naming);
  if (origin.complete) return origin;
  throw new UserError(
    `Not all of ${origin.hub} could be read, so nothing in it counts as ready. ${origin.warnings.join(" ")}`,
  );
}

function failureOf({ items, result }: Ending, first: string): NotSettled | undefined {
  if (result === "ready") return undefined;
  const unready = items.filter(isUnready);
  const worst = unready.find(({ final }) => final) ?? unready[0];
  if (!worst)
    return new NotSettled(
      first,
      { settled: false, reason: "NoAnswer", message: "the first look at it has not finished" },
      true,
    );
  return new NotSettled(describe(worst), waitVerdictOf(worst), result === "timedOut", groupByCause(unready));
}

/** As `waitFor`, but it resolves to all that the last look found, however the wait has ended. */
export async function waitAndReport(
  objects: readonly string[],
  systems: readonly System[],
  options: WaitOptions,
): Promise<WaitReport> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, silentAfterMs, signal, onChange } = options;
  if (!(timeoutMs >= 0 && (timeoutMs <= MAX_TIMEOUT_MS || timeoutMs === Infinity))) {
    throw new UserError(`timeoutMs is ${timeoutMs}. Give from 0 to 24 days in milliseconds, or Infinity.`);
  }
  // NaN would make no cluster silent.
  if (!((silentAfterMs ?? 0) >= 0)) throw new UserError(`silentAfterMs is ${silentAfterMs}. Give 0 or more.`);
  if (Number.isNaN(options.now?.getTime())) throw new UserError("now is no valid date.");
  const gate = parseGate(options);
  const names = objects.map(splitKindName);
  if (names.length === 0) throw new UserError("Name an object to wait for, as KIND/NAME.");
  const naming = { targets: names.map(([spelling]) => spelling) };
  const origin = await originOf(options, systems, naming);
  const resolved = await resolveKinds(origin, systems, naming);
  const awaited = names.map(([, name], index) => {
    const kind = resolved.targets[index] as Kind;
    const judge = judgeOf(resolved.systems, kind);
    if (!judge) throw new UserError(`A ${kind.kind} has no verdict of its own. Wait for what it belongs to.`);
    return new Awaited(judge, name, gate);
  });
  const ending = await untilSettled({
    ...origin,
    awaited,
    clock: systemClock,
    silentAfterMs,
    timeoutMs,
    signal,
    onChange,
  });
  const { hub, timeFrom, warnings, namespace } = origin;
  return { ...ending, hub, timeFrom, warnings, failure: failureOf(ending, awaited[0]?.describe(namespace) ?? "") };
}

function defaultServices({ files }: WaitOptions): Services {
  const settings = files ? undefined : registrySettings(process.env);
  return { registry: settings && createRegistry({ ...settings, store: new MemoryStore() }) };
}

/**
 * Waits until an object, such as `deployment/web`, has really settled, or until several have at one time. It
 * recomputes from the cluster and changes nothing, so it needs no label, store or running Rollcall.
 * @throws NotSettled on a timeout or a final failure. Any other error says what could not be read.
 */
export function waitFor(objects: readonly string[], options?: WaitOptions): Promise<WaitVerdict[]>;
export function waitFor(object: string, options?: WaitOptions): Promise<WaitVerdict>;
export async function waitFor(
  what: string | readonly string[],
  options: WaitOptions = {},
): Promise<WaitVerdict | WaitVerdict[]> {
  const isOne = typeof what === "string";
  const systems = createSystems({
    ...(options.services ?? defaultServices(options)),
    rules: await rulesIn(options.rules),
  });
  const onChange = isOne ? (verdict: WaitVerdict) => options.onChange?.(verdict) : options.onChange;
  const { items, failure } = await waitAndReport([what].flat(), systems, { ...options, onChange });
  if (failure) throw failure;
  const verdicts = items.map(waitVerdictOf);
  return isOne ? (verdicts[0] as WaitVerdict) : verdicts;
}
