// The verdict of a ClusterGroup: each member by its own verdict, whatever its stored status says.
import type * as z from "zod";
import { worstFirst } from "../../../core/health.ts";
import { type JudgeRules, judge } from "../../../core/judge.ts";
import type { Seen } from "../../../core/schema.ts";
import { selectorProblem } from "../../../core/selector.ts";
import { groupBy, sortBy } from "../../../core/values.ts";
import { type Cause, type Delivery, tally } from "../../../core/verdict.ts";
import { nextSilence } from "../check-ins.ts";
import { failedConditions } from "../conditions.ts";
import { deploymentsOfMembers, membersOf } from "../gather.ts";
import { BUNDLE_DEPLOYMENT } from "../kinds.ts";
import { remembering } from "../ledger.ts";
import { clusterGroup } from "../schemas.ts";
import { type JudgedCluster, judgeCluster } from "./cluster.ts";
import { causesOf, DELETION, deliveryOf, notInFiles, overall, readyOf } from "./deliveries.ts";
import { withStaging } from "./unreached.ts";

/** A member's own trouble is a delivery of no bundle. So is a member without deployments, or nothing would count it. */
function deliveriesOf({ site, standing, own, deliveries }: JudgedCluster): readonly Delivery[] {
  const [worst = deliveries.length === 0 ? standing : undefined] = worstFirst(own);
  return worst ? [deliveryOf(site, worst), ...deliveries] : deliveries;
}

export const groupJudge: JudgeRules = judge({
  schema: clusterGroup,
  async gather(group: Seen<z.output<typeof clusterGroup>>, reader, viewpoint) {
    const { selector } = group.spec;
    const problem = selector && selectorProblem(selector);
    if (!selector || problem) return { group, problem, members: [], deployments: [], ledgers: [] };
    const members = await membersOf(reader, group.raw);
    const ledger = await deploymentsOfMembers(reader, members.entries, !viewpoint.brief);
    const deployments = await withStaging(reader, ledger.entries, viewpoint);
    return { group, members: members.entries, deployments, ledgers: [members, ledger] };
  },
  remember: ({ ledgers }) => remembering(ledgers, {}),
  verdict({ group, problem, members, deployments }, viewpoint) {
    const byNamespace = groupBy(deployments, ({ namespace }) => namespace);
    const judged = (viewpoint.brief ? members : sortBy(members, ({ name }) => name)).flatMap(
      (member) => judgeCluster(member, byNamespace.get(member.deploymentNamespace) ?? [], viewpoint) ?? [],
    );
    if (viewpoint.cluster !== undefined && judged.length === 0) return undefined;

    const own: Cause[] = [...(group.metadata.deletionTimestamp ? [DELETION] : [])];
    if (problem) own.push({ health: "failed", subject: "selector", state: "InvalidSelector", message: problem });
    own.push(...failedConditions(group.status.conditions));
    if (viewpoint.lacks?.(BUNDLE_DEPLOYMENT) && members.some(({ summary }) => summary.desiredReady > 0))
      own.push(notInFiles(BUNDLE_DEPLOYMENT, "nothing tells how its members' bundles fare"));

    const standings = judged.map(({ site, standing, own }) => ({
      ...standing,
      message: worstFirst(own)[0]?.message,
      cluster: site.cluster,
      displayName: site.displayName,
    }));
    return {
      ...overall(own, standings, readyOf(standings, "cluster")),
      final: own[0] === DELETION || undefined,
      changesAt: nextSilence(
        members.map(({ lastSeen }) => lastSeen),
        viewpoint,
      ),
      counts: tally("clusters", standings),
      causes: worstFirst([...own, ...causesOf("cluster", standings, ({ cluster }) => cluster, viewpoint)]),
      ownCauses: own,
      deliveries: viewpoint.brief ? undefined : judged.flatMap(deliveriesOf),
    };
  },
});
