import { test } from "vitest";
import { capi, conditions, saying } from "../../../support/kinds.ts";
import { expectVerdict } from "../../../support/verdicts.ts";

const cluster = (changes = {}) => capi("Cluster", "arles", changes);
const workers = (changes = {}) => capi("MachineDeployment", "general", changes);
const machine = (changes = {}) => capi("Machine", "m1", changes);
const SICK = saying("Ready=False", "NodeHealthy=False/NodeNotHealthy: the disk is full");
const NEW = { status: { nodeRef: null, conditions: conditions("Ready=False", "InfrastructureReady=False/Cloning") } };
const NO_WORKERS = saying("Available=False/NotAvailable", "WorkersAvailable=False", "ControlPlaneAvailable=True");
const OF_CONTROL_PLANE = { metadata: { labels: { "cluster.x-k8s.io/deployment-name": null } } };

test.each([
  ["ready/Available", '"machinesReady":1', cluster(), workers(), machine()],
  ["waiting/Suspended", "annotation", cluster({ metadata: { annotations: { "cluster.x-k8s.io/paused": "" } } })],
  ["waiting/Suspended", "Paused=True", machine(saying("Ready=True", "Paused=True"))],
  ["waiting/GenerationNotObserved", "generation 2", cluster({ metadata: { generation: 2 } })],
  [
    "waiting/Available",
    "Available=False",
    cluster({ status: { initialization: null, conditions: conditions("Available=False") } }),
  ],
  [
    "failed/Available",
    "no quorum",
    cluster(saying("Available=False", "WorkersAvailable=False", "ControlPlaneAvailable=False: no quorum")),
  ],
  ["waiting/NotAvailable", "Cloning", cluster(NO_WORKERS), workers(saying("Available=False")), machine(NEW)],
  ["failed/NodeNotHealthy", "Machine m1", cluster(NO_WORKERS), workers(), machine(SICK)],
  ["failed/NodeNotHealthy", "the disk is full", cluster(), machine({ ...SICK, ...OF_CONTROL_PLANE })],
  ["waiting/ScalingUp", "ScalingUp=True", cluster(saying("Available=True", "ScalingUp=True"))],
  ["waiting/TopologyReconciled", "False", cluster(saying("Available=True", "TopologyReconciled=False"))],
  [
    "waiting/MachinesUpToDate",
    "False",
    workers(saying("Available=True", "MachinesReady=True", "MachinesUpToDate=False")),
    machine(),
  ],
  ["unknown/Unknown", "hold no Machine", workers()],
  ["waiting/Cloning", "InfrastructureReady", machine(NEW)],
  [
    "failed/Timeout",
    "HealthCheckSucceeded",
    machine({ status: { nodeRef: null, conditions: conditions("HealthCheckSucceeded=False/Timeout") } }),
  ],
  ["ready/Ready", "Ready=True", cluster({ apiVersion: "cluster.x-k8s.io/v1beta1", ...saying("Ready=True") })],
])("%s: %s", expectVerdict);
