import { expect, test } from "vitest";
import { Pulse } from "../../../lib/engine/watcher/pulse.ts";

/** A step that is offered once a second, from 15 s after the start. */
function idle() {
  let [nowMs, asked] = [0, 0];
  const pulse = new Pulse({ now: () => nowMs });
  const store = { answer: async () => false };
  const step = pulse.paced(() => {
    asked++;
    return store.answer();
  });
  nowMs = 15_000;
  /** Resolves to how often the store was asked. */
  async function pass(seconds: number) {
    asked = 0;
    for (let second = 0; second < seconds; second++) {
      nowMs += 1_000;
      await step().catch(() => undefined);
    }
    return asked;
  }
  return { pulse, store, pass };
}

test("an idle store is asked every ten seconds", async () => {
  expect(await idle().pass(600)).toBe(60);
});

test("a message has it asked every second for two minutes", async () => {
  const { pulse, pass } = idle();
  pulse.stir();

  expect([await pass(120), await pass(120)]).toEqual([120, 12]);
});

test.each([
  ["finds something", async () => true],
  ["fails", () => Promise.reject(new Error("down"))],
])("a step that %s is taken again at once", async (_, answer) => {
  const { store, pass } = idle();
  store.answer = answer;

  expect([await pass(10), await pass(10)]).toEqual([1, 10]);
});
