// What every command owes a shell, through the built program. Habits that need a cluster are in test/live/inspect.test.ts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { runCli, tempFile, tempFolder } from "../../support/cli.ts";
import { estate, fleetEstate, list, NOW } from "../../support/estate.ts";
import { computed, patched } from "../../support/inspect.ts";

const file = tempFile("dump.json", list(estate()));
const page = join(tempFolder(), "page.html");
const readers = [["status"], ["diff"], ["compute"], ["report", "--out", page]];
const ESCAPE = "\u001b";

/** Makes the program take its pipes for a terminal. */
const terminal = {
  NODE_OPTIONS: "--import=data:text/javascript,process.stdout.isTTY=process.stderr.isTTY=true",
  TERM: "xterm",
  NO_COLOR: "",
};

test("--version is the package's", async () => {
  expect(await runCli(["--version"])).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: "" });
});

test.each([
  [["stauts"], "Did you mean status?"],
  [["status", "--clustr", "a"], "Did you mean --cluster?"],
  [["status", "gitrpo/shop", "-f", file], "Did you mean gitrepo?"],
  [["diff", "--only", "bundel", "-f", file], "Did you mean bundle?"],
  [["doctor", "--write=rolout-gate"], "Did you mean rollout-gate?"],
  [["status", "gitrepo/nope", "-f", file], "There is no GitRepo named nope"],
  [["status", "--cluster", "nope", "-f", file], "nothing on a cluster named nope"],
  [["run", "-n", "Shop"], "Give one namespace"],
  [["status", "-n", "a,b", "-f", file], "Give one namespace"],
  [["status"], "No kubeconfig at"],
  [["report", "-f", file, "--out", "/no/such/folder/page.html"], "Cannot write /no/such/folder/page.html"],
])("%j exits 2 and says %s", async (args, message) => {
  expect(await runCli(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("colour and progress are for terminals, and NO_COLOR turns the colour off", async () => {
  const status = (env) => runCli(["status", "-f", file], { env });
  const piped = await status({ NO_COLOR: "" });
  expect(piped.stdout).not.toContain(ESCAPE);
  expect(piped.stderr).toBe("");
  const seen = await status(terminal);
  expect(seen.stdout).toContain(`${ESCAPE}[31m`);
  expect(seen.stderr).toContain("Computing fleet-status");
  expect(seen.stderr.endsWith(`\r${ESCAPE}[K`)).toBe(true);
  expect((await status({ ...terminal, NO_COLOR: "1" })).stdout).toBe(piped.stdout);
});

test.each([
  ["compute", 0],
  ["diff", 1],
])("%s ends quietly on a closed pipe, with code %i", async (command, code) => {
  const large = tempFile("large.json", list(fleetEstate(100)));
  const child = spawn(process.execPath, [manifest.bin.rollcall, command, "-f", large, "-o", "json"]);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [code, null]]);
});

describe("control characters from the cluster", () => {
  const nasty = `${ESCAPE}]0;title\u0007${ESCAPE}[2J\r\u009b31m\u007f\u202e`;
  const objects = patched(
    estate(2, (name) => name + nasty),
    `Deployment/api${nasty}`,
    { spec: { replicas: "one" } },
  );
  const dumped = tempFile("nasty.json", list(objects));

  test.each(["status", "status -o json", "diff", "diff -o json", "compute", "compute -o json"])(
    "never reach the terminal through %s",
    async (command) => {
      const { stdout, stderr } = await runCli([...command.split(" "), "-f", dumped]);
      expect(stdout).toContain("0;title");
      expect(stderr).toContain("0;title");
      expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
      if (command !== "compute") expect(stdout + stderr).not.toContain("\u202e");
      if (command.endsWith("json"))
        expect(JSON.stringify(JSON.parse(stdout))).toContain(JSON.stringify(`shop${nasty}`));
    },
  );
});

describe("-f", () => {
  const yaml = dump(list(estate(1)), { noRefs: true, skipInvalid: true });
  const huge = tempFile("huge.json", "");
  truncateSync(huge, 501 * 2 ** 20);
  const bomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join("\n");

  test.each(readers)("%s names a file that it refuses, and the cause", async (...command) => {
    for (const [path, cause] of [
      [tempFile("table.txt", "NAME   READY   STATUS\nweb    1/1     Running\n"), "is kubectl's table output"],
      [tempFile("cut.json", JSON.stringify(list(estate(1))).slice(0, 5000)), "is cut off"],
      [tempFile("bomb.yaml", `a0: &a0 x\n${bomb}`), "has YAML aliases that expand it"],
      [tempFile("deep.json", `{"a":${"[".repeat(1e5)}`), "is nested more than 100 levels deep"],
      [huge, "is not text"],
    ]) {
      const stderr = expect.stringContaining(`${path} ${cause}`);
      expect(await runCli([...command, "-f", path])).toEqual({ code: 2, stdout: "", stderr });
    }
    expect(existsSync(page)).toBe(false);
  });

  test("standard input and PowerShell's UTF-16 give what a plain file gives", async () => {
    const status = async (path, input?) => {
      const result = await runCli(["status", "--now", NOW, "-f", path], { input });
      return { ...result, stdout: result.stdout.replace(/^.*(?=, as of )/m, "FILE") };
    };
    const plain = await status(tempFile("plain.yaml", yaml));
    expect(plain).toMatchObject({ code: 0, stdout: expect.stringContaining("GitRepo fleet-default/shop: Modified") });
    expect(await status("-", yaml)).toEqual(plain);
    expect(await status(tempFile("ps.yaml", Buffer.from(`\ufeff${yaml.replaceAll("\n", "\r\n")}`, "utf16le")))).toEqual(
      plain,
    );
  });

  test("parents without their children get a warning", async () => {
    const parents = tempFile("parents.json", list(estate().filter(({ kind }) => kind === "Bundle")));
    expect((await runCli(["status", "-f", parents])).stderr).toContain("Bundle objects but no BundleDeployment");
  });

  test("an object may be named after the files", async () => {
    const { stdout } = await runCli(["status", "-f", file, "hc/elm"]);
    expect(stdout).toMatch(/^✓ HostedCluster clusters\/elm: Completed - the control plane runs 4\.20\.3\n/);
  });
});

test("status prints the tree of causes", async () => {
  const dumped = tempFile("true.json", list(await computed(estate())));
  expect(
    (await runCli(["status", "gitrepo/shop", "-f", dumped, "--now", NOW])).stdout.replace(dumped, "FILE"),
  ).toMatchInlineSnapshot(`
    "≠ GitRepo fleet-default/shop: Modified - 5 of 8 clusters ready, 44 of 48 deployments ready (revision abc123)
      ≠ bundle web: Modified - 5 of 8 clusters ready
        ≠ 3 clusters: Modified
          fleet-default/edge-ams-000, fleet-default/edge-fra-001, fleet-default/edge-gru-002
          ≠ deployment.apps shop/web: Modified - {"spec":{"replicas":3}}
      … bundle checkout: NotReady - 7 of 8 clusters ready
        … cluster fleet-default/edge-fra-001: NotReady
          … deployment.apps shop/web: updating - 1 of 3 pods

    FILE, as of 2026-03-06T12:00:00Z
    Ready: 0/1 GitRepo
    "
  `);
});

test("diff exits 0 when all is true, 1 when not, and 2 when it cannot tell", async () => {
  const objects = await computed(estate());
  const diff = (target, status, ...flags) =>
    runCli(["diff", ...flags, "-f", tempFile("dump.json", list(patched(objects, target, { status })))]);
  expect(await diff("Bundle/web", {})).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/dump\.json, as of .*\nNo differences in 33 objects\.\n$/),
  });
  expect(await diff("Bundle/web", { summary: { ready: 8 } })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Bundle fleet-default/web\n  status.summary.ready\n    stored: 8\n    true:   5\n"),
  });
  expect(await diff("Bundle/web", { resourceKey: null }, "--quirks")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("[known quirk: resource-key-cleared]"),
  });
  expect((await diff("Bundle/web", { resourceKey: null })).code).toBe(0);
  expect((await diff("Bundle/web", { resourceKey: null }, "--ignore-quirks")).code).toBe(0);
  expect((await diff("BundleDeployment/web", { ready: "yes" })).code).toBe(2);
});

test("report never replaces a file that is no page", async () => {
  const before = readFileSync(file, "utf8");
  expect((await runCli(["report", "-f", file, "--out", file])).code).toBe(2);
  expect(readFileSync(file, "utf8")).toBe(before);
});
