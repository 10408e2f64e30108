// The built program between a real API server and a real registry.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { component, controlPlane, hostedCluster, nodePool } from "../support/hypershift.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";
import { image, push } from "./images.ts";
import { caFile, dockerConfig, LOGIN, PASSWORD, startMock, startRegistry } from "./servers.ts";

const sandbox = useSandbox({ crds: crdFiles("hypershift") });
const env = { ROLLCALL_NO_REGISTRY: undefined };

function pullSecret(namespace, host) {
  const data = { ".dockerconfigjson": btoa(dockerConfig(host)) };
  return { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "pull-secret" }, data };
}

test("versions come from the registry, an outage only delays them, and no credential is left anywhere", async () => {
  const [open, registry] = [await startRegistry(), await startRegistry("bearer")];
  for (const [tag, version] of Object.entries({ a: "4.20.0", b: "4.21.0", old: "4.17.2" })) {
    await push(open.host, "ocp", image(version), tag);
  }
  const tagged = (tag) => `${registry.host}/ocp:${tag}`;
  const plane = controlPlane("dune", tagged("a"));
  await sandbox.applyAll([
    pullSecret("clusters-dune", registry.host),
    pullSecret("clusters", registry.host),
    hostedCluster("dune", tagged("a")),
    plane,
    component("dune", "etcd", "4.20.0"),
    nodePool("dune", "workers", tagged("old")),
  ]);
  const field = async () => (await sandbox.get(plane)).status?.controlPlaneVersion;
  const state = join(tempFolder(), "state");
  const flags = ["--state", state, "--registry-ca", caFile];
  const options = { kubeconfig: sandbox.kubeconfig, env };
  const run = spawnCli(["run", "--write", ...flags], options);
  await expect.poll(field).toMatchObject({ history: [{ version: "4.20.0", state: "Completed" }] });

  const before = await field();
  await registry.stop();
  await sandbox.patch(plane, { spec: { releaseImage: tagged("b") } });
  await run.logged(/is unknown: .*ECONNREFUSED/);
  expect(await field()).toEqual(before);
  await registry.start();
  await expect
    .poll(field, { timeout: 180_000 })
    .toMatchObject({ desired: { version: "4.21.0" }, observedGeneration: 2 });

  const history = await runCli(["history", "hc/dune", "-n", "clusters", ...flags], options);
  expect(history.stdout).toMatch(/workers +4\.17\.2 +unsupported: 4 minors behind 4\.21\.0/);

  const { stderr } = await run.stop();
  const files = readdirSync(state, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
  expect(stored).toContain("4.21.0");
  // Every token is a JWT, which starts with these letters.
  for (const secret of [PASSWORD, LOGIN, "eyJhbGci"]) expect(stored + stderr + history.stderr).not.toContain(secret);
});

test("compute never asks a registry, nor does wait with --no-registry", async () => {
  const mock = await startMock((_, response) => response.writeHead(404).end());
  const objects = [hostedCluster("mesa", `${mock.host}/ocp:a`), controlPlane("mesa", `${mock.host}/ocp:a`)];
  await sandbox.applyAll(objects);
  const options = { kubeconfig: sandbox.kubeconfig, env: { ...env, NODE_EXTRA_CA_CERTS: caFile } };
  const wait = ["wait", "hc/mesa", "-n", "clusters", "--timeout", "0"];
  for (const args of [
    ["compute", "-f", tempFile("objects.json", objects)],
    [...wait, "--no-registry"],
  ]) {
    expect((await runCli(args, options)).stderr).toContain("no registry is in use");
  }
  expect(mock.requests).toEqual([]);
  expect((await runCli(wait, options)).stderr).toContain("it has no such manifest");
});
