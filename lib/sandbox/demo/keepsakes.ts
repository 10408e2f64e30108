// What the demo leaves in a temporary folder: its report, and its objects and record for `rollcall serve`.
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openStateFolder } from "../../adapters/disk/state-folder.ts";
import type { MemoryStore } from "../../adapters/memory/store.ts";
import { UserError } from "../../core/errors.ts";
import { groupKindOf, type KubeObject } from "../../core/objects.ts";
import type { System } from "../../core/system.ts";
import { watchesOf } from "../../core/watches.ts";
import { shellWord } from "../../core/words.ts";
import type { Cluster } from "../../engine/ports.ts";
import { hubPage } from "../../views/report/hub.ts";
import { writeReport } from "../../views/report/index.ts";
import { survey } from "../../views/status/survey.ts";

const SETTLE_TIMEOUT_MS = 60_000;

interface Keepsakes {
  /** The page's path. */
  readonly report: string;
  /** How this program is run, as shell words. */
  readonly program: string;
  readonly serveFlags: string;
}

async function objectsIn(cluster: Cluster, systems: readonly System[]): Promise<KubeObject[]> {
  const watches = watchesOf(systems.flatMap(({ parts }) => parts));
  const objects: KubeObject[] = [];
  for (const kind of new Map(watches.map(({ kind }) => [groupKindOf(kind), kind])).values()) {
    if (await cluster.serves(kind)) await cluster.list(kind, {}, (object) => objects.push(object));
  }
  return objects;
}

async function saveRecord(store: MemoryStore, path: string): Promise<void> {
  const folder = await openStateFolder(path, "write", () => undefined);
  try {
    const saved = folder.storeOf("demo");
    for (const partition of store.partitions().filter((name) => /^(journal|incidents|archive)\//.test(name))) {
      await Promise.all((await store.query(partition)).map(({ id, value }) => saved.put({ partition, id }, value)));
    }
  } finally {
    await folder.close();
  }
}

/** A scene waits only for the fields that it shows, so other writes may still be on their way. */
export async function untilNothingIsStale(source: Cluster, systems: readonly System[]): Promise<void> {
  for (const deadline = Date.now() + SETTLE_TIMEOUT_MS; ; await sleep(250)) {
    const { assessments } = await survey({ source, systems, nowMs: Date.now() }, "demo");
    const stale = assessments.find(({ staleFields }) => staleFields.length > 0);
    if (!stale) return;
    if (Date.now() > deadline) throw new UserError(`The demo stopped: ${stale.kind} ${stale.name} stayed out of date.`);
  }
}

export async function leaveKeepsakes(
  source: Cluster,
  systems: readonly System[],
  store: MemoryStore,
): Promise<Keepsakes> {
  const folder = await mkdtemp(join(tmpdir(), "rollcall-demo-"));
  const [report, dump, state] = [join(folder, "report.html"), join(folder, "demo.json"), join(folder, "state")];
  const [title, question] = ["rollcall demo", { source, systems, store, nowMs: Date.now() }];
  const hub = await hubPage({ ...question, ...(await survey(question, title)), title, timeFrom: "clock" });
  await writeReport(report, { hubs: [hub], failures: [] });
  await writeFile(dump, JSON.stringify({ apiVersion: "v1", kind: "List", items: await objectsIn(source, systems) }));
  await saveRecord(store, state);
  // After `npm start` there is no rollcall on the PATH.
  const [, script = ""] = process.argv;
  return {
    report,
    program: script.endsWith(".js") ? `node ${shellWord(script)}` : "rollcall",
    serveFlags: ["-f", dump, "--state", state, "--now", new Date().toISOString()].map(shellWord).join(" "),
  };
}
