// The manifests of infra/rbac, from what each part declares. `npm run rbac` writes them.
import { dump } from "js-yaml";
import type { Fields, Kind } from "../../lib/core/objects.ts";
import type { Part } from "../../lib/core/system.ts";
import { groupBy, sortBy } from "../../lib/core/values.ts";

/** Also the folders, which are applied one by one. */
export type Level = "read" | "write" | "secrets";

interface Grant {
  readonly kind: Kind;
  readonly subresource?: string | undefined;
  readonly verbs: readonly string[];
  readonly names?: readonly string[] | undefined;
}

const RBAC = "rbac.authorization.k8s.io";

/** The name of a ClusterRole, of its binding, and of the group that is bound to it. */
export function roleName(level: Level, part: string): string {
  return `rollcall:${level}:${part}`;
}

export function grantsOf(part: Part, level: Level): readonly Grant[] {
  const reads = part.reads ?? [];
  if (level === "write") return part.writes;
  if (level === "secrets") return reads.filter(({ optIn }) => optIn);
  const watched = part.watches.map(({ kind }) => ({ kind, verbs: ["get", "list", "watch"] }));
  return [...watched, ...reads.filter(({ optIn }) => !optIn)];
}

function rulesOf(grants: readonly Grant[]): Fields[] {
  const alike = groupBy(grants, ({ kind, verbs, names }) => JSON.stringify([kind.group, verbs, names]));
  return sortBy(alike, ([key]) => key).map(([, same]) => ({
    apiGroups: [same[0]?.kind.group],
    resources: [
      ...new Set(same.map(({ kind, subresource }) => kind.plural + (subresource ? `/${subresource}` : ""))),
    ].sort(),
    resourceNames: same[0]?.names,
    verbs: same[0]?.verbs,
  }));
}

function manifest(name: string, grants: readonly Grant[], subject: Fields): string {
  const metadata = { name, labels: { "app.kubernetes.io/name": "rollcall" } };
  const documents = [
    { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata, rules: rulesOf(grants) },
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRoleBinding",
      metadata,
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
      subjects: [subject],
    },
  ];
  const yaml = documents.map((document) => dump(document, { noRefs: true, skipInvalid: true, quotingType: '"' }));
  return `# Written by \`npm run rbac\` from the parts' declarations.\n${yaml.join("---\n")}`;
}

/** By path below infra/rbac. */
export function rbacFiles(parts: readonly Part[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const part of parts) {
    for (const level of ["read", "write", "secrets"] as const) {
      const name = roleName(level, part.name);
      const grants = grantsOf(part, level);
      if (grants.length > 0)
        files.set(`${level}/${part.name}.yaml`, manifest(name, grants, { apiGroup: RBAC, kind: "Group", name }));
    }
  }
  const account = { kind: "ServiceAccount", namespace: "rollcall", name: "rollcall-watcher" };
  const allReads = parts.flatMap((part) => grantsOf(part, "read"));
  return files.set("watcher.yaml", manifest("rollcall:watcher", allReads, account));
}
