import { randomBytes, randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { GetItemCommand, PutItemCommand } from "@aws-sdk/client-dynamodb";
import fc from "fast-check";
import { afterAll, beforeEach, expect, test } from "vitest";
import { decodeItem, encodeItem, encodeKey } from "../../../../lib/adapters/aws/dynamo-item.ts";
import { createDynamoStore } from "../../../../lib/adapters/aws/dynamo-store.ts";
import { ItemTooLarge, NewerFormat, type Store } from "../../../../lib/engine/ports.ts";
import { startDynalite } from "../../../support/dynalite.ts";

const key = { partition: "p", id: "a" };
const dynamo = await startDynalite();
let clusterName: string;
let store: Store;

afterAll(() => dynamo.stop());
beforeEach(() => {
  clusterName = randomUUID();
  store = createDynamoStore({ ...dynamo, clusterName });
});

const plant = (attributes) =>
  dynamo.client.send(
    new PutItemCommand({ TableName: dynamo.table, Item: { ...encodeKey(clusterName, key), ...attributes } }),
  );
const raw = async () =>
  (await dynamo.client.send(new GetItemCommand({ TableName: dynamo.table, Key: encodeKey(clusterName, key) }))).Item;

test("writes and deletes only what was expected", async () => {
  expect(await store.put(key, 0, { expect: "gone" })).toBeUndefined();
  const first = await store.put(key, 1, { expect: null });
  expect(await store.put(key, 2, { expect: null })).toBeUndefined();
  const second = await store.put(key, 3, { expect: first });
  expect(await store.put(key, 4, { expect: first })).toBeUndefined();
  await store.delete(key, first);
  expect(await store.get(key)).toEqual({ id: "a", value: 3, revision: second });

  await store.delete(key, second);
  expect(await store.get(key)).toBeUndefined();
});

test("a put that landed though its reply was lost is not a lost race", async () => {
  const client = dynamo.newClient();
  let attempts = 0;
  client.middlewareStack.add(
    (next) => async (request) => {
      const reply = await next(request);
      if (++attempts === 1) throw Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });
      return reply;
    },
    { step: "deserialize", priority: "high" },
  );

  const revision = await createDynamoStore({ ...dynamo, client, clusterName }).put(key, 1, { expect: null });

  expect(attempts).toBe(2);
  expect(revision).toBe((await store.get(key)).revision);
});

test.each([{ N: "2" }, { S: "two" }])(
  "an item of format %j is neither read, overwritten nor deleted",
  async (format) => {
    await plant({ format, revision: { S: "r" }, json: { S: "1" } });
    const before = await raw();

    for (const use of [
      () => store.get(key),
      () => store.query("p"),
      () => store.put(key, 2),
      () => store.put(key, 2, { expect: "r" }),
      () => store.put(key, 2, { expect: null }),
      () => store.delete(key),
      () => store.delete(key, "r"),
    ]) {
      await expect(use()).rejects.toThrow(NewerFormat);
    }
    expect(await raw()).toEqual(before);
  },
);

test("a damaged item has no value and can be replaced", async () => {
  await plant({ gzip: { B: Buffer.from("nonsense") } });
  const damaged = await store.get(key);
  expect(damaged.value).toBeUndefined();

  expect(await store.put(key, 1, { expect: damaged.revision })).toBeDefined();
  expect(await store.put(key, 2, { expect: damaged.revision })).toBeUndefined();
});

test("stops inflating a value at 32 MiB", () => {
  const B = gzipSync(JSON.stringify("x".repeat(33 * 1024 * 1024)));
  expect(decodeItem(key, { gzip: { B } }).value).toBeUndefined();
});

test("limits an item by its compressed bytes", async () => {
  const repetitive = "é".repeat(2_000_000);
  await store.put(key, repetitive);
  await expect(store.put(key, randomBytes(420_000).toString("base64"))).rejects.toThrow(ItemTooLarge);
  expect((await store.get(key)).value).toBe(repetitive);
});

test("gives only caches a time to live, in seconds", async () => {
  await store.put(key, 1, { expiresAt: 1_800_000_000_500 });
  expect((await raw()).expiresAt).toEqual({ N: "1800000001" });
  await store.put(key, 1);
  expect((await raw()).expiresAt).toBeUndefined();
});

test("a query follows pages, and handles ids beyond the key's limit", async () => {
  const long = "界".repeat(500);
  const ids = ["", "a", "b1", "b2", "b3", "b4", `${long}1`, `${long}2`, `${long}3`];
  for (const id of ids) await store.put({ partition: "p", id }, randomBytes(300_000).toString("base64"));
  const found = async (prefix) => (await store.query("p", prefix)).map((item) => item.id);

  expect(await found()).toEqual(ids);
  expect(await found("b")).toEqual(["b1", "b2", "b3", "b4"]);
  expect(await found(`${long}2`)).toEqual([`${long}2`]);
});

test("keys are within DynamoDB's limits, and differ whenever cluster, partition or id do", () => {
  const tail = fc.string({ unit: fc.constantFrom("a", "/", "#", '"', ",", "😀"), maxLength: 2 });
  const text = fc.tuple(fc.constantFrom("", "界".repeat(299), "界".repeat(900)), tail).map((parts) => parts.join(""));
  const owners = new Map();
  fc.assert(
    fc.property(text, text, text, (cluster, partition, id) => {
      const { pk, sk } = encodeKey(cluster, { partition, id });
      expect(Buffer.byteLength(pk.S)).toBeLessThanOrEqual(2048);
      expect(Buffer.byteLength(sk.S)).toBeLessThanOrEqual(1024);
      expect(Buffer.from(pk.S + sk.S).toString()).toBe(pk.S + sk.S);
      const stored = `${pk.S}\n${sk.S}`;
      expect(owners.get(stored) ?? [cluster, partition, id]).toEqual([cluster, partition, id]);
      owners.set(stored, [cluster, partition, id]);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("any JSON comes back, and damaged bytes give that value or none", () => {
  fc.assert(
    fc.property(fc.json(), fc.nat(), fc.integer({ min: 1, max: 255 }), (json, at, flip) => {
      const value = JSON.parse(JSON.stringify([JSON.parse(json), "x".repeat(1024)]));
      const item = encodeItem("c", key, { value, revision: "r" });
      expect(decodeItem(key, item).value).toEqual(value);

      item.gzip.B[at % item.gzip.B.length] ^= flip;
      expect([undefined, value]).toContainEqual(decodeItem(key, item).value);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("attributes of any type give an item or NewerFormat", () => {
  const attribute = fc.oneof(
    fc.record({ S: fc.oneof(fc.string(), fc.json()) }),
    fc.record({ N: fc.integer({ min: -1, max: 3 }).map(String) }),
    fc.record({ B: fc.uint8Array() }),
    fc.constant({ NULL: true }),
  );
  const attributes = fc.dictionary(fc.constantFrom("format", "revision", "json", "gzip", "id"), attribute);
  fc.assert(
    fc.property(attributes, (item) => {
      if (item.format && !(item.format.N <= 1)) expect(() => decodeItem(key, item)).toThrow(NewerFormat);
      else expect(decodeItem(key, item)).toMatchObject({ id: "a", revision: expect.any(String) });
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test("says in one line that the table is missing", async () => {
  await expect(createDynamoStore({ ...dynamo, table: "typo", clusterName }).get(key)).rejects.toThrow(
    "Cannot read DynamoDB table typo: Requested resource not found. Check its name, the region and the account.",
  );
});

test.each([2, 3, 4].flatMap((write) => [[write, "get"] as const, [write, "query"] as const]))(
  "a put of three items that dies at write %i is completed by the next %s, but not by a read-only one",
  async (dying, verb) => {
    const client = dynamo.newClient();
    let writes = 0;
    client.middlewareStack.add(
      (next) => (request) => (++writes >= dying ? Promise.reject(new Error("dead")) : next(request)),
    );
    const along = ["x", "y"].map((id) => ({ key: { partition: "q", id }, value: id }));
    await expect(createDynamoStore({ ...dynamo, client, clusterName }).put(key, 1, { along })).rejects.toThrow("dead");

    const before = await createDynamoStore({ ...dynamo, clusterName, readOnly: true }).get(key);
    expect(await store.query("q")).toHaveLength(dying - 2);
    await (verb === "get" ? store.get(key) : store.query(key.partition));

    expect((await store.query("q")).map(({ value }) => value)).toEqual(["x", "y"]);
    expect(await raw()).not.toHaveProperty("pending");
    expect(await store.get(key)).toEqual(before);
  },
);
