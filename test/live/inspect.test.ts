// `status`, `diff` and `report` on a real API server, and the ways in which they find it.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import getPort from "get-port";
import { beforeAll, expect, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { hostedEstate, list, runEstate, troubles } from "../support/estate.ts";
import { grant } from "../support/inspect.ts";
import { readiness, seed, workspace } from "../support/live-fleet.ts";
import { deployment, edited, pod, replicaSet } from "../support/rollout.ts";
import { type Json, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ users: { viewer: [], stranger: [], tenant: [], operator: [] } });
const [north, south] = [workspace("north"), workspace("south")];
const closedPort = await getPort({ host: "127.0.0.1" });
const references: Json[] = [];

beforeAll(async () => {
  const objects = [...north.all(2, 1), ...south.all(1, 1), ...hostedEstate(), ...runEstate()];
  await seed(sandbox, objects);
  await sandbox.patch(north.deployment("b0", "c1"), troubles.drifted());
  const web = await sandbox.apply(deployment("web"));
  const set = await sandbox.apply(replicaSet(web));
  references.push(...objects, web, set, await sandbox.apply(edited(pod(set), { status: { conditions: [] } })));
});

const cli = (line: string, kubeconfig = sandbox.kubeconfig) => runCli(line.split(" "), { kubeconfig });
const as = (user: string) => sandbox.kubeconfigFor({ token: sandbox.tokens[user] });
const readAll = () => Promise.all(references.map((reference) => sandbox.get(reference)));

async function repos(flags: string, kubeconfig?: string) {
  const { stdout, stderr } = await cli(`status --only gitrepo -o json ${flags}`.trim(), kubeconfig);
  expect(stderr).toBe("");
  return JSON.parse(stdout).items.map(({ namespace }) => namespace);
}

function kubeconfigOf(current: string, contexts: Record<string, object>, user: object = { token: sandbox.token }) {
  return tempFile("config", {
    "current-context": current,
    clusters: [
      { name: "sandbox", cluster: { server: sandbox.url, "certificate-authority": sandbox.caFile } },
      { name: "down", cluster: { server: `https://127.0.0.1:${closedPort}` } },
    ],
    users: [{ name: "me", user }],
    contexts: Object.entries(contexts).map(([name, more]) => ({
      name,
      context: { cluster: "sandbox", user: "me", ...more },
    })),
  });
}

test("a cluster and its dump give the same answers for all four systems, and nothing is written", async () => {
  const before = await readAll();
  const noRequests = {
    apiVersion: "placement.kubernetes-fleet.io/v1beta1",
    kind: "ClusterApprovalRequestList",
    items: [],
  };
  const noPools = { apiVersion: "hypershift.openshift.io/v1beta1", kind: "NodePoolList", items: [] };
  const parts = [list(before), noRequests, noPools];
  const dump = tempFile("dump.json", parts.map((part) => JSON.stringify(part)).join("\n"));
  // A cluster refuses a past time, so this one lies beyond the test's end.
  const now = new Date(Date.now() + 300_000).toISOString();
  for (const command of ["status", "diff"]) {
    const live = await cli(`${command} -A -o json --now ${now}`);
    const { stdout, ...dumped } = await cli(`${command} -f ${dump} -o json --now ${now}`);
    expect(live).toEqual({ ...dumped, stdout: stdout.replaceAll(dump, JSON.parse(live.stdout).hub) });
    expect(JSON.parse(live.stdout).items.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(["GitRepo", "HostedCluster", "ClusterStagedUpdateRun", "Deployment"]),
    );
  }
  const out = join(tempFolder(), "page.html");
  expect(JSON.parse((await cli(`report --out ${out} -o json`)).stdout)).toMatchObject({
    complete: true,
    warnings: [],
    file: out,
  });
  expect(readFileSync(out, "utf8")).toContain("deployment.apps shop/web");
  expect(await readAll()).toEqual(before);
});

test.each([
  ["gitrepo/apps -n north", "cluster north/c1: Modified"],
  ["clustergroups.fleet.cattle.io/prod -n north", "Modified - 1 of 2 clusters ready"],
  ["hc/oak -n clusters", "component oauth-openshift"],
  ["csur/storefront", "ClusterStagedUpdateRun storefront: NotInitialized"],
  ["deploy/web -A", "pod web-r1-0: NotReady"],
])("status %s", async (target, text) => {
  expect(await cli(`status ${target}`)).toMatchObject({ code: 0, stdout: expect.stringContaining(text), stderr: "" });
});

test("-n and -A override the context's namespace, and --context the current context", async () => {
  const config = kubeconfigOf("n", { n: { namespace: "north" }, s: { namespace: "south" }, bare: {} });
  expect(await repos("", config)).toEqual(["north"]);
  expect(await repos("-n south", config)).toEqual(["south"]);
  expect(await repos("-A", config)).toEqual(["north", "south"]);
  expect(await repos("--context s", config)).toEqual(["south"]);
  expect(await repos("--context bare", config)).toEqual(["north", "south"]);
  expect((await cli("status gitrepo/apps --context bare", config)).stderr).toContain(
    "in namespace default. Try -n or -A",
  );
  expect((await cli("status --context bar", config)).stderr).toContain("Did you mean bare?");
});

test("KUBECONFIG merges files, the first winning, and --kubeconfig replaces them", async () => {
  const [first, second] = ["north", "south"].map((namespace) =>
    kubeconfigOf(namespace, { [namespace]: { namespace } }),
  );
  const both = [first, second].join(delimiter);
  expect(await repos("", both)).toEqual(["north"]);
  expect(await repos("--context south", both)).toEqual(["south"]);
  expect(await repos(`--kubeconfig ${second}`, first)).toEqual(["south"]);
});

test("an exec plugin signs in, and its failure is one line", async () => {
  const apiVersion = "client.authentication.k8s.io/v1";
  const plugin = (script: string) =>
    kubeconfigOf("c", { c: {} }, { exec: { apiVersion, command: process.execPath, args: ["-e", script] } });
  const credential = JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token: sandbox.token } });
  expect(await repos("-n south", plugin(`console.log(${JSON.stringify(credential)})`))).toEqual(["south"]);
  expect(await cli("status", plugin("console.error('session expired'); process.exit(1)"))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /^session expired\nerror: Cannot get credentials for context c: session expired\..*\n$/,
    ),
  });
});

test("someone who may read only Fleet sees Fleet, and is told that the rest is missing", async () => {
  await grant(sandbox, "viewer", [{ apiGroups: ["fleet.cattle.io"], resources: ["*"], verbs: ["get", "list"] }]);
  expect(await repos("-A", as("viewer"))).toEqual(["north", "south"]);
  expect(await cli("status -A", as("viewer"))).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("GitRepo north/apps: Modified"),
    stderr: expect.stringMatching(/rollout-gate is left out or incomplete\. Cannot list deployments/),
  });
  expect(await cli("diff -A", as("stranger"))).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("Nothing could be read"),
  });
});

test("a role for one namespace is enough for that namespace", async () => {
  await grant(sandbox, "tenant", [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }], "shop");
  const [status, diff] = await Promise.all(
    ["status", "diff"].map((command) => cli(`${command} -n shop`, as("tenant"))),
  );
  expect(status).toMatchObject({ code: 0, stdout: expect.stringContaining("Deployment shop/web"), stderr: "" });
  expect(diff).toMatchObject({ code: 1, stderr: "" });
});

test("parents are unknown where their children may not be listed", async () => {
  const resources = ["hostedclusters", "hostedcontrolplanes"];
  await grant(sandbox, "operator", [{ apiGroups: ["hypershift.openshift.io"], resources, verbs: ["get", "list"] }]);
  const { code, stdout } = await cli("status --only control-plane-version -o json", as("operator"));
  const { complete, items } = JSON.parse(stdout);
  expect([code, complete, items.map(({ health }) => health)]).toEqual([2, false, Array(4).fill("unknown")]);
});

test("several hubs are named on each result, and one that is down leaves the rest", async () => {
  const config = kubeconfigOf("n", { n: { namespace: "north" }, gone: { cluster: "down" }, s: { namespace: "south" } });
  const [all, two, named] = await Promise.all([
    cli("status --only gitrepo --all-contexts -o json", config),
    cli("diff --only gitrepo --contexts s,n", config),
    cli("status cluster/c1 --contexts s,n", config),
  ]);
  expect(all).toMatchObject({ code: 2, stderr: expect.stringMatching(/^warning: gone: /) });
  expect(JSON.parse(all.stdout)).toMatchObject({
    complete: false,
    hubs: [{ hub: "n", complete: true }, { hub: "gone", error: expect.any(String) }, { hub: "s" }],
    items: [
      { hub: "n", namespace: "north" },
      { hub: "s", namespace: "south" },
    ],
  });
  expect([two.code, two.stdout.match(/^\w: GitRepo .*/gm)]).toEqual([
    1,
    ["s: GitRepo south/apps", "n: GitRepo north/apps"],
  ]);
  expect(named).toMatchObject({ code: 0, stdout: expect.stringContaining("n: Cluster north/c1: Modified") });

  const doctor = await cli("doctor --only gitrepo --contexts n,gone -o json", config);
  expect([doctor.code, JSON.parse(doctor.stdout).findings.filter(({ area }) => area === "connection")]).toMatchObject([
    2,
    [
      { hub: "n", level: "ok" },
      { hub: "gone", level: "problem" },
    ],
  ]);
});

test("--watch prints again when something changes", async () => {
  const watching = spawnCli("status gitrepo/apps -n south --watch".split(" "), { kubeconfig: sandbox.kubeconfig });
  const states = () => watching.stdout.match(/(?<=GitRepo south\/apps: )\w+/g);
  await expect.poll(states, { timeout: 60_000 }).toEqual(["Ready"]);
  await sandbox.patch(south.deployment("b0", "c0"), readiness(false));
  await expect.poll(states, { timeout: 60_000 }).toEqual(["Ready", "NotReady"]);
  await watching.stop();
});
