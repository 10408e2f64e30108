// `wait` on a real API server, with no controller and no running Rollcall. The tests play the controllers.
import { expect, test } from "vitest";
import { waitFor } from "../../lib/views/wait/index.ts";
import { runCli, spawnCli } from "../support/cli.ts";
import { grant } from "../support/inspect.ts";
import { fleetLabels, readiness, seed, workspace } from "../support/live-fleet.ts";
import { deployment, edited, NOT_READY, pod, replicaSet } from "../support/rollout.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet"), users: { stranger: [], pipeline: [], narrow: [] } });
const options = () => ({ kubeconfig: sandbox.kubeconfig });
const wait = (object, timeout = "2m") => spawnCli(["wait", object, "-n", "shop", "--timeout", timeout], options());
const outcome = (code, text) => ({ code, stdout: "", stderr: expect.stringMatching(text) });
const READY = { status: { conditions: [{ type: "Ready", status: "True" }] } };

/** An unlabelled Deployment whose stored condition claims too much. Resolves to its pod, which is not ready. */
async function starting(name) {
  const conditions = [{ type: "RolloutSettled", status: "True", reason: "Settled", message: "generation 1" }];
  const owner = await sandbox.apply(edited(deployment(name), { metadata: { labels: null }, status: { conditions } }));
  return sandbox.apply(edited(pod(await sandbox.apply(replicaSet(owner))), NOT_READY));
}

test("it exits 1 on a timeout with the last reason, whatever the stored condition says", async () => {
  await starting("slow");
  expect(await wait("deploy/slow", "0").exited).toMatchObject(
    outcome(1, /not settled in time\. PodsNotReady: 0 of 1 pod ready.*\n$/),
  );
  expect(await wait("Deployment/slow", "1s").exited).toMatchObject(outcome(1, /not settled in time/));
});

test("it exits 2 for an object that is missing or gets deleted, and for a kind that is not installed", async () => {
  expect(await wait("sts/none").exited).toMatchObject(outcome(2, /^error: StatefulSet shop\/none does not exist.*\n$/));
  expect(await wait("hc/dune").exited).toMatchObject(outcome(2, /^error: .*Install its CRD.*\n$/));
  await starting("doomed");
  const waiting = wait("deploy/doomed");
  await waiting.logged(/PodsNotReady/);
  await sandbox.delete(deployment("doomed"));
  expect(await waiting.exited).toMatchObject(outcome(2, /will not settle\. Deleted/));
});

test.each([
  ["refused", () => "expired-token-4f9a", /401/],
  ["without rights", () => sandbox.tokens.stranger, /403/],
])("a token that is %s ends it at once, and is not shown", async (_, tokenOf, status) => {
  const result = await runCli(["wait", "deploy/web"], { kubeconfig: sandbox.kubeconfigFor({ token: tokenOf() }) });
  expect(result).toMatchObject(outcome(2, status));
  expect(result.stderr).not.toContain(tokenOf());
});

test("a GitRepo, a HelmOp and a Bundle settle once something is deployed and all of it is ready", async () => {
  const fleet = workspace("shop");
  const chart = fleetLabels({ "fleet-helm-name": "chart" });
  await sandbox.applyAll([edited(fleet.gitRepo(), { status: { observedGeneration: 1 } }), fleet.helmOp("chart")]);
  await sandbox.apply(edited(fleet.bundle("web"), { metadata: { labels: chart }, spec: { helm: { chart: "chart" } } }));
  await sandbox.apply(fleet.cluster("c0"));
  const waiters = ["gitrepos.fleet.cattle.io/apps", "helmop/chart", "bundle/web"].map((object) => wait(object));
  const allLog = (pattern) => Promise.all(waiters.map((waiter) => waiter.logged(pattern)));
  await allLog(/NothingDeployed/);

  const deployed = await sandbox.apply(
    edited(fleet.deployment("web", "c0"), { metadata: { labels: chart } }, readiness(false)),
  );
  await allLog(/NotReady: 0 of 1 cluster ready/);
  await sandbox.patch(deployed, readiness(true));
  for (const { exited } of waiters) {
    expect(await exited).toMatchObject({ code: 0, stdout: expect.stringContaining("1 of 1 cluster ready") });
  }

  await sandbox.patch(fleet.gitRepo(), { spec: { branch: "next" } });
  expect(await wait("gitrepo/apps", "0").exited).toMatchObject(outcome(1, /GenerationNotObserved/));
});

test("a pipeline that may only get and list is held until its commit runs on enough clusters", async () => {
  const [before, pushed] = ["b71e42d9", "3f9a1c0e"].map((start) => start.repeat(5));
  const fleet = workspace("gate");
  const objects = fleet.all(3, 1);
  const moveTo = async (commit) => {
    for (const object of objects.filter(({ kind }) => kind.startsWith("Bundle")))
      await sandbox.patch(object, { metadata: { labels: fleetLabels({ commit }) } });
    await sandbox.patch(fleet.gitRepo(), { status: { commit } });
  };
  await seed(sandbox, objects);
  await moveTo(before);
  await sandbox.patch(fleet.deployment("b0", "c2"), readiness(false));
  await grant(sandbox, "pipeline", [{ apiGroups: ["fleet.cattle.io"], resources: ["*"], verbs: ["get", "list"] }]);

  const kubeconfig = sandbox.kubeconfigFor({ token: sandbox.tokens.pipeline });
  const line = `wait gitrepo/apps -n gate --commit ${pushed} -l env=prod --fail-fast -o json`.split(" ");
  const most = spawnCli([...line, "--min-ready", "60%"], { kubeconfig });
  const all = spawnCli(line, options());
  await Promise.all([most, all].map((waiter) => waiter.logged(/0 of 3 selected clusters ready/)));
  await moveTo(pushed);
  const { code, stdout } = await most.exited;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { ready: true, items: [{ revision: pushed, counts: { clustersReady: 2 } }] },
  ]);

  await all.logged(/2 of 3 selected clusters ready/);
  await sandbox.patch(fleet.gitRepo(), { status: { commit: before } });
  expect(await all.exited).toMatchObject({ code: 2, stderr: expect.stringContaining("will not settle. Superseded") });
});

test("a role that may not list a kind that the verdict rests on gets unknown, and the permission to add", async () => {
  await seed(sandbox, workspace("blind").all(1, 1));
  const kubeconfig = sandbox.kubeconfigFor({ token: sandbox.tokens.narrow });
  const resources = ["gitrepos", "bundles", "bundledeployments", "clustergroups"];
  await grant(sandbox, "narrow", [{ apiGroups: ["fleet.cattle.io"], resources, verbs: ["get", "list", "watch"] }]);
  const lines = ["wait gitrepo/apps", "status gitrepo/apps --exit-code", "wait clustergroup/prod"];
  const results = await Promise.all(lines.map((line) => runCli(`${line} -n blind -o json`.split(" "), { kubeconfig })));
  expect(results.map(({ code }) => code)).toEqual([2, 1, 2]);
  for (const { stdout } of results)
    expect(JSON.parse(stdout).items).toMatchObject([
      { health: "unknown", message: expect.stringMatching(/list.* clusters/) },
    ]);
});

test("as a function, it outlives a restart of the API server", async () => {
  const late = await starting("patient");
  const reasons = [];
  const onChange = ({ reason }) => reasons.push(reason);
  const settled = waitFor("deployments.apps/patient", { ...options(), namespace: "shop", onChange });
  await expect.poll(() => reasons).toContain("PodsNotReady");
  await sandbox.apiServer.stop();
  await expect.poll(() => reasons).toContain("Reconnecting");
  await sandbox.apiServer.start();
  await sandbox.patch(late, READY);
  expect(await settled).toMatchObject({ reason: "Settled", message: "generation 1" });
});
