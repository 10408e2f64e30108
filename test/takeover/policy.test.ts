// What the policies let through and what they hold, under Holds that the test makes: Rollcall is as good as dead here.
import { loadAll } from "js-yaml";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { createSystems } from "../../lib/systems/index.ts";
import { partsToHold } from "../../lib/views/takeover/index.ts";
import { takeoverManifests } from "../../lib/views/takeover/manifests.ts";
import { runCli, spawnCli } from "../support/cli.ts";
import { createHold, installHoldCrd } from "../support/holds.ts";
import { controlPlane, hostedCluster, release, tagOf } from "../support/hypershift.ts";
import { seed, workspace } from "../support/live-fleet.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { earlierRelease, FORMAT_2 } from "../upgrade/released.ts";
import { isHeld, PROBE } from "./rig.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet", "hypershift") });
const fleet = workspace("policy");

const unready = (...names: string[]) => names.map((name) => ({ name, bundleState: "WaitApplied" }));
const ready = (status: string, more = {}) => [{ type: "Ready", status, message: "(2) [Cluster a]", ...more }];
const rollup = {
  summary: { desiredReady: 3, ready: 1, waitApplied: 2, nonReadyResources: unready("a", "b") },
  display: { state: "WaitApplied" },
  conditions: ready("False"),
};
const counted = { ...rollup, resourceCounts: { desiredReady: 9, ready: 5 } };
const entry = (version: string, state: string) => ({
  ...release(version),
  state,
  startedTime: "2026-01-01T00:00:00Z",
  completionTime: "2026-01-01T01:00:00Z",
});
const history = (...entries: Json[]) => ({ controlPlaneVersion: { desired: release("4.21.1"), history: entries } });
const upgraded = history(entry("4.21.1", "Completed"), entry("4.20.1", "Completed"));

const OBJECTS: Record<string, Json> = {
  Bundle: { ...fleet.bundle("b"), status: { ...rollup, resourceKey: [{ name: "web" }] } },
  GitRepo: { ...fleet.gitRepo(), status: { ...counted, readyClusters: 1 } },
  HelmOp: { ...fleet.helmOp("chart"), status: counted },
  Cluster: { ...fleet.cluster("c"), status: { ...counted, namespace: "policy-c", readyGitRepos: 0 } },
  ClusterGroup: { ...fleet.group(), status: { ...counted, nonReadyClusterCount: 1 } },
  HostedCluster: { ...hostedCluster("dune", tagOf("4.21.1")), status: upgraded },
  HostedControlPlane: { ...controlPlane("dune", tagOf("4.21.1")), status: upgraded },
};
const ROLLUPS = ["Bundle", "GitRepo", "HelmOp", "Cluster", "ClusterGroup"];
const HOSTED = ["HostedCluster", "HostedControlPlane"];
const VERSION_PROBE = { controlPlaneVersion: { desired: { version: "probe" } } };

beforeAll(async () => {
  await Promise.all([installHoldCrd(sandbox), seed(sandbox, Object.values(OBJECTS))]);
  const { parts } = partsToHold(createSystems());
  await seed(sandbox, takeoverManifests(parts, { version: "v1beta1", holdSeconds: 3600 }));
  const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
  for (const { name, owns } of parts) await createHold(sandbox, name, owns[0].kind.plural, { expiresAt });
});

test("the server takes up every policy", async () => {
  for (const kind of ROLLUPS) await expect.poll(() => isHeld(sandbox, OBJECTS[kind], PROBE)).toBe(true);
  for (const kind of HOSTED) await expect.poll(() => isHeld(sandbox, OBJECTS[kind], VERSION_PROBE)).toBe(true);
  await expect.poll(() => isHeld(sandbox, OBJECTS.Bundle, { resourceKey: [{ name: "probe" }] })).toBe(true);
});

/** The status that the server would store after this merge patch. */
async function statusAfter({ apiVersion, kind, metadata }: Json, status: Json, manager: string) {
  const path = `/apis/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s/${metadata.name}/status`;
  return (await sandbox.call("PATCH", `${path}?dryRun=All&fieldManager=${manager}`, { status })).status;
}

test.each([
  ["a ready count that falls", ROLLUPS, { summary: { ready: 0 } }],
  ["a ready count that rises", ROLLUPS, { summary: { ready: 2 } }],
  ["a ready count that is dropped", ROLLUPS, { summary: { ready: null } }],
  ["another desired count", ROLLUPS, { summary: { desiredReady: 4 } }],
  ["Ready's status", ROLLUPS, { conditions: ready("True") }],
  ["a failure with the ready count equal", ROLLUPS, { summary: { waitApplied: 1, errApplied: 1 } }],
  ["one that fails as another recovers", ROLLUPS, { summary: { nonReadyResources: unready("a", "c") } }],
  ["fewer ready resources", ROLLUPS.slice(1), { resourceCounts: { ready: 4 } }],
  ["fewer ready clusters", ["GitRepo"], { readyClusters: 0 }],
  ["more clusters that are not ready", ["ClusterGroup"], { nonReadyClusterCount: 2 }],
  ["Fleet's own error", ["Bundle"], { conditions: ready("False", { reason: "Error", message: "targeting error" }) }],
  ["a new version", HOSTED, history(entry("4.21.2", "Completed"))],
  ["a new state", HOSTED, history(entry("4.21.1", "Partial"))],
])("%s is news, and the write passes whole", async (_, kinds, news) => {
  for (const kind of kinds) {
    const status = { ...(ROLLUPS.includes(kind) && { ...PROBE, resourceKey: null }), ...news };
    const unhindered = await statusAfter(OBJECTS[kind], status, "rollcall");
    expect(unhindered, kind).not.toEqual((await sandbox.get(OBJECTS[kind])).status);
    expect(await statusAfter(OBJECTS[kind], status, "stock"), kind).toEqual(unhindered);
  }
});

test.each([
  ["the displayed state", ROLLUPS, { display: { state: "NotReady" } }],
  ["Ready's message", ROLLUPS, { conditions: ready("False", { message: "(2) [Cluster b]" }) }],
  ["the order of the listed entries", ROLLUPS, { summary: { nonReadyResources: unready("b", "a") } }],
  ["WaitApplied or OutOfSync", ["Bundle"], { summary: { waitApplied: null, outOfSync: 2 } }],
  ["a cleared resourceKey", ["Bundle"], { resourceKey: null }],
  ["the count of ready GitRepos", ["Cluster"], { readyGitRepos: 1 }],
  ["a dropped field", HOSTED, { controlPlaneVersion: null }],
  ["a dropped history", HOSTED, { controlPlaneVersion: { history: null } }],
  ["a history without its older entries", HOSTED, history(entry("4.21.1", "Completed"))],
])("%s is wording, and is held", async (_, kinds, wording) => {
  for (const kind of kinds)
    expect(await statusAfter(OBJECTS[kind], wording, "stock"), kind).toEqual((await sandbox.get(OBJECTS[kind])).status);
});

test("the last release's takeover lets go, and doctor gives the steps", async () => {
  const { kubeconfig } = sandbox;
  const earlier: Json[] = loadAll(
    (await (await earlierRelease(FORMAT_2)).run(["takeover", "--only=cluster"], { kubeconfig })).stdout,
  );
  const lease = earlier.find(({ kind }) => kind === "Lease");
  lease.spec.renewTime = new Date().toISOString().replace("Z", "000Z");
  await sandbox.applyAll(earlier);
  const holdsNews = () => isHeld(sandbox, OBJECTS.Cluster, { ...PROBE, summary: { ready: 0 } });
  await expect.poll(holdsNews).toBe(true);

  await sandbox.patch(lease, { spec: { renewTime: "2020-01-01T00:00:00.000000Z" } });
  const running = spawnCli(["run", "--only=cluster", "--write"], { kubeconfig });
  onTestFinished(async () => void (await running.stop("SIGKILL")));
  await expect.poll(async () => (await sandbox.get(OBJECTS.Cluster)).status.summary.ready ?? 0).toBe(0);
  const doctor = await runCli(["doctor", "--only=cluster"], { kubeconfig });
  expect(doctor.stdout).toMatch(/takeover of cluster is from an earlier release.*lets go.*kubectl delete lease,role/s);
  expect(await isHeld(sandbox, OBJECTS.Cluster, PROBE)).toBe(false);
  expect((await sandbox.get(lease)).spec.renewTime).toMatch(/^2020/);
});
