import fc from "fast-check";
import { expect, test } from "vitest";
import { pathOf } from "../../../lib/core/objects.ts";
import { isSelected, ObjectTable } from "../../../lib/engine/read/object-table.ts";

const word = fc.constantFrom("a", "b", "c");
const labels = fc.dictionary(word, word, { maxKeys: 3 });
const operator = fc.constantFrom("In", "NotIn", "Exists", "DoesNotExist");
const step = fc.record({
  metadata: fc.record({ namespace: word, name: word, labels }),
  isDeleted: fc.boolean(),
  namespace: fc.option(word, { nil: undefined }),
  selector: fc.record({
    matchLabels: fc.dictionary(word, word, { maxKeys: 1 }),
    matchExpressions: fc.array(fc.record({ key: word, operator, values: fc.array(word) }), { maxLength: 2 }),
  }),
});

test("after any writes, its indexes select what a scan would, in order", () => {
  const property = fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
    const [table, all] = [new ObjectTable(), new Map()];
    for (const { metadata, isDeleted, namespace, selector } of steps) {
      const object = isDeleted ? undefined : { apiVersion: "v1", kind: "Pod", metadata };
      table.set(metadata, object);
      all.set(pathOf(metadata), object);
      const scanned = [...all.keys()].sort().map((path) => all.get(path));
      expect(table.select(namespace, selector)).toEqual(
        scanned.filter((one) => one && isSelected(one, namespace, selector)),
      );
    }
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});
