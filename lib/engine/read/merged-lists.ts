// The server tries a label selector on every object of the kind, so a list for each of many parents costs parents
// times children. Lists that differ only in their labels' values are therefore sent as one, with sets of values.
import { groupKindOf, isNewer, type Kind, type KubeObject } from "../../core/objects.ts";
import { groupBy, upsert } from "../../core/values.ts";
import type { Clock, Cluster, ListOptions } from "../ports.ts";

/** While a similar list is in flight, further ones wait to be sent together, but no longer than this. */
const MAX_WAIT_MS = 250;
/** Keeps the URL short. */
const MAX_MERGED = 64;

interface Caller {
  readonly options: ListOptions;
  visit(object: KubeObject): void;
  resolve(version: string): void;
  reject(error: unknown): void;
}

/** The lists of one kind, namespace and set of label keys. */
interface ListQueue {
  readonly kind: Kind;
  readonly keys: readonly string[];
  readonly waiting: Caller[];
}

function isMergeable({ heavy, selector, exactly, versionOnly, signal }: ListOptions): boolean {
  return heavy === true && !selector?.matchExpressions?.length && !exactly && !versionOnly && !signal;
}

/** The merged list is as fresh as any of its callers needs. No version means a consistent read. */
function freshest(callers: readonly Caller[]): string | undefined {
  return callers.map(({ options }) => options.notOlderThan).reduce((a, b) => a && b && (isNewer(a, b) ? a : b));
}

async function listTogether(cluster: Cluster, { kind, keys }: ListQueue, callers: readonly Caller[]): Promise<void> {
  const valuesIn = (labels: Readonly<Record<string, string>> | undefined): string =>
    JSON.stringify(keys.map((key) => labels?.[key]));
  const labelsOf = ({ options }: Caller): Readonly<Record<string, string>> => options.selector?.matchLabels ?? {};
  const byValues = groupBy(callers, (caller) => valuesIn(labelsOf(caller)));
  const matchExpressions = keys.map((key) => ({
    key,
    operator: "In",
    values: [...new Set(callers.map((caller) => labelsOf(caller)[key] as string))],
  }));
  const options = { ...callers[0]?.options, selector: { matchExpressions }, notOlderThan: freshest(callers) };
  const failed = new Set<Caller>();
  try {
    const version = await cluster.list(kind, options, (object) => {
      for (const caller of byValues.get(valuesIn(object.metadata.labels)) ?? []) {
        // A malformed child fails its own parent alone.
        try {
          if (!failed.has(caller)) caller.visit(object);
        } catch (error) {
          failed.add(caller);
          caller.reject(error);
        }
      }
    });
    for (const caller of callers) caller.resolve(version);
  } catch (error) {
    for (const caller of callers) caller.reject(error);
  }
}

/** `Cluster.list` with merging. A list is never joined once it is sent, so each answer is as fresh as its own would be. */
export function mergingLists(cluster: Cluster, clock: Clock): Cluster["list"] {
  const queues = new Map<string, ListQueue>();

  async function serve(key: string, queue: ListQueue): Promise<void> {
    while (queue.waiting.length > 0) {
      const answered = new AbortController();
      void listTogether(cluster, queue, queue.waiting.splice(0, MAX_MERGED)).then(() => answered.abort());
      if (queue.waiting.length === 0) await clock.sleep(MAX_WAIT_MS, answered.signal);
    }
    queues.delete(key);
  }

  return (kind, options, visit) => {
    if (!isMergeable(options)) return cluster.list(kind, options, visit);
    const { namespace, metadataOnly, namesOnly, unpaged } = options;
    const keys = Object.keys(options.selector?.matchLabels ?? {}).sort();
    const key = JSON.stringify([groupKindOf(kind), keys, namespace, metadataOnly, namesOnly, unpaged]);
    return new Promise((resolve, reject) => {
      const isFirst = !queues.has(key);
      const queue = upsert(queues, key, () => ({ kind, keys, waiting: [] }));
      queue.waiting.push({ options, visit, resolve, reject });
      if (isFirst) void serve(key, queue);
    });
  };
}
