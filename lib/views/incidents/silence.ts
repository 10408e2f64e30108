// Finds the objects that `silence` names, and sets or removes their annotation.
import { messageOf, UserError } from "../../core/errors.ts";
import { describe, type Kind, type KubeObject, pathOf, type Ref, refTo } from "../../core/objects.ts";
import type { Selector } from "../../core/selector.ts";
import { sortBy } from "../../core/values.ts";
import { someOf } from "../../core/words.ts";
import { SILENCE_ANNOTATION } from "../../engine/incidents/silence.ts";
import type { Cluster } from "../../engine/ports.ts";
import { judgeOf } from "../../engine/verdicts.ts";
import { findNamed } from "../truth/kinds.ts";
import type { Question } from "../truth/question.ts";

export interface Silenced extends Ref {
  readonly group: string;
  /** Null if the silence is lifted. */
  readonly until: string | null;
  /** Why the object was left as it was. */
  readonly error?: string;
}

export interface SilenceRequest {
  readonly kind: Kind;
  readonly name?: string | undefined;
  readonly selector?: Selector | undefined;
  /** RFC 3339, or null to lift. */
  readonly until: string | null;
  readonly dryRun: boolean;
}

async function objectsOf(question: Question, { kind, name, selector }: SilenceRequest): Promise<KubeObject[]> {
  const namespace = kind.namespaced ? question.namespace : undefined;
  const where = namespace ? `in namespace ${namespace}` : "on this hub";
  if (name === undefined) {
    const found: KubeObject[] = [];
    await question.source.list(kind, { namespace, selector, metadataOnly: true }, (object) => found.push(object));
    if (found.length > 0) return sortBy(found, ({ metadata }) => pathOf(metadata));
    throw new UserError(`No ${kind.kind} ${selector ? "has these labels" : "is"} ${where}, so nothing is changed.`);
  }
  const found = await findNamed(question, kind, name, judgeOf(question.systems, kind));
  if (found.length === 1) return found;
  if (found.length === 0) throw new UserError(`There is no ${kind.kind} ${name} ${where}. Check its name, and -n.`);
  const paths = found.map(({ metadata }) => pathOf(metadata));
  throw new UserError(`${name} may be ${someOf(paths, 5)}. Name one, with -n.`);
}

/** An object that cannot be changed keeps no other from it. */
export async function silence(question: Question, cluster: Cluster, request: SilenceRequest): Promise<Silenced[]> {
  const { kind, until, dryRun } = request;
  const results: Silenced[] = [];
  for (const { metadata } of await objectsOf(question, request)) {
    if (until === null && metadata.annotations?.[SILENCE_ANNOTATION] === undefined) continue;
    const result = { group: kind.group, ...refTo(kind, metadata), until };
    const patch = { metadata: { uid: metadata.uid, annotations: { [SILENCE_ANNOTATION]: until } } };
    try {
      if (!dryRun) await cluster.patch(kind, metadata, patch);
      results.push(result);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      results.push({ ...result, error: `${describe(result)} is left as it was: ${messageOf(error)}` });
    }
  }
  return results;
}
