// The CEL of one admission policy: when it applies to a status write, and how it puts the stored values back.
import { apiVersionOf, type Fields } from "../../core/objects.ts";
import type { News, Owned, UpstreamFailure } from "../../core/ownership.ts";
import { FIELD_MANAGER } from "../../engine/pass/owned.ts";
import { HOLD } from "../../engine/takeover/hold.ts";

const quoted = JSON.stringify;

function annotation(object: string, key: string): string {
  return `${object}.metadata.?annotations[?${quoted(key)}].orValue("")`;
}

function conditionsOf(object: string): string {
  return `${object}.status.?conditions.orValue([])`;
}

function reports(object: string, { condition, reason, unlessMessageHas }: UpstreamFailure): string {
  const isFailure = `c.?type.orValue("") == ${quoted(condition)} && c.?status.orValue("") == "False" && c.?reason.orValue("") == ${quoted(reason)}`;
  return `${conditionsOf(object)}.exists(c, ${isFailure} && !c.?message.orValue("").contains(${quoted(unlessMessageHas)}))`;
}

/** An optional value, from a path below `status` such as `history.0.state`. */
function valueAt(object: string, path: string): string {
  const steps = path.split(".").map((step) => (/^\d+$/.test(step) ? `[?${step}]` : `.?${step}`));
  return `${object}.status${steps.join("")}`;
}

function isSame(read: (object: string) => string): string {
  return `${read("object")} == ${read("oldObject")}`;
}

function hasSameNames(path: string): string {
  const isAmong = (some: string, all: string): string =>
    `${valueAt(some, path)}.orValue([]).all(a, ${valueAt(all, path)}.orValue([]).exists(b, a.?name.orValue("") == b.?name.orValue("")))`;
  return `${isAmong("object", "oldObject")} && ${isAmong("oldObject", "object")}`;
}

/** True of a write that has no news. It reads only small values, so a large write with news costs no more than a small one. */
function hasNoNews({ counts = [], texts = [], lists = [], conditions = [] }: News): string {
  const statusOf = (type: string) => (object: string) =>
    `${conditionsOf(object)}.filter(c, c.?type.orValue("") == ${quoted(type)}).map(c, c.?status.orValue(""))`;
  return [
    ...counts.map((path) => isSame((object) => `${valueAt(object, path)}.orValue(0)`)),
    ...texts.map(
      (path) => `${valueAt("object", path)}.orValue("") in ["", string(${valueAt("oldObject", path)}.orValue(""))]`,
    ),
    ...lists.map(hasSameNames),
    ...conditions.map((type) => isSame(statusOf(type))),
  ].join(" &&\n");
}

function isCovered({ homeAnnotation }: Owned): string {
  const belongs = homeAnnotation
    ? `${annotation("oldObject", homeAnnotation)}.startsWith(name + "/")`
    : "request.namespace == name";
  return `params.spec.?namespaces.orValue([]).all(name, ${belongs})`;
}

/** CEL has no clock, but the server stamps the request's entry in managedFields before admission. */
const HOLD_IS_ALIVE =
  "has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))";

function matchConditions(owned: Owned): Fields[] {
  const { kind, news, upstreamFailure: failure } = owned;
  const entry = `"${kind.kind}/" + request.namespace + "/" + request.name`;
  return Object.entries({
    "another-writer": `!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != ${quoted(FIELD_MANAGER)}`,
    "has-status": "has(object.status) && has(oldObject.status)",
    "not-terminating": "!has(oldObject.metadata.deletionTimestamp)",
    "hold-is-alive": HOLD_IS_ALIVE,
    "covered-namespace": isCovered(owned),
    "not-let-go": `!((${entry}) in params.spec.?letGo.orValue([]))`,
    "no-news": news && hasNoNews(news),
    "no-upstream-failure": failure && `!${reports("oldObject", failure)} && !${reports("object", failure)}`,
  }).flatMap(([name, expression]) => (expression ? { name, expression } : []));
}

function operation(op: "add" | "replace" | "remove", path: string, value?: string): string {
  return `[JSONPatch{op: "${op}", path: ${path}${value ? `, value: ${value}` : ""}}]`;
}

function restoreField(field: string): string {
  const [path, stored, sent] = [quoted(`/status/${field}`), `oldObject.status.${field}`, `object.status.${field}`];
  const restore = `has(${sent}) && ${sent} == ${stored} ? [] : ${operation("add", path, stored)}`;
  return `(has(${stored}) ? (${restore}) : has(${sent}) ? ${operation("remove", path)} : [])`;
}

/** In place, since the other conditions in the list are the writer's own. */
function restoreCondition(type: string): string {
  const stored = `${conditionsOf("oldObject")}.filter(c, c.?type.orValue("") == ${quoted(type)})`;
  const index = `${conditionsOf("object")}.map(c, string(c.?type.orValue(""))).indexOf(${quoted(type)})`;
  const path = `"/status/conditions/" + string(${index})`;
  const whereSent = `size(${stored}) > 0 ? ${operation("replace", path, `${stored}[0]`)} : ${operation("remove", path)}`;
  const append = `has(object.status.conditions) ? ${operation("add", '"/status/conditions/-"', `${stored}[0]`)} : ${operation("add", '"/status/conditions"', stored)}`;
  return `(${index} >= 0 ? (${whereSent}) : size(${stored}) == 0 ? [] : ${append})`;
}

/** Every failure lets the other writer through. */
export function policySpec(owned: Owned): Fields {
  const { kind, fields, conditions = [] } = owned;
  const [first, ...later] = conditions.map(restoreCondition);
  // The server decodes the whole object for each mutation, so there are as few as can be. A condition's index may
  // have moved after another's patch, so each later one needs its own.
  const patches = [[...fields.map(restoreField), ...(first ? [first] : [])].join(" +\n"), ...later];
  return {
    failurePolicy: "Ignore",
    reinvocationPolicy: "Never",
    paramKind: { apiVersion: apiVersionOf(HOLD), kind: HOLD.kind },
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: [kind.group],
          apiVersions: [kind.version],
          operations: ["UPDATE"],
          resources: [`${kind.plural}/status`],
        },
      ],
    },
    matchConditions: matchConditions(owned),
    mutations: patches.map((expression) => ({ patchType: "JSONPatch", jsonPatch: { expression } })),
  };
}
