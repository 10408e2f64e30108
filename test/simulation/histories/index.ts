import { fleet } from "./fleet.ts";
import { hypershift } from "./hypershift.ts";
import { kubefleet } from "./kubefleet.ts";
import { rollout } from "./rollout.ts";

export const HISTORIES = { fleet, hypershift, kubefleet, rollout };
export type HistoryName = keyof typeof HISTORIES;
