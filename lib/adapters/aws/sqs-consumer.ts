// What Lambda's event source does for a function, for `rollcall work`.
import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  type Message,
  ReceiveMessageCommand,
  type SQSClient,
} from "@aws-sdk/client-sqs";
import { messageOf } from "../../core/errors.ts";
import { backoffMs } from "../../engine/clock.ts";
import type { Clock } from "../../engine/ports.ts";
import { awsError } from "./errors.ts";
import { type Received, SENDER_ATTRIBUTE } from "./sender.ts";

export interface ConsumerOptions {
  readonly client: SQSClient;
  readonly url: string;
  readonly clock: Clock;
  /** Ends the polling. The batch in hand is finished first. */
  readonly signal: AbortSignal;
  /** Resolves to the ids of the messages that failed. */
  handle(batch: readonly Received[]): Promise<readonly string[]>;
  /** Told of every poll: what went wrong, or nothing. */
  polled(problem?: string): void;
}

const LONG_POLL_SECONDS = 20;
/** Far below the queue's own, and renewed while a batch is in hand, so that a killed worker blocks its groups briefly. */
const VISIBILITY_SECONDS = 30;

const receipts = (messages: readonly Message[]): { Id: string; ReceiptHandle: string | undefined }[] =>
  messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle }));

export async function consume(options: ConsumerOptions): Promise<void> {
  const { clock, signal, url } = options;
  for (let failures = 0; !signal.aborted; ) {
    try {
      await consumeBatch(options);
      failures = 0;
      options.polled();
    } catch (error) {
      if (signal.aborted) return;
      options.polled(messageOf(awsError(`work on SQS queue ${url.split("/").at(-1)}`, error)));
      await clock.sleep(backoffMs(clock, ++failures, 500, 30_000), signal);
    }
  }
}

async function consumeBatch(options: ConsumerOptions): Promise<void> {
  const { client, url: QueueUrl, signal, handle } = options;
  const { Messages = [] } = await client.send(
    new ReceiveMessageCommand({
      QueueUrl,
      MaxNumberOfMessages: 10,
      WaitTimeSeconds: LONG_POLL_SECONDS,
      VisibilityTimeout: VISIBILITY_SECONDS,
      MessageSystemAttributeNames: ["MessageGroupId", "ApproximateReceiveCount"],
      MessageAttributeNames: [SENDER_ATTRIBUTE],
    }),
    { abortSignal: signal },
  );
  if (Messages.length === 0) return;

  const handled = new AbortController();
  void keepHidden(options, Messages, handled.signal);
  const batch = Messages.map(({ MessageId = "", Body = "", Attributes, MessageAttributes }) => ({
    id: MessageId,
    group: Attributes?.MessageGroupId ?? "",
    body: Body,
    sender: MessageAttributes?.[SENDER_ATTRIBUTE]?.StringValue,
    again: Number(Attributes?.ApproximateReceiveCount) > 1,
  }));
  const failed = await handle(batch).finally(() => handled.abort());

  const Entries = receipts(Messages.filter(({ MessageId = "" }) => !failed.includes(MessageId)));
  if (Entries.length === 0) return;
  const { Failed = [] } = await client.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
  if (Failed[0]) throw new Error(`a finished message could not be deleted (${Failed[0].Code}) and will come again`);
}

async function keepHidden(
  { client, url: QueueUrl, clock }: ConsumerOptions,
  messages: readonly Message[],
  handled: AbortSignal,
): Promise<void> {
  const Entries = receipts(messages).map((entry) => ({ ...entry, VisibilityTimeout: VISIBILITY_SECONDS }));
  for (;;) {
    await clock.sleep((VISIBILITY_SECONDS * 1000) / 3, handled);
    if (handled.aborted) return;
    // At worst the batch is delivered twice, which every write's guards allow for.
    await client.send(new ChangeMessageVisibilityBatchCommand({ QueueUrl, Entries })).catch(() => undefined);
  }
}
