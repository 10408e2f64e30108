import { expect, test } from "vitest";
import { SnapshotCluster } from "../../../../lib/adapters/memory/snapshot-cluster.ts";
import { status } from "../../../../lib/index.ts";
import { withStandardTimes } from "../../../../lib/views/truth/dump-times.ts";
import { newestTime } from "../../../../lib/views/truth/newest-time.ts";
import { fromCluster } from "../../../../lib/views/truth/origin.ts";

const at = (time) => `2026-03-06T${time}:00Z`;
const object = (kind, metadata, status) => ({ apiVersion: "v1", kind, metadata: { name: "a", ...metadata }, status });
const agents = (...times) =>
  times.map((time, n) => object("Cluster", { name: `c${n}` }, { namespace: `ns${n}`, agent: { lastSeen: at(time) } }));
const report = (namespace, time) => object("Report", { namespace }, { conditions: [{ lastUpdateTime: at(time) }] });
const written = (one, time) =>
  object(one.kind, { ...one.metadata, managedFields: [{ subresource: "status", time: at(time) }] }, one.status);

test.each([
  ["agents that agree", agents("11:50", "12:00", "11:55"), "12:00"],
  [
    "one agent ahead, in its check-in and its reports",
    [...agents("14:00", "12:00", "11:55"), report("ns0", "14:01")],
    "12:00",
  ],
  ["one agent's report ahead", [...agents("12:00", "12:00", "11:55"), report("ns0", "14:00")], "12:00"],
  ["one agent alive, and a hub that agrees", [...agents("12:00", "08:00", "08:00"), report("hub", "11:58")], "12:00"],
  ["one of two agents silent", agents("12:00", "08:00"), "12:00"],
  ["one of two ahead of the server's own stamp", agents("14:00", "11:55").map((one) => written(one, "12:00")), "12:00"],
])("the time of a dump with %s", (_, objects, time) => {
  expect(newestTime(objects)?.nowMs).toBe(Date.parse(at(time)));
});

test.each([
  ["two agents far apart", agents("12:00", "08:00"), ["unknown", "unknown"]],
  ["one agent far ahead of the others", agents("12:00", "08:00", "08:00"), ["unknown", "unknown", "unknown"]],
  ["a hub that agrees with one", [...agents("12:00", "08:00"), report("hub", "11:58")], ["ready", "unknown"]],
  ["two that agree", agents("12:00", "11:55", "08:00"), ["ready", "ready", "unknown"]],
  ["a lone report ahead of two check-ins", [...agents("12:00", "11:55"), report("ns0", "14:00")], ["ready", "ready"]],
])("in a dump with %s, only agents that are surely alive are ready", async (_, objects, healths) => {
  const { items } = await status(
    objects.map((one) => ({
      ...one,
      apiVersion: "fleet.cattle.io/v1alpha1",
      metadata: { namespace: "ws", ...one.metadata },
    })),
  );
  expect(items.toSorted((a, b) => a.name.localeCompare(b.name)).map(({ health }) => health)).toEqual(healths);
});

test("an agent that is ahead of the present leaves no doubt", () => {
  expect(newestTime(agents("14:00", "11:55"), Date.parse(at("12:30")))).toEqual({ nowMs: Date.parse(at("11:55")) });
});

test.each([
  "2026-03-06 12:00:00Z",
  "2026-03-06 12:00:00",
  "2026-03-06T12:00:00",
  "2026-03-06 12:00:00+00:00",
  "2026-03-06 12:00:00 +0000 UTC",
  "2026-03-06T14:00:00.000+02:00",
  "2026-03-06t12:00:00z",
])("%s is read as noon in UTC", (time) => {
  const { status } = withStandardTimes(object("Cluster", {}, { times: [time] }));
  expect(status).toEqual({ times: [at("12:00")] });
});

test("a cluster is not judged as of a past time", () => {
  const hub = { cluster: new SnapshotCluster([]), connection: { context: "hub" } as never };
  expect(() => fromCluster(hub, { now: Date.now() - 3_600_000 }, false)).toThrow("--now lies in the past");
  expect(fromCluster(hub, { now: Date.now() + 3_600_000 }, false).timeFrom).toBe("flag");
});
