// The artifacts of `npm run package` on Node 24, signing in as on EKS. The tests are one story, in order.
import { readFileSync } from "node:fs";
import { ScanCommand } from "@aws-sdk/client-dynamodb";
import { CreateSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { ReceiveMessageCommand, SendMessageCommand } from "@aws-sdk/client-sqs";
import { loadAll } from "js-yaml";
import { afterAll, beforeAll, expect, test } from "vitest";
import { furtherRole } from "../../infra/stack/rbac.ts";
import { decodeItem } from "../../lib/adapters/aws/dynamo-item.ts";
import { readLatest } from "../../lib/engine/journal/read.ts";
import { readLease } from "../../lib/engine/watcher/lease.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { runCli, tempFile } from "../support/cli.ts";
import { controlPlane, releases, tagOf } from "../support/hypershift.ts";
import { crdOf, installCrds, kiln } from "../support/kinds.ts";
import { conditionOf } from "../support/kubefleet.ts";
import { SECRET_KEY } from "../support/moto.ts";
import { edited } from "../support/rollout.ts";
import { sample, samples } from "../support/samples.ts";
import type { Json } from "../support/sandbox.ts";
import { CLUSTER, osls, STACK, type Stack, startStack } from "./support/stack.ts";

const functions = createSystems().map(({ name }) => name);
const parts = createSystems().flatMap((system) => system.parts.map(({ name }) => name));
const KILNS = "kilns.works.example";
const eventOf = (name: string) => JSON.parse(readFileSync(`functions/${name}/event.json`, "utf8"));
const bundle = sample("fleet-status", "Bundle");
const deploymentNamed = (name: string) => edited(sample("fleet-status", "BundleDeployment"), { metadata: { name } });

let stack: Stack;
let watchers: Stack["instances"];
let secondWorker: Stack["instances"][number];

const statusOf = async (object: Json) => (await stack.sandbox.get(object))?.status;
const counted = async () => (await statusOf(bundle)).summary.desiredReady;
const sentSince = (index: number): Json[] =>
  stack.moto.requests
    .slice(index)
    .flatMap(({ input }) => input.Entries ?? [])
    .map(({ MessageBody }) => JSON.parse(MessageBody));

beforeAll(async () => {
  const table = tempFile("releases.json", releases("4.21.0"));
  const rules = tempFile("rules.yaml", "- {apiVersion: works.example/v1, current: status.heat > 900}");
  stack = await startStack({ write: parts.join(), releases: table, registry: "false", kinds: KILNS, rules });
  await installCrds(
    stack.sandbox,
    [kiln(""), ...samples("verdicts")].map((object) => crdOf(object)),
  );
  await stack.sandbox.applyAll([...loadAll(furtherRole([KILNS])), kiln("north", { heat: 1000 })]);
  await stack.sandbox.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
  await stack.sandbox.applyAll(functions.flatMap(samples));
  for (const name of functions) await stack.startWorker(name);
  secondWorker = await stack.startWorker("fleet-status");
  watchers = [await stack.startWatcher(), await stack.startWatcher()];
});
afterAll(() => stack?.stop());

test("every function brings its objects up to date", async () => {
  await expect.poll(() => statusOf(sample("fleet-status", "GitRepo"))).toMatchObject({ summary: { notReady: 1 } });
  await expect
    .poll(() => statusOf(sample("fleet-status", "ClusterGroup")))
    .toMatchObject({ summary: { desiredReady: 2 } });
  for (const [name, kind, type] of [
    ["update-run", "ClusterStagedUpdateRun", "Progressing"],
    ["placement-status", "ClusterResourcePlacement", "ClusterResourcePlacementScheduled"],
    ["rollout-gate", "Deployment", "RolloutSettled"],
  ]) {
    await expect.poll(async () => conditionOf(await statusOf(sample(name, kind)), type)).toBeDefined();
  }
  await expect.poll(() => stack.sandbox.get(sample("placement-status", "Work"))).toBeUndefined();
  await expect
    .poll(async () => [...(await readLatest(stack.store)).values()].map(({ kind, state }) => `${kind} ${state}`))
    .toEqual(expect.arrayContaining(["Kustomization SourceFailed", "Kiln Current"]));

  // Only the packaged releases file knows this tag.
  await stack.sandbox.patch(controlPlane("blue", ""), { spec: { releaseImage: tagOf("4.21.0") } });
  await expect
    .poll(async () =>
      (await statusOf(sample("control-plane-version", "HostedCluster")))?.controlPlaneVersion?.history.map(
        (entry) => entry.version,
      ),
    )
    .toEqual(["4.21.0", "4.20.2", "4.20.1"]);
});

test("when the active watcher is killed, its successor resumes from the cursor and sees a deletion made in between", async () => {
  const { metadata } = await stack.sandbox.apply(deploymentNamed("doomed"));
  await expect.poll(counted).toBe(2);
  const cursor = async () =>
    Number((await readLease(stack.store))?.positions["fleet-status"]?.cursors["BundleDeployment.fleet.cattle.io"]);
  await expect.poll(cursor).toBeGreaterThanOrEqual(Number(metadata.resourceVersion));

  const { holder } = await readLease(stack.store);
  await watchers.find((watcher) => holder.startsWith(watcher.holder)).kill();
  const mark = stack.moto.requests.length;
  await stack.sandbox.delete(deploymentNamed("doomed"));

  await expect.poll(counted).toBe(1);
  // A message that was still queued may have found the deletion first.
  const forBundle = () => sentSince(mark).filter(({ target }) => target.kind === "Bundle");
  await expect.poll(() => forBundle()[0]?.changed).toContainEqual(expect.objectContaining({ name: "doomed" }));
  expect(forBundle().filter(({ rebuild }) => rebuild)).toEqual([]);
});

test("runs that reach their timeout hand over with no event lost, and no rebuild", async () => {
  // The emulator can hand one group to two workers at once, and the one that loses rightly asks for a rebuild.
  await secondWorker.kill();
  await expect.poll(() => stack.store.query("timers", "fleet-status/")).toEqual([]);
  for (const watcher of watchers) await watcher.kill();
  const mark = stack.moto.requests.length;
  watchers = [await stack.startWatcher(8_000), await stack.startWatcher(8_000)];
  const terms = () => watchers.flatMap((watcher) => watcher.invocations).filter(({ result }) => result?.watched).length;

  const names: string[] = [];
  const changeAndCount = async () => {
    names.push((await stack.sandbox.apply(deploymentNamed(`steady-${names.length}`))).metadata.name);
    return terms();
  };
  await expect.poll(changeAndCount, { interval: 500, timeout: 180_000 }).toBeGreaterThanOrEqual(3);

  await expect.poll(counted).toBe(names.length + 1);
  const forBundle = sentSince(mark).filter(({ target }) => target.kind === "Bundle");
  // A pass that fails is also followed by a rebuild, so the warnings tell the two causes apart.
  const warnings = stack.instances.flatMap((instance) => instance.lines()).filter(({ level }) => level === "WARN");
  expect(
    forBundle.filter(({ rebuild }) => rebuild),
    warnings.map(({ message }) => message).join("\n"),
  ).toEqual([]);
  expect(forBundle.flatMap(({ changed }) => changed.map(({ name }) => name))).toEqual(expect.arrayContaining(names));
});

test("a malformed message ends in the dead-letter queue, and other groups go on", async () => {
  const poison = { MessageBody: "{not json", MessageGroupId: "poison", MessageDeduplicationId: "poison" };
  await stack.moto.sqs.send(new SendMessageCommand({ QueueUrl: await stack.urlOf("fleet-status"), ...poison }));
  const before = await counted();
  await stack.sandbox.delete(deploymentNamed("steady-0"));

  await expect.poll(counted).toBe(before - 1);
  const receive = new ReceiveMessageCommand({ QueueUrl: await stack.urlOf("fleet-status-dead") });
  await expect.poll(async () => (await stack.moto.sqs.send(receive)).Messages?.[0]?.Body).toBe("{not json");
  const lines = stack.instances.flatMap((instance) => instance.lines());
  expect(lines).toContainEqual(expect.objectContaining({ level: "ERROR", event: "malformed-message" }));
  expect(lines).toContainEqual(expect.objectContaining({ MalformedMessages: 1, service: STACK }));
  expect(lines).toContainEqual(expect.objectContaining({ Heartbeats: 1, service: STACK }));
  expect(
    lines
      .filter(({ level }) => level === "WARN")
      .map(({ message }) => message)
      .join("\n"),
  ).not.toMatch(/: 40[13] /);
});

test("another cluster's watcher is refused the stack's queues", async () => {
  const options = { kubeconfig: stack.sandbox.kubeconfig, env: stack.moto.env("WatcherRole") };
  expect(await runCli(["watch", "--table", STACK, "--cluster-name", "other"], options)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`serves cluster ${CLUSTER}, not other`),
  });
});

test("a warm function reuses its connections and its sign-in", async () => {
  for (const instance of stack.instances) await instance.kill();
  const gate = await stack.launch("rollout-gate");
  const opened = () => ({ ...stack.eks.counts, toAws: stack.moto.connectionsOf("RolloutGateRole") });
  await gate.invoke(eventOf("rollout-gate"));
  const cold = opened();

  for (let count = 0; count < 10; count++)
    expect(await gate.invoke(eventOf("rollout-gate"))).toEqual({ batchItemFailures: [] });

  expect(opened()).toEqual(cold);
});

test("each request so far is one that its caller's role allows", () => {
  const made = stack.moto.requests.map(({ caller, action, input }) => {
    const resource = input.TableName ?? input.QueueName ?? input.QueueUrl.split("/").at(-1);
    return `${caller} ${action.replace("Batch", "")} ${resource}`;
  });
  const nameOf = (arn: Json) =>
    arn["Fn::Sub"]?.split("/").at(-1) ?? stack.resources[arn["Fn::GetAtt"][0]].Properties.QueueName;
  const allowed = Object.entries<Json>(stack.resources).flatMap(([role, { Properties }]) =>
    (Properties?.Policies?.[0].PolicyDocument.Statement ?? []).flatMap(({ Action, Resource }) =>
      Action.flatMap((action) => Resource.map((arn) => `${role} ${action} ${nameOf(arn)}`)),
    ),
  );
  expect(made).toContain(`WatcherRole sqs:SendMessage ${STACK}-update-run.fifo`);
  expect([...new Set(made)].filter((request) => !allowed.includes(request))).toEqual([]);
});

let invokedOutput = "";
test.each([...functions, "watcher"])(
  "osls invoke local runs %s, with a kubeconfig from Secrets Manager",
  async (name) => {
    const kubeconfigSecret = `kubeconfig/${name}`;
    const SecretString = readFileSync(stack.sandbox.kubeconfig, "utf8");
    await new SecretsManagerClient(stack.moto.config).send(
      new CreateSecretCommand({ Name: kubeconfigSecret, SecretString }),
    );
    const args = ["invoke", "local", "--function", name, "--path", `functions/${name}/event.json`];
    const parameters = {
      cluster: `${CLUSTER}-2`,
      kubeconfigSecret,
      registry: "false",
      releases: tempFile("r.json", releases("4.21.0")),
    };

    const { stdout, stderr } = await osls(stack.moto, args, parameters);

    invokedOutput += stdout + stderr;
    const result = JSON.parse(stdout.slice(stdout.lastIndexOf("{\n")));
    expect(result).toEqual(name === "watcher" ? { watched: true } : { batchItemFailures: [] });
    expect(stdout).not.toMatch(/"(failed|watch-failed)"/);
    expect(stack.moto.requests).toContainEqual(expect.objectContaining({ input: { SecretId: kubeconfigSecret } }));
  },
);

test("no credential has reached a log, a message or the table", async () => {
  const { Items } = await stack.moto.dynamo.send(new ScanCommand({ TableName: STACK }));
  const stored = Items.map((item) => decodeItem({ partition: "", id: "" }, item));
  const written = JSON.stringify([
    stored,
    stack.moto.requests.map(({ input }) => input),
    stack.instances.map(({ output }) => output),
    invokedOutput,
  ]);
  expect(written).toContain("fleet-default/apps-web");
  for (const secret of ["k8s-aws-v1", SECRET_KEY, stack.sandbox.token])
    expect(written.includes(secret), secret).toBe(false);
});
