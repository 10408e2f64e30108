import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Running, runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import {
  clearFleet,
  fleetKinds,
  fleetLabels,
  fleetRequests,
  readiness,
  seed,
  untilIdle,
  untilTrue,
  untrue,
  workspace,
} from "../support/live-fleet.ts";
import { keyOf, readAll } from "../support/oracle.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { startRelay } from "../support/tcp-relay.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet"), users: { nobody: ["guests"] } });
const fleet = workspace("fleet-default");
const statusOf = async (object: Json) => (await sandbox.get(object)).status;

function start(...args: string[]) {
  const run = spawnCli(["run", ...args], { kubeconfig: sandbox.kubeconfig });
  onTestFinished(async () => void (await run.stop()));
  return run;
}

describe("on a new fleet", () => {
  let seeded: Json[];
  beforeAll(async () => {
    await seed(sandbox, fleet.all());
    seeded = await readAll(sandbox, fleetKinds);
  });

  test("without --write it says that it observes, logs what would change and writes nothing", async () => {
    const writes = await fleetRequests(sandbox);

    const run = start();
    await run.logged(/would.*GitRepo fleet-default\/apps|GitRepo fleet-default\/apps.*would/i);
    await untilIdle(sandbox);

    expect(run.stderr).toMatch(/observ.*--write/i);
    expect(await fleetRequests(sandbox)).toBe(writes);
    expect(await untrue(sandbox)).not.toEqual([]);
  });

  test("the events that it records are replayed by invoke, on a machine without a state folder", async () => {
    const events = tempFile("events.jsonl", "");
    const run = start("--record-events", events);
    await run.logged(/would.*GitRepo fleet-default\/apps|GitRepo fleet-default\/apps.*would/i);
    await run.stop();

    for (const what of [
      ["--event", events],
      ["gitrepo/apps", "-n", "fleet-default"],
    ]) {
      expect(await runCli(["invoke", "fleet-status", ...what], { kubeconfig: sandbox.kubeconfig })).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("would patch GitRepo fleet-default/apps"),
      });
    }
  });

  test("with --write it makes every status true as `rollcall`, and leaves others' fields alone", async () => {
    start("--write");
    await untilTrue(sandbox);

    const stored = new Map((await readAll(sandbox, fleetKinds)).map((object) => [keyOf(object), object]));
    for (const { metadata, spec, status: { conditions = [], ...status } = {}, kind } of seeded) {
      const { resourceVersion, managedFields, ...kept } = metadata;
      const now = stored.get(keyOf({ apiVersion: "", kind, metadata }));
      expect(now).toMatchObject({ metadata: kept, status });
      expect(now.spec).toEqual(spec);
      expect(now.status.conditions ?? []).toEqual(expect.arrayContaining(conditions));
      const ours = now.metadata.managedFields.filter((entry: Json) => entry.manager === "rollcall");
      expect(ours.map((entry: Json) => entry.subresource)).toEqual(kind === "BundleDeployment" ? [] : ["status"]);
    }
    expect((await statusOf(fleet.gitRepo())).display).toMatchObject({ readyBundleDeployments: "6/6" });
  });

  test.each(["SIGINT", "SIGTERM"] as const)("a restart writes nothing, and %s ends it cleanly", async (signal) => {
    const writes = await fleetRequests(sandbox);
    const run = start("--write");
    await run.logged(/watching \d+ targets for bundle/);
    await untilIdle(sandbox);

    const { code, stdout, stderr } = await run.stop(signal);

    expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
    expect(stderr).not.toMatch(/error|warn/i);
    expect(await fleetRequests(sandbox)).toBe(writes);
  });
});

describe("every link is followed, with no resync to help", () => {
  let run: Running;
  beforeAll(async () => {
    await clearFleet(sandbox);
    await seed(sandbox, [...fleet.all(), fleet.group("dev"), fleet.gitRepo("tools"), fleet.helmOp("chart")]);
    await seed(sandbox, [fleet.bundle("other", "tools"), ...workspace("team").all(0, 1)]);
    run = spawnCli(["run", "--write", "--resync", "0"], { kubeconfig: sandbox.kubeconfig });
    await untilTrue(sandbox);
  });
  afterAll(() => run.stop());

  const relabel = (object: Json, labels: Json) => sandbox.patch(object, { metadata: { labels } });
  const mapped = fleet.deployment("mapped", "c0", { "bundle-name": "b0", "bundle-namespace": "team" });

  // Each row goes on from the one before: a change, and what must then show on which object.
  test.each<[string, () => Promise<unknown>, Json, Json]>([
    [
      "a BundleDeployment stops being ready",
      () => sandbox.patch(fleet.deployment("b0", "c1"), readiness(false)),
      fleet.group(),
      { nonReadyClusters: ["c1"] },
    ],
    [
      "a Cluster changes labels",
      () => relabel(fleet.cluster("c1"), { env: "dev" }),
      fleet.group("dev"),
      { clusterCount: 1 },
    ],
    [
      "a ClusterGroup changes selector",
      () => sandbox.patch(fleet.group("dev"), { spec: { selector: { matchLabels: null } } }),
      fleet.group("dev"),
      { clusterCount: 3 },
    ],
    [
      "a BundleDeployment changes Bundle and GitRepo",
      () => relabel(fleet.deployment("b0", "c1"), fleetLabels({ "bundle-name": "other", "repo-name": "tools" })),
      fleet.bundle("b0"),
      { display: { readyClusters: "2/2" } },
    ],
    [
      "a BundleDeployment goes from a GitRepo to a HelmOp",
      () => relabel(fleet.deployment("b1", "c2"), fleetLabels({ "repo-name": null, "fleet-helm-name": "chart" })),
      fleet.cluster("c2"),
      { readyHelmOps: 1 },
    ],
    [
      "a BundleDeployment comes through a BundleNamespaceMapping",
      () => sandbox.apply(mapped),
      workspace("team").gitRepo(),
      { perClusterResourceCounts: { "fleet-default/c0": { ready: 2 } } },
    ],
    [
      "a GitRepo of another namespace is deleted",
      () => sandbox.delete(workspace("team").gitRepo()),
      fleet.cluster("c0"),
      { desiredReadyGitRepos: 1 },
    ],
    [
      "a GitRepo is deleted",
      () => sandbox.delete(fleet.gitRepo("tools")),
      fleet.cluster("c1"),
      { desiredReadyGitRepos: 1 },
    ],
    [
      "a GitRepo comes back under its old name",
      () => sandbox.apply(fleet.gitRepo("tools")),
      fleet.cluster("c1"),
      { desiredReadyGitRepos: 2 },
    ],
    [
      "a Bundle reports an error of Fleet's own",
      () =>
        sandbox.patch(fleet.bundle("b1"), {
          status: { conditions: [{ type: "Ready", status: "False", reason: "Error", message: "no such target" }] },
        }),
      fleet.gitRepo(),
      { conditions: [{ type: "Accepted" }, { type: "Ready", message: "no such target" }] },
    ],
    [
      "a Cluster moves to another namespace",
      () => sandbox.patch(fleet.cluster("c2"), { status: { namespace: "elsewhere" } }),
      fleet.cluster("c2"),
      { display: { readyBundles: "0/0" } },
    ],
    ["a Cluster is deleted", () => sandbox.delete(fleet.cluster("c2")), fleet.group(), { clusterCount: 1 }],
    [
      "a Bundle's last BundleDeployment is deleted",
      () => sandbox.delete(mapped),
      workspace("team").bundle("b0"),
      { display: { readyClusters: "0/0" } },
    ],
  ])("%s", async (_, change, object, status) => {
    expect(await statusOf(object)).not.toMatchObject(status);

    await change();

    await expect.poll(() => statusOf(object)).toMatchObject(status);
    await untilTrue(sandbox);
    expect(run.stderr).not.toMatch(/error:|\bwarn/i);
  });
});

test("it yields to a rival writer, names it, and goes on with other objects", async () => {
  await clearFleet(sandbox);
  await seed(sandbox, fleet.all());
  const run = start("--write");
  const contested = fleet.bundle("b0");
  const shown = async (bundle: Json) => (await statusOf(bundle)).display?.readyClusters;

  for (let round = 1; round <= 3; round++) {
    await expect.poll(() => shown(contested)).toBe("3/3");
    await sandbox.patch(contested, { status: { display: { readyClusters: "9/9" } } }, "rival-controller");
  }
  await run.logged(/Bundle fleet-default\/b0.*rival-controller|rival-controller.*Bundle fleet-default\/b0/);
  for (const name of ["b0", "b1"]) await sandbox.patch(fleet.deployment(name, "c0"), readiness(false));

  await expect.poll(() => shown(fleet.bundle("b1"))).toBe("2/3");
  await untilIdle(sandbox);
  expect(await shown(contested)).toBe("9/9");
});

describe("bad input", () => {
  const edited = (change: (text: string) => string) =>
    tempFile("kubeconfig", change(readFileSync(sandbox.kubeconfig, "utf8")));

  async function unreachable() {
    const relay = await startRelay(sandbox.url);
    relay.close();
    return sandbox.kubeconfigFor({ token: sandbox.token }, relay.url);
  }

  test.each<[string, () => string | Promise<string>, string[], RegExp]>([
    ["a missing kubeconfig", () => join(tempFolder(), "absent"), [], /absent/],
    ["a kubeconfig that is a folder", () => tempFolder(), [], /kubeconfig/],
    [
      "a kubeconfig that is cut off",
      () => edited((text) => text.slice(0, text.indexOf('"contexts'))),
      [],
      /kubeconfig/,
    ],
    ["an unknown context", () => sandbox.kubeconfig, ["--context", "staging"], /staging/],
    ["a missing CA file", () => edited((text) => text.replace("apiserver.crt", "gone.crt")), [], /gone\.crt/],
    ["an untrusted server", () => edited((text) => text.replace("certificate-authority", "x")), [], /certificate/],
    ["an unreachable server", unreachable, [], /127\.0\.0\.1:\d+/],
    ["a token that is refused", () => sandbox.kubeconfigFor({ token: "stale-token" }), [], /401|credentials/],
    [
      "a user who may do nothing",
      () => sandbox.kubeconfigFor({ token: sandbox.tokens.nobody }),
      [],
      /403 .* at the cluster scope\. Grant/,
    ],
    ["an empty name for the state folder", () => sandbox.kubeconfig, ["--state", ""], /empty.*--state/],
    ["a state folder that is a file", () => sandbox.kubeconfig, ["--state", tempFile("taken", "")], /taken.*--state/],
    ["a malformed releases file", () => sandbox.kubeconfig, ["--releases", tempFile("r.json", '{"a": 1}')], /r\.json/],
    ["a mistyped part", () => sandbox.kubeconfig, ["--only", "bundel"], /bundel.*bundle/],
  ])("%s ends it with one line", async (_, kubeconfig, args, pattern) => {
    const { code, stdout, stderr } = await runCli(["run", "--kubeconfig", await kubeconfig(), ...args]);

    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(pattern)]);
    expect(stderr).not.toMatch(new RegExp(`${sandbox.token}|stale-token`));
  });

  test("a missing CRD is named", async () => {
    const run = start("--only", "control-plane-version");

    await run.logged(/control-plane-version off.*hypershift\.openshift\.io is not installed/);
  });
});
