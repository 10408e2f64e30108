/** Why a run cannot go on: for good (`reject`), or until another object changes (`wait`). */
export class Halt {
  constructor(
    readonly verdict: "reject" | "wait",
    readonly why: string,
  ) {}
}

export function reject(why: string): Halt {
  return new Halt("reject", why);
}

export function wait(why: string): Halt {
  return new Halt("wait", why);
}
