import type { Fields } from "./objects.ts";
import { HIDDEN, hideInMessage, hidePatch } from "./secret-values.ts";
import { isFields } from "./values.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
/** A Secret's annotations that repeat its values. OpenShift copies a pull secret's token into the second. */
const COPIES = new Set([LAST_APPLIED, "openshift.io/token-secret.value"]);
/** Marks a patch, a path or a message that reaches a Secret's values or a copy of them. */
const VALUES = /\b(?:data|stringData)\b|last-applied-configuration|token-secret\.value/i;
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

/** The text, hidden if it shows a Secret's values. A patch of its labels, say, is left as it is. */
function reportedText(key: string, text: string, { path }: Fields, ofSecret: boolean): string {
  if (isSecretText(key, text) || (ofSecret && COPIES.has(key))) return HIDDEN;
  if (key === "message") return VALUES.test(text) ? hideInMessage(text) : text;
  if (!ofSecret) return text;
  if (key === "patch") return VALUES.test(text) ? hidePatch(text) : text;
  const isDrift = key === "valueInHub" || key === "valueInMember";
  return isDrift && VALUES.test(`${path} ${text}`) ? HIDDEN : text;
}

/**
 * Without the values of every Secret in it: also of those that a snapshot, a Work or an envelope wraps, of the copy in
 * kubectl's annotation, and of a drift or an error that a status reports. The keys stay. What holds no such value is
 * returned as it is.
 */
export function withoutSecretValues<T>(value: T, inSecret = false, listKey = ""): T {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Fields;
  const isSecret = fields.kind === "Secret" && fields.apiVersion === "v1";
  // A status names a resource by its kind, in the entry itself or in the entry's `identifier`.
  const ofSecret = inSecret || [fields, fields.identifier].some((named) => isFields(named) && named.kind === "Secret");
  let copy: Fields | undefined;
  for (const [key, item] of Object.entries(fields)) {
    const name = Array.isArray(value) ? listKey : key;
    let shown: unknown;
    if (isSecret && (key === "data" || key === "stringData")) shown = hiddenValues(item);
    else if (typeof item === "string") shown = reportedText(name, item, fields, ofSecret);
    else shown = withoutSecretValues(item, ofSecret, name);
    if (Object.is(shown, item)) continue;
    copy ??= Array.isArray(value) ? ([...value] as unknown as Fields) : { ...fields };
    copy[key] = shown;
  }
  return (copy ?? value) as T;
}
