// Whatever happens to one file, a read gives the whole answer or names that file, and changes nothing.
// DAMAGE_TRIALS and DAMAGE_SEED widen the search.
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import Database from "libsql";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Damaged } from "../../../../lib/adapters/disk/errors.ts";
import { salvage } from "../../../../lib/adapters/disk/salvage.ts";
import { compareText } from "../../../../lib/core/values.ts";
import { Dice } from "../../../simulation/dice.ts";
import { tempFolder } from "../../../support/cli.ts";
import { copyOf, filesIn, harm, imageOf, releasedFixture, using } from "../../../support/state-folder.ts";

const TRIALS = Number(process.env.DAMAGE_TRIALS ?? 100);
const SEED = Number(process.env.DAMAGE_SEED ?? 1);
const PARTITIONS = [0, 1, 2, 3].map((n) => `archive/control-plane-version/clusters/c${n}`);
const databaseIn = (dir) => join(dir, "store/rollcall.db");

/** Each way of reading has its own proof to give. */
async function answers(store) {
  const all = await everything(store);
  const newest = await store.query(PARTITIONS[1], "", { descending: true, limit: 5 });
  return { all, newest, absent: await store.get({ partition: PARTITIONS[2], id: "2026-01-1" }) };
}

async function everything(store) {
  const found = await Promise.all(PARTITIONS.map((partition) => store.query(partition)));
  return found.flatMap((items, i) => items.map((item) => ({ partition: PARTITIONS[i], ...item })));
}

/** With rows that were replaced and deleted, and rows that overflow their page. */
async function written() {
  const [dir, dice] = [tempFolder(), new Dice(SEED)];
  await using(dir, "write", async (store) => {
    for (let round = 0; round < 6; round++) {
      const writes = Array.from({ length: 50 }, () => {
        const key = { partition: dice.pick(PARTITIONS), id: `2026-01-${10 + dice.below(30)}` };
        const value = { round, text: "é".repeat(dice.chance(0.05) ? 3000 : dice.below(100)) };
        return dice.chance(0.15) ? store.delete(key) : store.put(key, value, { expiresAt: 4e12 });
      });
      await Promise.all(writes);
    }
  });
  return dir;
}

/** As a kill or a power cut leaves it: some pages of a commit are written, and the journal holds what they replaced. */
async function interrupted() {
  const dir = await written();
  const whole = readFileSync(databaseIn(dir));
  const database = new Database(databaseIn(dir));
  database.exec("PRAGMA cache_size = 1; BEGIN; UPDATE items SET value = value || ' '");
  const copy = copyOf(dir);
  database.exec("ROLLBACK");
  expect(readFileSync(databaseIn(copy)).equals(whole)).toBe(false);
  return copy;
}

async function migrated() {
  const dir = copyOf(releasedFixture("killed"));
  await using(dir, "write", async () => {});
  return dir;
}

describe.each([
  ["a folder", written],
  ["a folder left in mid-commit", interrupted],
  ["a folder of format 1", async () => releasedFixture("killed")],
  ["a migrated folder", migrated],
])("%s", (_name, make) => {
  let original: string;
  let expected: Awaited<ReturnType<typeof answers>>;
  beforeAll(async () => {
    original = await make();
    expected = await using(original, "read", answers);
    expect(expected.all.length).toBeGreaterThan(50);
  });

  /** Every file has its turn, and the larger ones many. */
  function* harmed(trials: number) {
    const [dice, dir] = [new Dice(SEED), tempFolder()];
    const files = filesIn(original).filter((name) => name.startsWith("store") && name !== "store/reserve");
    const large = files.filter((name) => statSync(join(original, name)).size > 4096);
    for (let trial = 0; trial < trials; trial++) {
      rmSync(dir, { recursive: true });
      cpSync(original, dir, { recursive: true });
      const file = trial % 3 === 0 ? files[(trial / 3) % files.length] : dice.pick(large);
      yield { dir, file, what: `${file}: ${harm(join(dir, file), dice)}` };
    }
  }

  test("that is damaged gives the whole answer, or names the file", { timeout: 0 }, async () => {
    let refused = 0;
    for (const { dir, file, what } of harmed(TRIALS)) {
      const before = imageOf(dir);

      const result = await using(dir, "read", answers).catch((error) => error);

      expect(imageOf(dir), what).toEqual(before);
      if (result instanceof Error) {
        refused++;
        expect(result, `${what}: ${result.message}`).toBeInstanceOf(Damaged);
        expect(result.message, what).toContain(basename(file).replace("-journal", ""));
      } else if (!endsAtRecord(dir, file)) expect(result, what).toEqual(expected);
    }
    expect(refused).toBeGreaterThan(TRIALS / 20);
  });

  /** Format 1 has no way to tell such a log from one that was never longer. */
  function endsAtRecord(dir: string, file: string): boolean {
    const size = statSync(join(dir, file), { throwIfNoEntry: false })?.size;
    const whole = readFileSync(join(original, file));
    if (!file.endsWith(".log") || size === undefined || size === whole.length) return false;
    let end = 0;
    while (end < size) end += 7 + whole.readUInt16LE(end + 4);
    return end === size || size % 4096 === 0;
  }

  test("that is damaged is salvaged: nothing false, and no loss untold", { timeout: 0 }, async () => {
    let saved = 0;
    const trials = TRIALS / 4;
    for (const { dir, file, what } of harmed(trials)) {
      const [before, target] = [imageOf(dir), tempFolder()];

      const { lost } = await salvage(dir, target);

      expect(imageOf(dir), what).toEqual(before);
      const found = await using(target, "read", everything);
      const nameOf = ({ partition, id }) => `${partition} ${id}`;
      const names = new Set(found.map(nameOf));
      expect(found, what).toEqual(expected.all.filter((item) => names.has(nameOf(item))));
      const untold = expected.all.map(nameOf).filter((name) => {
        const covers = ({ after, before }) =>
          (!after || compareText(nameOf(after), name) < 0) && (!before || compareText(name, nameOf(before)) < 0);
        return !names.has(name) && !lost.some(covers);
      });
      if (!endsAtRecord(dir, file)) expect(untold, what).toEqual([]);
      saved += found.length / expected.all.length;
      rmSync(target, { recursive: true });
    }
    expect(saved / trials).toBeGreaterThan(0.75);
  });
});

test.each([
  ["deleted", "DELETE FROM items WHERE key = (SELECT key FROM items LIMIT 1 OFFSET 9)"],
  ["given another key", "UPDATE items SET key = key || 'x' WHERE key = (SELECT key FROM items LIMIT 1 OFFSET 9)"],
  ["given another value", "UPDATE items SET value = '1' WHERE key = (SELECT key FROM items LIMIT 1 OFFSET 9)"],
])("a row that is %s is damage to a read, and keeps a run from starting", async (_name, sql) => {
  const dir = await written();
  new Database(databaseIn(dir)).exec(sql);

  await expect(using(dir, "read", everything)).rejects.toThrow(Damaged);
  await expect(using(dir, "run", async () => {})).rejects.toThrow(Damaged);
});

test.each([
  ["its first page", [0]],
  ["the table's root", [2]],
])("salvage saves nearly all of a database that has lost %s", async (_name, [page]) => {
  const [dir, target] = [await written(), tempFolder()];
  const all = await using(dir, "read", everything);
  writeFileSync(databaseIn(dir), readFileSync(databaseIn(dir)).fill(7, page * 4096, (page + 1) * 4096));
  await expect(using(dir, "read", everything)).rejects.toThrow(Damaged);

  await salvage(dir, target);

  expect((await using(target, "read", everything)).length).toBeGreaterThan(0.85 * all.length);
});

test("a read after a crash removes its copy of the database when it has closed it, and no sooner", async () => {
  const [dir, temporary] = [await interrupted(), tempFolder()];
  vi.stubEnv("TMPDIR", temporary);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await using(dir, "read", async () => filesIn(temporary))).toContainEqual(expect.stringMatching(/copy.db$/));
  expect(filesIn(temporary)).toEqual([]);
});

test("an earlier version of a row does not pass for the present one", async () => {
  const [dir, key] = [tempFolder(), { partition: "p", id: "a" }];
  await using(dir, "write", (store) => store.put(key, "earlier"));
  const database = new Database(databaseIn(dir));
  database.exec("CREATE TEMP TABLE kept AS SELECT * FROM items WHERE key LIKE '[%'");
  await using(dir, "write", (store) => store.put(key, "present"));

  database.exec("INSERT OR REPLACE INTO items SELECT * FROM kept");

  await expect(using(dir, "read", (store) => store.get(key))).rejects.toThrow(Damaged);
});

test("a header that asks for a write-ahead log makes a read create no file", async () => {
  const dir = await written();
  writeFileSync(databaseIn(dir), readFileSync(databaseIn(dir)).fill(2, 19, 20));
  const before = imageOf(dir);

  await expect(using(dir, "read", everything)).rejects.toThrow(Damaged);

  expect(imageOf(dir)).toEqual(before);
});

test.each([
  ["removed", (file) => rmSync(file)],
  ["emptied", (file) => writeFileSync(file, "")],
])("a database that was %s is not made anew, nor stood in for by the old files", async (_name, lose) => {
  const dir = await migrated();
  lose(databaseIn(dir));

  for (const use of ["read", "write", "run", "read"] as const) {
    await expect(using(dir, use, everything)).rejects.toThrow(/rollcall\.db is damaged: it is (missing|empty)/);
  }
});
