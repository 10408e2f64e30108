// One item for each target that needs an operator or is left alone, so that `doctor` and a takeover find them with a single query.
import * as z from "zod";
import { targetKey } from "../../core/objects.ts";
import { refSchema } from "../message.ts";
import { isInForce } from "../pass/yielding.ts";
import type { Store } from "../ports.ts";
import { CACHE_TTL_MS, type TargetState } from "./state.ts";

const PARTITION = "trouble";
/** Each pass renews the item, so an older one was left behind by a target that is gone. */
const STALE_MS = 24 * 3_600_000;

const troubleSchema = z.object({
  system: z.string(),
  // An item without a group was stored under a key that no pass renews or deletes any more.
  target: refSchema.required({ group: true }),
  at: z.number(),
  failing: z.object({ failures: z.number(), since: z.number(), message: z.string() }).optional(),
  yielded: z.array(z.object({ until: z.number(), manager: z.string(), part: z.string(), object: z.string() })),
  /** The detail that its status leaves out for size. */
  shed: z.string().optional(),
  /** The rules do not keep its status true. That is no fault, but a takeover must let it go. */
  leftAlone: z.boolean().optional(),
});
export type Trouble = z.output<typeof troubleSchema>;

/** With the resync off, a target that is left alone may have no pass for long. */
function lifetimeMs({ leftAlone }: Pick<Trouble, "leftAlone">): number {
  return leftAlone ? CACHE_TTL_MS : STALE_MS;
}

/** Brings the target's item in line with `state`, and resolves to whether one exists. */
export async function recordTrouble(
  store: Store,
  subject: Pick<Trouble, "system" | "target" | "shed" | "leftAlone">,
  state: TargetState,
  nowMs: number,
): Promise<true | undefined> {
  const key = { partition: PARTITION, id: `${subject.system}/${targetKey(subject.target)}` };
  const yielded = Object.values(state.wrote ?? {}).flatMap(({ yielded }) =>
    isInForce(yielded, nowMs) ? [yielded] : [],
  );
  if (state.failing || yielded.length > 0 || subject.shed || subject.leftAlone) {
    await store.put(
      key,
      { ...subject, at: nowMs, failing: state.failing, yielded },
      { expiresAt: nowMs + lifetimeMs(subject) },
    );
    return true;
  }
  if (state.troubled) await store.delete(key);
  return undefined;
}

export async function readTrouble(store: Store, nowMs: number): Promise<Trouble[]> {
  const items = await store.query(PARTITION);
  return items
    .flatMap((item) => troubleSchema.safeParse(item.value).data ?? [])
    .filter((trouble) => trouble.at > nowMs - lifetimeMs(trouble));
}
