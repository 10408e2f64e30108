// `rollcall run` as it is left on: observing, with a user who may only read.
import getPort from "get-port";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { runCli, spawnCli, tempFolder } from "../support/cli.ts";
import { applied, fleet, healthyFleet, scrape } from "../support/journal.ts";
import { seed } from "../support/live-fleet.ts";
import { installRoles } from "../support/roles.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";
import { startWebhook } from "../support/webhook.ts";

const PARTS = ["bundle", "gitrepo", "cluster"];
const SECRET = "whsec_YSBrZXkgb2YgMjQgYnl0ZXMgb3IgbW9yZQ==";
const sandbox = useSandbox({
  crds: crdFiles("fleet"),
  users: { reader: PARTS.map((part) => `rollcall:read:${part}`) },
});

test("a fault is journaled, measured and sent, and a restart changes none of that", async () => {
  await installRoles(sandbox, ...PARTS);
  await seed(sandbox, healthyFleet());
  const [hook, port] = [await startWebhook(), await getPort({ host: "127.0.0.1" })];
  const env = { ROLLCALL_NOTIFY: `${hook.url}/hush`, ROLLCALL_NOTIFY_SECRET: SECRET };
  const options = { kubeconfig: sandbox.kubeconfigFor({ token: sandbox.tokens.reader }), home: tempFolder(), env };
  const run = (...flags: string[]) =>
    spawnCli(["run", `--only=${PARTS}`, "--cluster-name=hub", `--health=${port}`, ...flags], options);
  const sent = () => hook.requests.map(({ json }) => `${json.subject} ${json.data.health}`).sort();
  const ofB0 = (metric: string) =>
    scrape(port, `rollcall_object_${metric}{kind="Bundle",namespace="fleet-default",name="b0"`);

  const first = run();
  await expect.poll(() => scrape(port, "rollcall_object_health")).toHaveLength(5);
  expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200);
  await sandbox.patch(fleet.deployment("b0", "c0"), applied("the chart is broken"));
  const failed = ["Bundle/fleet-default/b0", "Cluster/fleet-default/c0", "GitRepo/fleet-default/apps"];
  await expect.poll(sent).toEqual(failed.map((subject) => `${subject} failed`));
  for (const { body, headers } of hook.requests) {
    expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({
      source: "hub",
      data: { cause: expect.stringContaining("the chart is broken"), previous: { health: "ready" } },
    });
  }
  expect(await ofB0("health")).toEqual([expect.stringMatching(/health="failed",hub="hub"} 1$/)]);
  expect(await ofB0("clusters")).toEqual([
    expect.stringMatching(/"failed".* 1$/),
    expect.stringMatching(/"ready".* 1$/),
  ]);
  const since = await ofB0("since_timestamp_seconds");
  await expect.poll(() => scrape(port, "rollcall_unsent_events")).toEqual(['rollcall_unsent_events{hub="hub"} 0']);
  const { code, stderr } = await first.stop();
  expect(code).toBe(0);
  expect(stderr).toMatch(/^\d{4}-\d\d-\d\dT[\d:]{8}Z Bundle fleet-default\/b0 is failed .*the chart is broken/m);
  expect(stderr).not.toMatch(/hush|whsec|warning/);

  await sandbox.delete(fleet.cluster("c1"));
  const second = run("--log=json");
  await expect.poll(sent).toContain("Cluster/fleet-default/c1 unknown");
  await expect.poll(() => ofB0("since_timestamp_seconds")).toEqual(since);
  expect(await scrape(port, 'rollcall_object_health{kind="Cluster"')).toHaveLength(1);
  expect(sent().filter((line) => line.endsWith("failed"))).toHaveLength(3);
  const { stdout } = await second.stop();
  const lines = stdout.trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ event: "verdict", object: "Cluster fleet-default/c1" }),
  );
});

test("a CRD that is being removed makes no recovery, and once it is gone the watcher counts as failing", async () => {
  const [hook, port] = [await startWebhook(), await getPort({ host: "127.0.0.1" })];
  const store = ["--cluster-name=hub", "--state", tempFolder()];
  const flags = [`--only=${PARTS}`, `--health=${port}`, `--notify=${hook.url}`, ...store];
  const running = spawnCli(["run", ...flags], { kubeconfig: sandbox.kubeconfigFor({ token: sandbox.tokens.reader }) });
  const ofC0 = () => hook.requests.flatMap(({ json: { data } }) => (data.name === "c0" ? data.state : []));
  await expect.poll(ofC0).toEqual(["ErrApplied"]);
  // It keeps the CRD there, as the time that deleting a large fleet takes would.
  const holdUp = (finalizers: string[]) => sandbox.patch(fleet.deployment("b1", "c1"), { metadata: { finalizers } });
  await holdUp(["example.com/slow"]);

  await sandbox.call(
    "DELETE",
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/bundledeployments.fleet.cattle.io",
  );
  await expect.poll(() => ofC0().at(-1)).toBe("CRDRemoved");
  await holdUp([]);

  await expect.poll(() => scrape(port, "rollcall_watcher_failing_systems")).toEqual([expect.stringMatching(/ 1$/)]);
  await running.logged(/has stopped, because the CRD bundledeployments.fleet.cattle.io is not installed/);
  await running.stop();
  expect(hook.requests.filter(({ json }) => json.data.health === "ready")).toEqual([]);
  const dropping = await runCli(["history", "unsent", "--drop", new URL(hook.url).host, ...store]);
  expect(dropping.stdout).toMatch(/^Dropped \d events?/);
  expect((await runCli(["history", "unsent", "-o", "json", ...store])).stdout).toBe("[]\n");
});

test.each([
  ["--retain=3m", /Give hours, days, weeks or years/],
  ["--notify=hooks.example/hush", /^error: Events need a URL that starts with https/],
])("%s is refused at once", async (flag, message) => {
  const { code, stderr } = await runCli(["run", flag]);

  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain("hush");
});
