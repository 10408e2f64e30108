import { expect, test } from "vitest";
import * as z from "zod";
import { computeFixedPoint } from "../../../lib/offline/compute.ts";

const kind = { group: "test.example", version: "v1", kind: "Link", plural: "links", namespaced: false };
const schema = z.looseObject({});
const link = (name, spec) => ({ apiVersion: "test.example/v1", kind: "Link", metadata: { name }, spec });

/** Each link's depth is one more than that of the next, which it reads with `read`. */
async function settle(objects, read) {
  const passes = [];
  const reconciler = {
    kind,
    schema,
    ignoresEcho: true,
    async gather(target, reader) {
      passes.push(target.metadata.name);
      return { target, next: target.spec.next && (await read(reader, target.spec.next)) };
    },
    decide({ target, next }) {
      const fields = { depth: (next?.status?.depth ?? 0) + 1 };
      return { steps: [{ verb: "update", section: "status", part: "links", kind, object: target.raw, fields }] };
    },
  };
  const systems = [
    { name: "links", kinds: [], parts: [{ name: "links", owns: [], kinds: [{ kind: reconciler.kind, reconciler }] }] },
  ];
  const computed = await computeFixedPoint(objects, { systems, nowMs: 0 });
  return { passes: passes.join(""), depths: computed.objects.map(({ status }) => status.depth) };
}

const byGet = (reader, name) => reader.get(kind, schema, { name });
const byList = async (reader, name) =>
  (await reader.list(kind, schema, {})).find(({ metadata }) => metadata.name === name);
const backwards = [link("a", { next: "b" }), link("b", { next: "c" }), link("c", {}), link("d", {})];

test("targets that come after what they read get one pass each", async () => {
  const forwards = [link("a", {}), link("b", { next: "a" }), link("c", { next: "b" })];
  expect(await settle(forwards, byGet)).toEqual({ passes: "abc", depths: [1, 2, 3] });
});

test("a target gets another pass when what it read has been written since", async () => {
  expect(await settle(backwards, byGet)).toEqual({ passes: "abcdaba", depths: [3, 2, 1, 1] });
  expect((await settle(backwards, byList)).depths).toEqual([3, 2, 1, 1]);
});
