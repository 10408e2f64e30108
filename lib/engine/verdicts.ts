// The one way from an object to its verdict, for every command and for the journal.
import { cleanVerdict } from "../core/credentials.ts";
import { InvalidObject } from "../core/errors.ts";
import { expectedChildren, type Judge, type Viewpoint } from "../core/judge.ts";
import { descendantsOf } from "../core/links.ts";
import { type Kind, type KubeObject, sameKind } from "../core/objects.ts";
import type { Remembered } from "../core/plan.ts";
import type { Reader } from "../core/reader.ts";
import { parseObject } from "../core/schema.ts";
import { judgesOf, type System } from "../core/system.ts";
import { type Cause, plainVerdict, type Verdict } from "../core/verdict.ts";
import { failedWith } from "./ports.ts";

export interface Judgement extends Remembered {
  /** Undefined if the object has nothing to do with the viewpoint's cluster. */
  readonly verdict: Verdict | undefined;
  /** What could not be read, if that is why the verdict is unknown. */
  readonly problem?: Error;
}

export function judgeOf(systems: readonly System[], kind: Kind): Judge | undefined {
  return systems.flatMap(judgesOf).find((judge) => sameKind(judge.kind, kind));
}

/** Says which kinds of child a dump lacks although the object's stored status shows some, or may lack in part. */
export function gapInDump(judge: Judge, object: KubeObject, viewpoint: Viewpoint): string | undefined {
  const absent = viewpoint.lacks ? expectedChildren(judge).filter(({ kind }) => viewpoint.lacks?.(kind)) : [];
  const target = absent.length > 0 ? judge.schema.safeParse(object).data : undefined;
  const kinds = absent.filter((need) => target && need.isExpected({ ...target, raw: object }));
  if (kinds.length === 0) {
    const unread = (viewpoint.mayLack ? descendantsOf(judge) : [])
      .filter(({ kind }) => viewpoint.mayLack?.(kind))
      .map(({ kind }) => kind.kind);
    return unread.length > 0
      ? `a file that may hold ${[...new Set(unread)].join(" or ")} objects was not read whole`
      : undefined;
  }
  return `the files hold no ${kinds.map(({ kind }) => kind.kind).join(" or ")}, though its status shows some`;
}

/** In a dump with a gap only a failure stands. The counts and the other causes may be the gap's doing. */
function despiteGap(gap: string, verdict: Verdict | undefined): Verdict {
  if (verdict?.health !== "failed") return plainVerdict("unknown", "Unknown", gap);
  const failures = verdict.causes.filter(({ health }) => health === "failed");
  const told = failures[0] ? `${failures[0].subject}: ${failures[0].message ?? failures[0].state}` : verdict.message;
  const files: Cause = { health: "unknown", subject: "files", state: "Unknown", message: gap };
  return {
    ...plainVerdict("failed", verdict.state, told),
    since: verdict.since,
    final: verdict.final,
    causes: [...failures, files],
  };
}

/** A finalizer can hold an object of any kind, and is often all that tells who is to let it go. */
function withFinalizers(verdict: Verdict, { metadata: { deletionTimestamp, finalizers } }: KubeObject): Verdict {
  if (!deletionTimestamp || !Array.isArray(finalizers) || finalizers.length === 0) return verdict;
  const names = finalizers.join(", ");
  const named = (message = ""): string =>
    message.includes(names) ? message : `${message}; held by the finalizer${finalizers.length > 1 ? "s" : ""} ${names}`;
  const inCause = (cause: Cause): Cause =>
    cause.subject === "deletion" && cause.state === "Deleting" ? { ...cause, message: named(cause.message) } : cause;
  const { message, causes, ownCauses } = verdict;
  return { ...verdict, message: named(message), causes: causes.map(inCause), ownCauses: ownCauses?.map(inCause) };
}

/** What is malformed, forbidden or not in the dump makes the verdict unknown. A failure that may pass is thrown. */
export async function judgeObject(
  judge: Judge,
  object: KubeObject,
  reader: Reader,
  viewpoint: Viewpoint,
): Promise<Judgement> {
  const judgement = await consult(judge, object, reader, viewpoint);
  const { verdict } = judgement;
  // Every verdict passes here, so none holds a credential.
  return verdict ? { ...judgement, verdict: cleanVerdict(withFinalizers(verdict, object)) } : judgement;
}

async function consult(judge: Judge, object: KubeObject, reader: Reader, viewpoint: Viewpoint): Promise<Judgement> {
  try {
    const gap = gapInDump(judge, object, viewpoint);
    const target = parseObject(judge.schema, object);
    const inputs = await judge.gather(target, reader, gap ? { ...viewpoint, hasGap: true } : viewpoint);
    const verdict = judge.verdict(inputs, viewpoint);
    if (gap) return { verdict: despiteGap(gap, verdict) };
    // Only a pass has a checkpoint to keep, and making one is not free.
    const remembered = viewpoint.brief ? judge.remember?.(inputs) : undefined;
    return remembered ? { verdict, checkpoint: remembered.checkpoint, covers: remembered.covers } : { verdict };
  } catch (error) {
    if (!(error instanceof InvalidObject || failedWith(error, "Forbidden", "NotInstalled"))) throw error;
    return { verdict: plainVerdict("unknown", "Unknown", error.message), problem: error };
  }
}
