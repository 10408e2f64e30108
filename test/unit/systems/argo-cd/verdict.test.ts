import { expect, test } from "vitest";
import { status } from "../../../../lib/index.ts";
import { application, applicationSet, COMMIT, DEGRADED, OLD_COMMIT, saying } from "../../../support/kinds.ts";
import { expectVerdict, itemOf } from "../../../support/verdicts.ts";

const app = (changes: object) => application("till", "lisbon", changes);
const failedSync = (revision: string, resource: object) => ({
  phase: "Failed",
  syncResult: { revision, resources: [{ kind: "Job", name: "smoke", message: "it ended badly", ...resource }] },
});
const HOOK = { hookType: "PostSync", hookPhase: "Failed" };
const hydrated = (targetBranch: string) => ({
  source: null,
  sourceHydrator: {
    drySource: { repoURL: "https://git.example/shop.git" },
    syncSource: { path: "till", targetBranch },
  },
});

test.each([
  ["ready/Healthy", COMMIT, app({ status: { conditions: [{ type: "SyncWarning" }] } })],
  ["ready/Healthy", COMMIT, app({ spec: { source: { directory: { recurse: false } } } })],
  ["ready/Healthy", COMMIT, app({ spec: hydrated("main") })],
  ["ready/Healthy", COMMIT, app({ status: { operationState: failedSync(OLD_COMMIT, HOOK) } })],
  [
    "waiting/Suspended",
    "skip-reconcile",
    app({ ...DEGRADED, metadata: { annotations: { "argocd.argoproj.io/skip-reconcile": "true" } } }),
  ],
  [
    "failed/ComparisonError",
    "no such path",
    app({ operation: {}, status: { conditions: [{ type: "ComparisonError", message: "no such path" }] } }),
  ],
  [
    "failed/HydrationFailed",
    "no push",
    app({ status: { sourceHydrator: { currentOperation: { phase: "Failed", message: "no push" } } } }),
  ],
  ["waiting/Syncing", "asked for", app({ ...DEGRADED, operation: { sync: {} } })],
  ["failed/HookFailed", "it ended badly", app({ status: { operationState: failedSync(COMMIT, HOOK) } })],
  [
    "failed/SyncFailed",
    "Job smoke",
    app({ status: { sync: { status: "OutOfSync" }, operationState: failedSync(COMMIT, { status: "SyncFailed" }) } }),
  ],
  ["failed/Degraded", "3.0 and later", app(DEGRADED)],
  ["unknown/Unknown", "sync status is Unknown", app({ status: { sync: { status: "Unknown" } } })],
  ["waiting/NotCompared", "destination", app({ spec: { destination: { name: "porto" } } })],
  ["waiting/NotCompared", "source", app({ spec: hydrated("prod") })],
  ["waiting/NotCompared", "source", app({ spec: { sources: [{ repoURL: "https://charts.example" }] } })],
  [
    "drifted/Drifted",
    "Secret till",
    app({
      status: { sync: { status: "OutOfSync" }, resources: [{ kind: "Secret", name: "till", status: "OutOfSync" }] },
    }),
  ],
  [
    "waiting/OutOfSync",
    "has not deployed",
    app({ status: { sync: { status: "OutOfSync", revision: "a".repeat(40) } } }),
  ],
  ["waiting/Missing", "Missing", app({ status: { health: { status: "Missing" } } })],
  [
    "failed/ErrorOccurred",
    "no such generator",
    applicationSet("till", saying("ErrorOccurred=True: no such generator")),
  ],
  ["waiting/NoApplications", "generated no", applicationSet("till")],
  [
    "unknown/Unknown",
    "hold no Application",
    applicationSet("till", { status: { resources: [{ name: "till-faro" }] } }),
  ],
])("%s: %s", expectVerdict);

const SET = [
  applicationSet("till"),
  application("till-lisbon", "lisbon", {}, "till"),
  ...["porto", "faro"].map((cluster) => application(`till-${cluster}`, cluster, DEGRADED, "till")),
  application("kiosk", "braga", { operation: {} }, "kiosk"),
];

test("an ApplicationSet tells its own Applications' cause once, across clusters", async () => {
  expect(await itemOf(SET)).toMatchObject({
    health: "failed",
    counts: { clusters: 3, clustersReady: 1, applicationsFailed: 2 },
    causes: [{ subject: "2 clusters", members: ["faro", "porto"] }],
  });
  const { causes } = await status(SET);
  expect(causes.map(({ state, clusters }) => [state, clusters])).toEqual([
    ["Degraded", ["faro", "porto"]],
    ["Syncing", ["braga"]],
  ]);
  expect(await itemOf(SET, { cluster: "lisbon" })).toMatchObject({ health: "ready" });
});

test("where its Applications share a cluster, they are named", async () => {
  const { causes, counts } = await itemOf([SET[0], SET[1], application("scales", "lisbon", DEGRADED, "till")]);
  expect([causes[0].subject, counts.clusters]).toEqual(["Application scales", 1]);
});

test("a rule for Applications counts in their set too", async () => {
  const rules = "- {apiVersion: argoproj.io/v1alpha1, kind: Application, current: status.sync.status == 'Synced'}";
  expect(await itemOf(SET, { rules })).toMatchObject({ health: "ready", revision: COMMIT });
});
