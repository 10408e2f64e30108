import { type WatcherHandler, watcherHandler } from "../../lib/lambda/watcher-handler.ts";
import { createSystems } from "../../lib/systems/index.ts";

export const handler: WatcherHandler = watcherHandler(createSystems);
