// The permissions that a part needs, for RBAC, the chart and `doctor`.
import type { Kind } from "./objects.ts";
import type { Part } from "./system.ts";
import { watchesOf } from "./watches.ts";

/** Also the folders of infra/rbac, which are applied one by one. */
export const LEVELS = ["read", "write", "secrets"] as const;
export type Level = (typeof LEVELS)[number];

export interface Grant {
  readonly kind: Kind;
  readonly subresource?: string | undefined;
  readonly verbs: readonly string[];
  readonly names?: readonly string[] | undefined;
  /** Without it the part still runs, and only some verdicts or targets are unknown. */
  readonly auxiliary?: boolean | undefined;
}

/** The name of a ClusterRole, of its binding, and of the group that is bound to it. */
export function roleName(level: Level, part: string): string {
  return `rollcall:${level}:${part}`;
}

export function grantsOf(part: Part, level: Level): readonly Grant[] {
  const { reads = [], owns, writes = [] } = part;
  if (level === "secrets") return reads.filter(({ optIn }) => optIn);
  if (level === "write") {
    return [...owns.map(({ kind }) => ({ kind, subresource: "status", verbs: ["patch"] })), ...writes];
  }
  const watched = watchesOf([part]).map(({ kind, auxiliary }) => ({
    kind,
    verbs: ["get", "list", "watch"],
    auxiliary,
  }));
  return [...watched, ...reads.filter(({ optIn }) => !optIn)];
}
