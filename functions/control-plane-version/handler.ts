import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { controlPlaneVersion } from "../../lib/systems/hypershift/index.ts";

export const handler: SqsHandler = sqsHandler(controlPlaneVersion);
