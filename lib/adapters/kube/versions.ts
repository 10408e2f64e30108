// Which of a kind's versions a server has.
import { groupKindOf, type Kind } from "../../core/objects.ts";
import { failedWith } from "../../engine/ports.ts";

export class ServedVersions {
  /** By `groupKindOf`, of the kinds that have older versions. */
  readonly #served = new Map<string, Kind>();

  constructor(private readonly servesExactly: (kind: Kind, lasting?: boolean) => Promise<boolean>) {}

  async serves(kind: Kind, lasting?: boolean): Promise<boolean> {
    return kind.olderVersions ? (await this.#find(kind, lasting)) !== undefined : this.servesExactly(kind, lasting);
  }

  /** Makes a request at the version that is served. An upgrade may take that away, and the next request asks again. */
  use<T>(kind: Kind, request: (served: Kind) => Promise<T>): Promise<T> {
    return kind.olderVersions ? this.#useServed(kind, request) : request(kind);
  }

  async #useServed<T>(kind: Kind, request: (served: Kind) => Promise<T>): Promise<T> {
    try {
      return await request(this.#served.get(groupKindOf(kind)) ?? (await this.#find(kind)) ?? kind);
    } catch (error) {
      if (failedWith(error, "NotInstalled")) this.#served.delete(groupKindOf(kind));
      throw error;
    }
  }

  async #find(kind: Kind, lasting?: boolean): Promise<Kind | undefined> {
    for (const version of [kind.version, ...(kind.olderVersions ?? [])]) {
      const served = { ...kind, version };
      if (!(await this.servesExactly(served, lasting))) continue;
      this.#served.set(groupKindOf(kind), served);
      return served;
    }
    return undefined;
  }
}
