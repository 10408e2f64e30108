// Duplicate Works for one envelope. Each Work is a target, and a pass deletes only its own, so passes never collide.

import type { KubeObject } from "../../core/objects.ts";
import type { Plan } from "../../core/plan.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { metadataOnly } from "../../core/schema.ts";
import { declareKind, type Part, reconciler } from "../../core/system.ts";
import { compareText } from "../../core/values.ts";
import { KEY, WORK } from "./kinds.ts";
import { REPAIR_OWNERSHIP } from "./owned.ts";
import type { Named } from "./schemas.ts";

const PART = "envelope-repair";
const REQUIRED = [KEY.binding, KEY.placement, KEY.envelopeKind, KEY.envelopeName];
const IDENTIFYING = [...REQUIRED, KEY.envelopeNamespace, KEY.placementNamespace];

/** Equal for the Works of one envelope on one cluster. Undefined for other Works, and for those being deleted. */
function envelopeOf({ metadata: { namespace, labels = {}, deletionTimestamp } }: KubeObject): string | undefined {
  if (deletionTimestamp || REQUIRED.some((key) => labels?.[key] === undefined)) return undefined;
  return JSON.stringify([namespace, ...IDENTIFYING.map((key) => labels[key] ?? "")]);
}

interface Inputs {
  readonly work: Named;
  /** The live Works of its envelope. */
  readonly group: readonly Named[];
}

async function gather(work: Named, reader: ObjectReader): Promise<Inputs> {
  const envelope = envelopeOf(work.raw);
  if (!envelope) return { work, group: [] };
  const { namespace, labels } = work.metadata;
  const matchLabels = Object.fromEntries(REQUIRED.map((key) => [key, labels[key] ?? ""]));
  const similar = await reader.list(WORK, metadataOnly, { namespace, selector: { matchLabels }, metadataOnly: true });
  return { work, group: similar.filter(({ raw }) => envelopeOf(raw) === envelope) };
}

function byAge({ metadata: a }: Named, { metadata: b }: Named): number {
  const created = (time: string): number => Date.parse(time) || 0;
  return created(a.creationTimestamp) - created(b.creationTimestamp) || compareText(a.name, b.name);
}

function decide({ work, group }: Inputs): Plan {
  const survivor = group.toSorted(byAge).at(-1);
  if (!survivor || survivor.metadata.name === work.metadata.name || byAge(work, survivor) > 0) return {};
  const { labels } = work.metadata;
  const summary = `duplicate of the newer Work ${survivor.metadata.name}`;
  const message = `This Work for ${labels[KEY.envelopeKind]} ${labels[KEY.envelopeName]} is a ${summary}.`;
  return {
    steps: [{ verb: "delete", part: PART, kind: WORK, object: work.raw, survivor: survivor.raw, summary }],
    findings: [{ level: "warn", message }],
  };
}

const envelopeKey = (work: KubeObject): string[] => [envelopeOf(work) ?? []].flat();

const works = declareKind({
  kind: WORK,
  selector: { matchExpressions: REQUIRED.map((key) => ({ key, operator: "Exists" })) },
  selects: (work) => envelopeOf(work) !== undefined,
  // A Work concerns its siblings only when it joins or leaves their envelope.
  children: [{ kind: WORK, link: { childKeys: envelopeKey, parentKeys: envelopeKey }, digest: envelopeKey }],
  reconciler: reconciler({ schema: metadataOnly, gather, decide }),
});

export const envelopeRepair: Part = {
  name: PART,
  irreversible: true,
  kinds: [works],
  ...REPAIR_OWNERSHIP,
  writes: [{ kind: WORK, verbs: ["delete"] }],
};
