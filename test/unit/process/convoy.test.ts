import { expect, test } from "vitest";
import { encodeMessage } from "../../../lib/engine/message.ts";
import { Convoy } from "../../../lib/process/convoy.ts";
import { Time } from "../../simulation/time.ts";

const targetOf = (n: number) => ({ kind: "Cluster", namespace: "shop", name: `c${n}` });

/** That many passes come to the journal at once. `through` has those that have been let on. */
async function arriving(passes: number) {
  const time = new Time();
  const stop = new AbortController();
  const convoy = new Convoy(
    "fleet",
    { now: () => time.now(), sleep: time.sleep.bind(time), random: () => 0 },
    stop.signal,
  );
  const through: number[] = [];
  for (let n = 0; n < passes; n++) void convoy.join(targetOf(n)).then(() => through.push(n));
  await time.pass(0);
  async function send(n: number, changed: ReturnType<typeof targetOf>) {
    const message = { target: targetOf(n), rebuild: false, changed: [{ ...changed, resourceVersion: "5" }] };
    await convoy.before({ send: async () => {} }).send(encodeMessage("fleet", message));
    await time.pass(0);
  }
  return { time, stop, through, send, convoy };
}

test("the first seven do not wait, and the others at most a second", async () => {
  const { time, through } = await arriving(12);
  await time.pass(999);
  expect(through).toHaveLength(7);
  await time.pass(1);
  expect(through).toHaveLength(12);
});

test("twenty-five that wait go at once", async () => {
  expect((await arriving(7 + 25)).through).toHaveLength(32);
});

test("news ends its target's wait, and the echo of a write does not", async () => {
  const { through, send } = await arriving(12);
  await send(8, targetOf(8));
  await send(9, { kind: "BundleDeployment", namespace: "c9", name: "web" });

  expect(through.slice(7)).toEqual([9]);
});

test("a malformed message goes on to the worker, and so do those sent with it", async () => {
  const { convoy } = await arriving(0);
  const messages = ["not a number", "5"].flatMap((resourceVersion, n) =>
    encodeMessage("fleet", { target: targetOf(n), rebuild: false, changed: [{ ...targetOf(n), resourceVersion }] }),
  );
  const sent: unknown[] = [];
  await convoy.before({ send: async (batch) => void sent.push(...batch) }).send(messages);

  expect(sent).toEqual(messages);
});

test("a shutdown ends every wait", async () => {
  const { time, stop, through } = await arriving(12);
  stop.abort();
  await time.pass(0);

  expect(through).toHaveLength(12);
});
