import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createCluster } from "../../lib/adapters/kube/cluster.ts";
import { connectByKubeconfig } from "../../lib/adapters/kube/kubeconfig.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { checkAdmission } from "../../lib/views/doctor/admission.ts";
import { loopback } from "../kubectl/certificates.ts";
import { runCli, spawnCli } from "../support/cli.ts";
import { envelopeWork, hub, isRollingOut, reported, stage } from "../support/kubefleet.ts";
import { groupsOf, installRoles } from "../support/roles.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { startRelay } from "../support/tcp-relay.ts";

const sandbox = useSandbox({
  crds: crdFiles("kubefleet"),
  users: { controller: groupsOf("update-run"), team: ["team"], repairer: groupsOf("envelope-repair") },
});
const rollcall = (line: string, kubeconfig = sandbox.kubeconfig) => runCli(line.split(" "), { kubeconfig });

const object = (apiVersion: string, kind: string, name: string, namespace: string, rest: Json): Json => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, namespace, ...rest.metadata },
});

/** The scheduler's work, with no snapshot taken. */
const scheduled = (web: Json) =>
  web.scheduled({ ams: "canary", ber: "prod" }).filter(({ kind }: Json) => !kind.endsWith("ResourceSnapshot"));

async function installWidgets() {
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  await sandbox.apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.io" },
    spec: {
      group: "example.io",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  });
  await expect.poll(async () => (await sandbox.request("GET", "/apis/example.io/v1")).status).toBe(200);
}

function ordinaryThings(): Json[] {
  const labels = { app: "api" };
  const containers = [{ name: "api", image: "example.invalid/api:1" }];
  const workload = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "Deployment", name: "api", uid: "1", controller: true }];
  return [
    object("apps/v1", "Deployment", "api", "web", { spec: workload }),
    object("apps/v1", "ReplicaSet", "api-1", "web", { metadata: { ownerReferences }, spec: workload }),
    object("v1", "Service", "api", "web", { spec: { type: "NodePort", selector: labels, ports: [{ port: 80 }] } }),
    object("batch/v1", "Job", "migrate", "web", {
      spec: { template: { spec: { containers, restartPolicy: "Never" } } },
    }),
    object("example.io/v1", "Widget", "w", "web", { spec: { 10: 1e-7, 9: 0.5, html: "<b>&\u2028é\u0001\b" } }),
    object("v1", "Secret", "db", "web", { stringData: { password: "hunter2" } }),
    ...["a", "b", "c"].map((name) =>
      object("v1", "ConfigMap", name, "web", { data: { bulk: name.repeat(300 * 1024) } }),
    ),
  ];
}

/** The hash that KubeFleet would compute, from the manifests as the API server's own Go encoder writes them. */
async function hashByGo(...names: string[]): Promise<string> {
  const lists = [];
  for (const name of names) {
    const { text } = await sandbox.request(
      "GET",
      `/apis/placement.kubernetes-fleet.io/v1beta1/clusterresourcesnapshots/${name}`,
    );
    lists.push(/"spec":\{"selectedResources":\[(.*)\]\}\}\s*$/s.exec(text)?.[1]);
  }
  return createHash("sha256")
    .update(`{"selectedResources":[${lists.join(",")}]}`)
    .digest("hex");
}

/** Plays the member agent, as soon as it has something to do. */
async function report(binding: Json) {
  await expect.poll(async () => isRollingOut(await sandbox.get(binding))).toBe(true);
  await sandbox.patch(binding, { status: reported(await sandbox.get(binding))?.status });
}

test("a pipeline releases a namespace, waits, approves and waits again", async () => {
  const web = hub();
  const strategy = web.strategy(stage("canary", { afterStageTasks: [{ type: "Approval" }] }), stage("prod"));
  strategy.metadata.name = "canary-first";
  await Promise.all([installRoles(sandbox, "update-run"), installWidgets()]);
  await sandbox.applyAll([...ordinaryThings(), ...scheduled(web), strategy]);
  const kubeconfig = sandbox.kubeconfigFor({ token: sandbox.tokens.controller });
  const controller = spawnCli(["run", "--only", "update-run", "--write=update-run"], { kubeconfig });
  onTestFinished(async () => void (await controller.stop()));

  expect(await rollcall("release crp/web --strategy canary-first --name web-42")).toMatchObject({
    code: 0,
    stdout: "clusterstagedupdaterun/web-42\n",
  });
  expect(await rollcall("approve csur/web-42")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no approval"),
  });
  const [canary] = await Promise.all([rollcall("wait csur/web-42 --for approval"), report(web.binding("ams"))]);
  expect(canary).toMatchObject({ code: 0 });
  expect((await sandbox.get(web.binding("ber"))).spec.state).toBe("Scheduled");
  expect(await rollcall("approve csur/web-42")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("web-42-after-canary"),
  });
  expect(await rollcall("wait csur/web-42 --for approval --stage canary --timeout 0")).toMatchObject({ code: 0 });
  expect(await rollcall("approve csur/web-42 --stage canary --after")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("unchanged"),
  });
  const [end] = await Promise.all([rollcall("wait csur/web-42"), report(web.binding("ber"))]);
  expect(end).toMatchObject({ code: 0, stdout: expect.stringContaining("2 of 2 clusters updated") });

  const [part, master] = await sandbox.list(web.snapshot(0));
  const manifests = [master, part].flatMap(({ spec }) => spec.selectedResources);
  expect(manifests.map(({ kind }) => kind).join(" ")).toBe(
    "Namespace Secret ConfigMap ConfigMap ConfigMap Service Deployment Job Widget",
  );
  expect(JSON.stringify(manifests.map(({ spec }) => spec))).not.toMatch(/"clusterIP|nodePort|controller-uid/);
  expect(master.metadata.annotations).toMatchObject({
    "kubernetes-fleet.io/number-of-resource-snapshots": "2",
    "kubernetes-fleet.io/resource-hash": await hashByGo("web-0-snapshot", "web-0-0"),
  });
  for (const { metadata, ...manifest } of manifests.slice(1)) {
    await sandbox.apply({ ...manifest, metadata: { ...metadata, namespace: "as-on-a-member" } });
  }

  expect(JSON.parse((await rollcall("snapshot crp/web -o json")).stdout)).toMatchObject({ index: 0, created: false });
  await sandbox.patch(object("v1", "Secret", "db", "web", {}), { stringData: { password: "hunter3" } });
  expect((await rollcall("snapshot crp/web --dry-run")).stdout).toBe(
    "~ Secret web/db\n    data.password\nWould take snapshot 1 of 9 resources: 0 added, 1 changed, 0 removed against snapshot 0.\n",
  );
  const twice = await Promise.all([rollcall("snapshot crp/web"), rollcall("snapshot crp/web")]);
  expect(twice.map(({ stdout }) => stdout)).toEqual(["1\n", "1\n"]);
  expect(await sandbox.list(web.snapshot(0), "kubernetes-fleet.io/is-latest-snapshot=true")).toHaveLength(1);
});

test("a team releases its own placement with only its namespace's permissions", async () => {
  const cart = hub("cart", "team");
  const rbac = "rbac.authorization.k8s.io";
  const rules = [{ apiGroups: ["", "placement.kubernetes-fleet.io"], resources: ["*"], verbs: ["*"] }];
  await sandbox.applyAll([
    object("v1", "ConfigMap", "settings", "team", { data: { a: "1" } }),
    object(`${rbac}/v1`, "Role", "team", "team", { rules }),
    object(`${rbac}/v1`, "RoleBinding", "team", "team", {
      roleRef: { apiGroup: rbac, kind: "Role", name: "team" },
      subjects: [{ apiGroup: rbac, kind: "Group", name: "team" }],
    }),
    ...scheduled(cart),
    cart.strategy(stage("canary"), stage("prod")),
  ]);

  const team = sandbox.kubeconfigFor({ token: sandbox.tokens.team });
  const { code, stdout } = await rollcall("release rp/cart -n team --strategy cart -o json", team);

  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    run: { kind: "StagedUpdateRun", namespace: "team", name: "cart-1" },
    snapshot: { index: 0, resources: 1 },
    warnings: [expect.stringContaining("memberclusters")],
  });
  expect((await sandbox.get(cart.run({}, "cart-1"))).spec).toMatchObject({ resourceSnapshotIndex: "0", state: "Run" });
});

test("of two releases at once over a slow network, only one starts a run", async () => {
  const shop = hub("shop", "slow");
  await sandbox.applyAll([
    object("v1", "ConfigMap", "settings", "slow", { data: { a: "1" } }),
    ...scheduled(shop),
    shop.strategy(stage("canary"), stage("prod")),
  ]);
  expect(await rollcall("snapshot rp/shop -n slow")).toMatchObject({ code: 0 });
  const relay = await startRelay(sandbox.url, { latencyMs: 200 });
  onTestFinished(() => relay.close());
  const slow = sandbox.kubeconfigFor({ token: sandbox.token }, relay.url);

  const both = await Promise.all(
    ["a", "b"].map((name) => rollcall(`release rp/shop -n slow --strategy shop --name ${name}`, slow)),
  );

  expect(both.map(({ code }) => code).sort()).toEqual([0, 2]);
  expect(both.find(({ code }) => code === 2)?.stderr).toMatch(/is starting the run|has not finished/);
  const runs = await sandbox.list(shop.run({}, "a"));
  expect(runs.filter(({ spec }) => spec.placementName === "shop")).toHaveLength(1);
});

test("doctor finds the webhook that refuses envelope-repair, and deletes nothing", async () => {
  const requests: Json[] = [];
  const [cert, key] = [readFileSync(loopback.cert), readFileSync(loopback.key)];
  // As KubeFleet's guard rail, it admits only administrators here.
  const guardRail = createServer({ cert, key }, async (incoming, outgoing) => {
    const { request, ...review }: Json = await json(incoming);
    requests.push(request);
    const response = { uid: request.uid, allowed: request.userInfo.groups.includes("system:masters") };
    outgoing.setHeader("content-type", "application/json").end(JSON.stringify({ ...review, response }));
  });
  await once(guardRail.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void guardRail.close().closeAllConnections());
  const work = envelopeWork("ams", "a", "quota");
  const webhook = {
    name: "guardrail.example.io",
    clientConfig: { url: `https://127.0.0.1:${(guardRail.address() as Json).port}`, caBundle: cert.toString("base64") },
    rules: [{ operations: ["DELETE"], apiGroups: ["*"], apiVersions: ["*"], resources: ["works"] }],
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  await installRoles(sandbox, "envelope-repair");
  await sandbox.applyAll([
    work,
    {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata: { name: "guard-rail" },
      webhooks: [webhook],
    },
  ]);
  const doctor = (kubeconfig?: string) => rollcall("doctor --only envelope-repair --write=envelope-repair", kubeconfig);
  const repairer = sandbox.kubeconfigFor({ token: sandbox.tokens.repairer });

  await expect
    .poll(() => doctor(repairer))
    .toMatchObject({ code: 1, stdout: expect.stringMatching(/webhook guardrail.example.io.*--whitelisted-users/s) });
  expect((await doctor()).stdout).not.toContain("webhook");

  const cluster = createCluster(connectByKubeconfig({ kubeconfig: sandbox.kubeconfig }));
  const parts = createSystems().flatMap(({ parts }) => parts.filter(({ name }) => name === "envelope-repair"));
  const selection = { parts: new Set(["envelope-repair"]), write: new Set(["envelope-repair"]) };
  expect(await checkAdmission(cluster, parts, { selection, namespace: undefined, isDeployed: true })).toMatchObject([
    { level: "warning", message: expect.stringContaining("EKS access entry") },
  ]);
  expect(new Set(requests.map(({ dryRun }) => dryRun))).toEqual(new Set([true]));
  expect(await sandbox.get(work)).toMatchObject({ metadata: { name: "a" } });
});
