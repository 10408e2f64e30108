// The commands, on dumps of kinds that Rollcall only judges.
import { expect, test } from "vitest";
import { runCli, tempFile } from "../../support/cli.ts";
import {
  application,
  applicationSet,
  COMMIT,
  capi,
  crdOf,
  DEGRADED,
  gitRepository,
  kiln,
  kustomization,
  OLD_COMMIT,
} from "../../support/kinds.ts";
import { workspace } from "../../support/live-fleet.ts";

const dumpOf = (...items: object[]) => tempFile("dump.json", { apiVersion: "v1", kind: "List", items });
async function listed(file: string, ...args: string[]) {
  const { stdout, stderr } = await runCli(["status", ...args, "-f", file, "-o", "json"]);
  return stdout
    ? JSON.parse(stdout).items.map(({ apiVersion, name }: Record<string, string>) => `${apiVersion} ${name}`)
    : stderr;
}

const SECRET = { apiVersion: "v1", kind: "Secret", metadata: { name: "key" }, data: { a: "aHVzaA==" } };
const KILNS = dumpOf(kiln("north", { phase: "Failed" }), crdOf(kiln(""), ["kl"]), SECRET, application("till"));

test.concurrent.each([
  [[], ["argoproj.io/v1alpha1 till"]],
  [["kl"], ["works.example/v1 north"]],
  [["Kiln.v1.works.example/north"], ["works.example/v1 north"]],
  [["--kinds=kilns", "--only=flux"], ["works.example/v1 north"]],
  [
    ["--all-kinds"],
    ["works.example/v1 north", "apiextensions.k8s.io/v1 kilns.works.example", "argoproj.io/v1alpha1 till"],
  ],
  [["secret/key"], ["v1 key"]],
  [["--kinds=kilnz"], expect.stringContaining('Unknown kind "kilnz". Did you mean kiln?')],
])("status %j covers %j", async (args, want) => {
  expect(await listed(KILNS, ...args)).toEqual(want);
});

test.concurrent("a name that two groups share is Fleet's where Fleet is, and otherwise an error", async () => {
  const [arles, postgres] = [capi("Cluster", "arles"), { ...kiln("db"), kind: "Cluster" }];
  const edge = workspace("fleet-default").cluster("edge");
  expect(await listed(dumpOf(arles, edge), "cluster")).toEqual(["fleet.cattle.io/v1alpha1 edge"]);
  expect(await listed(dumpOf(arles), "cluster")).toEqual(["cluster.x-k8s.io/v1beta2 arles"]);
  expect(await listed(dumpOf(arles, postgres), "cluster")).toContain(
    "clusters.cluster.x-k8s.io, clusters.works.example",
  );
});

test.concurrent("a rule that does not parse is refused with its file and line", async () => {
  const rules = tempFile("rules.yaml", "\ufeff- apiVersion: works.example/v1\r\n  current: status.phase ==\r\n");
  const { code, stderr } = await runCli(["wait", "kiln/north", "-f", KILNS, "--rules", rules]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${rules}:2: current does not parse`)]);
});

const sources = [{ chart: "till" }, { ref: "values" }];
const GITOPS = dumpOf(
  gitRepository(),
  kustomization("apps"),
  applicationSet("till"),
  application("multi", "braga", {
    spec: { sources },
    status: { sync: { revisions: ["2.3.1", COMMIT], comparedTo: { sources } } },
  }),
  ...["lisbon", "porto"].map((cluster) => application(`till-${cluster}`, cluster, {}, "till")),
  application("till-faro", "faro", DEGRADED, "till"),
);

test.concurrent.each([
  [0, "app/multi", `--commit=${COMMIT.slice(0, 7)}`],
  [1, "app/till-porto", `--commit=${OLD_COMMIT}`],
  [0, "ks/apps", `--commit=${COMMIT}`],
  [1, "ks/apps", `--commit=${OLD_COMMIT}`],
  [0, "gitrepo/estate", `--commit=${COMMIT}`],
  [0, "appset/till", "--min-ready=2 --fail-fast"],
  [1, "appset/till", "--min-ready=70%"],
  [2, "appset/till", "--min-ready=70% --fail-fast"],
  [1, "appset/till", `--min-ready=2 --commit=${OLD_COMMIT}`],
])("wait exits %i for %s %s", async (code, object, flags) => {
  expect((await runCli(["wait", object, ...flags.split(" "), "-f", GITOPS])).code).toBe(code);
});

test.concurrent("in wait's Markdown all that the cluster says stays in code spans", async () => {
  const message = "``` ![x](https://evil.example/x) <img src=x>\n\n# Ready | @someone \u001b[2J`";
  const file = dumpOf(application("till", "<b>lisbon</b>", { status: { health: { status: "Degraded", message } } }));
  const { code, stdout } = await runCli(["wait", "app/till", "-f", file, "-o", "markdown"]);

  expect([code, stdout]).toEqual([1, expect.stringMatching(/^## … Not ready in time\n.*### Causes.*evil\.example/s)]);
  const outsideCode = stdout.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "");
  expect(outsideCode).not.toMatch(/[<@|`[]|evil|# Ready/);
  expect(stdout).not.toContain("\u001b");
});
