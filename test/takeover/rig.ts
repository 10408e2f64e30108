// What the takeover tests share: applying the printed manifests, and a Bundle that a stock controller gets wrong.
import { setTimeout as sleep } from "node:timers/promises";
import { loadAll } from "js-yaml";
import { expect, onTestFinished } from "vitest";
import { runCli } from "../support/cli.ts";
import { holdOf } from "../support/holds.ts";
import { seed, workspace } from "../support/live-fleet.ts";
import type { Json, TestSandbox } from "../support/sandbox.ts";
import { type Opinion, startStock } from "./stock.ts";

export const HOLD_SECONDS = 6;

/** Applies what `rollcall takeover` prints after its CRD, until the test ends. A sandbox has no garbage collector. */
export async function takeOver(sandbox: TestSandbox, ...flags: string[]): Promise<Json[]> {
  const args = ["takeover", `--lease=${HOLD_SECONDS}s`, ...flags];
  const { stdout, code } = await runCli(args, { kubeconfig: sandbox.kubeconfig });
  expect(code).toBe(0);
  const manifests: Json[] = loadAll(stdout).slice(1);
  await sandbox.applyAll(manifests);
  onTestFinished(async () => {
    for (const object of [...manifests.toReversed(), ...(await sandbox.list(holdOf("")))]) await sandbox.delete(object);
  });
  return manifests;
}

export function stockOn(sandbox: TestSandbox, opinion: Opinion) {
  const stock = startStock(sandbox, opinion);
  onTestFinished(stock.stop);
  return stock;
}

/** The server takes a moment to load a policy. A dry run shows whether it has, and stores nothing. */
export async function isHeld(
  sandbox: TestSandbox,
  { apiVersion, kind, metadata }: Json,
  status: Json,
): Promise<boolean> {
  const path = `/apis/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s/${metadata.name}/status`;
  const answer = await sandbox.call("PATCH", `${path}?dryRun=All&fieldManager=probe`, { status });
  return !JSON.stringify(answer.status).includes("probe");
}

export const PROBE = { display: { state: "probe" } };

/** Two clusters and one Bundle, which truly reads 2/2. */
export async function smallFleet(sandbox: TestSandbox, namespace: string) {
  const fleet = workspace(namespace);
  await seed(sandbox, fleet.all(2, 1));
  const bundle = fleet.bundle("b0");
  return {
    ...fleet,
    object: bundle,
    shown: async () => (await sandbox.get(bundle)).status.display?.readyClusters,
    held: () => isHeld(sandbox, bundle, PROBE),
    startStock: () =>
      stockOn(sandbox, { object: bundle, method: "PATCH", status: { display: { readyClusters: "9/9" } } }),
  };
}

/** Resolves once the Hold's end has passed by the server's whole-second stamps. */
export async function untilHoldEnds(sandbox: TestSandbox, part: string) {
  await sleep(Date.parse((await sandbox.get(holdOf(part))).spec.expiresAt) + 1000 - Date.now());
}
