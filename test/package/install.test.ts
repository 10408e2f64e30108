// Installs the package as users do, from a clean copy of the working tree, and uses it far from any checkout.
import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { loadAll } from "js-yaml";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findPrograms } from "../../lib/sandbox/programs.ts";
import manifest from "../../package.json" with { type: "json" };
import { tempFile, tempFolder } from "../support/cli.ts";
import { estate, list } from "../support/estate.ts";
import { commandsOf } from "../support/manual.ts";
import { startTestSandbox } from "../support/sandbox.ts";
import { filesIn, releasedFixture } from "../support/state-folder.ts";

async function run(cwd: string, [program, ...args]: string[], env = {}) {
  const options = { cwd, env: { ...process.env, NODE_PATH: "", ...env }, timeout: 600_000 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

const npmInstall = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"];
const sources = { tarball: "", "git URL": "" };

/** Getting started begins in a clone, with the command that packs and installs it. */
const [install, ...gettingStarted] = commandsOf("docs/getting-started.md");
const globalPrefix = tempFolder();

beforeAll(async () => {
  const repository = tempFolder();
  const files = await run(".", ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(repository, file));
  await run(repository, ["git", "init"]);
  await run(repository, ["git", "add", "."]);
  await run(repository, ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy"]);
  await run(repository, ["sh", "-c", install.command], {
    npm_config_prefix: globalPrefix,
    npm_config_prefer_offline: "true",
  });
  for (const built of ["dist", "node_modules"]) rmSync(join(repository, built), { recursive: true });
  sources.tarball = join(repository, `${manifest.name}-${manifest.version}.tgz`);
  sources["git URL"] = `git+${pathToFileURL(repository)}`;
});

test("the commands of getting started succeed, and print what the page shows", async () => {
  const sandbox = await startTestSandbox();
  onTestFinished(() => sandbox.stop());
  await sandbox.applyAll(loadAll(readFileSync("docs/example-hub.yaml", "utf8")));
  const cwd = tempFolder();
  const env = {
    npm_config_prefix: globalPrefix,
    PATH: [join(globalPrefix, "bin"), process.env.PATH].join(delimiter),
    KUBECONFIG: sandbox.kubeconfig,
    XDG_DATA_HOME: tempFolder(),
    TMPDIR: tempFolder(),
    NO_COLOR: "1",
  };

  let printed = "";
  for (const { command, output } of gettingStarted) {
    printed = await run(cwd, ["sh", "-c", command], env);
    if (output !== undefined) expect(printed, command).toBe(output);
  }

  expect(printed).toMatch(/^Ready: 0\/1 GitRepo/m);
  expect(readFileSync(join(cwd, "hub.html"), "utf8")).toContain("eu-north");
});

describe.each([
  { source: "tarball", where: "globally", flags: ["--global"], bins: "bin", modules: "lib/node_modules" },
  { source: "git URL", where: "in a project", flags: [], bins: "node_modules/.bin", modules: "node_modules" },
])("installed $where from a $source", ({ source, flags, bins, modules }) => {
  const [prefix, cwd] = [tempFolder(), tempFolder()];
  const bin = (name: string) => join(prefix, bins, name);
  beforeAll(() => run(cwd, [...npmInstall, ...flags, "--prefix", prefix, sources[source]]));

  test.each(["rollcall", "kubectl-rollcall"])("%s reads a dump", async (name) => {
    expect(await run(cwd, [bin(name), "--version"])).toBe(`${manifest.version}\n`);
    expect(await run(cwd, [bin(name), "status", "-f", tempFile("dump.json", list(estate()))])).toContain(
      "GitRepo fleet-default/platform: ErrApplied",
    );
  });

  test("the demo plays on a real API server, and leaves its report", async () => {
    const env = { KUBEBUILDER_ASSETS: await findPrograms(), TMPDIR: tempFolder() };
    const stdout = await run(cwd, [bin("rollcall"), "demo"], env);
    expect(stdout).toContain("read back from a real API server");
    expect(readFileSync(/\/\S+\.html/.exec(stdout)[0], "utf8")).toContain("eu-west");
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("a function can be invoked on its sample", async () => {
    expect(await run(cwd, [bin("rollcall"), "invoke", "fleet-status", "--sample"])).toContain("would patch Bundle");
  });

  test("it has the roles that doctor names, and the licences of what is bundled", () => {
    const read = (file: string) => readFileSync(join(prefix, modules, manifest.name, file), "utf8");
    expect(read("infra/rbac/read/bundle.yaml")).toContain("rollcall:read:bundle");
    expect(read("dist/THIRD-PARTY-LICENSES.txt")).toMatch(/^commander \d/m);
  });

  test("it ships no source that imports what it does not ship", () => {
    const root = join(prefix, modules, manifest.name);
    const sources = filesIn(root).filter((file) => /(?<!\.d)\.m?[jt]s$/.test(file) && !file.includes("node_modules"));
    const imported = sources.flatMap((file) =>
      [...readFileSync(join(root, file), "utf8").matchAll(/^(?:import|export|\}) .*"(\.\.?\/[^"]+)";$/gm)].map(
        ([, path]) => join(dirname(file), path),
      ),
    );

    expect(imported).not.toEqual([]);
    expect(imported.filter((file) => !existsSync(join(root, file)))).toEqual([]);
  });

  test("it keeps a state folder, with the database that came with it", async () => {
    const store = ["--state", join(tempFolder(), "state"), "--cluster-name", "prod"];
    const file = releasedFixture("history.json");

    await run(cwd, [bin("rollcall"), "history", "import", file, ...store]);

    const exported = await run(cwd, [bin("rollcall"), "history", "export", ...store]);
    expect(JSON.parse(exported)).toMatchObject(JSON.parse(readFileSync(file, "utf8")));
  });
});

test("a global install from git that npm would leave broken is refused, with the remedy", async () => {
  const install = [...npmInstall, "--loglevel=error", "--global", "--prefix", tempFolder(), sources["git URL"]];
  await expect(run(tempFolder(), install)).rejects.toThrow("Pack it first");
});

test("the library's example in the manual passes a strict type check, and runs", async () => {
  const project = tempFolder();
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  await run(project, [...npmInstall, sources.tarball, `@types/node@${manifest.devDependencies["@types/node"]}`]);
  const page = readFileSync("docs/reference/library.md", "utf8");
  const example = /```ts\n([^`]*import \{ compute, fleet[^`]*)```/.exec(page)[1];
  const misuse = '// @ts-expect-error\nexport const wrong = () => fleet.groupStatus("no group");\n';
  writeFileSync(join(project, "example.ts"), example + misuse);
  writeFileSync(join(project, "dump.json"), JSON.stringify(list(estate())));

  const tsc = resolve("node_modules/typescript/bin/tsc");
  await run(project, ["node", tsc, "--strict", "--module", "nodenext", "--types", "node", "example.ts"]);

  expect(await run(project, ["node", "example.js"])).toMatch(
    /monitoring ErrApplied[\s\S]*platform \{[\s\S]*desiredReadyClusters: 8/,
  );
});
