// A rival that never gives up, as a stock controller which disagrees would not.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { runCli, spawnCli, tempFolder } from "../support/cli.ts";
import { readiness, seed, untilTrue, workspace } from "../support/live-fleet.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet") });
const fleet = workspace("ws");
const [contested, calm] = [fleet.bundle("b0"), fleet.bundle("b1")];
const shown = async (bundle) => (await sandbox.get(bundle)).status.display.readyClusters;

test("the fight ends after three rounds, a restart does not renew it, and doctor names the rival", async () => {
  await seed(sandbox, fleet.all(2, 2));
  const options = { kubeconfig: sandbox.kubeconfig, home: tempFolder() };
  const first = spawnCli(["run", "--write"], options);
  await untilTrue(sandbox);

  let [rounds, fighting] = [0, true];
  const rival = (async () => {
    for (; fighting; await sleep(50)) {
      if ((await shown(contested)) === "9/9") continue;
      await sandbox.patch(contested, { status: { display: { readyClusters: "9/9" } } }, "fleetcontroller");
      rounds++;
    }
  })();
  await first.logged(/warning: .*fleetcontroller/);
  const doctor = () => runCli(["doctor", "--write"], options);
  await expect.poll(doctor).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ bundle has yielded to fleetcontroller on Bundle ws\/b0, until 2.*\n +→ Stop that/),
  });
  await first.stop();

  const second = spawnCli(["run", "--write"], options);
  for (const name of ["b0", "b1"]) await sandbox.patch(fleet.deployment(name, "c0"), readiness(false));
  await expect.poll(() => shown(calm)).toBe("1/2");
  // Another part of the contested object goes on, which also shows that its pass has run.
  await sandbox.patch(fleet.deployment("b0", "c1"), { status: { resources: [{ kind: "Service", name: "new" }] } });
  await expect.poll(async () => JSON.stringify((await sandbox.get(contested)).status.resourceKey)).toContain("new");
  await second.stop();
  fighting = false;
  await rival;

  expect(rounds).toBe(3);
  expect((await doctor()).stdout).toMatch(
    /bundle has yielded to fleetcontroller.*summary.ready is 2 where Rollcall has 1/,
  );
  expect((await runCli(["diff", "bundle/b0", "-n", "ws"], options)).stdout).toContain('stored: "9/9"');
});
