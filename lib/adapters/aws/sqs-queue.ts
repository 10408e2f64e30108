import { createHash, randomUUID } from "node:crypto";
import {
  GetQueueUrlCommand,
  SendMessageBatchCommand,
  type SendMessageBatchRequestEntry,
  SQSClient,
} from "@aws-sdk/client-sqs";
import { UserError } from "../../core/errors.ts";
import { groupBy } from "../../core/values.ts";
import { backoffMs } from "../../engine/clock.ts";
import type { Clock, Outgoing, Queue } from "../../engine/ports.ts";
import { clientConfig } from "./client-config.ts";
import { awsError } from "./errors.ts";
import { queueName } from "./names.ts";
import { SENDER_ATTRIBUTE } from "./sender.ts";

export interface SqsOptions {
  readonly client: SQSClient;
  /** What the queues' names start with. */
  readonly prefix: string;
  readonly clock: Clock;
  /** As `senderName` gives it. */
  readonly sender?: string;
}

const BATCH_MESSAGES = 10;
const BATCH_BYTES = 1024 * 1024;
const BATCHES_AT_ONCE = 8;
const ATTEMPTS = 4;

/** A receive may wait 20 s for a message, and `rollcall work` has many open at once. */
export function createSqsClient(): SQSClient {
  return new SQSClient(clientConfig(30_000, Infinity));
}

export async function queueUrl(client: SQSClient, name: string): Promise<string> {
  try {
    return (await client.send(new GetQueueUrlCommand({ QueueName: name }))).QueueUrl ?? "";
  } catch (error) {
    throw awsError(`find SQS queue ${name}`, error);
  }
}

/** At most 128 ASCII characters and no space. Two groups that meet in one id merely take turns. */
function groupId(group: string): string {
  const id = group.replace(/[^!-~]/g, ":");
  return id && id.length <= 128 ? id : `${id.slice(0, 64)}${createHash("sha256").update(group).digest("hex")}`;
}

function inBatches(messages: readonly Outgoing[], attributeBytes: number): Outgoing[][] {
  const batches: Outgoing[][] = [];
  let bytes = 0;
  for (const message of messages) {
    const size = Buffer.byteLength(message.body) + attributeBytes;
    const batch = batches.at(-1);
    const fits = batch && batch.length < BATCH_MESSAGES && bytes + size <= BATCH_BYTES;
    if (fits) batch.push(message);
    else batches.push([message]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}

/** The sending side of every function's FIFO queue. */
export function createSqsQueue({ client, prefix, clock, sender }: SqsOptions): Queue {
  const MessageAttributes = sender ? { [SENDER_ATTRIBUTE]: { DataType: "String", StringValue: sender } } : undefined;
  const attributeBytes = Buffer.byteLength(JSON.stringify(MessageAttributes) ?? "");
  const urls = new Map<string, string>();

  async function sendBatch(name: string, QueueUrl: string, batch: readonly Outgoing[]): Promise<void> {
    // An entry keeps its deduplication id across attempts, and no other send ever has it.
    let Entries: SendMessageBatchRequestEntry[] = batch.map(({ group, body }, index) => ({
      Id: String(index),
      MessageBody: body,
      MessageAttributes,
      MessageGroupId: groupId(group),
      MessageDeduplicationId: randomUUID(),
    }));
    for (let attempt = 1; ; attempt++) {
      // A batch can answer 200 and still have refused some entries, which the SDK does not retry.
      const { Failed = [] } = await client.send(new SendMessageBatchCommand({ QueueUrl, Entries })).catch((error) => {
        throw awsError(`send to SQS queue ${name}`, error);
      });
      const [first] = Failed;
      if (!first) return;
      if (attempt === ATTEMPTS) {
        throw new UserError(
          `SQS queue ${name} refused a message (${first.Code}). Check the queue's settings and quotas.`,
        );
      }
      Entries = Entries.filter((entry) => Failed.some(({ Id }) => Id === entry.Id));
      await clock.sleep(backoffMs(clock, attempt, 100, 1_000));
    }
  }

  async function sendAll(system: string, messages: readonly Outgoing[]): Promise<void> {
    const name = queueName(prefix, system);
    const url = urls.get(name) ?? (await queueUrl(client, name));
    urls.set(name, url);
    // A group's messages stay in one lane, and so in order.
    const groups = [...groupBy(messages, ({ group }) => group).values()];
    const laneCount = Math.min(BATCHES_AT_ONCE, Math.ceil(messages.length / BATCH_MESSAGES));
    const lanes = groupBy(groups.entries(), ([index]) => index % laneCount);
    await Promise.all(
      [...lanes.values()].map(async (lane) => {
        for (const batch of inBatches(
          lane.flatMap(([, group]) => group),
          attributeBytes,
        ))
          await sendBatch(name, url, batch);
      }),
    );
  }

  return {
    async send(messages) {
      await Promise.all([...groupBy(messages, ({ system }) => system)].map(([system, own]) => sendAll(system, own)));
    },
  };
}
