// Writes a report with the built program, and opens it in a real browser.
// ROLLCALL_SCREENSHOTS names a folder for pictures of it.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { runCli, tempFile } from "../support/cli.ts";
import { estate, list } from "../support/estate.ts";
import { computed } from "../support/inspect.ts";
import { edited } from "../support/rollout.ts";
import type { Json } from "../support/sandbox.ts";

export const PHONE = { viewport: { width: 390, height: 740 }, isMobile: true, hasTouch: true };

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

const COMMITS = { platform: `4f2a9c1${"0".repeat(33)}`, shop: `b81d07e${"0".repeat(33)}` };
const BEGAN = { monitoring: "11:38", web: "08:55", checkout: "11:56" };

function withTimesAndCommits(object: Json): Json {
  const { kind, metadata, status } = object;
  if (kind === "GitRepo") return edited(object, { status: { commit: COMMITS[metadata.name] } });
  if (kind === "Cluster") {
    const labels = { region: metadata.name.split("-")[1] };
    return edited(object, { metadata: { labels }, status: { agent: { lastSeen: "2026-03-06T12:00:00Z" } } });
  }
  const commit = COMMITS[metadata.labels?.["fleet.cattle.io/repo-name"]];
  if (!commit) return object;
  const labelled = edited(object, { metadata: { labels: { "fleet.cattle.io/commit": commit } } });
  if (!status.conditions && status.ready !== false && status.nonModified !== false) return labelled;
  const [condition = { type: "Ready", status: "False" }] = status.conditions ?? [];
  const lastUpdateTime = `2026-03-06T${BEGAN[metadata.name]}:00Z`;
  return edited(labelled, { status: { conditions: [{ ...condition, lastUpdateTime }] } });
}

/** The estate as a hub holds it at noon: with times, commits and true status. */
export const hub = (clusters: number) => computed(estate(clusters).map(withTimesAndCommits));

/** Resolves to the URL of the report on these objects. */
export async function report(objects: Json[], { flags = [] as string[], code = 0 } = {}) {
  const cwd = dirname(tempFile("hub.json", list(objects)));
  const out = join(cwd, "report.html");
  const result = await runCli(["report", "-f", join(cwd, "hub.json"), "--out", out, ...flags], { cwd });
  expect(result, result.stderr).toMatchObject({ code, stdout: `${out}\n` });
  return pathToFileURL(out).href;
}

/** The test fails if the page asks anyone but its own server, opens a dialog, throws, or breaks its content policy. */
export async function open(url: string, options: BrowserContextOptions = {}) {
  const isServed = url.startsWith("http");
  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 }, offline: !isServed, ...options });
  const incidents: string[] = [];
  const file = (address: string) => (isServed ? new URL(address).origin : address.split("#")[0]);
  // Refusals and lost connections are what a served page is tested with.
  const isExpected = (text: string) => isServed && text.startsWith("Failed to load resource");
  page.on("request", (request) => file(request.url()) !== file(url) && incidents.push(request.url()));
  page.on("dialog", (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on(
    "console",
    (message) => message.type() === "error" && !isExpected(message.text()) && incidents.push(message.text()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(incidents).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function picture(page: Page, name: string, fullPage = false) {
  const folder = process.env.ROLLCALL_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage });
}

export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = (await page.evaluate("axe.run({ resultTypes: ['violations'] })")) as axe.AxeResults;
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}

export const section = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const textOf = (page: Page, name: string) => section(page, name).innerText();
export const titles = (page: Page) => page.locator("section").evaluateAll((all) => all.map((one) => one.ariaLabel));
export const panel = (page: Page) => section(page, "Clusters").locator("aside");
export const rowNames = (page: Page) => section(page, "Clusters").locator(".row .name").allInnerTexts();
export const search = (page: Page, text: string) => page.getByRole("searchbox").fill(text);
