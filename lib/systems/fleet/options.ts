// The deployment options of a Bundle and those that are staged on a BundleDeployment, in a form that can be compared.
import { LRUCache } from "lru-cache";
import { canonicalJson, digestOf } from "../../core/digest.ts";
import type { Fields } from "../../core/objects.ts";
import { isFields, omitEmpty, sameValue } from "../../core/values.ts";
import { fieldAt } from "./schemas.ts";

export interface Options {
  /** Of everything but Helm values, which Fleet moves into a Secret. Empty if nothing is set. */
  readonly digest: string;
  readonly hasValues: boolean;
}

/** Those that Fleet copies unchanged from a Bundle, and that give a new deployment ID when they change. */
const COMPARED = [
  "defaultNamespace",
  "namespace",
  "kustomize",
  "serviceAccount",
  "forceSyncGeneration",
  "yaml",
  "keepResources",
  "deleteNamespace",
  "deleteCRDResources",
  "ignore",
  "downstreamResources",
];

/** By the options as JSON. Most deployments of a Bundle have the same. */
const digests = new LRUCache<string, string>({ maxSize: 1_000_000, sizeCalculation: (_, json) => json.length });

/** Go drops a setting that is zero or false as it copies it. */
export function withoutZeros(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutZeros);
  if (!isFields(value)) return value;
  return omitEmpty(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutZeros(item)])));
}

/** `valuesHash` is the field of that name, which says that there are values in a Secret. */
export function optionsOf(options: unknown, valuesHash: unknown): Options {
  if (!isFields(options)) return { digest: "", hasValues: Boolean(valuesHash) };
  const { values, ...helm } = isFields(options.helm) ? options.helm : {};
  const compared = { ...Object.fromEntries(COMPARED.map((key) => [key, options[key]])), helm };
  const json = JSON.stringify(compared);
  let digest = digests.get(json);
  if (digest === undefined) {
    const set = withoutZeros(compared);
    digest = sameValue(set, undefined) ? "" : digestOf(canonicalJson(set));
    digests.set(json, digest);
  }
  const hasInline = isFields(values) && Object.keys(values).length > 0;
  return { digest, hasValues: Boolean(valuesHash || hasInline || fieldAt(helm, "templateValues")) };
}

function hasTemplate(options: unknown): boolean {
  const helm = fieldAt(options, "helm");
  if (!isFields(helm)) return false;
  const values = JSON.stringify(helm.values ?? {});
  // Fleet replaces a reference to a label even where templates are switched off.
  if (values.includes('"global.fleet.clusterLabels.')) return true;
  return !helm.disablePreProcess && (values + JSON.stringify(helm.templateValues ?? {})).includes("${");
}

/**
 * Whether a Bundle's Helm values may come out differently on clusters that get the same options. Those that Fleet has
 * moved into a Secret cannot be seen, so they may. `valuesFrom` does not count: only its references are staged.
 */
export function mayBeTemplated(spec: Fields): boolean {
  return Boolean(spec.valuesHash) || [spec, ...(Array.isArray(spec.targets) ? spec.targets : [])].some(hasTemplate);
}
