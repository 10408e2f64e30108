// The packaged stack on moto and a real API server, with processes in the place of Lambda.
import { execFile, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ChangeMessageVisibilityCommand, DeleteMessageBatchCommand, ReceiveMessageCommand } from "@aws-sdk/client-sqs";
import { loadAll } from "js-yaml";
import { createDynamoStore } from "../../../lib/adapters/aws/dynamo-store.ts";
import { queueUrl } from "../../../lib/adapters/aws/sqs-queue.ts";
import type { SandboxOptions } from "../../../lib/sandbox/index.ts";
import { tempFolder } from "../../support/cli.ts";
import { emulatorPrograms, type Moto, startMoto } from "../../support/moto.ts";
import { type Json, startTestSandbox, type TestSandbox } from "../../support/sandbox.ts";
import { startEks } from "./eks.ts";

export const STACK = "rollcall-prod";
export const CLUSTER = "hub";

/** Runs `npm run osls -- ARGS`, which reaches no AWS but the emulator. */
export async function osls(moto: Moto, args: string[], parameters: Record<string, string> = {}) {
  const flags = Object.entries(parameters).flatMap(([name, value]) => ["--param", `${name}=${value}`]);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("AWS_"))),
    ...moto.env(),
  };
  return promisify(execFile)(process.execPath, ["scripts/osls.mjs", ...args, ...flags], { env });
}

/** `npm run package` into a folder of its own, and the resources of its template. */
export async function packageStack(moto: Moto, parameters: Record<string, string>) {
  const packaged = join(tempFolder(), "package");
  await osls(moto, ["package", "--package", packaged], { cluster: CLUSTER, ...parameters });
  const template = readFileSync(join(packaged, "cloudformation-template-update-stack.json"), "utf8");
  return { packaged, resources: JSON.parse(template).Resources as Json };
}

export async function applyRoles(sandbox: TestSandbox, ...levels: string[]): Promise<void> {
  const files = levels.flatMap((level) =>
    readdirSync(`infra/rbac/${level}`).map((file) => `infra/rbac/${level}/${file}`),
  );
  await sandbox.applyAll(files.flatMap((file) => loadAll(readFileSync(file, "utf8"))));
}

/** moto would run the functions in Docker, so it gets the stack without them. */
function withoutFunctions(resources: Json): Json {
  return Object.fromEntries(
    Object.entries<Json>(resources).filter(([, { Type }]) => /SQS|DynamoDB|IAM|Logs/.test(Type)),
  );
}

export async function startStack(
  parameters: Record<string, string>,
  { crds, apiServerFlags = [], dynamoEndpoint }: SandboxOptions & { dynamoEndpoint?: string } = {},
) {
  const programs = await emulatorPrograms();
  const moto = await startMoto(dynamoEndpoint);
  const { packaged, resources } = await packageStack(moto, parameters);
  await moto.createStack(STACK, withoutFunctions(resources));
  const eks = await startEks(CLUSTER, resources, join(tempFolder(), "webhook"), () => sandbox);
  const sandbox: TestSandbox = await startTestSandbox({
    crds,
    apiServerFlags: [...eks.apiServerFlags, ...apiServerFlags],
  });
  await applyRoles(sandbox, "read", "write");

  const instances: Instance[] = [];
  const urlOf = (name: string) => queueUrl(moto.sqs, `${STACK}-${name}.fifo`);

  /** One execution environment of a function, from its unzipped artifact and nothing else. */
  async function launch(name: string) {
    const own = Object.values<Json>(resources).find(
      (resource) => resource.Properties?.FunctionName === `${STACK}-${name}`,
    );
    const { Handler, Environment, Role, Timeout } = own.Properties;
    const cwd = tempFolder();
    await promisify(execFile)(join(programs, "python"), ["-m", "zipfile", "-e", join(packaged, `${name}.zip`), cwd]);
    const aws = { ...moto.env(Role["Fn::GetAtt"][0]), AWS_ENDPOINT_URL_EKS: eks.url };
    const env = { ...Environment.Variables, ...aws, _HANDLER: Handler };
    const options = { cwd, env, execPath: join(programs, "node"), execArgv: [], silent: true };
    const child = fork(resolve("test/aws/support/runtime.mjs"), options);
    const exited = once(child, "exit");
    const instance = {
      /** What the lease calls it. */
      holder: `lambda/${child.pid}/`,
      pid: child.pid as number,
      output: "",
      alive: true,
      invocations: [] as { ms: number; result: Json }[],
      lines: (): Json[] =>
        instance.output
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line)),
      /** Resolves to undefined if the process is killed meanwhile. */
      async invoke(event: Json, timeoutMs = Timeout * 1000): Promise<Json> {
        const startedAt = performance.now();
        child.send({ event, timeoutMs, awsRequestId: `${child.pid}/${randomUUID()}` }, () => {});
        const [reply] = await Promise.race([once(child, "message"), exited]);
        if (reply?.error) throw new Error(reply.error);
        instance.invocations.push({ ms: performance.now() - startedAt, result: reply?.result });
        return reply?.result;
      },
      async kill(): Promise<void> {
        instance.alive = false;
        child.kill("SIGKILL");
        await exited;
      },
    };
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text) => {
        instance.output += text;
      });
    }
    instances.push(instance);
    await Promise.race([once(child, "message"), exited.then(() => Promise.reject(new Error(instance.output)))]);
    return instance;
  }
  type Instance = Awaited<ReturnType<typeof launch>>;

  /** Lambda's event source, but that a failed message comes again at once. */
  async function feed(instance: Instance, QueueUrl: string): Promise<void> {
    const receive = {
      QueueUrl,
      MaxNumberOfMessages: 10,
      WaitTimeSeconds: 2,
      MessageSystemAttributeNames: ["All" as const],
    };
    while (instance.alive) {
      const { Messages = [] } = await moto.sqs.send(new ReceiveMessageCommand(receive));
      if (Messages.length === 0) continue;
      const Records = Messages.map((message) => ({
        messageId: message.MessageId,
        body: message.Body,
        attributes: message.Attributes,
      }));
      const failures = (await instance.invoke({ Records }))?.batchItemFailures;
      const Entries = [];
      for (const { MessageId: Id, ReceiptHandle } of Messages) {
        if (failures?.every(({ itemIdentifier }) => itemIdentifier !== Id)) Entries.push({ Id, ReceiptHandle });
        else await moto.sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 }));
      }
      if (Entries.length > 0) await moto.sqs.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
    }
  }

  async function schedule(instance: Instance, timeoutMs?: number): Promise<void> {
    for (; instance.alive; await sleep(1000))
      await instance.invoke({ "detail-type": "Scheduled Event", detail: {} }, timeoutMs);
  }

  const loops: Promise<void>[] = [];
  return {
    moto,
    eks,
    sandbox,
    resources,
    instances,
    launch,
    urlOf,
    store: createDynamoStore({ client: moto.dynamo, table: STACK, clusterName: CLUSTER }),
    async startWorker(name: string) {
      const instance = await launch(name);
      loops.push(feed(instance, await urlOf(name)));
      return instance;
    },
    /** Invoked again a second after each return, where AWS would wait for the next minute. */
    async startWatcher(timeoutMs?: number) {
      const instance = await launch("watcher");
      loops.push(schedule(instance, timeoutMs));
      return instance;
    },
    async stop(): Promise<void> {
      await Promise.all(instances.map((instance) => instance.kill()));
      await Promise.allSettled(loops);
      await sandbox.stop();
      eks.stop();
      await moto.stop();
    },
  };
}

export type Stack = Awaited<ReturnType<typeof startStack>>;
