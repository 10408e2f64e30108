// The `resources` list of a GitRepo or HelmOp: each deployed object, with its state on each cluster.
import { groupOf, pathOf } from "../../core/objects.ts";
import { omitEmpty, sortBy, upsert } from "../../core/values.ts";
import type { Deployment } from "./deployment.ts";
import type { Detail, ResourceId } from "./schemas.ts";

/** Fleet's budget for the cluster IDs of all lists together. */
const MAX_ID_BYTES = 1024 * 1024;

/** As in Fleet, a cluster in any other state (ErrApplied, OutOfSync) is in no list. */
const LISTS = new Map([
  ["Ready", "ready"],
  ["WaitApplied", "waitApplied"],
  ["Pending", "pending"],
  ["Modified", "modified"],
  ["Orphaned", "orphaned"],
  ["Missing", "missing"],
  ["Unknown", "unknown"],
  ["NotReady", "notReady"],
  ["updating", "notReady"],
  ["error", "notReady"],
]);

export interface Resource extends Partial<ResourceId> {
  readonly id?: string;
  readonly type?: string;
  readonly state?: string;
  readonly incompleteState?: boolean;
  readonly perClusterState: Readonly<Record<string, string[]>>;
}

/** One resource and what each BundleDeployment says of it, in parallel lists. */
interface Row extends ResourceId {
  readonly reporters: Deployment[];
  readonly states: string[];
}

export function identityOf({ apiVersion, kind, namespace, name }: Detail): string {
  return JSON.stringify([apiVersion ?? "", kind ?? "", namespace ?? "", name ?? ""]);
}

/** `deployments` are ordered by cluster, and then by uid. */
export function resourcesOf(deployments: readonly Deployment[]): Resource[] {
  const rows = tabulate(deployments);
  let bytes = 0;
  const resources = sortBy(rows, (row) => `${row.kind}${row.apiVersion} ${row.namespace}/${row.name}`)
    .reverse()
    .map((row) => {
      const perClusterState: Record<string, string[]> = {};
      row.reporters.forEach(({ cluster }, index) => {
        const list = LISTS.get(row.states[index] ?? "");
        bytes += cluster.length;
        if (!list || bytes >= MAX_ID_BYTES) return;
        perClusterState[list] ??= [];
        perClusterState[list].push(cluster);
      });
      return { ...describeRow(row), perClusterState };
    });
  return sortBy(
    resources,
    ({ type = "", id = "" }) => `${type}/${id}`,
    ({ apiVersion = "" }) => apiVersion,
  );
}

function describeRow({ apiVersion, kind, namespace, name, reporters, states }: Row): Omit<Resource, "perClusterState"> {
  const group = groupOf(apiVersion) || apiVersion;
  return omitEmpty({
    apiVersion,
    kind,
    namespace,
    name,
    id: pathOf({ namespace, name }),
    type: group === "" || group === "v1" ? kind.toLowerCase() : `${group}.${kind.toLowerCase()}`,
    state: states.find((state) => state !== "Ready") ?? "Ready",
    incompleteState: reporters.some(({ incomplete }) => incomplete),
  });
}

function tabulate(deployments: readonly Deployment[]): Row[] {
  const rows = new Map<string, Row>();
  const rowOf = (item: Detail): Row =>
    upsert(rows, identityOf(item), () => ({
      apiVersion: item.apiVersion ?? "",
      kind: item.kind ?? "",
      namespace: item.namespace ?? "",
      name: item.name ?? "",
      reporters: [],
      states: [],
    }));
  // Deployments of one bundle mostly share one list, which is then looked up once.
  const rowsOfList = new Map<readonly ResourceId[], Row[]>();

  for (const deployment of deployments) {
    const report = (row: Row, state: string): void => {
      if (row.reporters.at(-1) !== deployment) row.reporters.push(deployment);
      row.states[row.reporters.length - 1] = state;
    };
    const { resources, nonReadyStatus, modifiedStatus } = deployment;
    const usual = usualState(deployment);
    for (const row of upsert(rowsOfList, resources, () => resources.map(rowOf))) report(row, usual);
    for (const item of nonReadyStatus) report(rowOf(item), item.summary?.state ?? "");
    for (const item of modifiedStatus)
      report(rowOf(item), item.delete ? "Orphaned" : item.missing ? "Missing" : "Modified");
  }
  return [...rows.values()];
}

/** The state of a resource that neither detail list names. */
function usualState({ state, incomplete }: Deployment): string {
  if (state !== "NotReady" && state !== "Modified") return state;
  return incomplete ? "Unknown" : "Ready";
}
