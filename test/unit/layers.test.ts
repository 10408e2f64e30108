import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "../../lib/core/values.ts";
import { watchesOf } from "../../lib/core/watches.ts";
import { createSystems } from "../../lib/systems/index.ts";

/** A folder of lib/ imports only from itself and from the rows above it. */
const LAYERS = [
  ["core"],
  ["systems", "engine"],
  ["adapters"],
  ["offline", "process", "lambda"],
  ["views"],
  ["sandbox"],
  ["cli", "index.ts"],
];
/** What wires or exports a single system, and the one adapter that serves one. */
const MAY_NAME_A_SYSTEM = /^(systems\/(index|commands)\.ts|index\.ts|sandbox\/demo\/|adapters\/registry\/)/;
/** The packages that do no I/O, and that rules and the engine may therefore use. */
const PURE =
  /^(zod|semver|didyoumean2|lru-cache|p-limit|parse-duration|pretty-ms|node:(util|zlib|crypto|events|timers))\b/;

const files = readdirSync("lib", { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
const imports = files.flatMap((file) =>
  [...readFileSync(join("lib", file), "utf8").matchAll(/(?:\bfrom |\bimport[ (])"([^"\s]+)"/g)].map(([, to = ""]) => ({
    file,
    to: to.startsWith(".") ? relative("lib", join("lib", dirname(file), to)) : to,
    isPackage: !to.startsWith("."),
  })),
);
const inLib = imports.filter(({ to, isPackage }) => !isPackage && !to.startsWith(".."));
const folderOf = (file: string, depth = 0) => file.split("/")[depth] ?? "";
const isBuiltIn = (group: string) => !group.includes(".") || group.endsWith(".k8s.io");
const rowOf = (file: string) => LAYERS.findIndex((row) => row.includes(folderOf(file)));

test("every folder has its layer", () => {
  expect([...new Set(inLib.flatMap(({ file, to }) => [folderOf(file), folderOf(to)]))].sort()).toEqual(
    LAYERS.flat().sort(),
  );
});

test("imports run one way", () => {
  expect(inLib.filter(({ file, to }) => folderOf(file) !== folderOf(to) && rowOf(to) >= rowOf(file))).toEqual([]);
});

test("no import runs in a circle, not even that of a type", () => {
  const targets = groupBy(inLib, ({ file }) => file);
  const done = new Set<string>();
  const cycles: string[] = [];
  function visit(file: string, path: string[]) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" → "));
    if (path.includes(file) || done.has(file)) return;
    for (const { to } of targets.get(file) ?? []) visit(to, [...path, file]);
    done.add(file);
  }
  for (const file of files) visit(file, []);

  expect(cycles).toEqual([]);
});

test("each host creates the systems in one place", () => {
  const callers = files.filter((file) => /(?<!function )createSystems\(/.test(readFileSync(join("lib", file), "utf8")));
  expect(callers.sort()).toEqual([
    "cli/wiring/services.ts",
    "index.ts",
    "sandbox/demo/index.ts",
    "views/wait/index.ts",
  ]);
});

test("no system knows another", () => {
  const between = inLib.filter(({ file, to }) => /^systems\/.+\//.test(file) && folderOf(to) === "systems");
  expect(between.filter(({ file, to }) => folderOf(file, 1) !== folderOf(to, 1))).toEqual([]);
});

test("rules and the engine use no I/O library", () => {
  const packages = imports.filter(({ file, isPackage }) => isPackage && /^(core|systems|engine)\//.test(file));
  expect(packages.filter(({ to }) => !PURE.test(to))).toEqual([]);
});

test("nothing else imports from a single system's folder", () => {
  const into = inLib.filter(({ file, to }) => /^systems\/.+\//.test(to) && !/^systems\/.+\//.test(file));
  expect(into.filter(({ file }) => !MAY_NAME_A_SYSTEM.test(file))).toEqual([]);
});

test("no generic code names a system's kind or API group", () => {
  const kinds = createSystems().flatMap(({ parts }) => watchesOf(parts).map(({ kind }) => kind));
  const words = new Set(kinds.filter(({ group }) => !isBuiltIn(group)).flatMap(({ kind, group }) => [kind, group]));
  const generic = files.filter((file) => !file.startsWith("systems/") && !MAY_NAME_A_SYSTEM.test(file));
  const named = generic.flatMap((file) => {
    // A CRD's `scope: "Cluster"` names no kind.
    const literals = readFileSync(join("lib", file), "utf8").matchAll(/(?<!scope: )"([\w.-]+)(?:\/\w+)?"/g);
    return [...literals].filter(([, word]) => words.has(word)).map(([literal]) => `${file}: ${literal}`);
  });
  expect(named).toEqual([]);
});

test("test/unit mirrors lib", () => {
  const folders = readdirSync("test/unit", { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  const paths = folders.map(({ parentPath, name }) => relative("test/unit", join(parentPath, name)));
  expect(paths.filter((path) => !existsSync(join("lib", path)) && !existsSync(path))).toEqual([]);
});
