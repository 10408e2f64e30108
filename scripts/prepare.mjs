// All that the package ships in dist. npm runs this before it packs, and when it installs from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// npm would report success, and leave a link to its deleted clone: https://github.com/npm/cli/issues/3692
// With --install-links it races with itself for the package's folder instead.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error(
    "npm cannot build a global package from a git URL. Pack it first: npm pack git+URL && npm install -g ./kube-rollcall-*.tgz",
  );
  process.exit(1);
}

if (!existsSync("node_modules/esbuild")) await import("./install.mjs");
const { inlined } = await import("./build.mjs");
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"], {
  stdio: ["ignore", 2, 2],
});

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join(
    "\n\n",
  );
}

const folders = new Set(inlined.flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
writeFileSync(
  "dist/THIRD-PARTY-LICENSES.txt",
  [...folders]
    .sort()
    .map(notice)
    .join(`\n${"-".repeat(80)}\n\n`),
);
