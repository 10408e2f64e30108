// The hubs that are on show, with what every part of the page looks up in them.
import { type Health, worstFirst, worstOf } from "../../../core/health.ts";
import { counted } from "../../../core/words.ts";
import type { Hub } from "../data.ts";
import { shortener } from "./words.ts";

export interface Scene {
  readonly hub: Hub;
  /** What each cluster is called, by its ID. */
  readonly clusterNames: ReadonlyMap<string, string>;
  /** Of a live page: why the hub's data is out of date. */
  readonly lost?: string | undefined;
}

/** A hub of which there is no data. */
export interface Unread {
  readonly name: string;
  readonly error: string;
  readonly needsSignIn?: true | undefined;
}

export interface World {
  readonly scenes: readonly Scene[];
  readonly unread: readonly Unread[];
  readonly isLive: boolean;
  /** Why a live page hears nothing from its server. */
  readonly disconnected?: string | undefined;
  readonly isSignedIn?: boolean;
}

export function sceneOf(hub: Hub): Scene {
  const names = hub.matrices.flatMap(({ rows }) => {
    const shorten = shortener(rows.map(({ id }) => id));
    return rows.map(({ id, displayName }) => [id, displayName ?? shorten(id)] as const);
  });
  return { hub, clusterNames: new Map(names) };
}

function isEmpty({ matrices, decks }: Hub): boolean {
  return matrices.length + decks.length === 0;
}

/** What could not be read, or is out of date, may hold anything. Such a hub is never ready, and nor is an empty one. */
export function healthOf({ hub, lost }: Scene): Health {
  return worstOf([...hub.troubles, { health: hub.complete && !lost && !isEmpty(hub) ? "ready" : "unknown" }]);
}

export function inAFewWords({ hub, lost }: Scene): string {
  if (lost) return "Out of date";
  if (hub.troubles.length > 0) return `Not ready: ${counted(hub.troubles.length, "cause")}`;
  if (!hub.complete) return "Not all could be read";
  return isEmpty(hub) ? "Nothing that Rollcall knows" : "Everything is ready";
}

export function worstScenesFirst(scenes: readonly Scene[]): Scene[] {
  return worstFirst(scenes.map((scene) => ({ scene, health: healthOf(scene) }))).map(({ scene }) => scene);
}

/** A hub's name has its namespace once it has been read, and a link may have it or not. */
export function isSameHub(a: string, b: string): boolean {
  return a.split(", namespace ")[0] === b.split(", namespace ")[0];
}
