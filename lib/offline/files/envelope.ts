// From a document to the objects in it.
import * as z from "zod";
import { isSecret, withoutValues } from "../../core/catalog.ts";
import { UserError } from "../../core/errors.ts";
import { type Fields, groupKindOf, type KubeObject } from "../../core/objects.ts";
import { firstIssue } from "../../core/schema.ts";
import { isFields } from "../../core/values.ts";
import type { KnownKinds } from "./kinds.ts";
import { MAX_NAMELESS_ITEMS } from "./limits.ts";
import { cutOff, tableOutput } from "./parse.ts";
import { asStored, collectedKind, hasMorePages, isCollection } from "./rancher.ts";
import type { Source } from "./sources.ts";

const name = z.string().min(1);
const envelope = z.compile(
  z.object({
    apiVersion: name,
    kind: name,
    metadata: z.object({ name, namespace: z.string().nullish() }),
  }),
);

/** What one file holds. */
export interface Contents {
  readonly objects: KubeObject[];
  /** By `groupKindOf`: those of its objects, kept or not, and of its typed lists, which vouch even when empty. */
  readonly kinds: Set<string>;
  /** Its lists. The pages of one have the same kind and version. */
  readonly pages: { readonly kindKey: string | undefined; readonly version: unknown; readonly isLast: boolean }[];
}

function isTyped(value: Fields): value is KubeObject {
  const { apiVersion, kind } = value;
  return typeof apiVersion === "string" && typeof kind === "string" && apiVersion !== "" && kind !== "";
}

function kindKeyOf(value: Fields): string | undefined {
  return isTyped(value) ? groupKindOf(value) : undefined;
}

function isNamed(value: unknown): boolean {
  return isFields(value) && isFields(value.metadata) && value.metadata.name !== undefined;
}

function isList(value: Fields): boolean {
  return !isNamed(value) && ("items" in value || String(value.kind).endsWith("List"));
}

/** Takes the documents of one file, and keeps the objects that are wanted. */
export class Unpacker {
  readonly contents: Contents = { objects: [], kinds: new Set(), pages: [] };
  /** How many objects it has come across, kept or not. */
  seen = 0;
  #documents = 0;
  /** How many items of the next document have come ahead of it. */
  #itemsAhead = 0;
  /** Those of them that leave it to their list to say what they are. */
  #untyped: [item: unknown, place: string][] = [];
  #nameless = 0;

  constructor(
    private readonly source: Source,
    private readonly known: KnownKinds,
    private readonly keepsForeign: boolean,
  ) {}

  /** Whether a document is meant as objects at all, unlike a kubeconfig, a chart's values or a log. */
  claimsObjects(document: unknown): boolean {
    if (Array.isArray(document)) return document.some((item) => this.claimsObjects(item));
    if (!isFields(document)) return false;
    if (isCollection(document) || this.known.has(kindKeyOf(document) ?? "")) return true;
    return ("apiVersion" in document || "kind" in document) && ("metadata" in document || "items" in document);
  }

  /** Items that were cut out of the next document. */
  addItems(items: readonly unknown[]): void {
    for (const item of items) {
      const place = `document ${this.#documents + 1}, item ${++this.#itemsAhead}`;
      if (isFields(item) && isTyped(item)) {
        this.#add(isFields(item.links) && "id" in item ? asStored(item) : item, place);
        continue;
      }
      // Holding millions of empty items until their list ends would take a hundred times their text.
      if (!isNamed(item) && ++this.#nameless > MAX_NAMELESS_ITEMS) this.#addObject(item, place);
      this.#untyped.push([item, place]);
    }
  }

  addDocument(document: unknown): void {
    const [ahead, untyped] = [this.#itemsAhead, this.#untyped];
    [this.#itemsAhead, this.#untyped] = [0, []];
    const place = `document ${++this.#documents}`;
    const complete = this.#completerOf(document);
    for (const [item, at] of untyped) this.#add(complete(item), at);
    this.#add(document, place, ahead);
  }

  /** How an item of this list becomes a whole object. */
  #completerOf(list: unknown): (item: unknown) => unknown {
    if (!isFields(list)) return (item) => item;
    if (isCollection(list)) return (item) => (isFields(item) ? asStored(item) : item);
    const kind = String(list.kind).slice(0, -"List".length);
    return (item) =>
      kind && isFields(item) && !isTyped(item)
        ? { ...item, apiVersion: item.apiVersion || list.apiVersion, kind: item.kind || kind }
        : item;
  }

  #add(value: unknown, place: string, itemsAhead = 0): void {
    const items = isFields(value) ? this.#itemsOf(value, place) : Array.isArray(value) && value;
    if (!items) {
      this.#addObject(value, place);
      return;
    }
    const complete = this.#completerOf(value);
    for (const [index, item] of items.entries()) this.#add(complete(item), `${place}, item ${itemsAhead + index + 1}`);
  }

  /** Undefined for what is no list. */
  #itemsOf(value: Fields, place: string): unknown[] | undefined {
    const file = this.source.name;
    const { apiVersion, kind, metadata } = value;
    if (kind === "Table" && "rows" in value) throw tableOutput(file);
    if ((kind === "Status" && value.status === "Failure") || (kind === undefined && value.type === "error")) {
      const reason = value.reason ?? value.code;
      throw new UserError(`${file} is an error from the API server (${reason}), not objects. Fetch it again.`);
    }
    if (isCollection(value)) {
      return this.#list(
        value.data,
        `${place}.data`,
        collectedKind(value, this.known.all),
        hasMorePages(value),
        value.revision,
      );
    }
    if (!isList(value)) return undefined;
    // kubectl writes a List's kind after its items.
    if (typeof kind !== "string" || !kind.endsWith("List")) throw cutOff(file, "it has items but no `kind: List`");
    if (!("items" in value)) throw cutOff(file, `its ${kind} has no items`);
    const itemKind = kindKeyOf({ apiVersion, kind: kind.slice(0, -"List".length) });
    const { continue: next, resourceVersion } = isFields(metadata) ? metadata : ({} as Fields);
    return this.#list(value.items, `${place}.items`, itemKind, Boolean(next), resourceVersion);
  }

  #list(items: unknown, place: string, kindKey: string | undefined, hasMore: boolean, version: unknown): unknown[] {
    const file = this.source.name;
    const { kinds, pages } = this.contents;
    if (items !== null && !Array.isArray(items)) throw new UserError(`${file}: ${place} is not a list. Correct it.`);
    if (kindKey) kinds.add(kindKey);
    pages.push({ kindKey, version, isLast: !hasMore });
    return items ?? [];
  }

  #addObject(value: unknown, place: string): void {
    const key = isFields(value) ? kindKeyOf(value) : undefined;
    const isForeign = key !== undefined && !this.known.has(key);
    const { error } = envelope.safeParse(value);
    // Dumps also hold lists of things without names, such as the API's discovery.
    if (error && !(isForeign && this.source.foundIn)) {
      throw new UserError(
        `${this.source.name} is cut off or holds something else than Kubernetes objects (${place}: ${firstIssue(error)}). Save it with kubectl get -o yaml.`,
      );
    }
    this.seen++;
    if (key) this.contents.kinds.add(key);
    if (error) return;
    const object = value as KubeObject;
    if (!isForeign || this.keepsForeign) this.contents.objects.push(object);
    else if (this.known.mayBeAsked(key)) this.contents.objects.push(isSecret(object) ? withoutValues(object) : object);
  }
}
