import { messageOf, UserError } from "../../core/errors.ts";
import { NewerFormat } from "../../engine/ports.ts";

/** A read found no store, or none of this hub. Callers that can do without one tell it from damage by this class. */
export class NoStore extends UserError {
  constructor(
    message: string,
    /** The hubs that the store does hold. */
    readonly hubs: readonly string[] = [],
  ) {
    super(message);
  }
}

/** A file does not hold what was written to it. */
export class Damaged extends UserError {
  constructor(
    readonly file: string,
    readonly symptom: string,
  ) {
    super(
      `${file} is damaged: ${symptom}. Restore the state folder from a backup, or save what is left with "rollcall state salvage NEW_FOLDER".`,
    );
  }
}

/** For what the system refuses: no permission, no space, not a folder. */
export function unusable(path: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  return new UserError(`Cannot use ${path}: ${messageOf(error)}. Mend that, or name another folder with --state.`);
}

export function diskFull(file: string, error: unknown): UserError {
  return new UserError(
    `Cannot write ${file}: ${messageOf(error)}. Free or add space, or start "rollcall run" with a shorter --retain.`,
  );
}

export function noStoreIn(folder: string): NoStore {
  return new NoStore(`There is no store in ${folder}. Check --state, or start one with "rollcall run".`);
}

export function laterRelease(file: string): NewerFormat {
  return new NewerFormat(`${file} was written by a later release of Rollcall and is left alone. Upgrade this one.`);
}
