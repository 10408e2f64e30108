import * as z from "zod";

/** On a Cluster or any judged object: until this time it counts towards no incident. */
export const SILENCE_ANNOTATION = "kube-rollcall/silence-until";

const instant = z.iso.datetime({ offset: true });

/** Epoch milliseconds. Undefined unless the text is a time in RFC 3339 with its zone. */
export function silenceEnd(annotation: string): number | undefined {
  const text = annotation.trim();
  return instant.safeParse(text).success ? Date.parse(text) : undefined;
}

export function badSilence(object: string, annotation: string): string {
  return `${object} is not silenced: its ${SILENCE_ANNOTATION} is ${JSON.stringify(annotation)}, which is not a time such as 2026-03-06T12:00:00Z`;
}
