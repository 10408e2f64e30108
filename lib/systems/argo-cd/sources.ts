// Whether what Argo CD has compared is what the spec asks for, and what it has deployed.
import { isFields, sameValue } from "../../core/values.ts";
import type { Application } from "./kinds.ts";

interface Sourced {
  readonly source?: unknown;
  readonly sources: readonly unknown[];
}

interface Revised {
  readonly revision: string;
  readonly revisions: readonly string[];
}

export function revisionsOf({ revision, revisions }: Revised): readonly string[] {
  return revisions.length > 0 ? revisions : revision ? [revision] : [];
}

/** The spec is as it was typed, while the status has been through Go, which drops `recurse: false` and adds `jsonnet: {}`. */
function withoutZeros(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutZeros);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutZeros(inner)] as const);
  return Object.fromEntries(entries.filter(([, inner]) => !sameValue(inner, undefined)));
}

function sameSources(a: Sourced, b: Sourced): boolean {
  const [first, second] = a.sources.length > 0 ? [a.sources, b.sources] : [a.source, b.source];
  return sameValue(first, second) || sameValue(withoutZeros(first), withoutZeros(second));
}

function wantedSources({ sources, source, sourceHydrator }: Application["spec"]): Sourced {
  if (!sourceHydrator) return { sources, source };
  const { repoURL, path, targetBranch } = sourceHydrator.syncSource;
  return {
    sources,
    source: { repoURL: repoURL || sourceHydrator.drySource.repoURL, path, targetRevision: targetBranch },
  };
}

/** The part of the spec that has changed since the last comparison, if one has. */
export function notCompared({ spec, status }: Application): "source" | "destination" | undefined {
  const { comparedTo } = status.sync;
  if (!sameSources(wantedSources(spec), comparedTo)) return "source";
  const [wanted, compared] = [spec.destination, comparedTo.destination];
  // Some releases fill in the server from the name, or the name from the server.
  const isSameCluster = wanted.name ? wanted.name === compared.name : wanted.server === compared.server;
  return isSameCluster && wanted.namespace === compared.namespace ? undefined : "destination";
}

export function hasDeployedWhatItCompared({ status: { sync, history } }: Application): boolean {
  const last = history.at(-1);
  return last !== undefined && sameValue(revisionsOf(sync), revisionsOf(last)) && sameSources(sync.comparedTo, last);
}

/** With a source hydrator, a pipeline knows the dry commit, and Argo CD syncs the one that was made from it. */
export function describeRevision(of: Revised, { status }: Application): string | undefined {
  const { drySHA, hydratedSHA } = status.sourceHydrator.lastSuccessfulOperation;
  const all = revisionsOf(of);
  return [...new Set([...(drySHA && all.includes(hydratedSHA) ? [drySHA] : []), ...all])].join(", ") || undefined;
}
