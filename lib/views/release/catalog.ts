// API discovery of every kind.
import pLimit from "p-limit";
import * as z from "zod";
import type { ApiCluster } from "../../adapters/kube/cluster.ts";
import { UserError } from "../../core/errors.ts";
import { type Kind, resourceOf } from "../../core/objects.ts";
import { firstIssue, flag, listOf, struct, text } from "../../core/schema.ts";
import { upsert } from "../../core/values.ts";
import { failedWith } from "../../engine/ports.ts";
import type { Catalog } from "../../systems/commands.ts";

const PARALLEL_REQUESTS = 8;

const versioned = struct({ version: text });
const groupList = z.object({
  groups: z.array(z.object({ name: z.string(), preferredVersion: versioned, versions: listOf(versioned) })),
});
const resourceList = z.object({
  resources: listOf(z.object({ name: z.string(), kind: text, namespaced: flag, verbs: listOf(z.string()) })),
});

export function discoverCatalog(cluster: Pick<ApiCluster, "request">): Catalog {
  const limit = pLimit(PARALLEL_REQUESTS);
  const known = new Map<string, Promise<Kind[]>>();

  async function discover<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const answer = schema.safeParse(await limit(() => cluster.request(`discover ${path}`, { method: "GET", path })));
    if (answer.success) return answer.data;
    throw new UserError(`Cannot discover ${path}: the answer is malformed at ${firstIssue(answer.error)}.`);
  }

  function kindsAt(group: string, version: string): Promise<Kind[]> {
    const path = [group ? "/apis" : "/api", ...[group, version].filter(Boolean).map(encodeURIComponent)].join("/");
    return upsert(known, path, async () =>
      (await discover(path, resourceList)).resources
        .filter(({ name, verbs }) => !name.includes("/") && verbs.includes("list") && verbs.includes("watch"))
        .map(({ name, kind, namespaced }) => ({ group, version, kind, plural: name, namespaced })),
    );
  }

  return {
    at: (group, version) =>
      kindsAt(group, version).catch((error) => (failedWith(error, "NotInstalled") ? [] : Promise.reject(error))),

    async preferred(isWanted) {
      const core = { name: "", preferredVersion: { version: "v1" }, versions: [] };
      const groups = [core, ...(await discover("/apis", groupList)).groups].filter(({ name }) => isWanted(name));
      // A kind that the preferred version lacks counts at the first other version that has it.
      const served = await Promise.all(
        groups.flatMap(({ name, preferredVersion, versions }) =>
          [preferredVersion, ...versions].filter(({ version }) => version).map(({ version }) => kindsAt(name, version)),
        ),
      );
      const first = new Map<string, Kind>();
      for (const kind of served.flat()) upsert(first, resourceOf(kind), () => kind);
      return [...first.values()];
    },
  };
}
