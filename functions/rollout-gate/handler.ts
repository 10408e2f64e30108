import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { rolloutGate } from "../../lib/systems/rollout/index.ts";

export const handler: SqsHandler = sqsHandler(rolloutGate);
