// Each part on a real API server, with no role of infra/rbac but its own.
import { beforeAll, expect, test } from "vitest";
import { createSystems } from "../../lib/systems/index.ts";
import { spawnCli } from "../support/cli.ts";
import { approved, conditionOf, reported } from "../support/kubefleet.ts";
import { edited } from "../support/rollout.ts";
import { sample, samples } from "../support/samples.ts";
import { type Json, useSandbox } from "../support/sandbox.ts";
import { applyRoles } from "./support/stack.ts";

// OpenShift has this plugin on, and it asks for more.
const sandbox = useSandbox({ apiServerFlags: ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"] });
// test/live/any-kind.test.ts has the parts that only judge.
const writers = createSystems().filter(({ further }) => !further);
const parts = writers.flatMap((system) => system.parts.map(({ name }) => name));
const apiGroup = "rbac.authorization.k8s.io";

const binding = sample("update-run", "ClusterResourceBinding");
const dropped = edited(binding, {
  metadata: { name: "web-old" },
  spec: { state: "Unscheduled", targetCluster: "old" },
});

beforeAll(async () => {
  await applyRoles(sandbox, "read", "write", "secrets");
  await sandbox.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
  await sandbox.applyAll([dropped, ...writers.flatMap(({ name }) => samples(name))]);
});

/** A kubeconfig for an account that has just these of a part's roles. */
async function accountWith(part: string, ...levels: string[]): Promise<string> {
  const name = [part, ...levels].join("-");
  const token = await sandbox.serviceAccountToken("accounts", name);
  for (const level of levels) {
    await sandbox.apply({
      apiVersion: `${apiGroup}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: `${name}:${level}` },
      roleRef: { apiGroup, kind: "ClusterRole", name: `rollcall:${level}:${part}` },
      subjects: [{ kind: "ServiceAccount", namespace: "accounts", name }],
    });
  }
  return sandbox.kubeconfigFor({ token });
}

const run = (kubeconfig: string, part: string, ...flags: string[]) =>
  spawnCli(["run", "--no-registry", "--only", part, ...flags], { kubeconfig });

/** What a part must go on to do, where its first write does not use all of its role. */
const furtherWork: Record<string, () => Promise<void>> = {
  "control-plane-version": () =>
    expect
      .poll(
        async () =>
          (await sandbox.get(sample("control-plane-version", "HostedCluster"))).status?.controlPlaneVersion?.history[0]
            .state,
      )
      .toBe("Completed"),

  "placement-status": () =>
    expect.poll(() => sandbox.list({ ...binding, kind: "ClusterResourcePlacementStatus" })).toHaveLength(1),

  async "update-run"() {
    const updateRun = sample("update-run", "ClusterStagedUpdateRun");
    const requests = (): Promise<Json[]> => sandbox.list({ ...binding, kind: "ClusterApprovalRequest" });
    await expect.poll(async () => reported(await sandbox.get(binding))).toBeDefined();
    await sandbox.apply(reported(await sandbox.get(binding)));
    await expect.poll(requests).toHaveLength(1);
    await sandbox.apply(approved((await requests())[0]));
    await expect.poll(async () => conditionOf(await sandbox.get(updateRun), "Succeeded")?.status).toBe("True");
    expect(await sandbox.get(dropped)).toBeUndefined();
    await sandbox.delete(updateRun, { keepFinalizers: true });
    await expect.poll(() => sandbox.get(updateRun)).toBeUndefined();
    expect(await requests()).toEqual([]);
  },
};

test("a role for reading lets nothing be written, and opens no other part's kinds", async () => {
  const kubeconfig = await accountWith("bundle", "read");
  const writer = run(kubeconfig, "bundle", "--write");
  await writer.logged(/Cannot patch .*: 403 .* Grant that permission/);
  await writer.stop();

  expect(await run(kubeconfig, "rollout-gate").exited).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/: 403 /),
  });
});

test.each(parts)(
  "%s observes with its role for reading, and writes with that and its role for writing",
  async (part) => {
    const [reader, writer] = [await accountWith(part, "read"), await accountWith(part, "read", "write")];

    const observing = run(reader, part);
    await observing.logged(/ would (patch|create|delete) /);
    expect((await observing.stop()).stderr).not.toMatch(/: 403 /);

    const writing = run(writer, part, `--write=${part}`);
    await writing.logged(/ (patched|created|deleted) /);
    await furtherWork[part]?.();
    expect((await writing.stop()).stderr).not.toMatch(/: 403 /);
  },
);

test.each([
  ["read", "get", "pull-secret", false],
  ["write", "get", "pull-secret", false],
  ["secrets", "get", "pull-secret", true],
  ["secrets", "get", "admin-kubeconfig", false],
  ["secrets", "list", "", false],
])("may rollcall:%s:control-plane-version %s the Secret %j? %s", async (level, verb, name, allowed) => {
  const resourceAttributes = { verb, resource: "secrets", namespace: "clusters-blue", name };
  const spec = { groups: [`rollcall:${level}:control-plane-version`], resourceAttributes };
  const { status } = await sandbox.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
  expect(status.allowed).toBe(allowed);
});
