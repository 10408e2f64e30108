// Starts Rollcall beside another controller, in one of the ways that the comparison knows.
import { loadAll } from "js-yaml";
import { type Running, runCli, spawnCli } from "../test/support/cli.ts";
import { installHoldCrd } from "../test/support/holds.ts";
import { controllerKubeconfig } from "../test/support/other-controller.ts";
import type { Json, TestSandbox } from "../test/support/sandbox.ts";

export const MODES = ["alone", "mending", "takeover"] as const;
export type Mode = (typeof MODES)[number];

const ONLY = "--only=bundle,resource-key,gitrepo,cluster,cluster-group";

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
  const started: Running[] = [];
  try {
    return await work(async (namespace) => {
      if (mode === "alone") return undefined;
      const kubeconfig = await controllerKubeconfig(sandbox, "rollcall");
      const running = spawnCli(["run", "--write", ONLY, "-n", namespace], { kubeconfig });
      started.push(running);
      await running.logged(/watching \d+ targets for bundle/, 600_000);
      if (mode === "takeover") await running.logged(/cluster-group holds its fields/);
      return running;
    });
  } finally {
    for (const running of started) await running.stop("SIGKILL");
    for (const item of manifests.toReversed()) if (item.kind !== "CustomResourceDefinition") await sandbox.delete(item);
  }
}
