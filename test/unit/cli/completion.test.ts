import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { runCli, tempFile, tempFolder } from "../../support/cli.ts";

const offers = (stdout) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => line.split("\t")[0]);

test.concurrent.each([
  ["wait --fail", ["--fail-fast", ":4"]],
  ["status --by ", ["object", "cause", ":4"]],
  ["status git", ["gitrepo", "gitrepository", ":4"]],
  ["status --contexts e", ["eu", ":4"]],
  // The shell completes paths itself.
  ["status -f du", [":0"]],
])("%s", async (line, expected) => {
  const kubeconfig = tempFile("config", {
    contexts: ["eu", "us"].map((name) => ({ name, context: { cluster: name } })),
  });
  const { stdout } = await runCli(["complete", "--", ...line.split(" ")], { kubeconfig });
  expect(offers(stdout)).toEqual(expected);
});

test("under the name that kubectl looks for, the program completes its arguments", () => {
  const name = "kubectl_complete-rollcall";
  const helper = join(tempFolder(), name);
  symlinkSync(resolve(JSON.parse(readFileSync("package.json", "utf8")).bin[name]), helper);
  expect(offers(execFileSync(process.execPath, [helper, "wa"], { encoding: "utf8" }))).toEqual(["watch", "wait", ":4"]);
});

test("bash registers the script, with paths as the fallback", async () => {
  const { stdout } = await runCli(["completion", "bash"]);
  expect(execFileSync("bash", ["-c", `${stdout}\ncomplete -p rollcall`], { encoding: "utf8" })).toBe(
    "complete -o default -F __rollcall_complete rollcall\n",
  );
});
