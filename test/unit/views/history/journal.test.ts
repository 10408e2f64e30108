// What `history` makes of the journal. The entries come from the journal's own rules.
import { beforeAll, describe, expect, test, vi } from "vitest";
import { MemoryStore } from "../../../../lib/adapters/memory/store.ts";
import { systemClock } from "../../../../lib/engine/clock.ts";
import type { Head } from "../../../../lib/engine/journal/layout.ts";
import { DELETED, nextHead } from "../../../../lib/engine/journal/next.ts";
import { importJournal } from "../../../../lib/engine/journal/transfer.ts";
import { Lease } from "../../../../lib/engine/watcher/lease.ts";
import { entriesIn, flappersIn, withDurations } from "../../../../lib/views/history/changes.ts";
import { commitsIn } from "../../../../lib/views/history/commits.ts";
import { runCli, tempFile, tempFolder } from "../../../support/cli.ts";
import { using } from "../../../support/state-folder.ts";

const at = (minute) => Date.parse("2026-03-01T00:00:00Z") + minute * 60_000;
const [A, B, C] = ["a", "b", "c"].map((digit) => digit.repeat(40));

/** Oldest first, from what was seen at each minute. */
function journalOf(subject, sightings) {
  const entries = new Set();
  let head: Head | undefined;
  for (const [minute, sighting] of sightings) {
    head = nextHead(head, sighting, { hub: "prod", subject, nowMs: at(minute) });
    entries.add(head.entry);
  }
  return [...entries];
}

function seen(health, state, { revision, running, cause } = {}) {
  const counts = revision ? { clusters: 20, clustersAtRevision: running } : {};
  const causes = cause ? [{ health, state, subject: "bundle web", message: cause }] : [];
  return { verdict: { health, state, message: `it is ${health}`, causes, counts, revision } };
}

const repo = { group: "fleet.cattle.io", kind: "GitRepo", namespace: "ws", name: "apps" };
const web = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };
const journal = [
  ...journalOf(repo, [
    [0, seen("ready", "Ready", { revision: A, running: 20 })],
    [10, seen("waiting", "WaitApplied", { revision: B, running: 0 })],
    [12, seen("waiting", "WaitApplied", { revision: B, running: 10 })],
    [15, seen("failed", "ErrApplied", { revision: B, running: 12, cause: "=the webhook is down" })],
    [45, seen("waiting", "WaitApplied", { revision: C, running: 0 })],
    [46, seen("unknown", "Unknown")],
    [47, seen("waiting", "WaitApplied", { revision: C, running: 19 })],
    [50, seen("ready", "Ready", { revision: C, running: 20 })],
    [60, DELETED],
  ]),
  ...journalOf(web, [
    [1, seen("ready", "Settled")],
    [20, seen("failed", "PodsNotReady")],
    [21, seen("ready", "Settled")],
  ]),
];

describe("questions", () => {
  const store = new MemoryStore();
  beforeAll(() => importJournal(store, journal));
  const commitsSince = async (minute) => commitsIn(store, { sinceMs: at(minute) });

  test("a state lasts until its own object's next change, or so far", async () => {
    const changes = withDurations(await entriesIn(store, { namespace: "shop" }), at(100));
    expect(changes.map(({ durationSeconds }) => durationSeconds / 60)).toEqual([79, 1, 19]);
    expect(changes.map(({ until }) => until)).toEqual([undefined, changes[0].time, changes[1].time]);
  });

  test("a commit has durations only if its start was seen, and a spell of unknown does not end it", async () => {
    expect(await commitsSince(0)).toMatchObject([
      { revision: C, outcome: "Complete", secondsTo50: 120, secondsTo95: 120, secondsToAll: 300 },
      { revision: B, outcome: "Superseded", secondsTo50: 120, secondsTo95: undefined },
      { revision: A, outcome: "Complete", startSeen: false, secondsToAll: undefined },
    ]);
  });

  test("a span that begins in mid-rollout invents no start", async () => {
    expect((await commitsSince(10)).at(-1)).toMatchObject({ revision: B, startSeen: true, secondsTo50: 120 });
    expect((await commitsSince(11)).at(-1)).toMatchObject({ revision: B, startSeen: false, secondsTo50: undefined });
    expect((await commitsSince(46)).at(-1)).toMatchObject({ revision: C, startSeen: false, secondsToAll: undefined });
  });

  test("an outage that began before the span counts from the span's start", async () => {
    expect(await flappersIn(store, { sinceMs: at(30) }, at(100))).toMatchObject([{ notReadySeconds: 20 * 60 }]);
  });

  test("flapping counts changes of state, and neither first sights nor milestones", async () => {
    expect(await flappersIn(store, {}, at(100))).toMatchObject([
      { name: "apps", changes: 7, failures: 1, notReadySeconds: 40 * 60, state: "Deleted" },
      { name: "web", changes: 2, failures: 1, notReadySeconds: 60, lastCause: "it is failed" },
    ]);
  });
});

test("a question about a kind or a namespace reads its objects' heads and entries, and no others", async () => {
  const store = new MemoryStore();
  const noise = Array.from({ length: 2_000 }, (_, n) => ({
    ...journal.at(-1),
    id: `n${n}`,
    time: new Date(at(100 + n)).toISOString(),
  }));
  await importJournal(store, [...journal, ...noise]);
  const query = vi.spyOn(store, "query");
  const itemsRead = () => query.mock.settledResults.reduce((sum, { value }) => sum + value.length, 0);

  expect(await commitsIn(store, {})).toHaveLength(3);
  expect(await entriesIn(store, { kind: repo })).toHaveLength(9);
  expect(await entriesIn(store, { namespace: "ws" })).toHaveLength(9);
  expect(await commitsIn(store, { kind: web })).toEqual([]);
  expect(itemsRead()).toBeLessThan(50);
});

describe("the command", () => {
  const home = tempFolder();
  const history = async (args, options = {}) =>
    (await runCli(["history", ...args, "--cluster-name", "prod"], { home, ...options })).stdout;
  const file = tempFile("history.json", { kind: "RollcallHistory", format: 1, clusters: [], journal });

  beforeAll(async () => {
    expect(await history(["import", file])).toContain("Journal entries imported: 12. Already recorded: 0.");
  }, 60_000);

  test("tells a deleted object's changes and commits", async () => {
    expect((await history(["gitrepo/apps", "-n", "ws", "--since", "2026-03-01T00:10:00Z"])).split("\n")).toEqual([
      "TIME                   HEALTH    STATE         REVISION   LASTED   CAUSE",
      "2026-03-01T01:00:00Z   unknown   Deleted       -          -        it no longer exists",
      "2026-03-01T00:50:00Z   ready     Ready         ccccccc    10m      it is ready",
      "2026-03-01T00:47:00Z   waiting   WaitApplied   ccccccc    3m       it is waiting",
      "2026-03-01T00:46:00Z   unknown   Unknown       -          1m       it is unknown",
      "2026-03-01T00:45:00Z   waiting   WaitApplied   ccccccc    1m       it is waiting",
      "2026-03-01T00:15:00Z   failed    ErrApplied    bbbbbbb    30m      it is failed; bundle web: =the webhook is down",
      "2026-03-01T00:10:00Z   waiting   WaitApplied   bbbbbbb    5m       it is waiting",
      "",
      "REVISION   STARTED                TO 50%   TO 95%   TO ALL   OUTCOME",
      "ccccccc    2026-03-01T00:45:00Z   2m       2m       5m       Complete",
      "bbbbbbb    2026-03-01T00:10:00Z   2m       -        -        Superseded",
      "",
    ]);
  });

  test("prints the entries as JSON, newest first, and rows as CSV", async () => {
    const entries = JSON.parse(await history(["deploy/web", "-n", "shop", "-o", "json"]));
    expect(entries).toMatchObject(JSON.parse(JSON.stringify(journal.slice(-3).reverse())));
    expect(entries[1].durationSeconds).toBe(60);
    expect((await history(["-A", "--flapping", "-o", "csv"])).split("\n")[2]).toBe(
      "apps,Deployment,shop,web,2,1,60,2026-03-01T00:21:00.000Z,ready,Settled,it is failed",
    );
  });

  test("counts the latest state only for as long as a watcher ran", async () => {
    const state = tempFolder();
    await using(state, "write", async (store) => {
      await importJournal(store, journal);
      await new Lease({ store, holder: "gone", clock: { ...systemClock, now: () => at(31) } }).acquire();
    });
    const { stdout, stderr } = await runCli([
      "history",
      "deploy/web",
      "-n",
      "shop",
      "--state",
      state,
      "--cluster-name=prod",
    ]);

    expect(stdout).toContain("10m so far");
    expect(stderr).toContain("No watcher has run since 2026-03-01T00:31:00Z");
  });

  test("imports a file that is too long to parse whole, from a pipe too, and nothing of one with a fault at its end", async () => {
    const padding = " ".repeat(1_000_000);
    const items = journal
      .map((entry) => JSON.stringify({ ...entry, message: 'a "quote", [and] \\' }))
      .join(`,${padding}`);
    const text = `{"journal": [${items}], "kind": "RollcallHistory", "format": 1, "clusters": []}`;
    const options = { home: tempFolder() };
    const importing = (input: string) =>
      runCli(["history", "import", "-", "--cluster-name=prod"], { ...options, input });

    expect((await importing(text.slice(0, -200))).stderr).toMatch(/standard input is cut off/);
    expect((await importing(text.replace(/"ready"(?!.*"ready")/, '"fine"'))).stderr).toMatch(/journal\[11\]/);
    expect((await importing(text)).stdout).toContain("Journal entries imported: 12. Already recorded: 0.");
  });

  test("exports what it imported, and importing that changes nothing", async () => {
    const input = await history(["export"]);
    expect(input).toBe(`${JSON.stringify(JSON.parse(input), null, 2)}\n`);
    expect(JSON.parse(input).journal).toEqual(journal.toSorted((a, b) => a.time.localeCompare(b.time)));
    expect(await history(["import", "-"], { input })).toContain("Journal entries imported: 0. Already recorded: 12.");
  });
});
