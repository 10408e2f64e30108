// The verdict of a Cluster: its agent, and every deployment in its namespace.
import { worstFirst } from "../../../core/health.ts";
import { isInView, type JudgeRules, judge, type Viewpoint } from "../../../core/judge.ts";
import { pathOf } from "../../../core/objects.ts";
import { sortBy } from "../../../core/values.ts";
import { type Cause, type Delivery, type Standing, tally } from "../../../core/verdict.ts";
import { nextSilence } from "../check-ins.ts";
import { type ClusterEntry, clusterEntry, type Reported } from "../entries.ts";
import { deploymentsIn } from "../gather.ts";
import { BUNDLE } from "../kinds.ts";
import { unparsed } from "../schemas.ts";
import {
  causesOf,
  DELETION,
  deliveryOf,
  overall,
  readyOf,
  type Site,
  siteOf,
  standingOf,
  unready,
} from "./deliveries.ts";
import { withStaging } from "./unreached.ts";

const NEVER_SEEN: Cause = {
  health: "waiting",
  subject: "agent",
  state: "WaitCheckIn",
  message: "its agent has never checked in",
};

export interface JudgedCluster {
  readonly site: Site;
  readonly standing: Standing & { readonly message: string };
  readonly own: readonly Cause[];
  readonly deliveries: readonly Delivery[];
}

/** A dump of one GitRepo has every Cluster, but not all of their deployments. */
function missingFromFiles({ counted }: ClusterEntry, { length }: readonly Reported[], { lacks }: Viewpoint): Cause[] {
  if (!lacks || length >= counted) return [];
  const message = `the files hold ${length} of the ${counted} BundleDeployments that its status counts`;
  return [{ health: "unknown", subject: "files", state: "Unknown", message }];
}

/** Undefined if it is not the viewpoint's cluster. */
export function judgeCluster(
  cluster: ClusterEntry,
  deployments: readonly Reported[],
  viewpoint: Viewpoint,
): JudgedCluster | undefined {
  const site = siteOf(pathOf(cluster), cluster.lastSeen, cluster, viewpoint);
  if (!isInView(viewpoint, site.cluster, site.displayName)) return undefined;
  const own = [
    ...(cluster.deleting ? [DELETION] : []),
    ...cluster.failures,
    ...(site.silence ? [{ ...site.silence, subject: "agent" }] : []),
    ...(cluster.lastSeen ? [] : [NEVER_SEEN]),
    ...missingFromFiles(cluster, deployments, viewpoint),
  ];
  const deliveries = (viewpoint.brief ? deployments : sortBy(deployments, ({ name }) => name)).map((deployment) =>
    deliveryOf(site, standingOf(site, deployment), deployment.bundlePath, deployment),
  );
  const standing = overall(own, deliveries, readyOf(deliveries, "bundle"));
  // As in Fleet's own display, this state hides those of the deployments.
  return {
    site,
    own,
    deliveries,
    standing: own[0] === NEVER_SEEN ? { ...standing, state: NEVER_SEEN.state } : standing,
  };
}

export const clusterJudge: JudgeRules = judge({
  schema: unparsed,
  async gather({ raw }, reader, viewpoint) {
    const cluster = clusterEntry(raw);
    const ledger = await deploymentsIn(reader, raw);
    return { cluster, ledger, deployments: await withStaging(reader, ledger.entries, viewpoint) };
  },
  // The reconciler decides which messages are covered, since it also looks for the deployments' owners.
  remember: ({ ledger }) => ({ checkpoint: ledger.checkpoint }),
  verdict({ cluster, deployments }, viewpoint) {
    const judged = judgeCluster(cluster, deployments, viewpoint);
    if (!judged) return undefined;
    const { site, standing, own, deliveries } = judged;
    const nameOf = ({ bundle = "" }: Delivery): string => bundle.slice(bundle.indexOf("/") + 1);
    const parents = unready(deliveries).map(({ bundle }) => `${BUNDLE.kind} ${bundle}`);
    // A lone cause of its own is in the message already.
    const ownLines = own.length === 1 && own[0]?.state === standing.state ? [] : own;
    return {
      ...standing,
      final: cluster.deleting || undefined,
      displayName: site.displayName,
      changesAt: nextSilence([cluster.lastSeen], viewpoint),
      counts: tally("bundles", deliveries),
      causes: worstFirst([...ownLines, ...(site.silence ? [] : causesOf("bundle", deliveries, nameOf, viewpoint))]),
      ownCauses: own,
      deliveries,
      explainedBy: own.length === 0 && viewpoint.cluster === undefined ? parents : undefined,
    };
  },
});
