import { worstFirst } from "../../core/health.ts";
import type { Judge, Viewpoint } from "../../core/judge.ts";
import { groupOf, type KubeObject, keyOf, pathOf, sameKind } from "../../core/objects.ts";
import { judgesOf } from "../../core/system.ts";
import { compareText, isFields } from "../../core/values.ts";
import type { Verdict } from "../../core/verdict.ts";
import { staleFieldsOf } from "../diff/differences.ts";
import { judgeOnce, type Question } from "../truth/question.ts";
import type { Subject } from "../truth/truth.ts";
import type { Assessment } from "./assessment.ts";

export function assessmentOf(
  { apiVersion, kind, metadata }: KubeObject,
  { isCluster }: Judge,
  { verdict, problem }: { readonly verdict: Verdict; readonly problem?: Error | undefined },
  hub: string,
  staleFields: readonly string[] = [],
): Assessment {
  const { name, uid } = metadata;
  const namespace = metadata.namespace || undefined;
  const labels = isFields(metadata.labels) ? metadata.labels : undefined;
  return {
    hub,
    apiVersion,
    kind,
    namespace,
    name,
    uid,
    labels,
    isCluster,
    staleFields,
    problem: problem?.message,
    ...verdict,
  };
}

/** Sets `toldBy` on the objects whose causes others among these tell, and takes it from the rest. */
export function withToldBy(items: readonly Assessment[]): Assessment[] {
  const scopeOf = ({ hub, apiVersion }: Assessment): string => `${hub}\n${groupOf(apiVersion)}\n`;
  // An object that could not be judged tells nothing of its children.
  const named = new Set(items.flatMap(({ explainedBy = [] }) => explainedBy));
  const judged = items.filter(
    (item) => named.has(keyOf(item)) && (item.health !== "unknown" || item.causes.length > 0),
  );
  const present = new Set(judged.map((item) => scopeOf(item) + keyOf(item)));
  return items.map((item) => {
    const { explainedBy = [] } = item;
    const isTold = explainedBy.length > 0 && explainedBy.every((other) => present.has(scopeOf(item) + other));
    return isTold === Boolean(item.toldBy) ? item : { ...item, toldBy: isTold ? explainedBy : undefined };
  });
}

/** The verdict of each object as it is stored, worst first. */
export async function assess(
  subjects: readonly Subject[],
  viewpoint: Viewpoint & Pick<Question, "countsQuirks">,
  hub = "",
): Promise<Assessment[]> {
  const items: Assessment[] = [];
  for (const judge of [...new Set(subjects.map(({ system }) => system))].flatMap(judgesOf)) {
    const byName = subjects
      .filter(({ kind }) => sameKind(kind, judge.kind))
      .map((subject) => ({ subject, path: pathOf(subject.stored.metadata) }))
      .sort((a, b) => compareText(a.path, b.path));
    for (const { subject } of byName) {
      const { verdict, problem } = await judgeOnce(judge, subject.stored, subject.storedReader, viewpoint);
      if (!verdict) continue;
      items.push(
        assessmentOf(
          subject.stored,
          judge,
          { verdict, problem },
          hub,
          await staleFieldsOf(subject, viewpoint.countsQuirks),
        ),
      );
    }
  }
  return worstFirst(withToldBy(items));
}
