// A kubelet for one container: its command runs as a process, from the image's files and as its service account.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import getPort from "get-port";
import { onTestFinished } from "vitest";
import { tempFolder } from "./cli.ts";
import { unpackImage } from "./image.ts";
import type { Json, TestSandbox } from "./sandbox.ts";

let image: ReturnType<typeof unpackImage>;
const claims = new Map<string, string>();

/** A claim's folder is known by its uid, so a claim that was deleted and made again is empty. */
async function folderOf(sandbox: TestSandbox, namespace: string, volume: Json): Promise<string> {
  const { persistentVolumeClaim: claim, configMap } = volume;
  if (claim) {
    const { metadata } = await sandbox.get({
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      namespace,
      name: claim.claimName,
    });
    if (!claims.has(metadata.uid)) claims.set(metadata.uid, tempFolder());
    return claims.get(metadata.uid);
  }
  const folder = join(tempFolder(), volume.name);
  mkdirSync(folder);
  const { data = {} } = configMap
    ? await sandbox.get({ apiVersion: "v1", kind: "ConfigMap", namespace, ...configMap })
    : {};
  for (const [name, text] of Object.entries<string>(data)) writeFileSync(join(folder, name), text);
  return folder;
}

async function variableOf(sandbox: TestSandbox, namespace: string, podIp: string, { value, valueFrom }: Json) {
  if (!valueFrom) return value;
  if (valueFrom.fieldRef?.fieldPath === "status.podIP") return podIp;
  const { name, key, optional } = valueFrom.secretKeyRef;
  const encoded = (await sandbox.get({ apiVersion: "v1", kind: "Secret", namespace, name }))?.data[key];
  if (!encoded && !optional) throw new Error(`Secret ${name} has no ${key}`);
  return encoded && atob(encoded);
}

/** Starts a container of a workload's pod until the test ends. Its port becomes a free one, and its mounts become folders. */
export async function startPod(
  sandbox: TestSandbox,
  workload: Json,
  { podIp = "127.0.0.1", env: given = {}, index = 0 } = {},
) {
  const { namespace } = workload.metadata;
  const { metadata, spec } = workload.spec.template;
  // Pod Security judges pods, not their workloads.
  const trial = { metadata: { ...metadata, name: "trial" }, spec };
  await sandbox.call("POST", `/api/v1/namespaces/${namespace}/pods?dryRun=All`, trial);

  const container = spec.containers[index];
  const variables: Record<string, string> = {};
  const withVariables = (text: string) => text.replace(/\$\((\w+)\)/g, (_, name) => variables[name]);
  for (const { name, value, valueFrom } of container.env ?? [])
    variables[name] = await variableOf(sandbox, namespace, podIp, { value: value && withVariables(value), valueFrom });
  const mounts = new Map<string, string>();
  for (const { name, mountPath } of container.volumeMounts ?? []) {
    const volume = spec.volumes.find((candidate) => candidate.name === name);
    mounts.set(mountPath, await folderOf(sandbox, namespace, volume));
  }
  const port = await getPort({ host: podIp });
  const expand = (arg: string) =>
    withVariables(arg)
      .replace(`]:${container.ports[0].containerPort}`, `]:${port}`)
      // Every address of the pod is, here, that one on loopback.
      .replace(`=:${container.ports[0].containerPort}`, `=[${podIp}]:${port}`)
      .replace(/(?<==)\/.*/, (path) => {
        const mount = [...mounts.keys()].find((mountPath) => `${path}/`.startsWith(`${mountPath}/`));
        if (!mount) throw new Error(`${path} is on no volume`);
        return mounts.get(mount) + path.slice(mount.length);
      });
  const args = container.args.map(expand);

  image ??= unpackImage();
  const token = await sandbox.serviceAccountToken(namespace, spec.serviceAccountName);
  const env = { ...variables, ...given, KUBECONFIG: sandbox.kubeconfigFor({ token }) };
  const child = spawn(process.execPath, [...image.entrypoint, ...args], { cwd: image.root, env });
  const closed = once(child, "close");
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      log += text;
    });
  }

  const get = (path: string, init?: RequestInit) =>
    fetch(`http://${isIPv6(podIp) ? `[${podIp}]` : podIp}:${port}${path}`, init);
  const probes = [container.startupProbe, container.livenessProbe, container.readinessProbe];
  return {
    get,
    log: () => log,
    /** The statuses of the startup, liveness and readiness probes. */
    probes: () =>
      Promise.all(
        probes.map(({ httpGet }) =>
          get(httpGet.path).then(
            ({ status }) => status,
            () => log,
          ),
        ),
      ),
    /** Resolves to the exit code. */
    async stop(): Promise<number | null> {
      child.kill("SIGTERM");
      return (await closed)[0];
    },
  };
}
