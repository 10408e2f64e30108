// Looks at some objects until all are ready at one look, one never will be, or the time is up.
import { describe } from "../../core/objects.ts";
import type { Verdict } from "../../core/verdict.ts";
import type { Clock } from "../../engine/ports.ts";
import { childOf, untilAborted } from "../../engine/signals.ts";
import type { Assessment } from "../status/assessment.ts";
import { FollowedCopy } from "../truth/followed-copy.ts";
import { keepLooking, nextChangeOf } from "../truth/looks.ts";
import type { Awaited, Look } from "./awaited.ts";

/** The fields of a verdict that `wait` reports, and whether it is ready. */
export interface WaitVerdict extends Pick<Verdict, "message" | "final"> {
  readonly settled: boolean;
  readonly reason: string;
  /** The commit or version that was judged, of an object that reaches downstream clusters. */
  readonly revision?: string;
}

export interface Waiting extends Look {
  readonly awaited: readonly Awaited[];
  readonly clock: Clock;
  /** 0 means one look, however long that takes. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  /** `object` is absent for what concerns them all, such as a lost connection. */
  onChange?(verdict: WaitVerdict, object?: string): void;
}

export interface Ending {
  /** From the last look that succeeded, in the order asked. None if the first has not finished. */
  readonly items: readonly Assessment[];
  readonly nowMs: number;
  readonly result: "ready" | "timedOut" | "failed";
}

export function waitVerdictOf({
  health,
  state,
  reason = state,
  message,
  final,
  revision,
  deliveries,
}: Assessment): WaitVerdict {
  const settled = health === "ready";
  return { settled, reason, message, ...(final && !settled && { final }), ...(deliveries && revision && { revision }) };
}

function resultOf(items: readonly Assessment[]): Ending["result"] {
  const verdicts = items.map(waitVerdictOf);
  if (verdicts.length > 0 && verdicts.every(({ settled }) => settled)) return "ready";
  return verdicts.some(({ final }) => final) ? "failed" : "timedOut";
}

async function lookAtAll(awaited: readonly Awaited[], look: Look): Promise<Ending> {
  const items: Assessment[] = [];
  for (const one of awaited) items.push(await one.look(look));
  return { items, nowMs: look.nowMs, result: resultOf(items) };
}

/** Tells each verdict that differs from the one before it. After an outage, every verdict is news again. */
function announcer({ onChange }: Waiting, over: AbortSignal): (verdict: WaitVerdict, object?: string) => void {
  const told = new Map<string | undefined, string>();
  return (verdict, object) => {
    const text = `${verdict.reason}: ${verdict.message}`;
    if (text === told.get(object) || over.aborted) return;
    if (object === undefined) told.clear();
    else told.delete(undefined);
    told.set(object, text);
    onChange?.(verdict, object);
  };
}

/** Rejects with the signal's reason, or with what it cannot read. */
export async function untilSettled(waiting: Waiting): Promise<Ending> {
  const { awaited, clock, namespace, inMemory, timeoutMs, signal = new AbortController().signal } = waiting;
  const over = childOf(signal);
  const announce = announcer(waiting, over.signal);
  const copy = new FollowedCopy(waiting.source, { namespace, isNarrow: true }, clock, over.signal);
  let last: Ending = { items: [], nowMs: waiting.nowMs, result: "timedOut" };
  const onFinding = (ending: Ending): void => {
    last = ending;
    for (const item of ending.items) announce(waitVerdictOf(item), describe(item));
  };
  const looking = inMemory
    ? lookAtAll(awaited, waiting).then(onFinding)
    : keepLooking({
        copy,
        clock,
        signal: over.signal,
        look: () => lookAtAll(awaited, { ...waiting, source: copy, nowMs: clock.now() }),
        isLast: ({ result }) => timeoutMs === 0 || result !== "timedOut",
        changesAt: ({ items }) => nextChangeOf(items),
        onFinding,
        onOutage: ({ message }) => announce({ settled: false, reason: "Reconnecting", message }),
      });
  if (timeoutMs > 0 && timeoutMs < Infinity) void clock.sleep(timeoutMs, over.signal).then(() => over.abort());
  try {
    await untilAborted(looking, over.signal);
  } finally {
    over.abort();
  }
  signal.throwIfAborted();
  return last;
}
