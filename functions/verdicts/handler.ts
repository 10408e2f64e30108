import { deployedRules } from "../../lib/lambda/rules.ts";
import { type SqsHandler, sqsHandler } from "../../lib/lambda/sqs-handler.ts";
import { judgingSystem } from "../../lib/systems/index.ts";

const rules = await deployedRules();

export const handler: SqsHandler = sqsHandler((services) =>
  judgingSystem({ ...services, rules: services.rules ?? rules }),
);
