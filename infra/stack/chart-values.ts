// The schema of infra/chart/values.yaml, which explains each value.
import * as z from "zod";
import { MIN_HOLD_SECONDS } from "../../lib/engine/takeover/hold.ts";
import { POLICY_VERSIONS } from "../../lib/engine/takeover/policies.ts";
import { RESOURCE } from "./further.ts";

/** As JSON Schema. What goes into a pod as it is, the API server checks. */
export function valuesSchema(partNames: readonly string[]): unknown {
  const parts = z.array(z.enum(partNames));
  const cel = z.string().min(1);
  const labels = z.record(z.string(), z.string());
  const object = z.looseObject({});
  const objects = z.array(object);
  const duration = z.string().regex(/^(\d+[smhd])+$/);
  const switchable = z.strictObject({ enabled: z.boolean(), labels });
  const values = z.strictObject({
    image: z.strictObject({
      repository: z.string(),
      tag: z.string(),
      pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]),
    }),
    imagePullSecrets: objects,
    clusterName: z.string().regex(/^[\w.:/-]+$/),
    only: parts,
    write: z.union([parts, z.boolean()]),
    kinds: z.array(z.string().regex(RESOURCE)),
    rules: z.array(
      z.strictObject({
        apiVersion: z.string(),
        kind: z.string().optional(),
        current: cel,
        inProgress: cel.optional(),
        failed: cel.optional(),
        message: cel.optional(),
      }),
    ),
    takeover: z.boolean(),
    takeoverLeaseSeconds: z.int32().min(MIN_HOLD_SECONDS),
    takeoverApiVersion: z.enum(["", ...POLICY_VERSIONS]),
    pullSecrets: z.boolean(),
    alerts: z.strictObject({
      secretName: z.string(),
      sinks: z.array(z.enum(["slack", "teams", "pagerduty", "alertmanager", "cloudevents"])),
      alertAfter: duration,
      stuckAfter: duration,
      resolveAfter: duration,
      link: z.string().regex(/^(https?:\/\/\S+)?$/),
    }),
    serve: z
      .strictObject({
        enabled: z.boolean(),
        hosts: z.array(z.string().regex(/^[\w.-]+$/)).optional(),
        resources: object.optional(),
        extraArgs: z.array(z.string()).optional(),
      })
      .optional(),
    notify: z.strictObject({ secretName: z.string(), urlKey: z.string().min(1), signingKey: z.string().min(1) }),
    retain: z.union([z.string().regex(/^(\d+[hdwy])*$|^0$/), z.literal(0)]),
    log: z.enum(["json", "text"]),
    persistence: z.strictObject({
      enabled: z.boolean().optional(),
      size: z.string(),
      storageClass: z.string(),
      existingClaim: z.string(),
    }),
    serviceMonitor: switchable.extend({ interval: z.string() }),
    prometheusRule: switchable,
    dashboard: switchable,
    resources: object.optional(),
    serviceAccount: z.strictObject({ annotations: labels }),
    podSecurityContext: object.optional(),
    podAnnotations: labels,
    podLabels: labels,
    nodeSelector: labels,
    tolerations: objects,
    affinity: object,
    priorityClassName: z.string(),
    extraArgs: z.array(z.string()),
    extraEnv: objects,
    extraVolumes: objects,
    extraVolumeMounts: objects,
    // A parent chart hands these down.
    global: object.optional(),
    enabled: z.boolean().optional(),
  });
  return z.toJSONSchema(values, { target: "draft-7" });
}
