// The CRD of the Hold, which is the parameter of a takeover's policies.
import { type KubeObject, resourceOf } from "../../core/objects.ts";
import { HOLD } from "../../engine/takeover/hold.ts";

const texts = { type: "array", items: { type: "string" } };

const spec = {
  type: "object",
  required: ["expiresAt"],
  properties: {
    expiresAt: { type: "string", format: "date-time", description: "The policies hold nothing from this time on." },
    namespaces: { ...texts, description: "From the -n of takeover and of the watcher. An object must be in each." },
    letGo: { ...texts, description: "The objects that are not held, each as KIND/NAMESPACE/NAME." },
    confirmed: { type: "boolean", description: "Rollcall has seen the API server act on this Hold." },
  },
};

const description =
  "Keeps the policies of one part in force. Rollcall creates and renews it while it writes that part.";

export const HOLD_CRD: KubeObject = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: resourceOf(HOLD) },
  spec: {
    group: HOLD.group,
    scope: "Cluster",
    names: { kind: HOLD.kind, plural: HOLD.plural },
    versions: [
      {
        name: HOLD.version,
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", description, required: ["spec"], properties: { spec } } },
        additionalPrinterColumns: [
          { name: "Expires", type: "string", jsonPath: ".spec.expiresAt" },
          { name: "Confirmed", type: "boolean", jsonPath: ".spec.confirmed" },
        ],
      },
    ],
  },
};
