import type { Fields } from "./objects.ts";
import { HIDDEN } from "./secret-values.ts";
import { isFields } from "./values.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const SECRET_AS_TEXT = /\bkind\\?"?: *\\?["']?Secret\b(?![\w-])/;

/** The stand-in is not base64, so the API server refuses such `data`, and no real value is overwritten. */
function hiddenValues(map: unknown): unknown {
  return isFields(map) ? Object.fromEntries(Object.keys(map).map((key) => [key, HIDDEN])) : map && HIDDEN;
}

function isSecretText(key: string, value: unknown): boolean {
  // A ConfigMap that serves as an envelope has manifests under names like `secret.yaml`.
  const mayBeManifest = key === LAST_APPLIED || /\.(ya?ml|json)$/.test(key);
  return (
    mayBeManifest && typeof value === "string" && SECRET_AS_TEXT.test(value) && /\b(data|stringData)\b/.test(value)
  );
}

/**
 * Without the values of every Secret in it, also of those that a snapshot, a Work or an envelope wraps, and of the copy
 * in kubectl's annotation. The keys stay. What holds no Secret is returned as it is.
 */
export function withoutSecretValues<T>(value: T, inSecret = false): T {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Fields;
  const isSecret = fields.kind === "Secret" && fields.apiVersion === "v1";
  let copy: Fields | undefined;
  for (const [key, item] of Object.entries(fields)) {
    let shown: unknown;
    if (isSecret && (key === "data" || key === "stringData")) shown = hiddenValues(item);
    // OpenShift also copies a pull secret's token into an annotation.
    else if (inSecret && (key === LAST_APPLIED || key === "openshift.io/token-secret.value")) shown = HIDDEN;
    else shown = isSecretText(key, item) ? HIDDEN : withoutSecretValues(item, inSecret || isSecret);
    if (Object.is(shown, item)) continue;
    copy ??= Array.isArray(value) ? ([...value] as unknown as Fields) : { ...fields };
    copy[key] = shown;
  }
  return (copy ?? value) as T;
}
