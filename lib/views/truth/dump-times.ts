// Tools that rewrite a dump also rewrite its times: a YAML library may put a space for the T, or drop the zone.
import type { KubeObject } from "../../core/objects.ts";

const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d{1,9})?) ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?(?: [A-Z]{3,5})?$/i;
/** What users write is compared as text, and stays as they wrote it. */
const AUTHORED = new Set(["spec", "data", "labels", "annotations", "fieldsV1"]);

/** Times are compared as text in places, so all are moved to UTC. A time without a zone is in UTC, as in YAML. */
function inRfc3339(text: string): string {
  const isStandard = text[10] === "T" && text.endsWith("Z");
  const [, date, time, hours, minutes = "00"] = (text[4] === "-" && !isStandard && TIME.exec(text)) || [];
  if (!date) return text;
  const ms = Date.parse(`${date}T${time}${hours ? `${hours}:${minutes}` : "Z"}`);
  return Number.isNaN(ms) ? text : new Date(ms).toISOString().replace(".000Z", "Z");
}

function respelt(value: unknown): unknown {
  if (typeof value === "string") return inRfc3339(value);
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Record<string, unknown>;
  let copy: typeof fields | undefined;
  for (const key in fields) {
    const item = AUTHORED.has(key) ? fields[key] : respelt(fields[key]);
    if (Object.is(item, fields[key])) continue;
    copy ??= Array.isArray(value) ? Object.assign([], fields) : { ...fields };
    copy[key] = item;
  }
  return copy ?? value;
}

/** The object with the times of its metadata and status in RFC 3339. It is not copied if they all are. */
export function withStandardTimes(object: KubeObject): KubeObject {
  return respelt(object) as KubeObject;
}
