// A function's own handler, on a runtime made from flags.
import { randomUUID } from "node:crypto";
import type { Context, SQSEvent } from "aws-lambda";
import * as z from "zod";
import { handler as watcher } from "../../../functions/watcher/handler.ts";
import { MemoryStore } from "../../adapters/memory/store.ts";
import { UserError } from "../../core/errors.ts";
import { parseKindName, unknownWord } from "../../core/names.ts";
import { describe, refTo } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { isFields, sortBy } from "../../core/values.ts";
import { DEFAULT_RESYNC_MS, systemClock } from "../../engine/clock.ts";
import { encodeMessage } from "../../engine/message.ts";
import type { PassOutcome } from "../../engine/pass/reconcile.ts";
import type { Outgoing, Reporter } from "../../engine/ports.ts";
import { reconcilersOf, select, selectedParts } from "../../engine/selection.ts";
import type { SqsHandler } from "../../lambda/sqs-handler.ts";
import { readDocument } from "../../offline/files/document.ts";
import { createSystems } from "../../systems/index.ts";
import { logReport, printable, say } from "../print/log.ts";
import { jsonText } from "../print/output.ts";
import { loadServices } from "../wiring/services.ts";
import { planText } from "./plan-text.ts";
import { type InvokeFlags, openInvokeStore, openSource, type Source } from "./world.ts";

/** A day, so that a stop at a breakpoint does not use up the function's time. */
const context = { awsRequestId: randomUUID(), getRemainingTimeInMillis: () => 24 * 3_600_000 } as unknown as Context;

export async function invoke(name: string, object: string | undefined, flags: InvokeFlags): Promise<void> {
  const systems = createSystems();
  const names = [...systems.map((system) => system.name), "watcher"];
  if (!names.includes(name)) throw unknownWord("function", name, names);
  if ((object === undefined) === (flags.event === undefined)) {
    throw new UserError("Give either an object as KIND/NAME or an event with --event.");
  }
  const selection = select(systems, flags);
  const system = systems.find((candidate) => candidate.name === name);
  if (!system) return invokeWatcher(flags);
  if (selectedParts(system, selection).length === 0) {
    throw new UserError(`--only leaves ${name} nothing to run. Add ${system.parts.map((p) => p.name).join(" or ")}.`);
  }
  return invokeWorker(system, object, flags);
}

async function invokeWorker(system: System, object: string | undefined, flags: InvokeFlags): Promise<void> {
  const { handler }: { handler: SqsHandler } = await import(`../../../functions/${system.name}/handler.ts`);
  const source = await openSource(flags);
  const event = await (flags.event ? readDocument(flags.event, z.unknown()) : rebuildEvent(system, object, source));
  const { store, close } = await openInvokeStore(flags);
  const finished: PassOutcome[] = [];
  const report: Reporter = ({ event, level, message }) => event === "malformed-message" && say(level, message);
  try {
    const services = await loadServices(flags, flags.filename ? undefined : { store });
    const onOutcome = (outcome: PassOutcome): void => void finished.push(redacted(outcome, system));
    const runtime = { cluster: source.cluster, store, clock: systemClock, choice: flags, services, report, onOutcome };
    const response = await handler.on(runtime)(event as SQSEvent, context);

    const outcomes = sortBy(finished, ({ target }) => describe(target));
    if (object && outcomes[0]?.missing) {
      throw new UserError(`There is no ${describe(outcomes[0].target)}. Check its name, and -n.`);
    }
    if (flags.output === "json") console.log(jsonText({ ...response, outcomes }));
    else for (const line of outcomes.flatMap(planText)) console.log(printable(line));
    for (const { target, failure } of outcomes) if (failure) say("error", `${describe(target)}: ${failure.message}`);
    if (response.batchItemFailures.length > 0 || outcomes.some(({ failure }) => failure)) process.exitCode = 2;
    else if (outcomes.length === 0) say("info", "The event asks for no work.");
    if (flags.write && flags.filename) say("info", "Only a copy in memory was changed.");
  } finally {
    await close();
  }
}

/** A status may quote the values of a Secret, which are written but not shown. */
function redacted(outcome: PassOutcome, { upstream }: System): PassOutcome {
  const actions = outcome.actions.map((action) => {
    const status = action.body?.status;
    const shown = isFields(status) && upstream?.redact?.(status);
    return shown ? { ...action, body: { ...action.body, status: shown } } : action;
  });
  return { ...outcome, actions };
}

/** What Lambda hands a function when the watcher asks for this object to be rebuilt. */
async function rebuildEvent(system: System, object: string | undefined, source: Source): Promise<unknown> {
  const kinds = reconcilersOf(system.parts).map(({ kind }) => kind);
  const { kind, name } = parseKindName(object ?? "", kinds);
  const target = refTo(kind, { name, namespace: kind.namespaced ? source.namespaceOf(kind, name) : undefined });
  const Records = encodeMessage(system.name, { target, rebuild: true, changed: [] }).map(({ group, body }) => ({
    messageId: randomUUID(),
    body,
    attributes: { MessageGroupId: group },
  }));
  return { Records };
}

/** It prints its messages instead of sending them, so it must never move the real cursors. */
async function invokeWatcher(flags: InvokeFlags): Promise<void> {
  if (!flags.event || flags.write) {
    throw new UserError("The watcher takes --event and no --write here. To have it send messages, use rollcall watch.");
  }
  const event = await readDocument(flags.event, z.unknown());
  const { cluster } = await openSource(flags, { watchable: true });
  async function send(messages: readonly Outgoing[]): Promise<void> {
    for (const { system, body } of messages) {
      const json = JSON.stringify({ system, message: JSON.parse(body) });
      console.log(printable(flags.output === "json" ? json : `would send to ${system}: ${body}`));
    }
  }
  const report: Reporter = (line) => {
    if (line.event === "watch-failed") process.exitCode = 2;
    logReport(line);
  };
  const world = { cluster, store: new MemoryStore(), queue: { send }, clock: systemClock, services: {}, report };
  await watcher.on({ ...world, choice: flags, namespace: flags.namespace, resyncMs: DEFAULT_RESYNC_MS })(
    event,
    context,
  );
}
