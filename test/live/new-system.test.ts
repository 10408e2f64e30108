// Follows docs/contributing/new-system.md in a copy of the project: one folder, one line, and every command knows the system.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import getPort from "get-port";
import { beforeAll, expect, test } from "vitest";
import { runCli, spawnCli, tempFile, tempFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const crd = (kind: string, plural = `${kind.toLowerCase()}s`) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.example.com` },
  spec: {
    group: "example.com",
    names: { kind, plural },
    scope: "Namespaced",
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});
const sandbox = useSandbox({ crds: ["Team", "Member"].map((kind) => tempFile("crd.yaml", crd(kind))) });

const project = tempFolder();
const inProject = (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd: project });

beforeAll(async () => {
  for (const entry of ["lib", "functions", "infra", "scripts", "package.json", "tsconfig.json"]) {
    cpSync(entry, join(project, entry), { recursive: true, filter: (path) => !path.endsWith("node_modules") });
  }
  symlinkSync(resolve("node_modules"), join(project, "node_modules"));
  mkdirSync(join(project, "lib/systems/teams"));
  writeFileSync(
    join(project, "lib/systems/teams/index.ts"),
    /```ts\n(.*?)```/s.exec(readFileSync("docs/contributing/new-system.md", "utf8"))?.[1] ?? "",
  );
  const list = readFileSync("lib/systems/index.ts", "utf8").replace("return [", "return [teams, ");
  writeFileSync(join(project, "lib/systems/index.ts"), `import { teams } from "./teams/index.ts";\n${list}`);
  await inProject(process.execPath, "scripts/build.mjs");
});

const object = (kind: string, name: string, labels = {}, spec = {}) => ({
  apiVersion: "example.com/v1",
  kind,
  metadata: { namespace: "club", name, labels },
  spec,
});

test("it passes the type check, and gets its roles", async () => {
  await inProject("node_modules/.bin/tsc");
  await inProject("node_modules/.bin/tsx", "scripts/rbac.ts");
  expect(readFileSync(join(project, "infra/rbac/read/headcount.yaml"), "utf8")).toMatch(/- members\n +- teams\n/);
  expect(readFileSync(join(project, "infra/rbac/write/headcount.yaml"), "utf8")).toContain("teams/status");
});

test("every command knows it", async () => {
  const options = { program: join(project, "dist/rollcall.js"), kubeconfig: sandbox.kubeconfig, home: tempFolder() };
  const rollcall = (...args: string[]) => runCli(args, options);
  const printed = async (...args: string[]) => (await rollcall(...args)).stdout;
  const [red, blue] = ["red", "blue"].map((name) => object("Team", name, {}, { size: 1 }));
  await sandbox.applyAll([red, blue, object("Member", "one", { team: "red" })]);

  expect(await printed("status", "-n", "club")).toContain("… Team club/blue: Hiring - 0 of 1 member");
  expect(await printed("diff", "-n", "club")).toMatch(/Team club\/red\n +status/);
  expect((await rollcall("wait", "team/blue", "-n", "club", "--timeout=0")).code).toBe(1);
  expect(readFileSync((await printed("report", "-A", "--out", join(project, "page.html"))).trim(), "utf8")).toContain(
    "Hiring",
  );
  expect(await printed("takeover", "--only=headcount")).toContain('path: "/status/members"');

  const port = await getPort({ host: "127.0.0.1" });
  const running = spawnCli(["run", "--only=headcount", "--write", `--health=${port}`], options);
  const metrics = () => fetch(`http://127.0.0.1:${port}/metrics`).then((answer) => answer.text());
  await expect.poll(metrics).toMatch(/^rollcall_object_health\{.*kind="Team".*name="blue".*health="waiting".*\} 1$/m);
  await sandbox.apply(object("Member", "one", { team: "blue" }));
  expect((await rollcall("wait", "team/blue", "-n", "club")).code).toBe(0);
  await expect.poll(async () => (await sandbox.get(red)).status?.members).toBe(0);
  await expect.poll(() => printed("history", "team/blue", "-n", "club")).toMatch(/Staffed.*Hiring/s);
  expect(await printed("doctor", "--only=headcount", "--write")).toContain("headcount may read and write");
  await running.stop();
});
