// Kinds that Rollcall only judges, on a real API server.
import getPort from "get-port";
import { beforeAll, expect, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { scrape } from "../support/journal.ts";
import {
  application,
  applicationSet,
  COMMIT,
  capi,
  crdOf,
  DEGRADED,
  gitRepository,
  installCrds,
  kiln,
  kustomization,
  OLD_COMMIT,
  saying,
} from "../support/kinds.ts";
import { installRoles } from "../support/roles.ts";
import { type Json, useSandbox } from "../support/sandbox.ts";
import { startWebhook } from "../support/webhook.ts";

const sandbox = useSandbox({
  crds: [],
  users: { gate: ["rollcall:read:rollout-gate"], reader: ["rollcall:read:argo-cd", "rollcall:read:flux"] },
});
const as = (user?: string) => ({
  kubeconfig: user ? sandbox.kubeconfigFor({ token: sandbox.tokens[user] }) : sandbox.kubeconfig,
});
const install = (...crds: Json[]) => installCrds(sandbox, crds);
async function healths(args: string[], user?: string) {
  const { code, stdout, stderr } = await runCli(["status", ...args, "-o", "json"], as(user));
  const items = stdout ? JSON.parse(stdout).items : [];
  return {
    code,
    stderr,
    stdout,
    of: Object.fromEntries(items.map(({ kind, name, health }: Json) => [`${kind}/${name}`, health])),
  };
}

const oldCluster = capi("Cluster", "arles", { apiVersion: "cluster.x-k8s.io/v1beta1", ...saying("Ready=True") });
const shelf = { ...kiln("top"), kind: "Shelf" };
const secret = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "shop", name: "key" },
  stringData: { a: "hush" },
};

beforeAll(async () => {
  const spec = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  await install(
    ...[application(""), applicationSet(""), oldCluster].map((one) => crdOf(one)),
    crdOf(shelf, ["sh"], { properties: { spec } }),
  );
  await installRoles(sandbox, "rollout-gate", "argo-cd", "flux");
  const { metadata } = await sandbox.apply(applicationSet("till"));
  for (const cluster of ["lisbon", "porto"]) {
    const app = application(`till-${cluster}`, cluster, {}, "till");
    app.metadata.ownerReferences[0].uid = metadata.uid;
    await sandbox.apply(app);
  }
  await sandbox.applyAll([oldCluster, shelf, secret]);
});

test("status takes what discovery knows, at the version that is served, and reads no Secret's values", async () => {
  const rules = tempFile("rules.yaml", "- {apiVersion: v1, kind: Secret, current: true, message: string(data.a)}");
  const [plain, short, all, named] = await Promise.all([
    healths([]),
    healths(["sh/top", "-n", "shop"]),
    healths(["--all-kinds"]),
    healths(["secrets", "-n", "shop", "--rules", rules]),
  ]);

  const judged = ["ApplicationSet/till", "Application/till-lisbon", "Application/till-porto", "Cluster/arles"];
  expect(plain.of).toEqual(Object.fromEntries(judged.map((name) => [name, "ready"])));
  expect(short.of).toEqual({ "Shelf/top": "ready" });
  expect(all).toMatchObject({ code: 0, of: { ...plain.of, "Namespace/shop": "ready", "Service/kubernetes": "ready" } });
  expect(all.stdout).not.toContain('"Secret"');
  expect(named.of).toEqual({ "Secret/key": "unknown" });
  expect(named.stdout).not.toMatch(/hush|aHVzaA/);
});

test("a role that may not read them gets a note and the same exit code, unless it names them", async () => {
  const [plain, named, doctor] = await Promise.all([
    healths([], "gate"),
    healths(["--kinds=app"], "gate"),
    runCli(["doctor", "--only=argo-cd,cluster-api"], as("reader")),
  ]);
  expect(plain).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/applications\.argoproj\.io.* may not be listed/),
  });
  expect(named.code).toBe(2);
  expect(doctor.stdout).toMatch(/argo-cd may read\./);
  expect(doctor.stdout).toMatch(/cluster-api may not get\/list\/watch clusters\.cluster\.x-k8s\.io/);
});

test("wait follows an ApplicationSet's clusters to a commit", async () => {
  const at = (revision: string) => sandbox.patch(application("till-porto"), { status: { sync: { revision } } });
  await at(OLD_COMMIT);
  const waiting = spawnCli(["wait", "appset/till", "-n", "argocd", "--commit", COMMIT], as("reader"));
  await waiting.logged(/1 of 2 clusters ready at commit/);
  await at(COMMIT);
  expect(await waiting.exited).toMatchObject({ code: 0, stdout: expect.stringContaining("2 of 2 clusters") });
});

test("run journals, measures and sends them, also those whose CRDs come after its start", async () => {
  const [hook, port, home] = [await startWebhook(), await getPort({ host: "127.0.0.1" }), tempFolder()];
  const rules = tempFile(
    "rules.yaml",
    "- {apiVersion: works.example/v1, current: status.heat > 900, failed: status.heat < 0}",
  );
  const flags = ["--only=argo-cd,flux", "--kinds=kl", `--rules=${rules}`, `--health=${port}`, `--notify=${hook.url}`];
  const run = spawnCli(["run", ...flags], { ...as(), home });
  const measured = async () =>
    (await scrape(port, "rollcall_object_health")).map((line) =>
      / ?name="(.*?)".*health="(.*?)"/.exec(line)?.slice(1).join(" "),
    );
  const sent = () => hook.requests.flatMap(({ json }) => (json.data.health === "failed" && json.subject) || []);
  await run.logged(/no kind "kl"/);
  await expect.poll(measured).toHaveLength(3);

  await install(crdOf(kiln(""), ["kl"]), crdOf(gitRepository()), crdOf(kustomization("")));
  await sandbox.applyAll([kiln("north", { heat: 1000 }), gitRepository(), kustomization("apps")]);
  await expect.poll(measured).toEqual(expect.arrayContaining(["north ready", "apps ready"]));

  await sandbox.patch(kiln("north"), { status: { heat: -5 } });
  await sandbox.patch(application("till-porto"), DEGRADED);
  await sandbox.patch(gitRepository(), { status: { ...saying("Ready=False/GitOperationFailed").status } });
  const failed = [
    "Kiln/shop/north",
    "Application/argocd/till-porto",
    "ApplicationSet/argocd/till",
    "Kustomization/flux/apps",
  ];
  await expect.poll(sent).toEqual(expect.arrayContaining(failed));
  expect((await run.stop()).code).toBe(0);

  const history = await runCli(["history", "kl/north", "-n", "shop"], { ...as(), home });
  expect(history.stdout).toMatch(/Current.*Failed|Failed.*Current/s);
});
