import fc from "fast-check";
import { expect, test } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { refOf } from "../../../../lib/core/objects.ts";
import { applyMergePatch } from "../../../../lib/core/values.ts";
import { systemClock } from "../../../../lib/engine/clock.ts";
import { encodeMessage } from "../../../../lib/engine/message.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { statePartition } from "../../../../lib/engine/state/state.ts";
import { createWorker } from "../../../../lib/engine/worker.ts";
import { computeFixedPoint } from "../../../../lib/offline/compute.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { BUNDLE_DEPLOYMENT, GIT_REPO } from "../../../../lib/systems/fleet/kinds.ts";
import { names, readiness, workspace } from "../../../support/live-fleet.ts";
import type { Json } from "../../../support/sandbox.ts";

const { gitRepo, deployment } = workspace("shop");
const target = refOf(gitRepo());
const partition = statePartition(fleetStatus.name, { group: "fleet.cattle.io", ...target });
const clock = { ...systemClock, now: () => 0 };

/** A GitRepo on `size` clusters, behind a cache that is as stale as each list allows. */
async function repoOn(size: number) {
  const cluster = new MemoryCluster(clock);
  const store = new MemoryStore();
  const reads = { gets: 0, lists: 0 };
  for (const object of [gitRepo(), ...names("c", size).map((name) => deployment("web", name))]) cluster.apply(object);
  const stale: Json = {
    patch: cluster.patch.bind(cluster),
    get(kind: Json, name: Json) {
      if (kind === BUNDLE_DEPLOYMENT) reads.gets++;
      return cluster.get(kind, name);
    },
    list(kind: Json, options: Json, visit: Json) {
      if (kind === BUNDLE_DEPLOYMENT) reads.lists++;
      return cluster.list(kind, { ...options, exactly: options.notOlderThan }, visit);
    },
  };
  const selection = select([fleetStatus], { write: true });
  const start = () => createWorker({ system: fleetStatus, selection, cluster: stale, store, clock, report: () => {} });
  const warm = start();

  /** Resolves to the reads of BundleDeployments that it took. */
  async function deliver(changed: Json[], { rebuild = false, cold = false } = {}) {
    Object.assign(reads, { gets: 0, lists: 0 });
    const batch = encodeMessage(fleetStatus.name, { target, rebuild, changed }).map((message) => ({
      ...message,
      id: "1",
    }));
    expect(await (cold ? start() : warm)(batch)).toEqual([]);
    return { ...reads };
  }

  /** Changes one deployment, and resolves to what a message would say of it. */
  async function change(index: number, how: string) {
    const fresh = deployment(
      "web",
      `c${index}`,
      how === "moved" ? { "repo-name": "other" } : {},
      how === "grown" ? 3 : 2,
    );
    const stored = await cluster.get(BUNDLE_DEPLOYMENT, fresh.metadata);
    if (how === "deleted" && stored) await cluster.delete(BUNDLE_DEPLOYMENT, stored);
    else cluster.apply(how === "failing" ? applyMergePatch(fresh, readiness(false)) : fresh);
    return { ...refOf(fresh), resourceVersion: cluster.version };
  }

  async function expectTrue() {
    const { objects } = await computeFixedPoint(cluster.objects(), { systems: [fleetStatus], nowMs: 0 });
    expect((await cluster.get(GIT_REPO, target))?.status).toEqual(objects[0]?.status);
  }

  await deliver([], { rebuild: true });
  return { store, deliver, change, expectTrue };
}

test("any changes, with messages repeated, late and reordered, give what a plain list gives", async () => {
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({ index: fc.nat(7), how: fc.constantFrom("ready", "failing", "grown", "moved", "deleted") }),
    },
    fc.record({ picks: fc.array(fc.nat(), { minLength: 1, maxLength: 12 }), cold: fc.boolean() }),
  );
  const history = fc.asyncProperty(
    fc.constantFrom(0, 5, 30, 210),
    fc.array(step, { maxLength: 60, size: "max" }),
    async (size, steps) => {
      const repo = await repoOn(size);
      const sent: Json[] = [];
      const delivered = new Set<Json>();
      for (const item of steps) {
        if ("how" in item) sent.push(await repo.change(item.index, item.how));
        else if (sent.length > 0) {
          const changes = item.picks.map((pick) => sent[pick % sent.length]);
          await repo.deliver(changes, item);
          for (const change of changes) delivered.add(change);
        }
      }
      for (const change of sent.filter((item) => !delivered.has(item)).reverse()) await repo.deliver([change]);
      await repo.expectTrue();
      // The oldest messages once more, and so many that they cause a list.
      await repo.deliver(sent.slice(0, 6));
      await repo.expectTrue();
    },
  );
  await fc.assert(history, { seed: 4, numRuns: 60 });
});

test.each([50, 1000])("one change among %i deployments costs one read, in a cold function too", async (size) => {
  const repo = await repoOn(size);
  expect(await repo.deliver([await repo.change(1, "failing")])).toEqual({ gets: 1, lists: 0 });
  expect(await repo.deliver([await repo.change(2, "deleted")], { cold: true })).toEqual({ gets: 1, lists: 0 });
  await repo.expectTrue();
});

test("many changes cost one list, and their repeat costs nothing", async () => {
  const repo = await repoOn(50);
  const changes = await Promise.all(Array.from({ length: 20 }, (_, index) => repo.change(index, "failing")));
  expect(await repo.deliver(changes)).toEqual({ gets: 0, lists: 1 });
  expect(await repo.deliver(changes)).toEqual({ gets: 0, lists: 0 });
  await repo.expectTrue();
});

test("a warm function notices what another has saved", async () => {
  const repo = await repoOn(450);
  await repo.deliver([await repo.change(1, "failing")], { cold: true });
  expect(await repo.deliver([await repo.change(2, "failing")])).toEqual({ gets: 1, lists: 0 });
  await repo.expectTrue();
});

test.each<[string, (store: MemoryStore, before: Json[]) => Promise<unknown>]>([
  ["a missing page", (store) => store.delete({ partition, id: "page/BundleDeployment/1" })],
  ["a corrupt page", (store) => store.put({ partition, id: "page/BundleDeployment/1" }, { fields: [], rows: [] })],
  ["a corrupt head", (store) => store.put({ partition, id: "head" }, "nonsense")],
  ["a torn save", (store, [head]) => store.put({ partition, id: "head" }, head.value)],
])("%s costs one rebuild and nothing else", async (_, damage) => {
  const repo = await repoOn(450);
  const before = await repo.store.query(partition);
  await repo.deliver([await repo.change(1, "failing")]);
  await damage(repo.store, before);
  expect(await repo.deliver([await repo.change(2, "failing")], { cold: true })).toEqual({ gets: 0, lists: 1 });
  await repo.expectTrue();
  expect(await repo.deliver([await repo.change(3, "failing")], { cold: true })).toEqual({ gets: 1, lists: 0 });
});
