import { afterAll, describe } from "vitest";
import { queueName } from "../../lib/aws/names.ts";
import { consume } from "../../lib/aws/sqs-consumer.ts";
import { createSqsQueue, queueUrl } from "../../lib/aws/sqs-queue.ts";
import { systemClock as clock } from "../../lib/engine/clock.ts";
import { queueContract, SYSTEM } from "../contract/queue.ts";
import { startMoto } from "../support/moto.ts";

const moto = await startMoto();
afterAll(() => moto.stop());

describe("SQS on moto", () => {
  let stacks = 0;
  queueContract(async (handle, signal) => {
    const prefix = `contract-${++stacks}`;
    await moto.createStorage(prefix);
    const client = moto.sqs;
    const url = await queueUrl(client, queueName(prefix, SYSTEM));
    for (const _ of [1, 2]) void consume({ client, url, clock, signal, handle, polled() {} });
    return createSqsQueue({ client, prefix, clock });
  });
});
