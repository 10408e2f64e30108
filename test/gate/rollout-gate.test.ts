// The gate beside the real controllers. There is no kubelet: the tests say when a pod is ready and when it is gone.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { spawnCli } from "../support/cli.ts";
import { daemonSet, deployment, edited, kueue, stampedBy, statefulSet, template } from "../support/rollout.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";
import { gatePrograms } from "./programs.ts";

const controllers = ["deployment", "replicaset", "statefulset", "daemonset", "endpointslice"];
const env = { KUBEBUILDER_ASSETS: await gatePrograms() };
const sandbox = useSandbox({ crds: crdFiles("kueue"), controllers, env });
const PODS = { apiVersion: "v1", kind: "Pod", namespace: "shop" };
let addresses = 0;

const cliOptions = () => ({ kubeconfig: sandbox.kubeconfig });
const wait = (object, timeout = "2m") => spawnCli(["wait", object, "-n", "shop", "--timeout", timeout], cliOptions());
const podsOf = (app) => sandbox.list(PODS, `app=${app}`);
const create = (workload, ...patches) =>
  sandbox.apply(edited(workload, { status: null, metadata: { annotations: null } }, ...patches));
const gate = async (workload) =>
  (await sandbox.get(workload)).status.conditions?.find(({ type }) => type === "RolloutSettled");

function kubectl(...args) {
  const flags = ["--kubeconfig", sandbox.kubeconfig, "--cache-dir", join(sandbox.folder, "cache"), "-n", "shop"];
  return promisify(execFile)(join(sandbox.programs, "kubectl"), [...flags, ...args]);
}

/** Waits for a new pod, puts it on a node and reports it ready. */
async function startPod(app, node = "node-1") {
  const pending = async () => (await podsOf(app)).find(({ status }) => status.phase === "Pending");
  await expect.poll(pending).toBeDefined();
  const pod = await pending();
  const { name } = pod.metadata;
  await sandbox.call("POST", `/api/v1/namespaces/shop/pods/${name}/binding`, {
    metadata: { name },
    target: { name: node },
  });
  const ready = { type: "Ready", status: "True", lastTransitionTime: "2020-01-01T00:00:00Z" };
  const ip = `10.1.0.${++addresses}`;
  return sandbox.patch(pod, { status: { phase: "Running", podIP: ip, podIPs: [{ ip }], conditions: [ready] } });
}

beforeAll(async () => {
  for (const name of ["node-1", "node-2"]) {
    const node = await sandbox.apply({ apiVersion: "v1", kind: "Node", metadata: { name, labels: { pool: name } } });
    // A new node is tainted as not ready, and would get no DaemonSet's pod.
    await sandbox.patch(node, { spec: { taints: null } });
  }
  spawnCli(["run", "--write", "--only", "rollout-gate"], cliOptions());
});

describe("kubectl rollout status succeeds while an old pod is still there, and the gate holds until it is gone", () => {
  async function settle(workload) {
    const { generation } = (await sandbox.get(workload)).metadata;
    await expect.poll(() => gate(workload)).toMatchObject({ status: "True", message: `generation ${generation}` });
  }

  async function expectHeldBy(old, workload, reason) {
    const object = `${workload.kind}/${workload.metadata.name}`;
    await kubectl("rollout", "status", object, "--timeout=2m");
    expect((await sandbox.get(old)).metadata.uid).toBe(old.metadata.uid);
    await expect.poll(() => gate(workload)).toMatchObject({ status: "False", reason });
    const waiting = wait(object);
    await waiting.logged(new RegExp(reason));
    expect(waiting.running()).toBe(true);

    await sandbox.delete(old);
    expect(await waiting.exited).toMatchObject({ code: 0, stdout: expect.stringContaining(`${object} has settled`) });
    await settle(workload);
  }

  test("Deployment", async () => {
    const web = await create(deployment("web"));
    const old = await startPod("web");
    await settle(web);
    await sandbox.patch(web, { spec: { template: template("web", 2) } });
    await startPod("web");
    await expectHeldBy(old, web, "OldPodsTerminating");
  });

  test("StatefulSet", async () => {
    // Its new pod takes the old one's name, so an old pod is left over only when the ordinals move as well.
    const db = await create(statefulSet("db"), { spec: { podManagementPolicy: "Parallel" } });
    const old = await startPod("db");
    await settle(db);
    await sandbox.patch(db, {
      spec: {
        template: template("db", 2),
        ordinals: { start: 1 },
        updateStrategy: { rollingUpdate: { partition: 0 } },
      },
    });
    await startPod("db");
    await expectHeldBy(old, db, "OldPodsTerminating");
  });

  test("DaemonSet", async () => {
    // Its status counts an old pod as long as that node should run one, so the update also moves it to another pool.
    const on = (pool) => ({ spec: { template: { spec: { nodeSelector: { pool } } } } });
    const agent = await create(daemonSet("agent"), on("node-1"));
    const old = await startPod("agent");
    await settle(agent);
    await sandbox.patch(agent, edited({ spec: { template: template("agent", 2) } }, on("node-2")));
    await startPod("agent", "node-2");
    await expectHeldBy(old, agent, "OldPodsTerminating");
  });
});

test("the Service check waits for the real EndpointSlice, and the condition goes with the label", async () => {
  const api = await create(deployment("api"), { metadata: { annotations: { "kube-rollcall/service": "api" } } });
  await startPod("api");
  await expect.poll(() => gate(api)).toMatchObject({ reason: "EndpointsStale" });
  const spec = { selector: { app: "api" }, ports: [{ port: 80 }] };
  await sandbox.apply({ apiVersion: "v1", kind: "Service", metadata: { namespace: "shop", name: "api" }, spec });
  await expect.poll(() => gate(api)).toMatchObject({ status: "True" });

  await sandbox.patch(api, { metadata: { labels: null } });
  await expect.poll(() => gate(api)).toBeUndefined();
  expect((await sandbox.get(api)).status.conditions.map(({ type }) => type).sort()).toEqual([
    "Available",
    "Progressing",
  ]);
});

test("a change to the Kueue object settles only when it has reached every pod", async () => {
  const app = "kueue-controller-manager";
  const manager = await create(deployment(app), stampedBy(await sandbox.apply(kueue())));
  const old = await startPod(app);
  await expect.poll(() => gate(manager)).toMatchObject({ message: "generation 1, Kueue generation 1" });

  const changed = await sandbox.patch(kueue(), {
    spec: { config: { integrations: { frameworks: ["BatchJob", "RayJob"] } } },
  });
  await expect.poll(() => gate(manager)).toMatchObject({ reason: "ConfigNotApplied" });
  const waiting = wait("kueue/cluster");
  await waiting.logged(/ConfigNotApplied/);
  await sandbox.patch(manager, stampedBy(changed));
  await startPod(app);
  await waiting.logged(/OldPodsTerminating/);
  await sandbox.delete(old);
  expect((await waiting.exited).stdout).toBe("kueue/cluster has settled: generation 2, Kueue generation 2\n");
});

test("wait exits 2 once the controller reports a missed progress deadline", async () => {
  await create(deployment("stuck"), { metadata: { labels: null }, spec: { progressDeadlineSeconds: 1 } });
  expect(await wait("deploy/stuck").exited).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/will not settle\. ProgressDeadlineExceeded/),
  });
});
