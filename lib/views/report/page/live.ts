// Follows `rollcall serve`. The server answers at least every two seconds, so a longer silence is a lost connection.
import type { Challenge, Hub, Update } from "../data.ts";
import { unpack } from "../packing.ts";
import { recall, remember } from "./memory.ts";
import { type Scene, sceneOf, type Unread, type World } from "./scene.ts";
import { amendView } from "./view.ts";

const SILENCE_MS = 6_000;
const GIVE_UP_MS = 20_000;
const RETRY_MS = 1_000;

export interface Listener {
  /** `isNews` is false if only the time has moved on. */
  onWorld(world: World, isNews: boolean): void;
  /** The page may show nothing until the reader has done this. */
  onChallenge(challenge: Challenge): void;
}

let interrupt = new AbortController();

function ask(path: string, init: RequestInit = {}): Promise<Response> {
  return fetch(path, { ...init, headers: { "content-type": "application/json", "rollcall-key": recall("key") } });
}

function useKey(key: string): void {
  remember("key", key);
  interrupt.abort();
}

/** Takes the link's token out of the address bar, so that a link to a view can be passed on. */
export function takeToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  useKey(encodeURIComponent(token));
  amendView({});
}

/** Resolves to why it failed, if it did. */
export async function signIn(hub: string | undefined, token: string): Promise<string | undefined> {
  const response = await ask("session", { method: "POST", body: JSON.stringify({ hub, token }) }).catch(() => null);
  if (!response?.ok) return (await response?.text()) || "The server does not answer.";
  useKey((await response.json()).key);
  return undefined;
}

export async function signOut(): Promise<void> {
  await ask("session", { method: "DELETE" }).catch(() => undefined);
  useKey("");
}

function worldOf({ hubs, isSignedIn }: Update, byVersion: ReadonlyMap<string, Scene>): World {
  const [scenes, unread] = [[] as Scene[], [] as Unread[]];
  for (const { name, version = "", time = "", problem, needsSignIn } of hubs) {
    const scene = byVersion.get(version);
    if (scene) scenes.push({ ...scene, hub: { ...scene.hub, time }, lost: problem });
    else unread.push({ name, needsSignIn, error: problem ?? "You have not signed in to it." });
  }
  return { scenes, unread, isLive: true, isSignedIn };
}

export async function follow({ onWorld, onChallenge }: Listener): Promise<never> {
  let byVersion = new Map<string, Scene>();
  let world: World = { scenes: [], unread: [], isLive: true };
  let [mark, heardAt, isChallenged] = ["", Date.now(), false];

  const lose = (disconnected: string): void => {
    mark = "";
    if (world.disconnected || isChallenged) return;
    world = { ...world, disconnected, scenes: world.scenes.map((scene) => ({ ...scene, lost: disconnected })) };
    onWorld(world, true);
  };
  // By the clock and not by a timer, which stands still while the machine sleeps.
  setInterval(() => Date.now() - heardAt > SILENCE_MS && lose("The server does not answer. Trying again."), 500);
  addEventListener("offline", () => interrupt.abort());

  const take = (update: Update): void => {
    const known = update.hubs.flatMap(({ version, packed }) => {
      const scene = packed ? sceneOf(unpack(packed).hubs[0] as Hub) : byVersion.get(version ?? "");
      return version && scene ? [[version, scene] as const] : [];
    });
    const isNews = update.mark !== mark;
    [byVersion, mark, isChallenged] = [new Map(known), update.mark, false];
    world = worldOf(update, byVersion);
    onWorld(world, isNews);
  };

  for (;;) {
    interrupt = new AbortController();
    const signal = AbortSignal.any([interrupt.signal, AbortSignal.timeout(GIVE_UP_MS)]);
    try {
      const query = new URLSearchParams([["mark", mark], ...[...byVersion.keys()].map((version) => ["have", version])]);
      const response = await ask(`updates?${query}`, { signal });
      if (!response.ok && response.status !== 401) throw new Error(`status ${response.status}`);
      const body = await response.json();
      heardAt = Date.now();
      if (response.ok) {
        take(body);
        continue;
      }
      if (!isChallenged) onChallenge(body);
      [byVersion, mark, isChallenged, world] = [new Map(), "", true, { scenes: [], unread: [], isLive: true }];
      // Until this tab or another has a new key.
      await new Promise((resolve) => {
        interrupt.signal.addEventListener("abort", resolve);
        addEventListener("storage", resolve, { once: true });
        if (interrupt.signal.aborted) resolve(undefined);
      });
      heardAt = Date.now();
    } catch {
      if (interrupt.signal.aborted) continue;
      lose("The server cannot be reached. Trying again.");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
