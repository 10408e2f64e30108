// `rollcall run --write` beside a stock controller, with only the permissions that the manifests and infra/rbac give.
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { bindingOf, holdOf, installHoldCrd } from "../support/holds.ts";
import { component, controlPlane, hostedCluster, release, releases, tagOf } from "../support/hypershift.ts";
import { fleetKinds, readiness, seed, untilTrue, workspace } from "../support/live-fleet.ts";
import { compute, readAll } from "../support/oracle.ts";
import { groupsOf, installRoles } from "../support/roles.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { isHeld, PROBE, smallFleet, stockOn, takeOver, untilHoldEnds } from "./rig.ts";
import type { Opinion } from "./stock.ts";

const PARTS = ["bundle", "resource-key", "gitrepo", "helmop", "cluster", "cluster-group", "control-plane-version"];
const sandbox = useSandbox({
  crds: crdFiles("fleet", "hypershift"),
  users: { rollcall: groupsOf(...PARTS), bundles: groupsOf("bundle") },
});
beforeAll(() => Promise.all([installRoles(sandbox, ...PARTS), installHoldCrd(sandbox)]));

function rollcall(flags: string[], home = tempFolder()) {
  const options = { kubeconfig: sandbox.kubeconfigFor({ token: sandbox.tokens.rollcall }), home };
  const running = spawnCli(["run", ...flags], options);
  onTestFinished(() => running.stop("SIGKILL").then(() => undefined));
  return Object.assign(running, { doctor: () => runCli(["doctor", ...flags], options) });
}
const onBundles = (namespace: string) => ["--only=bundle", "--write", "-n", namespace];
const conditionOf = (status: Json, type: string) => status.conditions.find((item: Json) => item.type === type);

test("every part's wording holds, the other's own pass, and both come to rest", async () => {
  const fleet = workspace("all");
  const chart = fleet.deployment("chart", "c0", { "repo-name": "", "fleet-helm-name": "chart" });
  const [cluster, plane] = [hostedCluster("dune", tagOf("4.21.1")), controlPlane("dune", tagOf("4.21.1"))];
  await seed(sandbox, [
    ...fleet.all(2, 1),
    fleet.helmOp("chart"),
    chart,
    cluster,
    plane,
    component("dune", "etcd", "4.21.1"),
  ]);
  await takeOver(sandbox);
  const running = rollcall([`--only=${PARTS}`, "--write", "--releases", tempFile("r.json", releases("4.21.1"))]);

  const conditions = [
    { type: "Ready", status: "True", message: "wrong" },
    { type: "Processed", status: "True" },
  ];
  const wrong = { display: { state: "wrong" }, conditions };
  const source = { ...wrong, resources: undefined, perClusterResourceCounts: undefined };
  const version = { controlPlaneVersion: { desired: { ...release("4.1.0"), version: "wrong" } } };
  const endpoint = { controlPlaneEndpoint: { host: "api.example", port: 6443 } };
  const cases: [Opinion["method"], Json, ours: Json, theirs: Json][] = [
    ["PATCH", fleet.bundle("b0"), { ...wrong, resourceKey: undefined }, { maxUnavailable: 3 }],
    ["PUT", fleet.gitRepo(), source, { commit: "def456" }],
    ["PATCH", fleet.helmOp("chart"), source, { version: "1.2.3" }],
    ["PUT", fleet.cluster("c0"), { ...wrong, readyGitRepos: 9, readyHelmOps: 9 }, { agentMigrated: true }],
    ["PUT", fleet.group(), { ...wrong, nonReadyClusters: ["wrong"] }, {}],
    ["PUT", plane, version, endpoint],
    ["PATCH", cluster, version, endpoint],
  ];
  await untilTrue(sandbox);
  const probes = (ours: Json) =>
    ours === version ? { controlPlaneVersion: { desired: { version: "probe" } } } : PROBE;
  for (const [, object, ours] of cases) await expect.poll(() => isHeld(sandbox, object, probes(ours))).toBe(true);
  await expect.poll(() => isHeld(sandbox, fleet.bundle("b0"), { resourceKey: [{ name: "probe" }] })).toBe(true);

  const stocks = [];
  for (const [method, object, ours, theirs] of cases) {
    const { conditions: before = [], ...fields } = (await sandbox.get(object)).status;
    const stock = stockOn(sandbox, { object, method, status: { ...ours, ...theirs } });
    const { conditions: after = [], ...kept } = await stock.send();
    expect(kept, object.kind).toEqual({ ...fields, ...theirs });
    if (ours.conditions) expect(after, object.kind).toEqual([...before, conditions[1]]);
    stocks.push(stock);
  }

  // A stock controller that calls Ready what is not would bring news, and lasting disagreement.
  for (const stock of stocks) await stock.send({ conditions: undefined });
  const before = stocks.map(({ writes }) => ({ ...writes }));
  for (const ready of [false, true, false, true]) {
    for (const deployment of [fleet.deployment("b0", "c0"), chart]) await sandbox.patch(deployment, readiness(ready));
    await untilTrue(sandbox);
  }
  await sandbox.apply(component("dune", "etcd", "4.21.1", { complete: false }));
  const sent = () => stocks.reduce((sum, { writes }) => sum + writes.sent, 0);
  await expect.poll(async () => sent() === (await sleep(1500).then(sent))).toBe(true);
  for (const [index, { writes }] of stocks.entries()) {
    const theirs = writes.stored - before[index].stored;
    expect(theirs).toBeLessThanOrEqual(writes.byAnyone - before[index].byAnyone - theirs);
  }
  expect(stocks[0].writes.sent).toBeGreaterThanOrEqual(before[0].sent + 4);
  expect(running.stderr).not.toMatch(/warning/);

  const { stdout } = await runCli(["doctor", "--write", `--only=${PARTS}`], {
    kubeconfig: sandbox.kubeconfig,
    home: running.home,
  });
  for (const part of PARTS) expect(stdout).toMatch(new RegExp(`✓ ${part} is held until .* matches`));
  expect(stdout).toContain("0 problems, 0 warnings");
});

test("a Bundle's own Fleet error passes and clears, however often, with no yield", async () => {
  const fleet = await smallFleet(sandbox, "error");
  await takeOver(sandbox, "--only=bundle");
  const running = rollcall(onBundles("error"));
  await expect.poll(fleet.held).toBe(true);
  const stock = fleet.startStock();
  for (let round = 0; round < 4; round++) {
    const failure = { type: "Ready", status: "False", reason: "Error", message: `targeting error ${round}` };
    expect(conditionOf(await stock.send({ conditions: [failure] }), "Ready")).toEqual(failure);
    const cleared = await stock.send({ conditions: [{ type: "Ready", status: "True" }] });
    expect(conditionOf(cleared, "Ready").status).toBe("True");
    await expect.poll(fleet.shown).toBe("2/2");
  }
  expect(running.stderr).not.toMatch(/warning/);
});

test("a restart inside the Hold makes nothing flap; after kill -9 news passes at once, and wording within one Hold", async () => {
  const fleet = await smallFleet(sandbox, "kill");
  await takeOver(sandbox, "--only=bundle", "--lease=1m");
  const first = rollcall(onBundles("kill"));
  await first.logged(/bundle holds its fields/);
  await expect.poll(fleet.shown).toBe("2/2");
  const stock = fleet.startStock();
  await first.stop();
  expect((await stock.send()).display.readyClusters).toBe("2/2");
  const { byAnyone } = stock.writes;

  const expiry = async () => (await sandbox.get(holdOf("bundle"))).spec.expiresAt;
  const before = await expiry();
  const second = rollcall(onBundles("kill"), first.home);
  await expect.poll(expiry).not.toBe(before);
  expect(stock.writes.byAnyone).toBe(byAnyone);

  await second.stop("SIGKILL");
  const failure = {
    summary: { desiredReady: 2, ready: 1, errApplied: 1 },
    display: { readyClusters: "1/2", state: "ErrApplied" },
    conditions: [{ type: "Ready", status: "False", message: "ErrApplied(1) [Cluster kill/c0]" }],
  };
  expect(await stock.send(failure)).toMatchObject(failure);
  expect((await stock.send({ display: { readyClusters: "9/9" } })).display.readyClusters).toBe("1/2");

  await sandbox.patch(holdOf("bundle"), { spec: { expiresAt: new Date().toISOString() } });
  await untilHoldEnds(sandbox, "bundle");
  expect((await stock.send()).display.readyClusters).toBe("9/9");
  expect(await second.doctor()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ bundle is not held: its Hold ran out/),
  });
});

test("a yield over wording ends with the takeover, and a lasting disagreement on counts still yields", async () => {
  const fleet = await smallFleet(sandbox, "yield");
  const first = rollcall(onBundles("yield"));
  await expect.poll(fleet.shown).toBe("2/2");
  const stock = fleet.startStock();
  await first.logged(/stock keeps replacing/);
  await first.stop();

  await takeOver(sandbox, "--only=bundle");
  const second = rollcall(onBundles("yield"), first.home);
  await expect.poll(async () => (await stock.send()).display.readyClusters).toBe("2/2");

  const yields = () => second.stderr.match(/keeps replacing/g)?.length ?? 0;
  const before = yields();
  await stock.send({ summary: { desiredReady: 9, ready: 9 } });
  await expect.poll(yields).toBeGreaterThan(before);
  expect((await sandbox.get(fleet.object)).status.summary.ready).toBe(9);
});

test("corrections are added at rest when a Hold begins; a hand-back is logged, and falls back to mending", async () => {
  const fleet = await smallFleet(sandbox, "back");
  const [worded] = (await compute(await readAll(sandbox, fleetKinds))).filter(
    ({ kind, metadata }) => kind === "Bundle" && metadata.namespace === "back",
  );
  await sandbox.patch(fleet.object, { status: { ...worded.status, resourceKey: null } }, "stock");
  const manifests = await takeOver(sandbox, "--only=bundle,resource-key");
  const running = rollcall(["--only=bundle,resource-key", "--write", "-n", "back"]);
  const keys = async () => (await sandbox.get(fleet.object)).status.resourceKey;
  await expect.poll(keys).toHaveLength(2);
  const stock = stockOn(sandbox, { object: fleet.object, method: "PATCH", status: { resourceKey: undefined } });
  expect((await stock.send()).resourceKey).toHaveLength(2);

  for (const binding of manifests.filter(({ kind }) => kind === "MutatingAdmissionPolicyBinding"))
    await sandbox.delete(binding);
  await running.logged(/resource-key is handed back/);
  await expect.poll(async () => (await stock.send()).resourceKey).toBeUndefined();
  await sandbox.patch(fleet.deployment("b0", "c0"), readiness(false));
  await expect.poll(fleet.shown).toBe("1/2");
  expect(await keys()).toBeUndefined();
  expect(running.stderr).not.toMatch(/warning/);
});

test("an object that Rollcall fails on is let go, and held again once it is mended", async () => {
  const fleet = await smallFleet(sandbox, "fail");
  const other = fleet.bundle("b1");
  await seed(sandbox, [other, fleet.deployment("b1", "c0")]);
  await takeOver(sandbox, "--only=bundle");
  const running = rollcall(onBundles("fail"));
  await expect.poll(fleet.held).toBe(true);
  const stock = fleet.startStock();

  const [role] = (await sandbox.list({ apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" })).filter(
    ({ metadata }) => metadata.name === "rollcall:write:bundle",
  );
  const twin = { ...role, metadata: { name: "rollcall:write:resource-key" } };
  for (const revoked of [role, twin])
    await sandbox.patch(revoked, { rules: [{ ...role.rules[0], resourceNames: ["b1"] }] });
  await sandbox.patch(fleet.deployment("b0", "c0"), readiness(false));
  await expect.poll(async () => (await stock.send()).display.readyClusters).toBe("9/9");
  expect(await isHeld(sandbox, other, PROBE)).toBe(true);
  expect((await running.doctor()).stdout).toMatch(/bundle is held .* but for Bundle\/fail\/b0/);

  await installRoles(sandbox, "bundle", "resource-key");
  await expect.poll(async () => (await stock.send()).display.readyClusters).toBe("1/2");
  await expect.poll(fleet.held).toBe(true);
  expect(running.stderr).not.toMatch(/keeps replacing/);
});

test("where the server does not act on a live Hold, doctor says so and Rollcall yields", async () => {
  const fleet = await smallFleet(sandbox, "deaf");
  await takeOver(sandbox, "--only=bundle");
  const running = rollcall(onBundles("deaf"));
  await expect.poll(fleet.held).toBe(true);
  await sandbox.patch(bindingOf("bundle", "bundles"), { spec: { paramRef: { name: "other" } } });
  await expect.poll(fleet.held).toBe(false);
  fleet.startStock();
  await running.logged(/stock keeps replacing/);
  expect((await running.doctor()).stdout).toMatch(/✗ bundle has a live Hold and its policy, yet the server lets/);
});

test("without the right to renew, the Hold runs out", async () => {
  const fleet = await smallFleet(sandbox, "revoked");
  const manifests = await takeOver(sandbox, "--only=bundle");
  const running = rollcall(onBundles("revoked"));
  await expect.poll(fleet.held).toBe(true);
  await sandbox.delete(
    manifests.find(({ kind, metadata }) => kind === "ClusterRoleBinding" && metadata.name.includes("renew")),
  );
  await running.logged(/The Hold of bundle is not renewed.*forbidden/);
  await untilHoldEnds(sandbox, "bundle");
  expect(await fleet.held()).toBe(false);
});

test.each([
  ["the manifests", "in1", ["-n", "in1"], []],
  ["the watcher", "in2", [], ["-n", "in2"]],
])("a namespace outside the -n of %s is not held", async (_, namespace, takeoverFlags, runFlags) => {
  const [inside, outside] = [await smallFleet(sandbox, namespace), await smallFleet(sandbox, `not-${namespace}`)];
  await takeOver(sandbox, "--only=bundle", ...takeoverFlags);
  rollcall(["--only=bundle", "--write", ...runFlags]);
  await expect.poll(inside.held).toBe(true);
  expect(await outside.held()).toBe(false);
});

test("a control plane is held by the namespace of its hosted cluster", async () => {
  const own = controlPlane("oak", tagOf("4.21.1"));
  const annotations = { "hypershift.openshift.io/cluster": "clusters-two/elm" };
  const foreign = controlPlane("elm", tagOf("4.21.1"), { metadata: { namespace: "clusters-two-elm", annotations } });
  await seed(sandbox, [own, foreign]);
  await takeOver(sandbox, "--only=control-plane-version", "-n", "clusters");
  rollcall(["--only=control-plane-version", "--write", "--releases", tempFile("r.json", releases("4.21.1"))]);
  const probe = { controlPlaneVersion: { desired: { version: "probe" } } };
  for (const plane of [own, foreign])
    await expect.poll(async () => (await sandbox.get(plane)).status?.controlPlaneVersion).toBeDefined();
  await expect.poll(() => isHeld(sandbox, own, probe)).toBe(true);
  expect(await isHeld(sandbox, foreign, probe)).toBe(false);
});

test("the manifests alone hold nothing, an observer renews nothing, and a writer may renew only its own Hold", async () => {
  const fleet = await smallFleet(sandbox, "idle");
  const manifests = await takeOver(sandbox, "--only=bundle,gitrepo");
  const running = rollcall(["--only=bundle,gitrepo", "--write=gitrepo", "-n", "idle"]);
  await running.logged(/gitrepo holds its fields/);
  expect(await sandbox.get(holdOf("bundle"))).toBeUndefined();
  expect(await fleet.held()).toBe(false);

  const mayRenew = async (part: string) => {
    const resourceAttributes = { name: part, group: "takeover.kube-rollcall.io", resource: "holds", verb: "patch" };
    const spec = { user: "bundles", groups: groupsOf("bundle"), resourceAttributes };
    return (await sandbox.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).status.allowed;
  };
  expect([await mayRenew("bundle"), await mayRenew("gitrepo")]).toEqual([true, false]);

  const policy = manifests.find(({ metadata }) => metadata.name === "rollcall-gitrepo.gitrepos");
  await sandbox.apply(JSON.parse(JSON.stringify(policy).replaceAll("resourceCounts", "retiredField")));
  await running.logged(/not renewed.*holds retiredField/);
  expect((await running.doctor()).stdout).toMatch(/✗ The policy of gitrepo for gitrepos does not match/);
});
