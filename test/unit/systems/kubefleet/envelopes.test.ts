import { expect, test } from "vitest";
import { carryOut } from "../../../../lib/engine/pass/writer.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { placementStatus } from "../../../../lib/systems/kubefleet/index.ts";
import { envelopeWork } from "../../../support/kubefleet.ts";
import { memoryHub, START_MS } from "../../../support/memory-hub.ts";
import type { Json } from "../../../support/sandbox.ts";

const older = envelopeWork("ams", "m", "quota");
const newer = (metadata: Json = {}) => envelopeWork("ams", "a", "quota", metadata);
const labelled = (name: string, value?: string) => newer({ labels: { [`kubernetes-fleet.io/${name}`]: value } });

function createdInTurn(...works: Json[]) {
  const world = memoryHub();
  for (const work of works) {
    world.applyAll([work]);
    world.advance(1000);
  }
  return world;
}

test.each<[string, Json, boolean]>([
  ["for the same envelope", newer(), false],
  ["with an empty label that the older lacks", labelled("envelope-namespace", ""), false],
  ["for an envelope in another namespace", labelled("envelope-namespace", "shop"), true],
  ["of a placement in a namespace", labelled("parent-placement-namespace", "shop"), true],
  ["of another binding", labelled("parent-resource-binding", "other"), true],
  ["that is for no envelope", labelled("envelope-work"), true],
  ["on another cluster", newer({ namespace: "fleet-member-ber" }), true],
  ["that is being deleted", newer({ deletionTimestamp: "2026-05-01T08:00:00Z" }), true],
])("beside a newer Work %s", async (_, work, olderStays) => {
  const world = createdInTurn(older, work);
  const before = world.get(work);

  await world.settle();

  expect(world.get(older) !== undefined).toBe(olderStays);
  expect(world.get(work)).toBe(before);
});

test("of Works created in one second the greatest name stays", async () => {
  const world = memoryHub(...["b", "c", "a"].map((name) => envelopeWork("ams", name, "quota")));
  await world.settle();
  expect(world.cluster.objects().map(({ metadata }) => metadata.name)).toEqual(["c"]);
});

test("a duplicate stays if the survivor vanishes between the decision and the delete", async () => {
  const world = createdInTurn(older, newer());
  const plan = (await world.plan(older)) ?? {};
  await world.remove(newer());

  const selection = select([placementStatus], { write: ["envelope-repair"] });
  const writing = carryOut(plan, { ...world, selection, state: {}, nowMs: START_MS, onAction: () => {} });

  await expect(writing).rejects.toThrow(/was to survive/);
  expect(world.get(older)).toBeDefined();
});
