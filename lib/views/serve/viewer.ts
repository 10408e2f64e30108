// Someone who has signed in to one hub. Their token is held here, in memory, and is sent only to that hub.
import pLimit from "p-limit";
import type { Reviewer } from "../../adapters/kube/reviewer.ts";
import { messageOf } from "../../core/errors.ts";
import { type Kind, resourceOf } from "../../core/objects.ts";
import { upsert } from "../../core/values.ts";
import { failedWith } from "../../engine/ports.ts";
import { untilAborted } from "../../engine/signals.ts";
import type { MayList } from "./access.ts";
import type { Page, Pages } from "./pages.ts";
import { Surveyor } from "./surveyor.ts";

/** A right that is withdrawn, or a token that expires, stops counting within this time. */
const RIGHTS_MS = 30_000;
const REVIEWS_AT_ONCE = 8;
/** After this long the viewer is told that their page is behind. */
const PATIENCE_MS = 3_000;

/** What a viewer gets of a hub. */
export interface Showing {
  readonly page?: Page | undefined;
  /** Epoch milliseconds at which the page was last known to be true. */
  readonly confirmedAt?: number | undefined;
  readonly problem?: string | undefined;
}

export class Viewer {
  /** The hub no longer takes the token. */
  isExpired = false;
  readonly #token: string;
  readonly #limit = pLimit(REVIEWS_AT_ONCE);
  #rights = new Map<string, Promise<boolean>>();
  #rightsSince = 0;
  #surveyor = new Surveyor();
  #shown: Showing = {};
  /** The feed's revision that `#shown` is of. */
  #revision = -1;
  #work: Promise<void> | undefined;

  constructor(
    token: string,
    private readonly reviewer: Reviewer,
    private readonly pages: Pages,
  ) {
    this.#token = token;
  }

  async show(): Promise<Showing> {
    const { feed } = this.pages;
    const isDue = this.#revision !== feed.revision || Date.now() - this.#rightsSince > RIGHTS_MS;
    if (isDue && !feed.problem) {
      this.#work ??= this.#renew().finally(() => {
        this.#work = undefined;
      });
    }
    if (this.#work && !feed.problem) await untilAborted(this.#work, AbortSignal.timeout(PATIENCE_MS));
    if (!this.#work && this.#revision === feed.revision)
      this.#shown = { ...this.#shown, confirmedAt: feed.confirmedAt };
    const late = this.#work && "What your token may list is still being worked out.";
    return { ...this.#shown, problem: feed.problem ?? this.#shown.problem ?? late };
  }

  readonly #mayList: MayList = async (kind, namespace) =>
    (await this.#review(kind)) || (kind.namespaced && Boolean(namespace) && this.#review(kind, namespace));

  #review(kind: Kind, namespace?: string): Promise<boolean> {
    return upsert(this.#rights, `${resourceOf(kind)} ${namespace ?? ""}`, () =>
      this.#limit(() => this.reviewer.mayList(this.#token, kind, namespace)),
    );
  }

  async #renew(): Promise<void> {
    const { surveyed, revision, confirmedAt } = this.pages.feed;
    if (!surveyed) return;
    if (Date.now() - this.#rightsSince > RIGHTS_MS) {
      // What a surveyor carries over was found with the old rights.
      [this.#rights, this.#rightsSince, this.#surveyor] = [new Map(), Date.now(), new Surveyor()];
    }
    try {
      this.#shown = { page: await this.pages.allowed(surveyed, this.#mayList, this.#surveyor), confirmedAt };
      this.#revision = revision;
    } catch (error) {
      this.isExpired = failedWith(error, "Unauthorized");
      [this.#shown, this.#revision, this.#rightsSince] = [{ ...this.#shown, problem: messageOf(error) }, -1, 0];
    }
  }
}
