import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

/** A folder of lib/ imports only from itself and from the rows above it. */
const LAYERS = [
  ["core"],
  ["systems", "engine", "files"],
  ["kube", "aws", "history", "rules"],
  ["local", "lambda"],
  ["inspect", "wait"],
  ["report", "doctor"],
  ["demo"],
  ["cli", "index.ts"],
];
/** The packages that do no I/O, and that rules and the engine may therefore use. */
const PURE = /^(zod|semver|didyoumean2|lru-cache|p-limit|parse-duration|node:(util|zlib|crypto|events|timers))\b/;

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
const rowOf = (file: string) => LAYERS.findIndex((row) => row.includes(folderOf(file)));

test("every folder has its layer", () => {
  expect([...new Set(inLib.flatMap(({ file, to }) => [folderOf(file), folderOf(to)]))].sort()).toEqual(
    LAYERS.flat().sort(),
  );
});

test("imports run one way", () => {
  expect(inLib.filter(({ file, to }) => folderOf(file) !== folderOf(to) && rowOf(to) >= rowOf(file))).toEqual([]);
});

test("no system knows another", () => {
  const between = inLib.filter(({ file, to }) => /^systems\/.+\//.test(file) && folderOf(to) === "systems");
  expect(between.filter(({ file, to }) => folderOf(file, 1) !== folderOf(to, 1))).toEqual([]);
});

test("rules and the engine use no I/O library", () => {
  const packages = imports.filter(({ file, isPackage }) => isPackage && /^(core|systems|engine)\//.test(file));
  expect(packages.filter(({ to }) => !PURE.test(to))).toEqual([]);
});
