// The objects that a question is about, each as it is stored and with its true status.
import { UserError } from "../../core/errors.ts";
import { type Kind, type KubeObject, resourceOf, sameKind } from "../../core/objects.ts";
import type { ObjectReader, Reader } from "../../core/reader.ts";
import type { System } from "../../core/system.ts";
import { createReader } from "../../engine/read/reader.ts";
import { select } from "../../engine/selection.ts";
import { askedOf } from "./asked.ts";
import { Copy } from "./copy.ts";
import { type Coverage, together } from "./coverage.ts";
import { kindsOf } from "./kinds.ts";
import { judgeReader, type Question } from "./question.ts";
import { recompute } from "./recompute.ts";

export interface Subject {
  readonly system: System;
  readonly kind: Kind;
  readonly stored: KubeObject;
  /** With its true status. It is the stored object where Rollcall keeps none, or there is a problem. */
  readonly actual: KubeObject;
  /** Why its true status is not known. */
  readonly problem: string | undefined;
  /** Reads its system's objects as they truly are. */
  readonly reader: ObjectReader;
  /** Reads them as they are stored. */
  readonly storedReader: Reader;
}

export interface Truth extends Coverage {
  readonly subjects: readonly Subject[];
}

export class NoSuchObject extends UserError {
  constructor(kind: Kind, name: string, namespace: string | undefined) {
    const where = namespace && kind.namespaced ? ` in namespace ${namespace}. Try -n or -A.` : ". Check the name.";
    super(`There is no ${kind.kind} named ${name}${where}`);
  }
}

async function systemTruth(system: System, question: Question): Promise<Truth & { readable: boolean }> {
  const { source, store, systems, only, named } = question;
  const selection = select(systems, { only });
  const asked = await askedOf(system, selection, question);
  const recomputed = await recompute(system, selection, asked, question);
  const { scratch, reconcilers } = recomputed;
  const [reader, storedReader] = [createReader(scratch), judgeReader(source, store)];
  const isListing = named && named.name === undefined;
  const subjects: Subject[] = [];
  for (const kind of kindsOf(system)) {
    // A control plane lives in a namespace of its own, and comes with the cluster that it belongs to.
    const comesAlong =
      !isListing && reconcilers.some((reconciler) => reconciler.home && sameKind(reconciler.kind, kind));
    const problemOf = recomputed.problemsOf(kind);
    for (const stored of comesAlong ? recomputed.touched(kind) : asked.of(kind)) {
      const problem = problemOf(stored);
      const actual = (!problem && scratch.written(stored)) || stored;
      subjects.push({ system, kind, stored, actual, problem, reader, storedReader });
    }
  }
  return { subjects, ...together(asked, recomputed), readable: asked.readable };
}

/** @throws UserError if the named object does not exist, or nothing at all may be read. */
export async function findTruth(question: Question): Promise<Truth> {
  const { systems, named, namespace, onProgress } = question;
  const isNarrow = named?.name !== undefined;
  const onRead = (kind: Kind): void => onProgress?.(`Reading ${resourceOf(kind)}`);
  const source = question.inMemory ? question.source : new Copy(question.source, { namespace, isNarrow, onRead });
  const concerned = systems.filter((system) => !named || kindsOf(system).some((kind) => sameKind(kind, named.kind)));
  const results = await Promise.all(concerned.map((system) => systemTruth(system, { ...question, source })));
  const subjects = results.flatMap((result) => result.subjects);
  const { warnings, complete } = together(...results);
  if (!results.some(({ readable }) => readable)) {
    if (!complete) {
      throw new UserError(`Nothing could be read${namespace ? "" : " across all namespaces (try -n)"}: ${warnings[0]}`);
    }
    if (named && !(await source.serves(named.kind))) {
      throw new UserError(
        `The CRD ${resourceOf(named.kind)} is not installed. Check --context, or run rollcall doctor.`,
      );
    }
    const what = named ? `${named.kind.kind} objects` : "anything here";
    throw new UserError(`No part that is in use can compute ${what}. Check --only, or run rollcall doctor.`);
  }
  if (named?.name !== undefined && subjects.length === 0) throw new NoSuchObject(named.kind, named.name, namespace);
  return { subjects, warnings, complete };
}
