import * as z from "zod";
import type { Kind, Name } from "../../core/objects.ts";
import { conditions, count, flag, listOf, metadata, optional, type Seen, struct, text } from "../../core/schema.ts";

function fluxKind(
  controller: string,
  kind: string,
  [version = "", ...olderVersions]: string[],
  ...shortNames: string[]
): Kind {
  const plural = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
  return {
    group: `${controller}.toolkit.fluxcd.io`,
    version,
    olderVersions,
    kind,
    plural,
    namespaced: true,
    shortNames,
  };
}

const V1 = ["v1", "v1beta2"];
export const KUSTOMIZATION = fluxKind("kustomize", "Kustomization", V1, "ks");
export const HELM_RELEASE = fluxKind("helm", "HelmRelease", ["v2", "v2beta2"], "hr");
export const HELM_CHART = fluxKind("source", "HelmChart", V1, "hc");
export const HELM_REPOSITORY = fluxKind("source", "HelmRepository", V1, "helmrepo");
/** The sources that have none of their own. */
export const ORIGINS: readonly Kind[] = [
  fluxKind("source", "GitRepository", V1, "gitrepo"),
  fluxKind("source", "OCIRepository", V1, "ocirepo"),
  HELM_REPOSITORY,
  fluxKind("source", "Bucket", V1),
];

const reference = z.object({ kind: text, namespace: text, name: text });

/** One schema serves all of Flux's kinds, since none gives a field another meaning. */
export const fluxObject = z.object({
  metadata,
  spec: struct({
    type: text,
    wait: flag,
    healthChecks: listOf(z.unknown()),
    sourceRef: optional(reference),
    chartRef: optional(reference),
    dependsOn: listOf(reference),
    driftDetection: struct({ mode: text }),
  }),
  status: struct({
    conditions,
    observedGeneration: count,
    artifact: struct({ revision: text }),
    lastAppliedRevision: text,
    lastAppliedOriginRevision: text,
    lastAttemptedRevision: text,
    helmChart: text,
    history: listOf(z.object({ chartVersion: text, ociDigest: text })),
  }),
});
export type FluxObject = Seen<z.output<typeof fluxObject>>;

export interface Link extends Name {
  readonly kind: Kind;
}

/** Undefined for an object that has none, or whose source is of a kind that another controller brings. */
export function sourceOf({ raw, metadata, spec, status }: FluxObject): Link | undefined {
  const [namespace = "", name = ""] = status.helmChart.split("/");
  const isRelease = raw.kind === HELM_RELEASE.kind;
  const ref = isRelease ? (spec.chartRef ?? { kind: HELM_CHART.kind, namespace, name }) : spec.sourceRef;
  const kind = (isRelease ? [...ORIGINS, HELM_CHART] : ORIGINS).find((one) => one.kind === ref?.kind);
  if (!kind || !ref?.name || ORIGINS.some((one) => one.kind === raw.kind)) return undefined;
  return { kind, namespace: ref.namespace || metadata.namespace, name: ref.name };
}

export function dependenciesOf({ raw, metadata, spec }: FluxObject): Link[] {
  const kind = [KUSTOMIZATION, HELM_RELEASE].find((one) => one.kind === raw.kind);
  return kind
    ? spec.dependsOn.map(({ namespace, name }) => ({ kind, namespace: namespace || metadata.namespace, name }))
    : [];
}
