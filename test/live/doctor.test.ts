// `doctor` on a real API server and dynalite. SQS is a stand-in that only answers the two calls which doctor makes.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { loadAll } from "js-yaml";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createDynamoStore } from "../../lib/adapters/aws/dynamo-store.ts";
import { systemClock } from "../../lib/engine/clock.ts";
import { recordTrouble } from "../../lib/engine/state/trouble.ts";
import { Lease } from "../../lib/engine/watcher/lease.ts";
import { type CliOptions, runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { startDynalite } from "../support/dynalite.ts";
import { seed, untilTrue, workspace } from "../support/live-fleet.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet"), users: { reader: ["rollcall:read:bundle"] } });
const fleet = workspace("ws");
beforeAll(() => seed(sandbox, fleet.all(1, 2)));

/** `lines` has one for each finding, as `area level: message → remedy`. */
async function doctor(flags: string, options: CliOptions = {}) {
  const args = `doctor -o json ${flags}`.trim().split(" ");
  const { code, stdout } = await runCli(args, { kubeconfig: sandbox.kubeconfig, ...options });
  const { findings } = JSON.parse(stdout);
  expect(findings.filter(({ level, remedy }) => level !== "ok" && !remedy)).toEqual([]);
  return { code, lines: findings.map((it) => `${it.area} ${it.level}: ${it.message} → ${it.remedy}`).join("\n") };
}

test("a sound cluster passes, and a system that it lacks is a problem only when asked for", async () => {
  const { code, stdout } = await runCli(["doctor"], { kubeconfig: sandbox.kubeconfig });
  expect(stdout).toMatch(/^connection\n {2}✓ Context .* reaches Kubernetes v1\.\d+.* as admin\./);
  expect(stdout).toContain("- control-plane-version cannot run: the CRD hostedcontrolplanes.hypershift.openshift.io");
  expect(stdout).toContain("0 problems, 0 warnings.");
  expect(code).toBe(0);
  expect(await doctor("--only update-run")).toMatchObject({ code: 1, lines: expect.stringContaining("crds problem") });
});

test("credentials that the server refuses are the only finding", async () => {
  const result = await doctor("", { kubeconfig: sandbox.kubeconfigFor({ token: "wrong" }) });
  expect(result).toEqual({ code: 2, lines: expect.stringMatching(/^connection problem: .*401.* → Sign in again.*$/) });
});

test("the role that it names is the one that cures a missing permission", async () => {
  const options = { kubeconfig: sandbox.kubeconfigFor({ token: sandbox.tokens.reader }) };
  const refused = await doctor("--only bundle", options);
  expect(refused.code).toBe(1);
  expect(refused.lines).toContain("permissions problem: bundle may not get/list/watch bundles.fleet.cattle.io");
  await sandbox.applyAll(loadAll(readFileSync(refused.lines.match(/infra\/rbac\S+/)[0], "utf8")));

  await expect.poll(async () => (await doctor("--only bundle", options)).lines).toContain("may observe, but not write");
  expect(await doctor("--only bundle --write", options)).toEqual({
    code: 1,
    lines: expect.stringMatching(/may not patch bundles.fleet.cattle.io\/status.*infra\/rbac\/write\/bundle.yaml/),
  });
});

test("it sees a running watcher, and takes Rollcall's own writes for nobody else's", async () => {
  const home = tempFolder();
  const running = spawnCli(["run", "--write"], { kubeconfig: sandbox.kubeconfig, home });
  await untilTrue(sandbox);
  expect((await doctor("", { home })).lines).toMatch(/writers ok[\s\S]*watcher ok: The last heartbeat/);
  await running.stop();
  expect((await doctor("", { home })).lines).toMatch(/watcher note: The last watcher, .*, stopped/);
});

test("it names who else has written our fields, and not who writes beside them", async () => {
  await sandbox.patch(fleet.bundle("b0"), { status: { summary: { ready: 9 } } }, "fleetcontroller");
  await sandbox.patch(fleet.bundle("b1"), { status: { maxUnavailable: 1 } }, "targeting");
  const { lines } = await doctor("");
  expect(lines).toMatch(/writers note: fleetcontroller wrote summary of 1 Bundle, last at 2/);
  expect(lines).not.toContain("targeting");
  expect((await doctor("-n elsewhere")).lines).not.toContain("fleetcontroller");
});

test("it finds CRDs that are too old to hold the field, or serve another version", async () => {
  const crd = (kind: string, name: string) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${kind.toLowerCase()}s.hypershift.openshift.io` },
    spec: {
      group: "hypershift.openshift.io",
      scope: "Namespaced",
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: [{ name, served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema } }],
    },
  });
  const status = { type: "object", properties: { ready: { type: "boolean" } } };
  const openAPIV3Schema = { type: "object", properties: { status } };
  const install = (...crds) => sandbox.installCrds(crds.map((item) => tempFile("crd.json", item)));
  await install(
    crd("HostedControlPlane", "v1beta1"),
    crd("HostedCluster", "v1beta1"),
    crd("ControlPlaneComponent", "v1alpha1"),
  );
  const { code, lines } = await doctor("");
  expect(lines).toContain("CRD controlplanecomponents.hypershift.openshift.io serves v1alpha1, but not v1beta1.");
  expect(lines).toContain("CRD hostedcontrolplanes.hypershift.openshift.io lacks status.controlPlaneVersion");
  expect(code).toBe(1);
});

describe("a deployment", () => {
  async function deployed(queues: Record<string, object>) {
    const dynamo = await startDynalite("prod");
    const sqs = createServer(async (request, response) => {
      const { QueueName, QueueUrl } = await json(request);
      const Attributes = queues[QueueName ?? QueueUrl.split("/").at(-1)];
      const reply = Attributes ? { QueueUrl: `${url}/1/${QueueName}`, Attributes } : { __type: "QueueDoesNotExist" };
      response.writeHead(Attributes ? 200 : 400).end(JSON.stringify(reply));
    });
    await once(sqs.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${sqs.address().port}`;
    onTestFinished(() => Promise.all([dynamo.stop(), sqs.close()]));
    const env = {
      AWS_ENDPOINT_URL_DYNAMODB: dynamo.endpoint,
      AWS_ENDPOINT_URL_SQS: url,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
    };
    return {
      store: createDynamoStore({ client: dynamo.client, table: "prod", clusterName: "hub" }),
      examine: async (table = "prod") =>
        (await doctor(`--only gitrepo,rollout-gate --table ${table} --cluster-name hub`, { env })).lines,
    };
  }

  test("has its table and queues checked", async () => {
    const { examine } = await deployed({
      "prod-fleet-status.fifo": { ApproximateNumberOfMessages: "50000", RedrivePolicy: "{}" },
      "prod-fleet-status-dead.fifo": { ApproximateNumberOfMessages: "2" },
    });
    const lines = await examine();
    expect(lines).toContain("store warning: DynamoDB table prod never expires old checkpoints");
    expect(lines).toContain("queues warning: prod-fleet-status.fifo has 50000 messages waiting");
    expect(lines).toContain("queues problem: prod-fleet-status-dead.fifo holds 2 dead letters");
    expect(lines).toMatch(/queues problem: Cannot find SQS queue prod-rollout-gate.fifo.* → Check its name/);
    expect(lines).toContain("watcher problem: No watcher has ever run");
    expect(await examine("other")).toMatch(/store problem: Cannot describe DynamoDB table other.* → Check its name/);
  });

  test("has its silent watcher named, and the targets that fail, yield or shed detail", async () => {
    const { store, examine } = await deployed({});
    const now = Date.now();
    await new Lease({ store, clock: { ...systemClock, now: () => now - 2 * 3_600_000 }, holder: "pod-1" }).acquire();
    const subject = (name) => ({
      system: "fleet-status",
      target: { group: "fleet.cattle.io", kind: "GitRepo", namespace: "ws", name },
    });
    const yielded = { until: now + 3_600_000, manager: "gitjob", part: "gitrepo", object: "GitRepo ws/contested" };
    await recordTrouble(store, subject("broken"), { failing: { failures: 3, since: now, message: "no luck" } }, now);
    await recordTrouble(store, subject("contested"), { wrote: { key: { yielded } } }, now);
    await recordTrouble(store, { ...subject("huge"), shed: "resources" }, {}, now);
    const lines = await examine();
    expect(lines).toContain("watcher problem: The last watcher, pod-1, fell silent 2h ago.");
    expect(lines).toMatch(/targets problem: GitRepo ws\/broken: failing since .*: no luck/);
    expect(lines).toContain("targets problem: gitrepo has yielded to gitjob on GitRepo ws/contested");
    expect(lines).toContain("targets warning: GitRepo ws/huge: too large for the API server");
  });
});
