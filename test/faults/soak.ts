// `npm run soak:live [MINUTES]`: steady change against the built `run --write`, on Linux.
// Exits 1 unless its memory, sockets and store level off, and every status ends up true.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { openStateFolder } from "../../lib/adapters/disk/state-folder.ts";
import { spawnCli, tempFolder } from "../support/cli.ts";
import { names, readiness, seed, untilTrue, workspace } from "../support/live-fleet.ts";
import { crdFiles, type Json, startTestSandbox, type TestSandbox } from "../support/sandbox.ts";
import { keepChanging } from "./load.ts";

const MINUTES = Number(process.argv[2] ?? 20);
if (!(MINUTES > 0)) throw new Error("Usage: npm run soak:live [MINUTES]");
const SAMPLES = 60;
const [CLUSTERS, BUNDLES] = [40, 3];

/**
 * How far each figure in the last third may lie above that in the middle third. It is the peak, but for sockets the
 * median: a burst opens one for each pass in work, whereas a leak would raise every sample.
 */
const ALLOWED_GROWTH = {
  "memory MiB": 8,
  sockets: 12,
  "items outside the journal": 20,
  "stored bytes an item": 200,
};
type Sample = Record<keyof typeof ALLOWED_GROWTH, number>;

const fleet = workspace("fleet-default");

/** Objects whose names are never used again, so that whatever is kept of the dead piles up. */
function visitors(visit: number): Json[] {
  const name = `visitor${visit}`;
  const labels = { app: name };
  const gated = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace: "default", name, labels: { "kube-rollcall/gate": "true" } },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name, image: "registry.example/app" }] } },
    },
  };
  const deployment = fleet.deployment(name, "c0", { "repo-name": name }, 300);
  // Names that do not compress give checkpoints pages of their own.
  for (const resource of deployment.status.resources) resource.name = randomBytes(120).toString("hex");
  return [fleet.gitRepo(name), fleet.bundle(name, name), fleet.cluster(name), deployment, gated];
}

function startLoad(sandbox: TestSandbox) {
  const deployments = names("b", BUNDLES).flatMap((name) =>
    names("c", CLUSTERS).map((at) => fleet.deployment(name, at)),
  );
  const made = { reports: 0, visits: 0 };
  const stops = [
    keepChanging(400, async (step) => {
      const round = Math.floor(step / deployments.length);
      await sandbox.patch(deployments[step % deployments.length], readiness(round % 2 === 1));
      made.reports += 1;
    }),
    keepChanging(4000, async (visit) => {
      await sandbox.applyAll(visitors(visit));
      if (visit > 0) for (const object of visitors(visit - 1)) await sandbox.delete(object);
      made.visits += 1;
    }),
  ];
  return () => Promise.all(stops.map((stop) => stop())).then(() => made);
}

function isSocket(descriptor: string): boolean {
  try {
    return readlinkSync(descriptor).startsWith("socket:");
  } catch {
    return false; // Closed since it was listed.
  }
}

/** The journal grows with every change until its retention ends, so only the other items must level off. */
async function countItems(state: string): Promise<{ all: number; journal: number }> {
  const folder = await openStateFolder(state, "read", console.error);
  await folder.verify().finally(folder.close);
  const database = new Database(join(state, "store/rollcall.db"), { timeout: 20_000 });
  const counts = "SELECT count(*) AS \"all\", sum(collection LIKE 'journal%') AS journal FROM record";
  try {
    return database.prepare(counts).get() as Json;
  } finally {
    database.close();
  }
}

async function measure(pid: number, state: string): Promise<Sample> {
  const residentKib = Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  const { all, journal } = await countItems(state);
  return {
    "memory MiB": Math.round(residentKib / 1024),
    sockets: readdirSync(`/proc/${pid}/fd`).filter((entry) => isSocket(`/proc/${pid}/fd/${entry}`)).length,
    "items outside the journal": all - journal,
    "stored bytes an item": Math.round(statSync(join(state, "store/rollcall.db")).size / all),
  };
}

function judge(samples: Sample[]) {
  const thirds = [0, 1, 2].map((third) => samples.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3));
  return Object.entries(ALLOWED_GROWTH).map(([figure, allowed]) => {
    const [first, middle = 0, last = 0] = thirds.map((third) => {
      const values = third.map((at) => at[figure as keyof Sample]).sort((a, b) => a - b);
      return values.at(figure === "sockets" ? values.length >> 1 : -1);
    });
    return { figure, first, middle, last, level: last <= middle + allowed };
  });
}

const sandbox = await startTestSandbox({ crds: crdFiles("fleet") });
const state = tempFolder();
await seed(sandbox, fleet.all(CLUSTERS, BUNDLES));
const run = spawnCli(["run", "--write", "--resync", "2m", "--state", state], { kubeconfig: sandbox.kubeconfig });
try {
  await untilTrue(sandbox);
  const stopLoad = startLoad(sandbox);
  const samples: Sample[] = [];
  for (let taken = 1; taken <= SAMPLES; taken++) {
    await sleep((MINUTES * 60_000) / SAMPLES);
    samples.push(await measure(run.pid, state));
    console.error(`${taken}/${SAMPLES} ${JSON.stringify(samples.at(-1))}`);
  }
  const { reports, visits } = await stopLoad();
  await untilTrue(sandbox);

  const logged = (pattern: RegExp) => run.stderr.match(pattern)?.length ?? 0;
  console.log(`${MINUTES} minutes, ${reports} agents' reports, ${visits * visitors(0).length} short-lived objects.`);
  console.log(`${logged(/ patched /g)} status writes, ${logged(/ warning: /g)} warnings. Every status ended true.`);
  console.log("In each third of the time, the peak (of sockets, the median):");
  const verdicts = judge(samples);
  console.table(verdicts);
  if (verdicts.some(({ level }) => !level)) process.exitCode = 1;
} finally {
  await run.stop();
  for (const warning of run.stderr.match(/^.* (warning|error): .*$/gm)?.slice(0, 20) ?? []) console.error(warning);
  await sandbox.stop();
}
