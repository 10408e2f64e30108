// The packaged stack's journal: entries in DynamoDB, events through SNS, and the fleet's health as embedded metrics.
import { CreateSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { CreateTopicCommand, SNSClient, SubscribeCommand } from "@aws-sdk/client-sns";
import { CreateQueueCommand, ReceiveMessageCommand } from "@aws-sdk/client-sqs";
import { CloudEvent } from "cloudevents";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { openSink } from "../../lib/adapters/notify/sink.ts";
import { stackSink } from "../../lib/adapters/notify/stack-sink.ts";
import { readEntries } from "../../lib/engine/journal/read.ts";
import { applied, fleet, healthyFleet } from "../support/journal.ts";
import { seed } from "../support/live-fleet.ts";
import { REGION } from "../support/moto.ts";
import { startReceiver } from "../support/receivers.ts";
import { crdFiles, type Json } from "../support/sandbox.ts";
import { startWebhook } from "../support/webhook.ts";
import { CLUSTER, STACK, type Stack, startStack } from "./support/stack.ts";

const arnOf = (service: string, name: string) => `arn:aws:${service}:${REGION}:123456789012:${name}`;
const TOPIC = arnOf("sns", "fleet.fifo");
const b0 = { group: "fleet.cattle.io", kind: "Bundle", namespace: "fleet-default", name: "b0" };
const { signal } = new AbortController();

let stack: Stack;
let watcher: Stack["instances"][number];
let pages: string;
let QueueUrl: string;

/** Makes a topic, and resolves to the URL of a queue that gets its messages. */
async function subscribeTo(Name: string, Attributes: Json = {}): Promise<string> {
  const isFifo = Name.endsWith(".fifo");
  const sns = new SNSClient(stack.moto.config);
  const { TopicArn } = await sns.send(
    new CreateTopicCommand({ Name, Attributes: isFifo ? { FifoTopic: "true" } : {} }),
  );
  const queue = new CreateQueueCommand({ QueueName: Name, Attributes: isFifo ? { FifoQueue: "true" } : {} });
  const { QueueUrl } = await stack.moto.sqs.send(queue);
  const subscription = { Protocol: "sqs", Endpoint: arnOf("sqs", Name) };
  await sns.send(
    new SubscribeCommand({ TopicArn, ...subscription, Attributes: { RawMessageDelivery: "true", ...Attributes } }),
  );
  return QueueUrl;
}

async function eventsIn(QueueUrl: string): Promise<Json[]> {
  const receive = new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, VisibilityTimeout: 0 });
  return ((await stack.moto.sqs.send(receive)).Messages ?? []).map(({ Body }) => JSON.parse(Body));
}

function reachMotoFromHere(): void {
  for (const [name, value] of Object.entries(stack.moto.env())) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

beforeAll(async () => {
  const alert = `slack=${arnOf("secretsmanager", "secret:slack")},cloudevents=${arnOf("sns", "pages.fifo")}`;
  const alerts = { alert, alertAfterMinutes: "0.01", link: "https://page.example" };
  const parameters = { only: "bundle", notify: TOPIC, notifySecret: "signing", fleetAlarmMinutes: "15", ...alerts };
  stack = await startStack(parameters, { crds: crdFiles("fleet") });
  const secret = new CreateSecretCommand({ Name: "signing", SecretString: "whsec_c2VjcmV0" });
  await new SecretsManagerClient(stack.moto.config).send(secret);
  QueueUrl = await subscribeTo("fleet.fifo");
  pages = await subscribeTo("pages.fifo");
  await seed(stack.sandbox, healthyFleet());
  await stack.startWorker("fleet-status");
  watcher = await stack.startWatcher();
});
afterAll(() => stack?.stop());

test("an observing stack journals a fault, and publishes it once SNS is back", async () => {
  const healths = async () => (await readEntries(stack.store, b0)).map(({ health }) => health);
  await expect.poll(healths).toEqual(["ready"]);
  stack.moto.down.add("sns");
  await stack.sandbox.patch(fleet.deployment("b0", "c0"), applied("the chart is broken"));
  await expect.poll(healths).toEqual(["failed", "ready"]);
  await expect.poll(() => watcher.output).toContain("Cannot publish to SNS topic fleet.fifo");
  stack.moto.down.clear();

  const [entry] = await readEntries(stack.store, b0);
  await expect.poll(() => eventsIn(QueueUrl)).toMatchObject([{ id: entry.id, source: CLUSTER, data: entry }]);
  expect(new CloudEvent((await eventsIn(QueueUrl))[0]).validate()).toBe(true);
});

test("the watcher opens an incident, and keeps it for Slack until the secret with its URL is there", async () => {
  const data = { severity: "warning", hub: CLUSTER, link: expect.stringContaining("https://page.example/#incident=") };
  await expect.poll(() => eventsIn(pages)).toMatchObject([{ type: "kube-rollcall.incident.opened", data }]);
  await expect.poll(() => watcher.output).toMatch(/will be sent again: Cannot read secret \S+:slack/);
  const slack = await startReceiver("slack");
  const secret = new CreateSecretCommand({ Name: "slack", SecretString: `${slack.setting.replace("slack=", "")}\n` });
  await new SecretsManagerClient(stack.moto.config).send(secret);
  await expect.poll(() => slack.taken).toMatchObject([{ text: expect.stringMatching(/^Warning: Cluster c0 /) }]);
  expect(watcher.output).not.toContain("hushhush");
});

test("the alarm and the dashboard show metrics that the watcher really publishes", async () => {
  const published = (metric: string) => watcher.lines().filter((line) => line._aws && metric in line);
  await expect
    .poll(() => published("FailedObjects").at(-1), { timeout: 120_000 })
    .toMatchObject({ FailedObjects: 1, ReadyObjects: 1 });
  const dimensionsOf = (line: Json) => line._aws.CloudWatchMetrics[0].Dimensions;
  const byKind = published("Objects").find(({ health }) => health === "failed");
  expect([byKind, dimensionsOf(byKind)]).toMatchObject([
    { Objects: 1, kind: "Bundle" },
    [["service", "kind", "health"]],
  ]);
  expect(dimensionsOf(published("FailedObjects")[0])).toEqual([["service"]]);

  const { FleetFailingAlarm, EventsUnsentAlarm, Dashboard } = stack.resources;
  const Dimensions = [{ Name: "service", Value: STACK }];
  expect(FleetFailingAlarm.Properties).toMatchObject({ MetricName: "FailedObjects", Dimensions, EvaluationPeriods: 3 });
  const [byHealth, , unsent] = JSON.parse(Dashboard.Properties.DashboardBody["Fn::Sub"]).widgets;
  const graphed = [...byHealth.properties.metrics, ...unsent.properties.metrics].map(([, metric]) => metric);
  for (const metric of [...graphed, EventsUnsentAlarm.Properties.MetricName]) expect(published(metric)).not.toEqual([]);
});

test("only the watcher may publish and read the signing secret", () => {
  const may = (role: string) => JSON.stringify(stack.resources[role].Properties.Policies);
  expect(may("WatcherRole")).toContain(`"Action":["sns:Publish"],"Resource":["${TOPIC}"]`);
  expect(may("WatcherRole")).toContain("secret:signing-??????");
  expect(may("FleetStatusRole")).not.toMatch(/sns:|signing/);
});

test("a standard topic's subscription can filter by health", async () => {
  reachMotoFromHere();
  const queue = await subscribeTo("plain", { FilterPolicy: JSON.stringify({ health: ["failed"] }) });
  const sink = await openSink(arnOf("sns", "plain"));
  for (const entry of await readEntries(stack.store, b0)) await sink.send(entry, signal);

  expect(await eventsIn(queue)).toMatchObject([{ data: { health: "failed" } }]);
});

test("a webhook's URL and signing secret can come from Secrets Manager", async () => {
  reachMotoFromHere();
  const [hook, [entry]] = [await startWebhook(), await readEntries(stack.store, b0)];
  const secrets = new SecretsManagerClient(stack.moto.config);
  const { ARN } = await secrets.send(new CreateSecretCommand({ Name: "url", SecretString: `${hook.url}/hush` }));

  await expect(stackSink(ARN, "absent").send(entry, signal)).rejects.toThrow(/Cannot read secret absent/);
  await stackSink(ARN, "signing").send(entry, signal);

  const [{ path, body, headers }] = hook.requests;
  expect([path, new Webhook("whsec_c2VjcmV0").verify(body, headers)]).toMatchObject(["/hush", { id: entry.id }]);
});
