// Debian's Prometheus and Alertmanager. They are unpacked into the cache: installing them would start two services.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import getPort from "get-port";
import { onTestFinished } from "vitest";
import { startReaper } from "../../lib/sandbox/reaper.ts";
import { Server } from "../../lib/sandbox/server.ts";
import { tempFile, tempFolder } from "../support/cli.ts";
import type { Json } from "../support/sandbox.ts";

const TEMPLATES = "/usr/share/prometheus/alertmanager";

/** The folder that stands for their `/usr`. */
export function unpackPrometheus(): string {
  const cwd = join(envPaths("rollcall", { suffix: "" }).cache, "debian-prometheus");
  const stamp = join(cwd, "unpacked");
  if (!existsSync(stamp)) {
    mkdirSync(cwd, { recursive: true });
    try {
      execFileSync("apt-get", ["download", "prometheus", "prometheus-alertmanager"], { cwd, stdio: "pipe" });
    } catch (cause) {
      throw new Error("Cannot download Prometheus. This suite needs Debian 12, after apt-get update.", { cause });
    }
    for (const file of readdirSync(cwd))
      if (file.endsWith(".deb")) execFileSync("dpkg-deb", ["-x", file, "."], { cwd });
    writeFileSync(stamp, "");
  }
  return join(cwd, "usr");
}

/** Debian's Alertmanager does not start without its templates, and no flag moves them. Needs root the first time. */
function placeTemplates(usr: string): void {
  for (const file of ["default.tmpl", "email.tmpl"]) {
    if (!existsSync(join(TEMPLATES, file))) cpSync(join(usr, "..", TEMPLATES, file), join(TEMPLATES, file));
  }
}

export const freeAddress = async () => `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;

/** Resolves to its address. */
export async function serve(program: string, config: Json, ...flags: string[]): Promise<string> {
  const [address, folder] = [await freeAddress(), tempFolder()];
  const reaper = await startReaper(folder);
  const args = [`--config.file=${tempFile("config.yaml", config)}`, `--web.listen-address=${address}`, ...flags];
  const ready = async () => (await fetch(`http://${address}/-/ready`)).ok;
  const server = new Server({ program: join(unpackPrometheus(), "bin", program), args, folder, reaper, ready });
  onTestFinished(() => server.stop().then(() => reaper.close()));
  await server.start();
  return address;
}

/** Passes each alert on to the webhook within a second or two. Resolves to its address. */
export function startAlertmanager(webhookUrl: string): Promise<string> {
  placeTemplates(unpackPrometheus());
  const route = { receiver: "hook", group_by: ["..."], group_wait: "1s", group_interval: "1s" };
  const receivers = [{ name: "hook", webhook_configs: [{ url: webhookUrl }] }];
  return serve("prometheus-alertmanager", { route, receivers }, "--cluster.listen-address=", "--storage.path=data");
}
