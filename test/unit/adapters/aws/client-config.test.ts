import { once } from "node:events";
import { createServer } from "node:http";
import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { clientConfig } from "../../../../lib/adapters/aws/client-config.ts";
import { startProxy } from "../../../support/proxy.ts";

afterEach(() => void vi.unstubAllEnvs());

async function setUp(variable: string) {
  const server = createServer((_, response) => response.end("<PublishResponse><PublishResult/></PublishResponse>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { host, tunnels } = await startProxy();
  vi.stubEnv(variable, host);
  vi.stubEnv("NO_PROXY", "none.test");
  const { port } = server.address();
  function publisher(origin: string) {
    const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
    const settings = { endpoint: `${origin}:${port}`, region: "us-east-1", credentials, maxAttempts: 1 };
    const client = new SNSClient({ ...clientConfig(), ...settings });
    onTestFinished(() => client.destroy());
    return () => client.send(new PublishCommand({ TopicArn: "topic", Message: "a" }));
  }
  return { publisher, tunnels, port };
}

test("an AWS client keeps one tunnel through the proxy, and reaches this machine without it", async () => {
  const { publisher, tunnels, port } = await setUp("HTTP_PROXY");
  const publish = publisher("http://sns.test");
  await publish();
  await publish();
  await publisher("http://127.0.0.1")();
  expect(tunnels).toEqual([`sns.test:${port}`]);
});

test("it speaks TLS through HTTPS_PROXY", async () => {
  const { publisher, tunnels, port } = await setUp("HTTPS_PROXY");
  // The server behind the tunnel answers in plain HTTP.
  await expect(publisher("https://sns.test")()).rejects.toMatchObject({ code: expect.stringMatching(/EPROTO|SSL/) });
  expect(tunnels).toEqual([`sns.test:${port}`]);
});
