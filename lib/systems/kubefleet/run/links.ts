// The children of a run. Events reach unfinished runs only, and only when they change something that a run reads.
import { byReference, type Child, type Link, oneKey } from "../../../core/links.ts";
import { type KubeObject, type Name, pathOf } from "../../../core/objects.ts";
import { isTrue } from "../conditions.ts";
import { MEMBER_CLUSTER, type Scope } from "../kinds.ts";
import { bindingSchema } from "../schemas.ts";
import { OF_PLACEMENT } from "../snapshots.ts";
import { hasArrived } from "./binding.ts";
import { isApproved, isFinal, isInitialized, placementOf, statusOf } from "./progress.ts";
import { type Run, runSchema } from "./schema.ts";

function isOpen(run: Run): boolean {
  return !isFinal(run) && !run.metadata.deletionTimestamp;
}

function isNew(run: Run): boolean {
  return isOpen(run) && !isInitialized(run);
}

function hasClusters(run: Run): boolean {
  return isNew(run) || (isOpen(run) && run.status.stagesStatus.some(({ clusters }) => clusters.length > 0));
}

function tasksOf({ status }: Run): Run["status"]["stagesStatus"][number]["beforeStageTaskStatus"] {
  return status.stagesStatus.flatMap((stage) => [...stage.beforeStageTaskStatus, ...stage.afterStageTaskStatus]);
}

function hasAsked(run: Run): boolean {
  return (
    isOpen(run) && tasksOf(run).some((task) => statusOf(task, "ApprovalRequestCreated") === "True" && !isApproved(task))
  );
}

/** A large run is parsed once for all its links. */
const parsedRuns = new WeakMap<KubeObject, Run | undefined>();

/** What `of` gives for a run for which `applies` holds, and nothing for any other. */
function whenRun<T>(applies: (run: Run) => boolean, of: (run: Run) => readonly T[]): (raw: KubeObject) => readonly T[] {
  return (raw) => {
    if (!parsedRuns.has(raw)) {
      const { data } = runSchema.safeParse(raw);
      parsedRuns.set(raw, data && { ...data, raw });
    }
    const run = parsedRuns.get(raw);
    return run && applies(run) ? of(run) : [];
  };
}

function named(applies: (run: Run) => boolean, namesIn: (run: Run) => readonly string[]): Link {
  const namesOf = (run: Run): Name[] =>
    namesIn(run).flatMap((name) => (name ? { namespace: run.metadata.namespace, name } : []));
  return byReference(whenRun(applies, namesOf));
}

/** The children of the run's placement. */
function viaPlacement(applies: (run: Run) => boolean): Link {
  const parentKeys = whenRun(applies, (run) => [pathOf(placementOf(run))]);
  return { childKeys: OF_PLACEMENT.childKeys, parentKeys, readsBodyOf: "parent" };
}

/** A binding passes through several conditions on its way to Available, and a run reads only the first and the last. */
function bindingState(raw: KubeObject): string {
  const { uid, generation, deletionTimestamp, resourceVersion } = raw.metadata;
  const { data } = bindingSchema.safeParse(raw);
  const binding = data && { ...data, raw };
  const progress = binding ? [isTrue(binding, "RolloutStarted"), hasArrived(binding)] : resourceVersion;
  return [uid, generation, deletionTimestamp, progress].join();
}

const MEMBERS: Child = {
  kind: MEMBER_CLUSTER,
  link: { childKeys: oneKey, parentKeys: whenRun(isOpen, oneKey), readsBodyOf: "parent" },
  // Heartbeats rewrite a MemberCluster's status every few seconds. Only its labels matter.
  digest: ({ metadata }) => metadata.labels ?? {},
  isExpected: hasClusters,
};

/**
 * The rules would reject a run for lack of any of these, which in a dump proves nothing. Override snapshots are not
 * among them: they are read once, and a run never waits for one.
 */
export function runChildren(scope: Scope): Child[] {
  const ofPlacement = viaPlacement(isOpen);
  const scoped = (child: Child): Child => ({ ...child, optional: scope.namespaced });
  return [
    scoped({
      kind: scope.placement,
      link: named(isOpen, ({ spec }) => [spec.placementName]),
      digest: ({ metadata }) => [metadata.uid, metadata.generation].join(),
      isExpected: isOpen,
    }),
    scoped({ kind: scope.policySnapshot, link: ofPlacement, isExpected: isOpen }),
    scoped({ kind: scope.binding, link: ofPlacement, full: true, digest: bindingState, isExpected: hasClusters }),
    MEMBERS,
    scoped({
      kind: scope.strategy,
      link: named(isNew, ({ spec }) => [spec.stagedRolloutStrategyName]),
      isExpected: isNew,
    }),
    scoped({
      kind: scope.resourceSnapshot,
      link: viaPlacement(isNew),
      isExpected: (run: Run) => isNew(run) && run.spec.resourceSnapshotIndex !== "",
    }),
    scoped({
      kind: scope.request,
      link: named(isOpen, (run) => tasksOf(run).map((task) => task.approvalRequestName)),
      isExpected: hasAsked,
    }),
  ];
}
