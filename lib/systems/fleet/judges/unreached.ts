// A Cluster's deployments do not show that a change of Helm values has passed them by. Their Bundles do.
import type { Viewpoint } from "../../../core/judge.ts";
import { pathOf } from "../../../core/objects.ts";
import type { Reader } from "../../../core/reader.ts";
import { type Lag, lagsOf, UNSTAGED } from "../behind.ts";
import { bundleEntry, deploymentEntry, type Reported } from "../entries.ts";
import { BUNDLE, BUNDLE_DEPLOYMENT, LABELS } from "../kinds.ts";
import { indexedList, oncePerReader } from "../once.ts";
import { readTargets, TARGETS_UNREADABLE } from "../read-targets.ts";
import { unparsed } from "../schemas.ts";
import { behindOf } from "../standing.ts";

const UNREADABLE: Lag = { ...UNSTAGED, certainty: "unsure", message: `of its Bundle: ${TARGETS_UNREADABLE}` };

/** What a Bundle tells of its deployments. */
interface Staging {
  /** False if the Bundle is not there, or Fleet has not finished with its latest change. */
  readonly vouchesForLabels: boolean;
  lagOf(cluster: string): Lag | undefined;
}

async function readStaging(reader: Reader, path: string): Promise<Staging> {
  const [namespace = "", name = ""] = path.split("/");
  const [raw] = (await indexedList(reader, BUNDLE, namespace, pathOf)).byKey.get(path) ?? [];
  const bundle = raw && bundleEntry(raw);
  const vouchesForLabels = bundle !== undefined && bundle.generation <= Math.max(1, bundle.observedGeneration);
  if (!bundle || (!bundle.rollout.blocker && !bundle.targeting)) return { vouchesForLabels, lagOf: () => undefined };
  const targeted = (await readTargets(reader, [bundle])).of(bundle.targeting);
  if (targeted === undefined) return { vouchesForLabels, lagOf: () => UNREADABLE };
  const selector = { matchLabels: { [LABELS.bundle]: name, [LABELS.bundleNamespace]: namespace } };
  const all = await reader.list(BUNDLE_DEPLOYMENT, unparsed, { selector, heavy: true });
  const deployments = all.map((deployment) => deploymentEntry(deployment.raw));
  const lags = lagsOf(bundle.rollout, deployments, targeted ?? undefined);
  return { vouchesForLabels, lagOf: (cluster) => lags.get(cluster) };
}

/**
 * The deployments as their Bundles know them. The journal does without: nothing on a deployment says that its Bundle
 * has partitions, so each pass of each Cluster would read all its Bundles, and each Bundle's change would wake them all.
 */
export async function withStaging(
  reader: Reader,
  deployments: readonly Reported[],
  { brief }: Viewpoint,
): Promise<readonly Reported[]> {
  if (brief) return deployments;
  const stagings = new Map<string, Staging>();
  for (const { bundlePath: path } of deployments) {
    if (!stagings.has(path))
      stagings.set(path, await oncePerReader(reader, `staging of ${path}`, () => readStaging(reader, path)));
  }
  return deployments.map((deployment) => {
    const { bundlePath, cluster, trouble } = deployment;
    const { vouchesForLabels, lagOf } = stagings.get(bundlePath) as Staging;
    const lag = lagOf(cluster);
    if (!lag) return vouchesForLabels || trouble ? deployment : { ...deployment, revision: "" };
    const behind = behindOf(lag, trouble);
    const since = behind === trouble ? deployment.since : "";
    return { ...deployment, trouble: behind, since, revision: "", reported: "earlier" };
  });
}
