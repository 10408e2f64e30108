// The controller that Rollcall runs beside, as a process: Fleet's own if a command is given, or else the stand-in.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import getPort from "get-port";
import type { TestSandbox } from "./sandbox.ts";

const standIn = fileURLToPath(new URL("stock-fleet-main.ts", import.meta.url));

/** An administrator's own token would be exempt from the server's fair queueing, as no real controller is. */
export async function controllerKubeconfig(sandbox: TestSandbox, name: string): Promise<string> {
  const token = await sandbox.serviceAccountToken("controllers", name);
  await sandbox.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: `controller-${name}` },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", namespace: "controllers", name }],
  });
  return sandbox.kubeconfigFor({ token });
}

/**
 * The command gets KUBECONFIG, and METRICS_PORT for Prometheus metrics on 127.0.0.1. ROLLCALL_OTHER_CRDS may name a file
 * of further CRDs that it needs.
 */
export async function startOtherController(sandbox: TestSandbox, command = process.env.ROLLCALL_OTHER_CONTROLLER) {
  if (process.env.ROLLCALL_OTHER_CRDS) await sandbox.installCrds([process.env.ROLLCALL_OTHER_CRDS]);
  const port = await getPort({ host: "127.0.0.1" });
  const env = { ...process.env, KUBECONFIG: await controllerKubeconfig(sandbox, "fleet"), METRICS_PORT: `${port}` };
  const logFile = join(sandbox.folder, "other-controller.log");
  const log = openSync(logFile, "a");
  const [program, ...args] = command ? ["sh", "-c", `exec ${command}`] : [process.execPath, "--import", "tsx", standIn];
  const child = spawn(program, args, { env, stdio: ["ignore", log, log] });
  closeSync(log);
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);

  return {
    pid: child.pid as number,
    logFile,
    /** The value of one of its gauges for an object. */
    async gauge(metric: string, namespace: string, name: string): Promise<number> {
      const lines = (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).split("\n");
      const labels = [`name="${name}"`, `namespace="${namespace}"`];
      const line = lines.find((text) => text.startsWith(`${metric}{`) && labels.every((label) => text.includes(label)));
      return Number(line?.split(" ").at(-1));
    },
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}

export type OtherController = Awaited<ReturnType<typeof startOtherController>>;
