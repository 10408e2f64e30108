// A verdict's causes as the journal holds them: one flat list, each with a key that is equal wherever that cause occurs.
import { LRUCache } from "lru-cache";
import { causeKey, lastName, masked } from "../../core/causes.ts";
import { digestOf } from "../../core/digest.ts";
import { worstFirst } from "../../core/health.ts";
import { groupBy, sortBy, upsert } from "../../core/values.ts";
import type { Cause, Delivery, Standing, Verdict } from "../../core/verdict.ts";

export interface FlatCause extends Pick<Standing, "health" | "state" | "symptom" | "deliberate"> {
  readonly key: string;
  /** From the outermost subject to the innermost message. */
  readonly message: string;
  /** Its clusters differ in their words, and `message` is that of one. */
  readonly varies?: true | undefined;
  /** The IDs of its clusters, sorted. Empty for a cause that is the object's own. */
  readonly clusters: readonly string[];
}

/** Masking is slow, and each pass over a large fleet meets the same texts again. */
const keys = new LRUCache<string, string>({ maxSize: 4_000_000, sizeCalculation: (_, text) => text.length + 100 });

/** The message of a drift is its patch, which may hold anything that the resource does, so only its state is told. */
function lineOf(standing: Standing): string {
  const { health, state, message, symptom, causes = [] } = standing;
  const own = health !== "drifted" && message;
  // What is less bad than this, or only follows from it, does not explain it.
  const deeper = own ? causes.filter((cause) => cause.health === health && (symptom || !cause.symptom)) : causes;
  return causeLine(deeper) ?? (own || state);
}

/** The worst of these causes in one line. */
export function causeLine(causes: readonly Cause[] = []): string | undefined {
  const [worst] = worstFirst(causes);
  return worst && worst.health !== "ready" ? `${worst.subject}: ${lineOf(worst)}` : undefined;
}

function keyOf({ symptom, deliberate }: Standing, text: string): string {
  return digestOf(JSON.stringify([text, symptom, deliberate]));
}

function flat(standing: Standing, key: string, message: string, clusters: readonly string[] = []): FlatCause {
  const { health, state, symptom, deliberate } = standing;
  return { key, health, state, message, clusters, symptom, deliberate };
}

function ofDeliveries(deliveries: readonly Delivery[]): FlatCause[] {
  const texts = new Map<Standing["causes"], string>();
  const textOf = ({ health, state, message, symptom, deliberate, causes }: Delivery): string =>
    [health, state, message, symptom, deliberate, upsert(texts, causes, () => JSON.stringify(causes))].join("\n");
  const unready = deliveries.filter(({ health }) => health !== "ready");
  return [...groupBy(unready, textOf)].map(([text, same]) => {
    const first = same[0] as Delivery;
    const clusters = same.map(({ cluster }) => cluster);
    // A text that several clusters share does not speak of one of them, whatever names it holds.
    const isAlone = clusters.every((cluster) => cluster === first.cluster);
    const names = isAlone ? [lastName(first.cluster), first.displayName ?? ""] : [];
    const cached = `${names}\n${text}`;
    const key = keys.get(cached) ?? keyOf(first, causeKey(first, ...names));
    keys.set(cached, key);
    return flat(first, key, lineOf(first), clusters);
  });
}

function ofCause(cause: Cause, membersAreClusters: boolean): FlatCause {
  const { subject, members } = cause;
  // A group's subject is its size, or its only member.
  const text = members ? causeKey(cause, lastName(members[0] ?? "")) : `${masked(subject)}\n${causeKey(cause)}`;
  return flat(cause, keyOf(cause, text), `${subject}: ${lineOf(cause)}`, membersAreClusters ? members : []);
}

function flatten(verdict: Verdict): FlatCause[] {
  if (verdict.health === "ready") return [];
  const { deliveries, ownCauses = [], counts } = verdict;
  const ofClusters = !deliveries && counts.clusters !== undefined;
  const found = (deliveries ? ownCauses : verdict.causes)
    .filter(({ health }) => health !== "ready")
    .map((cause) => ofCause(cause, ofClusters))
    .concat(ofDeliveries(deliveries ?? []));
  if (found.length === 0) return [flat(verdict, keyOf(verdict, causeKey(verdict)), lineOf(verdict))];
  const merged = [...groupBy(found, ({ key }) => key).values()].map((same) => {
    const clusters = [...new Set(same.flatMap((cause) => cause.clusters))].sort();
    const first = same[0] as FlatCause;
    const varies = same.some(({ message }) => message !== first.message) || undefined;
    return { cause: { ...first, clusters, varies }, health: first.health, members: clusters };
  });
  return worstFirst(sortBy(merged, ({ cause }) => cause.key)).map(({ cause }) => cause);
}

/** A pass asks several times about one verdict. */
const flattened = new WeakMap<Verdict, readonly FlatCause[]>();

/** The worst first, then the most widespread. Empty exactly if the verdict is ready. */
export function causesOf(verdict: Verdict): readonly FlatCause[] {
  const causes = flattened.get(verdict) ?? flatten(verdict);
  flattened.set(verdict, causes);
  return causes;
}
