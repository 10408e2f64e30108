import type * as z from "zod";
import { UserError } from "../../core/errors.ts";
import { firstIssue } from "../../core/schema.ts";
import { emptyFile, parseDocuments } from "./parse.ts";
import { namedSource, readText } from "./sources.ts";

/**
 * Reads the YAML or JSON documents of a file (`-` for standard input).
 * @throws UserError, naming the file and the cause, also if there is none.
 */
export async function readDocuments(path: string): Promise<unknown[]> {
  const source = namedSource(path);
  const documents = parseDocuments(await readText(source), source.name);
  if (documents.length === 0) throw emptyFile(source.name);
  return documents;
}

/** The same for a file that holds one document. */
export async function readDocument<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  const source = namedSource(path);
  const documents = await readDocuments(path);
  if (documents.length > 1) throw new UserError(`${source.name} holds ${documents.length} documents. Give it one.`);
  const result = schema.safeParse(documents[0]);
  if (result.success) return result.data;
  throw new UserError(`${source.name} has the wrong shape: ${firstIssue(result.error)}. Correct that value.`);
}
