// Compares how many replicas an object wants with how many it says it has.
import type { Fields } from "../objects.ts";
import { wordsOf } from "./wording.ts";

export interface Counted {
  readonly isFull: boolean;
  readonly message: string;
}

const WANTED = /^desired\b|^expected (?!updated)/;
const READY =
  /^(?:(?:updated|current|number|num) )?(?:ready|available|healthy)(?: (?:replicas|instances|nodes|members|pods|machines|count))?$/;
const UPDATED = /^(?:updated|up to date) (?:replicas|number scheduled|instances|machine count)$/;
const UNREADY = /^(?:number )?(?:unavailable|unready|not ready)\b/;

/**
 * Undefined where the counts tell nothing. Go leaves a zero out, so a missing count of ready replicas is zero, unless
 * something else vouches for the object (`isVouchedFor`) and nothing shows that its controller keeps such a count.
 */
export function countsOf(spec: Fields, status: Fields, isVouchedFor: boolean): Counted | undefined {
  const numbers = Object.entries(status).filter((entry): entry is [string, number] => Number.isInteger(entry[1]));
  const named = (pattern: RegExp): [string, number][] => numbers.filter(([key]) => pattern.test(wordsOf(key)));
  const [ready, updated] = [named(READY), named(UPDATED)];
  const others = ready.length > 0 ? [spec.instances, spec.size, spec.count, status.instances, status.size] : [];
  const wanted = [spec.replicas, named(WANTED)[0]?.[1], status.replicas, ...others].find(Number.isInteger) as
    | number
    | undefined;
  if (wanted === undefined || Object.keys(status).length === 0) return undefined;

  const short = (message: string): Counted => ({ isFull: false, message });
  const lacking = [...ready, ...updated].find(([, count]) => count < wanted);
  if (lacking) return short(`status.${lacking[0]} is ${lacking[1]} of ${wanted}`);
  const unready = named(UNREADY).find(([, count]) => count > 0);
  if (unready) return short(`status.${unready[0]} is ${unready[1]}`);
  const { replicas, currentRevision, updateRevision } = status;
  if (typeof replicas === "number" && replicas > wanted && (updated.length > 0 || !isVouchedFor)) {
    return short(`status.replicas is ${replicas}, and ${wanted} are wanted`);
  }
  if (typeof currentRevision === "string" && typeof updateRevision === "string" && currentRevision !== updateRevision) {
    if (updated.length === 0 && wanted > 0) return short("no replica is at status.updateRevision");
  }
  if (ready[0] && wanted > 0) return { isFull: true, message: `status.${ready[0][0]} is ${ready[0][1]} of ${wanted}` };
  if (wanted === 0) {
    const isScaledDown = spec.replicas === 0 && status.observedGeneration !== undefined;
    return isScaledDown ? { isFull: true, message: "spec.replicas is 0, and it has none" } : undefined;
  }
  const keepsCounts =
    updated.length > 0 || (!isVouchedFor && named(/^(?:replicas|observed generation|desired .*)$/).length > 0);
  return keepsCounts ? short(`its status counts no ready replica of ${wanted}`) : undefined;
}
