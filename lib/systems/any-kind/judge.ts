// The judge of a kind that no system knows: by the user's rule, as Kubernetes documents it, or by conventions.
import { byConventions } from "../../core/conventions/index.ts";
import { deletion, pauseInSpec } from "../../core/findings.ts";
import { type JudgeRules, judge } from "../../core/judge.ts";
import { groupKindOf, type Kind, type KubeObject } from "../../core/objects.ts";
import type { Ruling } from "../../core/rules.ts";
import { metadataOnly } from "../../core/schema.ts";
import { plainVerdict, type Verdict } from "../../core/verdict.ts";
import { BUILT_IN, shown } from "./built-in.ts";
import { gatewayVerdict } from "./gateway.ts";
import { isBuiltInWithoutStatus, isDefinedWithoutStatus } from "./statusless.ts";

/** A CRD is large, and is not read again for each of its objects. */
const DEFINITION_MS = 10 * 60_000;

/** Verdicts that other systems lend, by `groupKindOf`. */
export type Lent = Readonly<Record<string, (object: KubeObject, nowMs: number) => Verdict>>;

export function anyKindJudge(kind: Kind, ruling: Ruling, lent: Lent): JudgeRules {
  const key = groupKindOf(kind);
  const documented = (object: KubeObject, nowMs: number): Verdict | undefined =>
    Object.hasOwn(lent, key)
      ? lent[key]?.(object, nowMs)
      : (BUILT_IN.get(key)?.(shown(object)) ?? gatewayVerdict(object));
  let definition: { readonly untilMs: number; readonly lacksStatus: Promise<boolean> } | undefined;

  return judge({
    schema: metadataOnly,
    async gather({ raw }, reader, { nowMs }) {
      if (isBuiltInWithoutStatus(kind)) return { raw, lacksStatus: true };
      if (raw.status !== undefined) return { raw, lacksStatus: false };
      if (!definition || nowMs >= definition.untilMs) {
        definition = { untilMs: nowMs + DEFINITION_MS, lacksStatus: isDefinedWithoutStatus(kind, reader) };
        definition.lacksStatus.catch(() => {
          definition = undefined;
        });
      }
      return { raw, lacksStatus: await definition.lacksStatus };
    },
    verdict({ raw, lacksStatus }, { cluster, nowMs }) {
      if (cluster !== undefined) return undefined;
      const exists = lacksStatus
        ? plainVerdict("ready", "Exists", `it exists, and a ${kind.kind} has no health to report`)
        : undefined;
      return ruling(raw) ?? deletion(raw) ?? pauseInSpec(raw) ?? documented(raw, nowMs) ?? exists ?? byConventions(raw);
    },
  });
}
