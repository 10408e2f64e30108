// What Rollcall may change, written down apart from the code that does it.
import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../support/sandbox.ts";
import { nameOf, type World } from "../world.ts";

interface Owned {
  readonly status?: string[] | "all";
  readonly condition?: string;
  readonly spec?: string[];
  readonly finalizer?: string;
  readonly creates?: boolean;
  deletes?(object: Json): boolean;
}

const rollup = (...fields: string[]): Owned => ({ status: ["summary", "display", ...fields], condition: "Ready" });
const source = rollup(
  "readyClusters",
  "desiredReadyClusters",
  "resources",
  "resourceCounts",
  "perClusterResourceCounts",
);
const gate: Owned = { condition: "RolloutSettled" };

const IN_BOTH_SCOPES: Record<string, Owned> = {
  StagedUpdateRun: {
    status: "all",
    finalizer: "kubernetes-fleet.io/stagedupdaterun-finalizer",
    deletes: ({ metadata }) => Boolean(metadata.deletionTimestamp),
  },
  ApprovalRequest: { condition: "ApprovalAccepted", creates: true, deletes: () => true },
  ResourceBinding: {
    spec: [
      "state",
      "resourceSnapshotName",
      "clusterResourceOverrideSnapshots",
      "resourceOverrideSnapshots",
      "applyStrategy",
    ],
    condition: "RolloutStarted",
    deletes: ({ spec }) => spec.state === "Unscheduled",
  },
  ResourcePlacement: { status: "all" },
};

const OWNED: Record<string, Owned> = {
  Bundle: rollup("resourceKey"),
  GitRepo: source,
  HelmOp: source,
  Cluster: rollup("resourceCounts", "readyGitRepos", "desiredReadyGitRepos", "readyHelmOps", "desiredReadyHelmOps"),
  ClusterGroup: rollup("resourceCounts", "clusterCount", "nonReadyClusterCount", "nonReadyClusters"),
  HostedControlPlane: { status: ["controlPlaneVersion"] },
  HostedCluster: { status: ["controlPlaneVersion"] },
  Deployment: gate,
  StatefulSet: gate,
  DaemonSet: gate,
  Work: { deletes: () => true },
  ...IN_BOTH_SCOPES,
  ...Object.fromEntries(Object.entries(IN_BOTH_SCOPES).map(([kind, owned]) => [`Cluster${kind}`, owned])),
};

/** All of it is Rollcall's. */
const MIRROR = "ClusterResourcePlacementStatus";

function without(fields: Json, names: string[] = []): Json {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([name]) => !names.includes(name)));
}

function foreignPart({ metadata, spec, status, ...rest }: Json, owned: Owned): Json {
  const conditions = status?.conditions?.filter(({ type }: Json) => type !== owned.condition) ?? [];
  return {
    ...rest,
    metadata: without(metadata, ["resourceVersion", "generation", "managedFields", "finalizers"]),
    finalizers: metadata.finalizers?.filter((name: string) => name !== owned.finalizer) ?? [],
    spec: without(spec, owned.spec),
    status: owned.status !== "all" && without({ ...status, conditions }, owned.status),
  };
}

function isAllowed(before: Json, after: Json): boolean {
  const { kind } = before ?? after;
  const owned = OWNED[kind] ?? {};
  if (kind === MIRROR) return after !== undefined;
  if (!before) return owned.creates === true;
  if (!after) return owned.deletes?.(before) === true;
  return isDeepStrictEqual(foreignPart(before, owned), foreignPart(after, owned));
}

export function checkWrites(world: World, observing: boolean): void {
  world.on("commit", ({ before, after, writer }) => {
    if (!writer) return;
    world.count("write");
    const name = nameOf(before ?? after);
    if (observing) world.violate("observing", `${name} was written to`);
    // A restore hands versions out again, and the server ignores the uid in a patch of a custom resource's status.
    const isGuarded = !world.counts.restore || before?.apiVersion === "apps/v1";
    if (before && isGuarded && !writer.hasSeen(before))
      world.violate("guarded writes", `${name} was not as ${writer.name} had read it`);
    if (!isAllowed(before, after)) world.violate("owned fields", `a write to ${name} changed what belongs to others`);
    if (before === after) world.violate("real changes", `a write to ${name} changed nothing`);
  });
  world.on("report", ({ event, message }) => {
    if (event === "malformed-message") world.violate("messages", message);
    if (event !== "yielded") return;
    world.count("yield");
    if (!world.counts.rival && !world.counts.restore) world.violate("yielding", `nobody else writes, yet ${message}`);
  });
}
