import type * as z from "zod";
import { worstFirst } from "../../../core/health.ts";
import { type JudgeRules, judge } from "../../../core/judge.ts";
import { keyOf } from "../../../core/objects.ts";
import type { Seen } from "../../../core/schema.ts";
import { ownerOf } from "../deployment.ts";
import { bundleEntry } from "../entries.ts";
import { deploymentsOf } from "../gather.ts";
import { COMMIT, LABELS } from "../kinds.ts";
import { remembering } from "../ledger.ts";
import { BUNDLE_DEPLOYMENTS } from "../links.ts";
import { anyObject } from "../schemas.ts";
import { agentsOf, clusterCauses, clusterCounts, gapsOf, gatherFamily, judgeBundles } from "./bundles.ts";
import { DELETION, overall, readyOf } from "./deliveries.ts";
import { waitingOf } from "./source.ts";

export const bundleJudge: JudgeRules = judge({
  schema: anyObject,
  async gather(bundle: Seen<z.output<typeof anyObject>>, reader, viewpoint) {
    const ledger = await deploymentsOf(reader, BUNDLE_DEPLOYMENTS, bundle.raw);
    return { bundle, ledger, family: await gatherFamily(reader, [bundleEntry(bundle.raw)], ledger.entries, viewpoint) };
  },
  remember: ({ ledger, family }) => remembering([ledger, ...family.remembered], {}),
  verdict({ bundle: { metadata, raw }, family }, viewpoint) {
    const [judged] = judgeBundles(family, viewpoint);
    if (!judged) return undefined;
    const { deliveries } = judged;
    const deletion = metadata.deletionTimestamp ? [DELETION] : [];
    const gaps = judged.own.length > 0 && deliveries.length === 0 ? [] : gapsOf(raw, family, deliveries, viewpoint);
    const own = [...deletion, ...judged.own, ...gaps];
    const owner = ownerOf({ ...metadata.labels, [LABELS.bundleNamespace]: metadata.namespace });
    // Its source can be ready beside a Bundle that targets nothing or is being deleted, and then does not tell of it.
    const isTold = deletion.length === 0 && (deliveries.length > 0 || gaps.length === 0);
    const { note, changesAt } = agentsOf(family, viewpoint);
    const standing = overall(own, deliveries, readyOf(deliveries, "cluster") + note);
    const revision = metadata.labels[COMMIT];
    return {
      ...standing,
      ...waitingOf(standing, own),
      revision,
      changesAt,
      counts: clusterCounts([judged], revision),
      causes: worstFirst([...own, ...clusterCauses(deliveries, viewpoint)]),
      ownCauses: own,
      deliveries,
      explainedBy: owner && isTold ? [keyOf(owner)] : undefined,
    };
  },
});
