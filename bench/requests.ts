// What the packaged stack asks of the API server, SQS and DynamoDB, and what a month of that would cost.
// Usage: npm run bench requests [-- CLUSTERS...]
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { GetQueueAttributesCommand } from "@aws-sdk/client-sqs";
import pLimit from "p-limit";
import { refOf } from "../lib/core/objects.ts";
import { timestamp } from "../lib/core/values.ts";
import { setRecheck } from "../lib/engine/state/timers.ts";
import { STACK, startStack } from "../test/aws/support/stack.ts";
import { tempFile } from "../test/support/cli.ts";
import { startDynalite } from "../test/support/dynalite.ts";
import { readiness, seed, workspace } from "../test/support/live-fleet.ts";
import type { AwsRequest } from "../test/support/moto.ts";
import { crdFiles, type Json } from "../test/support/sandbox.ts";
import { idleHour, type Measured, printCosts, sum, type Usage } from "./cost.ts";
import { cpuSeconds, figure, peakMiB, printTable } from "./rig.ts";

const BUNDLES = 5;
const RESOURCES = 10;
const SAMPLES = 4;
const QUIET_MINUTES = 2;
const STILL_MS = 4_000;
const TIMEOUT_MS = 20 * 60_000;
const LEASE = { partition: "watcher", id: "lease" };

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000];
const fleet = workspace("fleet-default");

const total = <T>(items: T[], value: (item: T) => number) => items.reduce((all, item) => all + value(item), 0);
const bytesOf = (item: Json = {}) =>
  total(
    Object.entries<Json>(item),
    ([name, { S, N, B }]) => name.length + (B ? Buffer.byteLength(B, "base64") : (S ?? N).length),
  );
const units = (items: Json[], size: number) => Math.max(1, Math.ceil(total(items, bytesOf) / size));

async function measure(clusters: number): Promise<Measured> {
  const auditLog = tempFile("audit.log", "");
  const rules = [{ level: "Metadata", users: ["WatcherRole", "FleetStatusRole"] }];
  const policy = {
    apiVersion: "audit.k8s.io/v1",
    kind: "Policy",
    omitStages: ["ResponseStarted", "ResponseComplete"],
    rules,
  };
  const apiServerFlags = [`--audit-log-path=${auditLog}`, `--audit-policy-file=${tempFile("policy.json", policy)}`];
  // The resync is set off by hand, so that it falls into no other count. No agent may fall silent meanwhile.
  const parameters = {
    write: "bundle,gitrepo,helmop,cluster,cluster-group",
    resyncMinutes: "0",
    silentAfterMinutes: "600",
  };
  const dynalite = await startDynalite(STACK);
  const stack = await startStack(parameters, {
    crds: crdFiles("fleet"),
    apiServerFlags,
    dynamoEndpoint: dynalite.endpoint,
  });
  const { sandbox, moto, store } = stack;
  try {
    const objects = fleet
      .all(clusters, BUNDLES)
      .map((object) =>
        object.kind === "BundleDeployment"
          ? fleet.deployment(object.metadata.name, object.metadata.labels["fleet.cattle.io/cluster"], {}, RESOURCES)
          : object,
      );
    console.error(`${clusters} clusters: seeding`);
    await seed(sandbox, objects);
    const worker = await stack.startWorker("fleet-status");
    const attributes = new GetQueueAttributesCommand({
      QueueUrl: await stack.urlOf("fleet-status"),
      AttributeNames: ["All"],
    });

    /** Resolves once nothing is queued, in work or on a timer, and nothing has been for a while. */
    async function untilStill(): Promise<void> {
      const activity = () => moto.requests.findLastIndex((request) => !isBackground(request));
      for (let before = -2, deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(STILL_MS)) {
        const { Attributes: queue } = await moto.sqs.send(attributes);
        const waiting =
          Number(queue?.ApproximateNumberOfMessages) + Number(queue?.ApproximateNumberOfMessagesNotVisible);
        if (waiting + (await store.query("timers")).length === 0 && activity() === before) return;
        before = activity();
      }
      throw new Error("The stack never came to rest");
    }

    async function untilReady(count: number): Promise<void> {
      for (
        const deadline = Date.now() + TIMEOUT_MS;
        (await sandbox.get(fleet.group())).status?.summary?.ready !== count;
        await sleep(1000)
      ) {
        if (Date.now() > deadline) throw new Error("Status never came right");
      }
    }

    /** The watcher's lease, timers, watches and discovery go on whatever happens, so only a quiet minute counts them. */
    async function count(name: string, work: () => Promise<unknown>, background = false): Promise<Usage> {
      console.error(`${clusters} clusters: ${name}`);
      const audited = () => readFileSync(auditLog, "utf8").split("\n").slice(0, -1);
      const gauges = () => [
        audited().length,
        moto.requests.length,
        stack.eks.traffic.bytes,
        cpuSeconds(worker.pid),
        total(stack.instances, ({ output }) => output.length),
      ];
      const before = gauges();
      const invocations = worker.invocations.length;
      await work();
      if (!background) await untilStill();
      const [, , apiBytes, cpu, logBytes] = gauges().map((value, index) => value - before[index]);
      const api = audited()
        .slice(before[0])
        .map((line) => JSON.parse(line));
      const aws = moto.requests.slice(before[1]).filter((request) => background || !isBackground(request));
      const calls = (pattern: RegExp) => aws.filter(({ action }) => pattern.test(action));
      const [sends, reads, writes] = [/SendMessage/, /GetItem|Query/, /PutItem|DeleteItem/].map(calls);
      return {
        api: api.filter(({ user, verb }) => background || user.username !== "WatcherRole" || verb === "list").length,
        apiBytes,
        messages: total(sends, ({ input }) => input.Entries.length),
        sends: sends.length,
        batches: worker.invocations.length - invocations,
        reads: reads.length,
        writes: writes.length,
        readUnits: total(reads, ({ output }) => units(output?.Items ?? [output?.Item], 4096)),
        writeUnits: total(writes, ({ input }) => units([input.Item], 1024)),
        cpuMs: cpu * 1000,
        logBytes,
      };
    }

    async function mean(name: string, work: (sample: number) => Promise<unknown>): Promise<Usage> {
      const samples: Usage[] = [];
      for (let sample = 0; sample < SAMPLES; sample++) samples.push(await count(name, () => work(sample)));
      return sum(...samples.map((usage): [number, Usage] => [1 / SAMPLES, usage]));
    }

    let watcher = await stack.startWatcher();
    /** Replaces the watcher, as at the end of a shift. */
    async function relieve(position: Json = {}): Promise<void> {
      await watcher.kill();
      const lease: Json = (await store.get(LEASE))?.value;
      Object.assign(lease.positions["fleet-status"], position);
      await store.put(LEASE, { ...lease, released: true });
      watcher = await stack.startWatcher();
      while (!watcher.output.includes("targets for bundle")) await sleep(200);
    }

    const all = clusters * BUNDLES;
    await count("first rebuild", () => untilReady(all));
    const deployments = objects.filter(({ kind }) => kind === "BundleDeployment");
    const limit = pLimit(8);
    async function setReady(some: Json[], ready: boolean): Promise<void> {
      await Promise.all(some.map((object) => limit(() => sandbox.patch(object, readiness(ready, RESOURCES)))));
      await untilReady(ready ? all : all - some.length);
    }

    const change = await mean("one change", (sample) => setReady([deployments[sample >> 1]], sample % 2 === 1));
    const checkIn = await mean("check-in", (sample) =>
      sandbox.patch(fleet.cluster(`c${sample}`), { status: { agent: { lastSeen: timestamp(Date.now()) } } }),
    );
    const rollout = await count("rollout", async () => {
      for (const ready of [false, true]) await setReady(deployments.slice(0, clusters), ready);
    });
    const memory = `watcher ${figure(peakMiB(watcher.pid))} MiB`;
    const resync = async (): Promise<void> => {
      const mark = moto.requests.length;
      await relieve({ resyncAt: 0 });
      while (moto.requests.slice(mark).every(({ action }) => !action.includes("SendMessage"))) await sleep(200);
    };
    // The first one after a rollout also rewrites ledgers, which an idle hub's does not.
    await count("first resync", resync);
    const both = await count("resync", resync);
    const handover = await count("handover", relieve);
    // These follow a handover, so that the next one falls into none of them.
    await sleep(15_000);
    const quiet = await count("quiet", () => sleep(QUIET_MINUTES * 60_000), true);
    const recheck = await mean("recheck", async (sample) => {
      const target = refOf(fleet.cluster(`c${sample}`));
      await setRecheck(store, { system: "fleet-status", target, at: Date.now(), rebuild: false });
      await sleep(3 * STILL_MS);
    });
    const busyMinute = await count("busy", () => sleep(60_000), true);
    const measured = {
      change,
      checkIn,
      recheck,
      rollout,
      handover,
      busyMinute,
      quietMinute: sum([1 / QUIET_MINUTES, quiet]),
      resync: sum([1, both], [-1, handover]),
      resourceTypes: Object.values<Json>(stack.resources).map(({ Type }) => Type),
    };

    const row = (
      name: string,
      { api, apiBytes, messages, sends, batches, reads, writes, readUnits, writeUnits, cpuMs }: Usage,
    ) => [
      name,
      ...[api, apiBytes / 1000, messages, sends, batches, reads, writes, readUnits, writeUnits, cpuMs].map(figure),
    ];
    printTable(
      [
        `${figure(clusters)} clusters`,
        "API requests",
        "API kB",
        "SQS messages",
        "SQS sends",
        "Invocations",
        "DynamoDB reads",
        "writes",
        "read units",
        "write units",
        "Function CPU ms",
      ],
      [
        row("One change", change),
        row("An agent's check-in", checkIn),
        row("A check on its silence", recheck),
        row("A rollout to all", rollout),
        row("A busy minute", busyMinute),
        row("A quiet minute", measured.quietMinute),
        row("A handover", handover),
        row("A resync", measured.resync),
        row("An idle hour", idleHour(measured)),
      ],
    );
    const longest = worker.invocations.reduce((most, { ms }) => Math.max(most, ms), 0);
    const failures = worker.lines().filter(({ event }) => event === "failed").length;
    console.log(
      `Peak memory: ${memory}, function ${figure(peakMiB(worker.pid))} MiB. Longest invocation ${figure(longest / 1000)} s; ${failures} failed passes.\n`,
    );
    return measured;
  } finally {
    await stack.stop();
    await dynalite.stop();
  }
}

/** The watcher's lease and census, and its polls for timers and for the journal's marks. */
function isBackground({ caller, action, input }: AwsRequest): boolean {
  if (caller !== "WatcherRole" || !action.startsWith("dynamodb:")) return false;
  const { pk = input.ExpressionAttributeValues[":pk"] } = input.Key ?? input.Item ?? {};
  const [, partition] = JSON.parse(pk.S);
  return (
    ["watcher", "journal/sink"].includes(partition) ||
    (action === "dynamodb:Query" && /^(timers|journal\/(marks|unsent))/.test(partition))
  );
}

const results: [number, Measured][] = [];
for (const clusters of sizes) results.push([clusters, await measure(clusters)]);

printCosts(results);
