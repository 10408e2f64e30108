import { expect, test, vi } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { systemClock } from "../../../lib/engine/clock.ts";
import { mergingLists } from "../../../lib/engine/read/merged-lists.ts";

const kind = { group: "example.com", version: "v1", kind: "Child", plural: "children", namespaced: true };

function family(parents: number) {
  const cluster = new MemoryCluster();
  const put = (name: string, labels: Record<string, string>) =>
    cluster.apply({ apiVersion: "example.com/v1", kind: "Child", metadata: { namespace: "a", name, labels } });
  for (let n = 0; n < parents; n++) for (const home of ["x", "y"]) put(`${home}${n}`, { parent: `p${n}`, home });
  const list = mergingLists(cluster, systemClock);
  async function childrenOf(parent: string, home: string, more = {}, check = (_: string) => {}) {
    const names: string[] = [];
    await list(kind, { selector: { matchLabels: { parent, home } }, heavy: true, ...more }, ({ metadata }) => {
      check(metadata.name);
      names.push(metadata.name);
    });
    return names;
  }
  return { childrenOf, lists: vi.spyOn(cluster, "list") };
}

test("parents that list together cost two lists, and each gets only its own children", async () => {
  const { childrenOf, lists } = family(40);
  const homeOf = (n: number) => (n % 2 ? "x" : "y");
  const found = await Promise.all(Array.from({ length: 40 }, (_, n) => childrenOf(`p${n}`, homeOf(n))));
  expect(found).toEqual(found.map((_, n) => [homeOf(n) + n]));
  expect(lists).toHaveBeenCalledTimes(2);
});

test("a child that one parent cannot read fails no other", async () => {
  const { childrenOf } = family(3);
  const refuse = () => {
    throw new Error("malformed");
  };
  const results = await Promise.allSettled([
    childrenOf("p0", "x"),
    childrenOf("p1", "x", {}, refuse),
    childrenOf("p2", "x"),
  ]);
  expect(results).toMatchObject([{ value: ["x0"] }, { reason: { message: "malformed" } }, { value: ["x2"] }]);
});

test.each([
  [["5", "3"], "5"],
  [["3", undefined], undefined],
])("a merged list for versions %j is no older than %s", async (versions, wanted) => {
  const { childrenOf, lists } = family(3);
  await Promise.all([
    childrenOf("p0", "x"),
    ...versions.map((notOlderThan) => childrenOf("p1", "x", { notOlderThan })),
  ]);
  expect(lists.mock.calls[1][1].notOlderThan).toBe(wanted);
});

test("a list that hangs does not hold up its like", async () => {
  const { childrenOf, lists } = family(2);
  lists.mockImplementationOnce(() => new Promise(() => {}));
  void childrenOf("p0", "x");
  expect(await childrenOf("p1", "x")).toEqual(["x1"]);
});
