// A program written against an earlier release's manual keeps working.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { upsert } from "../../lib/core/values.ts";
import * as messages from "../../lib/engine/message.ts";
import { type Result, runCli, tempFile, tempFolder } from "../support/cli.ts";
import { estate, list, NOW } from "../support/estate.ts";
import { filesIn } from "../support/state-folder.ts";
import { lostFields } from "./extension.ts";
import { earlierRelease, FORMAT_1, FORMAT_2 } from "./released.ts";

const releases = await Promise.all(
  [FORMAT_1, FORMAT_2].map(async (commit) => ({ commit, ...(await earlierRelease(commit)) })),
);

/** What was given up on purpose, and the words of its upgrade step in the changelog. */
const BREAKS = {
  "run --retain default: 90d": "remembers its retention",
  "watch --retain default: 90d": "remembers its retention",
};

const dump = ["-f", tempFile("dump.json", list(estate())), "--now", NOW];
const [page, newFolder] = [join(tempFolder(), "report.html"), join(tempFolder(), "new")];

const results = new Map<string, Promise<Result>>();
/** Each release is compared with the same answer of this one. */
const runNow = (args: string[]) => upsert(results, args.join("\n"), () => runCli(args));
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

test("the comparison finds a field that is gone or of another type, and allows a new one", () => {
  expect(lostFields({ a: [{ b: 1, c: "" }], d: true }, { a: [{ b: "1", e: 0 }], d: false })).toEqual([
    ".a[].b: number",
    ".a[].c: string",
  ]);
});

test("each break that is allowed here has its upgrade step", () => {
  for (const words of Object.values(BREAKS)) expect(read("CHANGELOG.md")).toContain(words);
});

describe.each(releases)("since $commit", ({ home: released, run: runReleased }) => {
  const both = (args: string[]) => Promise.all([runReleased(args), runNow(args)]);

  describe("the library", () => {
    const pages = ["README.md", ...readdirSync(join(released, "docs")).map((page) => join("docs", page))];
    const manual = pages
      .filter((page) => page.endsWith(".md"))
      .map((page) => read(released, page))
      .join("\n");
    const code = manual.match(/```ts.*?```|`[^`\n]+`/gs).join("\n");
    /** `name` may be `fleet.deploymentOf`. What the manual does not show may change freely. */
    const isDocumented = (name: string) => new RegExp(`\\b${name.split(":")[0].split(".").at(-1)}\\b`).test(code);
    const load = () => Promise.all([released, "."].map((root) => import(resolve(root, "dist/index.js"))));

    test("has every documented export, entry point and program", async () => {
      const exportsOf = (module) =>
        Object.entries(module).flatMap(([name, value]) =>
          typeof value === "object"
            ? Object.entries(value).map(([inner, member]) => `${name}.${inner}: ${typeof member}`)
            : `${name}: ${typeof value}`,
        );
      const [old, present] = (await load()).map(exportsOf);
      const { bin, exports, engines } = JSON.parse(read(released, "package.json"));

      expect(old.filter(isDocumented)).toEqual(expect.arrayContaining(["compute: function", "waitFor: function"]));
      expect(old.filter((name) => isDocumented(name) && !present.includes(name))).toEqual([]);
      expect(JSON.parse(read("package.json"))).toMatchObject({ bin, exports, engines });
    });

    test("has documented rules that take no more arguments, and read a BundleDeployment alike", async () => {
      const [old, present] = await load();
      const needsMore = ["fleet", "hypershift", "kubefleet", "rollout"].flatMap((system) =>
        Object.keys(old[system]).filter(
          (name) => isDocumented(name) && present[system][name].length > old[system][name].length,
        ),
      );
      const objects = estate().filter(({ kind }) => kind === "BundleDeployment");
      const readBy = ({ fleet }) =>
        objects.map((item) => fleet.bundleDeploymentSchema.parse(item)).map(fleet.deploymentOf);

      expect(needsMore).toEqual([]);
      expect(readBy(old).some(({ resources }) => resources.length > 0)).toBe(true);
      expect(readBy(present)).toMatchObject(readBy(old));
    });

    test("has every documented type", async () => {
      const project = tempFolder();
      const tsc = (...args: string[]) =>
        promisify(execFile)(process.execPath, ["node_modules/typescript/bin/tsc", ...args]).catch((error) => error);
      const typesIn = (file: string) =>
        [
          ...read(released, "dist/types", file).matchAll(/^export (?:type )?\{([^}]*)\}|^export interface (\w+)/gm),
        ].flatMap(([, names, name]) => name ?? names.split(",").flatMap((item) => /\w+(?=\s*$)/.exec(item)?.[0] ?? []));
      const names = [
        ...typesIn("index.d.ts"),
        ...[...read(released, "dist/types/index.d.ts").matchAll(/^export \* as (\w+) from "(.*)\.ts"/gm)].flatMap(
          ([, system, file]) => typesIn(`${file}.d.ts`).map((name) => `${system}.${name}`),
        ),
      ].filter(isDocumented);
      const aliases = names.map((name, i) => `export import alias${i} = library.${name};`);
      const source = [`import * as library from ${JSON.stringify(resolve("lib/index.ts"))};`, ...aliases];
      // An alias of what is exported as a type alone is refused, though it was found.
      const foundAsType = /TS1379|TS1380|TS1269/;
      writeFileSync(join(project, "user.mts"), [...source, "import absent = library.Absent;"].join("\n"));
      const options = { verbatimModuleSyntax: false, typeRoots: [resolve("node_modules/@types")] };
      const config = { extends: resolve("tsconfig.json"), compilerOptions: options, include: ["user.mts"] };
      writeFileSync(join(project, "tsconfig.json"), JSON.stringify(config));

      const { stdout } = await tsc("-p", project, "--pretty", "false");

      expect(names).toContain("waitFor");
      const errors = stdout.split("\n").filter((line) => line.includes("error") && !foundAsType.test(line));
      expect(errors).toEqual([expect.stringContaining("Absent")]);
    });

    test("computes the same objects", async () => {
      const [old, present] = await Promise.all(
        (await load()).map(({ compute }) => compute(estate(), { now: new Date(NOW) })),
      );

      expect(present.objects).toMatchObject(old.objects);
      expect(lostFields(old, present)).toEqual([]);
    });
  });

  test("every command, flag, choice and default is still there", async () => {
    /** The entries of one section of a help text, each on one line. */
    const entriesOf = (help: string, title: string) =>
      (new RegExp(`^${title}:\\n((?: .*\\n)+)`, "m").exec(help)?.[1] ?? "").split(/^ {2}(?=\S)/m).slice(1);
    const commandsOf = (help: string) => entriesOf(help, "Commands").map((entry) => entry.split(/[\s|]/)[0]);
    const promisesOf = (help: string) =>
      ["Options", "Global Options"].flatMap((title) =>
        entriesOf(help, title).flatMap((entry) => {
          const [usage] = entry.split(/ {2}|\n/);
          const flags = usage.match(/(?<=^|\s)--?[\w-]+/g);
          const takes = /[<[]/.exec(usage)?.[0] ?? "";
          const notes = /\((choices: [^)]*|default: (?:"[^"]*"|\d\w*))\)/.exec(entry.replace(/\s+/g, " "))?.[1] ?? "";
          const values = notes.match(/default: \S+|"[^"]*"/g) ?? [];
          return flags.flatMap((flag) => [`${flag} ${takes}`, ...values.map((value) => `${flag} ${value}`)]);
        }),
      );
    const checked = [];
    async function lostFrom(command: string[]): Promise<string[]> {
      const [old, present] = (await both([...command, "--help"])).map(({ stdout }) => stdout);
      const kept = [...promisesOf(present), ...commandsOf(present)];
      const promised = [...promisesOf(old), ...commandsOf(old)];
      checked.push(...promised.map((item) => [...command, item].join(" ")));
      const lost = promised
        .filter((item) => !kept.includes(item))
        .map((item) => [...command, item].join(" "))
        .filter((item) => !(item in BREAKS));
      for (const name of commandsOf(old)) if (name !== "help") lost.push(...(await lostFrom([...command, name])));
      return lost;
    }

    expect(await lostFrom([])).toEqual([]);
    expect(checked).toEqual(
      expect.arrayContaining([
        'status -o "wide"',
        "wait --timeout default: 5m",
        "history import --state <",
        "run --write [",
      ]),
    );
  });

  test("every variable that was read is still named in the source", () => {
    const variablesIn = (root: string) =>
      new Set(filesIn(join(root, "lib")).flatMap((file) => read(root, "lib", file).match(/\bROLLCALL_[A-Z_]+/g) ?? []));
    const [old, present] = [released, "."].map(variablesIn);

    expect(old).toContain("ROLLCALL_NO_REGISTRY");
    expect([...old].filter((name) => !present.has(name))).toEqual([]);
  });

  describe("on a dump", () => {
    test.each([
      [0, "status"],
      [0, "status", "gitrepo/platform"],
      [0, "status", "--cluster", "edge-fra-001"],
      [0, "compute"],
      [0, "report", "--out", page],
    ])("exit code %i and the JSON of %s are kept (%#)", async (code, ...args) => {
      const old = await runReleased([...args, ...dump, "-o", "json"]);
      const present = await runNow([...args, ...dump, "-o", "json"]);

      expect([old.code, present.code]).toEqual([code, code]);
      expect(lostFields(JSON.parse(old.stdout), JSON.parse(present.stdout))).toEqual([]);
    });

    test("exit code 1 and the JSON of diff are kept, with a quirk and a stale count", async () => {
      const written = JSON.parse((await runNow(["compute", ...dump, "-o", "json"])).stdout);
      const [cleared, stale] = written.items.filter(({ kind, status }) => kind === "Bundle" && status.resourceKey);
      delete cleared.status.resourceKey;
      stale.status.summary.desiredReady += 1;

      const args = ["diff", "-f", tempFile("stale.json", written), "--now", NOW, "-o", "json"];
      // Quirks now count only when asked for.
      const [old, present] = await Promise.all([runReleased(args), runCli([...args, "--quirks"])]);

      expect([old.code, present.code]).toEqual([1, 1]);
      expect(old.stdout).toContain('"quirk"');
      expect(lostFields(JSON.parse(old.stdout), JSON.parse(present.stdout))).toEqual([]);
    });

    test("status gives each object that was written then the same health and state", async () => {
      const written = tempFile("written.json", (await runReleased(["compute", ...dump, "-o", "json"])).stdout);

      const [old, present] = (await both(["status", "-f", written, "--now", NOW, "-o", "json"])).map(({ stdout }) =>
        JSON.parse(stdout).items.map(({ kind, name, health, state }) => `${kind} ${name}: ${health} ${state}`),
      );

      expect(old.length).toBeGreaterThan(5);
      expect(old.filter((item) => !present.includes(item))).toEqual([]);
    });

    test.each([
      [2, "status", "gitrepo/absent", ...dump],
      [2, "status", "-f", "absent.json"],
      [2, "status", "--no-such-flag"],
      [2, "wait", "deploy/web"],
      [2, "doctor"],
      [2, "history", "export", "--table", "t"],
      [0, "status", ...dump, "--state", newFolder, "--cluster-name", "prod"],
    ])("exit code %i of %s is kept (%#)", async (code, ...args) => {
      // This release first, because the first one made any state folder that it was given.
      expect([(await runNow(args)).code, (await runReleased(args)).code]).toEqual([code, code]);
    });
  });

  describe("queue messages", () => {
    const target = { kind: "GitRepo", namespace: "fleet-default", name: "apps" };
    const change = (i: number) => ({ kind: "Bundle", namespace: "n", name: `b${i}`, resourceVersion: String(i) });

    test.each([
      ["a rebuild", { target, rebuild: true, changed: [] }],
      ["a wake-up", { target: { kind: "ClusterStagedUpdateRun", name: "run" }, rebuild: false, changed: [] }],
      ["many changes", { target, rebuild: false, changed: Array.from({ length: 600 }, (_, i) => change(i)) }],
    ])("%s is sent in the same groups, and read alike by both releases", async (_name, message) => {
      const old = await import(join(released, "lib/engine/message.ts"));
      const [sentThen, sentNow] = [old, messages].map(({ encodeMessage }) => encodeMessage("fleet-status", message));

      expect(sentNow.map(({ group }) => group)).toEqual(sentThen.map(({ group }) => group));
      for (const sent of [sentThen, sentNow]) {
        expect(sent.map(({ body }) => messages.decodeMessage(body))).toMatchObject(
          sent.map(({ body }) => old.decodeMessage(body)),
        );
      }
    });

    test.each(readdirSync(join(released, "functions")))("%s takes that release's sample event", async (name) => {
      const sample = (file: string) => join(released, "functions", name, file);
      const objects = name === "watcher" ? sample("../fleet-status/objects.yaml") : sample("objects.yaml");

      const [old, present] = await both(["invoke", name, "--event", sample("event.json"), "-f", objects, "-o", "json"]);

      expect([old.code, present.code], present.stderr).toEqual([0, 0]);
      // The watcher prints one message a line.
      const parsed = ({ stdout }) =>
        stdout
          .trim()
          .split(/\n(?=\{)/)
          .map((text) => JSON.parse(text));
      expect(lostFields(parsed(old), parsed(present))).toEqual([]);
    });
  });
});
