// Credentials and permissions that change under a running process.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { tempFile } from "../support/cli.ts";
import { untilIdle, untilTrue, untrue } from "../support/live-fleet.ts";
import { useRig } from "./rig.ts";

const { sandbox, relay, run, kubeconfigFor, changeAndDelete } = useRig();

const rbac = "rbac.authorization.k8s.io";
const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace: "default", name: "rollcall" } };
const reading = ["get", "list", "watch"];

function allow(verbs: string[]) {
  const rules = [{ apiGroups: ["fleet.cattle.io"], resources: ["*"], verbs }];
  return sandbox.applyAll([
    { apiVersion: `${rbac}/v1`, kind: "ClusterRole", metadata: { name: "fleet" }, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: "fleet" },
      roleRef: { apiGroup: rbac, kind: "ClusterRole", name: "fleet" },
      subjects: [{ kind: "ServiceAccount", ...account.metadata }],
    },
  ]);
}

async function signIn() {
  await allow([...reading, "patch"]);
  return sandbox.serviceAccountToken("default", "rollcall");
}

async function untilRefused(token: string) {
  const review = { apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", spec: { token } };
  const status = async () => (await sandbox.call("POST", "/apis/authentication.k8s.io/v1/tokenreviews", review)).status;
  await expect.poll(status).not.toHaveProperty("authenticated", true);
}

/** A watch is authorized only when it opens. */
function dropConnections() {
  relay.cut();
  relay.restore();
}

test("a token expires, and its plugin is asked for another", async () => {
  const issued = tempFile("issued", "");
  const plugin = fileURLToPath(new URL("brief-token.mjs", import.meta.url));
  const args = [plugin, await signIn(), join(sandbox.folder, "sa.key"), issued];
  const exec = { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args };
  const tokens = () => readFileSync(issued, "utf8").trim().split("\n");
  const running = run({ kubeconfig: kubeconfigFor({ exec }) });
  await untilTrue(sandbox);

  await untilRefused(tokens().at(-1) as string);
  dropConnections();
  await changeAndDelete();

  await untilTrue(sandbox);
  expect(tokens().length).toBeGreaterThan(1);
  for (const token of tokens()) expect(running.stderr).not.toContain(token);
});

test("a token is revoked, and a new login is picked up from the kubeconfig", async () => {
  const token = await signIn();
  const kubeconfig = kubeconfigFor({ token });
  const running = run({ kubeconfig });
  await untilTrue(sandbox);

  await sandbox.delete(account);
  await untilRefused(token);
  dropConnections();
  await changeAndDelete();
  await running.logged(/401.*Sign in again/);
  writeFileSync(kubeconfig, readFileSync(kubeconfig, "utf8").replace(token, await signIn()));

  await untilTrue(sandbox);
  expect(running.stderr).not.toContain(token);
});

test.each([
  ["patch", reading],
  ["watch", ["get", "list", "patch"]],
  ["list", ["get", "watch", "patch"]],
])("the permission to %s is taken away and given back", async (verb, left) => {
  const running = run({ kubeconfig: kubeconfigFor({ token: await signIn() }) });
  await untilTrue(sandbox);
  await untilIdle(sandbox);

  await allow(left);
  dropConnections();
  await changeAndDelete();
  await running.logged(new RegExp(`Cannot ${verb} .*fleet.* 403 .*Grant that permission`));
  expect(await untrue(sandbox)).not.toEqual([]);
  await allow([...reading, "patch"]);

  await untilTrue(sandbox);
});
