// Passes beside a Fleet that is played by hand, one write at a time.
import { expect, test } from "vitest";
import { mergePatchBetween } from "../../../../lib/core/values.ts";
import { readiness, workspace } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";
import type { Json } from "../../../support/sandbox.ts";
import { pipeline } from "./pipeline.ts";
import { NOW_MS } from "./support.ts";

const fleet = workspace("ws", NOW_MS);
const [bundle, cluster, deployment] = [fleet.bundle("b0"), fleet.cluster("c0"), fleet.deployment("b0", "c0")];
const A_SECOND = 1 / 60;
const managedBy = (manager: string, atMs: number) => ({
  manager,
  time: new Date(atMs).toISOString(),
  fieldsV1: { "f:status": { "f:summary": {} } },
});
const drift = {
  status: { nonModified: false, modifiedStatus: [{ kind: "ConfigMap", name: "config0", missing: true }] },
};

/** Two bundles on two clusters, whose parents all show these managers. */
async function beside(managedFields: Json[] = [managedBy("fleetcontroller", NOW_MS)], write = true) {
  const objects = fleet.all(2, 2).map((object) => edited(object, { metadata: { managedFields } }));
  const world = await pipeline(objects, { write });
  const afterGrace = (object: Json) => {
    world.pass(A_SECOND);
    return world.wake(object);
  };
  for (const object of [cluster, fleet.cluster("c1")]) await afterGrace(object);
  const status = async (object: Json) => (await world.stored(object)).status;
  const events = (event: string) => world.reports.filter((line) => line.event === event);
  return { ...world, afterGrace, status, events };
}

test("a Bundle is written at once, in Fleet's wording", async () => {
  const world = await beside();
  await world.change(deployment, { spec: { stagedDeploymentID: "s-2" } });

  const status = await world.status(bundle);
  expect(status).toMatchObject({ summary: { ready: 1, waitApplied: 1 }, display: { state: "WaitApplied" } });
  expect(status.resourceKey).toBeUndefined();
});

test.each([
  ["no other manager", []],
  [
    "a manager that has been silent for a day",
    [managedBy("fleetcontroller", NOW_MS - 86_400_000), managedBy("rollcall", NOW_MS)],
  ],
])("with %s, all is written at once and in Rollcall's wording", async (_, managedFields) => {
  const world = await beside(managedFields);
  await world.change(deployment, { spec: { stagedDeploymentID: "s-2" } });

  expect(await world.status(bundle)).toMatchObject({ summary: { outOfSync: 1 }, resourceKey: [{}, {}] });
  expect(await world.status(cluster)).toMatchObject({ display: { state: "OutOfSync" }, readyGitRepos: 0 });
});

test("a Cluster is written only if it is still stale after the grace", async () => {
  const world = await beside();
  const writes = () => world.events("wrote").filter(({ object }) => object === "Cluster ws/c0").length;
  const [healthy, before] = [await world.status(cluster), writes()];
  await world.change(deployment, drift);
  expect(await world.status(cluster)).toMatchObject({ display: { state: "Modified" }, readyGitRepos: 1 });
  expect(writes()).toBe(before + 1);

  world.duringGrace(cluster, { status: mergePatchBetween(await world.status(cluster), healthy) });
  await world.change(deployment, { status: { nonModified: true, modifiedStatus: null } });
  expect(await world.status(cluster)).toEqual(healthy);
  expect(writes()).toBe(before + 1);
});

test("clearing resourceKey leaves no managed field, yet is no contest and is not undone", async () => {
  const world = await beside([]);
  for (const ready of [false, true, false, true]) {
    await world.change(bundle, { status: { resourceKey: null } });
    await world.change(deployment, readiness(ready));
    expect(await world.status(bundle)).toMatchObject({ summary: { ready: ready ? 2 : 1 } });
    expect((await world.status(bundle)).resourceKey).toBeUndefined();
  }
  expect(world.events("yielded")).toEqual([]);
});

test("Fleet is still known to be there once a write has taken over all its managed fields", async () => {
  const world = await beside();
  await world.change(bundle, { metadata: { managedFields: [managedBy("rollcall", NOW_MS)] } });
  await world.change(deployment, readiness(false));

  expect(await world.status(bundle)).toMatchObject({ summary: { ready: 1 } });
  expect((await world.status(bundle)).resourceKey).toBeUndefined();
});

test("Fleet's news is not overwritten while the event that it tells of is still on its way", async () => {
  const world = await beside();
  await world.change(deployment, readiness(false));
  const failing = await world.status(bundle);
  await world.change(deployment, readiness(true));

  await world.miss(deployment, readiness(false));
  await world.change(bundle, { status: failing });
  await world.afterGrace(bundle);

  expect(await world.status(bundle)).toEqual(failing);
});

test("counts that move are no contest, however often Fleet's late write replaces ours", async () => {
  const world = await beside();
  for (let round = 0; round < 6; round++) {
    const earlier = await world.status(bundle);
    await world.miss(bundle, { status: { summary: { ...earlier.summary, ready: 9 + round } } });
    await world.change(deployment, readiness(round % 2 === 1));
    await world.afterGrace(bundle);
    expect((await world.status(bundle)).summary.ready).toBe(1 + (round % 2));
  }
  expect(world.events("yielded")).toEqual([]);
});

test("one late write of Fleet's after each of many changes does not add up to a yield", async () => {
  const world = await beside();
  for (let round = 0; round < 6; round++) {
    await world.change(deployment, readiness(round % 2 === 1));
    await world.change(bundle, { status: { summary: { ready: 9 } } });
    await world.afterGrace(bundle);
    expect((await world.status(bundle)).summary.ready).toBe(1 + (round % 2));
  }
  expect(world.events("yielded")).toEqual([]);
});

test("a lasting disagreement on counts ends in a yield", async () => {
  const world = await beside();
  for (const expected of [2, 2, 9]) {
    await world.change(bundle, { status: { summary: { ready: 9 } } });
    await world.afterGrace(bundle);
    expect((await world.status(bundle)).summary.ready).toBe(expected);
  }
  expect(world.events("yielded")).toMatchObject([{ manager: "fleetcontroller", part: "bundle" }]);
});

test("an observer does not report Fleet's wording as a change", async () => {
  const world = await beside(undefined, false);
  const parts = world.events("would-write").flatMap(({ part }) => part.split(","));
  expect(parts).toContain("bundle");
  expect(parts).not.toContain("resource-key");
});
