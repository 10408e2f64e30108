// `status`, `diff` and `wait` on files, as they print.
import { expect, test } from "vitest";
import { runCli, tempFile } from "../../../support/cli.ts";
import { hostedEstate, list, NOW, runEstate } from "../../../support/estate.ts";
import { computed, patched } from "../../../support/inspect.ts";
import { workspace } from "../../../support/live-fleet.ts";
import { COMMIT, minutesAgo, triageFleet } from "../../../support/triage.ts";

const fileOf = (objects) => tempFile("dump.json", list(objects));
const cli = (line, file) => runCli([...line.split(" "), "-f", file]);
const triage = fileOf(await computed(triageFleet()));
const small = workspace("ws").all(1, 1);
const failing = (message) =>
  fileOf(
    patched(small, "BundleDeployment/b0", {
      status: { appliedDeploymentID: "s-0", conditions: [{ type: "Deployed", status: "False", message }] },
    }),
  );

test.concurrent("--by cause gives each cause's reach, age and commit, and says as of when", async () => {
  const { code, stdout } = await cli("status --by cause --since 4h --exit-code", triage);
  expect([code, stdout.match(/^\S.*/gm)]).toEqual([
    1,
    [
      "✗ ErrApplied: 5 clusters, 2 bundles, all region=r3, 18m to 22m, commit 3f9a1c0",
      "✗ ErrApplied: 2 clusters, 1 bundle, 3h, commit 3f9a1c0",
      "… NotReady: 1 cluster, 1 bundle, 5m, commit 3f9a1c0",
      "--since leaves out 1 cause that began earlier, or at an unknown time.",
      `${triage}, as of ${NOW} (the newest time in the files)`,
      "Ready: 0/1 GitRepo, 0/3 Bundles, 30/40 Clusters, 0/1 ClusterGroup",
    ],
  ]);
});

test.concurrent("--exit-code is 0 for a ready selection, and 1 for an empty one", async () => {
  const ready = await runCli(["status", "-l", "region=r5", "--exit-code", "-f", triage, "clusters"]);
  expect([ready.code, ready.stdout.match(/^✓ Cluster ws\/edge-\d+ \(shop-\d+\)/gm).length]).toEqual([0, 5]);
  expect(await cli("status -l region=r9 --exit-code", triage)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Check -l"),
  });
});

test.concurrent("an upgrade shows how long it has run, and a stage how long it took", async () => {
  const run = await computed(runEstate());
  const [canary, ...rest] = run.find(({ kind }) => kind === "ClusterStagedUpdateRun").status.stagesStatus;
  const stagesStatus = [{ ...canary, startTime: minutesAgo(30), endTime: minutesAgo(23) }, ...rest];
  const objects = [
    ...hostedEstate(),
    ...patched(run, "ClusterStagedUpdateRun/storefront", { status: { stagesStatus } }),
  ];
  const { stdout } = await cli(`status --now ${NOW}`, fileOf(objects));
  expect(stdout).toContain("(rolling out 4.21.0 for 12m)");
  expect(stdout).toMatch(/stage canary: .*\(took 7m\)/);
});

test.concurrent("a message of 200 KB is cut, except in wide output", async () => {
  const message = `begins ${"x".repeat(200_000)} ends`;
  const file = failing(message);
  const { stdout } = await cli("status", file);
  expect(stdout).toMatch(/begins x+…x+ ends/);
  expect(stdout.length).toBeLessThan(2_000);
  expect((await cli("status -o wide", file)).stdout).toContain(message);
});

test.concurrent("CSV has a row for each object and each deployment, and no formula", async () => {
  const { stdout } = await cli("status -o csv", failing('\t=HYPERLINK("x"),\nmore'));
  const [header, ...rows] = stdout.trimEnd().split("\n");
  expect(header).toBe("hub,kind,namespace,name,cluster,displayName,bundle,health,state,since,revision,message");
  expect(rows.map((row) => row.split(",").slice(1, 8).join())).toEqual([
    "GitRepo,ws,apps,,,,failed",
    "GitRepo,ws,apps,ws/c0,,ws/b0,failed",
    "ClusterGroup,ws,prod,,,,failed",
    "Bundle,ws,b0,,,,failed",
    "Cluster,ws,c0,,,,failed",
  ]);
  expect(rows[1]).toContain(`,"'=HYPERLINK(""x""), more"`);
});

test.concurrent("diff says that a Secret's drift differs, and shows no value of it", async () => {
  const drift = (objects, value) => {
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      namespace: "shop",
      name: "db",
      patch: JSON.stringify({ data: { password: value } }),
    };
    return patched(objects, "BundleDeployment/b0", { status: { nonModified: false, modifiedStatus: [secret] } });
  };
  const fresh = await cli("diff -o json", fileOf(drift(small, "aHVudGVyMg")));
  const changed = await cli("diff -o json", fileOf(drift(await computed(drift(small, "aHVudGVyMg")), "aHVudGVyMw")));
  expect([fresh.code, changed.code]).toEqual([1, 1]);
  expect(fresh.stdout).toContain("password");
  expect(fresh.stdout + changed.stdout).not.toContain("aHVudGVy");
});

test.concurrent("diff does not call a status wrong for what the dump lacks", async () => {
  const file = fileOf((await computed(small)).filter(({ kind }) => kind !== "BundleDeployment"));
  const { code, stdout } = await cli("diff -o json", file);
  expect([code, JSON.parse(stdout)]).toMatchObject([2, { complete: false, items: [] }]);
});

test.concurrent("wait looks once, says which commit it judged, and logs the causes when it gives up", async () => {
  expect(await cli("wait gitrepo/apps cluster/shop-5 -l region=r5", triage)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(
      `gitrepo/apps has settled: 5 of 5 selected clusters ready (commit ${COMMIT})\ncluster/shop-5`,
    ),
  });
  const { code, stdout, stderr } = await cli("wait gitrepo/apps -o json", triage);
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { ready: false, timedOut: true, causes: { length: 4 } }]);
  expect(stderr).toContain("5 clusters, 2 bundles, all region=r3, 18m to 22m");
});
