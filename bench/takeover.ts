// What a takeover's policy adds to a stock controller's status write. Usage: npm run bench takeover [-- CLUSTERS]
import { setTimeout as sleep } from "node:timers/promises";
import { compute } from "../lib/index.ts";
import { createSystems } from "../lib/systems/index.ts";
import { partsToHold } from "../lib/views/takeover/index.ts";
import { takeoverManifests } from "../lib/views/takeover/manifests.ts";
import { createHold, installHoldCrd } from "../test/support/holds.ts";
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

/** PUTs that change a field of the writer's own, and reword all the large ones. With `news` they change a count too. */
async function measure({ object, rounds }: (typeof cases)[number], held: boolean, news = false) {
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
    if (news) status.resourceCounts.ready = stamp;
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
  await installHoldCrd(sandbox);
  await sandbox.applyAll(takeoverManifests(parts, { version: "v1beta1", holdSeconds: 3600 }));
  const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
  for (const { part } of cases) await createHold(sandbox, part, `${part}s`, { expiresAt });
  await sleep(5000);
  const rows = [];
  for (const [index, item] of cases.entries()) {
    const all = [without[index], await measure(item, false, true), await measure(item, true)];
    rows.push([item.name, ...[all[0].kB, ...all.map(({ ms }) => ms), ...all.map(({ cpuMs }) => cpuMs)].map(figure)]);
  }
  printTable(["Status write", "kB", "Median ms", "… news", "… held", "Server CPU ms", "… news", "… held"], rows);
} finally {
  await sandbox.stop();
}
