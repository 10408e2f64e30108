import type * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { firstIssue } from "../../core/schema.ts";
import { emptyFile, parseDocuments } from "./parse.ts";
import { namedSource, readText } from "./sources.ts";

function documentsIn(text: string, name: string): unknown[] {
  const documents = parseDocuments(text, name);
  if (documents.length === 0) throw emptyFile(name);
  return documents;
}

export function onlyDocument(text: string, name: string): unknown {
  const documents = documentsIn(text, name);
  if (documents.length > 1) throw new UserError(`${name} holds ${documents.length} documents. Give it one.`);
  return documents[0];
}

/** `path` leads from the top of the file to the value. */
export function shaped<T>(value: unknown, schema: z.ZodType<T>, name: string, path: readonly PropertyKey[] = []): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  for (const issue of result.error.issues) issue.path.unshift(...path);
  throw new UserError(`${name} has the wrong shape: ${firstIssue(result.error)}. Correct that value.`);
}

/**
 * Reads the YAML or JSON documents of a file (`-` for standard input).
 * @throws UserError, naming the file and the cause, also if there is none.
 */
export async function readDocuments(path: string): Promise<unknown[]> {
  const source = namedSource(path);
  return documentsIn(await readText(source), source.name);
}

/** The same for a file that holds one document. */
export async function readDocument<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  const source = namedSource(path);
  return shaped(onlyDocument(await readText(source), source.name), schema, source.name);
}
