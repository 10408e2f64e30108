// One night, with the built program on a real API server: to Debian's Alertmanager, and to stand-ins for the other sinks.
import getPort from "get-port";
import { expect, onTestFinished, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { applied, fleet, healthyFleet, scrape } from "../support/journal.ts";
import { seed } from "../support/live-fleet.ts";
import { ROUTING_KEY, startReceiver } from "../support/receivers.ts";
import { crdFiles, type Json, useSandbox } from "../support/sandbox.ts";
import { startWebhook } from "../support/webhook.ts";
import { startAlertmanager } from "./programs.ts";

const sandbox = useSandbox({ crds: crdFiles("fleet") });
const ERROR = 'the chart is <!channel> "broken" | *now*';

test("one cause is one alert that grows, outlives a restart and resolves, and is then on record", async () => {
  await seed(sandbox, healthyFleet());
  const [hook, slack, pager] = [await startWebhook(), await startReceiver("slack"), await startReceiver("pagerduty")];
  const alertmanager = await startAlertmanager(hook.url);
  const firing = async (): Promise<Json[]> => (await fetch(`http://${alertmanager}/api/v2/alerts`)).json() as Json;
  const [port, state] = [await getPort({ host: "127.0.0.1" }), tempFolder()];
  const options = {
    kubeconfig: sandbox.kubeconfig,
    env: { ROLLCALL_ALERT: `${slack.setting} ${pager.setting} alertmanager=http://${alertmanager}` },
  };
  const rollcall = async (...args: string[]) => {
    const { code, stdout, stderr } = await runCli(args, options);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const store = ["--state", state, "--cluster-name=hub"];
  const start = () => {
    const running = spawnCli(
      ["run", ...store, `--health=${port}`, "--alert-after=1s", "--resolve-after=1s", "--link=https://page.example"],
      options,
    );
    onTestFinished(async () => void (await running.stop()));
    return running;
  };
  const first = start();
  await expect.poll(() => scrape(port, "rollcall_object_health")).toHaveLength(6);

  expect(await rollcall("silence", "cluster/c1", "-n", "fleet-default", "--for", "2h")).toMatch(
    /^Cluster fleet-default\/c1 is silenced until 2/,
  );
  await expect
    .poll(async () => (await runCli(["doctor", ...store], options)).stdout)
    .toContain("Silenced: Cluster fleet-default/c1 until");
  for (const cluster of ["c0", "c1"]) await sandbox.patch(fleet.deployment("b0", cluster), applied(ERROR));
  await expect
    .poll(firing)
    .toMatchObject([{ labels: { alertname: "RollcallIncident", hub: "hub", severity: "warning" } }]);
  expect(pager.taken).toEqual([]);

  const lifted = JSON.parse(await rollcall("silence", "cluster", "-l", "env=prod", "-A", "--lift", "-o", "json"));
  expect(lifted).toMatchObject([{ kind: "Cluster", name: "c1", until: null }]);
  await expect.poll(firing).toMatchObject([{ labels: { severity: "critical" } }]);
  const [{ labels, annotations, generatorURL }] = await firing();
  expect(annotations).toMatchObject({
    summary: expect.stringMatching(/^2 of 2 clusters cannot apply apps\/b0 since/),
    description: expect.stringContaining(ERROR),
  });
  expect(generatorURL).toBe(`https://page.example/#incident=${labels.incident}`);
  expect(await rollcall(...annotations.command.split(" ").slice(1))).toContain("the chart is");
  await expect.poll(() => scrape(port, "rollcall_unsent_alerts")).toEqual(Array(3).fill(expect.stringMatching(/ 0$/)));
  expect(await scrape(port, "rollcall_open_incidents")).toContain(
    'rollcall_open_incidents{severity="critical",hub="hub"} 1',
  );
  const during = new Date().toISOString();

  const { stderr: log } = await first.stop("SIGKILL");
  expect(log).toContain(`incident ${labels.incident}: Warning: Cluster c0 (1 of 2) cannot apply`);
  expect(log).not.toMatch(new RegExp(`hushhush|${ROUTING_KEY}`));
  for (const cluster of ["c0", "c1"]) await sandbox.patch(fleet.deployment("b0", cluster), applied());
  start();
  await expect.poll(firing).toEqual([]);
  await expect
    .poll(() => hook.requests.at(-1)?.json)
    .toMatchObject({ status: "resolved", commonLabels: { severity: "critical" } });
  await expect
    .poll(() => slack.taken.map(({ text }) => text.split(/[: ]/)[0]))
    .toEqual(["Warning", "Critical,", "Resolved"]);
  await expect.poll(() => pager.taken.map(({ event_action }) => event_action)).toEqual(["trigger", "resolve"]);

  const listed = JSON.parse(await rollcall("incidents", ...store, "-o", "json"));
  expect(listed).toMatchObject([{ id: labels.incident, state: "resolved", peakClusters: 2 }]);
  const then = JSON.parse(await rollcall("history", "bundle", "-A", "--at", during, ...store, "-o", "json"));
  expect(then.map(({ name, health }) => `${name} ${health}`)).toEqual(["b0 failed", "b1 ready"]);
  const moved = ["--state", tempFolder(), "--cluster-name=hub"];
  await rollcall("history", "import", tempFile("export.json", await rollcall("history", "export", ...store)), ...moved);
  expect(JSON.parse(await rollcall("incidents", ...moved, "-o", "json"))).toEqual(listed);
});
