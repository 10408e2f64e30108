// Published as `hypershift`.
export { component as componentSchema, type HistoryEntry, type Release } from "../systems/hypershift/kinds.ts";
export { prune } from "../systems/hypershift/prune.ts";
export { mayBeRunning, type Skew, skewOf } from "../systems/hypershift/skew.ts";
export { completed, type Holdout, holdouts, started } from "../systems/hypershift/transitions.ts";
