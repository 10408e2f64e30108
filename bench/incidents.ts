// An outage on every cluster: how many messages it makes and how late, and what incidents cost in CPU and requests.
// Usage: npm run bench incidents [-- CLUSTERS [ROUNDS [HOLD_SECONDS]]]. Exits 1 if a target is missed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { tempFolder } from "../test/support/cli.ts";
import { applied, fleet } from "../test/support/journal.ts";
import { fleetLabels, fleetRequests, names, seed } from "../test/support/live-fleet.ts";
import { cpuSeconds, figure, median, printTable, startFleetSandbox, untilIdle } from "./rig.ts";

const [clusters = 1000, rounds = 3, holdSeconds = 30] = process.argv.slice(2).map(Number);
const IDLE_MS = 15_000;
const HOOK = import.meta.resolve("./without-incidents.mjs");
const WITHOUT = `data:text/javascript,${encodeURIComponent(`import { register } from "node:module"; register("${HOOK}");`)}`;

const messages: { at: number; text: string }[] = [];
const slack = createServer(async (request, response) => {
  messages.push({ at: Date.now(), text: JSON.parse(await text(request)).text });
  response.end("ok");
});
await once(slack.listen(0, "127.0.0.1"), "listening");
const sandbox = await startFleetSandbox();

/** Every agent reports this error for both bundles, or with none that it has applied them. */
async function reportEverywhere(error?: string): Promise<void> {
  const deployments = names("c", clusters).flatMap((cluster) =>
    names("b", 2).map((bundle) => fleet.deployment(bundle, cluster)),
  );
  const limit = pLimit(8);
  await Promise.all(deployments.map((deployment) => limit(() => sandbox.patch(deployment, applied(error)))));
}

/** Runs `rollcall run --write` around `measure`, from its settled start. */
async function withRollcall<T>(program: string[], hold: string, measure: (pid: number) => Promise<T>): Promise<T> {
  const sink = `--alert=slack=http://127.0.0.1:${(slack.address() as AddressInfo).port}/hook`;
  const flags = [`--kubeconfig=${sandbox.kubeconfig}`, `--state=${tempFolder()}`, "--resync=0", "--silent-after=1d"];
  const args = [...program, "run", "--write", ...flags, sink, `--alert-after=${hold}`, "--resolve-after=1s"];
  const subject = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "pipe"] });
  messages.length = 0;
  try {
    await once(subject.stderr, "data");
    subject.stderr.resume();
    await untilIdle(subject.pid as number, sandbox);
    return await measure(subject.pid as number);
  } finally {
    if (subject.kill()) await once(subject, "exit");
  }
}

async function idleRequests(): Promise<number> {
  const before = await fleetRequests(sandbox, "GET|LIST|PATCH");
  await sleep(IDLE_MS);
  return (await fleetRequests(sandbox, "GET|LIST|PATCH")) - before;
}

/** With the built program. */
function outage() {
  return withRollcall(["dist/rollcall.js"], `${holdSeconds}s`, async (pid) => {
    const dueAt = Date.now() + holdSeconds * 1000;
    await reportEverywhere("the chart is broken");
    while (messages.length === 0 && Date.now() < dueAt + 60_000) await sleep(100);
    await untilIdle(pid, sandbox);
    const requests = await idleRequests();
    const told = [...messages];
    await reportEverywhere();
    await untilIdle(pid, sandbox);
    return { told, requests, lateMs: (told[0]?.at ?? Infinity) - dueAt };
  });
}

/** From the source. The hold is short, so that the incident is open and growing during the storm, which costs most. */
function storm(isWith: boolean): Promise<number> {
  return withRollcall(
    ["--import=tsx", ...(isWith ? [] : [`--import=${WITHOUT}`]), "lib/cli/main.ts"],
    "1s",
    async (pid) => {
      const before = cpuSeconds(pid);
      for (const error of ["the chart is broken", undefined]) {
        await reportEverywhere(error);
        await untilIdle(pid, sandbox);
      }
      if (isWith !== messages.length > 0)
        throw new Error(`The run ${isWith ? "with" : "without"} incidents sent ${messages.length} messages.`);
      return cpuSeconds(pid) - before;
    },
  );
}

try {
  const objects = fleet.all(clusters, 2);
  for (const { kind, metadata, status } of objects) {
    if (kind === "GitRepo") status.observedGeneration = 1;
    if (kind.startsWith("Bundle")) Object.assign(metadata.labels, fleetLabels({ commit: "abc123" }));
  }
  await seed(sandbox, objects);
  const { told, requests, lateMs } = await outage();
  const [withIncidents, without]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const isWith of round % 2 ? [true, false] : [false, true])
      (isWith ? withIncidents : without).push(await storm(isWith));
  }
  const extra = 100 * (median(withIncidents) / median(without) - 1);
  const seconds = (values: number[]): string => `${figure(median(values))} s (${values.map(figure).join(", ")})`;
  console.log(told.map(({ text }) => `> ${text}`).join("\n"), "\n");
  printTable(
    ["Row", "Measured", "Target"],
    [
      [`Messages for an outage on ${figure(clusters)} clusters and 2 bundles`, String(told.length), "1"],
      [`From the first report and a hold of ${holdSeconds} s to the message`, `${figure(lateMs / 1000)} s`, "5 s"],
      [`Requests for Fleet's objects in ${IDLE_MS / 1000} idle seconds, with the incident open`, String(requests), "0"],
      ["CPU for that outage and its end, without incidents", seconds(without), ""],
      ["… with them", seconds(withIncidents), ""],
      ["… more", `${figure(extra)}%`, "10%"],
    ],
  );
  if (told.length !== 1 || lateMs > 5_000 || requests > 0 || extra > 10) process.exitCode = 1;
} finally {
  slack.close().closeAllConnections();
  await sandbox.stop();
}
