// moto on loopback, behind a proxy that records every request and can play an outage.
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { SQSClient } from "@aws-sdk/client-sqs";
import getPort from "get-port";
import { queues, table } from "../../infra/stack/storage.ts";
import { startReaper } from "../../lib/sandbox/reaper.ts";
import { Server } from "../../lib/sandbox/server.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { condaPrograms } from "./conda.ts";
import { takingTurns } from "./moto-turns.ts";
import type { Json } from "./sandbox.ts";

export const REGION = "us-east-1";
export const SECRET_KEY = "dummy-secret-key";

export interface AwsRequest {
  /** The access key that signed it. Tests give each role its own. */
  readonly caller: string;
  /** As IAM names it, such as `sqs:SendMessageBatch`. */
  readonly action: string;
  readonly input: Json;
  output?: Json;
}

/** The folder of moto_server, of its Python, and of the Node that Lambda would use. Installed once. */
export function emulatorPrograms(): Promise<string> {
  return condaPrograms("moto-5.1.22-node-24", "moto=5.1.22", "flask", "flask-cors", "nodejs=24");
}

/** `dynamoEndpoint` serves DynamoDB in moto's place, whose every query reads the whole table. */
export async function startMoto(dynamoEndpoint?: string) {
  const program = join(await emulatorPrograms(), "moto_server");
  const folder = mkdtempSync(join(tmpdir(), "rollcall-moto-"));
  const reaper = await startReaper(folder);
  const port = await getPort({ host: "127.0.0.1" });
  const direct = `http://127.0.0.1:${port}`;
  const ready = async () => (await fetch(`${direct}/moto-api/`)).ok;
  const server = new Server({ program, args: ["-H", "127.0.0.1", "-p", String(port)], folder, reaper, ready });
  await server.start();

  const requests: AwsRequest[] = [];
  /** Services, such as `sqs`, that answer 503 while they are in here. */
  const down = new Set<string>();
  const connections = new Map<string, Set<unknown>>();
  const ask = takingTurns();
  const proxy = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    const [caller = "", , , service = ""] = /Credential=(\S+)/.exec(headers.authorization ?? "")?.[1]?.split("/") ?? [];
    if (down.has(service)) return void response.writeHead(503).end('{"__type":"ServiceUnavailable"}');
    const operation = String(headers["x-amz-target"] ?? "").split(".")[1];
    const request: AwsRequest = {
      caller,
      action: `${service}:${operation}`,
      input: operation && JSON.parse(`${body}`),
    };
    if (operation) requests.push(request);
    connections.set(caller, (connections.get(caller) ?? new Set()).add(incoming.socket));
    const emulator = (service === "dynamodb" && dynamoEndpoint) || direct;
    const isWanted = () => !incoming.socket.destroyed;
    const asked = { emulator, service, operation, method, path, headers, body, isWanted };
    const answer = await ask(asked).catch(() => undefined);
    if (!answer) return void response.destroy();
    if (operation && answer.status === 200 && answer.body.length > 0) request.output = JSON.parse(`${answer.body}`);
    // moto closes every connection, which AWS does not.
    response.writeHead(answer.status, { ...answer.headers, connection: "keep-alive" }).end(answer.body);
  });
  proxy.keepAliveTimeout = 600_000;
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const endpoint = `http://127.0.0.1:${(proxy.address() as Json).port}`;
  const config = { endpoint: direct, region: REGION, credentials: { accessKeyId: "test", secretAccessKey: "test" } };

  /** For services that the project has no client of. moto checks no signature, and routes by its scope. */
  async function call(service: string, method: string, path: string, body?: Json): Promise<string> {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20260101/${REGION}/${service}/aws4_request`;
    const response = await fetch(direct + path, { method, headers: { authorization }, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`${service} ${method} ${path}: ${response.status} ${text.slice(0, 1000)}`);
    return text;
  }

  async function createStack(StackName: string, Resources: Json): Promise<void> {
    const TemplateBody = JSON.stringify({ Resources });
    await call("cloudformation", "POST", "/", new URLSearchParams({ Action: "CreateStack", StackName, TemplateBody }));
  }

  return {
    requests,
    down,
    call,
    createStack,
    /** These two bypass the proxy. */
    sqs: new SQSClient(config),
    dynamo: new DynamoDBClient({ ...config, endpoint: dynamoEndpoint ?? direct }),
    config,
    connectionsOf: (caller: string) => connections.get(caller)?.size ?? 0,
    /** For a process that should reach nothing but this emulator. */
    env: (caller = "test") => ({
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: caller,
      AWS_SECRET_ACCESS_KEY: SECRET_KEY,
      AWS_EC2_METADATA_DISABLED: "true",
    }),
    /** The stack's table and queues under this name, which is what `--table` takes. */
    createStorage(name: string): Promise<void> {
      const stack = { name } as Json;
      const all = createSystems().map((system) => queues(stack, { name: system.name, timeoutSeconds: 60, groups: [] }));
      return createStack(name, Object.assign(table(stack), ...all));
    },
    async stop(): Promise<void> {
      proxy.close().closeAllConnections();
      await server.stop();
      await reaper.close();
    },
  };
}

export type Moto = Awaited<ReturnType<typeof startMoto>>;
