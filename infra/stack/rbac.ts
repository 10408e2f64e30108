// The manifests of infra/rbac, from what each part declares. `npm run rbac` writes them.

import { dump } from "js-yaml";
import { type Grant, grantsOf, LEVELS, roleName } from "../../lib/core/grants.ts";
import { FURTHER_PART } from "../../lib/core/judged.ts";
import type { Fields } from "../../lib/core/objects.ts";
import type { Part } from "../../lib/core/system.ts";
import { groupBy, sortBy } from "../../lib/core/values.ts";
import { systemsWith } from "./further.ts";

const RBAC = "rbac.authorization.k8s.io";
const WATCHER_POD = { kind: "ServiceAccount", namespace: "rollcall", name: "rollcall-watcher" };

export function rulesOf(grants: readonly Grant[]): Fields[] {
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

function manifest(name: string, grants: readonly Grant[], ...subjects: Fields[]): string {
  const metadata = { name, labels: { "app.kubernetes.io/name": "rollcall" } };
  const documents = [
    { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata, rules: rulesOf(grants) },
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRoleBinding",
      metadata,
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
      subjects,
    },
  ];
  const yaml = documents.map((document) => dump(document, { noRefs: true, skipInvalid: true, quotingType: '"' }));
  return `# Written by \`npm run rbac\` from the parts' declarations.\n${yaml.join("---\n")}`;
}

/** By path below infra/rbac. */
export function rbacFiles(parts: readonly Part[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const part of parts) {
    for (const level of LEVELS) {
      const name = roleName(level, part.name);
      const grants = grantsOf(part, level);
      if (grants.length > 0)
        files.set(`${level}/${part.name}.yaml`, manifest(name, grants, { apiGroup: RBAC, kind: "Group", name }));
    }
  }
  const allReads = parts.flatMap((part) => grantsOf(part, "read"));
  return files.set("watcher.yaml", manifest("rollcall:watcher", allReads, WATCHER_POD));
}

/** The role for reading further kinds, for the stack's functions and for the watcher as a pod. */
export function furtherRole(resources: readonly string[]): string {
  const name = roleName("read", FURTHER_PART);
  const parts = systemsWith(resources).flatMap(({ parts }) => parts.filter((part) => part.name === FURTHER_PART));
  return manifest(
    name,
    parts.flatMap((part) => grantsOf(part, "read")),
    { apiGroup: RBAC, kind: "Group", name },
    WATCHER_POD,
  );
}
