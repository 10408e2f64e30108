// A Flux object's verdict with its source's and its dependencies', followed to the root.
import { asCause } from "../../core/findings.ts";
import { worstFirst } from "../../core/health.ts";
import { describe, pathOf, refOf, refTo } from "../../core/objects.ts";
import type { Ruling } from "../../core/rules.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import {
  dependenciesOf,
  type FluxObject,
  HELM_CHART,
  HELM_RELEASE,
  KUSTOMIZATION,
  type Link,
  sourceOf,
} from "./kinds.ts";
import { DEPENDENCY_NOT_READY, haltOf, ownVerdict, revisionOf } from "./own.ts";

/** An object that another names: it is there, it does not exist, or it is not known for the reason given. */
export type Found = FluxObject | undefined | { readonly unread: string };

export interface Surroundings {
  find(link: Link): Found;
  readonly ruling: Ruling;
}

export function nameOf(link: Link): string {
  return describe(refTo(link.kind, link));
}

export function isThere(found: Found): found is FluxObject {
  return found !== undefined && !("unread" in found);
}

function notThere(found: Exclude<Found, FluxObject>): Verdict {
  return found
    ? plainVerdict("unknown", "Unknown", found.unread)
    : plainVerdict("waiting", "NotFound", "it does not exist");
}

/** What the source offers, if that is not what runs. */
function newerIn(source: FluxObject, { raw, status }: FluxObject): string | undefined {
  const offered = source.status.artifact.revision;
  const [release] = status.history;
  if (raw.kind === KUSTOMIZATION.kind)
    return offered === status.lastAppliedRevision ? undefined : offered || "no artifact";
  if (raw.kind !== HELM_RELEASE.kind) return undefined;
  if (source.raw.kind === HELM_CHART.kind)
    return offered === release?.chartVersion ? undefined : offered || "no artifact";
  return release?.ociDigest && !offered.endsWith(release.ociDigest) ? offered : undefined;
}

/** Flux keeps an object Ready on the old artifact while its source fails. */
function withSource(object: FluxObject, own: Verdict, surroundings: Surroundings): Verdict {
  const link = sourceOf(object);
  if (!link) return own;
  const [subject, source] = [nameOf(link), surroundings.find(link)];
  const theirs = isThere(source) ? withoutDependencies(source, surroundings) : notThere(source);
  const looksWell = own.health === "ready" || own.health === "drifted";
  if (theirs.health === "failed" || (looksWell && !isThere(source))) {
    const causes = [asCause(subject, theirs)];
    // It has a fault of its own besides, unless it only lacks the artifact.
    if (own.health === "failed" && !/Artifact|Source|Chart/.test(own.state)) return { ...own, causes };
    const state =
      theirs.health === "failed" ? "SourceFailed" : theirs.health === "unknown" ? "Unknown" : "SourceNotFound";
    return {
      ...plainVerdict(theirs.health, state, `its source ${subject}: ${theirs.message}`),
      since: theirs.since,
      causes,
      ...(theirs.health === "failed" && { symptom: true }),
    };
  }
  const newer = looksWell && isThere(source) && newerIn(source, object);
  if (!newer) return own;
  const message = `its source ${subject} has ${newer}, and it runs ${revisionOf(object, true) ?? "nothing"}`;
  return { ...plainVerdict("waiting", "BehindSource", message), revision: revisionOf(object, true) };
}

function withoutDependencies(object: FluxObject, surroundings: Surroundings): Verdict {
  const settled = surroundings.ruling(object.raw) ?? haltOf(object);
  const verdict = settled ?? withSource(object, ownVerdict(object), surroundings);
  const revision = verdict.state === "SourceFailed" ? undefined : revisionOf(object, verdict.health === "ready");
  return { revision, ...verdict };
}

export function waitsForDependency(object: FluxObject): boolean {
  return !haltOf(object) && ownVerdict(object).state === DEPENDENCY_NOT_READY;
}

/** The dependencies that are not ready for a reason of their own, by name, and the way back to the start, if there is one. */
function trace(start: FluxObject, surroundings: Surroundings): { roots: Map<string, Verdict>; cycle?: string[] } {
  const startName = describe(refOf(start.raw));
  const roots = new Map<string, Verdict>();
  const seen = new Set<string>();
  const queue = [{ object: start, way: [pathOf(start.metadata)] }];
  for (const { object, way } of queue) {
    for (const link of dependenciesOf(object)) {
      const name = nameOf(link);
      if (name === startName) return { roots, cycle: [...way, pathOf(link)] };
      if (seen.has(name)) continue;
      seen.add(name);
      const found = surroundings.find(link);
      const verdict = isThere(found) ? withoutDependencies(found, surroundings) : notThere(found);
      if (isThere(found) && verdict.state === DEPENDENCY_NOT_READY)
        queue.push({ object: found, way: [...way, pathOf(link)] });
      else if (verdict.health !== "ready" && verdict.health !== "drifted") roots.set(name, verdict);
    }
  }
  // Where all only wait for each other, the last one reached is in or before a cycle, or about to go on.
  const last = queue.at(-1)?.object;
  if (roots.size === 0 && last && last !== start) {
    roots.set(describe(refOf(last.raw)), withoutDependencies(last, surroundings));
  }
  return { roots };
}

export function fluxVerdict(object: FluxObject, surroundings: Surroundings): Verdict {
  const verdict = withoutDependencies(object, surroundings);
  if (verdict.state !== DEPENDENCY_NOT_READY) return verdict;
  const { roots, cycle } = trace(object, surroundings);
  if (cycle) {
    return {
      ...verdict,
      health: "failed",
      state: "DependencyCycle",
      message: `it depends on itself: ${cycle.join(" → ")}`,
    };
  }
  const causes = worstFirst([...roots].map(([subject, root]) => asCause(subject, root)));
  const [root] = causes;
  if (!root) return verdict;
  return {
    ...verdict,
    message: `it waits for ${root.subject}: ${root.message}`,
    causes,
    ...(root.state !== "NotFound" && { symptom: true }),
  };
}
