import { cpSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Connection } from "../../../../lib/adapters/disk/connection.ts";
import { Damaged } from "../../../../lib/adapters/disk/errors.ts";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { systemClock } from "../../../../lib/engine/clock.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { Checkpoints } from "../../../../lib/engine/state/checkpoints.ts";
import { loadState } from "../../../../lib/engine/state/state.ts";
import { readLease } from "../../../../lib/engine/watcher/lease.ts";
import { runPipeline } from "../../../../lib/process/pipeline.ts";
import { createSystems } from "../../../../lib/systems/index.ts";
import { runCli } from "../../../support/cli.ts";
import { controlPlane, release } from "../../../support/hypershift.ts";
import { copyOf, imageOf, releasedFixture, using } from "../../../support/state-folder.ts";

const json = (name) => JSON.parse(readFileSync(releasedFixture(name), "utf8"));
const archived = (store) => store.query("archive/control-plane-version/clusters/c1");
const nothing = async () => {};

test("a folder of format 1 opens whole, with its lease and its checkpoints, and is not changed", async () => {
  const dir = copyOf(releasedFixture("state"));
  const before = imageOf(dir);

  await using(dir, "read", async (store) => {
    expect(await readLease(store)).toMatchObject({ released: true });
    const partition = "state/fleet-status/GitRepo fleet-default/apps";
    const { state } = await loadState(store, partition);
    expect(JSON.stringify(await new Checkpoints(store).load(partition, state.pages))).toContain("config149");
  });

  expect(imageOf(dir)).toEqual(before);
});

test("one left by kill -9 exports what its release did, before its migration and without the old files after it", async () => {
  const dir = copyOf(releasedFixture("killed"));
  const exported = async () => {
    const { stdout, stderr } = await runCli(["history", "export", "--state", dir, "--cluster-name", "prod"]);
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  };
  const oldFiles = imageOf(join(dir, "store/data"));
  expect(await exported()).toMatchObject(json("killed-history.json"));

  await using(dir, "run", nothing);

  expect(imageOf(join(dir, "store/data"))).toEqual(oldFiles);
  rmSync(join(dir, "store/data"), { recursive: true });
  expect(await exported()).toMatchObject(json("killed-history.json"));
});

test("a run on it gives a restored cluster its history back", async () => {
  const cluster = new MemoryCluster();
  const plane = cluster.apply(controlPlane("dune", release("4.21.0").image));
  const systems = createSystems();
  const stop = new AbortController();

  await using(copyOf(releasedFixture("state")), "run", async (store) => {
    const ended = runPipeline({
      systems,
      selection: select(systems, { only: ["control-plane-version"], write: true }),
      cluster,
      store,
      clock: systemClock,
      report: () => {},
      resyncMs: Infinity,
      holder: "this release",
      signal: stop.signal,
    });
    try {
      const history = () => cluster.stored(plane).status?.controlPlaneVersion?.history;
      await expect.poll(history, { timeout: 30_000 }).toEqual(json("state-history.json"));
    } finally {
      stop.abort();
      await ended;
    }
  });
});

test("a migration that stops before any of its statements leaves a folder that opens whole", async () => {
  const dir = copyOf(releasedFixture("killed"));
  const expected = await using(dir, "read", archived);
  const stopped = [];
  const exec = Connection.prototype.exec;
  const spy = vi.spyOn(Connection.prototype, "exec").mockImplementation(async function (sql) {
    stopped.push(copyOf(dir));
    await exec.call(this, sql);
    if (sql === "COMMIT") stopped.push(copyOf(dir));
  });
  await using(dir, "write", nothing).finally(() => spy.mockRestore());

  expect(stopped.length).toBeGreaterThan(5);
  for (const copy of stopped) {
    for (const use of ["read", "run", "read"]) expect(await using(copy, use, archived)).toEqual(expected);
  }
});

test("it is migrated once, and what is written afterwards stands", async () => {
  const dir = copyOf(releasedFixture("killed"));
  const partition = "archive/control-plane-version/clusters/c1";
  const [first, second] = await using(dir, "read", archived);
  await using(dir, "write", async (store) => {
    await store.put({ partition, id: first.id }, "updated");
    await store.delete({ partition, id: second.id });
  });

  const items = await using(copyOf(dir), "run", archived);

  expect(items[0].value).toBe("updated");
  expect(items).not.toContainEqual(second);
});

test("what the earlier release records after the migration is announced by a read, and taken in by a run", async () => {
  const dir = copyOf(releasedFixture("killed"));
  const log = "store/data/000010.log";
  const expected = await using(dir, "read", archived);
  truncateSync(join(dir, log), 0);
  expect(await using(dir, "run", archived)).toEqual([]);
  await using(dir, "write", (store) => store.put({ partition: "watcher", id: "lease" }, "of this release"));

  cpSync(join(releasedFixture("killed"), log), join(dir, log));

  const warnings = () => using(dir, "read", async (_, warnings) => warnings);
  expect(await warnings()).toEqual([expect.stringContaining("has changed since it was migrated")]);
  expect(await using(dir, "run", archived)).toEqual(expected);
  expect(await warnings()).toEqual([]);
});

test("a damaged one is not migrated, and still reads as damaged", async () => {
  const dir = copyOf(releasedFixture("killed"));
  truncateSync(join(dir, "store/data/000010.log"), 20_001);

  for (const use of ["run", "read"]) await expect(using(dir, use, nothing)).rejects.toThrow(Damaged);
});

test("a log that ends where a kill can leave it is read, with a warning", async () => {
  const dir = copyOf(releasedFixture("killed"));
  truncateSync(join(dir, "store/data/000010.log"), 32_768);

  await using(dir, "read", async (store, warnings) => {
    expect(await archived(store)).toHaveLength(20);
    expect(warnings).toEqual([expect.stringContaining("000010.log ends in mid-record")]);
  });
});
