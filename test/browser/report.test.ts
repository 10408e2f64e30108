// A fleet with something wrong in every system, as a reader finds their way through it.
import { statSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import {
  expectAccessible,
  hub,
  open,
  PHONE,
  panel,
  picture,
  report,
  rowNames,
  search,
  section,
  textOf,
  titles,
} from "./page.ts";

let url: string;
beforeAll(async () => {
  url = await report(await hub(1000));
});

describe("at first sight", () => {
  test("it names the dump, explains its time, and opens on the causes with their ages and commits", async () => {
    const page = await open(url);
    expect(await page.locator(".introduction").innerText()).toMatch(
      /Dump hub\.json\s+Not ready.* As of 2026-03-06 12:00:00 UTC, the newest time in the files/,
    );
    expect((await titles(page)).slice(0, 2)).toEqual(["Causes", "Clusters"]);
    await picture(page, "light", true);
    await page.setViewportSize({ width: 1440, height: 1300 });
    await picture(page, "report");
    await page.locator(".troubles > button").click();
    const [first, ...others] = await page.locator(".trouble").allInnerTexts();
    expect(first).toMatch(
      /ErrApplied[\s\S]*ServiceMonitor[\s\S]*for 22m\s+commit 4f2a9c1\s+6 clusters[\s\S]*monitoring/,
    );
    // Clusters that are only held back come after the waiting ones that have a cause of their own.
    expect(others[1]).toMatch(/NotReady[\s\S]*83 clusters/);
    expect(others.find((text) => text.includes("125 clusters"))).toMatch(
      /OutOfSync[\s\S]*125 clusters\s+all\s+region=syd/,
    );
  });

  test("it stays small, and builds only the cells in sight", async () => {
    const page = await open(url);
    expect(statSync(new URL(url)).size).toBeLessThan(300_000);
    expect(await textOf(page, "Clusters")).toContain("1000 clusters × 14 bundles");
    await section(page, "Clusters")
      .locator("canvas")
      .click({ position: { x: 900, y: 5 } });
    expect(await panel(page).locator("h3").innerText()).toContain("✓");
    await page
      .getByRole("grid")
      .first()
      .evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
    await expect.poll(() => rowNames(page)).toContain("edge-sin-998");
    expect(await page.locator("*").count()).toBeLessThan(2500);
  });

  test("it shows versions, stages and gates, and counts each kind apart", async () => {
    const page = await open(url);
    expect(await textOf(page, "HostedClusters")).toMatch(
      /oak[\s\S]*4\.20\.0\s+Completed in 31m[\s\S]*4\.20\.2\s+Partial[\s\S]*4\.21\.0\s+Rolling out[\s\S]*kube-apiserver/,
    );
    expect(await textOf(page, "ClusterStagedUpdateRuns")).toMatch(/canary[\s\S]*storefront-after-canary[\s\S]*prod/);
    expect(await textOf(page, "Deployments")).toMatch(/webhook\s+OldPodsTerminating[\s\S]*api\s+Settled/);
    expect(await page.locator(".tiles").innerText()).toMatch(/GitRepos\s+0 of 2 ready[\s\S]*Bundles\s+10 of 14 ready/);
  });

  test("a waiting run's causes have words", async () => {
    const page = await open(`${url}#q=ClusterStagedUpdateRun`);
    expect(await textOf(page, "Causes")).toMatch(/storefront-after-canary: not approved[\s\S]*its turn in the run/);
  });

  test("the wall view fills any screen without scrolling, in large letters", async () => {
    const page = await open(`${url}#wall=1&theme=dark`);
    for (const [width, height] of [
      [1024, 768],
      [1080, 1920],
      [1920, 1080],
    ]) {
      await page.setViewportSize({ width, height });
      const clipped = await page.locator(".wall > *, .worst > li, .worst > li > *, .strip > *").evaluateAll((all) =>
        all.filter((one) => {
          const [own, parent] = [one.getBoundingClientRect(), one.parentElement.getBoundingClientRect()];
          return own.bottom > Math.min(innerHeight, parent.bottom) + 1 || own.right > innerWidth;
        }),
      );
      expect(clipped, `${width} × ${height}`).toEqual([]);
      await picture(page, `wall-${width}`);
    }
    expect(await page.locator(".wall").innerText()).toMatch(
      /Not ready: \d+ causes[\s\S]*monitoring on 6 clusters\s+22m[\s\S]*more causes[\s\S]*731 of 1,003 clusters/,
    );
    const size = (one) => Number.parseFloat(getComputedStyle(one).fontSize);
    expect(await page.locator(".worst p").first().evaluate(size)).toBeGreaterThan(27);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    expect(await titles(page)).toContain("Causes");
  });

  test("every health has a sign of its own, in light and dark", async () => {
    const page = await open(url, { colorScheme: "dark" });
    const signs = await page
      .locator(".cell")
      .evaluateAll((all) => all.map((c) => `${c.classList[1]} ${c.textContent}`));
    expect(new Set(signs)).toEqual(new Set(["ready ✓", "failed ✗", "drifted ≠", "waiting …"]));
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await picture(page, "dark", true);
    await expectAccessible(page);
    await page.getByRole("button", { name: "Light" }).click();
    await expectAccessible(page);
    expect(await background()).not.toBe(dark);
  });
});

describe("the URL", () => {
  test("keeps a search and a picked cell through a reload, a link and the back button", async () => {
    const page = await open(url);
    await page.getByRole("searchbox").pressSequentially("gru-0");
    await page.getByRole("gridcell", { name: "Modified" }).nth(1).click();
    const picked = await panel(page).innerText();
    expect(picked).toMatch(/edge-gru-042[\s\S]*web[\s\S]*deployment\.apps shop\/web[\s\S]*"replicas":3/);

    await page.reload();
    for (const one of [page, await open(page.url())]) {
      expect(await one.getByRole("searchbox").inputValue()).toBe("gru-0");
      expect(await panel(one).innerText()).toBe(picked);
    }
    await page.goBack();
    await expect.poll(() => panel(page).innerText()).toContain("edge-gru-002");
    await page.goBack();
    await expect.poll(() => textOf(page, "Clusters")).toContain("1000 clusters");
    expect(await page.getByRole("searchbox").inputValue()).toBe("");
  });

  test("that names what is not there says so, and shows nothing else in its place", async () => {
    const page = await open(`${url}#cluster=gone&column=%E0`);
    expect(await page.getByRole("status").innerText()).toContain("There is no cluster gone in hub.json");
    expect(await panel(page).innerText()).toBe("gone is not here. Pick another cluster.");
    await page.goto(`${url}#card=Bundle.fleet.cattle.io/fleet-default/gone`);
    await expect.poll(() => page.getByRole("status").innerText()).toContain("no Bundle fleet-default/gone");
    await page.goto(`${url}#hub=%`);
    await expect.poll(() => page.getByRole("status").innerText()).toContain("This page has no hub named %");
    expect(await titles(page)).toEqual([]);
  });

  test("keeps the card that was opened, and the browser keeps the theme", async () => {
    const page = await open(url);
    await section(page, "Bundles").getByText("fleet-default/checkout", { exact: true }).click();
    await page.getByRole("button", { name: "Dark" }).click();
    await page.reload();
    expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
    const card = (await open(page.url())).locator("article.picked");
    expect(await card.innerText()).toMatch(/fleet-default\/checkout[\s\S]*1 of 3 pods/);
    expect((await card.boundingBox()).y).toBeLessThan(200);
  });
});

describe("search", () => {
  test("finds healths, what the page shows, labels and namespace/name", async () => {
    const page = await open(url);
    for (const [query, title, expected] of [
      ["failed", "Clusters", "6 clusters"],
      ["error", "GitRepos", "fleet-default/platform"],
      ["drifted", "Causes", '"replicas":3'],
      ["ready", "Clusters", "730 clusters"],
      ["Rolling out", "HostedClusters", "clusters/oak"],
      ["commit 4f2a9c1 ServiceMonitor", "Causes", "6 clusters"],
      ["region=syd", "Clusters", "125 clusters"],
      ["fleet-default/edge-fra-001", "Clusters", "1 cluster ×"],
      ["fleet-default/monitoring", "Clusters", "× 1 bundle"],
      ["Deployment shop/api", "Deployments", "Settled"],
    ]) {
      await search(page, query);
      expect(await textOf(page, title), query).toContain(expected);
    }
    await search(page, "no such thing");
    expect(await page.getByRole("status").innerText()).toContain("Nothing matches in hub.json.");
  });

  test("narrows the tiles, the causes and the inside of the cards", async () => {
    const page = await open(url);
    await search(page, "edge-syd-335");
    expect(await page.locator(".tiles").innerText()).toMatch(/Clusters\s+0 of 1 ready[\s\S]*GitRepos\s+0 of 1 ready/);
    expect(await page.locator(".trouble").count()).toBe(2);
    expect(await page.locator("main").innerText()).not.toMatch(/edge-(?!syd-335)|fleet-default\/shop/);
    await picture(page, "search");
    await search(page, "servicemonitor");
    expect(await textOf(page, "GitRepos")).not.toContain("ingress");
  });
});

describe("controls", () => {
  test("a tile filters, and so does the box for what is not ready; Escape clears both from anywhere", async () => {
    const page = await open(url);
    const all = await titles(page);
    await page.getByRole("link", { name: /HostedClusters/ }).click();
    await expect.poll(() => titles(page)).toEqual(["HostedClusters"]);
    expect(await textOf(page, "HostedClusters")).toContain("elm");
    await page.getByRole("checkbox").check();
    expect(await textOf(page, "HostedClusters")).not.toContain("elm");
    await search(page, "oak");
    await page.locator("h2").click();
    await page.keyboard.press("Escape");
    expect([await titles(page), await page.getByRole("searchbox").inputValue()]).toEqual([all, ""]);
  });

  test("the keyboard alone searches and walks the grid", async () => {
    const page = await open(url);
    await page.keyboard.press("/");
    await page.keyboard.type("edge-sin");
    const onGrid = () => page.evaluate(() => document.activeElement?.role === "grid");
    for (let presses = 0; presses < 20 && !(await onGrid()); presses++) await page.keyboard.press("Tab");
    const [, second] = await rowNames(page);
    await page.keyboard.press("ArrowDown");
    expect(await panel(page).locator("h3").innerText()).toContain(second);
    await page.keyboard.press("Control+End");
    expect(await panel(page).innerText()).toMatch(/edge-sin-998[\s\S]*web/);
    expect(await section(page, "Clusters").locator(".cell.current").isVisible()).toBe(true);
  });

  test("a failed cluster's counts agree with its state, or say why not", async () => {
    const page = await open(`${url}#q=edge-ams-168`);
    expect(await page.locator(".row .counts").innerText()).toBe("13/14");
    expect(await panel(page).innerText()).toMatch(
      /13 of 14 bundles ready[\s\S]*do not show .* 1 bundle \(ErrApplied\)/,
    );
  });
});

describe("on a phone", () => {
  async function expectInView(page, locator) {
    const header = await page.locator("header").boundingBox();
    await expect.poll(async () => (await locator.boundingBox()).y).toBeGreaterThanOrEqual(header.height);
    const { x, y, width, height } = await locator.boundingBox();
    // The lower half is left for the keyboard.
    expect(y + height).toBeLessThan(PHONE.viewport.height / 2);
    expect(x + width).toBeLessThanOrEqual(PHONE.viewport.width);
  }

  test("the page fits, and a link, a search and a tile each bring their answer into view", async () => {
    const page = await open(url, PHONE);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
    await picture(page, "phone");
    expect((await page.locator(".chip").first().boundingBox()).height).toBeGreaterThanOrEqual(36);
    await page.getByRole("link", { name: "edge-nrt-836" }).first().tap();
    await expectInView(page, panel(page).getByText("edge-nrt-836", { exact: true }));
    await picture(page, "phone-link");
    await search(page, "syd-335");
    await expectInView(page, panel(page).getByText("edge-syd-335", { exact: true }));
    await search(page, "");
    await page.getByRole("link", { name: /HostedClusters/ }).tap();
    await expectInView(page, section(page, "HostedClusters").getByText("clusters/oak"));
    await picture(page, "phone-tile");
  });

  test("a link that was sent opens on its cluster", async () => {
    const page = await open(`${url}#cluster=fleet-default/edge-sin-998`, { ...PHONE, colorScheme: "dark" });
    await expectInView(page, panel(page).getByText("edge-sin-998", { exact: true }));
    await picture(page, "phone-dark");
  });
});
