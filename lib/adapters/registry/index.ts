// Asks container registries which release an image is.
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import { systemClock } from "../../engine/clock.ts";
import type { Clock, Store } from "../../engine/ports.ts";
import { CACHE_TTL_MS } from "../../engine/state/state.ts";
import { isStorable, type Release } from "../../systems/hypershift/kinds.ts";
import type { Registry } from "../../systems/hypershift/release.ts";
import { Unavailable } from "./http.ts";
import { DIGEST, parseReference, type Reference } from "./reference.ts";
import { inspect } from "./release-image.ts";
import { type PullSecret, Repository } from "./repository.ts";
import { locationsOf, type RegistrySettings } from "./settings.ts";

export { registrySettings } from "./settings.ts";

const TAG_TTL_MS = 12 * 3_600_000;
const TIMEOUT_MS = 15_000;
/** A repository that is down is left alone for a while, so that one outage does not stall every control plane. */
const MIN_REST_MS = 30_000;
const MAX_REST_MS = 600_000;

export interface RegistryOptions extends RegistrySettings {
  /** Caches the answers. It never holds a credential. */
  readonly store: Store;
  readonly clock?: Pick<Clock, "now">;
  /** For all the requests to one mirror or source. */
  readonly timeoutMs?: number;
}

const cacheItem = z.object({ release: z.object({ version: z.string(), image: z.string() }), until: z.number() });

export function createRegistry(options: RegistryOptions): Registry {
  const { store, mirrors, ca, clock = systemClock, timeoutMs = TIMEOUT_MS } = options;
  let secureContext: SecureContext | undefined;
  const resting = new LRUCache<string, { error: Unavailable; until: number }>({ max: 1000 });

  async function ask(location: Reference, pullSecret: PullSecret): ReturnType<typeof inspect> {
    const rest = resting.get(location.name);
    if (rest && clock.now() < rest.until) throw rest.error;
    // Loading the roots takes tens of milliseconds, which most invocations never need.
    secureContext ??= createSecureContext(ca ? { ca: [...rootCertificates, ca], allowPartialTrustChain: true } : {});
    const channel = { secureContext, signal: AbortSignal.timeout(timeoutMs), timeoutMs };
    try {
      return await inspect(new Repository(channel, location, pullSecret), location.target);
    } catch (error) {
      if (error instanceof Unavailable) {
        const restMs = Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, error.retryAfterMs));
        resting.set(location.name, { error, until: clock.now() + restMs });
      }
      throw error;
    }
  }

  async function resolve(reference: Reference, pullSecret: PullSecret): Promise<Release> {
    const problems: string[] = [];
    for (const location of locationsOf(reference, mirrors)) {
      try {
        const { version, digest } = await ask(location, pullSecret);
        // Never the mirror's name, or a mirror's outage would look like an upgrade.
        return { version, image: `${reference.name}@${digest}` };
      } catch (error) {
        problems.push(`registry ${location.host}: ${messageOf(error)}`);
      }
    }
    throw new UserError(problems.join("; "));
  }

  return async (image, pullSecret) => {
    const reference = parseReference(image);
    const key = { partition: "releases", id: image };
    const item = await store.get(key);
    const cached = cacheItem.safeParse(item?.value).data;
    if (cached && clock.now() < cached.until) return cached.release;
    const release = await resolve(reference, pullSecret);
    // The caller refuses it, and a label can be megabytes of anything.
    if (!isStorable(release)) return release;
    const until = clock.now() + (DIGEST.test(reference.target) ? CACHE_TTL_MS : TAG_TTL_MS);
    await store.put(key, { release, until }, { expect: item?.revision ?? null, expiresAt: until });
    return release;
  };
}
