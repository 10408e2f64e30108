// What users stored with the first release opens whole. Every folder and table here is written by that release.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { startDynalite } from "../support/dynalite.ts";
import { component, controlPlane, entry, hostedCluster, release, releases, tagOf } from "../support/hypershift.ts";
import { seed, workspace } from "../support/live-fleet.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";
import { copyOf, imageOf } from "../support/state-folder.ts";
import { lostFields } from "./extension.ts";
import { earlierRelease, FORMAT_1 } from "./released.ts";

const { run: runReleased, spawn: spawnReleased } = await earlierRelease(FORMAT_1);
const sandbox = useSandbox({ crds: crdFiles("fleet", "hypershift") });
const fleet = workspace("fleet-default");
const plane = controlPlane("dune", tagOf("4.20.0"));
const releaseFlags = ["--releases", tempFile("releases.json", releases("4.20.0", "4.21.0"))];
const onSandbox = () => ({ kubeconfig: sandbox.kubeconfig });
const history = async () => (await sandbox.get(plane)).status?.controlPlaneVersion?.history;

beforeAll(async () => {
  await seed(sandbox, fleet.all(2, 1));
  await sandbox.applyAll([hostedCluster("dune", tagOf("4.20.0")), plane, component("dune", "etcd", "4.20.0")]);
});

/** An export of clusters `c${first}` and onwards, with 20 entries each. */
function exportFile(first: number, count: number): string {
  const day = (i: number, hour: number) => `2026-01-${30 - i}T0${hour}:00:00Z`;
  const entries = Array.from({ length: 20 }, (_, i) => entry(`4.19.${20 - i}`, "Completed", day(i, 1), day(i, 2)));
  const clusters = Array.from({ length: count }, (_, i) => `c${first + i}`).map((name) => ({
    namespace: "clusters",
    name,
    id: `${name}-id`,
    history: entries,
  }));
  return tempFile("export.json", { kind: "RollcallHistory", format: 1, clusters });
}

async function exported(run: typeof runCli, store: string[], env = {}) {
  const { code, stdout, stderr } = await run(["history", "export", ...store], { ...onSandbox(), env });
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** On a copy, because the first release rewrites a folder even to read it. */
const exportedThen = (dir: string) => exported(runReleased, ["--state", copyOf(dir)]);
const exportedNow = (dir: string) => exported(runCli, ["--state", dir]);

function start(spawn: typeof spawnCli, dir: string) {
  const running = spawn(["run", "--write", "--state", dir, ...releaseFlags], onSandbox());
  onTestFinished(async () => void (await running.stop("SIGKILL")));
  return running;
}

async function importThen(dir: string, file: string) {
  expect((await runReleased(["history", "import", file, "--state", dir], onSandbox())).code).toBe(0);
}

describe("a state folder", () => {
  test.each(["SIGTERM", "SIGKILL"] as const)("that a run left on %s is read, migrated and used", async (signal) => {
    const dir = tempFolder();
    await importThen(dir, exportFile(0, 3));
    const old = start(spawnReleased, dir);
    await expect.poll(history).toMatchObject([{ version: "4.20.0", state: "Completed" }]);
    await expect.poll(async () => (await exported(runReleased, ["--state", dir])).clusters).toHaveLength(4);
    await old.stop(signal);
    const [expected, recorded, before] = [await exportedThen(dir), await history(), imageOf(dir)];

    expect(await exportedNow(dir)).toMatchObject(expected);
    expect(imageOf(dir)).toEqual(before);

    const oldFiles = imageOf(join(dir, "store/data"));
    await sandbox.patch(plane, { status: { controlPlaneVersion: null } });
    const present = start(spawnCli, dir);
    await expect.poll(history).toEqual(recorded);
    await present.stop();
    expect(imageOf(join(dir, "store/data"))).toEqual(oldFiles);
    rmSync(join(dir, "store/data"), { recursive: true });
    expect(await exportedNow(dir)).toMatchObject(expected);
  });

  test("that an import left on kill -9 survives a kill at any time of its migration", async () => {
    const original = tempFolder();
    // Enough for LevelDB to compact its tables.
    for (let round = 0; round < 5; round++) await importThen(original, exportFile(round * 4, 4));
    const logs = () => imageOf(join(original, "store/data")).join();
    const importing = spawnReleased(["history", "import", exportFile(20, 200), "--state", original], onSandbox());
    await expect.poll(() => existsSync(join(original, "store/store.sock"))).toBe(true);
    await expect.poll(async () => (await exportedNow(original)).clusters.length).toBeGreaterThan(22);
    expect((await importing.stop("SIGKILL")).code).toBeNull();
    const [expected, oldFiles] = [await exportedThen(original), logs()];

    const stages = new Set<string>();
    for (const afterMs of [0, 30, 100, Infinity]) {
      const dir = copyOf(original);
      const doomed = spawnCli(["run", "--only", "bundle", "--state", dir], onSandbox());
      await expect.poll(() => existsSync(join(dir, "store/rollcall.db")), { interval: 1 }).toBe(true);
      await (afterMs < Infinity ? sleep(afterMs) : doomed.logged(/watching/));
      await doomed.stop("SIGKILL");
      stages.add(readdirSync(join(dir, "store")).includes("FORMAT") ? "after" : "during");

      expect(await exportedNow(dir)).toMatchObject(expected);
      const survivor = spawnCli(["run", "--only", "bundle", "--state", dir], onSandbox());
      await survivor.logged(/watching/).finally(() => survivor.stop());
      rmSync(join(dir, "store/data"), { recursive: true });
      expect(await exportedNow(dir)).toMatchObject(expected);
    }
    expect(stages).toContain("after");
    expect(logs()).toBe(oldFiles);
  });

  test("that goes back to the first release and returns keeps what both recorded", async () => {
    const dir = tempFolder();
    const importNow = (file: string) => runCli(["history", "import", file, "--state", dir], onSandbox());
    await importThen(dir, exportFile(0, 1));
    await importNow(exportFile(1, 1));
    await importThen(dir, exportFile(2, 1));

    await importNow(exportFile(3, 1));

    expect((await exportedNow(dir)).clusters.map(({ name }) => name)).toEqual(["c0", "c1", "c2", "c3"]);
  });
});

test("a table is read as it is, gives a cluster its history back, and stays readable for the first release", async () => {
  const { endpoint, table, stop } = await startDynalite();
  onTestFinished(stop);
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "a",
    AWS_SECRET_ACCESS_KEY: "b",
  };
  const store = ["--table", table, "--cluster-name", "prod"];
  const run = (spawn: typeof spawnCli) => spawn(["run", "--write", ...store, ...releaseFlags], { ...onSandbox(), env });
  await runReleased(["history", "import", exportFile(0, 2), ...store], { env });
  const old = run(spawnReleased);
  await expect.poll(async () => (await exported(runReleased, store, env)).clusters).toHaveLength(3);
  await old.stop();
  const [expected, recorded] = [await exported(runReleased, store, env), await history()];
  expect(await exported(runCli, store, env)).toMatchObject(expected);

  await sandbox.patch(plane, { status: { controlPlaneVersion: null } });
  const present = run(spawnCli);
  await expect.poll(history).toEqual(recorded);
  await sandbox.patch(plane, { spec: { releaseImage: tagOf("4.21.0") } });
  await expect.poll(async () => (await exported(runCli, store, env)).clusters.at(-1).history).toHaveLength(2);
  await present.stop();

  const { clusters } = await exported(runReleased, store, env);
  expect(clusters.at(-1).history).toMatchObject([release("4.21.0"), ...recorded]);
  const file = tempFile("present.json", await exported(runCli, store, env));
  expect((await runReleased(["history", "import", file, ...store], { env })).stdout).toContain("imported: 0.");
});

test.each([["history", "hc/c0", "-n", "clusters"], ["doctor"], ["status", "-A"]])(
  "on a cluster and such a folder, %s keeps its exit code and its JSON",
  async (...args) => {
    const dir = tempFolder();
    await importThen(dir, exportFile(0, 1));
    const flags = ["--state", dir, "-o", "json", ...(args[0] === "doctor" ? [] : releaseFlags)];

    const present = await runCli([...args, ...flags], onSandbox());
    const old = await runReleased([...args, ...flags], onSandbox());

    expect(present.code, present.stderr).toBe(old.code);
    expect(lostFields(JSON.parse(old.stdout), JSON.parse(present.stdout))).toEqual([]);
  },
);
