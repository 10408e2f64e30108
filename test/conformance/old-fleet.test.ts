import { expect, test } from "vitest";
import { spawnCli } from "../support/cli.ts";
import { seed, workspace } from "../support/live-fleet.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet-v0.10") });

test("on Fleet v0.10's CRDs Bundles work, and each other part says once why it is off", async () => {
  const fleet = workspace("fleet-default");
  await seed(sandbox, fleet.all());
  const others = () => Promise.all([fleet.gitRepo(), fleet.cluster("c0"), fleet.group()].map(sandbox.get));
  const untouched = await others();
  const status = async () => (await sandbox.get(fleet.bundle("b0"))).status;

  const run = spawnCli(["run", "--write", "--resync", "2s"], { kubeconfig: sandbox.kubeconfig });
  await expect.poll(status).toMatchObject({
    display: { readyClusters: "3/3" },
    resourceKey: [{ name: "config0" }, { name: "config1" }],
  });
  await sandbox.patch(fleet.deployment("b0", "c1"), { status: { ready: false } });
  await expect.poll(status).toMatchObject({ display: { readyClusters: "2/3", state: "NotReady" } });
  await new Promise((resolve) => setTimeout(resolve, 5000)); // Past two resyncs, which must not say it again.
  const { stderr } = await run.stop();

  const offLines = stderr.split("\n").filter((line) => line.includes(" off: "));
  for (const part of ["gitrepo", "helmop", "cluster", "cluster-group"]) {
    const lines = offLines.filter((line) => line.split(" off: ")[0]?.split(/[ ,]+/).includes(part));
    expect(lines, part).toEqual([expect.stringContaining("v0.12")]);
  }
  expect(await others()).toEqual(untouched);
});
