// The Hold: the parameter of a part's admission policies, which hold its fields for as long as Rollcall renews it.
// Rollcall creates it. Manifests with both a CRD and its objects would fail at the first `kubectl apply` or `helm upgrade`.
import * as z from "zod";
import type { Kind, Name } from "../../core/objects.ts";
import { flag, listOf, metadata, type Seen, struct, text } from "../../core/schema.ts";
import type { Part } from "../../core/system.ts";

export const HOLD: Kind = {
  group: "takeover.kube-rollcall.io",
  version: "v1",
  kind: "Hold",
  plural: "holds",
  namespaced: false,
};

/** A renewal takes up to a second to be swept, and is asked for at each third. */
export const MIN_HOLD_SECONDS = 5;

export const holdSchema = z.object({
  metadata,
  spec: struct({ expiresAt: text, namespaces: listOf(text), letGo: listOf(text), confirmed: flag }),
});
/** Named after its part. `views/takeover/crd.ts` describes its fields. */
export type Hold = Seen<z.output<typeof holdSchema>>;

export function canTakeOver({ handOver }: Part): boolean {
  return handOver.by === "policy";
}

export function letGoEntry(kind: string, { namespace = "", name }: Name): string {
  return `${kind}/${namespace}/${name}`;
}

/** Epoch milliseconds. */
export function expiryOf({ spec }: Hold): number {
  return Date.parse(spec.expiresAt) || 0;
}

export function isAlive(hold: Hold | undefined, nowMs: number): hold is Hold {
  return hold !== undefined && expiryOf(hold) > nowMs;
}
