import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { planFor } from "../../../../lib/engine/pass/plan.ts";
import { ClusterError } from "../../../../lib/engine/ports.ts";
import { controlPlaneVersion } from "../../../../lib/systems/hypershift/index.ts";
import { COMPONENT, CONTROL_PLANE } from "../../../../lib/systems/hypershift/kinds.ts";
import { archivedClusters, importClusters } from "../../../support/history.ts";
import {
  component,
  controlPlane,
  entry,
  hostedCluster,
  release,
  releases,
  tagOf,
} from "../../../support/hypershift.ts";
import { passesOf } from "../../../support/passes.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";

const [T1, T2, T3, T4] = [1, 2, 3, 4].map((hour) => `2026-03-01T0${hour}:00:00Z`);

function setUp(sources = { releases: releases("4.20.0", "4.20.1", "4.21.0") }) {
  const world = passesOf(controlPlaneVersion(sources));
  world.apply(hostedCluster("dune", tagOf("4.20.0")), controlPlane("dune", tagOf("4.20.0")));
  return {
    ...world,
    field: (kind = "HostedControlPlane") => world.find(kind).status?.controlPlaneVersion,
    edit: (patch) => world.apply(edited(world.find("HostedControlPlane"), patch)),
    remove: () => world.cluster.delete(CONTROL_PLANE, world.find("HostedControlPlane")),
    archived: () => archivedClusters(world.store),
  };
}

/** 4.20.0, Completed at T1. */
async function installed(sources) {
  const world = setUp(sources);
  world.apply(component("dune", "etcd", "4.20.0", { seen: 1 }));
  await world.pass(T1);
  return world;
}

describe("transitions", () => {
  test("an entry is Partial until there are components and all are done", async () => {
    const world = setUp();
    await world.pass(T1);
    world.apply(component("dune", "etcd", "4.20.0"), component("dune", "kas", "4.20.0", { complete: false }));
    await world.pass(T2);
    expect(world.field().history).toEqual([entry("4.20.0", "Partial", T1)]);

    world.apply(component("dune", "kas", "4.20.0"));
    await world.pass(T3);
    const history = [entry("4.20.0", "Completed", T1, T3)];
    expect(world.field()).toEqual({ desired: release("4.20.0"), history, observedGeneration: 1 });
    expect(world.field("HostedCluster")).toEqual(world.field());
    expect((await world.pass(T4)).patched).toEqual([]);
  });

  test("a quick rollback is a new entry, and is not completed by what components said before it", async () => {
    const world = await installed();
    world.edit({ spec: { releaseImage: tagOf("4.21.0") } });
    await world.pass(T2);
    world.edit({ spec: { releaseImage: tagOf("4.20.0") } });
    await world.pass(T3);
    expect(world.field().history).toEqual([
      entry("4.20.0", "Partial", T3),
      entry("4.21.0", "Partial", T2, T3),
      entry("4.20.0", "Completed", T1, T1),
    ]);
  });

  test("a failed component list starts the entry, completes nothing and keeps observedGeneration", async () => {
    const world = await installed();
    world.edit({ spec: { releaseImage: tagOf("4.21.0") } });
    world.apply(component("dune", "etcd", "4.21.0"));
    const list = vi.spyOn(world.cluster, "list").mockRejectedValue(new ClusterError("Unavailable", "timed out"));
    expect((await world.pass(T2)).retries).toEqual(["its components could not be listed: timed out"]);
    expect(world.field()).toMatchObject({ observedGeneration: 1, history: [entry("4.21.0", "Partial", T2), {}] });

    list.mockRestore();
    await world.pass(T3);
    expect(world.field()).toMatchObject({ observedGeneration: 2, history: [entry("4.21.0", "Completed", T2, T3), {}] });
  });

  test("a malformed component is named, and the status stays", async () => {
    const world = setUp();
    world.apply(edited(component("dune", "etcd", "4.20.0"), { status: { version: 4 } }));
    const { patched, retries } = await world.pass(T1);
    expect(patched).toEqual([]);
    expect(retries).toEqual([
      expect.stringContaining(`${COMPONENT.kind} clusters-dune/etcd is malformed at status.version`),
    ]);
  });

  test("a control plane that is being deleted is not written", async () => {
    const world = await installed();
    world.edit({ metadata: { ...TERMINATING.metadata, finalizers: ["x"] }, spec: { releaseImage: tagOf("4.21.0") } });
    expect((await world.pass(T2)).patched).toEqual([]);
  });

  test("the copy goes with the control plane's field, but outlives the control plane", async () => {
    const world = await installed();
    await world.remove();
    await world.pass(T2);
    expect(world.field("HostedCluster").history).toHaveLength(1);
    world.apply(controlPlane("dune", "registry.invalid/unknown:1"));
    await world.pass(T3);
    expect(world.field("HostedCluster")).toBeUndefined();
  });
});

describe("the desired release", () => {
  test("the table is asked before the registry", async () => {
    const registry = async () => release("9.9.9");
    expect((await installed({ releases: releases("4.20.0"), registry })).field().desired).toEqual(release("4.20.0"));
  });

  test("with the registry down a known release carries on, and a new one waits", async () => {
    const registry = vi.fn().mockResolvedValueOnce(release("4.20.0")).mockRejectedValue(new Error("it is down"));
    const world = setUp({ registry });
    await world.pass(T1);
    world.apply(component("dune", "etcd", "4.20.0"));
    expect((await world.pass(T2)).retries).toEqual([]);
    const before = world.field();
    expect(before.history[0].state).toBe("Completed");

    world.edit({ spec: { releaseImage: tagOf("4.21.0") } });
    expect((await world.pass(T3)).retries).toEqual([expect.stringContaining("is unknown: it is down")]);
    expect(world.field()).toEqual(before);
  });

  test("a digest is known from the history or from versionStatus, and a tag is never read", async () => {
    const world = setUp({});
    const status = { versionStatus: { desired: { version: "4.20.0", image: tagOf("4.20.0") } } };
    world.edit({ status });
    expect((await world.pass(T1)).patched).toEqual([]);

    for (const [version, known] of [
      ["4.20.0", "4.20.0"],
      ["4.20.1", "4.20.1"],
      ["4.20.0", "4.20.1"],
    ]) {
      world.edit({
        spec: { releaseImage: release(version).image },
        status: { versionStatus: { desired: release(known) } },
      });
      await world.pass(T2);
      expect(world.field().desired).toEqual(release(version));
    }
  });

  test.each(["latest", "4.20", `4.20.0-${"x".repeat(58)}`])("the version %s is no answer", async (version) => {
    const world = setUp({ registry: async () => release(version) });
    expect(await world.pass(T1)).toEqual({ patched: [], retries: [expect.stringContaining("cannot hold")] });
  });
});

describe("the archive", () => {
  async function upgraded() {
    const world = await installed();
    world.edit({ spec: { releaseImage: tagOf("4.21.0") } });
    await world.pass(T2);
    world.apply(component("dune", "etcd", "4.21.0"));
    await world.pass(T3);
    return world;
  }

  test("a restored control plane gets its history back with the same times", async () => {
    const world = await upgraded();
    const { history } = world.field();
    await world.remove();
    world.apply(controlPlane("dune", tagOf("4.21.0")));
    await world.pass(T4);
    expect(world.field().history).toEqual(history);
  });

  test("a new cluster with an old name inherits nothing, and the old record stays", async () => {
    const world = await upgraded();
    const { history } = world.field();
    await world.remove();
    world.apply(controlPlane("dune", tagOf("4.20.1"), { spec: { infraID: "dune-other" } }));
    await world.pass(T4);
    expect(world.field().history).toEqual([entry("4.20.1", "Partial", T4)]);
    expect(await world.archived()).toMatchObject([{ id: "dune-other" }, { id: "dune-x7k2p", history }]);
  });

  test("clusterID counts before infraID", async () => {
    const world = setUp();
    world.edit({ spec: { clusterID: "3f2a" } });
    await world.pass(T1);
    expect(await world.archived()).toMatchObject([{ id: "3f2a" }]);
  });

  test("observing records what another writer stored, and not what Rollcall would write", async () => {
    const world = setUp();
    const history = [entry("4.19.0", "Completed", T1, T2)];
    world.edit({ status: { controlPlaneVersion: { desired: release("4.19.0"), history } } });
    await world.pass(T3, { write: false });
    expect((await world.archived())[0].history).toEqual(history);
  });

  test("Completed never turns back to Partial", async () => {
    const world = await installed();
    world.edit({ status: { controlPlaneVersion: { history: [entry("4.20.0", "Partial", T1)] } } });
    await world.pass(T2, { write: false });
    expect((await world.archived())[0].history).toEqual([entry("4.20.0", "Completed", T1, T1)]);
  });

  test("entries of one second keep their order, repeats included", async () => {
    const world = await installed();
    for (const version of ["4.21.0", "4.20.0", "4.21.0"]) {
      world.edit({ spec: { releaseImage: tagOf(version) } });
      await world.pass(T1);
    }
    expect(world.field().history).toHaveLength(4);
    expect((await world.archived())[0].history).toEqual(world.field().history);
  });

  test("entries outlive pruning, and a restore puts back 100 of them", async () => {
    const versions = Array.from({ length: 105 }, (_, patch) => `4.20.${patch}`);
    const world = setUp({ releases: releases(...versions) });
    for (const [minute, version] of versions.entries()) {
      world.edit({ spec: { releaseImage: tagOf(version) } });
      await world.pass(new Date(Date.parse(T1) + minute * 60_000).toISOString());
    }
    const { history } = world.field();
    expect(history).toHaveLength(100);
    expect((await world.archived())[0].history.map(({ version }) => version)).toEqual(versions.toReversed());

    await world.remove();
    world.apply(controlPlane("dune", tagOf("4.20.104")));
    await world.pass(T4);
    expect(world.field().history).toEqual(history);
  });
});

describe("the archive's order", () => {
  const versionsIn = (history) => history.map(({ version }) => version);
  const archivedVersions = async (store) => versionsIn((await archivedClusters(store))[0].history);

  /** 4.20.1 by a clock that is ahead, then 4.21.0 by the right one. */
  async function skewed() {
    const world = await installed();
    for (const [version, time] of [
      ["4.20.1", T3],
      ["4.21.0", T2],
    ]) {
      world.edit({ spec: { releaseImage: tagOf(version) } });
      await world.pass(time);
    }
    return world;
  }
  const RIGHT = ["4.21.0", "4.20.1", "4.20.0"];
  const byClock = (cluster) => ({
    ...cluster,
    history: cluster.history.toSorted((a, b) => b.startedTime.localeCompare(a.startedTime)),
  });

  test("is the control plane's, and a restore adds no false entry", async () => {
    const world = await skewed();
    const { history } = world.field();
    await world.remove();
    world.apply(controlPlane("dune", tagOf("4.21.0")));
    await world.pass(T4);
    expect(world.field().history).toEqual(history);
    expect(await archivedVersions(world.store)).toEqual(RIGHT);
  });

  test("survives an export and an import, and an export in the order of clocks does not undo it", async () => {
    const [cluster] = await (await skewed()).archived();
    const store = new MemoryStore();
    expect(await importClusters(store, [cluster])).toBe(3);
    expect(await importClusters(store, [cluster, byClock(cluster)])).toBe(0);
    expect(await archivedVersions(store)).toEqual(RIGHT);
  });

  test("is mended by the control plane in records that were stored without one, under the same keys", async () => {
    const world = await skewed();
    const partition = "archive/control-plane-version/clusters/dune";
    const items = await world.store.query(partition);
    for (const { id, value } of items) await world.store.put({ partition, id }, { ...value, follows: undefined });
    expect(await archivedVersions(world.store)).toEqual(["4.20.1", "4.21.0", "4.20.0"]);
    await world.pass(T4, { write: false });
    expect(await archivedVersions(world.store)).toEqual(RIGHT);
    expect((await world.store.query(partition)).map(({ id }) => id)).toEqual(items.map(({ id }) => id));
  });

  test("puts last what a control plane lists after it has lost its history", async () => {
    const world = await skewed();
    world.edit({ status: { controlPlaneVersion: { history: [entry("4.22.0", "Partial", "2026-01-01T00:00:00Z")] } } });
    await world.pass(T4, { write: false });
    expect(await archivedVersions(world.store)).toEqual(["4.22.0", ...RIGHT]);
  });

  test("holds for any clocks, after a wrong import or when gaps are filled by one", async () => {
    const minutes = fc.array(fc.nat(20), { minLength: 1, maxLength: 12 });
    const property = fc.asyncProperty(minutes, fc.nat(4095), fc.boolean(), async (starts, mask, importsFirst) => {
      const at = (minute) => new Date(Date.parse(T1) + minute * 60_000).toISOString();
      const history = starts.map((minute, index) => entry(`4.19.${index}`, "Partial", at(minute)));
      const cluster = { namespace: "clusters", name: "dune", id: "dune-x7k2p", history };
      const world = setUp();
      const observe = async (listed) => {
        world.edit({ status: { controlPlaneVersion: { history: listed } } });
        await world.pass(T4, { write: false });
      };
      if (importsFirst) {
        await importClusters(world.store, [byClock(cluster)]);
        await observe(history);
      } else {
        await observe(history.filter((_, index) => mask & (1 << index)));
        await importClusters(world.store, [cluster]);
      }
      expect(await archivedVersions(world.store)).toEqual(versionsIn(history));
      expect(await importClusters(world.store, [cluster])).toBe(0);
    });
    await fc.assert(property, { seed: 13, numRuns: 60 });
  });
});

test("a status that the rules cannot keep true is left alone", async () => {
  const world = setUp({});
  const [planes, copies] = controlPlaneVersion({}).parts[0].kinds.map(({ reconciler }) => reconciler);
  const sources = { ...world, clock: { now: () => 0 } };
  const leftAlone = async (reconciler) =>
    (await planFor(reconciler, world.find(reconciler.kind.kind).metadata, sources)).leftAlone;
  expect([await leftAlone(planes), await leftAlone(copies)]).toEqual([true, undefined]);
  await world.remove();
  expect(await leftAlone(copies)).toBe(true);
});
