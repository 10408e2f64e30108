// The sandbox's own install may have neither the controller manager nor kubectl, so this suite has one that does.
import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import envPaths from "env-paths";

const NEEDED = ["kube-controller-manager", "kubectl"];
const PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"];

/** KUBEBUILDER_ASSETS if it holds all that is needed, or else a folder in the user's cache. */
export async function gatePrograms(): Promise<string> {
  const assets = process.env.KUBEBUILDER_ASSETS;
  if (assets && NEEDED.every((program) => existsSync(join(assets, program)))) return assets;
  const prefix = join(envPaths("rollcall", { suffix: "" }).cache, "gate-1.34");
  const stamp = join(prefix, "installed");
  if (!existsSync(stamp)) {
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
    await promisify(execFile)("micromamba", [...args, ...PACKAGES]).catch((cause) => {
      const remedy = "Put micromamba on PATH, or add them to the folder that KUBEBUILDER_ASSETS names.";
      throw new Error(`Cannot install ${NEEDED.join(" and ")}. ${remedy}`, { cause });
    });
    writeFileSync(stamp, "");
  }
  return join(prefix, "bin");
}
