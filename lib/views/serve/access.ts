// What a signed-in viewer may see. Their verdicts are made from only the objects that they may list, so that no
// parent's causes tell of a child that is hidden from them.
import { SnapshotCluster } from "../../adapters/memory/snapshot-cluster.ts";
import type { Judge } from "../../core/judge.ts";
import { descendantsOf } from "../../core/links.ts";
import { type Kind, type KubeObject, type Name, resourceOf } from "../../core/objects.ts";
import { groupBy } from "../../core/values.ts";
import type { Incident } from "../../engine/incidents/incident.ts";
import { type Cluster, ClusterError, type ListOptions } from "../../engine/ports.ts";

/** Without a namespace: in all of them. */
export type MayList = (kind: Kind, namespace?: string | undefined) => Promise<boolean>;

/** An incident names no more objects than this, so one that has as many may concern any namespace. */
const WHOLE_LIST_BELOW = 50;

function forbidden(kind: Kind, namespace: string | undefined): ClusterError {
  const where = kind.namespaced ? ` in ${namespace ? `namespace ${namespace}` : "all namespaces"}` : "";
  return new ClusterError("Forbidden", `Your token may not list ${resourceOf(kind)}${where}.`);
}

async function byNamespace(source: Cluster, kind: Kind, options: ListOptions): Promise<Map<string, KubeObject[]>> {
  const objects: KubeObject[] = [];
  await source.list(kind, options, (object) => objects.push(object));
  return groupBy(objects, ({ metadata }) => metadata.namespace ?? "");
}

/** Refuses what the viewer may not list. It never leaves objects out, which could make their parent look ready. */
export class Restricted extends SnapshotCluster {
  constructor(
    private readonly source: Cluster,
    private readonly mayList: MayList,
  ) {
    super([]);
  }

  override serves(kind: Kind): Promise<boolean> {
    return this.source.serves(kind);
  }

  override async get(kind: Kind, name: Name, options?: { metadataOnly?: boolean }): Promise<KubeObject | undefined> {
    if (!(await this.mayList(kind, name.namespace))) throw forbidden(kind, name.namespace);
    return this.source.get(kind, name, options);
  }

  /** A list across namespaces is also given to someone who may list in each namespace that it finds something in. */
  override async list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    const { namespace } = options;
    if (await this.mayList(kind, namespace)) return this.source.list(kind, options, visit);
    const found = kind.namespaced && !namespace ? await byNamespace(this.source, kind, options) : undefined;
    if (!found?.size) throw forbidden(kind, namespace);
    for (const place of found.keys()) if (!(await this.mayList(kind, place))) throw forbidden(kind, namespace);
    for (const objects of found.values()) for (const object of objects) visit(object);
    return "1";
  }

  /** For the objects that get a card or a row: those that the viewer may list, and no word of the others. */
  readonly visible: Pick<Cluster, "list"> = {
    list: async (kind, options, visit) => {
      if (await this.mayList(kind, options.namespace)) return this.source.list(kind, options, visit);
      const found = [...(await byNamespace(this.source, kind, options))];
      const allowed = await Promise.all(found.map(([place]) => this.mayList(kind, place)));
      for (const [, objects] of found.filter((_, at) => allowed[at])) for (const object of objects) visit(object);
      return "1";
    },
  };
}

/**
 * The kinds that keep the viewer from the past of this judge's objects in a namespace. The journal quotes children
 * that may be gone by now, so it takes the right to list them wherever they could have been.
 */
export async function barringPast(
  judge: Pick<Judge, "kind" | "children">,
  namespace: string | undefined,
  source: Pick<Cluster, "serves">,
  mayList: MayList,
): Promise<Kind[]> {
  const checks = [{ kind: judge.kind, anyNamespace: false }, ...descendantsOf(judge)].map(
    async ({ kind, anyNamespace }) =>
      !(await source.serves(kind)) || (await mayList(kind, anyNamespace ? undefined : namespace)) ? [] : [kind],
  );
  return (await Promise.all(checks)).flat();
}

/** A kind in a namespace, or in all. */
export interface Scope {
  readonly group: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  /** Only its objects' names and labels are told, and nothing of their children. */
  readonly isOnlyNamed?: true;
}

/** All that an incident tells of. Its clusters' names and labels come from the objects of `clusterKinds`. */
export function scopesOf({ objects, sources, clusters }: Incident, clusterKinds: readonly Kind[]): Scope[] {
  const isWhole = Math.max(objects.length, sources.length) < WHOLE_LIST_BELOW;
  const own = [...objects, ...sources].map((one) => ({ ...one, namespace: isWhole ? one.namespace : undefined }));
  const places = new Set(clusters.map((id) => (isWhole && id.includes("/") ? id.split("/")[0] : undefined)));
  const kinds = clusterKinds.filter(({ group }) => objects.some((object) => object.group === group));
  return [
    ...own,
    ...kinds.flatMap(({ group, kind }) =>
      [...places].map((namespace) => ({ group, kind, namespace, isOnlyNamed: true as const })),
    ),
  ];
}
