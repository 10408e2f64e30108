import * as z from "zod";
import { readChildren } from "../../core/links.ts";
import type { Plan } from "../../core/plan.ts";
import { metadata } from "../../core/schema.ts";
import { reconciler } from "../../core/system.ts";
import { isFields } from "../../core/values.ts";
import { PART } from "./control-plane.ts";
import { controlPlane, HOSTED_CLUSTER } from "./kinds.ts";
import { PLANE } from "./links.ts";

/** Mirrors the control plane's field on its HostedCluster, which keeps the last copy once the control plane is gone. */
export const copyReconciler = reconciler({
  schema: z.object({ metadata }),
  ignoresEcho: true,
  async gather(target, reader) {
    const [source] = await readChildren(reader, PLANE, target.raw, controlPlane);
    return { target, source };
  },
  decide({ target, source }): Plan {
    if (!source || target.metadata.deletionTimestamp) return { leftAlone: true };
    const { status } = source.raw;
    const fields = { controlPlaneVersion: (isFields(status) && status.controlPlaneVersion) || undefined };
    const [newest] = source.status.controlPlaneVersion.history;
    const summary = newest ? `${newest.version} ${newest.state}` : "no control-plane version";
    const stored = isFields(target.raw.status) && target.raw.status.controlPlaneVersion;
    const stock = { hasDropped: !stored };
    return {
      steps: [
        {
          verb: "update",
          part: PART,
          kind: HOSTED_CLUSTER,
          object: target.raw,
          section: "status",
          fields,
          summary,
          stock,
        },
      ],
    };
  },
});
