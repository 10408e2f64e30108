import { expect, test } from "vitest";
import { judgesOf } from "../../../../lib/core/system.ts";
import { controlPlaneVersion } from "../../../../lib/systems/hypershift/index.ts";
import {
  component,
  controlPlane,
  entry,
  hostedCluster,
  release,
  releases,
  tagOf,
} from "../../../support/hypershift.ts";
import { judged } from "../../../support/judged.ts";
import { edited, TERMINATING } from "../../../support/rollout.ts";

const judges = judgesOf(controlPlaneVersion({ releases: releases("4.20.0", "4.21.0") }));
const TIME = "2026-03-01T00:00:00Z";
const history = [entry("4.20.0", "Completed", TIME, TIME)];
const bare = controlPlane("dune", tagOf("4.20.0"), { metadata: { generation: 1 } });
const plane = edited(bare, {
  status: { controlPlaneVersion: { desired: release("4.20.0"), history, observedGeneration: 1 } },
});
const cluster = (version, type, reason = "Why") =>
  edited(hostedCluster("dune", tagOf(version)), {
    status: { conditions: [{ type, status: "False", reason, message: "told" }] },
  });

const etcd = (status) =>
  edited(component("dune", "etcd", "4.20.0"), {
    status: {
      conditions: [
        { type: "Available", status: "True" },
        { type: "RolloutComplete", status },
      ],
    },
  });
const members = (readyReplicas) => ({
  apiVersion: "apps/v1",
  kind: "StatefulSet",
  metadata: { namespace: plane.metadata.namespace, name: "etcd" },
  spec: { replicas: 3 },
  status: { readyReplicas },
});

test.each([
  ["its component lacks a member", "failed", [etcd("False")]],
  ["its component is whole", "ready", [etcd("True")]],
  ["its StatefulSet lacks a member", "failed", [members(2)]],
  ["its StatefulSet is whole", "ready", [members(3)]],
  ["nothing tells", "failed", []],
])("after a failed recovery of etcd, where %s, the cluster is %s", async (_, health, more) => {
  const recovered = cluster("4.20.0", "EtcdRecoveryActive", "EtcdRecoveryJobFailed");
  expect((await judged(judges, [recovered, plane, ...more])).health).toBe(health);
});

test.each([
  ["an upgrade", [cluster("4.21.0", "ClusterVersionUpgradeable"), plane]],
  ["an install", [cluster("4.20.0", "ClusterVersionSucceeding"), bare]],
  ["a deletion", [edited(cluster("4.20.0", "CloudResourcesDestroyed"), TERMINATING), plane]],
])("%s that stands still says why", async (_, objects) => {
  expect(await judged(judges, objects)).toMatchObject({
    health: "waiting",
    message: expect.stringContaining("Why: told"),
  });
});

test("a cluster that may not be upgraded is ready while nobody asks for that", async () => {
  expect((await judged(judges, [cluster("4.20.0", "ClusterVersionUpgradeable"), plane])).health).toBe("ready");
});
