import type { Ownership } from "../../core/ownership.ts";
import { CLUSTER_ANNOTATION, CONTROL_PLANE, HOSTED_CLUSTER } from "./kinds.ts";

const fields = ["controlPlaneVersion"];
/** An operator that is too old to know the field drops it, which is no news. */
const news = { texts: ["controlPlaneVersion.history.0.version", "controlPlaneVersion.history.0.state"] };

/** The operators only extend and copy this field. Their checks of NodePool skew read `status.version`. */
export const OWNERSHIP: Ownership = {
  owns: [
    { kind: CONTROL_PLANE, fields, news, homeAnnotation: CLUSTER_ANNOTATION },
    { kind: HOSTED_CLUSTER, fields, news },
  ],
  handOver: { by: "policy" },
};
