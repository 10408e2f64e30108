// What `status` and `report` find out about one hub.
import { groupOf } from "../../core/objects.ts";
import { timestamp } from "../../core/values.ts";
import { type JournalEntry, subjectKey } from "../../engine/journal/entry.ts";
import { readLatest } from "../../engine/journal/read.ts";
import { withProblems } from "../truth/coverage.ts";
import type { Question } from "../truth/question.ts";
import { findTruth, type Truth } from "../truth/truth.ts";
import { assess } from "./assess.ts";
import type { Assessment } from "./assessment.ts";
import { withPools } from "./pools.ts";

export interface Survey extends Truth {
  /** Worst first. */
  readonly assessments: readonly Assessment[];
}

/** Each object's latest entry in the journal, by `subjectKey`. */
export type Latest = ReadonlyMap<string, JournalEntry>;

/** The journal has seen a state begin, where objects often tell no time. An entry of another state tells nothing. */
function withAges(items: readonly Assessment[], latest: Latest, nowMs: number): Assessment[] {
  return items.map((item) => {
    const entry = latest.get(subjectKey({ ...item, group: groupOf(item.apiVersion) }));
    if (entry?.health !== item.health || entry.state !== item.state) return item;
    const sinceMs = Date.parse(entry.stateSince);
    return sinceMs <= nowMs ? { ...item, since: timestamp(sinceMs) } : item;
  });
}

/** `known` spares reading the latest entries from the store. */
export async function survey(question: Question, hub: string, known?: Latest): Promise<Survey> {
  const { store, nowMs, cluster, onProgress } = question;
  const truth = await findTruth(question);
  onProgress?.("Judging");
  const pooled = await withPools(await assess(truth.subjects, question, hub), truth.subjects, question);
  const judged = pooled.items;
  const problems = judged.flatMap((target) => (target.problem ? { target, message: target.problem } : []));
  const { warnings, complete } = withProblems(truth, problems);
  const damage: string[] = [];
  // The journal knows whole objects, not their share of one cluster.
  const onDamaged = ({ message }: Error): number => damage.push(message);
  const latest = cluster === undefined ? (known ?? (store && (await readLatest(store, { onDamaged })))) : undefined;
  const assessments = latest ? withAges(judged, latest, nowMs) : judged;
  return {
    subjects: truth.subjects,
    assessments,
    warnings: [...warnings, ...pooled.warnings, ...damage],
    complete: complete && damage.length === 0,
  };
}
