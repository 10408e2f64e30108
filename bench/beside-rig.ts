// Starts Rollcall beside another controller, in one of the ways that the comparison knows.
import { loadAll } from "js-yaml";
import { type Running, runCli, spawnCli } from "../test/support/cli.ts";
import { holdOf, installHoldCrd } from "../test/support/holds.ts";
import { controllerKubeconfig } from "../test/support/other-controller.ts";
import type { Json, TestSandbox } from "../test/support/sandbox.ts";
import { until } from "../test/support/stock-hub.ts";

export const MODES = ["alone", "mending", "takeover"] as const;
export type Mode = (typeof MODES)[number];

const PARTS = ["bundle", "resource-key", "gitrepo", "cluster", "cluster-group"];
const ONLY = `--only=${PARTS}`;

/** Runs `work` with what the mode needs on the server. `start` gives undefined where Fleet is to be alone. */
export async function inMode<T>(
  sandbox: TestSandbox,
  mode: Mode,
  work: (start: (namespace: string) => Promise<Running | undefined>) => Promise<T>,
): Promise<T> {
  // A running Rollcall takes up to half a minute to notice a new CRD.
  if (mode === "takeover") await installHoldCrd(sandbox);
  const printed = mode === "takeover" && (await runCli(["takeover", ONLY], { kubeconfig: sandbox.kubeconfig }));
  if (printed && printed.code !== 0) throw new Error(printed.stderr);
  const manifests: Json[] = printed ? loadAll(printed.stdout) : [];
  await sandbox.applyAll(manifests);
  const holds = printed ? PARTS.map(holdOf) : [];
  const started: Running[] = [];
  try {
    return await work(async (namespace) => {
      if (mode === "alone") return undefined;
      const kubeconfig = await controllerKubeconfig(sandbox, "rollcall");
      const running = spawnCli(["run", "--write", ONLY, "-n", namespace], { kubeconfig });
      started.push(running);
      await running.logged(/watching \d+ targets for bundle/, 600_000);
      for (const hold of holds)
        await until(`the ${hold.metadata.name} Hold`, async () => (await sandbox.get(hold))?.spec.confirmed);
      return running;
    });
  } finally {
    for (const running of started) await running.stop("SIGKILL");
    for (const item of [...holds, ...manifests.toReversed()])
      if (item.kind !== "CustomResourceDefinition") await sandbox.delete(item);
  }
}
