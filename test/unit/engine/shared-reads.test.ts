import { expect, test, vi } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { systemClock } from "../../../lib/engine/clock.ts";
import { sharingReads } from "../../../lib/engine/read/shared-reads.ts";

const kind = { group: "example.com", version: "v1", kind: "Child", plural: "children", namespaced: true };

function family(parents: number) {
  const cluster = new MemoryCluster();
  const put = (name: string, labels: Record<string, string>) =>
    cluster.apply({ apiVersion: "example.com/v1", kind: "Child", metadata: { namespace: "a", name, labels } });
  for (let n = 0; n < parents; n++) for (const home of ["x", "y"]) put(`${home}${n}`, { parent: `p${n}`, home });
  const look = sharingReads(cluster, systemClock);
  async function childrenOf(parent: string, home: string, more = {}, check = (_: string) => {}) {
    const names: string[] = [];
    await look().list(kind, { selector: { matchLabels: { parent, home } }, heavy: true, ...more }, ({ metadata }) => {
      check(metadata.name);
      names.push(metadata.name);
    });
    return names;
  }
  return { cluster, put, look, childrenOf, lists: vi.spyOn(cluster, "list"), gets: vi.spyOn(cluster, "get") };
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

test("a get serves the passes that had begun before it, and no later one", async () => {
  const { look, put, gets } = family(1);
  const read = async (pass) => (await pass.get(kind, { namespace: "a", name: "x0" }, { shared: true })).metadata.labels;
  const [first, second] = [look(), look()];
  await read(first);
  await read(second);
  expect(gets).toHaveBeenCalledTimes(1);
  put("x0", { parent: "other" });
  expect(await read(look())).toEqual({ parent: "other" });
});

test("a list of names serves the looks that began before it was sent, and no later one", async () => {
  const { look, put, lists } = family(1);
  async function namesFor(cluster: ReturnType<typeof look>) {
    const names: string[] = [];
    await cluster.list(kind, { metadataOnly: true, namesOnly: true }, ({ metadata }) => names.push(metadata.name));
    return names;
  }
  const [first, second] = [look(), look()];
  await namesFor(first);
  put("z", {});

  expect(await namesFor(second)).toEqual(["x0", "y0"]);
  expect(await namesFor(look())).toEqual(["x0", "y0", "z"]);
  expect(lists).toHaveBeenCalledTimes(2);
});
