import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, rmSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../../../lib/adapters/disk/connection.ts";
import { NoStore } from "../../../../lib/adapters/disk/errors.ts";
import { columnsOf, FIRST, LAST, rowOf } from "../../../../lib/adapters/disk/rows.ts";
import { salvage } from "../../../../lib/adapters/disk/salvage.ts";
import { openStateFolder } from "../../../../lib/adapters/disk/state-folder.ts";
import { NewerFormat } from "../../../../lib/engine/ports.ts";
import { runCli, tempFile, tempFolder } from "../../../support/cli.ts";
import { filesIn, imageOf, using } from "../../../support/state-folder.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, statfsSync: vi.fn(fs.statfsSync) };
});

const key = { partition: "archive/a", id: "1" };
const lease = { partition: "watcher", id: "lease" };
const databaseIn = (dir) => join(dir, "store/rollcall.db");

async function open(dir, use, warn = () => {}) {
  const folder = await openStateFolder(dir, use, warn);
  onTestFinished(folder.close);
  return { ...folder, store: folder.storeOf("prod") };
}

async function folderWithItem() {
  const dir = join(tempFolder(), "a name with ?, # and %20");
  await using(dir, "write", (store) => store.put(key, "kept"));
  return dir;
}

test("keeps items across a restart, where only the owner can reach them", async () => {
  const dir = await folderWithItem();

  expect((await using(dir, "read", (store) => store.get(key))).value).toBe("kept");
  const modes = ["store", ...filesIn(dir)].map((name) => statSync(join(dir, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600, 0o600]);
});

test("keeps hubs apart, lists them, and shows them to SQL", async () => {
  const dir = tempFolder();
  const hubs = ['a "quoted"\t\\ one', "https://hub:6443", "https://hub:6443/k8s"];
  const { storeOf } = await open(dir, "write");
  for (const hub of hubs) await Promise.all(["1", "2"].map((id) => storeOf(hub).put({ ...key, id }, hub)));

  const read = await open(dir, "read");

  expect(read.hubs).toEqual(hubs);
  expect((await read.storeOf(hubs[1]).query(key.partition)).map(({ value }) => value)).toEqual([hubs[1], hubs[1]]);
  expect(await read.verify()).toBe(6);
  expect(new Database(databaseIn(dir)).prepare("SELECT * FROM record WHERE id = '2'").all()).toEqual(
    hubs.map((hub) => ({ hub, collection: "archive/a", id: "2", value: JSON.stringify(hub) })),
  );
});

test("writes that come together share a commit, which waits for the disk", async () => {
  const exec = vi.spyOn(Connection.prototype, "exec");
  onTestFinished(() => exec.mockRestore());
  const { store } = await open(tempFolder(), "write");
  const connection = exec.mock.contexts[0];
  exec.mockClear();

  await Promise.all(Array.from({ length: 200 }, (_, i) => store.put({ ...key, id: String(i) }, i)));

  expect(exec.mock.calls.flat()).toEqual(["BEGIN IMMEDIATE", "COMMIT"]);
  const FULL = 2;
  expect((await connection.prepare("SELECT * FROM pragma_synchronous")).get([])).toEqual([FULL]);
});

test("what was acknowledged survives kill -9, and can be read meanwhile", async () => {
  const dir = tempFolder();
  const script = `
    import { writeSync } from "node:fs";
    import { openStateFolder } from "./lib/adapters/disk/state-folder.ts";
    const store = (await openStateFolder(process.argv[1], "write", () => {})).storeOf("prod");
    await Promise.all([1, 2, 3, 4].map(async (writer) => {
      for (let i = 0; ; i++) {
        const id = [process.pid, writer, i].join("/");
        await store.put({ partition: "archive/a", id }, id.repeat(100));
        writeSync(1, id + " ");
      }
    }));`;
  let acknowledged = "";
  // All three race to create the store, and then to write it.
  const writers = [1, 2, 3].map(async (n) => {
    const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script, dir], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdout.on("data", (ids) => {
      acknowledged += ids;
    });
    await once(child.stdout, "data");
    for (let i = 0; i < n; i++) await expectAcknowledged("read");
    child.kill("SIGKILL");
    expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  });
  async function expectAcknowledged(use) {
    const expected = acknowledged.split(" ").slice(0, -1);
    const stored = new Set((await using(dir, use, (store) => store.query("archive/a"))).map(({ id }) => id));
    expect(expected.filter((id) => !stored.has(id))).toEqual([]);
  }

  await Promise.all(writers);

  await expectAcknowledged("read");
  await expectAcknowledged("write");
});

describe("a read", () => {
  test("changes nothing, beside a writer too, and cannot write", async () => {
    const dir = await folderWithItem();
    const writer = await open(dir, "write");
    const reader = await open(dir, "read");
    await writer.store.put(key, "later");
    const before = imageOf(dir);

    expect((await reader.store.get(key)).value).toBe("later");
    await expect(reader.store.put(key, "no")).rejects.toThrow(/readonly/);
    await reader.close();

    expect(imageOf(dir)).toEqual(before);
  });

  test("needs no right to write", async () => {
    const dir = await folderWithItem();
    const folders = [join(dir, ".."), dir, join(dir, "store")];
    for (const name of filesIn(dir)) chmodSync(join(dir, name), 0o444);
    for (const folder of folders) chmodSync(folder, 0o555);
    const user = process.geteuid();
    onTestFinished(() => {
      process.seteuid(user);
      for (const folder of folders) chmodSync(folder, 0o700);
    });
    // Root ignores modes.
    if (user === 0) process.seteuid(65534);

    expect((await using(dir, "read", (store) => store.get(key))).value).toBe("kept");
    await expect(using(dir, "write", (store) => store.put(key, 1))).rejects.toThrow(/^Cannot use .*--state\.$/);
  });

  test("makes no store where there is none", async () => {
    const dir = join(tempFolder(), "typo");

    await expect(open(dir, "read")).rejects.toThrow(NoStore);

    expect(existsSync(dir)).toBe(false);
  });
});

test.each(["read", "run"])("to %s, a file or an empty name is no folder", async (use) => {
  await expect(open(tempFile("taken", ""), use)).rejects.toThrow(/taken.*not a directory.*--state\.$/);
  await expect(open("", use)).rejects.toThrow(/empty.*--state/);
});

test("a folder of another owner is written through its group's rights", async () => {
  const dir = await folderWithItem();
  for (const folder of [join(dir, ".."), dir, join(dir, "store")]) chmodSync(folder, 0o770);
  for (const name of filesIn(dir)) chmodSync(join(dir, name), 0o660);
  const user = process.geteuid();
  onTestFinished(() => process.seteuid(user));
  // Only root can become another user. For anyone else this shows just that the modes do no harm.
  if (user === 0) process.seteuid(65534);

  expect(await using(dir, "write", (store) => store.put(key, 1))).toBeDefined();
});

test("on a full disk, reads, the lease and deletions go on, and deleting shrinks the file and ends it", async () => {
  const exec = vi.spyOn(Connection.prototype, "exec");
  onTestFinished(() => exec.mockRestore());
  const dir = tempFolder();
  const { store, isFull } = await open(dir, "write");
  const keys = Array.from({ length: 400 }, (_, i) => ({ ...key, id: String(i) }));
  await Promise.all(keys.map((own) => store.put(own, "x".repeat(900))));
  const size = () => statSync(databaseIn(dir)).size;
  const limit = size();
  // A disk that has room for the database as it is, and for the reserve.
  const free = () => limit - size() + (existsSync(join(dir, "store/reserve")) ? 0 : 128 * 4096);
  vi.mocked(statfsSync).mockImplementation(() => ({ bavail: free(), bsize: 1 }));
  onTestFinished(() => void vi.mocked(statfsSync).mockReset());
  await exec.mock.contexts[0].exec(`PRAGMA max_page_count = ${limit / 4096}`);
  const large = () => store.put({ ...key, id: "large" }, "x".repeat(50_000));

  const results = await Promise.allSettled([store.get(keys[0]), large(), store.put(lease, "x".repeat(9_000))]);
  expect(results).toMatchObject([
    { status: "fulfilled" },
    { reason: { message: expect.stringMatching(/disk is full.*shorter --retain/) } },
    { status: "fulfilled" },
  ]);
  expect(isFull()).toBe(true);

  await Promise.all(keys.map((own) => store.delete(own)));
  expect(await large()).toBeDefined();
  expect([isFull(), size() < limit / 2]).toEqual([false, true]);
});

test("without the SQLite driver, a command that needs it says so and creates nothing, and others work", async () => {
  const [installed, state] = [tempFolder(), join(tempFolder(), "state")];
  for (const name of ["dist", "package.json"]) cpSync(name, join(installed, name), { recursive: true });
  const run = (...args) => runCli([...args, "--state", state], { program: join(installed, "dist/rollcall.js") });
  const backup = tempFile("history.json", { kind: "RollcallHistory", format: 1, clusters: [] });
  const dump = tempFile("dump.json", {
    apiVersion: "fleet.cattle.io/v1alpha1",
    kind: "ClusterGroup",
    metadata: { name: "a", namespace: "b" },
  });

  const [importing, status] = await Promise.all([
    run("history", "import", backup, "--cluster-name=prod"),
    run("status", "-A", "-f", dump),
  ]);

  expect(importing).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: A state folder needs .*libsql.*--table\.\n$/),
  });
  expect(existsSync(state)).toBe(false);
  expect(status.stdout).toMatch(/ClusterGroup/i);
}, 60_000);

test("a database of a later format is left alone", async () => {
  const dir = await folderWithItem();
  const later = rowOf({ ...FIRST, value: '{"format":3}' }, LAST);
  new Database(databaseIn(dir)).prepare("INSERT OR REPLACE INTO items VALUES (?,?,?,?,?,?)").run(columnsOf(later));
  const contents = () => imageOf(dir).filter((line) => line.includes(".db "));
  const before = contents();

  for (const use of ["read", "write", "run"]) await expect(open(dir, use)).rejects.toThrow(NewerFormat);
  await expect(salvage(dir, tempFolder())).rejects.toThrow(NewerFormat);

  expect(contents()).toEqual(before);
});

test("a writer whose folder is deleted says so and starts anew, but not if only the database is", async () => {
  const dir = await folderWithItem();
  const warn = vi.fn();
  const { store } = await open(dir, "write", warn);

  rmSync(dir, { recursive: true });
  await store.put(key, "anew");

  expect(warn).toHaveBeenCalledWith(expect.stringContaining("removed or replaced"));
  expect((await using(dir, "read", (store) => store.get(key))).value).toBe("anew");
  rmSync(databaseIn(dir));
  await expect(store.put(key, "lost")).rejects.toThrow(/rollcall\.db is damaged: it is missing/);
});

describe("in a run", () => {
  const cache = ["state/fleet-status/Bundle a/b", "timers", "timers/by-time", "releases"];
  const record = ["archive/a", "journal/timeline", "watcher", "trouble"];
  const filled = async (store) => {
    const found = await Promise.all([...cache, ...record].map((partition) => store.get({ partition, id: "1" })));
    return [...cache, ...record].filter((_, i) => found[i]);
  };
  const fill = (store) => Promise.all([...cache, ...record].map((partition) => store.put({ partition, id: "1" }, 1)));

  test("only the record reaches the disk", async () => {
    const dir = tempFolder();
    const { store } = await open(dir, "run");

    await fill(store);

    expect(await filled(store)).toEqual([...cache, ...record]);
    expect(await using(dir, "read", filled)).toEqual(record);
  });

  test("the cache and the trouble outlast a renewal of the lease, but not another holder's term", async () => {
    const dir = tempFolder();
    const [first, second] = [(await open(dir, "run")).store, (await open(dir, "write")).store];
    const taken = await first.put(lease, "first", { expect: null });
    await fill(first);
    const renewed = await first.put(lease, "first", { expect: taken });
    expect(await filled(first)).toEqual([...cache, ...record]);

    const lost = await second.put(lease, "second", { expect: renewed });
    await fill(second);
    await first.put(lease, "first", { expect: lost });

    for (const store of [first, second]) expect(await filled(store)).toEqual(record.slice(0, -1));
  });

  test("what has expired is removed, and nothing else", async () => {
    const dir = tempFolder();
    const expiries = [1_000, undefined, Date.now() + 3_600_000];
    await using(dir, "write", (store) =>
      Promise.all(
        Array.from({ length: 600 }, (_, i) =>
          store.put({ ...key, id: String(i) }, i % 3, { expiresAt: expiries[i % 3] }),
        ),
      ),
    );

    const { store } = await open(dir, "run");

    await expect.poll(() => store.query(key.partition), { timeout: 30_000 }).toHaveLength(400);
    expect(new Set((await store.query(key.partition)).map(({ value }) => value))).toEqual(new Set([1, 2]));
  });
});
