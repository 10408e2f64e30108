import { readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { handler } from "../../../functions/fleet-status/handler.ts";
import { ClusterError } from "../../../lib/engine/ports.ts";
import { createSystems } from "../../../lib/systems/index.ts";
import { contextFor, failedIds, memoryRuntime, rebuildOf, sqsEvent } from "../../support/lambda.ts";
import { sample } from "../../support/samples.ts";

const bundle = rebuildOf(sample("fleet-status", "Bundle"));
const repo = rebuildOf(sample("fleet-status", "GitRepo"));

/** A world in which reading the GitRepo does `instead`. */
function withGitRepoRead(instead: () => Promise<never>) {
  const runtime = memoryRuntime("fleet-status");
  const get = runtime.cluster.get.bind(runtime.cluster);
  runtime.cluster.get = (kind, ...rest) => (kind.kind === "GitRepo" ? instead() : get(kind, ...rest));
  return runtime;
}
const unavailable = () => Promise.reject(new ClusterError("Unavailable", "503"));

afterEach(() => vi.useRealTimers());

const writes = ({ kinds }) => kinds.some(({ reconciler }) => reconciler);

test.each(createSystems().map((system) => [system.name, system.parts.some(writes) ? "would-write" : "verdict"]))(
  "%s reports %s for its sample event, and writes nothing",
  async (name, report) => {
    const runtime = { ...memoryRuntime(name, {}), journal: { hub: "test" } };
    const { version } = runtime.cluster;
    const own = (await import(`../../../functions/${name}/handler.ts`)).handler;

    const response = await own.on(runtime)(
      JSON.parse(readFileSync(`functions/${name}/event.json`, "utf8")),
      contextFor(),
    );

    expect(response).toEqual({ batchItemFailures: [] });
    expect(new Set(runtime.reports.map(({ event }) => event))).toContain(report);
    expect(runtime.cluster.version).toBe(version);
  },
);

test("a target's messages share one pass, and a function takes only its own parts from the stack's choice", async () => {
  const choice = { only: ["bundle", "gitrepo", "update-run"], write: ["bundle", "update-run"] };
  const runtime = memoryRuntime("fleet-status", choice);
  const off = rebuildOf(sample("fleet-status", "Cluster"));

  const response = await handler.on(runtime)(sqsEvent({ a: bundle, b: repo, c: bundle, off }), contextFor());

  expect(failedIds(response)).toEqual([]);
  expect(runtime.reports.map(({ event, part }) => `${event} ${part}`).sort()).toEqual([
    "would-write gitrepo",
    "wrote bundle",
  ]);
});

test.each([
  ["not JSON", "{", /not JSON/],
  ["of a later format", bundle.replace('"format":1', '"format":2'), /format/],
  ["for another function", bundle.replace("Bundle", "Work"), /no targets of kind Work/],
  ["without a namespace", bundle.replace('"namespace":"fleet-default",', ""), /needs a namespace/],
  ["over the limit", " ".repeat(2 ** 20) + bundle, /larger than 1 MiB/],
])("a message that is %s fails alone, and is logged", async (_, bad, cause) => {
  const runtime = memoryRuntime("fleet-status");

  const response = await handler.on(runtime)(sqsEvent({ bad, good: bundle }), contextFor());

  expect(failedIds(response)).toEqual(["bad"]);
  expect(runtime.statusOf("Bundle").summary.notReady).toBe(1);
  expect(runtime.reports[0]).toMatchObject({
    level: "error",
    event: "malformed-message",
    message: expect.stringMatching(cause),
  });
});

test("a target that fails gets a timer, and its message is done", async () => {
  const runtime = withGitRepoRead(unavailable);

  const response = await handler.on(runtime)(sqsEvent({ repo, bundle }), contextFor());

  expect(failedIds(response)).toEqual([]);
  expect(await runtime.store.query("timers")).toMatchObject([
    { value: { target: { kind: "GitRepo" }, rebuild: true } },
  ]);
});

test("if that timer cannot be saved, all of that target's messages come again, and no others", async () => {
  const runtime = withGitRepoRead(unavailable);
  const put = runtime.store.put.bind(runtime.store);
  runtime.store.put = (key, ...rest) =>
    key.partition === "timers" ? Promise.reject(new Error("throttled")) : put(key, ...rest);

  const response = await handler.on(runtime)(sqsEvent({ first: repo, bundle, second: repo }), contextFor());

  expect(failedIds(response)).toEqual(["first", "second"]);
});

test("it answers before its timeout, with just the unfinished messages as failed", async () => {
  vi.useFakeTimers();
  const runtime = withGitRepoRead(() => new Promise(() => {}));
  const context = contextFor(30_000);

  const answered = handler
    .on(runtime)(sqsEvent({ repo, bundle }), context)
    .then((response) => [failedIds(response), context.getRemainingTimeInMillis()]);
  await vi.advanceTimersByTimeAsync(30_000);

  expect(await answered).toEqual([["repo"], 2_000]);
  expect(runtime.reports.at(-1).message).toMatch(/^Out of time with 1 of 2 messages unfinished/);
});

test.each([null, {}, { Records: [{ body: bundle }] }])("%j is refused as no SQS event", async (event) => {
  await expect(handler.on(memoryRuntime("fleet-status"))(event, contextFor())).rejects.toThrow(/^This is no SQS event/);
});
