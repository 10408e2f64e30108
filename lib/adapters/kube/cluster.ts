// The Cluster port on a real API server.
import { describe, type Kind, type KubeObject, type Name, refTo, resourceOf } from "../../core/objects.ts";
import { FIELD_MANAGER } from "../../engine/pass/owned.ts";
import {
  type Cluster,
  ClusterError,
  failedWith,
  type ListOptions,
  type WatchEvent,
  type WatchOptions,
} from "../../engine/ports.ts";
import { retryAfterMs } from "../network/http.ts";
import { asEvent, asListMeta, asObject, asResources, asRow } from "./answers.ts";
import { discoverKinds } from "./discovery.ts";
import { failure, refusalOf, refusesCredentials, type Status } from "./failures.ts";
import { type Framer, ListFramer, lineFramer, Pending, parseJson } from "./framing.ts";
import { HeavyLists } from "./heavy-lists.ts";
import { collection, collectionPath, groupPath, objectPath } from "./paths.ts";
import { type Connection, type Request, Transport } from "./transport.ts";
import { ServedVersions } from "./versions.ts";

const MAX_RETRY_AFTER_SECONDS = 300;
const PAGE_SIZE = "500";
const JSON_BODY = { "content-type": "application/json" };
const MERGE_PATCH = { "content-type": "application/merge-patch+json" };
const AS_TABLE = { accept: "application/json;as=Table;g=meta.k8s.io;v=v1" };
const MANAGED = { fieldManager: FIELD_MANAGER };

function accepting(metadataOnly: boolean | undefined, suffix: "" | "List" = ""): Record<string, string> {
  return metadataOnly ? { accept: `application/json;as=PartialObjectMetadata${suffix};g=meta.k8s.io;v=v1` } : {};
}

function gone(kind: Kind, name: Name): never {
  throw new ClusterError("Conflict", `${describe(refTo(kind, name))} has been deleted.`);
}

export interface ApiCluster extends Cluster {
  /** Any other request, answered in JSON. `action` names it in errors. */
  request(action: string, request: Request): Promise<unknown>;
}

export function createCluster(connection: Connection): ApiCluster {
  const transport = new Transport(connection);
  const heavyLists = new HeavyLists();
  const discoveries = new Map<string, Promise<Map<string, boolean>>>();

  /** Feeds a successful response to `framer`; resolves to the Status of any other. Refused credentials are renewed once. */
  async function stream(request: Request, framer: Framer): Promise<Status | undefined> {
    const status = await exchange(request, framer, false);
    if (status && refusesCredentials(status)) return exchange(request, framer, true);
    if (status?.code === 403) connection.forbidden?.();
    return status;
  }

  async function exchange(request: Request, framer: Framer, renewCredentials: boolean): Promise<Status | undefined> {
    const response = await transport.send(request, renewCredentials);
    const code = response.statusCode ?? 0;
    const refusal = code >= 300 ? new Pending() : undefined;
    await new Promise<void>((resolve, reject) => {
      response.on("data", (chunk: Buffer) => {
        try {
          if (refusal) refusal.add(chunk);
          else if (!response.destroyed) framer.write(chunk);
        } catch (error) {
          reject(error);
          response.destroy();
        }
      });
      response.on("end", resolve).on("error", (error) => reject(transport.unreachable(error)));
      if (response.destroyed) reject(transport.unreachable(new Error("the connection was closed")));
    });
    if (!refusal) return undefined;
    const status = refusalOf(refusal.take().toString(), code);
    status.details.retryAfterSeconds = Math.min((retryAfterMs(response.headers) ?? 0) / 1000, MAX_RETRY_AFTER_SECONDS);
    return status;
  }

  /** Resolves to undefined where `isAbsent` says that a refusal only means "there is none". */
  async function json(action: string, request: Request, isAbsent?: (status: Status) => boolean): Promise<unknown> {
    const body = new Pending();
    const status = await stream(request, { write: (chunk) => body.add(chunk) });
    if (!status) return parseJson(body.take());
    if (isAbsent?.(status)) return undefined;
    throw failure(action, status);
  }

  async function onObject(kind: Kind, name: Name, request: Omit<Request, "path">, suffix = ""): Promise<unknown> {
    const path = objectPath(kind, name);
    const action = `${request.method.toLowerCase()} ${describe(refTo(kind, name))}`;
    // A 404 that names no object comes from a missing CRD or from a proxy.
    const isAbsent = ({ code, details }: Status): boolean => code === 404 && details.name !== "";
    return path && json(action, { ...request, path: path + suffix }, isAbsent);
  }

  async function list(kind: Kind, options: ListOptions, visit: (object: KubeObject) => void): Promise<string> {
    const { notOlderThan, exactly, metadataOnly, namesOnly, versionOnly, signal } = options;
    const { path, query } = collection(kind, options);
    const headers = namesOnly ? AS_TABLE : accepting(metadataOnly || kind.metadataOnly, "List");
    const includeObject = namesOnly ? "None" : undefined;
    const visitItem = (item: unknown): void => {
      const object = namesOnly ? asRow(kind, options.namespace, item) : asObject(kind, item);
      if (object && !versionOnly) visit(object);
    };
    // A limit would send a cached list to etcd.
    const limit = notOlderThan || options.unpaged ? undefined : PAGE_SIZE;
    const resourceVersionMatch = (exactly && "Exact") || (notOlderThan && "NotOlderThan");
    let start: Request["query"] = { resourceVersion: exactly || notOlderThan, resourceVersionMatch };
    for (;;) {
      const framer = new ListFramer(visitItem);
      const status = await stream(
        { method: "GET", path, query: { ...query, ...start, limit, includeObject }, headers, signal },
        framer,
      );
      if (status) throw failure(`list ${resourceOf(kind)}`, status);
      const page = asListMeta(framer.end());
      if (!page.continue) return page.resourceVersion;
      start = { continue: page.continue };
    }
  }

  async function watch(kind: Kind, options: WatchOptions, visit: (event: WatchEvent) => void): Promise<void> {
    const { resourceVersion, timeoutSeconds, metadataOnly, signal } = options;
    const { path, query: scope } = collection(kind, options);
    const action = `watch ${resourceOf(kind)}`;
    const query = {
      ...scope,
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion,
      timeoutSeconds: String(timeoutSeconds),
    };
    const framer = lineFramer((line) => visit(asEvent(kind, action, line)));
    try {
      const status = await stream(
        { method: "GET", path, query, headers: accepting(metadataOnly || kind.metadataOnly), signal, isWatch: true },
        framer,
      );
      if (status) throw failure(action, status);
    } catch (error) {
      if (!signal.aborted || !failedWith(error, "Unavailable")) throw error;
    }
  }

  async function resourcesAt(path: string): Promise<Map<string, boolean>> {
    return asResources((await json(`discover ${path}`, { method: "GET", path }, ({ code }) => code === 404)) ?? {});
  }

  const versions = new ServedVersions(async (kind, lasting) => {
    const path = groupPath(kind);
    const asking = discoveries.get(path) ?? resourcesAt(path).finally(() => discoveries.delete(path));
    discoveries.set(path, asking);
    const isLasting = (await asking).get(kind.plural);
    return lasting ? isLasting === true : isLasting !== undefined;
  });

  return {
    request: (action, request) => json(action, { ...request, headers: { ...JSON_BODY, ...request.headers } }),

    serves: (kind, options) => versions.serves(kind, options?.lasting),

    kinds: () =>
      discoverKinds((path, headers) =>
        json(`discover ${path}`, { method: "GET", path, headers }, ({ code }) => code === 404),
      ),

    get: (asked, name, options) =>
      versions.use(asked, async (kind) => {
        const headers = accepting(options?.metadataOnly || kind.metadataOnly);
        const found = await onObject(kind, name, { method: "GET", headers });
        return found === undefined ? undefined : asObject(kind, found);
      }),

    list: (asked, options, visit) =>
      versions.use(asked, (kind) => {
        if (!options.heavy || options.notOlderThan) return list(kind, options, visit);
        return heavyLists.list(kind, {
          presentVersion: () => list(kind, { ...options, versionOnly: true }, visit),
          list: (notOlderThan) => list(kind, { ...options, notOlderThan }, visit),
        });
      }),

    watch: (asked, options, visit) => versions.use(asked, (kind) => watch(kind, options, visit)),

    async patch(kind, name, body, subresource, { dryRunAs } = {}) {
      const query = dryRunAs ? { fieldManager: dryRunAs, dryRun: "All" } : MANAGED;
      const request = { method: "PATCH", query, headers: MERGE_PATCH, body } as const;
      return asObject(
        kind,
        (await onObject(kind, name, request, subresource && `/${subresource}`)) ?? gone(kind, name),
      );
    },

    async create(kind, body) {
      const path = collectionPath(kind, body.metadata.namespace);
      const action = `create ${describe(refTo(kind, body.metadata))}`;
      return asObject(kind, await json(action, { method: "POST", path, query: MANAGED, headers: JSON_BODY, body }));
    },

    async delete(kind, { metadata }) {
      const body = { preconditions: { uid: metadata.uid, resourceVersion: metadata.resourceVersion } };
      if (!(await onObject(kind, metadata, { method: "DELETE", headers: JSON_BODY, body }))) gone(kind, metadata);
    },
  };
}
