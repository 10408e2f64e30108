// Events reach unfinished runs only, and only when they change something that a run reads.
import { type Kind, type KubeObject, type Name, pathOf, refTo } from "../../../core/objects.ts";
import type { Seen } from "../../../core/schema.ts";
import type { Event, Index, Route, Watch } from "../../../core/system.ts";
import { sameValue, sortBy } from "../../../core/values.ts";
import { isTrue } from "../conditions.ts";
import { KEY, MEMBER_CLUSTER, SCOPES, type Scope } from "../kinds.ts";
import { bindingSchema } from "../schemas.ts";
import { hasArrived } from "./binding.ts";
import { isFinal, isInitialized } from "./progress.ts";
import { runSchema } from "./schema.ts";

interface RunEntry {
  /** As `pathOf` gives it. */
  readonly placement: string;
  readonly strategy: string;
  readonly initialized: boolean;
  readonly requests: readonly string[];
}

/** What a run reads of another object: whose it is, and values that differ whenever the run's verdict might. */
interface Digest {
  readonly placement?: string | undefined;
  readonly state?: unknown;
}

function parsed<T extends object>(data: T | undefined, raw: KubeObject): Seen<T> | undefined {
  return data && { ...data, raw };
}

function runWatch(scope: Scope): Watch<RunEntry> {
  return {
    kind: scope.run,
    full: true,
    optional: scope.namespaced,
    remember(object) {
      const run = parsed(runSchema.safeParse(object).data, object);
      if (!run || isFinal(run) || run.metadata.deletionTimestamp) return undefined;
      const tasks = run.status.stagesStatus.flatMap((stage) => [
        ...stage.beforeStageTaskStatus,
        ...stage.afterStageTaskStatus,
      ]);
      return {
        placement: pathOf({ namespace: run.metadata.namespace, name: run.spec.placementName }),
        strategy: run.spec.stagedRolloutStrategyName,
        initialized: isInitialized(run),
        requests: tasks.map((task) => task.approvalRequestName).filter(Boolean),
      };
    },
    lookupKey: (entry) => entry.placement,
  };
}

function parentOf({ metadata }: KubeObject): string | undefined {
  return metadata.labels?.[KEY.placement];
}

/** A binding passes through several conditions on its way to Available, and a run reads only the first and the last. */
function bindingState(object: KubeObject): string {
  const { uid, generation, deletionTimestamp, resourceVersion } = object.metadata;
  const binding = parsed(bindingSchema.safeParse(object).data, object);
  const progress = binding ? [isTrue(binding, "RolloutStarted"), hasArrived(binding)] : resourceVersion;
  return [uid, generation, deletionTimestamp, progress].join();
}

function isNews({ type, previous }: Event<Digest>, digest: Digest): boolean {
  return type !== "MODIFIED" || digest.state === undefined || !sameValue(previous, digest);
}

function scopeWatches(scope: Scope, runs: Watch<RunEntry>): Watch[] {
  const optional = scope.namespaced;
  const toRun = (run: Name): Route => refTo(scope.run, run);

  /** For a kind that belongs to a placement. Without a `state` in the digest, every event counts. */
  const viaPlacement = (
    kind: Kind,
    digestOf: (object: KubeObject) => Digest,
    concerns: (run: RunEntry) => boolean = () => true,
  ): Watch<Digest> => ({
    kind,
    optional,
    remember: digestOf,
    route(event, index) {
      const digest = digestOf(event.object);
      if (!isNews(event, digest)) return [];
      const { namespace } = event.object.metadata;
      return [...new Set([digest.placement, event.previous?.placement])]
        .flatMap((name) => (name ? [...index.find(runs, pathOf({ namespace, name }))] : []))
        .filter(({ entry }) => concerns(entry))
        .map(toRun);
    },
  });

  /** For a kind that runs refer to by name. */
  const viaName = (kind: Kind, refersTo: (run: RunEntry, name: string) => boolean): Watch => ({
    kind,
    optional,
    route: ({ object: { metadata } }, index) =>
      [...index.list(runs, metadata.namespace)].filter(({ entry }) => refersTo(entry, metadata.name)).map(toRun),
  });

  const child = (object: KubeObject): Digest => ({ placement: parentOf(object) });
  return [
    viaPlacement(scope.placement, ({ metadata }) => ({
      placement: metadata.name,
      state: [metadata.uid, metadata.generation].join(),
    })),
    viaPlacement(scope.policySnapshot, child),
    viaPlacement(scope.resourceSnapshot, child, (run) => !run.initialized),
    { ...viaPlacement(scope.binding, (object) => ({ ...child(object), state: bindingState(object) })), full: true },
    viaName(scope.strategy, (run, name) => !run.initialized && run.strategy === name),
    viaName(scope.request, (run, name) => run.requests.includes(name)),
    runs,
  ];
}

/** Heartbeats rewrite a MemberCluster's status every few seconds. Only its labels matter. */
function memberWatch(runWatches: readonly Watch<RunEntry>[]): Watch<Digest> {
  const digestOf = ({ metadata }: KubeObject): Digest => ({
    state: JSON.stringify(sortBy(Object.entries(metadata.labels ?? {}), ([key]) => key)),
  });
  const unfinished = (index: Index): Route[] =>
    runWatches.flatMap((runs) => [...index.list(runs)].map((run) => refTo(runs.kind, run)));
  return {
    kind: MEMBER_CLUSTER,
    remember: digestOf,
    route: (event, index) => (isNews(event, digestOf(event.object)) ? unfinished(index) : []),
  };
}

/** Override snapshots are not watched: they are read once, and a run never waits for one. */
export function runWatches(): Watch[] {
  const scoped = SCOPES.map((scope) => ({ scope, runs: runWatch(scope) }));
  return [
    memberWatch(scoped.map(({ runs }) => runs)),
    ...scoped.flatMap(({ scope, runs }) => scopeWatches(scope, runs)),
  ];
}
