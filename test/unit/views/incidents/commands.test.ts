// Looking back on two nights, from an export of a hub that has lived through them.
import { expect, test } from "vitest";
import { exportJournal } from "../../../../lib/engine/journal/transfer.ts";
import { readIncidentsWithTimelines } from "../../../../lib/views/incidents/timeline.ts";
import { runCli, tempFile, tempFolder } from "../../../support/cli.ts";
import type { Json } from "../../../support/sandbox.ts";
import { BAD, createHub, GOOD } from "../../engine/incidents/rig.ts";

const ERROR = "=cmd|' /C calc'!A0 <img src=x> [a](http://a.example) `b` @all";
const [FIX, WORSE] = ["c", "d"].map((digit) => digit.repeat(40));
const QUICK = { alertAfterMs: 10_000, resolveAfterMs: 10_000 };

/** Three releases: one breaks prod for a minute, one mends it, and one breaks shop-0 for good. */
async function twoNights() {
  const hub = createHub();
  const stop = await hub.start(QUICK);
  const now = () => new Date(hub.time.now()).toISOString();
  hub.commit(BAD);
  hub.report(hub.prod, ERROR);
  await hub.pass(30_000);
  const during = now();
  await hub.pass(30_000);
  hub.commit(FIX);
  hub.lag(hub.clusters);
  await hub.pass(20_000);
  hub.report(hub.clusters);
  await hub.pass(20_000);
  const between = now();
  hub.commit(WORSE);
  hub.report(["shop-0"], "the disk is full");
  await hub.pass(20_000);
  await stop();

  const journal: Json[] = [];
  for await (const entry of exportJournal(hub.store)) journal.push(entry);
  const incidents = await hub.incidents();
  const file = tempFile("export.json", { kind: "RollcallHistory", format: 1, clusters: [], journal, incidents });
  const store = ["--state", tempFolder(), "--cluster-name=prod"];
  const rollcall = (...args: string[]) => runCli([...args, ...store]);
  const json = async (...args: string[]) => JSON.parse((await rollcall(...args, "-o", "json")).stdout);
  expect((await rollcall("history", "import", file)).stdout).toContain("Incidents imported: 2. Already recorded: 0.");
  return { hub, during, between, incidents, file, rollcall, json };
}

test("incidents are listed by span, and one comes with its timeline in every format", async () => {
  const { hub, between, incidents, file, rollcall, json } = await twoNights();
  const [open, past] = incidents.map(({ id }) => id);
  const ids = async (...flags: string[]) => (await json("incidents", ...flags)).map(({ id }) => id);
  const lists = await Promise.all([ids(), ids("--since", between), ids("--until", between), ids("--open")]);
  expect(lists).toEqual([[open, past], [open], [past], [open]]);
  expect((await rollcall("history", "import", file)).stdout).toContain("Incidents imported: 0. Already recorded: 2.");

  const [one] = await json("incidents", past.slice(-6));
  expect(one).toMatchObject({ id: past, peakClusters: 4, revisions: [BAD], lastGoodRevision: GOOD });
  const story = one.timeline.filter(({ object }) => !object).map(({ event }) => event);
  expect(story).toEqual(["began", "opened", "ended", "resolved"]);
  expect(one.timeline).toContainEqual(expect.objectContaining({ object: "GitRepo fleet-default/apps", revision: FIX }));
  expect((await readIncidentsWithTimelines(hub.store))[1].timeline).toMatchObject(one.timeline);

  const { stdout: markdown } = await rollcall("incidents", past, "-o", "markdown");
  expect(markdown).toContain(`- **Error:** \`\` ErrApplied: ${ERROR} \`\`\n`);
  expect(markdown).toContain(`| incident | began | - | \`\` ErrApplied: ${ERROR.replace("|", "\\|")} \`\` |\n`);
  const { stdout: csv } = await rollcall("incidents", "-o", "csv");
  expect(csv.split("\n")[2]).toMatch(new RegExp(`^${past},prod,resolved,critical,.*,ErrApplied: =cmd`));
});

test("history tells how all stood at a time, stops at --until, and sums a span up for each source", async () => {
  const { during, between, rollcall, json } = await twoNights();
  const [then, upTo, [summary, ...others]] = await Promise.all([
    json("history", "-A", "--at", during),
    json("history", "gitrepo/apps", "-n", "fleet-default", "--until", during),
    json("history", "gitrepo", "-A", "--summary"),
  ]);
  expect(then.filter(({ kind }) => kind === "Cluster").map(({ health }) => health)).toEqual([
    ...Array(4).fill("failed"),
    "ready",
    "ready",
  ]);
  expect(upTo[0]).toMatchObject({ health: "failed", revision: BAD, durationSeconds: expect.closeTo(29, -0.7) });
  expect([summary, others]).toMatchObject([
    { name: "apps", releases: 3, failedReleases: 2, failedShare: 2 / 3, incidents: 2 },
    [],
  ]);
  expect(summary).toMatchObject({
    medianSecondsToAll: expect.closeTo(20, -0.7),
    p90SecondsToRecover: expect.closeTo(60, -0.7),
  });
  expect(summary.worstClusters[0]).toMatchObject({ cluster: "fleet-default/shop-0", incidents: 2 });

  const { stdout } = await rollcall("history", "-A", "--summary", "--until", between, "-o", "markdown");
  expect(stdout.split("\n").slice(6)).toEqual([
    expect.stringMatching(/^\| GitRepo fleet-default\/apps \| 2 \| 1 \(50%\) \|/),
    "",
  ]);
});

test.each([
  [["incidents", "--since=1h", "--until=2h"], "--until must be later than --since"],
  [["history", "-A", "--at=2999-01-01T00:00:00Z"], "is in the future"],
  [["silence", "cluster/a"], "Say how long with --for"],
  [["silence", "cluster/a", "--for=soon"], "Give a duration"],
  [["silence", "cluster/a", "--until=2020-01-01T00:00:00Z"], "would be over already"],
  [["silence", "cluster", "--for=1h", "-l", ""], "-l is empty"],
])("%j is refused", async (args, words) => {
  expect(await runCli(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
});
