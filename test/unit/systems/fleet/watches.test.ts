import { expect, test } from "vitest";
import { troubles } from "../../../support/estate.ts";
import { fleetLabels, names } from "../../../support/live-fleet.ts";
import { edited } from "../../../support/rollout.ts";
import { managed, pipeline } from "./pipeline.ts";
import { ago, fleet } from "./support.ts";

const checkIn = (minutesAgo) => ({ status: { agent: { lastSeen: ago(minutesAgo) } } });
const [repo, web, group, c0] = [fleet.gitRepo(), managed(fleet.bundle("web")), fleet.group(), fleet.cluster("c0")];
const clusters = names("c", 14);
const hub = (options?) =>
  pipeline(
    [
      repo,
      web,
      group,
      ...clusters.flatMap((name) => [edited(fleet.cluster(name), checkIn(5)), fleet.deployment("web", name)]),
    ],
    options,
  );
const lists = ({ reads }) => reads.filter((read) => read.startsWith("list"));

test.each([true, false])("one report reaches every verdict with no list (writing: %s)", async (write) => {
  const { change, told } = await hub({ write });
  expect(lists(await change(fleet.deployment("web", "c0"), troubles.drifted()))).toEqual([]);
  for (const parent of [repo, web, c0, group]) expect(await told(parent)).toBe("Modified");
});

test("a check-in on time, a status write and a new label wake no Bundle", async () => {
  const { change } = await hub();
  for (const patch of [checkIn(-10), { status: { display: { state: "x" } } }, { metadata: { labels: { a: "b" } } }])
    expect((await change(c0, patch)).woken).toEqual(["Cluster ws/c0", "ClusterGroup ws/prod"]);
});

test("an agent's silence is found by a timer, which the others' check-ins do not fool, and its return by an event", async () => {
  const { change, pass, wake, told } = await hub();
  for (const minutes of [15, 30]) {
    pass(15);
    for (const name of clusters.slice(1)) await change(fleet.cluster(name), checkIn(5 - minutes));
  }
  pass(11);
  for (const parent of [repo, web]) {
    expect(lists(await wake(parent))).toEqual(["list Cluster"]);
    expect(await told(parent)).toBe("Offline");
    expect((await wake(parent)).reads).toEqual([`get ${parent.kind}`]);
  }
  expect(lists(await change(c0, checkIn(-41)))).toEqual([]);
  for (const parent of [repo, web]) expect(await told(parent)).toBe("Ready");
});

test("a group learns what happened on a cluster while that was no member", async () => {
  const { change, miss, told } = await hub({ write: false });
  await miss(c0, { metadata: { labels: { env: "lab" } } });
  await change(fleet.deployment("web", "c0"), troubles.drifted());
  await change(c0, { metadata: { labels: { env: "prod" } } });
  expect(await told(group)).toBe("Modified");
});

test("a commit label and a HelmOp's Bundle reach their source", async () => {
  const chart = fleet.helmOp("chart");
  const ofChart = { metadata: { labels: fleetLabels({ "repo-name": null, "fleet-helm-name": "chart" }) } };
  const copy = edited(fleet.bundle("chart"), ofChart, { spec: { helm: { chart: "old" } } });
  const { change, told } = await pipeline([
    repo,
    web,
    c0,
    fleet.deployment("web", "c0"),
    chart,
    managed(copy),
    edited(fleet.deployment("chart", "c0"), ofChart),
  ]);
  await change(web, { metadata: { labels: fleetLabels({ commit: "0ld" }) } });
  expect([await told(repo), await told(chart)]).toEqual(["OldCommit", "GenerationNotObserved"]);
  await change(copy, { spec: { helm: { chart: "chart" } }, status: { observedGeneration: 2 } });
  expect(await told(chart)).toBe("Ready");
});

test("a new deployment makes its Cluster look for its GitRepo, and rebuilds nothing", async () => {
  const many = names("b", 20).map((name) => fleet.deployment(name, "c0"));
  const { change, stored } = await pipeline([repo, fleet.gitRepo("more"), c0, ...many]);
  const cost = await change(fleet.deployment("new", "c0", { "repo-name": "more" }));
  expect(cost.rebuilt).toEqual([]);
  expect(lists(cost)).not.toContain("list BundleDeployment");
  expect((await change(fleet.deployment("stray", "c0", { "repo-name": "late" }))).rebuilt).toEqual([]);
  expect((await stored(c0)).status.desiredReadyGitRepos).toBe(2);
  await change(fleet.gitRepo("late"));
  expect((await stored(c0)).status.desiredReadyGitRepos).toBe(3);
});

test("Clusters that each have one of many GitRepos do not each list them all", async () => {
  const repos = names("r", 120).map((name) => fleet.gitRepo(name));
  const spread = names("c", 10).flatMap((name, index) => [
    fleet.cluster(name),
    fleet.deployment("web", name, { "repo-name": `r${index}` }),
  ]);
  const { start, stored } = await pipeline([...repos, ...spread], { write: true });
  expect(start.reads.filter((read) => read === "list GitRepo")).toHaveLength(1);
  expect((await stored(fleet.cluster("c9"))).status.readyGitRepos).toBe(1);
});
