import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { updateRun } from "../../lib/systems/kubefleet/index.ts";

export const handler: SqsHandler = sqsHandler(updateRun);
