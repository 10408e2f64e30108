import { deployedRuntime } from "../../lib/lambda/deployed.ts";
import { withDeployedRules } from "../../lib/lambda/rules.ts";
import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { judgingSystem } from "../../lib/systems/index.ts";

export const handler: SqsHandler = sqsHandler(judgingSystem, () => withDeployedRules(deployedRuntime()));
