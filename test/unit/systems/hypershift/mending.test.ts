// A control plane's history beside a stock operator that is played by hand.
import { expect, test } from "vitest";
import { planFor } from "../../../../lib/engine/pass/plan.ts";
import { carryOut } from "../../../../lib/engine/pass/writer.ts";
import { select } from "../../../../lib/engine/selection.ts";
import { controlPlaneReconciler } from "../../../../lib/systems/hypershift/control-plane.ts";
import { controlPlaneVersion } from "../../../../lib/systems/hypershift/index.ts";
import { CONTROL_PLANE } from "../../../../lib/systems/hypershift/kinds.ts";
import { component, controlPlane, releases, tagOf } from "../../../support/hypershift.ts";
import { passesOf } from "../../../support/passes.ts";
import { edited } from "../../../support/rollout.ts";
import type { Json } from "../../../support/sandbox.ts";

const START_MS = Date.parse("2026-03-01T01:00:00Z");

async function installed() {
  const sources = { releases: releases("4.20.0") };
  const system = controlPlaneVersion(sources);
  const { cluster, store, apply, find } = passesOf(system);
  const reconciler = { ...controlPlaneReconciler(sources), kind: CONTROL_PLANE };
  const state = {};
  const plane = () => find("HostedControlPlane");
  async function pass(nowMs: number) {
    const plan = await planFor(reconciler, plane().metadata, { cluster, store, clock: { now: () => nowMs } });
    const selection = select([system], { write: true });
    return carryOut(plan ?? {}, { cluster, store, selection, state, nowMs, onAction: () => {} });
  }
  apply(controlPlane("dune", tagOf("4.20.0")), component("dune", "etcd", "4.20.0", { seen: 1 }));
  await pass(START_MS);
  return {
    pass,
    field: () => plane().status?.controlPlaneVersion,
    edit: (patch: Json) => apply(edited(plane(), patch)),
  };
}

test("a history that is dropped again and again is put back each time, ever later, with no yield", async () => {
  const { pass, field, edit } = await installed();
  const kept = field();
  const waits: number[] = [];
  let nowMs = START_MS + 3_600_000;
  for (let round = 0; round < 6; round++) {
    edit({ status: { controlPlaneVersion: null } });
    const { graceUntil = nowMs } = await pass(nowMs);
    waits.push(graceUntil - nowMs);
    nowMs = graceUntil;
    expect((await pass(nowMs)).yielded).toEqual([]);
    expect(field()).toEqual(kept);
  }
  expect(waits).toEqual([0, 0, 1000, 2000, 4000, 8000]);
});

test("the operator's name of a mirror is no new release", async () => {
  const { pass, field, edit } = await installed();
  const mirrored = JSON.parse(JSON.stringify(field()).replaceAll("registry.invalid", "mirror.invalid"));
  edit({ status: { controlPlaneVersion: mirrored } });

  await pass(START_MS + 1000);

  expect(field()).toEqual(mirrored);
});
