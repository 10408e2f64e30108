// `rollcall serve` on a real API server, as a reader in a real browser meets it. All of it stays on loopback.
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type Running, runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { troubles } from "../support/estate.ts";
import { openWatches, seed, workspace } from "../support/live-fleet.ts";
import { edited } from "../support/rollout.ts";
import { useSandbox } from "../support/sandbox.ts";
import { expectAccessible, open, PHONE, picture, search, section, textOf } from "./page.ts";

const sandbox = useSandbox({ users: { admin: ["system:masters"], team: [], parents: [] } });
const [shop, bank] = [workspace("shop", Date.now()), workspace("bank", Date.now())];
const state = tempFolder();
const fail = (deployment, message: string) =>
  sandbox.apply(
    edited(
      deployment,
      troubles.failed(() => message),
    ),
  );

async function serve(...flags: string[]) {
  const server = spawnCli(["serve", "--listen", "127.0.0.1:0", ...flags], { kubeconfig: sandbox.kubeconfig });
  await server.logged(/link|sign in/);
  await vi.waitUntil(() => server.stdout.includes("\n"), 10_000);
  return Object.assign(server, { link: server.stdout.trim(), url: server.stdout.trim().split("#")[0] });
}

function statusFor(url: string, headers: Record<string, string>, method = "GET") {
  return new Promise((resolve, reject) => {
    request(url, { headers, method }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

async function grant(user: string, namespace: string | undefined, apiGroups: string[], resources: string[]) {
  const [apiVersion, kind] = ["rbac.authorization.k8s.io/v1", namespace ? "Role" : "ClusterRole"];
  const metadata = { namespace, name: `${user}-${resources.length}` };
  await sandbox.applyAll([
    { apiVersion, kind, metadata, rules: [{ apiGroups, resources, verbs: ["list"] }] },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { kind, name: metadata.name },
      subjects: [{ kind: "User", name: user }],
    },
  ]);
}

let server: Awaited<ReturnType<typeof serve>>;
let watcher: Running;
beforeAll(async () => {
  await seed(sandbox, [...shop.all(3, 12), ...bank.all(1, 1)]);
  await fail(bank.deployment("b0", "c0"), "the vault is sealed");
  // It starts before there is a store, as in the chart's pod.
  server = await serve("--state", state, "--allow-host", "rollcall.test");
  watcher = spawnCli(["run", "--state", state, "--alert-after", "1s"], { kubeconfig: sandbox.kubeconfig });
});

describe("with its link", () => {
  test("it shows nothing without the token, refuses a foreign Host, and only reads", async () => {
    const { url, link } = server;
    const key = { "rollcall-key": link.split("=")[1] };
    expect(await statusFor(`${url}updates`, key)).toBe(200);
    expect(await statusFor(`${url}updates`, { ...key, host: "Rollcall.test:443" })).toBe(200);
    expect(await statusFor(`${url}updates`, { "rollcall-key": "x".repeat(32) })).toBe(401);
    for (const host of ["other.test", "localhost.other.test", "other.test@localhost"]) {
      expect(await statusFor(`${url}updates`, { ...key, host }), host).toBe(403);
    }
    expect(await statusFor(`${url}session`, key, "POST")).toBe(404);
    const response = await fetch(url);
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]*';/);
    expect(await response.text()).not.toContain("vault");

    const page = await open(url);
    await expect.poll(() => page.locator("main").innerText()).toContain("This page needs its link");
    await page.goto(link);
    await expect.poll(() => textOf(page, "Causes")).toContain("the vault is sealed");
    expect(page.url()).not.toContain("token");
  });

  test("a change appears, and keeps the reader's search, open cards, focus and place", async () => {
    await fail(shop.deployment("b9", "c0"), "the disk is full");
    const page = await open(`${server.link}&q=shop`, { viewport: { width: 1440, height: 600 } });
    const bundles = section(page, "Bundles");
    await bundles.getByText("shop/b9", { exact: true }).waitFor();
    await expect.poll(() => bundles.innerText()).toContain("the disk is full");
    await bundles.getByRole("button", { name: "4 more" }).click();
    const last = bundles.locator("article", { hasText: "shop/b11" });
    await last.getByText("in the journal").press("Enter");
    const before = await last.boundingBox();

    await fail(shop.deployment("b2", "c1"), "the image is missing");

    await expect.poll(() => textOf(page, "Causes")).toContain("the image is missing");
    expect(await page.getByRole("searchbox").inputValue()).toBe("shop");
    expect(Math.abs((await last.boundingBox()).y - before.y)).toBeLessThan(2);
    expect(await last.locator("details[open] summary:focus").count()).toBe(1);
    const watches = await openWatches(sandbox);
    const second = await open(server.link, { ...PHONE, colorScheme: "dark" });
    await expect.poll(() => textOf(second, "Causes")).toContain("the image is missing");
    expect(await second.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
    await picture(second, "served-phone");
    await expect.poll(() => openWatches(sandbox)).toBe(watches);
  });

  test("an alert's link opens on its incident and its timeline", async () => {
    await watcher.logged(/cannot apply apps\/b0/);
    const { stdout } = await runCli(["incidents", "--state", state, "-o", "json"], { kubeconfig: sandbox.kubeconfig });
    const { id } = JSON.parse(stdout).find(({ cause }) => cause.message.includes("vault"));
    const page = await open(server.link);
    await page.goto(`${server.url}#incident=${id}`);
    await expect
      .poll(() => page.locator(".incident.picked").innerText())
      .toMatch(/Open[\s\S]*cannot apply[\s\S]*the vault is sealed[\s\S]*Bundle bank\/b0[\s\S]*Incident opened/);
    await expectAccessible(page);
    await page.evaluate(() => scrollTo(0, 0));
    await picture(page, "served");
    await search(page, "no such thing");
    expect(await section(page, "Incidents").count()).toBe(0);
    await page.goto(`${server.url}#incident=20200101-000000-000000`);
    await expect.poll(() => page.getByRole("status").innerText()).toContain("There is no incident 20200101");
    await page.getByRole("button", { name: "Wall" }).click();
    expect(await page.locator(".verdict").innerText()).toMatch(/open incidents?[\s\S]*Live/);
    await picture(page, "served-wall");
  });
});

describe("with sign-in", () => {
  let guarded: typeof server;
  beforeAll(async () => {
    const fleet = ["fleet.cattle.io"];
    for (const namespace of ["shop", "shop-c0", "shop-c1", "shop-c2"]) await grant("team", namespace, ["*"], ["*"]);
    await grant("parents", undefined, fleet, ["gitrepos", "bundles", "clusters", "clustergroups"]);
    guarded = await serve("--sign-in", "--state", state);
  });

  /** By keyboard alone. `received` is all that the server has sent. */
  async function signedIn(token: string) {
    const page = await open(guarded.url);
    const received: string[] = [];
    page.on("response", async (response) => received.push(await response.text().catch(() => "")));
    await page.locator("input:focus").waitFor();
    await page.keyboard.insertText(token);
    await page.keyboard.press("Enter");
    return { page, received };
  }

  test("a wrong token is refused, and a right one sees all until it signs out", async () => {
    const { page } = await signedIn("wrong");
    await expect.poll(() => page.locator("form").innerText()).toContain("does not accept this token");
    await expectAccessible(page);
    await picture(page, "sign-in");
    await page.getByLabel("Kubernetes token").fill(` Bearer ${sandbox.tokens.admin} `);
    await page.keyboard.press("Enter");
    await expect.poll(() => textOf(page, "Incidents")).toContain("cannot apply apps/b0");
    const kept = JSON.stringify(await page.context().storageState());
    expect(kept).not.toContain(sandbox.tokens.admin);
    const key = await page.evaluate(() => localStorage.getItem("rollcall-key"));
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Kubernetes token").waitFor();
    expect(await statusFor(`${guarded.url}updates`, { "rollcall-key": key })).toBe(401);
  });

  test("a team sees its own namespaces live, and no word of the others", async () => {
    const { page, received } = await signedIn(sandbox.tokens.team);
    await expect.poll(() => textOf(page, "Causes")).toContain("the disk is full");
    await fail(shop.deployment("b3", "c2"), "the quota is spent");
    await expect.poll(() => textOf(page, "Causes")).toContain("the quota is spent");
    expect(await page.locator("main").innerText()).toContain("only what your token may list");
    expect(received.join()).toContain("the quota is spent");
    expect(received.join()).not.toMatch(/bank|vault/);
    await picture(page, "team");
  });

  test("who may list only parents learns nothing of their children, and sees none as ready", async () => {
    const { page, received } = await signedIn(sandbox.tokens.parents);
    await expect.poll(() => textOf(page, "Causes")).toContain("Your token may not list bundledeployments");
    expect(await page.locator(".tiles .ready").count()).toBe(0);
    expect(received.join()).toContain("bank/b0");
    expect(received.join()).not.toMatch(/vault|disk is full|cannot apply/);

    const { stdout, stderr } = await guarded.stop();
    const files = [state, guarded.home].flatMap((folder) =>
      readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
    );
    const written = [stdout, stderr, ...files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1"))];
    for (const token of Object.values(sandbox.tokens)) expect(written.join()).not.toContain(token);
  });
});

test("it is never green by being stale: not when the hub hangs or dies, nor when the server does", async () => {
  await Promise.all([watcher.stop(), server.stop(), seed(sandbox, workspace("calm", Date.now()).all(2, 1))]);
  const config = load(readFileSync(sandbox.kubeconfig, "utf8"));
  const [{ context }] = config.contexts;
  config.contexts = ["calm", "bank"].map((name) => ({ name, context: { ...context, namespace: name } }));
  const both = await serve("--all-contexts", "--kubeconfig", tempFile("config", config));
  const page = await open(`${both.link}&hub=calm`);
  const [banner, introduction] = [page.getByRole("alert"), page.locator(".introduction")];
  const expectOutdated = async (words: RegExp) => {
    await expect.poll(() => banner.innerText()).toMatch(words);
    expect(await banner.innerText()).toMatch(/as of \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC/);
    expect(await page.locator("body").innerText()).not.toMatch(/Everything is ready|\bLive\b/);
    expect(await page.title()).toContain("Out of date");
  };
  const expectCurrent = () => expect.poll(() => introduction.innerText()).toMatch(/Everything is ready.*kept current/);
  await expectCurrent();

  const { pid } = sandbox.apiServer;
  process.kill(pid, "SIGSTOP");
  await expectOutdated(/calm is out of date.*does not answer/).finally(() => process.kill(pid, "SIGCONT"));
  await picture(page, "lost-hub");
  await expectCurrent();

  both.signal("SIGSTOP");
  onTestFinished(() => void both.signal("SIGCONT"));
  await expectOutdated(/Connection lost/);
  both.signal("SIGCONT");
  await expectCurrent();

  await sandbox.apiServer.stop();
  await expectOutdated(/calm is out of date/);
  await sandbox.apiServer.start();
  await expectCurrent();

  await page.getByRole("button", { name: "Wall" }).click();
  expect((await both.stop()).code).toBe(0);
  await expectOutdated(/Connection lost/);
  expect(await page.locator(".wall .ready").count()).toBe(0);
  await picture(page, "lost-wall");
});
