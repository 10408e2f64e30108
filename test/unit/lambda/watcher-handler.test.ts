// The schedule of serverless.yml on a virtual clock: an invocation every minute, with a timeout of 15.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { handler } from "../../../functions/watcher/handler.ts";
import { runWatcher } from "../../../lib/engine/watcher/watcher.ts";
import { contextFor, memoryRuntime } from "../../support/lambda.ts";
import { sample } from "../../support/samples.ts";

const MINUTE_MS = 60_000;
const TIMEOUT_MS = 15 * MINUTE_MS;
const deployment = sample("fleet-status", "BundleDeployment");

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([0, 29, 31, 59])(
  "invoked %i s past each minute, shifts follow each other with no event lost or late",
  async (second) => {
    vi.setSystemTime(Date.UTC(2026, 2, 6, 12, 7, second));
    const runtime = memoryRuntime("fleet-status", { only: ["bundle"] });
    const invoke = handler.on(runtime);
    const runs = [];
    const createdAt = new Map();

    for (let minute = 0; minute < 32; minute++) {
      const startedAt = Date.now();
      void invoke({}, contextFor(TIMEOUT_MS, `run-${minute}`)).then(({ watched }) =>
        runs.push({ watched, ms: Date.now() - startedAt }),
      );
      for (let step = 0; step < 20; step++) {
        await vi.advanceTimersByTimeAsync(2_999);
        const name = `made-${createdAt.size}`;
        runtime.cluster.apply({ ...deployment, metadata: { ...deployment.metadata, name } });
        createdAt.set(name, Date.now());
        await vi.advanceTimersByTimeAsync(1);
      }
    }
    await vi.advanceTimersByTimeAsync(TIMEOUT_MS);

    const [first, ...later] = runtime.sent;
    const delays = later.flatMap(({ changed = [], at }) =>
      changed.filter(({ kind }) => kind === "BundleDeployment").map(({ name }) => at - createdAt.get(name)),
    );
    expect([first.rebuild, later.some(({ rebuild }) => rebuild)]).toEqual([true, false]);
    expect(delays).toHaveLength(createdAt.size);
    expect(Math.max(...delays)).toBeLessThan(3_000);
    expect(runs).toHaveLength(32);
    expect(runs.filter(({ watched }) => watched)).toHaveLength(4);
    expect(Math.max(...runs.map(({ ms }) => ms))).toBeLessThan(TIMEOUT_MS - MINUTE_MS);
    // Standing by is billed too.
    expect(runs.reduce((sum, { ms }) => sum + ms, 0)).toBeLessThan(1.2 * 41 * MINUTE_MS);
  },
);

test("beside a watcher that is a process it leaves at once, even at a change of shift, and passes on the heartbeat", async () => {
  vi.setSystemTime(Date.UTC(2026, 2, 6, 12, 11, 30));
  const runtime = memoryRuntime("fleet-status");
  const stop = new AbortController();
  const selection = { parts: new Set(), write: new Set() };
  const pod = runWatcher({ ...runtime, systems: [], selection, report() {}, holder: "pod/1", signal: stop.signal });
  await vi.advanceTimersByTimeAsync(1_000);

  expect(await handler.on(runtime)({}, contextFor(TIMEOUT_MS))).toEqual({ watched: false });

  expect(runtime.reports.slice(0, 2)).toMatchObject([
    { event: "heartbeat", failures: 0 },
    { event: "takeover", part: "bundle" },
  ]);
  stop.abort();
  await pod;
});
