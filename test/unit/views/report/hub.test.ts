import { expect, test } from "vitest";
import { hubPage } from "../../../../lib/views/report/hub.ts";
import { pack, unpack } from "../../../../lib/views/report/packing.ts";

const kindOf = (kind, plural) => ({ group: "shop.example", version: "v1", kind, plural, namespaced: true });
const judges = [{ kind: kindOf("PricePolicy", "pricepolicies") }, { kind: kindOf("Till", "tills"), isCluster: true }];
const ready = { health: "ready", state: "Ready", message: "" };
const failed = { health: "failed", state: "Jammed", message: "no paper" };

const judged = (kind, name, verdict) => ({
  ...{ hub: "hub", apiVersion: "shop.example/v1", kind, namespace: "shop", name },
  ...{ ...ready, causes: [], counts: {}, staleFields: [], isCluster: kind === "Till" },
  ...verdict,
});

function pageOf(tills: number) {
  const names = Array.from({ length: tills }, (_, index) => `till-${index}`);
  const deliveries = names.map((name, index) => ({
    ...(index === 1 ? failed : ready),
    cluster: `shop/${name}`,
    since: new Date(index * 1000).toISOString(),
  }));
  const counts = { members: tills, membersReady: tills - 1, membersFailed: 1 };
  const assessments = [
    judged("PricePolicy", "sale", { ...failed, deliveries, counts }),
    ...names.map((name) => judged("Till", name, { labels: { id: name } })),
  ];
  const found = { assessments, subjects: [], warnings: [], complete: true };
  return hubPage({
    ...found,
    systems: [{ kinds: judges.map((judge) => ({ kind: judge.kind, judge })) }],
    title: "hub",
    nowMs: 0,
    timeFrom: "clock",
  });
}

test("a system that the report has never heard of gets its cards, its heat map and its causes", async () => {
  expect(await pageOf(3)).toMatchObject({
    troubles: [{ message: "no paper", members: ["shop/till-1"], objects: ["PricePolicy shop/sale"] }],
    decks: [{ title: "PricePolicies", cards: [{ id: "shop/sale", tallies: [{ noun: "members", total: 3 }] }] }],
    matrices: [
      {
        title: "Tills",
        columns: [{ id: "shop/sale" }],
        rows: [{ id: "shop/till-1", standing: { health: "failed" }, cells: [failed] }, { id: "shop/till-0" }, {}],
      },
    ],
  });
});

test("packing loses nothing, and a ready cluster costs under 100 bytes", async () => {
  const data = { hubs: [await pageOf(1000)], failures: [] };
  expect(unpack(pack(data))).toEqual(data);
  expect(pack(data).length).toBeLessThan(100_000);
});
