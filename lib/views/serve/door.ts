// Who gets in, and what each is shown. A browser holds only a random key: that of the printed link, or of its session.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Reviewer } from "../../adapters/kube/reviewer.ts";
import { UserError } from "../../core/errors.ts";
import type { Challenge } from "../report/data.ts";
import type { Pages } from "./pages.ts";
import { type Showing, Viewer } from "./viewer.ts";

const SESSIONS = { max: 500, ttl: 12 * 3_600_000, updateAgeOnGet: true, ttlAutopurge: true };

export interface ServedHub {
  readonly pages: Pages;
  /** Absent for files, and for a context that cannot be used. */
  readonly reviewer?: Reviewer | undefined;
}

export interface Door {
  readonly challenge: Challenge;
  /** One for each hub, which is undefined where the viewer has yet to sign in. Undefined if the key opens nothing. */
  show(key: string): Promise<(Showing | undefined)[] | undefined>;
  /** Resolves to the session's new key. @throws UserError with words for the viewer. */
  signIn?(key: string, hub: string | undefined, token: string): Promise<string>;
  signOut?(key: string): void;
}

export function randomKey(): string {
  return randomBytes(24).toString("base64url");
}

/** Whoever has the link sees all that the server may read. */
export function linkDoor(hubs: readonly ServedHub[], secret: string): Door {
  const wanted = Buffer.from(secret);
  return {
    challenge: { needs: "link", hubs: [] },
    async show(key) {
      const given = Buffer.from(key);
      if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) return undefined;
      return hubs.map(({ pages }) => {
        const { surveyed, confirmedAt, problem } = pages.feed;
        pages.feed.noteViewer();
        return surveyed ? { page: pages.whole(surveyed), confirmedAt, problem } : { problem };
      });
    },
  };
}

/** As it is pasted: perhaps in quotes, after `Bearer`, or wrapped by a terminal. */
function cleanToken(text: string): string {
  const token = text.replace(/^\s*["']?(Bearer\s)?|["']?\s*$/gi, "").replace(/\s/g, "");
  if (/^[!-~]+$/.test(token)) return token;
  throw new UserError("That is no token. Paste what `kubectl create token NAME` prints, or your login's token.");
}

/** Each viewer sees what their own token may list. */
export function signInDoor(hubs: readonly ServedHub[]): Door {
  const sessions = new LRUCache<string, Map<ServedHub, Viewer>>(SESSIONS);
  const names = hubs.map(({ pages }) => pages.feed.name);
  return {
    challenge: { needs: "sign-in", hubs: hubs.length > 1 ? names : [] },
    async show(key) {
      const session = sessions.get(key);
      if (!session) return undefined;
      for (const { pages } of session.keys()) pages.feed.noteViewer();
      const shown = await Promise.all(hubs.map((hub) => session.get(hub)?.show()));
      for (const [hub, { isExpired }] of session) if (isExpired) session.delete(hub);
      if (session.size > 0) return hubs.map((hub, index) => (session.has(hub) ? shown[index] : undefined));
      sessions.delete(key);
      return undefined;
    },
    async signIn(key, name, text) {
      const reviewer = hubs[hubs.length > 1 ? names.indexOf(name ?? "") : 0]?.reviewer;
      if (!reviewer) throw new UserError("There is no such hub, or its context cannot be used.");
      const token = cleanToken(text);
      if (!(await reviewer.accepts(token))) throw new UserError("The hub does not accept this token.");
      const session = new Map(sessions.get(key));
      // A token goes to the server that it was given for, and to no other.
      for (const hub of hubs) {
        if (hub.reviewer?.server === reviewer.server) session.set(hub, new Viewer(token, hub.reviewer, hub.pages));
      }
      const renewed = randomKey();
      sessions.delete(key);
      sessions.set(renewed, session);
      return renewed;
    },
    signOut: (key) => void sessions.delete(key),
  };
}
