// The memory and time of `history import`, `export` and questions over a large journal.
// Usage: npm run bench history [-- ENTRIES...]. Exits 1 if a command takes 200 MiB or more.
import { appendFileSync, statSync } from "node:fs";
import { entryTime } from "../lib/engine/journal/entry.ts";
import { tempFile, tempFolder } from "../test/support/cli.ts";
import { figure, printTable } from "./rig.ts";
import { usageOf } from "./usage.ts";

const OBJECTS = 2_000;
const LIMIT_MIB = 200;

/** Bundles and GitRepos that fail and heal in turn, one a second. None rolls out a commit. */
function exportOf(entries: number): string {
  const file = tempFile("history.json", '{"kind": "RollcallHistory", "format": 1, "clusters": [], "journal": [');
  const startMs = Date.now() - entries * 1000;
  const entryOf = (n: number): string => {
    const [time, failed] = [entryTime(startMs + n * 1000), Math.floor(n / OBJECTS) % 2];
    const object = { group: "fleet.cattle.io", kind: n % 10 ? "Bundle" : "GitRepo", namespace: "fleet-default" };
    return JSON.stringify({
      ...{ id: `e${n}`, time, hub: "prod", ...object, name: `apps-${n % OBJECTS}`, event: "changed" },
      ...{ health: failed ? "failed" : "ready", state: failed ? "ErrApplied" : "Ready" },
      ...{ message: `${60 - failed} of 60 clusters ready`, counts: { clusters: 60, clustersReady: 60 - failed } },
      cause: failed ? `cluster fleet-default/c${n % 60}: the admission webhook denied the request` : undefined,
      ...{ healthSince: time, stateSince: time },
      previous:
        n < OBJECTS
          ? undefined
          : { health: failed ? "ready" : "failed", state: "", time: entryTime(startMs + (n - OBJECTS) * 1000) },
    });
  };
  for (let first = 0; first < entries; first += 1000) {
    const page = Array.from({ length: Math.min(1000, entries - first) }, (_, n) => entryOf(first + n));
    appendFileSync(file, `${first > 0 ? "," : ""}${page.join(",")}`);
  }
  appendFileSync(file, "]}");
  return file;
}

const rows: string[][] = [];
for (const entries of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [250_000]) {
  const store = ["--state", tempFolder(), "--cluster-name", "prod"];
  const commands = [
    ["import", exportOf(entries)],
    ["export"],
    ["gitrepo", "-A", "--commits"],
    ["gitrepo/apps-0", "-n", "fleet-default"],
    ["-A", "--since", "10m"],
    ["-A", "--flapping"],
  ];
  for (const command of commands) {
    const { seconds, mebibytes, output } = usageOf(["dist/rollcall.js", "history", ...command, ...store]);
    const name = command[0] === "import" ? "import" : command.join(" ");
    rows.push([figure(entries), name, figure(statSync(output).size), figure(seconds), figure(mebibytes)]);
    if (mebibytes >= LIMIT_MIB) process.exitCode = 1;
  }
}
printTable(["Entries", "history", "Bytes printed", "CPU, s", "Memory, MiB"], rows);
