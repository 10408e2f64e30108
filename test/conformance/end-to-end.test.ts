import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { spawnCli, tempFile } from "../support/cli.ts";
import { fleetKinds, untilIdle, untilTrue } from "../support/live-fleet.ts";
import { readAll } from "../support/oracle.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { loadDriver, readCases, type Step } from "./shared.ts";
import { Stage } from "./stage.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet", "hypershift") });

async function drive(command: string, ...args: string[]) {
  const access = ["--server", sandbox.url, "--token", sandbox.token, "--ca", sandbox.caFile];
  const shape = ["--clusters", "10", "--bundles", "3", "--resources", "4", "--quiet", "2"];
  const { stdout } = await promisify(execFile)(process.execPath, [loadDriver, command, ...access, ...shape, ...args]);
  return JSON.parse(stdout);
}

const hostedKinds = ["HostedCluster", "HostedControlPlane"].map((kind) => ({
  apiVersion: "hypershift.openshift.io/v1beta1",
  kind,
}));

/** The part of each object that is never Rollcall's. */
const foreign = (objects: Json[]) =>
  objects.map(({ metadata: { resourceVersion, managedFields, ...metadata }, spec, status = {} }) => {
    const { commit, gitJobStatus, observedGeneration, namespace, agent, versionStatus, version } = status;
    return { metadata, spec, commit, gitJobStatus, observedGeneration, namespace, agent, versionStatus, version };
  });

test("one `run` follows the load driver's fleet and an upgrade, and only with --write", async () => {
  const steps = readCases("hypershift").find(({ name }) => name === "patch-upgrade")?.steps as [Step, ...Step[]];
  const releases = tempFile("releases.json", Object.assign({}, ...steps.map((step) => step.releases)));
  const start = (...args: string[]) =>
    spawnCli(["run", "--releases", releases, ...args], { kubeconfig: sandbox.kubeconfig });
  const read = () => readAll(sandbox, [...fleetKinds, ...hostedKinds]);
  const stage = new Stage(sandbox);
  await drive("seed");
  await stage.play(steps[0]);
  await stage.play(steps[1] as Step);
  const seeded = await read();

  const observer = start();
  await observer.logged(/GitRepo fleet-default\/apps/);
  await observer.logged(/HostedControlPlane clusters-dune\/dune/);
  await untilIdle(sandbox);
  await observer.stop();
  expect(await read()).toEqual(seeded);

  const writer = start("--write");
  expect(await drive("settle")).toMatchObject({ converged: true });
  expect(await drive("single", "--k", "2")).toMatchObject({ converged: true, flips: 2 });
  await untilTrue(sandbox);
  const history = async () => (await sandbox.list(hostedKinds[0] as Json))[0].status?.controlPlaneVersion?.history;
  await expect.poll(history).toMatchObject([{ version: "4.17.8", state: "Partial" }, { version: "4.17.6" }]);
  expect(foreign(await read())).toEqual(foreign(seeded));

  for (const step of steps.slice(2)) await stage.play(step);
  await expect.poll(history).toMatchObject([{ version: "4.17.8", state: "Completed" }, { version: "4.17.6" }]);
  expect((await writer.stop()).code).toBe(0);
});
