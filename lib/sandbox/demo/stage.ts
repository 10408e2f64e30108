// What a scene can do: play the cluster's other actors, and show what Rollcall makes of it.

import { setTimeout as sleep } from "node:timers/promises";
import pc from "picocolors";
import { MemoryCluster } from "../../adapters/memory/cluster.ts";
import { UserError } from "../../core/errors.ts";
import { describe, type Fields, groupOf, type Kind, type KubeObject, refOf } from "../../core/objects.ts";
import { type Cluster, failedWith } from "../../engine/ports.ts";
import { type PolicyVersion, servedPolicyVersion } from "../../engine/takeover/policies.ts";

export interface Scene {
  readonly title: string;
  /** Runs before Rollcall starts. */
  prepare?(stage: Stage): Promise<void>;
  play(stage: Stage): Promise<void>;
}

/** One line about an object, from its stored status alone. */
export interface View {
  readonly text: string;
  readonly good: boolean;
  readonly detail?: string | null | undefined;
}

const SHOW_TIMEOUT_MS = 60_000;
const NAME_WIDTH = 30;

function kindOf({ apiVersion, kind, metadata }: KubeObject): Kind {
  const plural = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  return { group: groupOf(apiVersion), version, kind, plural, namespaced: metadata.namespace !== undefined };
}

async function until(
  object: KubeObject,
  ask: () => Promise<KubeObject | undefined>,
  isWanted: (answer: KubeObject) => boolean,
): Promise<KubeObject> {
  for (const deadline = Date.now() + SHOW_TIMEOUT_MS; Date.now() < deadline; await sleep(25)) {
    const answer = await ask();
    if (answer && isWanted(answer)) return answer;
  }
  throw new UserError(`The demo stopped: ${describe(refOf(object))} never got the status that it should have.`);
}

export class Stage {
  readonly #namespaces = new Set(["kube-system"]);

  constructor(
    readonly cluster: Cluster,
    private readonly print: (line: string) => void,
  ) {}

  /** Says what happens next. */
  narrate(text: string): void {
    this.print(`  ${text}`);
  }

  /** Creates an object with its status, and its namespace if need be. */
  async create({ status, ...object }: KubeObject): Promise<KubeObject> {
    const { namespace } = object.metadata;
    if (namespace && !this.#namespaces.has(namespace)) {
      this.#namespaces.add(namespace);
      await this.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    }
    const created = await this.cluster.create(kindOf(object), object);
    return status ? this.setStatus(created, status) : created;
  }

  async createAll(objects: readonly KubeObject[]): Promise<void> {
    for (const object of objects) await this.create(object);
  }

  patch(object: KubeObject, patch: Fields): Promise<KubeObject> {
    return this.cluster.patch(kindOf(object), object.metadata, patch);
  }

  setStatus(object: KubeObject, status: unknown): Promise<KubeObject> {
    return this.cluster.patch(kindOf(object), object.metadata, { status }, "status");
  }

  /** A delete names the version that was read, and Rollcall may have written to the object since. */
  async delete(object: KubeObject): Promise<void> {
    for (const deadline = Date.now() + SHOW_TIMEOUT_MS; ; ) {
      try {
        return await this.cluster.delete(kindOf(object), await this.read(object));
      } catch (error) {
        if (!failedWith(error, "Conflict") || Date.now() > deadline) throw error;
      }
    }
  }

  async list(kind: Kind, matchLabels: Record<string, string>): Promise<KubeObject[]> {
    const objects: KubeObject[] = [];
    await this.cluster.list(kind, { selector: { matchLabels } }, (object) => objects.push(object));
    return objects;
  }

  /** Reads an object from the cluster, once it exists and is as wanted. */
  async read(object: KubeObject, isWanted: (stored: KubeObject) => boolean = () => true): Promise<KubeObject> {
    return until(object, () => this.cluster.get(kindOf(object), object.metadata), isWanted);
  }

  /** Prints an object's view, as read back from the cluster, once it holds the awaited words. */
  async show(object: KubeObject, view: (stored: KubeObject) => View, awaited: string): Promise<void> {
    this.#printView(object, view(await this.read(object, (stored) => view(stored).text.includes(awaited))));
  }

  /** Prints what the server makes of another controller's status write, once that holds the awaited words. It is a dry run. */
  async showOtherWrite(
    object: KubeObject,
    status: Fields,
    view: (stored: KubeObject) => View,
    awaited: string,
  ): Promise<void> {
    const write = (): Promise<KubeObject> =>
      this.cluster.patch(kindOf(object), object.metadata, { status }, "status", { dryRunAs: "stock" });
    this.#printView(object, view(await until(object, write, (answer) => view(answer).text.includes(awaited))));
  }

  /** Undefined where the cluster cannot do a takeover. One in memory has no admission. */
  async policyVersion(): Promise<PolicyVersion | undefined> {
    return this.cluster instanceof MemoryCluster ? undefined : servedPolicyVersion(this.cluster);
  }

  #printView(object: KubeObject, { text, good, detail }: View): void {
    const name = `${object.kind} ${object.metadata.name}`.padEnd(NAME_WIDTH);
    const colour = good ? pc.green : pc.yellow;
    this.print(`    ${colour(good ? "✓" : "•")} ${name} ${colour(text)}`);
    if (detail) this.print(`      ${pc.dim(detail)}`);
  }
}
