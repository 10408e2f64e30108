// What a signed-in viewer is given of a hub and of its store.
import { expect, onTestFinished, test, vi } from "vitest";
import { MemoryCluster } from "../../../../lib/adapters/memory/cluster.ts";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { placeOf } from "../../../../lib/engine/incidents/layout.ts";
import { importJournal } from "../../../../lib/engine/journal/transfer.ts";
import { createSystems } from "../../../../lib/systems/index.ts";
import { sampleNotices } from "../../../../lib/views/incidents/sample.ts";
import { unpack } from "../../../../lib/views/report/packing.ts";
import { Bell } from "../../../../lib/views/serve/bell.ts";
import { Feed } from "../../../../lib/views/serve/feed.ts";
import { Pages } from "../../../../lib/views/serve/pages.ts";
import { Surveyor } from "../../../../lib/views/serve/surveyor.ts";
import { Viewer } from "../../../../lib/views/serve/viewer.ts";
import { troubles } from "../../../support/estate.ts";
import { workspace } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";

const nowMs = Date.now();

/** Each workspace's bundle fails on its cluster c1, and has an entry and an incident that say so. */
async function served() {
  const store = new MemoryStore();
  const objects = [];
  for (const [index, namespace] of ["shop", "bank"].entries()) {
    const failure = troubles.failed(() => `${namespace} is failing`);
    const own = workspace(namespace, nowMs).all(2, 1);
    objects.push(...own.map((one) => (one.metadata.namespace === `${namespace}-c1` ? edited(one, failure) : one)));
    const subject = { group: "fleet.cattle.io", kind: "Bundle", namespace, name: "b0" };
    const time = new Date(nowMs - 1_000).toISOString();
    const standing = { health: "failed", state: "ErrApplied", message: `${namespace} was failing` };
    const times = { time, healthSince: time, stateSince: time };
    await importJournal(store, [
      { id: namespace, hub: "hub", event: "changed", counts: {}, ...subject, ...times, ...standing },
    ]);
    const { incident: sample } = sampleNotices("hub", nowMs + index)[1];
    const incident = { ...sample, summary: `${namespace} incident`, objects: [subject], clusters: [`${namespace}/c1`] };
    await store.put(placeOf(incident), incident);
  }
  const source = new MemoryCluster();
  for (const { status, ...object } of objects) {
    const kind = { group: "fleet.cattle.io", kind: object.kind, namespaced: true };
    await source.create(kind, object);
    if (status) await source.patch(kind, object.metadata, { status }, "status");
  }
  const question = { source, systems: createSystems(), nowMs, title: "hub", timeFrom: "clock" };
  const feed = new Feed({
    name: "hub",
    open: (use) => use(question, { warnings: [], complete: true }),
    openStore: async () => ({ store, close: async () => {} }),
    news: new Bell(),
    say: () => {},
  });
  const over = new AbortController();
  onTestFinished(() => over.abort());
  await new Promise((resolve) => void feed.run(over.signal, resolve));
  return new Pages(feed);
}

async function seenWith(mayList) {
  const pages = await served();
  const { packed } = await pages.allowed(pages.feed.surveyed, async (...asked) => mayList(...asked), new Surveyor());
  return { packed, hub: unpack(packed).hubs[0] };
}

test("who may list everything gets the very page of the link", async () => {
  const pages = await served();
  const page = await pages.allowed(pages.feed.surveyed, async () => true, new Surveyor());
  expect(page).toBe(pages.whole(pages.feed.surveyed));
  expect(unpack(page.packed).hubs[0].incidents).toHaveLength(2);
});

test("a namespace's team gets its causes, and its past only with the children's kind in all namespaces", async () => {
  const inShop = (namespace) => Boolean(namespace?.startsWith("shop"));
  const narrow = await seenWith((_, namespace) => inShop(namespace));
  expect(narrow.packed).toContain("shop is failing");
  expect(narrow.packed).not.toMatch(/bank|was failing|shop incident/);
  expect(narrow.hub.warnings.join()).toMatch(/timelines and incidents are left out.*bundledeployments/);

  const wider = await seenWith(
    ({ kind }, namespace) => inShop(namespace) || /^(BundleDeployment|Namespace)$/.test(kind),
  );
  expect(wider.packed).toContain("shop was failing");
  expect(wider.hub.incidents.map(({ summary }) => summary)).toEqual(["shop incident"]);
  expect(wider.packed).not.toContain("bank");
});

test("a parent is unknown, and not ready, to whoever may list only its healthy children", async () => {
  const { packed, hub } = await seenWith((_, namespace) => namespace === "shop" || namespace === "shop-c0");
  expect(packed).not.toContain("failing");
  const bundles = hub.decks.find(({ title }) => title === "Bundles").cards;
  expect(bundles.map(({ id, standing }) => [id, standing.health])).toEqual([["shop/b0", "unknown"]]);
});

test("who may list only parents is told which right is missing", async () => {
  const { packed, hub } = await seenWith(({ kind }) => /^(GitRepo|Bundle|Cluster|ClusterGroup)$/.test(kind));
  expect(packed).not.toContain("failing");
  expect(hub.troubles[0].message).toContain("Your token may not list bundledeployments");
});

test("a token with no rights gets no object", async () => {
  const { packed, hub } = await seenWith(() => false);
  expect(hub).toMatchObject({ troubles: [], matrices: [], decks: [], incidents: [] });
  expect(packed).not.toMatch(/shop|bank/);
});

test("a right that is withdrawn stops counting within half a minute", async () => {
  let isAllowed = true;
  const viewer = new Viewer("token", { mayList: async () => isAllowed }, await served());
  await expect.poll(async () => JSON.stringify(await viewer.show()), { timeout: 5_000 }).toContain("bank");
  isAllowed = false;
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31_000 });
  onTestFinished(() => void vi.useRealTimers());
  await expect.poll(async () => (await viewer.show()).page.packed, { timeout: 20_000 }).not.toContain("bank");
});
