// What the page makes of dumps that are odd or incomplete, of a store, and of several hubs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStateFolder } from "../../lib/adapters/disk/state-folder.ts";
import { SnapshotCluster } from "../../lib/adapters/memory/snapshot-cluster.ts";
import { importJournal } from "../../lib/engine/journal/transfer.ts";
import { reconcilersOf } from "../../lib/engine/selection.ts";
import { settleAll } from "../../lib/offline/compute.ts";
import { createSystems } from "../../lib/systems/index.ts";
import { runCli, tempFile, tempFolder } from "../support/cli.ts";
import { estate, fleetEstate, hostedEstate, NOW, troubles } from "../support/estate.ts";
import { computed, nowMs, patched } from "../support/inspect.ts";
import { seed, workspace } from "../support/live-fleet.ts";
import { edited } from "../support/rollout.ts";
import { startTestSandbox } from "../support/sandbox.ts";
import { hub, open, panel, picture, report, rowNames, search, section, textOf } from "./page.ts";

const fleet = workspace("fleet-default", nowMs);
const tileTexts = (page) => page.locator(".tiles .tile").allInnerTexts();

describe("what cannot be known is unknown, with the cause", () => {
  test("a dump without BundleDeployments", async () => {
    const objects = (await computed(fleet.all())).filter(({ kind }) => kind !== "BundleDeployment");
    const page = await open(await report(objects));
    for (const tile of await tileTexts(page)) expect(tile).toMatch(/^\?[\s\S]*\b0 of/);
    expect(await textOf(page, "Causes")).toContain("no BundleDeployment");
    expect(await panel(page).innerText()).toMatch(/Unknown[\s\S]*no BundleDeployment/);
    await picture(page, "lacking", true);
  });

  test("a malformed deployment", async () => {
    const objects = (await computed(fleet.all())).map((object) =>
      object.metadata.namespace === "fleet-default-c1" && object.metadata.name === "b0"
        ? edited(object, { status: { ready: "yes" } })
        : object,
    );
    const page = await open(`${await report(objects, { code: 2 })}#cluster=fleet-default/c1&column=fleet-default/b0`);
    expect(await panel(page).innerText()).toMatch(/b0\s+Unknown[\s\S]*malformed at status\.ready/);
    expect(await page.getByRole("gridcell", { name: "Not targeted" }).count()).toBe(0);
    expect((await tileTexts(page)).join("\n")).toMatch(/GitRepos\s+0 of 1 ready[\s\S]*Bundles\s+1 of 2 ready/);
    await picture(page, "malformed", true);
  });

  test("a cluster that never checked in", async () => {
    const page = await open(await report(patched(fleet.all(), "Cluster/c2", { status: { agent: null } })));
    expect(await textOf(page, "ClusterGroups")).toMatch(/2 of 3 clusters ready[\s\S]*c2[\s\S]*never checked in/);
    expect(await panel(page).innerText()).toMatch(/c2\s+WaitCheckIn/);
    expect(await textOf(page, "Clusters")).toContain("3 clusters × 2 bundles");
    expect(await page.locator(".row .counts").allInnerTexts()).toEqual(["WaitCheckIn", "2/2", "2/2"]);
  });
});

test("a whole name wins over those that it starts", async () => {
  const objects = fleet.all(12, 12).map((object) => {
    const { namespace, name } = object.metadata;
    return namespace === "fleet-default-c10" && name === "b11" ? edited(object, troubles.failed()) : object;
  });
  const page = await open(await report(objects));
  await search(page, "c1");
  expect((await rowNames(page)).slice(0, 3)).toEqual(["c1", "c10", "c11"]);
  await search(page, "b1");
  expect(await page.locator("section").first().locator("b").first().innerText()).toBe("fleet-default/b1");
});

test("long names in the grid are copied whole, and are found by their display name", async () => {
  const long = (name) => `${name}-${"long".repeat(9)}`;
  const labels = { "management.cattle.io/cluster-display-name": "Till 7" };
  const page = await open(
    await report(patched(fleetEstate(2, long), `Cluster/${long("edge-ams-000")}`, { metadata: { labels } })),
  );
  for (const [selector, name] of [
    [".row .name", long("edge-fra-001")],
    [".heading", long("cart")],
  ]) {
    await page.locator(selector).first().click();
    expect(await page.evaluate(() => String(getSelection()).trim())).toBe(name);
  }
  await search(page, "till 7");
  expect((await rowNames(page))[0]).toBe("Till 7");
});

test("a stored status that disagrees says in what, and what that means", async () => {
  const objects = patched(await computed(fleet.all()), "GitRepo/apps", { status: { readyClusters: 1 } });
  const page = await open(await report(objects, { flags: ["--now", NOW] }));
  expect(await page.locator(".introduction").innerText()).toMatch(/Everything is ready.*--now/);
  await search(page, "stored status disagrees");
  await page.getByText("stored status disagrees in readyClusters").click();
  await expect.poll(() => textOf(page, "GitRepos")).toMatch(/kubectl shows[\s\S]*status\.readyClusters\s+1\s+3/);
  await picture(page, "stale");
});

test("with a state folder, it has the archive's versions and the journal's timeline", async () => {
  const state = tempFolder();
  const folder = await openStateFolder(state, "write", () => {});
  const store = folder.storeOf("https://hub.example");
  const parts = createSystems().flatMap((system) => system.parts);
  const cluster = new SnapshotCluster(hostedEstate());
  const targetsOf = ({ kind }) =>
    cluster.objects().flatMap((one) => (one.kind === kind.kind ? { ...one.metadata, kind: one.kind } : []));
  await settleAll(reconcilersOf(parts), new Set(parts.map(({ name }) => name)), {
    cluster,
    store,
    clock: { now: () => nowMs },
    targetsOf,
  });
  const entry = (at, health, state) => {
    const time = `2026-03-06T${at}:00.000Z`;
    const subject = {
      hub: "hub",
      group: "fleet.cattle.io",
      kind: "GitRepo",
      namespace: "fleet-default",
      name: "platform",
    };
    const times = { time, healthSince: time, stateSince: time };
    return {
      id: `e${at.replace(":", "")}`,
      ...subject,
      ...times,
      event: "changed",
      health,
      state,
      message: `at ${at}`,
      counts: {},
    };
  };
  await importJournal(store, [
    entry("09:00", "ready", "Ready"),
    entry("11:00", "waiting", "WaitApplied"),
    entry("11:30", "failed", "ErrApplied"),
  ]);
  await folder.close();

  // The objects have been pruned to their newest version.
  const pruned = (await hub(8)).map((object) => {
    const history = object.status?.controlPlaneVersion?.history;
    return history ? edited(object, { status: { controlPlaneVersion: { history: history.slice(0, 1) } } }) : object;
  });
  const page = await open(await report(pruned, { flags: ["--state", state] }));
  expect(await textOf(page, "HostedClusters")).toMatch(/oak[\s\S]*4\.20\.0\s+Completed[\s\S]*4\.21\.0\s+Rolling out/);
  const timeline = section(page, "GitRepos").getByRole("img", { name: "Ready, then WaitApplied, then ErrApplied" });
  const [ready, waiting] = await timeline.locator("span").evaluateAll((all) => all.map((one) => one.clientWidth));
  expect(ready / waiting).toBeCloseTo(4, 1);
  await page.getByText("3 states in the journal").click();
  await expect.poll(() => textOf(page, "GitRepos")).toMatch(/11:30:00 UTC\s+ErrApplied[\s\S]*09:00:00 UTC\s+Ready/);
  await section(page, "GitRepos").scrollIntoViewIfNeeded();
  await picture(page, "journal");
});

test("a timeline totals an outage across commits, marks what was not recorded, and is searched", async () => {
  const state = tempFolder();
  const folder = await openStateFolder(state, "write", () => {});
  const entry = (at, health, state, revision, message = "") => {
    const time = `2026-03-06T${at}.000Z`;
    const subject = { hub: "hub", group: "fleet.cattle.io", kind: "Bundle", namespace: "fleet-default", name: "b0" };
    const times = { time, healthSince: time, stateSince: time };
    const id = at.replaceAll(":", "");
    return { id, ...subject, ...times, event: "changed", health, state, revision, message, counts: {} };
  };
  await importJournal(folder.storeOf("hub"), [
    entry("09:00:05", "failed", "ErrApplied", "1111111", "quota exceeded"),
    entry("09:10:00", "failed", "ErrApplied", "2222222", "webhook denied"),
    entry("09:12:35", "ready", "Ready", "3333333"),
  ]);
  await folder.close();
  const objects = patched(fleet.all(1), "BundleDeployment/b0", troubles.drifted());
  const page = await open(await report(objects, { flags: ["--state", state, "--now", NOW] }));
  const bar = section(page, "Bundles").getByRole("img", { name: /then Ready, then not recorded$/ });
  expect((await bar.locator(".ready").boundingBox()).width).toBeLessThan(10);
  expect(await textOf(page, "Bundles")).toContain("12m 30s in all, from 2026-03-06 09:00:05 UTC");
  await search(page, "quota");
  expect(await textOf(page, "Bundles")).toMatch(/quota exceeded\s+for 9m 55s/);
  expect(await textOf(page, "Bundles")).not.toContain("webhook");
  await picture(page, "outage");
});

test("a grouped cause lists its variants, and a search narrows its text, its bundles and its count", async () => {
  const other = workspace("fleet-local", nowMs);
  const timeouts = { "fleet-default-c2": 1, "fleet-default-c10": 1, "fleet-default-c11": 2, "fleet-local-c0": 3 };
  const objects = [...fleet.all(12), ...other.all(1)].map((object) => {
    const host = object.metadata.name === "b1" && timeouts[object.metadata.namespace];
    return host
      ? edited(
          object,
          troubles.failed(() => `dial tcp 10.0.0.${host}:443: i/o timeout`),
        )
      : object;
  });
  const page = await open(await report(objects));
  const trouble = page.locator(".trouble");
  expect(await trouble.innerText()).toMatch(
    /4 clusters\s+bundles\s+fleet-default\/b1\s+fleet-local\/b1\s+on\s+fleet-default\/c2\s+fleet-default\/c10/,
  );
  expect((await rowNames(page)).slice(0, 2)).toEqual(["fleet-default/c2", "fleet-default/c10"]);
  await trouble.getByText("See all 3 variants").click();
  await expect
    .poll(() => trouble.innerText())
    .toMatch(/variants[\s\S]*0\.1:443.*\s+\S+c2\s+\S+c10\s[\s\S]*0\.2:443.*\s+\S+c11/);
  await search(page, "c11");
  expect(await trouble.innerText()).toMatch(/10\.0\.0\.2:443[\s\S]*1 of 4 clusters/);
  expect(await trouble.innerText()).not.toMatch(/variants|10\.0\.0\.[13]/);
  await search(page, "fleet-default/b1");
  expect(await trouble.innerText()).toMatch(/3 of 4 clusters[\s\S]*See all 2 variants/);
  expect(await trouble.innerText()).not.toContain("fleet-local");
});

test("several hubs share one page, which also names the one that gave no answer", async () => {
  const sandbox = await startTestSandbox();
  onTestFinished(() => sandbox.stop());
  await seed(sandbox, [
    ...workspace("east", Date.now()).all(),
    ...patched(workspace("west", Date.now()).all(2), "BundleDeployment/b1", troubles.failed()),
  ]);
  const { load } = await import("js-yaml");
  const config = load(readFileSync(sandbox.kubeconfig, "utf8"));
  const [{ context }] = config.contexts;
  const contexts = ["east", "west"].map((name) => ({ name, context: { ...context, namespace: name } }));
  contexts.push({ name: "lost", context: { ...context, cluster: "none" } });
  const out = join(tempFolder(), "hubs.html");
  const kubeconfig = tempFile("config", { ...config, contexts, "current-context": "east" });
  expect((await runCli(["report", "--all-contexts", "--out", out], { kubeconfig })).code).toBe(2);

  const page = await open(pathToFileURL(out).href);
  expect(await page.locator(".hubs").innerText()).toMatch(
    /west[\s\S]*1 cause[\s\S]*east[\s\S]*is ready[\s\S]*lost\s+Not read/,
  );
  expect(await page.locator(".introduction").innerText()).toMatch(/Hub west[\s\S]*when this report was made/);
  await picture(page, "hubs");
  await page.getByRole("link", { name: /east, namespace east/ }).click();
  await page.reload();
  expect(await rowNames(page)).toEqual(["c0", "c1", "c2"]);

  // East's b1 is ready, and its namesake is not.
  await search(page, "b1");
  expect(await page.locator("header").innerText()).toContain("east, namespace east");
  expect(await page.locator(".elsewhere").innerText()).toMatch(/✗\s+west.* not ready[\s\S]*lost could not be searched/);
  await picture(page, "hubs-search");
  await search(page, "ErrApplied");
  await page.locator(".elsewhere a").click();
  await expect.poll(() => textOf(page, "Causes")).toContain("ServiceMonitor");
  await page.goto(`${pathToFileURL(out).href}#cluster=east/c2`);
  await expect.poll(() => panel(page).innerText()).toContain("east/c2");
});

test("markup in every name and message stays text", async () => {
  const markup = `</script><img src=x onerror=alert(1)><!--"'&amp;\u2028`;
  const page = await open(
    await report(
      estate(8, (text) => text + markup),
      { flags: ["--now", NOW] },
    ),
  );
  await page.locator("details").evaluateAll((all) => all.map((one) => one.setAttribute("open", "")));
  const sections = await page.locator("section").allTextContents();
  expect(sections.length).toBeGreaterThan(7);
  for (const text of sections) expect(text).toContain(markup);
  expect(await page.locator("img").count()).toBe(0);
  await search(page, "<img src=x");
  await page.reload();
  expect(await textOf(page, "Clusters")).toContain("8 clusters");
});

test("a dump with nothing of ours gives a page that says so", async () => {
  const page = await open(await report([{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } }]));
  expect(await page.getByRole("status").innerText()).toBe("There is nothing to show.");
});
