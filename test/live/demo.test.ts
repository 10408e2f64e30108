import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { findPrograms } from "../../lib/sandbox/programs.ts";
import type { Hub } from "../../lib/views/report/data.ts";
import { unpack } from "../../lib/views/report/packing.ts";
import { runCli, spawnCli, tempFolder } from "../support/cli.ts";

/** What each scene must come to show, in this order. */
const story = [
  /GitRepo shop .* 0\/4/,
  /ClusterGroup prod .* 4\/4/,
  /Bundle shop-checkout .* 0\/4, WaitApplied/,
  /Bundle shop-checkout .* 4\/4/,
  /Cluster eu-west .* Modified/,
  /GitRepo shop .* 8\/8/,
  /HostedCluster payments .* 4\.21\.1 Partial/,
  /HostedCluster payments .* 4\.21\.1 Completed/,
  /api-v2 .* Waiting/,
  /api-v2 .* Succeeded/,
  /Placement api .* Available on 3\/3/,
  /Deployment webhook .* OldPodsTerminating/,
  /Deployment webhook .* True/,
  /Critical.*: 2 of 4 clusters cannot apply shop\/web since .*, all region=eu.*\n.*must be signed\n.*Next: rollcall status /,
  /Resolved after \d+s, at its peak 2 clusters/,
  /drifted +Modified +for \d/,
  /It has sent \d+ events/,
];
const wholeStory = new RegExp(story.map(({ source }) => source).join("[^]*"));

function expectOnlyAReport(stdout: string, temp: string) {
  const file = /\/\S+\.html/.exec(stdout)?.[0] as string;
  expect(readFileSync(file, "utf8")).toContain("eu-west");
  expect(readdirSync(temp).map((entry) => `${temp}/${entry}`)).toEqual([dirname(file)]);
}

async function expectItsLastLineServes(stdout: string) {
  const [, program, args] = /node (\S+) (serve .*)\n$/.exec(stdout) as string[];
  const server = spawnCli([...args.split(" "), "--listen", "0"], { program });
  await expect.poll(() => server.stdout).toContain("#token=");
  const [url, key] = server.stdout.trim().split("#token=");
  const { hubs } = await (await fetch(`${url}updates`, { headers: { "rollcall-key": key } })).json();
  const [served] = unpack(hubs[0].packed).hubs;
  const html = readFileSync(/\/\S+\.html/.exec(stdout)?.[0] as string, "utf8");
  const [saved] = unpack(/id="data">(.*?)<\/script>/.exec(html)?.[1] as string).hubs;
  const gist = ({ troubles, incidents, decks, complete, warnings }: Hub) => ({
    complete,
    warnings,
    troubles: troubles.map(({ state, members }) => [state, members]),
    incidents: incidents?.map(({ id, timeline }) => [id, timeline.length]),
    cards: decks.flatMap(({ cards }) => cards.map(({ id, standing, stale }) => [id, standing.state, stale])),
  });
  expect(served.incidents).not.toEqual([]);
  expect(saved.decks.flatMap(({ cards }) => cards.filter(({ stale }) => stale))).toEqual([]);
  expect(gist(served)).toEqual(gist(saved));
  expect((await server.stop()).code).toBe(0);
}

test("it plays on a real API server, and leaves only its report and the data to serve", async () => {
  const [temp, cwd] = [tempFolder(), tempFolder()];
  const env = { KUBEBUILDER_ASSETS: await findPrograms(), TMPDIR: temp };

  const { code, stdout, stderr } = await runCli(["demo"], { env, cwd });

  expect(stderr).not.toMatch(/warning|error/);
  expect(code).toBe(0);
  expect(stdout).toContain("read back from a real API server");
  expect(stdout).toMatch(/same counts.*\n.* Bundle shop-web .* 4\/4\n[\s\S]*hands back.*\n.* Bundle shop-web .* 0\/4/);
  expect(stdout).toMatch(/is news.*\n.* Bundle shop-web .* 3\/4, NotReady/);
  expect(stdout).toMatch(wholeStory);
  expectOnlyAReport(stdout, temp);
  await expectItsLastLineServes(stdout);
  expect(readdirSync(cwd)).toEqual([]);
});

test("with no API server to be had it says why, and plays in memory", async () => {
  const temp = tempFolder();

  const { code, stdout, stderr } = await runCli(["demo"], { env: { KUBEBUILDER_ASSETS: tempFolder(), TMPDIR: temp } });

  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(/plays in memory.* has no etcd/)]);
  expect(code).toBe(0);
  expect(stdout).toContain("read back from an in-memory cluster");
  expect(stdout).toMatch(wholeStory);
  expectOnlyAReport(stdout, temp);
});

test("Ctrl-C removes the sandbox", async () => {
  const temp = tempFolder();
  const demo = spawnCli(["demo"], { env: { KUBEBUILDER_ASSETS: await findPrograms(), TMPDIR: temp } });
  const logs = () => readdirSync(temp).flatMap((folder) => readdirSync(`${temp}/${folder}`));
  await expect.poll(logs).toContain("kube-apiserver.log");

  await demo.stop("SIGINT");

  await expect.poll(() => readdirSync(temp)).toEqual([]);
});
