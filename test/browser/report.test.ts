// The page that the built program writes, in a real browser. ROLLCALL_SCREENSHOTS names a folder for pictures of it.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runCli, tempFile, tempFolder } from "../support/cli.ts";
import { estate, list, NOW } from "../support/estate.ts";

let browser: Browser;
beforeAll(async () => {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error("These tests need chromium on PATH");
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser?.close());

async function report(objects: object[], { computed = false } = {}) {
  const cwd = tempFolder();
  let file = tempFile("dump.json", list(objects));
  if (computed) file = tempFile("hub.json", (await runCli(["compute", "-f", file, "--now", NOW, "-o", "json"])).stdout);
  const out = join(cwd, "report.html");
  const args = ["report", "-f", computed ? "hub.json" : file, "--now", NOW, "--out", out];
  expect(await runCli(args, { cwd: join(file, "..") })).toMatchObject({ code: 0, stdout: `${out}\n` });
  return pathToFileURL(out).href;
}

/** The test fails if the page makes a request, opens a dialog, throws, or breaks its own content policy. */
async function open(url: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 }, offline: true, ...options });
  const incidents: string[] = [];
  page.on("request", (request) => request.url() !== url && incidents.push(request.url()));
  page.on("dialog", (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("console", (message) => message.type() === "error" && incidents.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(incidents).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function picture(page: Page, name: string, fullPage = true) {
  const folder = process.env.ROLLCALL_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage });
}

const textOf = (page: Page, selector: string) => page.locator(selector).innerText();
const rowNames = (page: Page) => page.locator(".row .name").allInnerTexts();

describe("with 1,000 clusters", () => {
  let url: string;
  beforeAll(async () => {
    url = await report(estate(1000), { computed: true });
  });

  test("it opens on the worst cluster, and builds only the cells in sight", async () => {
    const page = await open(url);
    expect(await textOf(page, "#clusters h2")).toContain("1000 clusters × 14 bundles");
    expect(await textOf(page, "aside")).toMatch(/edge-\w+-\d+[\s\S]*monitoring[\s\S]*ErrApplied[\s\S]*ServiceMonitor/);
    expect(await page.locator("*").count()).toBeLessThan(2000);
    await picture(page, "report", false);
    await picture(page, "light");

    await page.locator("canvas").click({ position: { x: 900, y: 5 } });
    expect(await textOf(page, "aside h3")).toContain("✓");
    await page.locator(".grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
    await expect.poll(() => rowNames(page)).toContain("edge-sin-998");
    expect(await page.locator("*").count()).toBeLessThan(2000);
  });

  test("a click on a cell drills down to the resource and the cluster's counts", async () => {
    const page = await open(url);
    await page.getByRole("searchbox").fill("edge-gru-002");
    await page.getByRole("gridcell", { name: "Modified" }).click();
    const detail = await textOf(page, "aside");
    expect(detail).toMatch(/web[\s\S]*deployment\.apps shop\/web[\s\S]*"replicas":3/);
    expect(detail).toMatch(/desired\s+28\s+ready\s+27\s+modified\s+1/);
  });

  test("the keyboard alone searches and walks the grid", async () => {
    const page = await open(url);
    await page.keyboard.press("/");
    await page.keyboard.type("servicemonitor");
    expect(await textOf(page, "#clusters h2")).toContain("6 clusters × 1 bundle");
    expect(await page.locator("section h2").count()).toBe(2);

    await page.keyboard.press("Escape");
    await expect.poll(() => textOf(page, "#clusters h2")).toContain("1000 clusters");
    const onGrid = () => page.evaluate(() => document.activeElement?.getAttribute("role") === "grid");
    for (let presses = 0; presses < 20 && !(await onGrid()); presses++) await page.keyboard.press("Tab");
    const [, second] = await rowNames(page);
    await page.keyboard.press("ArrowDown");
    expect(await textOf(page, "aside h3")).toContain(second);
    await page.keyboard.press("Control+End");
    expect(await textOf(page, "aside")).toMatch(/edge-sin-998[\s\S]*web/);
    expect(await page.locator("#selected-cell").isVisible()).toBe(true);
  });

  test("the filter leaves out what is ready, and a search without a match says so", async () => {
    const page = await open(url);
    await page.getByLabel("Only not ready").check();
    expect(await textOf(page, "#clusters h2")).toMatch(/\b2\d\d clusters × 4 bundles/);
    expect(await textOf(page, "#hosted")).not.toContain("elm");
    await page.getByRole("searchbox").fill("no such thing");
    expect(await page.getByRole("status").innerText()).toBe("Nothing matches.");
  });

  test("it shows each hosted cluster's versions, each run's stages, and the gates", async () => {
    const page = await open(url);
    expect(await textOf(page, "#hosted")).toMatch(
      /oak[\s\S]*4\.20\.0\s+Completed in 31 min[\s\S]*4\.20\.2\s+Partial[\s\S]*4\.21\.0\s+Rolling out[\s\S]*kube-apiserver/,
    );
    expect(await textOf(page, "#runs")).toMatch(/canary[\s\S]*storefront-after-canary[\s\S]*prod\s+NotStarted/);
    expect(await textOf(page, "#gates")).toMatch(/webhook\s+OldPodsTerminating[\s\S]*api\s+Settled/);
  });

  test("every state has a sign of its own, in light and dark", async () => {
    const page = await open(url, { colorScheme: "dark" });
    const signs = await page
      .locator(".cell")
      .evaluateAll((cells) => cells.map((c) => `${c.className} ${c.textContent}`));
    expect(new Set(signs)).toEqual(new Set(["cell ready ✓", "cell failed ✗", "cell drifted ≠", "cell waiting …"]));
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await picture(page, "dark");
    await page.getByRole("button", { name: "Light" }).click();
    expect(await background()).not.toBe(dark);
  });

  test("it fits a telephone", async () => {
    const page = await open(url, { viewport: { width: 390, height: 800 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    const [label, cell] = await Promise.all(
      [".row .label", "#selected-cell"].map((it) => page.locator(it).first().boundingBox()),
    );
    expect(cell.x).toBeGreaterThanOrEqual(label.x + label.width);
    expect(cell.x + cell.width).toBeLessThan(390);
    await page.locator("#clusters").evaluate((section) => section.scrollIntoView());
    await picture(page, "narrow", false);
  });
});

test("markup in every name and message stays text", async () => {
  const markup = `</script><img src=x onerror=alert(1)><!--"'&amp;\u2028`;
  const page = await open(await report(estate(8, (text) => text + markup)));
  for (const summary of await page.locator("details:not([open]) > summary").all()) await summary.dispatchEvent("click");
  for (const section of ["aside", "#repos", "#groups", "#hosted", "#runs", "#placements", "#gates"]) {
    expect(await page.locator(section).textContent(), section).toContain(markup);
  }
  expect(await page.locator(".stages").textContent()).toContain(`canary${markup}`);
  expect(await page.locator("img").count()).toBe(0);
  expect(await textOf(page, "#repos")).toContain("stored status disagrees");
  await picture(page, "markup");
  await page.getByRole("searchbox").fill("<img src=x");
  expect(await textOf(page, "#clusters h2")).toContain("8 clusters");
});

test("a dump with nothing of ours gives a page that says so", async () => {
  const page = await open(await report([{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } }]));
  expect(await page.getByRole("status").innerText()).toBe("There is nothing to show.");
});
