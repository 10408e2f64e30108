// The CEL of one admission policy: when it applies to a status write, and how it puts the stored values back.
import type { Fields } from "../../core/objects.ts";
import type { Owned, UpstreamFailure } from "../../core/ownership.ts";
import { FIELD_MANAGER } from "../../engine/pass/owned.ts";
import { ANNOTATIONS, LEASE } from "../../engine/takeover/hold.ts";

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

/** Whether the object belongs to the namespace that a Lease's annotation names, if it names one. */
function isWithin({ homeAnnotation }: Owned, key: string): string {
  const namespace = annotation("params", key);
  const belongs = homeAnnotation
    ? `${annotation("oldObject", homeAnnotation)}.startsWith(${namespace} + "/")`
    : `request.namespace == ${namespace}`;
  return `${namespace} == "" || ${belongs}`;
}

/** CEL has no clock, but the server stamps the request's entry in managedFields before admission. */
const LEASE_IS_ALIVE = `has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))`;

function matchConditions(owned: Owned): Fields[] {
  const { kind, upstreamFailure } = owned;
  const entry = `",${kind.kind}/" + request.namespace + "/" + request.name + ","`;
  return Object.entries({
    "another-writer": `!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != ${quoted(FIELD_MANAGER)}`,
    "has-status": "has(object.status) && has(oldObject.status)",
    "not-terminating": "!has(oldObject.metadata.deletionTimestamp)",
    "lease-is-alive": LEASE_IS_ALIVE,
    "covered-namespace": isWithin(owned, ANNOTATIONS.covers),
    "watched-namespace": isWithin(owned, ANNOTATIONS.watches),
    "not-let-go": `!${annotation("params", ANNOTATIONS.letGo)}.contains(${entry})`,
    ...(upstreamFailure && { "no-upstream-failure": `!${reports("oldObject", upstreamFailure)}` }),
  }).map(([name, expression]) => ({ name, expression }));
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
function restoreCondition(type: string, failure: UpstreamFailure | undefined): string {
  const stored = `${conditionsOf("oldObject")}.filter(c, c.?type.orValue("") == ${quoted(type)})`;
  const index = `${conditionsOf("object")}.map(c, string(c.?type.orValue(""))).indexOf(${quoted(type)})`;
  const path = `"/status/conditions/" + string(${index})`;
  const whereSent = `size(${stored}) > 0 ? ${operation("replace", path, `${stored}[0]`)} : ${operation("remove", path)}`;
  const append = `has(object.status.conditions) ? ${operation("add", '"/status/conditions/-"', `${stored}[0]`)} : ${operation("add", '"/status/conditions"', stored)}`;
  const restore = `${index} >= 0 ? (${whereSent}) : size(${stored}) == 0 ? [] : ${append}`;
  return failure?.condition === type ? `(${reports("object", failure)} ? [] : ${restore})` : `(${restore})`;
}

/** Every failure lets the other writer through. */
export function policySpec(owned: Owned): Fields {
  const { kind, fields, conditions = [], upstreamFailure } = owned;
  const [first, ...later] = conditions.map((type) => restoreCondition(type, upstreamFailure));
  // The server decodes the whole object for each mutation, so there are as few as can be. A condition's index may
  // have moved after another's patch, so each later one needs its own.
  const patches = [[...fields.map(restoreField), ...(first ? [first] : [])].join(" +\n"), ...later];
  return {
    failurePolicy: "Ignore",
    reinvocationPolicy: "Never",
    paramKind: { apiVersion: `${LEASE.group}/${LEASE.version}`, kind: LEASE.kind },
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
