// Every store must answer as a DynamoDB table does, or the simulation, on the one in memory, would prove nothing.
import { randomBytes, randomUUID } from "node:crypto";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { createDynamoStore } from "../../lib/adapters/aws/dynamo-store.ts";
import { openStateFolder } from "../../lib/adapters/disk/state-folder.ts";
import { MemoryStore } from "../../lib/adapters/memory/store.ts";
import { compareText } from "../../lib/core/values.ts";
import type { Store } from "../../lib/engine/ports.ts";
import { Dice } from "../simulation/dice.ts";
import { tempFolder } from "../support/cli.ts";
import { startDynalite } from "../support/dynalite.ts";

const dynamo = await startDynalite();
const [folder, folderOfRun] = await Promise.all(
  (["write", "run"] as const).map((use) => openStateFolder(tempFolder(), use, console.warn)),
);
afterAll(() => Promise.all([dynamo.stop(), folder.close(), folderOfRun.close()]));

const STORES = {
  memory: (): Store => new MemoryStore(),
  dynalite: (): Store => createDynamoStore({ ...dynamo, clusterName: randomUUID() }),
  disk: (): Store => folder.storeOf(randomUUID()),
  "memory and disk": (): Store => folderOfRun.storeOf(randomUUID()),
};
const key = { partition: "p", id: "a" };

describe.each(Object.entries(STORES))("the store on %s", (_name, create) => {
  let store: Store;
  beforeEach(() => {
    store = create();
  });

  test("gives back JSON, and never the object that it was given", async () => {
    const value = { list: [1, "é", null], absent: undefined };
    const revision = await store.put(key, value);
    value.list.pop();

    expect(await store.get(key)).toStrictEqual({ id: "a", revision, value: { list: [1, "é", null] } });
  });

  test("never repeats a revision, not even for the same value after a delete", async () => {
    const revisions = [await store.put(key, 1), await store.put(key, 1)];
    await store.delete(key);
    revisions.push(await store.put(key, 1));

    expect(new Set(revisions).size).toBe(3);
  });

  test("lets one of several racing writers win", async () => {
    const created = await Promise.all([1, 2, 3].map((value) => store.put(key, value, { expect: null })));
    const expected = created.find(Boolean) ?? "";
    const replaced = await Promise.all([4, 5, 6].map((value) => store.put(key, value, { expect: expected })));

    expect([created, replaced].map((race) => race.filter(Boolean).length)).toEqual([1, 1]);
  });

  test("stores the items that go along with a put only if it wins", async () => {
    const race = [1, 2, 3].map((value) => {
      const along = ["x", "y"].map((id) => ({ key: { partition: "q", id: id + value }, value }));
      return store.put(key, value, { expect: null, along });
    });
    const revision = (await Promise.all(race)).find(Boolean);

    const { value, revision: stored } = await store.get(key);
    expect(stored).toBe(revision);
    expect((await store.query("q")).map(({ id }) => id)).toEqual([`x${value}`, `y${value}`]);
  });

  test("queries one partition by prefix, in bytewise order", async () => {
    for (const id of ["x/é", "x/b", "y/a", "x/B"]) await store.put({ partition: "p", id }, id);
    await store.put({ partition: "p/x", id: "x/other" }, 0);

    expect((await store.query("p", "x/")).map(({ id }) => id)).toEqual(["x/B", "x/b", "x/é"]);
  });

  test("narrows a query to a range, which excludes its ends", async () => {
    const ids = ["", "a", "a/1", "a/10", "a/2", "a/~", "a0", "b"];
    for (const id of ids) await store.put({ partition: "p", id }, id);
    const dice = new Dice(7);
    const ends = [undefined, undefined, ...ids, "a/", "a/11", "z"];

    for (let i = 0; i < 120; i++) {
      const [prefix, after, before] = [dice.pick(["", "a", "a/", "a/1", "c"]), dice.pick(ends), dice.pick(ends)];
      const range = { after, before, descending: dice.chance(0.5), limit: dice.pick([undefined, 0, 1, 2, 100]) };
      const within = ids.filter(
        (id) => id.startsWith(prefix) && (after === undefined || id > after) && (before === undefined || id < before),
      );
      const found = (await store.query("p", prefix, range)).map(({ id }) => id);

      expect(found, JSON.stringify([prefix, range])).toEqual(
        (range.descending ? within.reverse() : within).slice(0, range.limit),
      );
    }
  });

  test("keeps any name apart from those that it starts with", async () => {
    const names = ["", "a", "a\0", "a\tb", 'a"', "a\\", "\u{1f600}", "\uffff", "x".repeat(700), "x".repeat(701)];
    await Promise.all(names.flatMap((partition) => names.map((id) => store.put({ partition, id }, [partition, id]))));

    for (const partition of names) {
      const values = (await store.query(partition)).map(({ value }) => value);
      expect(values).toEqual(names.toSorted(compareText).map((id) => [partition, id]));
    }
  });

  test("reads a long partition from either end", async () => {
    const ids = Array.from({ length: 510 }, (_, i) => String(1000 + i));
    await Promise.all(ids.map((id) => store.put({ partition: "p", id }, 0)));
    const idsIn = async (range) => (await store.query("p", "", range)).map(({ id }) => id);

    expect(await idsIn({})).toEqual(ids);
    expect(await idsIn({ descending: true, limit: 500 })).toEqual(ids.toReversed().slice(0, 500));
  });

  test("returns an item until it expires", async () => {
    await store.put(key, 1, { expiresAt: Date.now() + 600_000 });

    expect((await store.get(key))?.value).toBe(1);
  });
});

/** Random writes and deletes, with conditions that hold, are stale or name another item. Returns all that was seen. */
async function exercise(store: Store, dice: Dice): Promise<unknown[]> {
  const revisions = ["unknown"];
  const seen = [];
  for (let value = 0; value < 150; value++) {
    const target = { partition: dice.pick(["p", "timers"]), id: dice.pick(["a", "b"]) };
    const expected = dice.pick([undefined, null, (await store.get(target))?.revision, dice.pick(revisions)]);
    const revision = dice.chance(0.7)
      ? await store.put(target, value, expected === undefined ? {} : { expect: expected })
      : await store.delete(target, expected ?? undefined);
    if (revision) revisions.push(revision);
    const items = await store.query(target.partition);
    seen.push([Boolean(revision), items.map((item) => ({ ...item, revision: revisions.indexOf(item.revision) }))]);
  }
  return seen;
}

test("all give the same answers to the same random requests", async () => {
  const answers = await Promise.all(Object.values(STORES).map((create) => exercise(create(), new Dice(1))));

  for (const answer of answers) expect(answer).toEqual(answers[0]);
});

test("a range makes DynamoDB read no more items than it returns, over several pages too", async () => {
  const client = dynamo.newClient();
  let scanned = 0;
  client.middlewareStack.add((next) => async (args) => {
    const result = await next(args);
    scanned += result.output.ScannedCount ?? 0;
    return result;
  });
  const store = createDynamoStore({ ...dynamo, client, clusterName: randomUUID() });
  // A page ends at 1 MB.
  for (const id of "abcdefghi") await store.put({ partition: "p", id }, randomBytes(280_000).toString("base64"));

  const limited = await store.query("p", "", { before: "i", descending: true, limit: 6 });
  const bounded = await store.query("p", "", { after: "b", before: "d" });

  expect([...limited, ...bounded].map(({ id }) => id).join("")).toBe("hgfedcc");
  expect(scanned).toBe(7);
});
