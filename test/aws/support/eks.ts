// What EKS adds to an API server: DescribeCluster, and a webhook that turns a presigned URL into a role's groups.
import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { json } from "node:stream/consumers";
import { REGION, SECRET_KEY } from "../../support/moto.ts";
import type { Json, TestSandbox } from "../../support/sandbox.ts";

/** The access key that signed a token for this cluster, if its signature is right. Shares no code with the SDK. */
function signerOf(token: string, cluster: string): string | undefined {
  if (!token.startsWith("k8s-aws-v1.")) return undefined;
  const { host, searchParams } = new URL(Buffer.from(token.slice(11), "base64url").toString());
  const { "X-Amz-Signature": signature, ...signed } = Object.fromEntries(searchParams);
  const [accessKey, ...scope] = signed["X-Amz-Credential"].split("/");
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
  const query = Object.keys(signed)
    .sort()
    .map((name) => `${name}=${encodeURIComponent(signed[name])}`);
  const headers = `host:${host}\nx-k8s-aws-id:${cluster}\n`;
  const canonical = ["GET", "/", query.join("&"), headers, "host;x-k8s-aws-id", sha256("")].join("\n");
  const toSign = ["AWS4-HMAC-SHA256", signed["X-Amz-Date"], scope.join("/"), sha256(canonical)].join("\n");
  const expected = hmac(scope.reduce(hmac, `AWS4${SECRET_KEY}`), toSign).toString("hex");
  return host === `sts.${REGION}.amazonaws.com` && signature === expected ? accessKey : undefined;
}

/** A role's access key is its logical ID, and its groups are those of its access entry among `resources`. */
export async function startEks(cluster: string, resources: Json, webhookFile: string, sandbox: () => TestSandbox) {
  const counts = { describes: 0, connections: 0 };
  const traffic = { bytes: 0 };
  const entries = Object.values<Json>(resources).filter(({ Type }) => Type === "AWS::EKS::AccessEntry");

  function review({ apiVersion, kind, spec }: Json) {
    const username = signerOf(spec.token, cluster);
    const entry = entries.find(({ Properties }) => Properties.PrincipalArn["Fn::GetAtt"][0] === username);
    const user = entry && { username, groups: entry.Properties.KubernetesGroups };
    return { apiVersion, kind, status: { authenticated: Boolean(user), user } };
  }

  function describe() {
    counts.describes += 1;
    const certificateAuthority = { data: readFileSync(sandbox().caFile, "base64") };
    return { cluster: { endpoint: `https://127.0.0.1:${portOf(front)}`, certificateAuthority } };
  }

  const service = createServer(async (request, response) => {
    const isReview = request.url?.startsWith("/review");
    if (!isReview && request.url !== `/clusters/${cluster}`) return void response.writeHead(404).end("{}");
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(isReview ? review(await json(request)) : describe()));
  });
  const front = createTcpServer({ noDelay: true }, (socket) => {
    counts.connections += 1;
    const server = connect({ port: Number(new URL(sandbox().url).port), host: "127.0.0.1", noDelay: true });
    for (const side of [socket, server]) {
      side.on("data", ({ length }) => {
        traffic.bytes += length;
      });
    }
    socket
      .on("error", () => server.destroy())
      .pipe(server.on("error", () => socket.destroy()))
      .pipe(socket);
  });
  await Promise.all([service, front].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));

  const url = `http://127.0.0.1:${portOf(service)}`;
  const contexts = [{ name: "eks", context: { cluster: "eks" } }];
  const clusters = [{ name: "eks", cluster: { server: `${url}/review` } }];
  writeFileSync(
    webhookFile,
    JSON.stringify({ apiVersion: "v1", kind: "Config", clusters, contexts, "current-context": "eks" }),
  );
  return {
    url,
    counts,
    /** To and from the API server. */
    traffic,
    apiServerFlags: [
      `--authentication-token-webhook-config-file=${webhookFile}`,
      "--authentication-token-webhook-version=v1",
    ],
    stop() {
      service.close().closeAllConnections();
      front.close();
    },
  };
}

const portOf = (server: Json): number => server.address().port;
