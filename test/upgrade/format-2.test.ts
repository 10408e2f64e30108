// What users stored with the release that began the journal opens whole. Every store here is written by that release.
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { startDynalite } from "../support/dynalite.ts";
import { entry } from "../support/hypershift.ts";
import { applied, fleet, healthyFleet } from "../support/journal.ts";
import { seed } from "../support/live-fleet.ts";
import { crdFiles, useSandbox } from "../support/sandbox.ts";
import { imageOf } from "../support/state-folder.ts";
import { startWebhook } from "../support/webhook.ts";
import { lostFields } from "./extension.ts";
import { earlierRelease, FORMAT_2 } from "./released.ts";

const released = await earlierRelease(FORMAT_2);
const sandbox = useSandbox({ crds: crdFiles("fleet") });
beforeAll(() => seed(sandbox, healthyFleet()));

const DAY_MS = 86_400_000;
const CREDENTIAL = "hush";

/** A hosted cluster's version, and an entry for each of so many days of a Bundle that has since been deleted. */
function exportOf(days: number): string {
  const journal = Array.from({ length: days }, (_, day) => {
    const time = new Date(Date.now() - (days - day) * DAY_MS).toISOString();
    const object = { hub: "prod", group: "fleet.cattle.io", kind: "Bundle", namespace: "ws", name: "old" };
    const standing = {
      health: "unknown",
      state: "Deleted",
      message: "",
      counts: {},
      healthSince: time,
      stateSince: time,
    };
    return { id: `day-${day}`, time, ...object, event: day % 2 ? "seen" : "gone", ...standing };
  });
  const history = [entry("4.20.0", "Completed", "2026-01-01T01:00:00Z", "2026-01-01T02:00:00Z")];
  const clusters = [{ namespace: "clusters", name: "dune", id: "dune-id", history }];
  return tempFile("export.json", { kind: "RollcallHistory", format: 1, clusters, journal });
}

async function inTable() {
  const { endpoint, table, stop } = await startDynalite();
  onTestFinished(stop);
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "a",
    AWS_SECRET_ACCESS_KEY: "b",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  // No import, so this journal begins with an entry of that release's own.
  return { flags: ["--table", table], env, days: 0, image: () => [] };
}

async function inFolder() {
  const dir = tempFolder();
  return { flags: ["--state", dir], env: {}, days: 365, image: () => imageOf(dir) };
}

test.each([
  ["a state folder", inFolder],
  ["a table", inTable],
])("%s loses no entry and no unsent event, shows no credential, and goes on", async (_name, create) => {
  const { flags, env, days, image } = await create();
  const [store, options] = [[...flags, "--cluster-name=prod"], { kubeconfig: sandbox.kubeconfig, env }];
  const json = async (run: typeof runCli, ...args: string[]) => {
    const { code, stdout, stderr } = await run(["history", ...args, ...store], options);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const start = async (spawn: typeof spawnCli, ...more: string[]) => {
    const running = spawn(["run", "--only=bundle", ...store, ...more], options);
    await running.logged(/watching \d/);
    return running;
  };
  const hook = await startWebhook();
  hook.answer = (_, response) => response.writeHead(503).end();
  await released.run(["history", "import", exportOf(days), ...store], options);
  const old = await start(released.spawn, "--retain=0", "--notify", hook.url);
  await sandbox.patch(fleet.deployment("b0", "c0"), applied(`cannot get https://charts.example/a?sig=${CREDENTIAL}`));
  await old.logged(/is kept and will be sent again/);
  await old.stop();

  const then = await json(released.run, "export");
  const before = image();
  const now = await json(runCli, "export");
  expect(image()).toEqual(before);
  expect([then, now].map((exported) => JSON.stringify(exported).includes(CREDENTIAL))).toEqual([true, false]);
  const withoutTexts = ({ journal, ...rest }) => ({
    ...rest,
    journal: journal.map(({ message, cause, ...entry }) => entry),
  });
  expect(withoutTexts(now)).toEqual(withoutTexts(then));
  const question = ["bundle/b0", "-n", "fleet-default", "-o", "json"];
  expect(lostFields(await json(released.run, ...question), await json(runCli, ...question))).toEqual([]);

  const plain = await start(spawnCli);
  await plain.logged(/keeps its entries for ever/);
  await sandbox.patch(fleet.deployment("b0", "c0"), applied());
  await plain.logged(/b0 is ready/);
  await plain.stop();
  hook.requests.length = 0;
  hook.answer = (_, response) => response.end();
  const sending = await start(spawnCli, "--notify", hook.url);
  await expect.poll(() => hook.requests.at(-1)?.json.data.health).toBe("ready");
  await sending.stop();

  const { journal } = await json(runCli, "export");
  expect(journal.map(({ id }) => id)).toEqual(expect.arrayContaining(then.journal.map(({ id }) => id)));
  const ofB0 = journal.filter(({ name }) => name === "b0");
  expect(ofB0.slice(1).map(({ previous }) => previous.time)).toEqual(ofB0.slice(0, -1).map(({ time }) => time));
  expect(hook.requests.map(({ json }) => json.id)).toEqual(
    ofB0.filter((entry) => entry.previous || entry.health !== "ready").map(({ id }) => id),
  );
  expect(hook.requests.map(({ body }) => body).join()).not.toContain(CREDENTIAL);

  const moved = ["--state", tempFolder(), "--cluster-name=prod"];
  await runCli(["history", "import", tempFile("then.json", then), ...moved]);
  expect(JSON.parse((await runCli(["history", "export", ...moved])).stdout)).toEqual(now);
});
