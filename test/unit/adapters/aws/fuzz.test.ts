// Whatever a queue or a table holds: the handlers answer, lose no good message, and come right at the next rebuild.
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { handler } from "../../../../functions/fleet-status/handler.ts";
import { handler as watcher } from "../../../../functions/watcher/handler.ts";
import { UserError } from "../../../../lib/core/errors.ts";
import { refOf } from "../../../../lib/core/objects.ts";
import { decodeMessage, encodeMessage } from "../../../../lib/engine/message.ts";
import { setTimer } from "../../../../lib/engine/state/timers.ts";
import { contextFor, failedIds, memoryRuntime, rebuildOf, sqsEvent } from "../../../support/lambda.ts";
import { sample } from "../../../support/samples.ts";
import type { Json } from "../../../support/sandbox.ts";

const [bundle, deployment] = ["Bundle", "BundleDeployment"].map((kind) => sample("fleet-status", kind));
const changeAt = (resourceVersion: string) =>
  encodeMessage("", { target: refOf(bundle), rebuild: false, changed: [{ ...refOf(deployment), resourceVersion }] })[0]
    .body;

const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom<Json>(
    undefined,
    -1,
    1e308,
    "",
    "..",
    "__proto__",
    "a/b?c",
    "9".repeat(20),
    "x".repeat(254),
    "\ud800",
  ),
);

/** Replaces the node that `path` leads to, each step of it taken modulo the number of children. */
function replaced(value: Json, [step, ...path]: number[], replacement: Json): Json {
  const keys = value && typeof value === "object" ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], path, replacement) });
}
const damage = fc.tuple(fc.array(fc.nat(20), { maxLength: 6 }), odd).map(([path, replacement]) =>
  Object.assign((value: Json) => replaced(value, path, replacement) ?? null, {
    toString: () => fc.stringify({ path, replacement }),
  }),
);

const valid = changeAt("7");
const bodies = fc.oneof(
  { weight: 4, arbitrary: damage.map((harm) => JSON.stringify(harm(JSON.parse(valid)))) },
  fc
    .tuple(fc.nat(valid.length), fc.nat(5), fc.string({ unit: "binary", maxLength: 3 }))
    .map(([at, cut, text]) => valid.slice(0, at) + text + valid.slice(at + cut)),
  fc.json(),
);

afterEach(() => void vi.useRealTimers());

test("a body is refused in one short line, or means the same when it is sent again", () => {
  const seen = { refused: 0, read: 0 };
  fc.assert(
    fc.property(bodies, (body) => {
      let message: Json;
      try {
        message = decodeMessage(body);
      } catch (error) {
        seen.refused += 1;
        expect(error).toBeInstanceOf(UserError);
        return void expect(error.message).toMatch(/^.{1,200}$/);
      }
      seen.read += 1;
      expect(decodeMessage(encodeMessage("", message)[0].body)).toEqual(
        message.rebuild ? { ...message, changed: [] } : message,
      );
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(Math.min(seen.refused, seen.read)).toBeGreaterThan(100);
});

test.each([
  ["nested half a million deep", "[".repeat(500_000) + "]".repeat(500_000), /expected object/],
  [
    "with 300,000 bad changes",
    JSON.stringify({ ...JSON.parse(valid), changed: Array(300_000).fill({}) }),
    /^changed: Too big/,
  ],
])("a body %s is refused without a look inside", (_, body, cause) => {
  expect(() => decodeMessage(body)).toThrow(cause);
});

test("in any batch, just the messages that are logged as malformed come again, and a good one is done", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(bodies, { maxLength: 9 }), async (others) => {
      const runtime = memoryRuntime("fleet-status");

      const response = await handler.on(runtime)(sqsEvent({ ...others, good: rebuildOf(bundle) }), contextFor());

      const logged = runtime.reports.filter(({ event }) => event === "malformed-message");
      expect(failedIds(response)).toEqual(logged.map(({ message }) => message.split(" ")[1]));
      expect(runtime.statusOf("Bundle").summary.notReady).toBe(1);
    }),
    { seed: 2, numRuns: 60 },
  );
});

async function harmItem(store: Json, partition: string, harm: (value: Json) => Json) {
  const [{ id, value }] = await store.query(partition);
  await store.put({ partition, id }, harm(value));
}

test("damage to a target's state fails no message, and is over at its next rebuild", async () => {
  await fc.assert(
    fc.asyncProperty(damage, async (harm) => {
      const runtime = memoryRuntime("fleet-status");
      const deliver = async (body: string) => failedIds(await handler.on(runtime)(sqsEvent({ body }), contextFor()));
      await deliver(rebuildOf(bundle));
      await harmItem(runtime.store, "state/fleet-status/Bundle.fleet.cattle.io fleet-default/apps-web", harm);
      const { metadata } = runtime.cluster.apply({ ...deployment, status: { ...deployment.status, ready: true } });

      expect([await deliver(changeAt(metadata.resourceVersion)), await deliver(rebuildOf(bundle))]).toEqual([[], []]);

      expect(runtime.statusOf("Bundle").summary).toMatchObject({ ready: 1, desiredReady: 1 });
    }),
    { seed: 3, numRuns: 150 },
  );
});

test("after damage to the lease or a timer, a watcher takes over, and a change made meanwhile reaches its target", async () => {
  vi.useFakeTimers();
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("watcher", "timers"), damage, async (partition, harm) => {
      const runtime = memoryRuntime("fleet-status", { only: ["bundle"] });
      async function shift(name: string, seconds: number) {
        const result = watcher.on(runtime)({ detail: { seconds } }, contextFor(900_000, name));
        await vi.advanceTimersByTimeAsync(seconds * 1000);
        return result;
      }
      await shift("first", 2);
      await setTimer(runtime.store, {
        system: "fleet-status",
        target: { ...refOf(bundle), name: "other" },
        at: 0,
        rebuild: true,
      });
      await harmItem(runtime.store, partition, harm);
      runtime.cluster.apply({ ...deployment, status: {} });
      runtime.sent.length = 0;
      await vi.advanceTimersByTimeAsync(60_000);

      expect(await shift("second", 30)).toEqual({ watched: true });

      expect(runtime.sent.map(({ target }) => target)).toContainEqual({ group: "fleet.cattle.io", ...refOf(bundle) });
    }),
    { seed: 4, numRuns: 80 },
  );
});
