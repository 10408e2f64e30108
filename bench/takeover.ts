// What a takeover's policy adds to a stock controller's status write. Usage: npm run bench takeover [-- CLUSTERS]
import { setTimeout as sleep } from "node:timers/promises";
import { compute } from "../lib/index.ts";
import { createSystems } from "../lib/systems/index.ts";
import { partsToHold } from "../lib/views/takeover/index.ts";
import { takeoverManifests } from "../lib/views/takeover/manifests.ts";
import { names, workspace } from "../test/support/live-fleet.ts";
import type { Json } from "../test/support/sandbox.ts";
import { cpuSeconds, figure, printTable, startFleetSandbox } from "./rig.ts";

const clusters = names("cluster-", Number(process.argv[2] ?? 1000));
const fleet = workspace("fleet-default");
const deployments = names("app-", 5).flatMap((name) => clusters.map((at) => fleet.deployment(name, at, {}, 10)));
const { objects } = await compute([fleet.gitRepo(), fleet.cluster(clusters[0]), ...deployments]);
const cases = [
  { name: "A small Cluster", object: objects[1] as Json, part: "cluster", rounds: 200 },
  { name: `A GitRepo on ${figure(clusters.length)} clusters`, object: objects[0] as Json, part: "gitrepo", rounds: 15 },
];

const sandbox = await startFleetSandbox();
let stamp = 0;

/** PUTs that change a field of the writer's own, and that disagree with Rollcall on all the large ones. */
async function measure({ object, rounds }: (typeof cases)[number], held: boolean) {
  const path = `/apis/${object.apiVersion}/namespaces/fleet-default/${object.kind.toLowerCase()}s/${object.metadata.name}/status`;
  const times: number[] = [];
  const cpuBefore = cpuSeconds(sandbox.apiServer.pid);
  let stored = await sandbox.get(object);
  for (let round = 0; round < rounds; round++) {
    const status = structuredClone(stored.status);
    status.display.state = `State${++stamp}`;
    status.conditions = [
      ...status.conditions.filter(({ type }) => type !== "Processed"),
      { type: "Processed", status: "True", message: `${stamp}` },
    ];
    status.resourceCounts.ready = stamp;
    for (const item of [status.resources?.[0], ...Object.values(status.perClusterResourceCounts ?? {}).slice(0, 1)]) {
      if (item) Object.assign(item, item.id ? { state: `State${stamp}` } : { ready: stamp });
    }
    const startedAt = performance.now();
    const { text } = await sandbox.request("PUT", path, { ...stored, status });
    times.push(performance.now() - startedAt);
    stored = JSON.parse(text);
    if ((stored.status.display.state !== status.display.state) !== held)
      throw new Error(`${object.kind} is ${held ? "not " : ""}held`);
  }
  const cpuMs = ((cpuSeconds(sandbox.apiServer.pid) - cpuBefore) * 1000) / rounds;
  return { ms: times.sort((a, b) => a - b)[rounds >> 1], cpuMs, kB: JSON.stringify(stored).length / 1000 };
}

try {
  await sandbox.applyAll(cases.map(({ object }) => object));
  const without = [];
  for (const item of cases) without.push(await measure(item, false));

  const { parts } = partsToHold(createSystems());
  const manifests: Json[] = takeoverManifests(parts, { version: "v1beta1", leaseSeconds: 3600 });
  for (const lease of manifests.filter(({ kind }) => kind === "Lease"))
    lease.spec.renewTime = new Date().toISOString().replace("Z", "000Z");
  await sandbox.applyAll(manifests);
  await sleep(5000);
  const rows = [];
  for (const [index, item] of cases.entries()) {
    const [before, after] = [without[index], await measure(item, true)];
    rows.push([item.name, ...[after.kB, before.ms, after.ms, before.cpuMs, after.cpuMs].map(figure)]);
  }
  printTable(["Status write", "kB", "Median ms", "… held", "Server CPU ms", "… held"], rows);
} finally {
  await sandbox.stop();
}
