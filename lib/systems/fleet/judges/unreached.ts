// A Cluster's deployments do not show that a change of Helm values has passed them by. Their Bundles do.
import type { Viewpoint } from "../../../core/judge.ts";
import { pathOf } from "../../../core/objects.ts";
import type { Reader } from "../../../core/reader.ts";
import { type Lag, lagsOf, UNSTAGED } from "../behind.ts";
import { bundleEntry, deploymentEntry, type Reported } from "../entries.ts";
import { BUNDLE, BUNDLE_DEPLOYMENT, LABELS } from "../kinds.ts";
import { indexedList } from "../once.ts";
import { readTargets, TARGETS_UNREADABLE } from "../read-targets.ts";
import { unparsed } from "../schemas.ts";
import { behindOf } from "../standing.ts";

const UNPROVEN: Lag = {
  ...UNSTAGED,
  certainty: "unsure",
  message: "its Bundle was not found, so its commit label proves nothing",
};
const UNOBSERVED: Lag = { ...UNSTAGED, message: "Fleet has not finished with the latest change of its Bundle" };

/** Gives the lag of each of one Bundle's clusters. */
async function readLags(reader: Reader, path: string): Promise<(cluster: string) => Lag | undefined> {
  const [namespace = "", name = ""] = path.split("/");
  const [raw] = (await indexedList(reader, BUNDLE, namespace, pathOf)).byKey.get(path) ?? [];
  if (!raw) return () => UNPROVEN;
  const bundle = bundleEntry(raw);
  if (bundle.generation > Math.max(1, bundle.observedGeneration)) return () => UNOBSERVED;
  if (!bundle.rollout.blocker && !bundle.targeting) return () => undefined;
  const targeted = (await readTargets(reader, [bundle])).of(bundle.targeting);
  if (targeted === undefined) return () => ({ ...UNPROVEN, message: `of its Bundle: ${TARGETS_UNREADABLE}` });
  const selector = { matchLabels: { [LABELS.bundle]: name, [LABELS.bundleNamespace]: namespace } };
  const all = await reader.list(BUNDLE_DEPLOYMENT, unparsed, { selector, heavy: true });
  const deployments = all.map((deployment) => deploymentEntry(deployment.raw));
  const lags = lagsOf(bundle.rollout, deployments, targeted ?? undefined);
  return (cluster) => lags.get(cluster);
}

/** The deployments without the commit labels that their Bundles do not bear out, if the viewpoint asks for that. */
export async function withProvenRevisions(
  reader: Reader,
  deployments: readonly Reported[],
  { provesRevisions }: Viewpoint,
): Promise<readonly Reported[]> {
  if (!provesRevisions) return deployments;
  const paths = [...new Set(deployments.flatMap(({ bundlePath, revision }) => (revision ? bundlePath : [])))];
  const lags = new Map(await Promise.all(paths.map(async (path) => [path, await readLags(reader, path)] as const)));
  return deployments.map((deployment) => {
    const lag = lags.get(deployment.bundlePath)?.(deployment.cluster);
    if (!lag) return deployment;
    return { ...deployment, trouble: behindOf(lag, deployment.trouble), since: "", revision: "", reported: "earlier" };
  });
}
