// Asks the server about every access that a part declares. A review changes nothing.

import pLimit from "p-limit";
import type { ApiCluster } from "../../adapters/kube/cluster.ts";
import { type Grant, grantsOf, type Level, roleName } from "../../core/grants.ts";
import { FURTHER_PART } from "../../core/judged.ts";
import { type Kind, resourceOf, sameKind } from "../../core/objects.ts";
import { flag, struct } from "../../core/schema.ts";
import type { Part } from "../../core/system.ts";
import { groupBy, upsert } from "../../core/values.ts";
import { watchesOf } from "../../core/watches.ts";
import { someOf } from "../../core/words.ts";
import type { Selection } from "../../engine/selection.ts";
import { type Diagnosis, note, ok, problem, warning } from "./diagnosis.ts";

const REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const REVIEWS_AT_ONCE = 8;
const review = struct({ status: struct({ allowed: flag }) });

interface Scope {
  readonly selection: Selection;
  readonly namespace: string | undefined;
  /** Kinds that the cluster lacks, and for which no right is needed. */
  readonly absent: readonly Kind[];
}

function remedy(level: Level, part: string): string {
  const role =
    part === FURTHER_PART ? "what `npm run -s rbac -- PLURAL.GROUP,...` prints" : `infra/rbac/${level}/${part}.yaml`;
  return `apply ${role} and bind this user to ClusterRole ${roleName(level, part)}`;
}

export async function checkPermissions(
  cluster: ApiCluster,
  parts: readonly Part[],
  scope: Scope,
): Promise<Diagnosis[]> {
  const limit = pLimit(REVIEWS_AT_ONCE);
  const answers = new Map<string, Promise<boolean>>();
  const isAllowed = (resourceAttributes: object): Promise<boolean> =>
    upsert(answers, JSON.stringify(resourceAttributes), async () => {
      const request = { method: "POST", path: REVIEWS, body: { spec: { resourceAttributes } } } as const;
      return review.parse(await limit(() => cluster.request("review a permission", request))).status.allowed;
    });

  /** Such as `list, watch bundles.fleet.cattle.io`; empty if all is granted. */
  async function lacking(part: Part, grants: readonly Grant[]): Promise<string> {
    const needed = grants.filter(({ kind }) => !scope.absent.some((absent) => sameKind(absent, kind)));
    const asked = needed.flatMap(({ kind, verbs, subresource, names }) => {
      const anywhere = !kind.namespaced || watchesOf([part]).some((watch) => watch.kind === kind && watch.anyNamespace);
      const target = {
        group: kind.group,
        resource: kind.plural,
        subresource,
        namespace: anywhere ? undefined : scope.namespace,
      };
      const resource = resourceOf(kind) + (subresource ? `/${subresource}` : "");
      return verbs.flatMap((verb) =>
        (names ?? [undefined]).map(async (name) =>
          (await isAllowed({ ...target, verb, name })) ? [] : { verb, resource },
        ),
      );
    });
    const refused = groupBy((await Promise.all(asked)).flat(), ({ resource }) => resource);
    return someOf(
      [...refused].map(([resource, all]) => `${all.map(({ verb }) => verb).join("/")} ${resource}`),
      4,
    );
  }

  async function checkPart(part: Part): Promise<Diagnosis[]> {
    const { name } = part;
    const reads = grantsOf(part, "read");
    const [read, further, write, secrets] = await Promise.all(
      [
        reads.filter(({ auxiliary }) => !auxiliary),
        reads.filter(({ auxiliary }) => auxiliary),
        grantsOf(part, "write"),
        grantsOf(part, "secrets"),
      ].map((grants) => lacking(part, grants)),
    );
    const findings: Diagnosis[] = [];
    if (read) findings.push(problem(`${name} may not ${read}.`, `To let it read, ${remedy("read", name)}.`));
    if (further && !read) {
      findings.push(
        warning(
          `${name} may not ${further}, so what needs them is unknown.`,
          `To let it read, ${remedy("read", name)}.`,
        ),
      );
    }
    if (write && scope.selection.write.has(name)) {
      findings.push(problem(`${name} may not ${write}.`, `To let it write, ${remedy("write", name)}.`));
    } else if (write && !read) {
      findings.push(note(`${name} may observe, but not write.`, `Before --write, ${remedy("write", name)}.`));
    }
    if (secrets && !read) {
      findings.push(
        note(`${name} may not ${secrets}.`, `If release images need a sign-in, ${remedy("secrets", name)}.`),
      );
    }
    return findings;
  }

  const findings = await Promise.all(parts.map(checkPart));
  const granted = groupBy(
    parts.filter((_, index) => findings[index]?.length === 0),
    (part) => (grantsOf(part, "write").length > 0 ? "read and write" : "read"),
  );
  const told = [...granted].map(([what, own]) => ok(`${own.map(({ name }) => name).join(", ")} may ${what}.`));
  return [...told, ...findings.flat()];
}
