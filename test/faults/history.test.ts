// The archive is the one thing in the store that is no cache.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { component, controlPlane, hostedCluster, releases, tagOf } from "../support/hypershift.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { NO_RESYNC } from "./rig.ts";

const sandbox = useSandbox({ crds: crdFiles("hypershift") });
const versions = ["4.20.0", "4.20.1", "4.20.2", "4.20.3"];
const releaseFile = tempFile("releases.json", releases(...versions));

function rigFor(name: string) {
  const state = tempFolder();
  const options = { kubeconfig: sandbox.kubeconfig };
  const shown = async (): Promise<Json[]> =>
    (await sandbox.get(hostedCluster(name, ""))).status?.controlPlaneVersion?.history ?? [];
  return {
    state,
    shown,
    untilNewest: (entry: object) => expect.poll(async () => (await shown())[0]).toMatchObject(entry),
    askFor: (version: string) =>
      sandbox.applyAll([hostedCluster(name, tagOf(version)), controlPlane(name, tagOf(version))]),
    finish: (version: string) =>
      sandbox.apply(component(name, "etcd", version, { seen: versions.indexOf(version) + 1 })),
    run() {
      const running = spawnCli(["run", "--write", ...NO_RESYNC, "--state", state, "--releases", releaseFile], options);
      onTestFinished(async () => void (await running.stop()));
      return running;
    },
    /** From the store alone. */
    async archived(): Promise<Json[]> {
      const { stdout } = await runCli(["history", "export", "--state", state], options);
      return JSON.parse(stdout).clusters.find((cluster: Json) => cluster.name === name)?.history;
    },
  };
}

test("kill -9 as each step of three upgrades lands loses and repeats no entry", async () => {
  const { run, askFor, finish, untilNewest, shown, archived } = rigFor("dune");
  let running = run();
  for (const version of versions) {
    await askFor(version);
    await untilNewest({ version, state: "Partial" });
    await running.stop("SIGKILL");
    running = run();
    await running.logged(/watching \d+ targets? for control-plane-version/);
    await finish(version);
    await running.stop("SIGKILL");
    running = run();
    await untilNewest({ version, state: "Completed" });
  }

  const history = await shown();
  expect(history).toMatchObject(versions.toReversed().map((version) => ({ version, state: "Completed" })));
  await expect.poll(archived).toEqual(history);
});

test("a state folder that is lost in mid-run gets back the history that the cluster still shows", async () => {
  const { state, run, askFor, finish, untilNewest, shown, archived } = rigFor("mesa");
  run();
  for (const version of versions.slice(0, 2)) {
    await askFor(version);
    await finish(version);
    await untilNewest({ version, state: "Completed" });
  }
  const history = await shown();
  await expect.poll(archived).toEqual(history);

  rmSync(state, { recursive: true, maxRetries: 5 });

  await expect.poll(archived).toEqual(history);
  expect(await shown()).toEqual(history);
});

test("the disk takes no more for a while, and an upgrade begins meanwhile", async () => {
  const { run, askFor, finish, untilNewest, shown, archived } = rigFor("reef");
  const running = run();
  const limitFiles = (bytes: string) => execFileSync("prlimit", [`--pid=${running.pid}`, `--fsize=${bytes}:`]);
  await askFor("4.20.0");
  await finish("4.20.0");
  await untilNewest({ version: "4.20.0", state: "Completed" });

  limitFiles("0");
  await askFor("4.20.1");
  await running.logged(/reef will be tried again .*Cannot write .*rollcall\.db/);
  limitFiles("unlimited");

  await untilNewest({ version: "4.20.1", state: "Partial" });
  await expect.poll(archived).toHaveLength(2);
  expect((await running.stop()).code).toBe(0);
  expect(await shown()).toHaveLength(2);
  expect(await archived()).toEqual(await shown());
});
