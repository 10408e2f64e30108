// Only a real server writes the managed fields by which the watcher knows a Bundle with partitions of its own.
import { expect, onTestFinished, test } from "vitest";
import { TARGETING } from "../../lib/systems/fleet/links.ts";
import { spawnCli } from "../support/cli.ts";
import { names, seed, workspace } from "../support/live-fleet.ts";
import { groupsOf, installRoles } from "../support/roles.ts";
import { edited } from "../support/rollout.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet"), users: { rollcall: groupsOf("bundle") } });
const fleet = workspace("shop");
const targets = [{ clusterSelector: { matchLabels: { env: "prod" } } }];
const plain = edited(fleet.bundle("plain"), { spec: { targets, rolloutStrategy: { maxUnavailable: 1 } } });
const staged = edited(fleet.bundle("staged"), {
  spec: { targets, rolloutStrategy: { partitions: [{ name: "first", clusterName: "c0" }] } },
});
const shown = async (bundle: Json) => (await sandbox.get(bundle)).status.display?.readyClusters;

test("a Bundle with its own partitions waits for the permissions that it names, then counts every target", async () => {
  await installRoles(sandbox, "bundle");
  const role = await sandbox.get({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    name: "rollcall:read:bundle",
  });
  const resources = ["bundles", "bundledeployments"];
  await sandbox.patch(role, {
    rules: [{ apiGroups: ["fleet.cattle.io"], resources, verbs: ["get", "list", "watch"] }],
  });
  const deployments = ["plain", "staged"].flatMap((name) => names("c", 2).map((at) => fleet.deployment(name, at)));
  await seed(sandbox, [plain, staged, ...names("c", 16).map((name) => fleet.cluster(name)), ...deployments]);

  const { parentKeys } = TARGETING[0].link;
  expect(parentKeys(await sandbox.get(plain))).toEqual([]);
  expect(parentKeys(await sandbox.get(staged))).toEqual(["shop"]);

  const kubeconfig = sandbox.kubeconfigFor({ token: sandbox.tokens.rollcall });
  const start = () => {
    const run = spawnCli(["run", "--only", "bundle", "--write", "--resync", "0"], { kubeconfig });
    onTestFinished(async () => void (await run.stop()));
    return run;
  };
  const refused = start();
  await refused.logged(/Bundle shop\/staged.*permission to list and watch .*bundlenamespacemappings/);
  await expect.poll(() => shown(plain)).toBe("2/2");
  expect(await shown(staged)).toBeUndefined();
  await refused.stop();

  await sandbox.patch(role, { rules: role.rules });
  start();
  await expect.poll(() => shown(staged)).toBe("2/16");
  await sandbox.patch(fleet.cluster("c9"), { metadata: { labels: { env: "lab" } } });
  await expect.poll(() => shown(staged)).toBe("2/15");
});
