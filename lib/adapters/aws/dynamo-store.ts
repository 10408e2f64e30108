import { randomBytes } from "node:crypto";
import {
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
} from "@aws-sdk/client-dynamodb";
import { compareText, sortBy } from "../../core/values.ts";
import type { Item, Key, PutOptions, Store } from "../../engine/ports.ts";
import {
  type Attributes,
  decodeItem,
  encodeItem,
  encodeKey,
  FORMAT,
  idOf,
  partitionKey,
  pendingWrites,
  sortKeyBounds,
} from "./dynamo-item.ts";
import { awsError } from "./errors.ts";

export interface DynamoStoreOptions {
  readonly client: DynamoDBClient;
  readonly table: string;
  readonly clusterName: string;
  /** Reads then leave another writer's unfinished put as it is. */
  readonly readOnly?: boolean;
}

interface Condition {
  readonly ConditionExpression: string;
  readonly ExpressionAttributeNames: Record<string, string>;
  readonly ExpressionAttributeValues: Attributes;
}

const MAX_LIMIT = 2 ** 31 - 1;
const KNOWN_FORMATS = ["#f <= :f", "attribute_not_exists(#f)"];

function revisionClause(expect: string | null): [string, Attributes] {
  if (expect === null) return ["attribute_not_exists(pk)", {}];
  // A damaged item, which is read as having the empty revision.
  if (expect === "") return ["attribute_exists(pk) AND NOT attribute_type(revision, :s)", { ":s": { S: "S" } }];
  return ["revision = :expected", { ":expected": { S: expect } }];
}

/** `own` is the revision being written: finding it means that the SDK is repeating a put whose reply was lost. */
function conditionFor(expect: string | null | undefined, own?: string): Condition {
  const [clause, values] = expect === undefined ? [] : revisionClause(expect);
  const accepted = KNOWN_FORMATS.map((format) => (clause ? `${clause} AND ${format}` : format));
  const repeated = clause && own ? { ":own": { S: own } } : undefined;
  return {
    ConditionExpression: [...accepted, ...(repeated ? ["revision = :own"] : [])].join(" OR "),
    ExpressionAttributeNames: { "#f": "format" },
    ExpressionAttributeValues: { ":f": { N: String(FORMAT) }, ...values, ...repeated },
  };
}

/**
 * A put of several items is committed by the first, which carries the others until they are stored too. Whoever finds
 * it so completes it. A transaction would be billed twice, and would conflict with the watcher's own writes.
 */
export function createDynamoStore({ client, table: TableName, clusterName, readOnly }: DynamoStoreOptions): Store {
  const label = `DynamoDB table ${TableName}`;

  function cannotRead(error: unknown): never {
    throw awsError(`read ${label}`, error);
  }

  async function get(key: Key): Promise<Item | undefined> {
    const { Item } = await client
      .send(new GetItemCommand({ TableName, Key: encodeKey(clusterName, key), ConsistentRead: true }))
      .catch(cannotRead);
    return Item && completed(key, Item);
  }

  async function completed(key: Key, attributes: Attributes): Promise<Item> {
    const item = decodeItem(key, attributes);
    if (attributes.pending && !readOnly) await complete(attributes);
    return item;
  }

  /** The item keeps its revision, and is left alone if it has been replaced meanwhile. */
  async function complete(attributes: Attributes): Promise<void> {
    for (const { key, value } of pendingWrites(attributes)) await put(key, value);
    const { pending: _, ...Item } = attributes;
    await conditional(client.send(new PutItemCommand({ TableName, Item, ...conditionFor(Item.revision?.S ?? "") })));
  }

  async function put(key: Key, value: unknown, options: PutOptions = {}): Promise<string | undefined> {
    const revision = randomBytes(12).toString("base64url");
    const Item = encodeItem(clusterName, key, { value, revision }, options.expiresAt, options.along);
    const write = client.send(new PutItemCommand({ TableName, Item, ...conditionFor(options.expect, revision) }));
    if (!(await held(key, write))) return undefined;
    if (Item.pending) await complete(Item);
    return revision;
  }

  /** Whether the write's condition held. */
  async function conditional(write: Promise<unknown>): Promise<boolean> {
    try {
      await write;
      return true;
    } catch (error) {
      if ((error as Error).name !== "ConditionalCheckFailedException") throw awsError(`write to ${label}`, error);
      return false;
    }
  }

  async function held(key: Key, write: Promise<unknown>): Promise<boolean> {
    if (await conditional(write)) return true;
    // DynamoDB does not say which clause failed. Reading throws if it was the format's.
    await get(key);
    return false;
  }

  return {
    get,
    put,

    async query(partition, prefix = "", range = {}) {
      const { descending = false, limit } = range;
      const [low, high] = sortKeyBounds(prefix, range);
      // DynamoDB refuses an empty range, and a limit of 0.
      if (compareText(low, high) > 0 || limit === 0) return [];
      const items: Item[] = [];
      let ExclusiveStartKey: Attributes | undefined;
      do {
        const page = await client
          .send(
            new QueryCommand({
              TableName,
              ConsistentRead: true,
              KeyConditionExpression: "pk = :pk AND sk BETWEEN :low AND :high",
              ExpressionAttributeValues: {
                ":pk": partitionKey(clusterName, partition),
                ":low": { S: low },
                ":high": { S: high },
              },
              ScanIndexForward: !descending,
              Limit: limit === undefined ? undefined : Math.min(limit - items.length, MAX_LIMIT),
              ExclusiveStartKey,
            }),
          )
          .catch(cannotRead);
        for (const attributes of page.Items ?? []) {
          const id = idOf(attributes);
          if (id.startsWith(prefix)) items.push(await completed({ partition, id }, attributes));
        }
        ExclusiveStartKey = page.LastEvaluatedKey;
      } while (ExclusiveStartKey && items.length !== limit);
      // The sort key of a long id ends in a digest, which sorts differently.
      const sorted = sortBy(items, (item) => item.id);
      return descending ? sorted.reverse() : sorted;
    },

    async delete(key, expect) {
      const Key = encodeKey(clusterName, key);
      await held(key, client.send(new DeleteItemCommand({ TableName, Key, ...conditionFor(expect) })));
    },
  };
}
