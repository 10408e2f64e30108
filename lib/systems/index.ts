import type { System } from "../core/system.ts";
import { type Judging, verdicts } from "./any-kind/index.ts";
import { argoCd } from "./argo-cd/index.ts";
import { clusterApi } from "./cluster-api/index.ts";
import { fleetStatus } from "./fleet/index.ts";
import { flux } from "./flux/index.ts";
import { controlPlaneVersion } from "./hypershift/index.ts";
import type { ReleaseSources } from "./hypershift/release.ts";
import { placementStatus, updateRun } from "./kubefleet/index.ts";
import { nodePools } from "./node-pool/index.ts";
import { rolloutGate } from "./rollout/index.ts";
import { podVerdict } from "./rollout/pod-verdict.ts";

export { releaseTable } from "./hypershift/release.ts";

/** What systems need from outside the cluster. */
export type Services = ReleaseSources & Judging;

/** Those whose kinds are only judged. One function serves them all. */
const PRODUCTS = [argoCd, flux, clusterApi, nodePools];

function writingSystems(services: Services): System[] {
  return [fleetStatus, controlPlaneVersion(services), updateRun, placementStatus, rolloutGate];
}

export function judgingSystem(services: Services, writers = writingSystems(services)): System {
  return verdicts(services, { products: PRODUCTS, writers, lent: { Pod: podVerdict } });
}

/** Every function. A further system is a folder beside this file and a line above. */
export function createSystems(services: Services = {}): System[] {
  const writers = writingSystems(services);
  return [...writers, judgingSystem(services, writers)];
}
