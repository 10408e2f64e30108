// Who else writes our fields. managedFields names whoever last changed each, so it also shows writers that have gone.

import type { Kind, ManagedFieldsEntry } from "../../core/objects.ts";
import { sameKind } from "../../core/objects.ts";
import type { Owned } from "../../core/ownership.ts";
import type { Part } from "../../core/system.ts";
import { isFields, upsert } from "../../core/values.ts";
import { counted } from "../../core/words.ts";
import { FIELD_MANAGER } from "../../engine/pass/owned.ts";
import { type Cluster, failedWith } from "../../engine/ports.ts";
import type { Selection } from "../../engine/selection.ts";
import { type Diagnosis, note, ok, warning } from "./diagnosis.ts";

interface Scope {
  readonly selection: Selection;
  readonly namespace: string | undefined;
  readonly absent: readonly Kind[];
}

interface Rival {
  readonly fields: Set<string>;
  objects: number;
  /** When it last changed anything in the status. */
  latest: string;
}

function fieldsHeld({ fieldsV1 }: ManagedFieldsEntry, { fields, conditions = [] }: Owned): string[] {
  const status = fieldsV1?.["f:status"];
  if (!isFields(status)) return [];
  const entries = status["f:conditions"];
  return [
    // Others add to `conditions` even where Rollcall sends the whole list.
    ...fields.filter((field) => field !== "conditions" && `f:${field}` in status),
    ...conditions.filter((type) => isFields(entries) && `k:{"type":"${type}"}` in entries),
  ];
}

async function findRivals(cluster: Cluster, kind: Kind, owned: Owned, namespace?: string): Promise<Map<string, Rival>> {
  const rivals = new Map<string, Rival>();
  await cluster.list(kind, { namespace, selector: owned.selector, metadataOnly: true }, ({ metadata }) => {
    const here = new Set<Rival>();
    for (const entry of metadata.managedFields ?? []) {
      const { manager = "an unnamed writer", time = "" } = entry;
      const fields = fieldsHeld(entry, owned);
      if (manager === FIELD_MANAGER || fields.length === 0) continue;
      const rival = upsert(rivals, manager, () => ({ fields: new Set<string>(), objects: 0, latest: "" }));
      for (const field of fields) rival.fields.add(field);
      if (time > rival.latest) rival.latest = time;
      here.add(rival);
    }
    for (const rival of here) rival.objects++;
  });
  return rivals;
}

function remedyFor({ name, handOver }: Part, { selection }: Scope): string {
  if (handOver.by === "policy") {
    return `Beside it, --write mends only what it leaves stale. For Rollcall's own wording, see rollcall takeover --only ${name}.`;
  }
  const risk = selection.write.has(name)
    ? "If it still runs, Rollcall will yield to it"
    : "Observing beside it is safe";
  if (handOver.by === "nothing") return `${risk}; do not write beside it, since ${handOver.why}.`;
  return `${risk}; before you write, ${handOver.how}.`;
}

async function checkOwned(cluster: Cluster, part: Part, owned: Owned, scope: Scope): Promise<Diagnosis[]> {
  const { kind, homeAnnotation } = owned;
  try {
    const rivals = await findRivals(cluster, kind, owned, homeAnnotation ? undefined : scope.namespace);
    const level = part.handOver.by === "policy" ? note : warning;
    return [...rivals].map(([manager, { fields, objects, latest }]) =>
      level(
        `${manager} wrote ${[...fields].join(", ")} of ${counted(objects, kind.kind)}${latest && `, last at ${latest}`}.`,
        remedyFor(part, scope),
      ),
    );
  } catch (error) {
    if (!failedWith(error, "Forbidden")) throw error;
    return [note(`The writers of ${kind.kind} objects were not checked.`, "Grant the permission to list them.")];
  }
}

/** Leave out the parts that a takeover holds: there another writer may be the manager of a value that is Rollcall's. */
export async function checkWriters(cluster: Cluster, parts: readonly Part[], scope: Scope): Promise<Diagnosis[]> {
  const checks = parts.flatMap((part) =>
    part.owns
      .filter(({ kind }) => part.kinds.some((declaration) => sameKind(declaration.kind, kind)))
      .filter(({ kind }) => !scope.absent.some((absent) => sameKind(absent, kind)))
      .map((owned) => checkOwned(cluster, part, owned, scope)),
  );
  const findings = (await Promise.all(checks)).flat();
  return findings.length > 0 || parts.length === 0 ? findings : [ok("Nobody else holds a field that Rollcall writes.")];
}
