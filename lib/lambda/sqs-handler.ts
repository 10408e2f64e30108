import { performance } from "node:perf_hooks";
import type { SQSBatchResponse, SQSEvent } from "aws-lambda";
import * as z from "zod";
import { onlyFrom, type Received, SENDER_ATTRIBUTE } from "../adapters/aws/sender.ts";
import { UserError } from "../core/errors.ts";
import { firstIssue } from "../core/schema.ts";
import type { System } from "../core/system.ts";
import { recordedEvent } from "../engine/recording.ts";
import { type Choice, select } from "../engine/selection.ts";
import { createWorker } from "../engine/worker.ts";
import type { Services } from "../systems/index.ts";
import { deployedRuntime } from "./deployed.ts";
import { defineHandler, type Handler, type Runtime } from "./handler.ts";

export type SqsHandler = Handler<SQSEvent, SQSBatchResponse, Runtime>;

/** Answering this long before the timeout saves the finished messages from coming again. */
const ANSWER_MS = 2_000;

const eventSchema = z.object({
  Records: z.array(
    z.object({
      messageId: z.string(),
      body: z.string(),
      messageAttributes: z.record(z.string(), z.object({ stringValue: z.string().nullish() })).nullish(),
      attributes: z
        .object({ MessageGroupId: z.string().optional(), ApproximateReceiveCount: z.unknown().optional() })
        .optional(),
    }),
  ),
});

/** A system as a function on its queue. The messages that it reports as failed come again, the rest are deleted. */
export function sqsHandler(
  source: System | ((services: Services) => System),
  deployed: () => Runtime | Promise<Runtime> = deployedRuntime,
): SqsHandler {
  return defineHandler(deployed, (runtime) => {
    const system = typeof source === "function" ? source(runtime.services) : source;
    const worker = createWorker({ ...runtime, system, selection: select([system], within(system, runtime.choice)) });
    const work = onlyFrom(runtime.sender, system.name, runtime.report, worker);
    return async (event, context) => {
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), context.getRemainingTimeInMillis() - ANSWER_MS);
      const start = performance.eventLoopUtilization();
      try {
        const batch = messagesOf(event);
        if (runtime.recordsEvents) {
          runtime.report({
            level: "info",
            event: "received",
            message: "received",
            ...recordedEvent(system.name, batch),
          });
        }
        const failed = await work(batch, deadline.signal);
        if (deadline.signal.aborted) {
          const remedy = remedyFor(performance.eventLoopUtilization(start).utilization);
          const message = `Out of time with ${failed.length} of ${event.Records.length} messages unfinished; they will come again. ${remedy}`;
          runtime.report({ level: "warn", event: "failed", system: system.name, message });
        }
        return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
      } finally {
        clearTimeout(timer);
      }
    };
  });
}

/** Lambda gives CPU in proportion to memory, which helps only a function that was computing. */
function remedyFor(busyShare: number): string {
  return busyShare > 0.5
    ? "If this lasts, raise the function's memorySize or timeout."
    : "Most of the time went in waiting: check how fast the API server and DynamoDB answer, and the route to them.";
}

function messagesOf(event: unknown): Received[] {
  const { data, error } = eventSchema.safeParse(event);
  if (error) {
    throw new UserError(`This is no SQS event: ${firstIssue(error)}. The function's event.json shows the shape.`);
  }
  return data.Records.map(({ messageId, body, attributes, messageAttributes }) => ({
    id: messageId,
    group: attributes?.MessageGroupId ?? "",
    body,
    sender: messageAttributes?.[SENDER_ATTRIBUTE]?.stringValue ?? undefined,
    again: Number(attributes?.ApproximateReceiveCount) > 1,
  }));
}

/** One choice of parts serves the whole stack, and a function holds only its own. */
function within({ parts }: System, { only, write }: Choice): Choice {
  const isOwn = (name: string): boolean => parts.some((part) => part.name === name);
  return { only: only?.filter(isOwn), write: typeof write === "object" ? write.filter(isOwn) : write };
}
