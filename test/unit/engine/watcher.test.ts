// One watcher after another on a cluster in memory, in virtual time.
import { expect, test } from "vitest";
import { MemoryCluster } from "../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../lib/adapters/memory/store.ts";
import { byLabel } from "../../../lib/core/links.ts";
import { ClusterError } from "../../../lib/engine/ports.ts";
import { select } from "../../../lib/engine/selection.ts";
import { runWatcher } from "../../../lib/engine/watcher/watcher.ts";
import { Time } from "../../simulation/time.ts";
import type { Json } from "../../support/sandbox.ts";

const PARENT = { group: "example.com", version: "v1", kind: "Parent", plural: "parents", namespaced: true };
const HINT = { ...PARENT, kind: "Hint", plural: "hints" };
const kinds = [{ kind: PARENT, children: [{ kind: HINT, link: byLabel("parent"), auxiliary: true }] }];
const systems: Json = [{ name: "family", kinds, parts: [{ name: "family", kinds, owns: [], handOver: {} }] }];
const RESYNC_MS = 600_000;

function world(parents: number) {
  const time = new Time();
  const clock = { now: () => time.now(), sleep: (ms, signal) => time.sleep(ms, signal), random: () => 0.5 };
  const [cluster, store] = [new MemoryCluster(clock), new MemoryStore()];
  const put = (name: string, labels = {}) =>
    cluster.apply({ apiVersion: "example.com/v1", kind: "Parent", metadata: { namespace: "a", name, labels } });
  for (let n = 0; n < parents; n++) put(`p${n}`);
  const [sent, warnings]: [Json[], string[]] = [[], []];
  const queue = { send: async (messages) => void sent.push(...messages.map(({ body }) => JSON.parse(body))) };
  const report = ({ level, message }) => level === "warn" && warnings.push(message);

  /** Resolves to a function that ends its shift. */
  async function start() {
    const stop = new AbortController();
    const options = { systems, selection: select(systems), cluster, store, queue, clock, report, resyncMs: RESYNC_MS };
    const running = runWatcher({ ...options, holder: `at ${time.now()}`, signal: stop.signal });
    await time.pass(100);
    return async () => {
      stop.abort();
      await Promise.all([running, time.pass(100)]);
      sent.length = 0;
    };
  }
  function refuseLists(refusal: (kind: Json, options: Json) => Json) {
    const list = MemoryCluster.prototype.list.bind(cluster);
    cluster.list = async (kind, options, visit) => {
      const reason = refusal(kind, options);
      if (reason) throw new ClusterError(reason, reason);
      return list(kind, options, visit);
    };
  }
  return { time, put, sent, warnings, start, refuseLists };
}

test("a successor spreads out a resync that was under way, and leaves no target out", async () => {
  const { time, sent, start } = world(400);
  const stop = await start();
  sent.length = 0;
  await time.pass(RESYNC_MS + 12_000);
  expect(sent.length).toBeGreaterThan(100);
  expect(sent.length).toBeLessThan(400);
  await stop();

  await start();
  await time.pass(1_000);
  expect(sent.length).toBeLessThanOrEqual(30);
  await time.pass(25_000);
  expect(new Set(sent.map(({ target }) => target.name)).size).toBe(400);
});

test.each([
  { changed: false, messages: 0 },
  { changed: true, messages: 20 },
])(
  "a cursor that only the server's cache still has: $messages messages if changed is $changed",
  async ({ changed, messages }) => {
    const { time, put, sent, start, refuseLists } = world(20);
    await (await start())();
    refuseLists((_, { exactly }) => exactly && "Expired");
    if (changed) put("p3", { moved: "yes" });

    await start();
    await time.pass(5_000);
    expect(sent.length).toBe(messages);
    put("p4", { moved: "yes" });
    await time.pass(1_000);
    expect(sent.slice(messages)).toMatchObject([{ target: { name: "p4" } }]);
  },
);

test("an auxiliary kind that may not be listed is named, stops nothing, and is followed once it may", async () => {
  const { time, sent, warnings, start, refuseLists } = world(3);
  refuseLists((kind) => kind === HINT && "Forbidden");
  await start();
  await time.pass(60_000);
  expect(sent.length).toBe(3);
  expect(warnings).toEqual([expect.stringContaining("may not get, list and watch hints.example.com")]);

  refuseLists(() => undefined);
  await time.pass(20_000);
  expect(sent.length).toBe(6);
});
