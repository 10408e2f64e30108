import { expect, test, vi } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { PASS_START } from "../../../lib/core/reader.ts";
import { fetchAnswer, ReadCache } from "../../../lib/engine/read/cache.ts";
import { PassReads } from "../../../lib/engine/read/pass-reads.ts";

const kind = { group: "example.com", version: "v1", kind: "Child", plural: "children", namespaced: true };

function world(maxBytes = 100_000) {
  const cluster = new MemoryCluster();
  const clock = { nowMs: 0, now: () => clock.nowMs };
  const cache = new ReadCache((request) => fetchAnswer(cluster, request), clock, maxBytes);
  const put = (name: string, value: string) =>
    cluster.apply({ apiVersion: "example.com/v1", kind: "Child", metadata: { namespace: "a", name }, spec: { value } })
      .metadata.resourceVersion;
  function begin() {
    const reads = new PassReads(cache, cluster, cache.tick, [], {});
    return {
      rewind: () => reads.rewind(),
      get: async (name: string, notOlderThan?: string) =>
        (await reads.get(kind, { namespace: "a", name }, { notOlderThan }))?.spec.value,
      async names(notOlderThan?: string) {
        const names: string[] = [];
        await reads.list(kind, { metadataOnly: true, notOlderThan }, ({ metadata }) => names.push(metadata.name));
        return names;
      },
    };
  }
  return { cluster, clock, put, begin, gets: vi.spyOn(cluster, "get"), lists: vi.spyOn(cluster, "list") };
}

test("a request serves the passes that had begun before it, and no later one", async () => {
  const { put, begin, gets } = world();
  put("x", "old");
  const [first, second] = [begin(), begin()];
  await Promise.all([first.get("x"), second.get("x")]);
  expect(gets).toHaveBeenCalledTimes(1);

  put("x", "new");
  expect(await begin().get("x", PASS_START)).toBe("new");
});

test("a consistent read is never older than the reads before it", async () => {
  const { put, begin } = world();
  put("child", "old");
  const [first, second] = [begin(), begin()];
  await first.get("child");
  put("child", "new");
  put("parent", "new");

  expect(await second.get("parent")).toBe("new");
  expect(await second.get("child", PASS_START)).toBe("old");
  expect(await second.get("child")).toBe("new");
});

test("a judge repeats the plan's reads without a request, failed ones too", async () => {
  const { put, begin, gets } = world();
  put("x", "1");
  const pass = begin();
  await pass.get("x");
  gets.mockRejectedValueOnce(new Error("refused"));
  await expect(pass.get("y")).rejects.toThrow("refused");

  pass.rewind();

  expect(await pass.get("x")).toBe("1");
  await expect(pass.get("y")).rejects.toThrow("refused");
  expect(gets).toHaveBeenCalledTimes(2);
  expect(await begin().get("y", "1")).toBeUndefined();
});

test("an object serves a later pass that names its very version, for half a minute", async () => {
  const { put, begin, clock } = world();
  const [first, second] = [put("x", "first"), put("x", "second")];
  await begin().get("x");
  const third = put("x", "third");
  expect(await begin().get("x", second)).toBe("second");
  expect(await begin().get("x", first)).toBe("third");

  put("x", "fourth");
  clock.nowMs += 31_000;
  expect(await begin().get("x", third)).toBe("fourth");
});

test("a list serves a later pass that it is new enough for", async () => {
  const { put, begin, lists } = world();
  const [first] = [put("x", ""), put("y", "")];
  await begin().names();
  const third = put("z", "");

  expect(await begin().names(first)).toEqual(["x", "y"]);
  expect(await Promise.all([begin().names(third), begin().names(third)])).toEqual(Array(2).fill(["x", "y", "z"]));
  expect(lists).toHaveBeenCalledTimes(2);
});

test("the answers that were used longest ago make room", async () => {
  const { put, begin, gets } = world(10_000);
  const versions = Array.from({ length: 20 }, (_, n) => put(`c${n}`, "x".repeat(1_000)));
  for (const n of versions.keys()) await begin().get(`c${n}`);
  gets.mockClear();

  await begin().get("c19", versions[19]);
  await begin().get("c0", versions[0]);

  expect(gets.mock.calls.map(([, { name }]) => name)).toEqual(["c0"]);
});
