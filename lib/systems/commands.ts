// What single commands need of single systems. The engine uses none of it, so it is no part of the contract.
import { versionArchive } from "./hypershift/history.ts";
import type { ReleaseSources } from "./hypershift/release.ts";
import type { VersionArchive } from "./hypershift/versions.ts";

export type * from "./hypershift/versions.ts";
export { releasing } from "./kubefleet/release/index.ts";
export type * from "./kubefleet/release/procedure.ts";

/** The permanent records of versions that `history` and `report` show. */
export function versionArchives(sources: ReleaseSources = {}): VersionArchive[] {
  return [versionArchive(sources)];
}
