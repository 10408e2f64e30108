import { deployedRules } from "../../lib/lambda/rules.ts";
import { type WatcherHandler, watcherHandler } from "../../lib/lambda/watcher-handler.ts";
import { createSystems } from "../../lib/systems/index.ts";

// A rule decides which changes of an object are news to its parent.
const rules = await deployedRules();

export const handler: WatcherHandler = watcherHandler((services) => createSystems({ ...services, rules }));
