// A function's own handler, on a runtime made from flags.
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Context, SQSBatchResponse, SQSEvent } from "aws-lambda";
import * as z from "zod";
import { handler as watcher } from "../../../functions/watcher/handler.ts";
import { MemoryStore } from "../../adapters/memory/store.ts";
import { UserError } from "../../core/errors.ts";
import { parseKindName, unknownWord } from "../../core/names.ts";
import { describe, targetTo } from "../../core/objects.ts";
import { withoutSecretValues } from "../../core/secret-objects.ts";
import { declarationsOf, type System } from "../../core/system.ts";
import { isFields, sortBy } from "../../core/values.ts";
import { DEFAULT_RESYNC_MS, systemClock } from "../../engine/clock.ts";
import { encodeMessage } from "../../engine/message.ts";
import type { PassOutcome } from "../../engine/pass/outcome.ts";
import type { Clock, Outgoing, Reporter } from "../../engine/ports.ts";
import { select, selectedParts } from "../../engine/selection.ts";
import type { SqsHandler } from "../../lambda/sqs-handler.ts";
import { readDocument } from "../../offline/files/document.ts";
import { logReport, printable, say } from "../print/log.ts";
import { jsonText } from "../print/output.ts";
import { loadServices, loadSystems } from "../wiring/services.ts";
import { readEvents } from "./events.ts";
import { planText } from "./plan-text.ts";
import { type InvokeFlags, openInvokeStore, openSource, type Source } from "./world.ts";

/** A day, so that a stop at a breakpoint does not use up the function's time. */
const context = { awsRequestId: randomUUID(), getRemainingTimeInMillis: () => 24 * 3_600_000 } as unknown as Context;

/** The package has an event for each function, and for each but the watcher the objects that it names. */
function withSample(name: string, object: string | undefined, flags: InvokeFlags): InvokeFlags {
  const folder = join(dirname(createRequire(import.meta.url).resolve("#package")), "functions");
  const objects = join(folder, name === "watcher" ? "fleet-status" : name, "objects.yaml");
  return { ...flags, filename: [objects], ...(object === undefined && { event: join(folder, name, "event.json") }) };
}

function clockOf({ now }: InvokeFlags): Clock {
  return now === undefined ? systemClock : { ...systemClock, now: () => now };
}

export async function invoke(name: string, object: string | undefined, given: InvokeFlags): Promise<void> {
  const systems = await loadSystems({});
  const names = [...systems.map((system) => system.name), "watcher"];
  if (!names.includes(name)) throw unknownWord("function", name, names);
  const flags = given.sample ? withSample(name, object, given) : given;
  if (flags.now !== undefined && flags.write && !flags.filename) {
    throw new UserError("--now with --write would store a wrong time in the cluster. Leave one out.");
  }
  if ((object === undefined) === (flags.event === undefined)) {
    throw new UserError("Give either an object as KIND/NAME or an event with --event, or try --sample.");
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
  const events = flags.event
    ? await readEvents(flags.event, system.name)
    : [await rebuildEvent(system, object, source)];
  const { store, close } = await openInvokeStore(flags);
  const finished: PassOutcome[] = [];
  const report: Reporter = ({ event, level, message }) => event === "malformed-message" && say(level, message);
  try {
    const services = await loadServices(flags, flags.filename ? undefined : { store });
    const onOutcome = (outcome: PassOutcome): void => void finished.push(redacted(outcome, system));
    const runtime = {
      cluster: source.cluster,
      store,
      clock: clockOf(flags),
      choice: flags,
      services,
      report,
      onOutcome,
      // A verdict is all that it makes. A journal of its own shows that, and leaves the real one alone.
      ...(system.further && { store: new MemoryStore(), journal: { hub: "invoke" } }),
    };
    const handle = handler.on(runtime);
    const response: SQSBatchResponse = { batchItemFailures: [] };
    const outcomes: PassOutcome[] = [];
    for (const event of events) {
      response.batchItemFailures.push(...(await handle(event as SQSEvent, context)).batchItemFailures);
      outcomes.push(...sortBy(finished.splice(0), ({ target }) => describe(target)));
    }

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
  return { ...outcome, actions: withoutSecretValues(actions) };
}

/** What Lambda hands a function when the watcher asks for this object to be rebuilt. */
async function rebuildEvent(system: System, object: string | undefined, source: Source): Promise<unknown> {
  const kinds = declarationsOf(system.parts).map(({ kind }) => kind);
  const { kind, name } = parseKindName(object ?? "", kinds);
  const target = targetTo(kind, { name, namespace: kind.namespaced ? source.namespaceOf(kind, name) : undefined });
  const Records = encodeMessage(system.name, { target, rebuild: true, changed: [] }).map(({ group, body }) => ({
    messageId: randomUUID(),
    body,
    attributes: { MessageGroupId: group },
  }));
  return { Records };
}

/** It prints its messages instead of sending them, so it must never move the real cursors. */
async function invokeWatcher(flags: InvokeFlags): Promise<void> {
  if (!flags.event || flags.write || flags.now !== undefined) {
    throw new UserError(
      "The watcher takes --event and neither --write nor --now here. To have it send messages, use rollcall watch.",
    );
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
