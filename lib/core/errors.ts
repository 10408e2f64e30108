/** An error that the user can act on. Its message is one line: the thing, the cause and the remedy. */
export class UserError extends Error {}

/** An object that fails its schema. */
export class InvalidObject extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
