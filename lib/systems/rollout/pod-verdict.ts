// The verdict of a Pod that is asked about by itself.
import { fieldsOf } from "../../core/conventions/evidence.ts";
import type { KubeObject } from "../../core/objects.ts";
import { parseObject } from "../../core/schema.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { pod } from "./kinds.ts";
import { podTrouble } from "./pods.ts";

export function podVerdict(raw: KubeObject, nowMs: number): Verdict {
  const seen = parseObject(pod, raw);
  const { phase } = seen.status;
  if (phase === "Succeeded") return plainVerdict("ready", phase, "all its containers have ended well");
  const trouble = podTrouble(seen, { isCurrent: true }, nowMs);
  if (phase === "Failed" || phase === "Unknown") {
    const { reason, message } = fieldsOf(raw.status);
    const why = [reason, message, trouble?.health === "failed" && trouble.message].filter(
      (text) => text && typeof text === "string",
    );
    const verdict = plainVerdict(
      phase === "Failed" ? "failed" : "unknown",
      phase,
      [`status.phase is ${phase}`, ...why].join(": "),
    );
    return phase === "Failed" ? { ...verdict, final: true } : verdict;
  }
  if (!trouble) return plainVerdict("ready", "Ready", "Ready=True");
  const { health, state, message = state, since, endsAt } = trouble;
  return {
    ...plainVerdict(health, state, message.replace("of the current revision", "it is not ready")),
    since,
    changesAt: endsAt,
  };
}
