import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import type { Name } from "../../core/objects.ts";
import type { ObjectReader } from "../../core/reader.ts";
import { textMap } from "../../core/schema.ts";
import { type ControlPlane, type HistoryEntry, imageOf, isStorable, type Release, SECRET } from "./kinds.ts";

export const PULL_SECRET = "pull-secret";

/**
 * Asks an image's registry which release it is, or rejects with one line that holds no credential.
 * `pullSecret` gives the text of a Docker config; it is called only if the registry asks for a sign-in.
 */
export type Registry = (image: string, pullSecret: () => Promise<string | undefined>) => Promise<Release>;

export interface ReleaseSources {
  /** By the exact image string. Asked first. */
  readonly releases?: Readonly<Record<string, Release>> | undefined;
  /** Absent offline, and when it is turned off. */
  readonly registry?: Registry | undefined;
}

export interface Lookup {
  readonly release?: Release | undefined;
  /** Why a source that was asked gave no usable answer. */
  readonly problem?: string | undefined;
}

/** What a releases file holds. */
export const releaseTable = z.record(z.string(), z.object({ version: z.string(), image: z.string() }));

const secret = z.object({ data: textMap });

function checked(release: Release, source: string): Lookup {
  if (isStorable(release)) return { release };
  const version = JSON.stringify(release.version.slice(0, 70));
  return { problem: `${source} gives a version (${version}) or an image that a history entry cannot hold` };
}

async function readPullSecret(reader: ObjectReader, name: Name): Promise<string | undefined> {
  const encoded = (await reader.get(SECRET, secret, name))?.data[".dockerconfigjson"];
  return encoded && Buffer.from(encoded, "base64").toString();
}

/** Asks the releases table, then the registry. Never rejects. */
export async function lookUp(
  { releases = {}, registry }: ReleaseSources,
  image: string,
  pullSecret: Name,
  reader: ObjectReader,
): Promise<Lookup> {
  const listed = Object.hasOwn(releases, image) ? releases[image] : undefined;
  const fromTable = listed ? checked(listed, "the releases file") : {};
  if (fromTable.release || !registry) return fromTable;
  try {
    return checked(await registry(image, () => readPullSecret(reader, pullSecret)), "its registry");
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

export function lookUpFor(sources: ReleaseSources, controlPlane: ControlPlane, reader: ObjectReader): Promise<Lookup> {
  const pullSecret = { namespace: controlPlane.metadata.namespace, name: PULL_SECRET };
  return lookUp(sources, imageOf(controlPlane), pullSecret, reader);
}

/** A digest always means one release, so a record of it tells the version. A tag may have moved, and tells nothing. */
export function recorded(image: string, records: readonly Release[]): Release | undefined {
  const [name = "", digest] = image.split("@");
  if (!digest) return undefined;
  const untagged = `${name.replace(/:[^:/]*$/, "")}@${digest}`;
  return records.find((record) => (record.image === image || record.image === untagged) && isStorable(record));
}

/** The stored desired release, if it was resolved for the spec as it is now. */
export function currentRelease({ metadata, status }: ControlPlane): Release | undefined {
  const { desired, observedGeneration } = status.controlPlaneVersion;
  return observedGeneration === metadata.generation && isStorable(desired) ? desired : undefined;
}

/** The release that a control plane should run: the one looked up, else what its own status knows. */
export function desiredRelease(
  controlPlane: ControlPlane,
  history: readonly HistoryEntry[],
  lookup: Lookup,
): Release | undefined {
  const records = [...history, controlPlane.status.versionStatus.desired];
  const found = lookup.release ?? currentRelease(controlPlane) ?? recorded(imageOf(controlPlane), records);
  return found && { version: found.version, image: found.image };
}

export function unresolved(image: string, { problem }: Lookup): string {
  const cause = (problem ?? "no registry is in use").replace(/\.$/, "");
  return `the version of ${image || "an empty release image"} is unknown: ${cause}. --releases can supply it`;
}
