// What a worker that has just handled a target may leave unread or unwritten, and what it may not.
import { expect, test } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { refOf } from "../../../../lib/core/objects.ts";
import { watchesOf } from "../../../../lib/core/watches.ts";
import { systemClock } from "../../../../lib/engine/clock.ts";
import { encodeMessage } from "../../../../lib/engine/message.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { createWorker } from "../../../../lib/engine/worker.ts";
import { fleetStatus } from "../../../../lib/systems/fleet/index.ts";
import { names, readiness, workspace } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";
import type { Json } from "../../../support/sandbox.ts";

const fleet = workspace("shop");
const [bundle, child] = [fleet.bundle("b0"), fleet.deployment("b0", "c0")];
const clusters = names("c", 10).map((name) => fleet.cluster(name));

async function warmWorker() {
  let nowMs = Date.now();
  const clock = { ...systemClock, now: () => nowMs };
  const [cluster, store] = [new MemoryCluster(clock), new MemoryStore()];
  for (const object of fleet.all(clusters.length, 1)) cluster.apply(object);
  const requests: string[] = [];
  const logged = (port: Json, verbs: string[], subject: (first: Json) => string): Json =>
    Object.fromEntries(
      verbs.map((verb) => [
        verb,
        (first: Json, ...rest: Json[]) => {
          requests.push(`${verb} ${subject(first)}`);
          return port[verb](first, ...rest);
        },
      ]),
    );
  const start = () =>
    createWorker({
      system: fleetStatus,
      selection: select([fleetStatus], { write: true }),
      cluster: logged(cluster, ["get", "list", "patch", "serves"], ({ kind }) => kind),
      store: logged(store, ["get", "query", "put", "delete"], (key) =>
        (key.partition ?? key).replace(/^state.*/, "state"),
      ),
      journal: { hub: "hub" },
      clock,
      report() {},
    });
  const worker = start();
  const kindOf = ({ kind }: Json): Json => watchesOf(fleetStatus.parts).find((watch) => watch.kind.kind === kind)?.kind;
  const stored = (object: Json): Promise<Json> => cluster.get(kindOf(object), object.metadata);

  /** Resolves to the requests of one batch. */
  async function deliver(targets: Json[], { again = false, cold = false, ...message }: Json) {
    requests.length = 0;
    const batch = targets.flatMap((target) =>
      encodeMessage(fleetStatus.name, { target: refOf(target), rebuild: false, changed: [], ...message }),
    );
    expect(await (cold ? start() : worker)(batch.map((sent, id) => ({ ...sent, id: String(id), again })))).toEqual([]);
    return [...requests];
  }

  /** Resolves to what a message would say of the change. */
  async function change(object: Json, patch: object) {
    cluster.apply(edited(await stored(object), patch));
    return { changed: [{ ...refOf(object), resourceVersion: cluster.version }] };
  }

  await deliver([bundle, ...clusters], { rebuild: true });
  return {
    cluster,
    deliver,
    change,
    ready: async (object: Json) => (await stored(object)).status.summary.ready ?? 0,
    remove: async (object: Json) => cluster.delete(kindOf(object), await stored(object)),
    pass(ms: number) {
      nowMs += ms;
    },
  };
}

test("a changed deployment is read once for all its parents", async () => {
  const { deliver, change, ready } = await warmWorker();
  const news = await change(child, readiness(false));

  const requests = [...(await deliver([bundle], news)), ...(await deliver([clusters[0]], news))];

  expect(requests.filter((request) => /^(get|list) (Bundle|Cluster)/.test(request))).toEqual([
    "get Bundle",
    "get BundleDeployment",
    "get Cluster",
  ]);
  expect([await ready(bundle), await ready(clusters[0])]).toEqual([9, 0]);
});

test("in a storm, what the Clusters have read spares their Bundle every read of a deployment", async () => {
  const { deliver, change, ready } = await warmWorker();
  const changed = [];
  for (const [index, cluster] of clusters.entries()) {
    const news = await change(fleet.deployment("b0", `c${index}`), readiness(false));
    await deliver([cluster], news);
    changed.push(...news.changed);
  }

  const requests = await deliver([bundle], { changed });

  expect(requests.filter((request) => request.endsWith("BundleDeployment"))).toEqual([]);
  expect(await ready(bundle)).toBe(0);
});

test("a deployment's copy serves for half a minute only, since a restored etcd gives its version out again", async () => {
  const { deliver, change, pass } = await warmWorker();
  const news = await change(child, readiness(false));
  await deliver([bundle], news);
  pass(31_000);

  expect(await deliver([clusters[0]], news)).toContain("get BundleDeployment");
});

test("a late message does not bring back an older copy of a deployment", async () => {
  const { deliver, change, ready } = await warmWorker();
  const older = await change(child, readiness(true, 3));
  await deliver([clusters[0]], older);
  await deliver([bundle], { ...(await change(child, readiness(false))), cold: true });

  await deliver([bundle], older);

  expect(await ready(bundle)).toBe(9);
});

test("a late message does not bring back a deployment that has been found gone", async () => {
  const { deliver, change, ready, remove } = await warmWorker();
  const [first, second] = [await change(child, readiness(true, 3)), await change(child, readiness(true, 4))];
  await deliver([clusters[0]], second);
  await remove(child);
  await deliver([bundle], first);

  await deliver([bundle], second);

  expect(await ready(bundle)).toBe(9);
});

test.each([
  ["a write", readiness(false), 9],
  ["no write", { metadata: { annotations: { touched: "yes" } } }, 10],
])("someone's unannounced edit of the parent is found by a pass that expects %s", async (_, patch, right) => {
  const { deliver, change, ready } = await warmWorker();
  await change(bundle, { status: { summary: { ready: 77 } } });

  await deliver([bundle], await change(child, patch));

  expect(await ready(bundle)).toBe(right);
});

test("a parent's copy is not taken for what a restored etcd has stored under the same version", async () => {
  const { cluster, deliver, change, ready } = await warmWorker();
  const backup = cluster.version;
  await deliver([bundle], await change(child, readiness(false)));
  const reused = cluster.version;
  cluster.restore(backup);
  await change(child, readiness(true, 3));
  await change(bundle, { status: { summary: { ready: 10, notReady: 0, pending: 0 }, note: "restored" } });
  expect(cluster.version).toBe(reused);
  await deliver([bundle], { rebuild: true, cold: true });

  const requests = await deliver([bundle], await change(child, readiness(false)));

  expect(requests).toContain("get Bundle");
  expect(await ready(bundle)).toBe(9);
});

const isWrite = (request: string) => /^(put|delete|patch)/.test(request);
const ROUTINE = { rebuild: true, routine: true };

test("a periodic resync that finds nothing writes nothing", async () => {
  const { deliver } = await warmWorker();

  const requests = await deliver(clusters, ROUTINE);

  expect(requests.filter(isWrite)).toEqual([]);
});

test("a periodic resync saves what it finds, though no status shows it", async () => {
  const { deliver, change } = await warmWorker();
  await change(child, { status: { resources: [] } });

  expect(await deliver([bundle], ROUTINE)).toContain("put state");
});

test.each([
  ["stands for an event", { rebuild: true }],
  ["comes a second time", { ...ROUTINE, again: true }],
])("a rebuild that %s saves its state, which tells a stalled worker that it is overtaken", async (_, message) => {
  const { deliver } = await warmWorker();

  expect((await deliver([bundle], message)).filter(isWrite)).toEqual(["put state"]);
});

test("a periodic resync replaces a state whose versions lie in the future of a restored etcd", async () => {
  const { cluster, deliver, change, ready } = await warmWorker();
  const backup = cluster.version;
  for (const touched of names("n", 5)) await change(child, { metadata: { annotations: { touched } } });
  await deliver([bundle], { rebuild: true });
  cluster.restore(backup);

  await deliver([bundle], ROUTINE);
  await deliver([bundle], await change(child, readiness(false)));

  expect(await ready(bundle)).toBe(9);
});
