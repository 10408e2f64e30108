import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { placementStatus } from "../../lib/systems/kubefleet/index.ts";

export const handler: SqsHandler = sqsHandler(placementStatus);
