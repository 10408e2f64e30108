import { expect, test } from "vitest";
import { byConventions } from "../../../lib/core/conventions/index.ts";
import { conditions } from "../../support/kinds.ts";

const kiln = (status: unknown, more = {}, metadata = {}) => ({
  apiVersion: "works.example/v1",
  kind: "Kiln",
  metadata: { name: "north", generation: 2, ...metadata },
  status,
  ...more,
});
const READY = { conditions: conditions("Ready=True") };

test.each([
  ["ready", "Ready=True", READY],
  ["ready", "Available=True", { conditions: conditions("Available=True", "Progressing=True/NewReplicaSetAvailable") }],
  ["ready", "Ready=True", { conditions: [{ type: "Ready", status: true }], observedGeneration: "7bcdbf7bd9" }],
  ["ready", "Ready=True", { conditions: { Ready: { status: "True" } } }],
  ["ready", "Ready=True", { conditions: conditions("Ready=True", "Degraded=False", "Paused=False/NotPaused") }],
  ["ready", "Ready=True", { ...READY, replicas: 2, lastError: "an old one", history: [{ phase: "Failed" }] }],
  ["ready", "status.phase is Running", { phase: "Running" }],
  ["ready", "status.health.status is HEALTH_OK", { health: { status: "HEALTH_OK" } }],
  ["ready", "status.readyToUse is true", { readyToUse: true }],
  ["ready", "status.readyReplicas is 2 of 2", { replicas: 2, readyReplicas: 2 }],
  ["failed", "Degraded=True", { conditions: conditions("Ready=True", "Degraded=True") }],
  ["failed", "Ready=False (IssuerNotFound)", { conditions: conditions("Ready=False/IssuerNotFound") }],
  ["failed", "could not connect", { conditions: conditions("Ready=False: could not connect") }],
  ["failed", "Synced=False", { conditions: conditions("Ready=True", "Synced=False/ReconcileError") }],
  ["failed", "NotReady=True", { conditions: conditions("NotReady=True") }],
  ["failed", "status.phase is PartiallyFailed: 2 errors", { phase: "PartiallyFailed", message: "2 errors" }],
  ["failed", "status.error says: no space", { ...READY, error: { message: "no space" } }],
  ["waiting", "observedGeneration is 1", { ...READY, observedGeneration: 1 }],
  ["waiting", "observedGeneration is 1", { conditions: [{ type: "Ready", status: "True", observedGeneration: 1 }] }],
  ["waiting", "paused", { conditions: conditions("Ready=False/Failed", "Synced=False/ReconcilePaused") }],
  ["waiting", "Ready=False (Pending)", { conditions: conditions("Ready=False/Pending") }],
  ["waiting", "Healthy=Unknown", { conditions: conditions("Ready=True", "Healthy=Unknown") }],
  ["waiting", "Progressing=True", { conditions: conditions("Available=True", "Progressing=True/ReplicaSetUpdated") }],
  ["waiting", "status.state is Promoting", { ...READY, state: "Promoting" }],
  ["waiting", "status.readyReplicas is 1 of 2", { ...READY, replicas: 2, readyReplicas: 1 }],
  ["waiting", "no ready replica of 2", { conditions: conditions("Available=True"), replicas: 2, updatedReplicas: 2 }],
  ["waiting", "status.zones[1].phase is Pending", { ...READY, zones: [{ phase: "Ready" }, { phase: "Pending" }] }],
  ["unknown", "status.zones[0].state is Failed", { ...READY, zones: [{ state: "Failed" }] }],
  ["unknown", "only Accepted=True", { conditions: conditions("Accepted=True") }],
  ["unknown", "only phase ReadyForReview", { phase: "ReadyForReview", replicas: 1, readyReplicas: 1 }],
  ["unknown", "--rules FILE", undefined],
])("%s: %s", (health, words, status) => {
  expect(byConventions(kiln(status))).toMatchObject({ health, message: expect.stringContaining(words) });
});

test("deletion and pausing come before anything that the status says", () => {
  const failed = { phase: "Failed" };
  expect(byConventions(kiln(failed, { spec: { suspend: true } }))).toMatchObject({ state: "Suspended" });
  const deleted = kiln(failed, {}, { deletionTimestamp: "2026-03-06T12:00:00Z", finalizers: ["works.example/ash"] });
  expect(byConventions(deleted)).toMatchObject({ state: "Deleting", message: expect.stringContaining("example/ash") });
});

test("Running is not yet success for something that runs to an end", () => {
  expect(byConventions(kiln({ phase: "Running" }, { kind: "FiringRun" })).health).toBe("waiting");
});
