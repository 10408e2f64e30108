import * as z from "zod";
import type { Kind } from "../../core/objects.ts";
import { conditions, count, listOf, metadata, optional, struct, text } from "../../core/schema.ts";

function argoKind(kind: string, shortName: string): Kind {
  const [plural, shortNames] = [`${kind.toLowerCase()}s`, [shortName, `${shortName}s`]];
  return { group: "argoproj.io", version: "v1alpha1", kind, plural, namespaced: true, shortNames };
}

export const APPLICATION = argoKind("Application", "app");
export const APPLICATION_SET = argoKind("ApplicationSet", "appset");

const anything = z.unknown().optional();
const destination = struct({ name: text, server: text, namespace: text });
/** An Application has either one source and revision, or lists of them. */
const sources = { source: anything, sources: listOf(z.unknown()) };
const revisions = { revision: text, revisions: listOf(z.string()) };
const resource = { kind: text, namespace: text, name: text, status: text };
const health = struct({ status: text, message: text, lastTransitionTime: text });

export const application = z.object({
  metadata,
  operation: anything,
  spec: struct({
    ...sources,
    destination,
    syncPolicy: struct({ automated: optional(z.object({ enabled: optional(z.boolean()) })) }),
    sourceHydrator: optional(
      z.object({
        drySource: struct({ repoURL: text }),
        syncSource: struct({ repoURL: text, path: text, targetBranch: text }),
      }),
    ),
  }),
  status: struct({
    conditions,
    health,
    resourceHealthSource: text,
    sync: struct({ status: text, ...revisions, comparedTo: struct({ ...sources, destination }) }),
    resources: listOf(z.object({ ...resource, health: optional(health) })),
    history: listOf(z.object({ ...sources, ...revisions })),
    operationState: struct({
      phase: text,
      message: text,
      startedAt: text,
      finishedAt: text,
      syncResult: struct({
        ...revisions,
        resources: listOf(z.object({ ...resource, message: text, hookType: text, hookPhase: text })),
      }),
    }),
    sourceHydrator: struct({
      currentOperation: struct({ phase: text, message: text, finishedAt: text }),
      lastSuccessfulOperation: struct({ drySHA: text, hydratedSHA: text }),
    }),
  }),
});
export type Application = z.output<typeof application>;

export const applicationSet = z.object({
  metadata,
  status: struct({ conditions, resources: listOf(z.object({ name: text })), resourcesCount: count }),
});
export type ApplicationSet = z.output<typeof applicationSet>;
