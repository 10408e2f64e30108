import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { fleetStatus } from "../../lib/systems/fleet/index.ts";

export const handler: SqsHandler = sqsHandler(fleetStatus);
