// A team that may read only its namespace can still follow its runs and placements, though not every check is made.
import { type Kind, resourceOf } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";

export interface Noting {
  readonly reader: ObjectReader;
  /** The kinds that came back empty because they may not be read. The caller must not conclude anything from them. */
  readonly refused: ReadonlySet<Kind>;
}

/** A reader that notes what is forbidden and goes on. Any other failure is thrown. */
export function notingRefusals(source: ObjectReader): Noting {
  const refused = new Set<Kind>();
  const noted = <T>(kind: Kind, read: Promise<T>, nothing: T): Promise<T> =>
    read.catch((error) => {
      if (error?.reason !== "Forbidden") throw error;
      refused.add(kind);
      return nothing;
    });
  const reader: ObjectReader = {
    get: (kind, ...rest) => noted(kind, source.get(kind, ...rest), undefined),
    list: (kind, ...rest) => noted(kind, source.list(kind, ...rest), []),
    scan: (kind, ...rest) => noted(kind, source.scan(kind, ...rest), ""),
  };
  return { reader, refused };
}

export function mayNotRead(kinds: Iterable<Kind>): string {
  return `you may not read ${[...kinds].map(resourceOf).join(" or ")}`;
}
